//! `/api/v1/openapi.json`: the API's description, which each handler and type adds its own part to.

use std::sync::Arc;

use ask_user_shared::ApiError;
use axum::extract::State;
use axum::{Extension, Json};
use heck::ToUpperCamelCase;
use serde_json::Value;
use utoipa::IntoParams;
use utoipa::openapi::path::Operation;
use utoipa::openapi::request_body::RequestBodyBuilder;
use utoipa::openapi::schema::AdditionalProperties;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{
    ArrayBuilder, Content, HttpMethod, ObjectBuilder, OpenApi, Ref, RefOr, Required,
    ResponseBuilder, Schema, Server, Type,
};

use super::App;
use super::guard::RequestOrigin;
use super::tools::CallQuery;
use crate::tools;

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
    add_tool_paths(&mut api);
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

/// Gives each tool a path of its own beside the general one, so that its input has a type.
fn add_tool_paths(api: &mut OpenApi) {
    let Some(general) = api
        .paths
        .get_path_operation("/api/v1/tools/{name}", HttpMethod::Post)
        .cloned()
    else {
        return;
    };
    for tool in tools::definitions() {
        let name = tool.name.to_upper_camel_case();
        let input = format!("{name}Input");
        let schemas = &mut api.components.get_or_insert_default().schemas;
        schemas.insert(input.clone(), typed_schema(&tool.input_schema).into());
        let body = RequestBodyBuilder::new()
            .required(Some(Required::True))
            .content(
                "application/json",
                Content::new(Some(Ref::from_schema_name(input))),
            );
        let mut operation = general.clone();
        operation.operation_id = Some(format!("call{name}"));
        operation.summary = Some(tool.title);
        operation.description = Some(tool.description);
        operation.request_body = Some(body.build().into());
        operation.parameters = Some(
            CallQuery::into_params(|| None)
                .into_iter()
                .map(Into::into)
                .collect(),
        );
        let path = format!("/api/v1/tools/{}", tool.name);
        api.paths
            .add_path_operation(path, vec![HttpMethod::Post], operation);
    }
}

/// A tool's plain input schema, as OpenAPI has it.
fn typed_schema(plain: &Value) -> Schema {
    let description = plain["description"].as_str();
    let kind = match plain["type"].as_str() {
        Some("array") => {
            let items = RefOr::T(typed_schema(&plain["items"]));
            return ArrayBuilder::new()
                .items(items)
                .description(description)
                .build()
                .into();
        }
        Some("string") => Type::String,
        Some("integer") => Type::Integer,
        Some("number") => Type::Number,
        Some("boolean") => Type::Boolean,
        _ => Type::Object,
    };
    let mut object = ObjectBuilder::new()
        .description(description)
        .enum_values(plain["enum"].as_array().cloned());
    // Arguments and JSON Schemas have keys of the caller's own.
    if kind == Type::Object && plain.get("required").is_none() {
        object = object.additional_properties(Some(AdditionalProperties::FreeForm(true)));
    }
    for (name, property) in plain["properties"].as_object().into_iter().flatten() {
        object = object.property(name, typed_schema(property));
    }
    for name in plain["required"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
    {
        object = object.required(name);
    }
    object.schema_type(kind).build().into()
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
