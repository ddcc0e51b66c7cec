//! `/api/v1/openapi.json`: the API's description, which each handler and type adds its own part to.

use std::sync::Arc;

use ask_user_shared::ApiError;
use axum::extract::State;
use axum::{Extension, Json};
use utoipa::openapi::path::Operation;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, OpenApi, Ref, ResponseBuilder, Server};

use super::App;
use super::guard::RequestOrigin;

#[derive(utoipa::OpenApi)]
#[openapi(
    info(
        title = "ask-user",
        description = "Lets an AI agent stop and ask a person. Each tag names who may call."
    ),
    components(schemas(ApiError))
)]
pub(super) struct Outline;

const ROLES: [&str; 3] = ["agent", "person", "operator"];

/// Adds what all routes share: their errors, and the token that their tag names.
pub(super) fn complete(mut api: OpenApi) -> OpenApi {
    let components = api.components.get_or_insert_default();
    for role in ROLES {
        let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
        components.add_security_scheme(role, bearer);
    }
    for path in api.paths.paths.values_mut() {
        let operations = [
            &mut path.get,
            &mut path.post,
            &mut path.put,
            &mut path.delete,
        ];
        for operation in operations.into_iter().flatten() {
            add_error_response(operation);
            add_security(operation);
        }
    }
    api
}

fn add_error_response(operation: &mut Operation) {
    let content = Content::new(Some(Ref::from_schema_name("ApiError")));
    let response = ResponseBuilder::new()
        .description("A refusal")
        .content("application/json", content)
        .build();
    let responses = &mut operation.responses.responses;
    responses.insert("default".into(), response.into());
}

fn add_security(operation: &mut Operation) {
    let tags = operation.tags.as_deref().unwrap_or_default();
    let mut requirements = Vec::new();
    for role in ROLES {
        if tags.iter().any(|tag| tag_allows(tag, role)) {
            requirements.push(SecurityRequirement::new(role, Vec::<String>::new()));
        }
    }
    operation.security = Some(requirements);
}

/// The operator may do whatever a person may.
fn tag_allows(tag: &str, role: &str) -> bool {
    tag == role || tag == "either" || (tag == "person" && role == "operator")
}

pub(super) async fn read(
    State(app): State<Arc<App>>,
    Extension(origin): Extension<RequestOrigin>,
    Extension(api): Extension<Arc<OpenApi>>,
) -> Json<OpenApi> {
    let mut api = OpenApi::clone(&api);
    api.servers = Some(vec![Server::new(app.site.root(Some(&origin.url)))]);
    Json(api)
}
