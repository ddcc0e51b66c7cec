//! `/api/v1/openapi.json`: the API's description, which each handler and type adds its own part to.

use std::sync::Arc;

use ask_user_shared::ApiError;
use axum::extract::State;
use axum::{Extension, Json};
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

/// Adds what all routes share: their errors, and the token that their tag names.
pub(super) fn complete(mut api: OpenApi) -> OpenApi {
    let roles = ["agent", "person", "operator"];
    for role in roles {
        let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
        api.components
            .get_or_insert_default()
            .add_security_scheme(role, bearer);
    }
    let error = Content::new(Some(Ref::from_schema_name("ApiError")));
    let refusal = ResponseBuilder::new()
        .description("A refusal")
        .content("application/json", error)
        .build();
    let operations = api.paths.paths.values_mut().flat_map(|path| {
        [
            &mut path.get,
            &mut path.post,
            &mut path.put,
            &mut path.delete,
        ]
    });
    for operation in operations.flatten() {
        operation
            .responses
            .responses
            .insert("default".into(), refusal.clone().into());
        let may_call = |role: &&str| {
            operation.tags.iter().flatten().any(|tag| {
                tag == role || tag == "either" || (tag == "person" && *role == "operator")
            })
        };
        let needs = roles
            .into_iter()
            .filter(may_call)
            .map(|role| SecurityRequirement::new(role, [""; 0]));
        operation.security = Some(needs.collect());
    }
    api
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
