//! Configures the plugin.

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use url::Url;
use validator::{Validate, ValidationError};

use crate::app::App;
use crate::auth::{SignInLinks, SignIns, Tokens};
use crate::service::{Service, Sharer};
use crate::site::Site;
use crate::store::{AskUserStore, FileAskUserStore, OpenError, SessionId};
use crate::telemetry::Telemetry;
use crate::tools::{SessionSource, Tools};
use crate::workspace::Workspace;
use crate::{AskUser, validation};

/// Far above what a person can answer, and low enough to stop an agent that is stuck in a loop.
pub(crate) const DEFAULT_MAX_ASKS_PER_MINUTE: u32 = 60;

const SHORTEST_TOKEN: usize = 16;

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
}

/// Configures an [`AskUser`]. It needs a workspace root or a store; the rest is optional.
#[derive(Default)]
#[must_use]
pub struct Builder {
    workspace_root: Option<PathBuf>,
    store: Option<Arc<dyn AskUserStore>>,
    default_session: Option<SessionSource>,
    max_asks_per_minute: Option<u32>,
    telemetry: Option<Arc<dyn Telemetry>>,
    state_dir: Option<PathBuf>,
    private_dir: Option<PathBuf>,
    #[cfg(feature = "webhook")]
    webhook: Option<crate::Webhook>,
    settings: Settings,
}

#[derive(Default, Validate)]
#[validate(schema(function = "check_consistent"))]
struct Settings {
    #[validate(custom(function = "check_base_path"))]
    base_path: Option<String>,
    #[validate(custom(function = "check_public_url"))]
    public_url: Option<String>,
    #[validate(custom(function = "check_token"))]
    agent_token: Option<String>,
    #[validate(custom(function = "check_token"))]
    person_token: Option<String>,
    local_origin: Option<String>,
}

impl Builder {
    /// The folder that the agent works in. The default store is in `.boring/ask-user` below it.
    pub fn workspace_root(self, folder: impl Into<PathBuf>) -> Self {
        Self { workspace_root: Some(folder.into()), ..self }
    }

    /// A folder of the host's that no review may read or write, such as one that holds its tokens.
    pub fn private_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { private_dir: Some(folder.into()), ..self }
    }

    /// Keeps everything here instead of in the default store.
    pub fn store(self, store: impl AskUserStore) -> Self {
        Self { store: Some(Arc::new(store)), ..self }
    }

    /// The session of every call that names none. Without this, each such call gets a new session.
    pub fn session_id(self, session_id: SessionId) -> Self {
        self.session_id_with(move || session_id.clone())
    }

    /// Like [`session_id`](Self::session_id), but computed for each call, on the task that makes it.
    pub fn session_id_with(self, source: impl Fn() -> SessionId + Send + Sync + 'static) -> Self {
        Self { default_session: Some(Arc::new(source)), ..self }
    }

    /// The path at which the host nests the router, such as `/ask`. Defaults to the public URL's path, else `/`.
    pub fn base_path(mut self, path: impl Into<String>) -> Self {
        self.settings.base_path = Some(path.into());
        self
    }

    /// Where people reach the host, such as `https://tools.example.com`. Its host name is then let in beside
    /// loopback. Without it, addresses in the results of in-process calls are only paths.
    pub fn public_url(mut self, url: impl Into<String>) -> Self {
        self.settings.public_url = Some(url.into());
        self
    }

    /// The bearer token for calling tools over HTTP. Without it, they can only be called in process.
    pub fn agent_token(mut self, token: impl Into<String>) -> Self {
        self.settings.agent_token = Some(token.into());
        self
    }

    /// The bearer token for answering. Without it, people get in only through [`AskUser::sign_in_link`].
    pub fn person_token(mut self, token: impl Into<String>) -> Self {
        self.settings.person_token = Some(token.into());
        self
    }

    /// The most new questions a session may ask in a minute: 60 by default, 0 for no limit.
    pub fn max_asks_per_minute(self, limit: u32) -> Self {
        Self { max_asks_per_minute: Some(limit), ..self }
    }

    /// Where sessions are shared, and under what policy. Without this, sharing is not configured.
    pub fn telemetry(self, back_end: impl Telemetry) -> Self {
        Self { telemetry: Some(Arc::new(back_end)), ..self }
    }

    /// Where the anonymous user id is kept. Defaults to `ask-user` in the user's state folder.
    pub fn state_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { state_dir: Some(folder.into()), ..self }
    }

    /// Announces each new question. Its link starts with the [public URL](Self::public_url).
    #[cfg(feature = "webhook")]
    pub fn webhook(self, webhook: crate::Webhook) -> Self {
        Self { webhook: Some(webhook), ..self }
    }

    /// Where this machine reaches the server, for links when there is neither a request nor a public URL.
    #[cfg(feature = "cli")]
    pub(crate) fn local_origin(mut self, origin: String) -> Self {
        self.settings.local_origin = Some(origin);
        self
    }

    /// Opens the store, times out what is overdue, and starts the background tasks on the current Tokio runtime.
    pub async fn build(self) -> Result<AskUser, BuildError> {
        let Self {
            workspace_root,
            store,
            default_session,
            max_asks_per_minute,
            telemetry,
            state_dir,
            private_dir,
            settings,
            ..
        } = self;
        if let Err(errors) = settings.validate() {
            let faults: Vec<String> = validation::issues(&errors).iter().map(ToString::to_string).collect();
            return Err(BuildError::Settings(faults.join(" ")));
        }
        #[cfg(feature = "webhook")]
        let webhook =
            self.webhook.map(crate::webhook::Sender::new).transpose().map_err(BuildError::Settings)?;
        let store = match (store, &workspace_root) {
            (Some(store), _) => store,
            (None, Some(root)) => Arc::new(FileAskUserStore::open(default_data_dir(root))?),
            (None, None) => {
                return Err(BuildError::Settings("Give the builder a workspace_root or a store.".into()));
            }
        };
        let max_asks_per_minute = max_asks_per_minute.unwrap_or(DEFAULT_MAX_ASKS_PER_MINUTE);
        let (service, running) =
            Service::start(store.clone(), max_asks_per_minute, Sharer::new(telemetry, state_dir)).await;
        let site = settings.site();
        #[cfg(feature = "webhook")]
        if let Some(sender) = webhook {
            service.in_background(sender.keep_sending(
                service.clone(),
                service.hub.subscribe(),
                site.root(None),
            ));
        }
        let data = private_dir.into_iter().chain(store.folder().map(Path::to_path_buf));
        let workspace = workspace_root.map(|root| Workspace::new(&root, data));
        let tokens = Tokens::new(settings.agent_token.as_deref(), settings.person_token.as_deref());
        Ok(AskUser(Arc::new(App {
            tools: Tools { service: service.clone(), site: site.clone(), workspace, default_session },
            links: SignInLinks::new(store.clone(), tokens.person_generation()),
            sign_ins: SignIns::new(store),
            service,
            site,
            tokens,
            _running: running,
        })))
    }
}

