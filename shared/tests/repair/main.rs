//! The repair of malformed input: the case files, each kind of repair, and what it must never do.

#![cfg(test)]

mod limits;

use ask_user_shared::{FieldKind, FormInput, QuestionInput, Repaired};
use proptest::prelude::*;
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
fn a_list_of_questions_keeps_all_its_words_and_choices() {
    let read = |input| FormInput::read_loose_questions(input).unwrap().input.form;
    let form = read(json!({
        "title": "Plan",
        "context": "Why",
        "questions": [
            {"question": "A?", "type": "yesno"},
            {
                "text": "B?",
                "options": ["x", "x", "", {"label": "x", "description": "The other x"}, "[1]"],
            },
        ],
    }));
    assert_eq!(
        (&*form.title, form.context.as_deref()),
        ("A? (and 1 more)", Some("Plan\n\nWhy"))
    );
    let values = |index: usize| {
        form.schema.fields[index]
            .options()
            .iter()
            .map(|option| &*option.value)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        (values(0), values(1)),
        (vec!["yes", "no"], vec!["x", "x (2)", "[1]"])
    );
}

#[test]
fn the_headers_of_the_questions_become_the_title() {
    let read = |input| FormInput::read_loose_questions(input).unwrap().input.form;
    assert_eq!(
        read(json!([{"question": "A?", "header": "Auth"}, {"question": "B?", "header": "Db"}]))
            .title,
        "Auth, Db"
    );
}

#[test]
fn a_single_question_with_choices_beside_it_becomes_one_field() {
    let read = |input| FormInput::read_loose_questions(input).unwrap().input.form;
    for input in [
        json!({"message": "A?", "choices": ["x"]}),
        json!({"questions": "A?", "options": ["x"]}),
    ] {
        let form = read(input);
        assert_eq!(
            (&*form.title, form.schema.fields[0].options().len()),
            ("A?", 1)
        );
    }
}

#[test]
fn no_text_that_is_meant_for_the_person_is_lost() {
    let cases = [
        json!({"title": "A", "context": "B", "description": "C", "options": ["D", "E"]}),
        json!({"title": "A", "question": "B", "context": "C", "message": "D", "fields": ["E"]}),
        json!({
            "title": "T",
            "fields": [
                {"label": "A", "question": "B", "options": [{"label": "C", "text": "D"}, "E"]},
            ],
        }),
        json!({
            "message": "A",
            "question": "B",
            "questions": [{"question": "C", "context": "D", "header": "E"}],
        }),
        json!({"title": "A", "fields": ["B"], "options": {"text": "C", "json": "D", "id": "E"}}),
        json!({"questions": {"q1": "A", "q2": {"question": "B", "answers": ["C", "D", "E"]}}}),
        json!({
            "title": "A",
            "fields": [
                {"label": "B", "oneOf": [{"const": "c", "title": "C"}], "choices": "- D\n- E"},
            ],
        }),
        json!({
            "title": "A",
            "fields": [
                {
                    "label": "B",
                    "type": "array",
                    "items": {"enum": [1, 2, 3]},
                    "enumNames": ["C", "D", "E"],
                },
            ],
        }),
    ];
    for input in cases {
        let form = json!(repaired(input).input.form).to_string();
        let words: Vec<&str> = form.split(['"', '\\', 'n']).collect();
        assert!(
            ["A", "B", "C", "D", "E"]
                .iter()
                .all(|word| words.contains(word)),
            "{form}"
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

fn arbitrary_input() -> impl Strategy<Value = Value> {
    const WORDS: &str = "title schema fields questions question options choices label value name \
        type items enum message header default multiple required properties input radio yesno \
        [\"a\"] {\"label\":1} ['a true";
    let word = || {
        prop::sample::select(
            WORDS
                .split(' ')
                .chain([""])
                .map(String::from)
                .collect::<Vec<_>>(),
        )
    };
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        (0..3).prop_map(Value::from),
        word().prop_map(Value::from)
    ];
    leaf.prop_recursive(6, 80, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((word(), inner), 0..6).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: prop::test_runner::RngSeed::Fixed(3),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_input_becomes_a_valid_form_or_a_refusal_with_reasons(input in arbitrary_input()) {
        for read in [FormInput::read_loose, FormInput::read_loose_questions] {
            match read(input.clone()) {
                // A form that was made from a JSON Schema is only ever input as that schema.
                Ok(read) if read.input.form.schema.source.is_some() => {}
                Ok(read) => prop_assert_eq!(
                    FormInput::read(&json!(read.input.form)).map(|again| again.form),
                    Ok(read.input.form)
                ),
                Err(issues) => prop_assert!(!issues.is_empty()),
            }
        }
    }
}
