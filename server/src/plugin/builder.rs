//! Configures the plugin.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ask_user_shared::Issue;
use futures_util::StreamExt;
use validator::Validate;

use super::AskUser;
use super::settings::Settings;
use crate::agent::Tools;
use crate::agent::workspace::Workspace;
use crate::auth::{self, Authenticator, Tokens};
use crate::channels::{self, Channel, Channels};
use crate::core::Core;
use crate::core::quotas::Limits;
use crate::core::records::AnyKind;
use crate::http::App;
#[cfg(feature = "webhook")]
use crate::outbox::webhook::{Webhook, WebhookChannel};
use crate::store::{AskUserStore, FileAskUserStore, Hint, Identity, OpenError, Party, SessionId};
use crate::telemetry::{SharingPolicy, Telemetry};
use crate::tools::SessionSource;
use crate::util::validation;
use crate::{outbox, prompts, questions, reviews, sessions, transfer};

/// Why [`Builder::build`] failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// A setting is missing or wrong.
    #[error("{0}")]
    Settings(String),
    /// The default store did not open.
    #[error(transparent)]
    Store(#[from] OpenError),
    /// The TypeScript plugin's file could not be imported. It is as it was.
    #[error("{0}")]
    Import(String),
}

/// Pairs of a setting's own name and the name to give it in an error.
pub(crate) type SettingNames = &'static [(&'static str, &'static str)];

fn settings_error(issues: Vec<Issue>, names: SettingNames) -> BuildError {
    let mut faults = Vec::new();
    for mut issue in issues {
        if let Some((_, name)) = names.iter().find(|(setting, _)| *setting == issue.path) {
            issue.path = name.to_string();
        }
        faults.push(issue.to_string());
    }
    BuildError::Settings(faults.join(" "))
}

/// Configures an [`AskUser`]. It needs a workspace root or a store; the rest is optional.
#[derive(Default)]
#[must_use]
pub struct Builder {
    workspace_root: Option<PathBuf>,
    store: Option<Arc<dyn AskUserStore>>,
    default_session: Option<SessionSource>,
    limits: Limits,
    telemetry: Option<Arc<dyn Telemetry>>,
    state_dir: Option<PathBuf>,
    private_dir: Option<PathBuf>,
    authenticator: Option<Arc<dyn Authenticator>>,
    bridge: Option<Box<dyn Fn(Hint) + Send + Sync>>,
    #[cfg(feature = "webhook")]
    webhook: Option<Webhook>,
    channels: Vec<Arc<dyn Channel>>,
    settings: Settings,
    setting_names: SettingNames,
    skips_sweep: bool,
}

impl Builder {
    /// The folder that the agent works in. The default store is in `.boring/ask-user` below it.
    pub fn workspace_root(mut self, folder: impl Into<PathBuf>) -> Self {
        self.workspace_root = Some(folder.into());
        self
    }

