//! `ask-user serve`

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;

use tokio::net::TcpListener;
use tokio::time::{Instant, sleep, sleep_until};

use crate::auth::Role;
use crate::cli::args::ServeArgs;
use crate::cli::exit::Exit;
use crate::cli::output;
use crate::daemon::config::LogFormat;
use crate::daemon::discovery::{self, Registration, ServerInfo};
use crate::daemon::failure::{Context, Failure};
use crate::daemon::folders::Folders;
use crate::daemon::launcher::Launcher;
use crate::daemon::{
    admin, browser, connections, last_store, logging, plugin, signals, state_files, store, tokens,
};
use crate::remote::invite;
use crate::remote::options::ClientOptions;
use crate::service::Service;
use crate::store::OpenError;

/// How long requests in flight get to finish at shutdown.
pub(super) const DRAIN_WITHIN: Duration = Duration::from_secs(5);

/// A server whose folder has gone stands in the way of the next one for up to this long.
const LOOK_AT_FOLDER_EVERY: Duration = Duration::from_millis(500);

pub(in crate::cli) async fn run(
    args: ServeArgs,
    options: &ClientOptions,
    folders: &Folders,
) -> Result<Exit, Failure> {
    logging::start(options.server.log_format);
    let signalled = signals::stop_requested().context("cannot listen for signals")?;
    state_files::follow_data_folder(folders)?;
    let in_use = || {
        store::explain(
            OpenError::InUse {
                path: folders.data.clone(),
            },
            folders,
        )
    };
    let _occupied = options
        .server
        .store
        .as_ref()
        .map(|_| {
            folders
                .data_context(discovery::try_lock_data(&folders.data))?
                .ok_or_else(in_use)
        })
        .transpose()?;
    let builder = plugin::configure(&options.server, folders).await?;
    let is_own = |role| tokens::from_environment(role).is_none();
    if options.server.store.is_some()
        && options.server.public_url.is_some()
        && (is_own(Role::Agent) || is_own(Role::Person))
    {
        tracing::warn!(
            "a generated token works only on its own node. Set ASK_USER_AGENT_TOKEN and ASK_USER_PERSON_TOKEN alike on all"
        );
    }
    let listener = bind(options, folders)?;
    let bound = listener.local_addr().context("cannot read the address")?;
    let address = reachable(bound);
    let local_origin = format!("http://{address}");
    let plugin = builder.local_origin(local_origin.clone()).build().await?;
    let (app, service, base_path) = (
        &plugin.0,
        &plugin.0.service,
        plugin.0.site.base_path.clone(),
    );

    let launcher = Arc::new(Launcher::new(app.clone(), !options.no_open));
    if !args.background && browser::is_available() {
        tokio::spawn(
            launcher
                .clone()
                .launch_on_arrival(service.hub.subscribe(), local_origin.clone()),
        );
    }
    let routes = plugin.router().merge(admin::router(app.clone(), launcher));
    let routes = if base_path.is_empty() {
        routes
    } else {
        Router::new().nest_service(&base_path, routes)
    };

    let announcement = ServerInfo {
        address,
        base_path,
        pid: std::process::id(),
        background: args.background,
        version: Some(discovery::VERSION.into()),
        store: store::name(&options.server),
        public_url: options.server.public_url.clone(),
    };
    last_store::remember(&options.server, folders)?;
    let announced = folders.data_context(discovery::register(&folders.data, &announcement))?;
    // The stdout of a background server leads to the client that started it, which may have gone.
    if !args.background {
        output::print(format_args!("listening on http://{bound}"))?;
    }
    if options.server.log_format == Some(LogFormat::Json) {
        tracing::info!(address = %bound, "listening");
    } else if crate::util::terminal::stderr_is_terminal() {
        output::tell(invite::link_advice(
            &app.sign_in_link(Some(&local_origin), None).await?,
        ));
    } else {
        output::tell(invite::HOW_TO_SIGN_IN);
    }

    let serving = connections::serve(listener, routes, service.stopping.clone());
    let leaving = async {
        tokio::select! {
            () = signalled => tracing::info!("stopping on a signal"),
            () = service.stopping.cancelled() => {}
            () = until_lost(&announced) => tracing::error!("stopping, because the data folder was deleted, moved or replaced"),
            () = idle(service, options.server.idle_seconds), if args.background => tracing::info!("stopping, being idle"),
        }
        // From here on, a new client waits for this process to end and then starts its own server.
        drop(announced);
        plugin.shutdown();
        sleep(DRAIN_WITHIN).await;
    };
    tokio::select! {
        () = serving => {}
        () = leaving => tracing::warn!("closing connections that did not finish in time"),
    }
    Ok(Exit::Success)
}

fn bind(options: &ClientOptions, folders: &Folders) -> Result<TcpListener, Failure> {
    if let Some(address) = options.server.listen {
        if !reachable(address).ip().is_loopback() && options.server.public_url.is_none() {
            return Err(Failure::bad_input(format!(
                "nobody could use {address}: other hosts are refused unless --public-url names their way in"
            )));
        }
        return connections::listen(address).map_err(|cause| {
            let cause = match cause.kind() {
                io::ErrorKind::AddrInUse => "the port is already in use by another program".into(),
                _ => cause.to_string(),
            };
            Failure::new(format!(
                "cannot listen on {address}: {cause}. Choose another address with --listen"
            ))
        });
    }
    if let Some(port) = discovery::remembered_port(&folders.data) {
        match connections::listen((Ipv4Addr::LOCALHOST, port).into()) {
            Ok(listener) => return Ok(listener),
            Err(cause) => {
                tracing::warn!("the usual port {port} is not free, so the address changes: {cause}")
            }
        }
    }
    connections::listen((Ipv4Addr::LOCALHOST, 0).into()).context("cannot listen on loopback")
}

/// The address at which this machine reaches a listener.
fn reachable(bound: SocketAddr) -> SocketAddr {
    match bound.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => (Ipv4Addr::LOCALHOST, bound.port()).into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => (Ipv6Addr::LOCALHOST, bound.port()).into(),
        _ => bound,
    }
}

async fn until_lost(announced: &Registration) {
    while !announced.is_lost() {
        sleep(LOOK_AT_FOLDER_EVERY).await;
    }
}

/// Returns once there has been no pending question, pane or agent for that long.
async fn idle(service: &Service, seconds: u32) {
    let patience = Duration::from_secs(seconds.into());
    let mut quiet_since = Instant::now();
    loop {
        sleep_until(quiet_since + patience).await;
        let has_work = service.pending_count().await != Ok(0);
        let presence = service.hub.presence();
        quiet_since = match presence.active_at {
            _ if has_work || presence.panes > 0 => Instant::now(),
            Some(active_at) if active_at > quiet_since => active_at,
            _ => return,
        };
    }
}
