//! Extractors that let only one role through. A handler names its role by taking one of them, and
//! gets only what that caller may use.

use std::sync::Arc;

use ask_user_shared::ErrorCode;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;

use super::App;
use super::error::{HttpError, HttpResult};
use crate::agent::Tools;
use crate::auth::Credential;
use crate::core::{Caller, Core};
use crate::store::{Identity, Party};

pub(crate) struct Agent(pub Tools);

pub(crate) struct Person(pub Caller);

/// A person or an agent.
pub(crate) struct Either(pub Caller);

pub(crate) struct Operator(pub Core);

impl FromRequestParts<Arc<App>> for Agent {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> HttpResult<Self> {
        let credential = authenticate(parts, app).await?;
        let Identity::Agent(party) = &credential.identity else {
            return Err(refusal("Tools are for agents. Use an agent's token."));
        };
        let is_default_agent = *party == Party::default();
        let tools = app.tools.with_caller(app.caller(credential));
        // Only the default agent may use the server's files. A named agent works in its own.
        if is_default_agent {
            Ok(Self(tools))
        } else {
            Ok(Self(tools.without_workspace()))
        }
    }
}

impl FromRequestParts<Arc<App>> for Person {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> HttpResult<Self> {
        let credential = authenticate(parts, app).await?;
        match credential.identity {
            Identity::Operator | Identity::Person(_) => Ok(Self(app.caller(credential))),
            _ => Err(refusal(
                "Only a person may do this, and that is an agent's token.",
            )),
        }
    }
}

impl FromRequestParts<Arc<App>> for Either {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> HttpResult<Self> {
        let credential = authenticate(parts, app).await?;
        match credential.identity {
            Identity::Operator | Identity::Person(_) | Identity::Agent(_) => {
                Ok(Self(app.caller(credential)))
            }
            _ => Err(refusal("This is for people and agents.")),
        }
    }
}

impl FromRequestParts<Arc<App>> for Operator {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> HttpResult<Self> {
        let credential = authenticate(parts, app).await?;
        match app.core_for_operator(&credential) {
            Some(core) => Ok(Self(core)),
            None => Err(refusal(
                "Only the operator may do this. Use the server's own person token.",
            )),
        }
    }
}

/// Also leaves the identity in the request, so that its body counts against the right quota.
async fn authenticate(parts: &mut Parts, app: &Arc<App>) -> HttpResult<Credential> {
    let credential = Credential::from_request_parts(parts, app).await?;
    parts.extensions.insert(credential.identity.clone());
    Ok(credential)
}

fn refusal(message: &str) -> HttpError {
    HttpError::new(ErrorCode::Unauthorized, message)
}
