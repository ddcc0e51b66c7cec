//! What `wireVersion: 2` adds, and that version 1 does not get it.
#![cfg(test)]

use ask_user_shared::{FormInput, Issue, Reply, check_answer};
use serde_json::{Value, json};

fn form(version: u8, mut field: Value) -> Value {
    field["name"] = "n".into();
    field["label"] = "L".into();
    json!({"title": "T", "schema": {"wireVersion": version, "fields": [field]}})
}

fn answer(field: &Value, value: Value) -> Result<Reply, String> {
    check(field, json!({"values": {"n": value}}))
}

fn check(field: &Value, reply: Value) -> Result<Reply, String> {
    let schema = FormInput::read(&form(2, field.clone()))
        .unwrap()
        .form
        .schema;
    let reply = serde_json::from_value(reply).unwrap();
    check_answer(&schema, reply).map_err(|issues| issues[0].message.clone())
}

fn options(count: usize) -> Value {
    (0..count)
        .map(|number| json!({"value": format!("o{number}"), "label": "L"}))
        .collect()
}

#[test]
fn version_one_says_when_version_two_would_allow_it() {
    let fields = [
        json!({"type": "date"}),
        json!({"type": "file"}),
        json!({"type": "radio", "options": options(1)}),
        json!({"type": "radio", "options": options(200)}),
        json!({"type": "radio", "options": options(2), "allowOther": true}),
        json!({
            "type": "multiselect",
            "options": [{"value": "a", "label": "A", "preview": "P", "recommended": true}],
        }),
        json!({
            "type": "text",
            "helpText": "h".repeat(4_000),
            "placeholder": "p".repeat(2_000),
            "maxLength": 40_000,
        }),
    ];
    let hints = |issue: &Issue| {
        issue
            .message
            .ends_with("Or set wireVersion to 2, which allows this.")
    };
    for field in fields {
        assert!(FormInput::read(&form(2, field.clone())).is_ok(), "{field}");
        assert!(
            FormInput::read(&form(1, field.clone()))
                .unwrap_err()
                .iter()
                .all(hints),
            "{field}"
        );
    }
    let too_much = [
        json!({"type": "slider"}),
        json!({"type": "radio", "options": options(201)}),
        json!({
            "type": "text",
            "helpText": "h".repeat(4_001),
            "placeholder": "p".repeat(2_001),
            "maxLength": 40_001,
        }),
    ];
    for field in too_much {
        assert!(FormInput::read(&form(2, field.clone())).is_err(), "{field}");
        assert!(
            !FormInput::read(&form(1, field.clone()))
                .unwrap_err()
                .iter()
                .any(hints),
            "{field}"
        );
    }
}

#[test]
fn a_date_must_be_a_real_day_within_its_bounds() {
    let field = json!({"type": "date", "min": "2024-02-29", "max": "2026-12-31"});
    assert!(
        ["2024-02-29", "2026-12-31", ""]
            .iter()
            .all(|date| answer(&field, json!(date)).is_ok())
    );
    assert_eq!(
        answer(&field, json!("2024-02-28")).unwrap_err(),
        "Enter 2024-02-29 or later."
    );
    assert_eq!(
        answer(&field, json!("2027-01-01")).unwrap_err(),
        "Enter 2026-12-31 or earlier."
    );
    for date in [
        "2025-02-29",
        "2025-2-3",
        "2025-02-03T00:00",
        "+025-02-03",
        "0000-01-01",
        "２０２５-02-03",
        "03/02/2025",
    ] {
        assert!(
            answer(&field, json!(date))
                .unwrap_err()
                .starts_with("Enter a real date"),
            "{date}"
        );
    }
}

#[test]
fn a_date_field_with_a_bad_bound_or_default_is_refused() {
    let field = json!({"type": "date", "min": "2024-02-29", "max": "2026-12-31"});
    for (key, date) in [
        ("min", "2027-01-01"),
        ("max", "tomorrow"),
        ("defaultValue", "2020-01-01"),
    ] {
        let mut field = field.clone();
        field[key] = date.into();
        assert_eq!(
            FormInput::read(&form(2, field)).unwrap_err()[0].path,
            format!("schema.fields[0].{key}")
        );
    }
}

#[test]
fn own_text_is_listed_as_other_and_needs_allow_other() {
    let one = json!({"type": "radio", "options": options(2), "allowOther": true});
    let many = json!({
        "type": "multiselect",
        "options": options(2),
        "allowOther": true,
        "maxSelections": 2,
    });
    for (field, value) in [(&one, json!("Mine")), (&many, json!(["o1", "Mine"]))] {
        assert_eq!(answer(field, value).unwrap().other, ["n"]);
    }
    for (field, value) in [
        (&one, json!("o1")),
        (&one, json!("")),
        (&many, json!(["o1"])),
    ] {
        assert_eq!(answer(field, value).unwrap().other, [""; 0]);
    }
    let refused = [
        (&one, json!(" "), "Enter your own answer"),
        (&one, json!("x".repeat(40_001)), "Use at most 40000"),
        (&many, json!(["Mine", "Also mine"]), "Choose among"),
        (&many, json!(["o0", "o1", "Mine"]), "Choose at most 2"),
        (
            &json!({"type": "radio", "options": options(2)}),
            json!("Mine"),
            "Choose among",
        ),
    ];
    for (field, value, fault) in refused {
        assert!(
            answer(field, value).unwrap_err().starts_with(fault),
            "{fault}"
        );
    }
}

#[test]
fn own_text_that_equals_an_options_value_stays_own_text() {
    let one = json!({"type": "radio", "options": options(2), "allowOther": true});
    let many = json!({"type": "multiselect", "options": options(2), "allowOther": true});
    for (field, value, index) in [(one, json!("o1"), 0), (many, json!(["o1", "o1"]), 1)] {
        let reply = check(&field, json!({"values": {"n": value}, "other": ["n"]})).unwrap();
        let schema = FormInput::read(&form(2, field)).unwrap().form.schema;
        assert_eq!(reply.own_text_index(&schema.fields[0]), Some(index));
    }
}

#[test]
fn other_must_name_a_field_that_allows_it() {
    let field = json!({"type": "radio", "options": options(2)});
    for (name, fault) in [
        ("n", "This field has no Other"),
        ("typo", "The form has no field"),
    ] {
        let refusal = check(&field, json!({"values": {"n": "o1"}, "other": [name]})).unwrap_err();
        assert!(refusal.starts_with(fault), "{refusal}");
    }
}

#[test]
fn an_answer_has_at_most_five_distinct_files() {
    let field = json!({"type": "file", "required": true});
    assert!(answer(&field, json!(["a", "b", "c", "d", "e"])).is_ok());
    let refused = [
        (
            json!(["a", "b", "c", "d", "e", "f"]),
            "Attach at most 5 files in all.",
        ),
        (json!(["a", "a"]), "Attach each file only once."),
        (json!("a"), "Must be a list of file ids."),
        (json!([]), "Attach a file."),
    ];
    for (value, fault) in refused {
        assert_eq!(answer(&field, value).unwrap_err(), fault);
    }
}
