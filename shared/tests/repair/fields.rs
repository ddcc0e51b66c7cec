//! The repair of one field, and the fields that are refused instead.

use ask_user_shared::FormInput;
use serde_json::json;

use super::{option, repaired, with_field};

#[test]
fn each_kind_of_malformed_field_is_repaired() {
    let a = option("a", "a");
    let b = option("b", "b");
    let cases = [
        (
            json!("Who owns it?"),
            json!({"type": "text", "name": "who_owns_it", "label": "Who owns it?"}),
        ),
        (
            json!({"label": "名前"}),
            json!({"type": "text", "name": "field", "label": "名前"}),
        ),
        (
            json!({"label": "Constructor"}),
            json!({"type": "text", "name": "constructor_2", "label": "Constructor"}),
        ),
        (
            json!({"name": "7 docks", "type": "String"}),
            json!({"type": "text", "name": "field_7_docks", "label": "7 docks"}),
        ),
        (
            json!({
                "id": "n",
                "question": 5,
                "type": "int",
                "help_text": "H",
                "minimum": "1",
                "default": "2",
                "required": "False",
            }),
            json!({
                "type": "number",
                "name": "n",
                "label": "5",
                "helpText": "H",
                "min": 1,
                "defaultValue": 2,
                "integer": true,
                "required": false,
            }),
        ),
        (
            json!({
                "name": "n",
                "type": "select",
                "multiple": "true",
                "choices": "[\"a\", null, \"b\"]",
                "default": "[\"b\"]",
            }),
            json!({
                "type": "multiselect",
                "name": "n",
                "label": "n",
                "options": [a, b],
                "defaultValue": ["b"],
            }),
        ),
        (
            json!({"name": "n", "options": "a", "choices": [{"text": "b"}], "defaultValue": ["a"]}),
            json!({
                "type": "radio",
                "name": "n",
                "label": "n",
                "options": [a, b],
                "defaultValue": "a",
            }),
        ),
        (
            json!({"name": "n", "type": "checkbox", "options": {"x": "Ex", "y": {"label": "Why"}}}),
            json!({
                "type": "multiselect",
                "name": "n",
                "label": "n",
                "options": [option("x", "Ex"), option("y", "Why")],
            }),
        ),
        (
            json!({"name": "n", "type": "text", "suggestions": [1, true]}),
            json!({
                "type": "radio",
                "name": "n",
                "label": "n",
                "options": [option("1", "1"), option("true", "true")],
                "allowOther": true,
            }),
        ),
        (
            json!({"name": "n", "type": "confirm"}),
            json!({
                "type": "radio",
                "name": "n",
                "label": "n",
                "options": [option("yes", "Yes"), option("no", "No")],
            }),
        ),
        (
            json!({"name": "n", "type": "date", "minDate": "2026-01-01", "max": "", "options": []}),
            json!({"type": "date", "name": "n", "label": "n", "min": "2026-01-01"}),
        ),
        (
            json!({
                "name": "n",
                "type": "checkbox",
                "value": true,
                "checked": true,
                "answer": "yes",
            }),
            json!({"type": "checkbox", "name": "n", "label": "n"}),
        ),
    ];
    for (loose, tidy) in cases {
        assert_eq!(
            json!(repaired(with_field(loose)).input.form.schema.fields[0]),
            tidy
        );
    }
}

#[test]
fn an_ambiguous_field_is_refused_rather_than_dropped() {
    let cases = [
        (
            json!({"name": "n", "options": ["a", {"icon": "leaf"}]}),
            "schema.fields[0].options[1].value",
        ),
        (
            json!({"name": "n", "options": ["a", ["b", "c"]]}),
            "schema.fields[0].options[1]",
        ),
        (
            json!({"name": "n", "options": "['a' 'b']"}),
            "schema.fields[0].options",
        ),
        (
            json!({"name": "n", "type": "date", "options": [1, 2]}),
            "schema.fields[0].options",
        ),
        (
            json!({"name": "n", "options": "eu, us"}),
            "schema.fields[0].options",
        ),
        (
            json!({"name": "n", "type": "number", "max": "1,000"}),
            "schema.fields[0].max",
        ),
        (
            json!({"name": "n", "required": "maybe"}),
            "schema.fields[0].required",
        ),
        (
            json!({"name": "n", "type": "slider"}),
            "schema.fields[0].type",
        ),
    ];
    for (field, path) in cases {
        assert_eq!(
            FormInput::read_loose(with_field(field)).unwrap_err()[0].path,
            path
        );
    }
}

#[test]
fn a_repair_keeps_which_answers_a_question_allows() {
    let cases = [
        (
            json!({"question": "Q", "options": ["y", "n"], "required": true, "allowOther": false}),
            json!({"required": true, "allowOther": false}),
        ),
        (
            json!({"questions": ["Q"], "choices": ["a"], "multiSelect": true}),
            json!({"type": "multiselect"}),
        ),
        (
            json!({"question": "Q", "type": "boolean", "options": ["y", "n"]}),
            json!({"type": "radio"}),
        ),
        (
            with_field(json!({"label": "Q", "type": "boolean", "options": ["y", "n"]})),
            json!({"type": "radio"}),
        ),
        (
            with_field(
                json!({"label": "Q", "type": "checkbox", "multiple": false, "options": ["y"]}),
            ),
            json!({"type": "radio"}),
        ),
        (
            with_field(json!({"label": "Q", "min": 1, "default": 3})),
            json!({"type": "number", "defaultValue": 3}),
        ),
        (
            with_field(json!({"label": "Q", "options": ["{\"name\": 1}"]})),
            json!({"options": [option("{\"name\": 1}", "{\"name\": 1}")]}),
        ),
    ];
    for (input, expected) in cases {
        let field = json!(repaired(input).input.form.schema.fields[0]);
        assert!(
            expected
                .as_object()
                .unwrap()
                .iter()
                .all(|(key, value)| field[key] == *value),
            "{field}"
        );
    }
}
