//! `ask_user`: put a form to a person and wait.

use ask_user_shared::{ASK_USER_SCHEMA_LIMITS_V2, FormInput, Limits};
use serde_json::{Value, json};

use super::{Call, Tool, ToolResult, read_input, session_property, timeout_property};
use crate::core::ApiResult;
use crate::store::async_trait;

pub(super) const NAME: &str = "ask_user";

pub(super) struct AskUser;

#[async_trait]
impl Tool for AskUser {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Ask the user"
    }

    fn description(&self) -> String {
        let Limits {
            fields,
            options,
            title,
            label,
            text,
            ..
        } = ASK_USER_SCHEMA_LIMITS_V2;
        format!(
            "Show the user a typed form and wait for their answer. Only status \"answered\" is a decision; on \"pending\", \
             call wait_for_answer and do not go on. Limits: {fields} fields, {options} options a field; in \
             characters, title {title}, label {label}, context {text}."
        )
    }

    fn input_schema(&self) -> Value {
        let described =
            |kind: &str, description: &str| json!({"type": kind, "description": description});
        let option = json!({"type": "object", "required": ["label"], "properties": {
            "value": {"type": "string"}, "label": {"type": "string"}, "description": {"type": "string"},
            "preview": described("string", "Markdown that shows what this would look like."),
            "recommended": {"type": "boolean"},
        }});
        let field = json!({"type": "object", "required": ["type", "label"], "properties": {
            "type": {
                "type": "string",
                "enum": ["text", "textarea", "select", "radio", "multiselect", "checkbox", "number", "date", "file"],
                "description": "file lets the user paste screenshots or attach files.",
            },
            "name": described("string", "The key in the answer: a letter, then letters, digits, _ or -."),
            "label": {"type": "string"},
            "required": described("boolean", "For a checkbox: it must be ticked."),
            "helpText": {"type": "string"},
            "defaultValue": described("string", "Your suggestion; for a multiselect, a JSON list. It never answers by itself."),
            "options": {"type": "array", "items": option, "description": "For select, radio and multiselect."},
            "allowOther": described("boolean", "The user may type their own answer instead of an option."),
            "placeholder": described("string", "For text, textarea and number."),
            "minLength": {"type": "integer"},
            "maxLength": {"type": "integer"},
            "pattern": described("string", "For text: a JavaScript regular expression without lookaround."),
            "minSelections": {"type": "integer"},
            "maxSelections": {"type": "integer"},
            "min": {"type": "number"},
            "max": {"type": "number"},
            "step": {"type": "number"},
            "integer": {"type": "boolean"},
            "minDate": described("string", "YYYY-MM-DD"),
            "maxDate": {"type": "string"},
        }});
        json!({"type": "object", "required": ["title", "schema"], "properties": {
            "title": described("string", "The question in one line."),
            "context": described("string", "What the user needs to know to decide, as Markdown."),
            "schema": {"type": "object", "required": ["fields"], "properties": {
                "wireVersion": described("integer", "2"),
                "fields": {"type": "array", "items": field},
                "submitLabel": {"type": "string"},
            }},
            "timeoutMs": timeout_property(),
            "session": session_property(),
        }})
    }

    fn example(&self) -> Value {
        let options =
            json!([{"value": "eu", "label": "Europe"}, {"value": "us", "label": "America"}]);
        let field =
            json!({"type": "radio", "name": "region", "label": "Region", "options": options});
        json!({"title": "Where should it run?", "schema": {"wireVersion": 2, "fields": [field]}})
    }

    async fn run(&self, input: Value, call: &Call<'_>) -> ApiResult<ToolResult> {
        call.ask(read_input(input, FormInput::read_loose).await?)
            .await
    }
}
