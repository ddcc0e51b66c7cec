//! Runs the real plugin in this process, on a free port.

use std::ops::Deref;

use ask_user::{AskUser, Builder};
use axum::Router;
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio::task::AbortHandle;

use super::api::Api;
use super::{AGENT, PERSON};

pub struct Host {
    pub plugin: AskUser,
    pub folder: TempDir,
    api: Api,
    serving: AbortHandle,
}

impl Host {
    pub async fn start() -> Self {
        Self::with(|builder| builder).await
    }

    pub async fn with(configure: impl FnOnce(Builder) -> Builder) -> Self {
        let folder = TempDir::new().unwrap();
        let builder = AskUser::builder()
            .workspace_root(folder.path())
            .state_dir(folder.path().join("state"))
            .agent_token(AGENT)
            .person_token(PERSON);
        let plugin = configure(builder).build().await.unwrap();
        let (api, serving) = listen(plugin.router()).await;
        Self {
            api,
            serving,
            plugin,
            folder,
        }
    }

    /// Stops serving, so that the store can close. Returns its folder, for a restart.
    pub fn stop(self) -> TempDir {
        self.serving.abort();
        self.folder
    }
}

impl Deref for Host {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

pub async fn serve(router: Router) -> Api {
    listen(router).await.0
}

async fn listen(router: Router) -> (Api, AbortHandle) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let api = Api::new(format!("http://{}", listener.local_addr().unwrap()));
    let serving = tokio::spawn(axum::serve(listener, router).into_future());
    (api, serving.abort_handle())
}
