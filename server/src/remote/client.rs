//! Talks to a server over HTTP.

use std::error::Error;
use std::sync::Once;
use std::time::Duration;

use ask_user_shared::{FileId, QuestionPage, QuestionSummary};
use reqwest::{Method, RequestBuilder, StatusCode, header};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::{Host, Url};

use super::options::ClientOptions;
use crate::auth::Role;
use crate::daemon::discovery::{self, ServerInfo};
use crate::daemon::failure::{Context, Failure};
use crate::daemon::folders::Folders;
use crate::daemon::{background, tokens};
use crate::util::terminal;
use crate::{ApiError, CallOptions, ErrorCode, QuestionId, SessionId};

/// How much longer than the wait that it asked for a client gives the server to reply.
const REPLY_WITHIN: Duration = Duration::from_secs(30);

const LONG_REPLY_WITHIN: Duration = Duration::from_secs(24 * 3_600);

#[derive(Debug, thiserror::Error)]
pub(crate) enum ClientError {
    /// No verdict came back. It may be worth trying again.
    #[error("{0}")]
    Unreachable(String),
    #[error(transparent)]
    Refused(#[from] ApiError),
    #[error("{}", .0.message)]
    Local(Failure),
}

impl From<ClientError> for Failure {
    fn from(error: ClientError) -> Self {
        match error {
            ClientError::Unreachable(message) => Self::new(message),
            ClientError::Refused(error) => error.into(),
            ClientError::Local(failure) => failure,
        }
    }
}

impl From<Failure> for ClientError {
    fn from(failure: Failure) -> Self {
        Self::Local(failure)
    }
}

pub(crate) struct Client<'a> {
    http: reqwest::Client,
    base: Url,
    /// For a server that lives only as long as this command.
    own_token: Option<String>,
    pub options: &'a ClientOptions,
    pub folders: &'a Folders,
}

impl<'a> Client<'a> {
    /// The server at `--url`, else the data folder's, which is started if need be.
    pub async fn connect(
        options: &'a ClientOptions,
        folders: &'a Folders,
    ) -> Result<Self, Failure> {
        match &options.url {
            Some(url) => Self::new(url.clone(), options, folders),
            None => Self::announced(
                &background::find_or_start(&options.server, folders).await?,
                options,
                folders,
            ),
        }
    }

    /// Like `connect`, but starts nothing.
    pub fn existing(
        options: &'a ClientOptions,
        folders: &'a Folders,
    ) -> Result<Option<Self>, Failure> {
        if let Some(url) = &options.url {
            return Self::new(url.clone(), options, folders).map(Some);
        }
        let server = folders.data_context(discovery::running_server(&folders.data))?;
        server
            .map(|server| Self::announced(&server, options, folders))
            .transpose()
    }

    pub fn private(
        base: Url,
        token: String,
        options: &'a ClientOptions,
        folders: &'a Folders,
    ) -> Result<Self, Failure> {
        Ok(Self {
            own_token: Some(token),
            ..Self::new(base, options, folders)?
        })
    }

    fn announced(
        server: &ServerInfo,
        options: &'a ClientOptions,
        folders: &'a Folders,
    ) -> Result<Self, Failure> {
        static TOLD: Once = Once::new();
        TOLD.call_once(|| {
            server.version_notice().into_iter().for_each(terminal::tell);
            if options.server.public_url.is_some() && options.server.public_url != server.public_url {
                terminal::tell("The running server was started without this --public-url. To use it, run `ask-user stop` first.");
            }
        });
        Self::new(
            server
                .url()
                .parse()
                .context("server.json holds no usable address")?,
            options,
            folders,
        )
    }

    fn new(base: Url, options: &'a ClientOptions, folders: &'a Folders) -> Result<Self, Failure> {
        // A redirect or a proxy would show a local token to someone else.
        let mut http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
        if options.url.is_none() || is_loopback(&base) {
            http = http.no_proxy();
        }
        // Loading the system's certificates takes longer than a whole question does.
        let http = http
            .tls_built_in_root_certs(base.scheme() == "https")
            .build()
            .context("cannot set up HTTP")?;
        Ok(Self {
            http,
            base,
            own_token: None,
            options,
            folders,
        })
    }

    pub fn url(&self) -> &str {
        self.base.as_str().trim_end_matches('/')
    }

    /// Posts to a route of the agent's, for a call in this process's workspace. A result is this client's to confirm.
    pub async fn post_as_agent<T: DeserializeOwned>(
        &self,
        path: &[&str],
        body: &impl Serialize,
        call: &CallOptions,
    ) -> Result<T, ClientError> {
        let wait = call.wait.unwrap_or_default();
        let query = [
            (
                "session",
                call.session_id.as_ref().map(SessionId::to_string),
            ),
            ("wait", Some(wait.as_secs_f64().to_string())),
            ("remote", Some("true".into())),
            ("confirm", Some("true".into())),
            ("agent", call.asker.agent.clone()),
            (
                "workspace",
                Some(self.folders.workspace.to_string_lossy().into()),
            ),
            ("workspaceId", call.workspace_id.clone()),
        ];
        let query: Vec<_> = query
            .into_iter()
            .filter_map(|(key, value)| Some((key, value?)))
            .collect();
        let request = self.request(Role::Agent, Method::POST, path)?;
        self.send(
            request
                .query(&query)
                .json(body)
                .timeout(wait + REPLY_WITHIN),
        )
        .await
    }

