//! Repairs the input of `request_approval`. The action itself is never changed.

use serde_json::{Value, json};

use super::coerce::Shape;
use super::loose::Loose;
use super::names::Names;
use super::repairs::Repairs;
use super::{RepairResult, WRAPPERS, keep_asking_options, repair_as_given};
use crate::input::questions::as_title;
use crate::{ApprovalInput, Issue};

const TITLE: Names = &["title", "question", "action", "summary"];
const CONTEXT: Names = &["context", "description", "reason", "message", "details"];
const TOOL: Names = &["tool", "toolName"];
const ARGUMENTS: Names = &[
    "arguments",
    "args",
    "input",
    "toolInput",
    "params",
    "parameters",
];

impl ApprovalInput {
    /// Repairs the input of `request_approval`, and reads it.
    pub fn read_loose(input: Value) -> RepairResult<Self> {
        repair_as_given(
            &input,
            Repairs::new(&[ARGUMENTS, &["command"]]),
            Self::read,
            read,
        )
    }
}

fn read(mut input: Loose) -> Result<ApprovalInput, Vec<Issue>> {
    // Beside a title or a tool, `arguments` belongs to the action and is no wrapper.
    if ![TITLE, CONTEXT, TOOL].iter().any(|names| input.has(names)) {
        input.lift(WRAPPERS);
    }
    input.keep(TITLE, Shape::Id);
    input.keep(CONTEXT, Shape::Text);
    input.keep_prose("context", &[TITLE, CONTEXT]);
    input.fill("title", input.text("context").map(|text| as_title(&text)));
    input.keep(TOOL, Shape::Id);
    keep_arguments(&mut input);
    input.keep(&["editable"], Shape::Flag);
    if let Some(schema) = input.take(&["argumentsSchema"]) {
        let schema = input.repairs.decoded("argumentsSchema", schema);
        input.output.insert("argumentsSchema".into(), schema);
    }
    keep_asking_options(&mut input);

    // Any other key may describe the action. If it were ignored, a person would approve what they
    // were never shown, so the strict reader gets it and refuses it.
    // Gemini CLI adds one of its own.
    input.remove(&["wait_for_previous"]);
    if let Value::Object(rest) = input.take_rest() {
        input.output.extend(rest);
    }
    ApprovalInput::read(&input.finish())
}

fn keep_arguments(input: &mut Loose) {
    let arguments = if let Some(given) = input.take(ARGUMENTS) {
        input.repairs.decoded("arguments", given)
    } else if let Some((key, command)) = input.remove(&["command"]) {
        input.note(&key, "Moved into arguments.");
        input.repairs.note_move(key, "arguments".into());
        json!({"command": command})
    } else {
        return;
    };
    input.output.insert("arguments".into(), arguments);
}
