//! The limits that keep the work of a repair in proportion to its input.

use ask_user_shared::FormInput;
use serde_json::{Value, json};

use super::{repaired, with_field};

#[test]
fn a_long_list_of_repairs_is_truncated() {
    let mut input = with_field(json!({"type": "text", "name": "n", "label": "L"}));
    input
        .as_object_mut()
        .unwrap()
        .extend((0..10_000).map(|number| (format!("key{number}"), 1.into())));
    let repairs = repaired(input).repairs;
    assert_eq!((repairs.len(), &*repairs[50]), (51, "And 9950 more."));
}

/// The problems with `input`, as the agent reads them.
fn refusal(input: Value) -> Vec<String> {
    FormInput::read_loose(input)
        .unwrap_err()
        .iter()
        .map(ToString::to_string)
        .collect()
}

#[test]
fn a_huge_json_schema_is_refused_before_it_is_translated() {
    let names: Vec<String> = (0..30_000).map(|number| format!("p{number}")).collect();
    let properties: Value = names.iter().map(|name| (name.clone(), json!({}))).collect();
    let faults =
        refusal(json!({"title": "T", "schema": {"properties": properties, "required": names}}));
    assert_eq!(
        faults,
        ["schema: Is 607809 bytes as compact JSON; the limit is 512000. Shorten it."]
    );
}

#[test]
fn far_too_many_fields_are_refused_before_their_options_are_repaired() {
    let fields = vec![json!({"label": "L", "options": "a\n".repeat(400)}); 100];
    let faults = refusal(json!({"title": "T", "fields": fields}));
    assert_eq!(faults, ["fields: Must have 1 to 32 items, but has 100."]);
}

#[test]
fn options_under_several_names_share_one_limit() {
    let same = vec!["a"; 400];
    let faults =
        refusal(json!({"questions": [{"question": "Q", "choices": same, "options": same}]}));
    assert_eq!(
        faults,
        ["questions[0].options: Must have 0 to 200 items, but has 800."]
    );
}

#[test]
fn json_in_several_strings_shares_one_limit() {
    let field = json!({"label": "L", "unknown": vec![0; 60_000]}).to_string();
    let faults = refusal(json!({"title": "T", "fields": [field, field, field]}));
    assert_eq!(
        faults,
        ["The JSON in its strings holds more than 100000 values. Send less."]
    );
}

#[test]
fn json_in_a_string_is_decoded_at_most_four_times() {
    let form = with_field(json!({"type": "text", "name": "n", "label": "L"}));
    let encoded = |times| (0..times).fold(form.clone(), |value, _| value.to_string().into());
    assert_eq!(repaired(encoded(4)).input.form.title, "T");
    assert_eq!(refusal(encoded(5)), ["Must be an object, not a string."]);
}

#[test]
fn a_refusal_lists_a_bounded_number_of_issues() {
    let fields = vec![json!({"label": "L", "options": vec![json!({"label": [1, 2]}); 100]}); 30];
    assert_eq!(refusal(json!({"title": "T", "fields": fields})).len(), 500);
}
