//! `ask_user`: put a form to a person and wait.

use ask_user_shared::{ASK_USER_SCHEMA_LIMITS, FormInput, Issue, Limits};
use serde_json::{Value, json};

use super::{Call, Tool, ToolResult, invalid_input, session_property};
use crate::secret;
use crate::service::{NewQuestion, Posed, ServiceResult};
use crate::store::async_trait;

pub(super) struct AskUser;

#[async_trait]
impl Tool for AskUser {
    fn name(&self) -> &'static str {
        "ask_user"
    }

    fn title(&self) -> &'static str {
        "Ask the user"
    }

    fn description(&self) -> String {
        let Limits { fields, options, title, label, text, .. } = ASK_USER_SCHEMA_LIMITS;
        format!(
            "Show the user a form and wait for their answer. Only status \"answered\" is a decision; on \"pending\", \
             call wait_for_answer and do not go on. Limits: {fields} fields, {options} options a field; in \
             characters, title {title}, label {label}, context {text}."
        )
    }

    fn input_schema(&self) -> Value {
        let described = |kind: &str, description: &str| json!({"type": kind, "description": description});
        let option = json!({"type": "object", "required": ["value", "label"], "properties": {
            "value": {"type": "string"}, "label": {"type": "string"}, "description": {"type": "string"},
        }});
        let field = json!({"type": "object", "required": ["type", "name", "label"], "properties": {
            "type": {"type": "string", "enum": ["text", "textarea", "select", "radio", "multiselect", "checkbox", "number"]},
            "name": described("string", "The key in the answer: a letter, then letters, digits, _ or -."),
            "label": {"type": "string"},
            "required": described("boolean", "For a checkbox: it must be ticked."),
            "helpText": {"type": "string"},
            "defaultValue": {"description": "Your suggestion, of the field's own type. It never answers by itself."},
            "options": {"type": "array", "items": option, "description": "For select, radio (2 or more) and multiselect."},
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
        }});
        json!({"type": "object", "required": ["title", "schema"], "properties": {
            "title": described("string", "The question in one line."),
            "context": described("string", "What the user needs to know to decide, as Markdown."),
            "schema": {"type": "object", "required": ["wireVersion", "fields"], "properties": {
                "wireVersion": described("integer", "1"),
                "fields": {"type": "array", "items": field},
                "submitLabel": {"type": "string"},
            }},
            "timeoutMs": described("integer", "Cancel the question after this long; at least 1000. Usually left out."),
            "session": session_property(),
        }})
    }

    async fn run(&self, input: &Value, call: &Call<'_>) -> ServiceResult<ToolResult> {
        let FormInput { form, session, timeout, .. } = FormInput::read(input).map_err(invalid_input)?;
        let asker = call.options.asker.clone();
        // Taken after reading, so that key order and the spelling of numbers make no difference. The same words
        // from another workspace ask about something else.
        let canonical = serde_json::to_vec(&(
            self.name(),
            &asker.workspace,
            &form,
            timeout.map(|timeout| timeout.as_millis()),
        ));
        let fingerprint =
            secret::hash(canonical.map_err(|error| invalid_input(vec![Issue::new("", error.to_string())]))?);
        let new = NewQuestion { session_id: call.session(session), form, timeout, asker, fingerprint };
        match call.service.ask(new).await? {
            Posed::Open(id) => call.wait_for(&id).await,
            Posed::Replayed(question) => Ok(call.result(&question).into_replay()),
        }
    }
}
