//! Runs the standalone server, from opening its store to shutting down.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use tokio::net::TcpListener;
use tokio::time::{Instant, sleep, sleep_until};

use super::config::ServerConfig;
use super::discovery::{self, Registration, ServerInfo};
use super::failure::{Context, Failure};
use super::folders::Folders;
use super::launcher::Launcher;
use super::{admin, browser, inbox, last_store, listener, registry, retention, state_files, store};
use crate::auth::Role;
use crate::plugin::AskUser;
use crate::util::age::parse_age;
use crate::util::private_fs::Lock;

/// How long requests in flight get to finish at shutdown.
pub(crate) const DRAIN_TIMEOUT: Duration = Duration::from_secs(5);

/// A server whose data folder has gone can block the next server for up to this long.
const FOLDER_CHECK_INTERVAL: Duration = Duration::from_millis(500);

/// How a server was started.
#[derive(Clone, Copy)]
pub(crate) struct Mode {
    /// A client started it. It has no terminal, and stops when it is idle.
    pub is_background: bool,
    /// Whether a new question may open a browser, here or in a client.
    pub may_open_browser: bool,
}

/// A server that has its port and that clients can find. [`Server::run`] makes it answer them.
pub(crate) struct Server {
    pub bound_address: SocketAddr,
    /// Where a browser on this machine reaches it.
    local_origin: String,
    idle_timeout: Option<Duration>,
    registration: Registration,
    /// Only a background server has one.
    registry_entry: Option<registry::Entry>,
    listener: TcpListener,
    routes: Router,
    plugin: AskUser,
    _data_lock: Option<Lock>,
}

impl Server {
    pub async fn start(
        config: &ServerConfig,
        folders: &Folders,
        mode: Mode,
    ) -> Result<Self, Failure> {
        state_files::follow_data_folder(folders)?;
        let data_lock = store::lock_data_folder(config, folders)?;
        let builder = config.plugin_builder(folders).await?;
        warn_of_generated_tokens(config);

        let listener = listener::bind(config, folders)?;
        let bound_address = listener.local_addr().context("cannot read the address")?;
        let address = listener::connect_address(bound_address);
        let local_origin = format!("http://{address}");
        let plugin = builder.local_origin(local_origin.clone()).build().await?;

        let launcher = Arc::new(Launcher::new(plugin.clone(), mode.may_open_browser));
        if !mode.is_background && browser::is_available() {
            let hints = plugin.core.hub.subscribe();
            let task = launcher
                .clone()
                .launch_on_arrival(hints, local_origin.clone());
            plugin.core.tasks.spawn("browser launcher", task);
        }
        let base_path = plugin.app.site.base_path.clone();
        let admin_routes = admin::router(&plugin, launcher, config.retention.clone());
        let mut routes = plugin.router().merge(admin_routes);
        if folders.is_user_inbox() {
            routes = routes.merge(inbox::routes::router(&plugin));
        }
        if !base_path.is_empty() {
            routes = Router::new().nest_service(&base_path, routes);
        }

        if let Some(age) = &config.retention {
            let age = parse_age(age).map_err(Failure::bad_input)?;
            let task = retention::prune_periodically(plugin.core.clone(), age);
            plugin.core.tasks.spawn("retention", task);
        }

        let mut registry_entry = None;
        if mode.is_background {
            match registry::Entry::add(&folders.data) {
                Ok(entry) => registry_entry = Some(entry),
                Err(cause) => tracing::warn!("`stop --all` will not find this server: {cause}"),
            }
        }
        last_store::remember(config, folders)?;
        let info = ServerInfo {
            address,
            base_path,
            pid: std::process::id(),
            background: mode.is_background,
            version: Some(discovery::VERSION.into()),
            store: store::name(config),
            public_url: config.public_url.clone(),
        };
        let registration = folders.explain_data_error(discovery::register(&folders.data, &info))?;
        let idle_timeout = Duration::from_secs(config.idle_seconds.into());
        Ok(Self {
            bound_address,
            local_origin,
            idle_timeout: mode.is_background.then_some(idle_timeout),
            registration,
            registry_entry,
            listener,
            routes,
            plugin,
            _data_lock: data_lock,
        })
    }

    /// A one-time link that signs in a browser on this machine.
    pub async fn sign_in_link(&self) -> Result<String, Failure> {
        let app = &self.plugin.app;
        Ok(app.sign_in_link(Some(&self.local_origin), None).await?)
    }

    /// Serves until `signal` completes, `ask-user stop` is run, the data folder goes, or a
    /// background server has been idle for long enough.
    pub async fn run(self, signal: impl Future<Output = ()>) {
        let core = &self.plugin.core;
        let serving = listener::serve(self.listener, self.routes, core.tasks.stopping.clone());
        let drain_timed_out = async {
            tokio::select! {
                () = signal => tracing::info!("stopping on a signal"),
                () = core.tasks.stopping.cancelled() => {}
                () = wait_until_lost(&self.registration) => tracing::error!(
                    "stopping, because the data folder was deleted, moved or replaced"
                ),
                () = wait_until_asked_to_stop(self.registry_entry.as_ref()) => {
                    tracing::info!("stopping, as `stop --all` asked");
                }
                () = wait_until_idle(&self.plugin, self.idle_timeout) => {
                    tracing::info!("stopping, being idle");
                }
            }
            // From here on, a new client waits for this process to end and then starts a server.
            drop(self.registration);
            drop(self.registry_entry);
            self.plugin.shutdown();
            sleep(DRAIN_TIMEOUT).await;
        };
        tokio::select! {
            () = serving => {}
            () = drain_timed_out => {
                tracing::warn!("closing connections that did not finish in time");
            }
        }
        core.tasks.shutdown().await;
    }
}

/// A database and a public URL suggest several nodes, which must all accept the same tokens.
fn warn_of_generated_tokens(config: &ServerConfig) {
    let has_generated_token = config.secrets.chosen(Role::Agent).is_none()
        || config.secrets.chosen(Role::Person).is_none();
    if has_generated_token && config.store.is_some() && config.public_url.is_some() {
        tracing::warn!(
            "a generated token works only on its own node. \
             Set ASK_USER_AGENT_TOKEN and ASK_USER_PERSON_TOKEN alike on all"
        );
    }
}

async fn wait_until_lost(registration: &Registration) {
    while !registration.is_lost() {
        sleep(FOLDER_CHECK_INTERVAL).await;
    }
}

async fn wait_until_asked_to_stop(entry: Option<&registry::Entry>) {
    let Some(entry) = entry else {
        return std::future::pending().await;
    };
    while !entry.is_asked_to_stop() {
        sleep(FOLDER_CHECK_INTERVAL).await;
    }
}

/// Returns once there has been no pending question, pane or agent for `timeout`, if there is one.
/// A server with a connected phone is never idle, since a service keeps a reply only for a while.
async fn wait_until_idle(plugin: &AskUser, timeout: Option<Duration>) {
    let core = &plugin.core;
    let Some(timeout) = timeout else {
        return std::future::pending().await;
    };
    let mut idle_since = Instant::now();
    loop {
        sleep_until(idle_since + timeout).await;
        let may_have_questions = !matches!(core.pending_count().await, Ok(0));
        let presence = core.hub.presence();
        if may_have_questions || presence.panes > 0 || plugin.app.channels.is_listening().await {
            idle_since = Instant::now();
            continue;
        }
        match presence.active_at {
            Some(active_at) if active_at > idle_since => idle_since = active_at,
            _ => return,
        }
    }
}
