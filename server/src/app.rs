//! Everything that a request can reach.

use ask_user_front::Route;
use ask_user_shared::{ApiError, QuestionId};
use tokio_util::sync::DropGuard;

use crate::auth::{SignInLinks, SignIns, Tokens};
use crate::service::Service;
use crate::site::Site;
use crate::tools::Tools;

pub(crate) struct App {
    pub service: Service,
    pub tools: Tools,
    pub site: Site,
    pub tokens: Tokens,
    pub links: SignInLinks,
    pub sign_ins: SignIns,
    pub _running: DropGuard,
}

impl App {
    /// The code rides in the fragment, which reaches no server log, and which a link preview cannot spend.
    pub async fn sign_in_link(
        &self,
        local_origin: Option<&str>,
        then: Option<QuestionId>,
    ) -> Result<String, ApiError> {
        Ok(format!("{}#{}", self.site.url(local_origin, &Route::SignIn(then)), self.links.mint().await?))
    }
}
