//! Configures the plugin.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::StreamExt;
use validator::Validate;

use super::settings::Settings;
use crate::agent::workspace::Workspace;
use crate::app::App;
use crate::auth::{Attempts, Authenticator, SignInLinks, SignIns, Tokens};
use crate::service::{Caps, Service, Sharer};
use crate::store::{AskUserStore, FileAskUserStore, Hint, Identity, OpenError, Party, SessionId};
use crate::telemetry::Telemetry;
use crate::tools::{SessionSource, Tools};
use crate::util::validation;
use crate::{AskUser, transfer};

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

/// Configures an [`AskUser`]. It needs a workspace root or a store; the rest is optional.
#[derive(Default)]
#[must_use]
pub struct Builder {
    workspace_root: Option<PathBuf>,
    store: Option<Arc<dyn AskUserStore>>,
    default_session: Option<SessionSource>,
    caps: Caps,
    telemetry: Option<Arc<dyn Telemetry>>,
    state_dir: Option<PathBuf>,
    private_dir: Option<PathBuf>,
    authenticator: Option<Arc<dyn Authenticator>>,
    bridge: Option<Box<dyn Fn(Hint) + Send + Sync>>,
    #[cfg(feature = "webhook")]
    webhook: Option<crate::Webhook>,
    settings: Settings,
}

impl Builder {
    /// The folder that the agent works in. The default store is in `.boring/ask-user` below it.
    pub fn workspace_root(self, folder: impl Into<PathBuf>) -> Self {
        Self {
            workspace_root: Some(folder.into()),
            ..self
        }
    }

    /// A folder of the host's that no review may read or write, such as one that holds its tokens.
    pub fn private_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self {
            private_dir: Some(folder.into()),
            ..self
        }
    }

    /// Keeps everything here instead of in the default store.
    pub fn store(self, store: impl AskUserStore) -> Self {
        Self {
            store: Some(Arc::new(store)),
            ..self
        }
    }

    /// The session of every call that names none. Without this, each such call gets a new session.
    pub fn session_id(self, session_id: SessionId) -> Self {
        self.session_id_with(move || session_id.clone())
    }

    /// Like [`session_id`](Self::session_id), but computed for each call, on the task that makes it.
    pub fn session_id_with(self, source: impl Fn() -> SessionId + Send + Sync + 'static) -> Self {
        Self {
            default_session: Some(Arc::new(source)),
            ..self
        }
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

    /// The operator's bearer token, for answering and for managing tokens and data. Without it, people get in only through [`AskUser::sign_in_link`].
    pub fn person_token(mut self, token: impl Into<String>) -> Self {
        self.settings.person_token = Some(token.into());
        self
    }

    /// Lets in whoever the host knows, with no sign-in of the plugin's.
    pub fn authenticator(self, authenticator: impl Authenticator) -> Self {
        Self {
            authenticator: Some(Arc::new(authenticator)),
            ..self
        }
    }

    /// Hears of every change on any node, once it is stored, so that the host can pass it on in a stream of its own.
    /// It runs on a task of the plugin's, and must not block.
    pub fn bridge(self, publish: impl Fn(Hint) + Send + Sync + 'static) -> Self {
        Self {
            bridge: Some(Box::new(publish)),
            ..self
        }
    }

    /// Lets a page at this origin, such as `https://app.example.com`, show the chromeless pane in an iframe and hear
    /// from it. The plugin's own origin always may.
    pub fn frame_origin(mut self, origin: impl Into<String>) -> Self {
        self.settings.frame_origins.push(origin.into());
        self
    }

    /// The most new questions a session may ask in a minute: 60 by default, 0 for no limit.
    pub fn max_asks_per_minute(mut self, limit: u32) -> Self {
        self.caps.asks_per_minute = limit;
        self
    }

    /// The most event streams that one credential may have open on this node: 1,000 by default, 0 for no limit.
    pub fn max_streams(mut self, limit: u32) -> Self {
        self.caps.streams = limit;
        self
    }

    /// The most calls that one credential may have blocked on this node: 20,000 by default, 0 for no limit.
    pub fn max_waiters(mut self, limit: u32) -> Self {
        self.caps.waiters = limit;
        self
    }

    /// Where sessions are shared, and under what policy. Without this, sharing is not configured.
    pub fn telemetry(self, back_end: impl Telemetry) -> Self {
        Self {
            telemetry: Some(Arc::new(back_end)),
            ..self
        }
    }

    /// Where the anonymous user id is kept. Defaults to `ask-user` in the user's state folder.
    pub fn state_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self {
            state_dir: Some(folder.into()),
            ..self
        }
    }

    /// Announces each new question. Its link starts with the [public URL](Self::public_url).
    #[cfg(feature = "webhook")]
    pub fn webhook(self, webhook: crate::Webhook) -> Self {
        Self {
            webhook: Some(webhook),
            ..self
        }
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
            caps,
            telemetry,
            state_dir,
            private_dir,
            authenticator,
            bridge,
            settings,
            ..
        } = self;
        if let Err(errors) = settings.validate() {
            let faults: Vec<String> = validation::issues(&errors)
                .iter()
                .map(ToString::to_string)
                .collect();
            return Err(BuildError::Settings(faults.join(" ")));
        }
        #[cfg(feature = "webhook")]
        let webhook = self
            .webhook
            .map(crate::webhook::Sender::new)
            .transpose()
            .map_err(BuildError::Settings)?;
        let store = match (store, &workspace_root) {
            (Some(store), _) => store,
            (None, Some(root)) => Arc::new(FileAskUserStore::open(default_data_dir(root))?),
            (None, None) => {
                return Err(BuildError::Settings(
                    "Give the builder a workspace_root or a store.".into(),
                ));
            }
        };
        if let Some(root) = &workspace_root {
            transfer::import_plugin_file_once(&*store, root)
                .await
                .map_err(BuildError::Import)?;
        }

        let (service, running) =
            Service::start(store, caps, Sharer::new(telemetry, state_dir)).await;
        let (store, site) = (service.store.clone(), Arc::new(settings.site()));
        if let Some(publish) = bridge {
            service.in_background(service.hub.subscribe().map(publish).collect());
        }
        #[cfg(feature = "webhook")]
        if let Some(sender) = webhook {
            service.in_background(sender.keep_sending(
                service.clone(),
                service.hub.subscribe(),
                site.root(None),
            ));
        }
        let data = private_dir
            .into_iter()
            .chain(store.folder().map(Path::to_path_buf));
        let workspace = workspace_root.map(|root| Arc::new(Workspace::new(&root, data)));
        let (agent, operator) = (
            settings.agent_token.as_deref(),
            settings.person_token.as_deref(),
        );
        let tokens = Arc::new(Tokens::new(
            store.clone(),
            agent,
            operator,
            service.stopping.clone(),
        ));
        service.in_background(tokens.clone().keep_ending_revoked());
        let unnamed_agent =
            service.acting_as(Identity::Agent(Party::default()), service.stopping.clone());
        Ok(AskUser(Arc::new(App {
            tools: Tools {
                service: unnamed_agent,
                site: site.clone(),
                workspace,
                default_session,
            },
            links: SignInLinks::new(store.clone()),
            attempts: Attempts::default(),
            authenticator,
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
        f.debug_struct("Builder")
            .field("workspace_root", &self.workspace_root)
            .finish_non_exhaustive()
    }
}

pub(crate) fn default_data_dir(workspace: &Path) -> PathBuf {
    workspace.join(".boring").join("ask-user")
}
