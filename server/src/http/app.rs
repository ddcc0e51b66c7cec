//! Everything that a request can reach.

use std::sync::Arc;

use ask_user_shared::{ApiError, QuestionId, Route};
use tokio_util::sync::DropGuard;

use crate::auth::{Attempts, Authenticator, SignInLinks, SignIns, Tokens};
use crate::service::Service;
use crate::site::Site;
use crate::tools::Tools;

pub(crate) struct App {
    /// Sees everything. A handler gets its caller's from an extractor.
    pub service: Service,
    /// As the unnamed agent.
    pub tools: Tools,
    pub site: Arc<Site>,
    pub tokens: Arc<Tokens>,
    pub links: SignInLinks,
    pub sign_ins: SignIns,
    pub attempts: Attempts,
    pub authenticator: Option<Arc<dyn Authenticator>>,
    pub _running: DropGuard,
}

impl App {
    /// A link for the operator.
    pub async fn sign_in_link(
        &self,
        local_origin: Option<&str>,
        then: Option<QuestionId>,
    ) -> Result<String, ApiError> {
        self.sign_in_link_for(&self.tokens.operator_generation(), local_origin, then)
            .await
    }

    /// The code rides in the fragment, which reaches no server log, and which a link preview cannot spend.
    pub async fn sign_in_link_for(
        &self,
        generation: &str,
        local_origin: Option<&str>,
        then: Option<QuestionId>,
    ) -> Result<String, ApiError> {
        Ok(format!(
            "{}#{}",
            self.site.url(local_origin, &Route::SignIn(then)),
            self.links.mint(generation).await?
        ))
    }
}