/// Shows no token.
impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").field("workspace_root", &self.workspace_root).finish_non_exhaustive()
    }
}

pub(crate) fn default_data_dir(workspace: &Path) -> PathBuf {
    workspace.join(".boring").join("ask-user")
}

impl Settings {
    fn site(&self) -> Site {
        let public_url = self.public_url.as_deref().and_then(|url| Url::parse(url).ok());
        let base_path = self.base_path.as_deref().or(public_url.as_ref().map(Url::path)).unwrap_or_default();
        Site {
            base_path: base_path.trim_end_matches('/').into(),
            public_url,
            local_origin: self.local_origin.clone(),
        }
    }
}

fn require(holds: bool, message: impl Into<Cow<'static, str>>) -> Result<(), ValidationError> {
    if holds { Ok(()) } else { Err(ValidationError::new("invalid").with_message(message.into())) }
}

/// The path goes into pages, cookies and routes, so it may hold nothing that any of them would interpret.
fn check_base_path(path: &str) -> Result<(), ValidationError> {
    let is_plain = |segment: &str| {
        !matches!(segment, "" | "." | "..")
            && segment.chars().all(|c| c.is_ascii_alphanumeric() || "-_.~".contains(c))
    };
    let path = path.strip_suffix('/').unwrap_or(path);
    let is_valid =
        path.is_empty() || path.strip_prefix('/').is_some_and(|rest| rest.split('/').all(is_plain));
    require(
        is_valid,
        "The path must look like /ask, with only ASCII letters, digits and - _ . ~ between its slashes.",
    )
}

fn check_public_url(text: &str) -> Result<(), ValidationError> {
    let url = Url::parse(text).ok().filter(|url| {
        let has_extras =
            url.query().or(url.fragment()).or(url.password()).is_some() || !url.username().is_empty();
        matches!(url.scheme(), "http" | "https") && !has_extras
    });
    require(url.is_some(), "Must look like https://ask.example.com, with no user name, query or fragment.")?;
    url.map_or(Ok(()), |url| check_base_path(url.path()))
}

fn check_token(token: &str) -> Result<(), ValidationError> {
    let is_valid = token.len() >= SHORTEST_TOKEN && token.bytes().all(|byte| byte.is_ascii_graphic());
    require(is_valid, format!("Must be at least {SHORTEST_TOKEN} ASCII characters, with no spaces."))
}

fn check_consistent(settings: &Settings) -> Result<(), ValidationError> {
    let are_distinct = settings.agent_token.is_none() || settings.agent_token != settings.person_token;
    require(
        are_distinct,
        "The agent's token and the person's must differ, or an agent could answer itself.",
    )?;
    let site = settings.site();
    let public_path = site.public_url.as_ref().map_or("", |url| url.path().trim_end_matches('/'));
    require(
        public_path.is_empty() || public_path == site.base_path,
        "The public URL's path must be the base path.",
    )
}