    /// A folder of the host's that no review may read or write, such as one that holds its tokens.
    pub fn private_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.private_dir = Some(folder.into());
        self
    }

    /// Keeps everything here instead of in the default store.
    pub fn store(mut self, store: impl AskUserStore) -> Self {
        self.store = Some(Arc::new(store));
        self
    }

    /// The session of every call that names none. Without this, each such call gets a new session.
    pub fn session_id(self, session_id: SessionId) -> Self {
        self.session_id_with(move || session_id.clone())
    }

    /// Like [`session_id`](Self::session_id), but computed for each call, on the task that makes
    /// it.
    pub fn session_id_with(
        mut self,
        source: impl Fn() -> SessionId + Send + Sync + 'static,
    ) -> Self {
        self.default_session = Some(Arc::new(source));
        self
    }

    /// The path at which the host nests the router, such as `/ask`. Defaults to the public URL's
    /// path, else `/`.
    pub fn base_path(mut self, path: impl Into<String>) -> Self {
        self.settings.base_path = Some(path.into());
        self
    }

    /// Where people reach the host, such as `https://tools.example.com`. Its host name is then let
    /// in beside loopback. Without it, addresses in the results of in-process calls are only paths.
    pub fn public_url(mut self, url: impl Into<String>) -> Self {
        self.settings.public_url = Some(url.into());
        self
    }

    /// The bearer token for calling tools over HTTP. Without it, they can only be called in
    /// process.
    pub fn agent_token(mut self, token: impl Into<String>) -> Self {
        self.settings.agent_token = Some(token.into());
        self
    }

    /// The operator's bearer token, for answering and for managing tokens and data. Without it,
    /// people get in only through [`AskUser::sign_in_link`].
    pub fn person_token(mut self, token: impl Into<String>) -> Self {
        self.settings.person_token = Some(token.into());
        self
    }

    /// Lets in whoever the host knows, with no sign-in of the plugin's.
    pub fn authenticator(mut self, authenticator: impl Authenticator) -> Self {
        self.authenticator = Some(Arc::new(authenticator));
        self
    }

    /// Hears of every change on any node, once it is stored, so that the host can pass it on in a
    /// stream of its own. It runs on a task of the plugin's, and must not block.
    pub fn bridge(mut self, publish: impl Fn(Hint) + Send + Sync + 'static) -> Self {
        self.bridge = Some(Box::new(publish));
        self
    }

    /// Lets a page at this origin, such as `https://app.example.com`, show the chromeless pane in
    /// an iframe and hear from it. The plugin's own origin always may.
    pub fn frame_origin(mut self, origin: impl Into<String>) -> Self {
        self.settings.frame_origins.push(origin.into());
        self
    }

    /// The most new questions a session may ask in a minute: 60 by default, 0 for no limit.
    pub fn max_asks_per_minute(mut self, limit: u32) -> Self {
        self.limits.asks_per_minute = limit;
        self
    }

    /// The most event streams that one credential may have open on this node: 1,000 by default, 0
    /// for no limit.
    pub fn max_streams(mut self, limit: u32) -> Self {
        self.limits.streams = limit;
        self
    }

    /// The most calls that one credential may have blocked on this node: 20,000 by default, 0 for
    /// no limit.
    pub fn max_waiters(mut self, limit: u32) -> Self {
        self.limits.waiters = limit;
        self
    }

    /// Where sessions are shared, and under what policy. Without this, sharing is not configured.
    pub fn telemetry(mut self, back_end: impl Telemetry) -> Self {
        self.telemetry = Some(Arc::new(back_end));
        self
    }

    /// Where the anonymous user id is kept. Defaults to `ask-user` in the user's state folder.
    pub fn state_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.state_dir = Some(folder.into());
        self
    }

    /// Announces each new question. Its link starts with the [public URL](Self::public_url).
    #[cfg(feature = "webhook")]
    pub fn webhook(mut self, webhook: Webhook) -> Self {
        self.webhook = Some(webhook);
        self
    }

    /// Offers a service through which people can be reached and can answer. Each person connects
    /// to it at run time. See [`channels`](crate::channels).
    pub fn channel(mut self, channel: impl Channel) -> Self {
        self.channels.push(Arc::new(channel));
        self
    }

    /// Where this machine reaches the server, for links when there is neither a request nor a
    /// public URL.
    #[cfg(feature = "cli")]
    pub(crate) fn local_origin(mut self, origin: String) -> Self {
        self.settings.local_origin = Some(origin);
        self
    }

    /// Makes errors call the settings by other names, such as the binary's flags.
    #[cfg(feature = "cli")]
    pub(crate) fn setting_names(mut self, names: SettingNames) -> Self {
        self.setting_names = names;
        self
    }

    /// Leaves old records in the store, and people's phones alone. This is for a server that lives
    /// for one command, so that an export does not change what it reads.
    #[cfg(feature = "cli")]
    pub(crate) fn without_sweep(mut self) -> Self {
        self.skips_sweep = true;
        self
    }

    /// Checks a builder that has been given one setting, and says what is wrong with that.
    #[cfg(feature = "cli")]
    pub(crate) fn check_one_setting(self) -> Result<(), String> {
        let mut issues = Vec::new();
        if let Err(errors) = self.settings.validate() {
            issues = validation::issues(&errors);
        }
        if let Some(webhook) = self.webhook {
            issues.extend(WebhookChannel::new(webhook, String::new()).err());
        }
        issues.pop().map_or(Ok(()), |issue| Err(issue.message))
    }

    /// Opens the store, times out what is overdue, and starts the background tasks on the current
    /// Tokio runtime.
    pub async fn build(self) -> Result<AskUser, BuildError> {
        if let Err(errors) = self.settings.validate() {
            return Err(settings_error(
                validation::issues(&errors),
                self.setting_names,
            ));
        }
        Channels::check_names(&self.channels).map_err(BuildError::Settings)?;
        let site = Arc::new(self.settings.site());
        #[cfg(feature = "webhook")]
        let webhook = self
            .webhook
            .map(|webhook| WebhookChannel::new(webhook, site.root(None)))
            .transpose()
            .map_err(|issue| settings_error(vec![issue], self.setting_names))?;
        let store = match (self.store, &self.workspace_root) {
            (Some(store), _) => store,
            (None, Some(root)) => Arc::new(FileAskUserStore::open(default_data_dir(root))?),
            (None, None) => {
                let fault = "Give the builder a workspace_root or a store.";
                return Err(BuildError::Settings(fault.into()));
            }
        };
        let sharing = Arc::new(SharingPolicy::new(self.telemetry, self.state_dir));
        let (observer, telemetry) = outbox::telemetry::new(sharing.clone());
        let people = Box::new(auth::People::new(self.authenticator.clone()));
        let core = Core::new(store, record_kinds(), self.limits, observer, people);
        let mut workspace = None;
        if let Some(root) = &self.workspace_root {
            let imported = transfer::import_plugin_file_once(&core, root).await;
            imported.map_err(BuildError::Import)?;
            let data_dir = core.store.folder().map(Path::to_path_buf);
            let private_dirs = self.private_dir.into_iter().chain(data_dir);
            workspace = Some(Arc::new(Workspace::new(root, private_dirs)));
        }

        // Stops the tasks again if this future is dropped before it ends.
        let running = core.tasks.stopping.clone().drop_guard();
        core.start_hints();
        if !self.skips_sweep {
            core.start_sweep();
        }
        telemetry.start(&core);
        questions::deadlines::start(&core).await;
        sessions::presence::start(&core);
        questions::unattended::start(
            &core,
            &[&prompts::unattended::Prompts, &questions::lapse::Lapses],
        );
        #[cfg(feature = "webhook")]
        if let Some(webhook) = webhook {
            webhook.start(&core);
        }
        if let Some(publish) = self.bridge {
            let bridge = core.hub.subscribe().map(publish).collect();
            core.tasks.spawn("bridge", bridge);
        }
        let agent_token = self.settings.agent_token.as_deref();
        let person_token = self.settings.person_token.as_deref();
        let tokens = Tokens::start(&core, agent_token, person_token);
        let default_agent = Identity::Agent(Party::default());
        let tools = Tools {
            caller: core.caller(default_agent, core.tasks.stopping.clone()),
            site: site.clone(),
            workspace,
            default_session: self.default_session,
        };
        let channels = Channels::start(&core, &site, self.channels, !self.skips_sweep);
        let app = App::new(
            core.clone(),
            tools,
            site,
            sharing,
            tokens,
            self.authenticator,
            channels,
        );
        running.disarm();
        Ok(AskUser {
            core,
            app: Arc::new(app),
        })
    }
}

/// Every kind of record that any feature stores.
fn record_kinds() -> Vec<&'static dyn AnyKind> {
    let features = [
        crate::core::RECORD_KINDS,
        crate::audit::RECORD_KINDS,
        auth::RECORD_KINDS,
        channels::RECORD_KINDS,
        outbox::RECORD_KINDS,
        prompts::RECORD_KINDS,
        questions::RECORD_KINDS,
        reviews::RECORD_KINDS,
        sessions::RECORD_KINDS,
        transfer::RECORD_KINDS,
    ];
    features.concat()
}

/// Shows no token.
impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder")
            .field("workspace_root", &self.workspace_root)
            .finish_non_exhaustive()
    }
}

pub(crate) fn default_data_dir(workspace: &Path) -> PathBuf {
    workspace.join(".boring").join("ask-user")
}
