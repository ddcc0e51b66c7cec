//! The repair of malformed input: the case files, each kind of repair, and what it must never do.

#![cfg(test)]

mod any_input;
mod fields;
mod limits;
mod question_lists;

use ask_user_shared::{FieldKind, FormInput, QuestionInput, Repaired};
use serde_json::{Value, json};

fn cases(lines: &str) -> impl Iterator<Item = Value> {
    assert!(lines.lines().count() > 10);
    lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
}

fn repaired(input: Value) -> Repaired<FormInput> {
    let read =
        FormInput::read_loose(input.clone()).unwrap_or_else(|issues| panic!("{input}: {issues:?}"));
    assert!(
        !read.repairs.is_empty(),
        "{input} was changed without a word"
    );
    read
}

fn with_field(field: Value) -> Value {
    json!({"title": "T", "schema": {"wireVersion": 2, "fields": [field]}})
}

fn option(value: &str, label: &str) -> Value {
    json!({"value": value, "label": label})
}

#[test]
fn each_form_case_is_accepted_repaired_or_refused_as_labelled() {
    for case in cases(include_str!("../cases/forms.jsonl")) {
        let id = &case["id"];
        let read = FormInput::read_loose(case["input"].clone());
        match case["expect"].as_str().unwrap() {
            "accept" => {
                let Repaired { input, repairs, .. } = read.unwrap();
                assert_eq!(
                    (Ok(input), repairs),
                    (FormInput::read(&case["input"]), vec![]),
                    "{id}"
                );
            }
            "repair" => assert!(read.is_ok_and(|read| !read.repairs.is_empty()), "{id}"),
            "refuse" => assert!(read.is_err_and(|issues| !issues.is_empty()), "{id}"),
            _ => assert!(read.err().is_none_or(|issues| !issues.is_empty()), "{id}"),
        }
    }
}

#[test]
fn each_loose_input_case_gives_the_same_fields_through_both_tools() {
    for case in cases(include_str!("../cases/loose-inputs.jsonl")) {
        for read in [FormInput::read_loose, FormInput::read_loose_questions] {
            let input = read(case["input"].clone()).unwrap().input;
            let fields = input.form.schema.fields.iter().map(|field| {
                let kind = match field.kind {
                    FieldKind::Select(_) | FieldKind::Radio(_) => "one",
                    FieldKind::Multiselect(_) => "many",
                    _ => "text",
                };
                let labels: Vec<_> = field.options().iter().map(|option| &option.label).collect();
                json!({"kind": kind, "options": labels})
            });
            assert_eq!(
                (fields.collect::<Value>(), input.timeout),
                (case["fields"].clone(), None),
                "{}",
                case["id"]
            );
        }
    }
}

#[test]
fn valid_input_with_every_key_needs_no_repair() {
    let options = json!([
        {"value": "a", "label": "A", "description": "D", "preview": "P", "recommended": true},
    ]);
    let fields = [
        json!({
            "type": "text",
            "placeholder": "P",
            "minLength": 1,
            "maxLength": 2,
            "pattern": "a",
            "defaultValue": "a",
        }),
        json!({"type": "select", "options": options, "allowOther": true, "defaultValue": "a"}),
        json!({
            "type": "multiselect",
            "options": options,
            "allowOther": true,
            "minSelections": 1,
            "maxSelections": 2,
            "defaultValue": ["a"],
        }),
        json!({"type": "checkbox", "required": true, "helpText": "H", "defaultValue": true}),
        json!({
            "type": "number",
            "placeholder": "P",
            "min": 1,
            "max": 2,
            "step": 1,
            "integer": true,
            "defaultValue": 1,
        }),
        json!({
            "type": "date",
            "min": "2026-01-01",
            "max": "2026-12-31",
            "defaultValue": "2026-02-28",
        }),
        json!({"type": "file"}),
    ];
    for mut field in fields {
        field["name"] = "n".into();
        field["label"] = "L".into();
        let read = FormInput::read_loose(with_field(field.clone())).unwrap();
        assert_eq!(
            (json!(read.input.form.schema.fields[0]), read.repairs),
            (field, vec![])
        );
    }
}

#[test]
fn the_fields_are_found_wherever_they_were_put() {
    let field = json!({"type": "number", "name": "n", "label": "L", "required": true});
    let tidy = with_field(field.clone());
    let as_text = |value: &Value| Value::from(value.to_string());
    let cases = [
        as_text(&as_text(&tidy)),
        format!("```json\n{tidy}\n```").into(),
        json!({"arguments": tidy}),
        json!({"input": as_text(&tidy)}),
        json!({"title": "T", "schema": [field]}),
        json!({"title": "T", "schema": field}),
        json!({"title": "T", "schema": {"fields": [as_text(&field)]}}),
        json!({"Title": "T", "fields": field, "wire_version": "2"}),
        json!({"title": "T", "schema": {"wireVersion": 2}, "fields": [field]}),
        json!({"form": {"title": "T", "questions": [field]}}),
        json!({"question": "T", "questions": [field]}),
        json!({
            "title": "T",
            "schema": {
                "type": "object",
                "required": ["n"],
                "properties": {"n": {"type": "float", "title": "L"}},
            },
        }),
    ];
    for loose in cases {
        assert_eq!(
            repaired(loose).input.form,
            FormInput::read(&tidy).unwrap().form
        );
    }
}

#[test]
fn each_repair_is_listed_with_its_path() {
    let field = json!({
        "type": "radio",
        "name": "n",
        "label": "L",
        "required": "yes",
        "choices": ["a", "b"],
        "allowOther": true,
    });
    let read = repaired(json!({
        "title": "T",
        "context": null,
        "timeout": 5,
        "schema": {"wireVersion": 1, "fields": [field]},
    }));
    assert_eq!(
        read.repairs,
        [
            "context: Read null as left out.",
            "schema.fields[0].required: Read \"yes\" as true.",
            "schema.fields[0].choices: Read as options.",
            "schema.fields[0].options[*]: Read the plain text as its label.",
            "schema.fields[0].options[*].value: Was missing. Used the label.",
            "schema.fields[0].allowOther: Ignored, since it needs wireVersion 2.",
            "timeout: Ignored, since it has no meaning here.",
        ]
    );
}

#[test]
fn an_input_with_no_questions_is_refused() {
    for input in [
        json!({"message": "M", "questions": []}),
        json!({"message": "M"}),
        json!({"questions": ""}),
    ] {
        assert_eq!(
            FormInput::read_loose_questions(input).unwrap_err()[0].path,
            "questions"
        );
    }
}

#[test]
fn the_tools_that_name_a_question_are_repaired_too() {
    let read = QuestionInput::read_loose(
        json!({"question_id": 7, "attempt": "2", "session": "", "wait_for_previous": true}),
    );
    let tidy = QuestionInput::read(&json!({"questionId": "7", "attempt": 2})).unwrap();
    assert_eq!(
        read.map(|read| (read.input, read.repairs.len())),
        Ok((tidy, 5))
    );
}
