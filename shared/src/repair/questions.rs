//! Repairs `{message, questions}`, and the shapes that other question tools have taught models.

use std::collections::HashSet;

use serde_json::Value;

use super::coerce::Shape;
use super::field::{HELP, REQUIRED, TYPE, YES_OR_NO, is_checkbox_group, known_type};
use super::keep_asking_options;
use super::limits::MAX_FIELDS;
use super::loose::Loose;
use super::names::Names;
use super::options::{self, MULTISELECT, OPTIONS};
use super::repairs::Repairs;
use super::settings::OTHER;
use crate::limits::Version;

pub(super) const LIST: Names = &["questions", "prompts"];
const MESSAGE: Names = &[
    "message",
    "title",
    "context",
    "description",
    "intro",
    "summary",
    "reason",
];
const QUESTION: Names = &[
    "question", "text", "label", "prompt", "message", "title", "query", "header",
];
const LONE_QUESTION: Names = &["question", "prompt", "text", "query"];

/// Whether it has a list of questions, or is one question itself.
pub(super) fn is_list(input: &Loose) -> bool {
    [LIST, LONE_QUESTION, OPTIONS]
        .iter()
        .any(|names| input.has(names))
}

pub(super) fn repair(mut input: Loose) -> Value {
    keep_asking_options(&mut input);
    // With only choices beside it, the message is the question.
    if input.has(LIST) || input.has(LONE_QUESTION) || !input.has(OPTIONS) {
        input.keep(MESSAGE, Shape::Text);
        input.keep_prose("message", &[MESSAGE]);
    }
    let given = input.take(LIST);
    let listed = match given.map(|list| input.repairs.unwrapped("questions", list)) {
        Some(Value::Object(keyed))
            if !keyed
                .keys()
                .any(|key| [QUESTION, OPTIONS].concat().contains(&key.as_str())) =>
        {
            input.note("questions", "Read the values as the list.");
            input.repairs.note_keyed_list("questions", keyed.keys());
            input
                .repairs
                .list("questions", keyed.into_values().collect())
        }
        Some(list) => input.repairs.list("questions", list),
        None if input
            .peek(&["question"])
            .is_some_and(|given| given.is_array() || given.is_object()) =>
        {
            let given = input.take(&["questions", "question"]).unwrap_or_default();
            input.repairs.list("questions", given)
        }
        None if is_list(&input) => {
            input.note("", "Read the input as a list of one question.");
            input
                .repairs
                .note_move(String::new(), "questions[0]".into());
            Ok(vec![input.take_rest()])
        }
        None => return input.finish(),
    };
    let mut headers = Vec::new();
    let questions = listed.map_or_else(
        |other| other,
        |items| repair_all(items, &mut input, &mut headers),
    );
    input.output.insert("questions".into(), questions);
    input.keep_prose("message", &[LONE_QUESTION]);
    input.fill("message", (!headers.is_empty()).then(|| headers.join(", ")));
    input.finish()
}

fn repair_all(items: Vec<Value>, input: &mut Loose, headers: &mut Vec<String>) -> Value {
    if items.len() > MAX_FIELDS {
        return items.into();
    }
    let is_alone = items.len() == 1;
    let repair = |(index, item)| {
        let mut question = match Loose::open_or_wrap(
            item,
            "question",
            format!("questions[{index}]"),
            input.repairs,
        ) {
            Ok(question) => question,
            Err(other) => return other,
        };
        if is_alone {
            for names in [OPTIONS, MULTISELECT, REQUIRED, OTHER] {
                input.move_to(&mut question, names, "Moved into the one question.");
            }
        }
        let names = if question.has(QUESTION) {
            QUESTION
        } else {
            &["question", "name"]
        };
        question.keep(names, Shape::Text);
        if !input.output.contains_key("message")
            && let Some((_, Value::String(header))) = question.remove(&["header"])
        {
            headers.push(header);
        }
        repair_question(question)
    };
    items.into_iter().enumerate().map(repair).collect()
}

fn repair_question(mut question: Loose) -> Value {
    question.refuse_secret();
    question.keep(HELP, Shape::Text);
    question.keep_prose("helpText", &[QUESTION, HELP]);
    let is_checkbox_group = is_checkbox_group(&question, question.peek(TYPE));
    for names in [MULTISELECT, REQUIRED, OTHER] {
        question.keep(names, Shape::Flag);
    }
    let mut listed = options::gather(&mut question, "choices");
    match (
        question.peek(TYPE).and_then(known_type),
        listed.as_ref().is_ok_and(Vec::is_empty),
    ) {
        (Some(YES_OR_NO | "checkbox"), true) => {
            question.remove(TYPE);
            question.note("type", "Offered Yes and No.");
            listed = Ok(options::yes_and_no());
        }
        (Some(kind), false) if kind == "multiselect" || is_checkbox_group => {
            question.remove(TYPE);
            question.fill("multiSelect", Some(true));
        }
        _ => {}
    }
    let path = question.path_of("choices");
    let choices = listed.map_or_else(
        |other| other,
        |items| repair_choices(items, &path, question.repairs),
    );
    question.output.insert("choices".into(), choices);
    question.finish()
}

fn repair_choices(items: Vec<Value>, path: &str, repairs: &Repairs) -> Value {
    let mut choices: Vec<Value> = Vec::new();
    let mut earlier_choices = HashSet::new();
    let mut earlier_values = HashSet::new();
    for item in items {
        let mut choice = match item {
            Value::String(text) if text.trim().is_empty() => {
                repairs.note(path, "Left out a blank choice.");
                continue;
            }
            text if options::is_plain_text(&text) => text,
            item => options::repair(item, path, Version::LATEST, repairs),
        };
        if earlier_choices.contains(&choice) {
            repairs.note(path, "Left out a choice that repeats an earlier one.");
            continue;
        }
        let value_of = |choice: &Value| {
            choice
                .get("value")
                .unwrap_or(choice)
                .as_str()
                .map(String::from)
        };
        if let Some(value) = value_of(&choice).filter(|value| earlier_values.contains(value)) {
            repairs.note(
                path,
                "Numbered the values of choices that have the same one.",
            );
            choice = options::repair(choice, path, Version::LATEST, repairs);
            let numbered = format!("{value} ({})", choices.len() + 1);
            if let Some(choice) = choice.as_object_mut() {
                choice.insert("value".into(), numbered.into());
            }
        }
        earlier_values.extend(value_of(&choice));
        earlier_choices.insert(choice.clone());
        choices.push(choice);
    }
    choices.into()
}
