//! Checks that today's OpenAPI document still has all that each release's had.

use serde_json::Value;

use super::schema::{Comparison, Direction};
use super::{Breaks, assert_unbroken, entries, items, read_json, releases};
use crate::support::host::Host;

#[tokio::test]
async fn every_released_route_is_kept() {
    let today = Host::start().await.get("openapi.json").await.ok();
    for release in releases() {
        let fixture = release.join("openapi.json");
        assert_unbroken(&fixture, &document_breaks(&read_json(&fixture), &today));
    }
}

fn document_breaks(old_document: &Value, new_document: &Value) -> Breaks {
    let comparison = |direction| Comparison {
        old_document,
        new_document,
        direction,
    };
    let request = comparison(Direction::Request);
    let reply = comparison(Direction::Reply);
    let mut breaks = Breaks::new();
    for (path, operations) in entries(&old_document["paths"]) {
        for (method, old) in entries(operations) {
            let at = format!("{} {path}", method.to_uppercase());
            let Some(new) = new_document["paths"][path].get(method) else {
                breaks.push(format!("{at}: is gone"));
                continue;
            };
            // Generated clients name their functions after it.
            if old["operationId"] != new["operationId"] {
                breaks.push(format!("{at}: has another operationId"));
            }
            if !admits_same_callers(items(&old["security"]), items(&new["security"])) {
                breaks.push(format!("{at}: needs another role"));
            }
            breaks.extend(parameter_breaks(&request, &at, old, new));
            let old_body = &old["requestBody"];
            let new_body = &new["requestBody"];
            if is_newly_required(old_body, new_body) {
                breaks.push(format!("{at}: now requires a body"));
            }
            breaks.extend(body_breaks(
                &request,
                &format!("{at} body"),
                old_body,
                new_body,
            ));
            for (status, old_reply) in entries(&old["responses"]) {
                let at = format!("{at} reply {status}");
                match new["responses"].get(status) {
                    Some(new_reply) => {
                        breaks.extend(body_breaks(&reply, &at, old_reply, new_reply))
                    }
                    None => breaks.push(format!("{at}: is gone")),
                }
            }
        }
    }
    breaks
}

/// An operation that lists no roles is open to all.
fn admits_same_callers(old_roles: &[Value], new_roles: &[Value]) -> bool {
    new_roles.is_empty()
        || (!old_roles.is_empty() && old_roles.iter().all(|role| new_roles.contains(role)))
}

fn is_newly_required(old: &Value, new: &Value) -> bool {
    new["required"] == true && old["required"] != true
}

fn parameter_breaks(comparison: &Comparison, at: &str, old: &Value, new: &Value) -> Breaks {
    let mut breaks = Breaks::new();
    for parameter in items(&old["parameters"]) {
        let at = format!("{at} parameter {}", parameter["name"]);
        match same_parameter(new, parameter) {
            Some(kept) => {
                breaks.extend(comparison.breaks(&at, &parameter["schema"], &kept["schema"]))
            }
            None => breaks.push(format!("{at}: is gone")),
        }
    }
    for parameter in items(&new["parameters"]) {
        let before = same_parameter(old, parameter).unwrap_or(&Value::Null);
        if is_newly_required(before, parameter) {
            breaks.push(format!(
                "{at} parameter {}: is now required",
                parameter["name"]
            ));
        }
    }
    breaks
}

fn same_parameter<'a>(operation: &'a Value, wanted: &Value) -> Option<&'a Value> {
    items(&operation["parameters"])
        .iter()
        .find(|parameter| parameter["name"] == wanted["name"] && parameter["in"] == wanted["in"])
}

fn body_breaks(comparison: &Comparison, at: &str, old: &Value, new: &Value) -> Breaks {
    let mut breaks = Breaks::new();
    for (media_type, content) in entries(&old["content"]) {
        match new["content"].get(media_type) {
            Some(kept) => breaks.extend(comparison.breaks(at, &content["schema"], &kept["schema"])),
            None => breaks.push(format!("{at}: is no longer {media_type}")),
        }
    }
    breaks
}

mod tests {
    use serde_json::json;

    use super::*;

    /// The breaks that come of editing the operations of a document's one path.
    fn breaks_after(edit: impl FnOnce(&mut Value)) -> Breaks {
        let content = json!({"application/json": {"schema": {"type": "object"}}});
        let old = json!({"paths": {"/notes": {"post": {
            "operationId": "addNote",
            "security": [{"agent": []}],
            "parameters": [{"name": "wait", "in": "query", "schema": {"type": "number"}}],
            "requestBody": {"content": content},
            "responses": {"200": {"content": content}},
        }}}});
        let mut new = old.clone();
        edit(&mut new["paths"]["/notes"]);
        document_breaks(&old, &new)
    }

    #[test]
    fn additions_are_harmless() {
        let breaks = breaks_after(|path| {
            path["get"] = json!({});
            path["post"]["security"] = json!([{"agent": []}, {"person": []}]);
            path["post"]["responses"]["201"] = json!({});
            let parameters = path["post"]["parameters"].as_array_mut().unwrap();
            parameters.push(json!({"name": "limit", "in": "query"}));
        });
        assert_eq!(breaks, Breaks::new());
    }

    #[test]
    fn a_removed_method_is_reported() {
        let breaks = breaks_after(|path| *path = json!({"put": path["post"]}));
        assert_eq!(breaks, ["POST /notes: is gone"]);
    }

    #[test]
    fn each_breaking_change_to_an_operation_is_reported() {
        let body = "/requestBody/content/application~1json/schema";
        let reply = "/responses/200/content/application~1json/schema";
        for (place, key, value, expected) in [
            ("", "operationId", json!("add"), "has another operationId"),
            (
                "",
                "security",
                json!([{"person": []}]),
                "needs another role",
            ),
            ("", "responses", json!({}), "reply 200: is gone"),
            ("/parameters/0", "in", json!("header"), "\"wait\": is gone"),
            ("/parameters/0", "required", json!(true), "is now required"),
            ("/parameters/0/schema", "type", json!("integer"), "type"),
            ("/requestBody", "required", json!(true), "requires a body"),
            (
                "/requestBody",
                "content",
                json!({}),
                "no longer application",
            ),
            (body, "required", json!(["a"]), "body.a: is now required"),
            (reply, "type", json!(["object", "null"]), "may now be"),
        ] {
            let breaks = breaks_after(|path| path["post"].pointer_mut(place).unwrap()[key] = value);
            assert!(breaks.concat().contains(expected), "{expected}: {breaks:?}");
        }
    }
}
