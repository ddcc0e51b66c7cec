//! Questions that were sent as a list, or alone, in place of a form.

use ask_user_shared::FormInput;
use serde_json::json;

use super::repaired;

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