    pub async fn file(&self, id: &FileId) -> Result<Vec<u8>, ClientError> {
        self.fetch(self.request(Role::Agent, Method::GET, &["files", id.as_str()])?)
            .await
    }

    pub async fn get<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: &[(&str, &str)],
    ) -> Result<T, ClientError> {
        self.send(self.request(Role::Person, Method::GET, path)?.query(query))
            .await
    }

    pub async fn post<T: DeserializeOwned>(
        &self,
        path: &[&str],
        body: Value,
    ) -> Result<T, ClientError> {
        self.send(self.request(Role::Person, Method::POST, path)?.json(&body))
            .await
    }

    /// Calls a route below a session. Its id goes in the query, since a path cannot hold `..`.
    pub async fn in_session<T: DeserializeOwned>(
        &self,
        id: &SessionId,
        route: &str,
        query: &[(&str, &str)],
        body: Option<Value>,
    ) -> Result<T, ClientError> {
        let method = if body.is_some() {
            Method::POST
        } else {
            Method::GET
        };
        let request = self
            .request(Role::Person, method, &["sessions", "-", route])?
            .query(&[("session", id)])
            .query(query);
        self.send(request.body(body.map(|body| body.to_string()).unwrap_or_default()))
            .await
    }

    /// Whether the server takes this process's agent token.
    pub async fn try_agent_token(&self) -> Result<(), ClientError> {
        self.fetch(self.request(Role::Agent, Method::GET, &["tools"])?)
            .await
            .map(drop)
    }

    pub async fn store_is_down(&self) -> bool {
        let reply = self.anonymous(Method::GET, &["readyz"]).send().await;
        reply.is_ok_and(|reply| reply.status() == StatusCode::SERVICE_UNAVAILABLE)
    }

    /// The oldest pending questions.
    pub async fn pending(&self) -> Result<QuestionPage<QuestionSummary>, ClientError> {
        self.get(
            &["questions"],
            &[("status", "ready"), ("view", "summary"), ("limit", "10")],
        )
        .await
    }

    pub async fn sign_in_link(&self, question: Option<&QuestionId>) -> Result<String, ClientError> {
        #[derive(serde::Deserialize)]
        struct Link {
            url: String,
        }
        self.post(&["sign-in", "links"], json!({"questionId": question}))
            .await
            .map(|Link { url }| url)
    }

    /// A request of the operator's, which may move or delete any amount of data.
    pub fn long_request(&self, method: Method, path: &[&str]) -> Result<RequestBuilder, Failure> {
        Ok(self
            .request(Role::Person, method, path)?
            .timeout(LONG_REPLY_WITHIN))
    }

    fn request(
        &self,
        role: Role,
        method: Method,
        path: &[&str],
    ) -> Result<RequestBuilder, Failure> {
        Ok(self
            .anonymous(method, &[&["api", "v1"], path].concat())
            .bearer_auth(self.token(role)?))
    }

    fn anonymous(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        let request = self.http.request(method, url).timeout(REPLY_WITHIN);
        // A local server that listens on another interface still knows itself only as localhost.
        let is_local_elsewhere = self.options.url.is_none() && !is_loopback(&self.base);
        if is_local_elsewhere {
            request.header(header::HOST, "localhost")
        } else {
            request
        }
    }

    fn token(&self, role: Role) -> Result<String, Failure> {
        if let Some(token) = &self.own_token {
            return Ok(token.clone());
        }
        let is_local = self.options.url.as_ref().is_none_or(is_loopback);
        let token = if is_local {
            tokens::find(role, self.folders)?
        } else {
            tokens::from_environment(role)
        };
        token.ok_or_else(|| {
            Failure::new(format!(
                "set {} to the token that the server at {} uses",
                tokens::variable(role),
                self.url()
            ))
        })
    }

    pub async fn send<T: DeserializeOwned>(
        &self,
        request: RequestBuilder,
    ) -> Result<T, ClientError> {
        serde_json::from_slice(&self.fetch(request).await?)
            .map_err(|_| self.not_ours(StatusCode::OK))
    }

    async fn fetch(&self, request: RequestBuilder) -> Result<Vec<u8>, ClientError> {
        Ok(self
            .begin(request)
            .await?
            .bytes()
            .await
            .map_err(|error| self.unreachable(root_cause(&error)))?
            .into())
    }

    /// A successful reply, with its body unread.
    pub async fn begin(&self, request: RequestBuilder) -> Result<reqwest::Response, ClientError> {
        let response = request
            .send()
            .await
            .map_err(|error| self.unreachable(root_cause(&error)))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let body = response
            .bytes()
            .await
            .map_err(|error| self.unreachable(root_cause(&error)))?;
        Err(
            match serde_json::from_slice::<ApiError>(&body).map_err(|_| self.not_ours(status))? {
                error if error.code == ErrorCode::RuntimeUnavailable => {
                    ClientError::Unreachable(error.message)
                }
                error => ClientError::Refused(error),
            },
        )
    }

    fn unreachable(&self, cause: String) -> ClientError {
        ClientError::Unreachable(format!("cannot reach {}: {cause}", self.url()))
    }

    fn not_ours(&self, status: StatusCode) -> ClientError {
        self.unreachable(format!("its reply ({status}) is not an ask-user server's"))
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
