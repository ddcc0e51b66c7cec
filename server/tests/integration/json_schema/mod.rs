//! A JSON Schema as the form of `ask_user`, and as the schema of an approval's arguments.

mod answers;
mod arguments;
mod forms;
mod generator;
mod property;
#[cfg(feature = "webhook")]
mod refusals;
mod repeats;

use serde_json::{Value, json};

use crate::support::api::Reply;
use crate::support::host::Host;

fn object(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required})
}

async fn try_ask(host: &Host, schema: &Value) -> Reply {
    host.tool(
        "ask_user?wait=0",
        json!({"title": "Case", "schema": schema}),
    )
    .await
}

async fn ask(host: &Host, schema: &Value) -> Value {
    let pending = try_ask(host, schema).await.ok();
    assert_eq!(pending.get("repairs"), None, "{schema}");
    host.reread(&pending).await
}

fn fields(question: &Value) -> &[Value] {
    question["schema"]["fields"].as_array().unwrap()
}

async fn submit(host: &Host, question: &Value, values: Value) -> Reply {
    host.command("submit", question, json!({"values": values}))
        .await
}

/// How a choice field spells a value of its enum.
fn option_value(value: &Value) -> Value {
    match value {
        Value::String(text) if !text.is_empty() => value.clone(),
        other => other.to_string().into(),
    }
}
