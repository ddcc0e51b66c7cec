//! Form and answer validation: the case files, and the exact problems that are reported.

#![cfg(test)]

use ask_user_shared::{FormInput, FormSchema, Issue, Reply, check_answer};
use serde_json::{Value, json};

fn cases(lines: &str) -> Vec<Value> {
    let cases: Vec<Value> = lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(cases.len() > 100);
    cases
}

fn assert_verdict<T>(case: &Value, verdict: &Result<T, Vec<Issue>>) {
    let issues = verdict.as_ref().err();
    match case["expect"].as_str().unwrap() {
        "accept" => assert_eq!(issues, None, "{}", case["id"]),
        "refuse" | "repair" => assert!(issues.is_some(), "{} was accepted", case["id"]),
        other => assert_eq!(other, "either"),
    }
    assert!(
        issues.is_none_or(|issues| !issues.is_empty()),
        "{} was refused without a reason",
        case["id"]
    );
}

fn schema(fields: Value) -> FormSchema {
    FormInput::read(&json!({"title": "T", "schema": {"wireVersion": 1, "fields": fields}}))
        .unwrap()
        .form
        .schema
}

fn reply(json: Value) -> Reply {
    serde_json::from_value(json).unwrap()
}

fn paths(issues: &[Issue]) -> Vec<&str> {
    issues.iter().map(|issue| issue.path.as_str()).collect()
}

#[test]
fn each_form_case_is_accepted_or_refused_as_labelled() {
    for case in cases(include_str!("cases/forms.jsonl")) {
        let verdict = FormInput::read(&case["input"]);
        assert_verdict(&case, &verdict);
        if let Ok(input) = verdict {
            let stored = serde_json::to_string(&input.form).unwrap();
            assert_eq!(
                input.form,
                serde_json::from_str(&stored).unwrap(),
                "{} changed in storage",
                case["id"]
            );
        }
    }
}

#[test]
fn each_answer_case_is_accepted_or_refused_as_labelled() {
    for case in cases(include_str!("cases/answers.jsonl")) {
        match FormInput::read(&json!({"title": "Case", "schema": case["schema"]})) {
            Ok(input) => {
                assert_verdict(
                    &case,
                    &check_answer(&input.form.schema, reply(json!({"values": case["values"]}))),
                );
            }
            Err(issues) => assert_eq!(case["expect"], "either", "{}: {issues:?}", case["id"]),
        }
    }
}

#[test]
fn every_problem_in_a_form_is_reported_with_its_path() {
    let issues = FormInput::read(&json!({
        "timeoutMs": 5,
        "colour": "red",
        "schema": {
            "wireVersion": 1,
            "fields": [
                {"type": "text", "name": "a", "minLength": 5, "maxLength": 2, "pattern": "("},
                {
                    "type": "radio",
                    "name": "a",
                    "label": "A",
                    "options": [{"value": "x", "label": 1}, {"value": "x", "label": ""}],
                },
                {"type": "slider", "name": "9", "label": "B"},
                "number",
            ],
        },
    }));
    assert_eq!(
        paths(&issues.unwrap_err()),
        [
            "title",
            "schema.fields[0].label",
            "schema.fields[0].pattern",
            "schema.fields[0].minLength",
            "schema.fields[1].name",
            "schema.fields[1].options[0].label",
            "schema.fields[1].options[1].value",
            "schema.fields[2].name",
            "schema.fields[2].type",
            "schema.fields[3]",
            "timeoutMs",
            "colour",
        ]
    );
}

#[test]
fn a_form_with_many_unknown_keys_gets_a_short_refusal() {
    let keys: Value = (0..10_000)
        .map(|number| (format!("key{number}"), 1))
        .collect();
    assert_eq!(FormInput::read(&keys).unwrap_err().len(), 22);
}

#[test]
fn an_answer_with_many_unknown_keys_gets_a_short_refusal() {
    let keys: Value = (0..10_000)
        .map(|number| (format!("key{number}"), 1))
        .collect();
    let schema = schema(json!([{"type": "text", "name": "a", "label": "A"}]));
    assert_eq!(
        check_answer(&schema, reply(json!({"values": keys})))
            .unwrap_err()
            .len(),
        20
    );
}

#[test]
fn an_unsupported_version_names_the_supported_ones() {
    let issues =
        FormInput::read(&json!({"title": "T", "schema": {"wireVersion": 7, "fields": []}}))
            .unwrap_err();
    assert_eq!(
        issues,
        [Issue::new(
            "schema.wireVersion",
            "Version 7 is not supported. The supported versions are 1, 2 and 3."
        )]
    );
}

#[test]
fn a_schema_is_serialised_as_it_was_written() {
    let fields = json!([
        {
            "type": "number",
            "name": "n",
            "label": "N",
            "required": false,
            "integer": false,
            "min": 0,
            "max": 2.5,
        },
        {"type": "checkbox", "name": "c", "label": "C", "defaultValue": false},
    ]);
    assert_eq!(
        json!(schema(fields.clone())),
        json!({"wireVersion": 1, "fields": fields})
    );
}

#[test]
fn every_problem_in_an_answer_is_reported_with_its_path() {
    let schema = schema(json!([
        {
            "type": "checkbox",
            "name": "sure",
            "label": "Sure",
            "required": true,
            "defaultValue": true,
        },
        {"type": "number", "name": "n", "label": "N", "max": 9_007_199_254_740_992_u64},
    ]));
    let long = "x".repeat(40_001);
    let given = json!({
        "values": {"n": 9_007_199_254_740_993_u64, "extra": 1},
        "notes": {"n": long, "other": "x"},
        "comment": long,
    });
    let issues = check_answer(&schema, reply(given)).unwrap_err();
    assert_eq!(
        paths(&issues),
        [
            "values.sure",
            "values.n",
            "notes.n",
            "values.extra",
            "notes.other",
            "comment"
        ]
    );
}

#[test]
fn a_stray_space_is_reported_instead_of_a_pattern_mismatch() {
    let schema =
        schema(json!([{"type": "text", "name": "id", "label": "Id", "pattern": "^\\d+$"}]));
    let issues = check_answer(&schema, reply(json!({"values": {"id": "12 "}}))).unwrap_err();
    assert_eq!(
        issues,
        [Issue::new(
            "values.id",
            "Remove the space at the start or the end."
        )]
    );
}

#[test]
fn an_answer_is_normalised_before_it_is_stored() {
    let schema = schema(json!([
        {"type": "number", "name": "whole", "label": ""},
        {"type": "number", "name": "empty", "label": ""},
        {"type": "text", "name": "text", "label": "", "defaultValue": "never filled in"},
    ]));
    let given = json!({
        "values": {"whole": 1e3, "empty": ""},
        "notes": {"whole": " ", "text": " why "},
        "comment": "",
    });
    let stored = serde_json::to_string(&check_answer(&schema, reply(given)).unwrap()).unwrap();
    assert_eq!(
        stored,
        r#"{"values":{"empty":null,"whole":1000},"notes":{"text":" why "}}"#
    );
}
