//! The `data` or the faults that a person's values give.

use serde_json::{Value, json};

use super::{ask, fields, object, submit};
use crate::support::api::{each, issue_paths};
use crate::support::host::Host;

/// The `data` that these values give.
async fn data(schema: &Value, values: Value) -> Value {
    let host = Host::start().await;
    let question = ask(&host, schema).await;
    submit(&host, &question, values).await.ok();
    host.result(&question).await["data"].take()
}

/// The faults in these values, each as `path: message`.
async fn faults(schema: &Value, values: Value) -> Vec<String> {
    let host = Host::start().await;
    let question = ask(&host, schema).await;
    let error = submit(&host, &question, values)
        .await
        .refused(400, "ASK_USER_ANSWER_INVALID");
    let issues = error["issues"].as_array().unwrap().iter();
    issues
        .map(|issue| {
            format!(
                "{}: {}",
                issue["path"].as_str().unwrap(),
                issue["message"].as_str().unwrap()
            )
        })
        .collect()
}

#[tokio::test]
async fn fields_and_data_keep_the_order_and_the_names_of_the_schema() {
    let text = json!({"type": "string"});
    let schema = object(
        json!({"zeta": text, "größe (cm)": text, "constructor": text, "alpha": text}),
        &[],
    );
    let values = json!({"alpha": "a", "constructor": "c", "größe (cm)": "g", "zeta": "z"});
    let data = data(&schema, values).await.to_string();
    assert_eq!(
        data,
        r#"{"zeta":"z","größe (cm)":"g","constructor":"c","alpha":"a"}"#
    );
}

#[tokio::test]
async fn options_that_look_alike_give_their_own_values() {
    let choice = json!({"enum": [1, "1", "", null]});
    let schema = object(
        json!({"a": choice, "b": choice, "c": choice, "d": choice}),
        &["d"],
    );
    let values = json!({"a": "1", "b": "\"1\"", "c": "\"\"", "d": "null"});
    assert_eq!(
        data(&schema, values).await,
        json!({"a": 1, "b": "1", "c": "", "d": null})
    );
}

#[tokio::test]
async fn a_constant_is_never_filled_in_for_the_person() {
    let schema = object(json!({"agree": {"const": true}}), &["agree"]);
    assert_eq!(
        faults(&schema, json!({})).await,
        ["values.agree: Choose an option."]
    );
}

#[tokio::test]
async fn what_is_left_empty_is_absent_null_or_empty_as_the_schema_allows() {
    let nullable = json!({"type": ["string", "null"], "default": "x"});
    let list = json!({"type": "array", "items": {"type": "string"}, "default": ["x"]});
    let properties = json!({"absent": nullable, "needed": nullable, "cleared": nullable, "none": list, "emptied": list});
    let schema = object(properties, &["needed", "none"]);
    let data = data(&schema, json!({"cleared": null, "emptied": null})).await;
    assert_eq!(
        data,
        json!({"needed": null, "cleared": null, "none": [], "emptied": []})
    );
}

fn optional_address() -> Value {
    let properties = json!({"street": {"type": "string"}, "city": {"type": "string"}, "country": {"type": "string", "default": "NZ"}});
    object(
        json!({"address": {"anyOf": [object(properties, &["street", "city"]), {"type": "null"}]}}),
        &[],
    )
}

#[tokio::test]
async fn an_optional_group_can_be_left_empty() {
    let host = Host::start().await;
    let question = ask(&host, &optional_address()).await;
    assert_eq!(each(fields(&question), "defaultValue"), [&Value::Null; 3]);
    assert_eq!(data(&optional_address(), json!({})).await, json!({}));
}

#[tokio::test]
async fn a_group_that_is_begun_must_be_finished() {
    let faults = faults(&optional_address(), json!({"address.street": "Main"})).await;
    assert_eq!(faults, ["values.address.city: Enter an answer."]);
}

#[tokio::test]
async fn a_property_that_only_a_condition_names_has_a_field() {
    let mut schema = object(json!({"ok": {"type": "boolean"}}), &["ok"]);
    schema["if"] = json!({"properties": {"ok": {"const": false}}});
    schema["then"] = object(json!({"why": {"type": "string"}}), &["why"]);
    assert_eq!(
        faults(&schema, json!({"ok": "false"})).await,
        ["values.why: Enter an answer."]
    );
    assert_eq!(
        data(&schema, json!({"ok": "false", "why": "Late"})).await,
        json!({"ok": false, "why": "Late"})
    );
}

#[tokio::test]
async fn faults_are_in_words_and_at_their_fields() {
    let variant = |kind: &str, required| {
        object(
            json!({"kind": {"const": kind}, "why": {"type": "string"}}),
            required,
        )
    };
    let properties = json!({
        "to": {"type": "string", "format": "email", "pattern": "^(?!\\.)[a-z.]+@[a-z.]+$"},
        "n": {"type": "integer", "maximum": 9007199254740991_u64},
        "cc": {"type": "array", "items": {"type": "string", "format": "email"}},
        "verdict": {"oneOf": [variant("yes", &["kind"][..]), variant("no", &["kind", "why"])]},
        "limits": {"type": "object", "additionalProperties": {"type": "integer"}},
        "sku": {"anyOf": [{"type": "string", "pattern": "^[A-Z]{3}-\\d+$", "examples": ["ABC-12"]}, {"type": "null"}]},
        "id": {"type": "string", "format": "uuid4"},
    });
    let values = json!({
        "to": "A@example.com",
        "n": 9007199254740993_u64,
        "cc": ["a@example.com", "b"],
        "verdict": {"kind": "no"},
        "limits": {"cpu": "two"},
        "sku": "abc",
        "id": "3f2b8c1e-9d4a-1f6b-8a7c-5e1d2c3b4a59",
    });
    let expected = [
        "values.to: Enter an email address, such as name@example.com.",
        "values.n: This number is too far from zero.",
        "values.cc: Item 2: Enter an email address, such as name@example.com.",
        "values.verdict: Add \"why\".",
        "values.limits: \"cpu\": Enter a whole number.",
        "values.sku: This is not in the expected format. Write it like ABC-12",
        "values.id: Enter a UUID of version 4.",
    ];
    assert_eq!(faults(&object(properties, &[]), values).await, expected);
}

#[tokio::test]
async fn a_fault_never_shows_a_pattern() {
    let code = json!({"type": "string", "pattern": "^[A-Z]{3}$"});
    let properties = json!({"code": code, "codes": {"type": "array", "items": code}});
    let values = json!({"code": "a", "codes": ["a"]});
    let expected = [
        "values.code: This is not in the expected format. Ask back for an example.",
        "values.codes: Item 1: This is not in the expected format. Ask back for an example.",
    ];
    assert_eq!(faults(&object(properties, &[]), values).await, expected);
}

#[tokio::test]
async fn a_submit_cannot_give_its_own_data() {
    let host = Host::start().await;
    let question = host.ask("one", "Where?").await;
    let params = json!({"values": {"env": "eu"}, "data": {"env": "us"}});
    host.command("submit", &question, params)
        .await
        .refused(400, "validation_error");
}

#[tokio::test]
async fn a_fault_in_several_fields_together_has_the_path_of_all() {
    let host = Host::start().await;
    let mut schema = object(
        json!({"a": {"type": "string"}, "b": {"type": "string"}}),
        &[],
    );
    schema["minProperties"] = 1.into();
    let question = ask(&host, &schema).await;
    assert_eq!(
        issue_paths(&submit(&host, &question, json!({})).await.body),
        ["values"]
    );
}

#[tokio::test]
async fn each_of_several_conditions_has_its_fields() {
    let when = |kind: &str, name: &str| json!({"if": {"properties": {"kind": {"const": kind}}}, "then": object(json!({name: {"type": "string"}}), &[name])});
    let mut schema = object(json!({"kind": {"enum": ["a", "b", "c"]}}), &["kind"]);
    let mut chain = when("b", "y");
    chain["else"] = when("c", "z");
    schema["allOf"] = json!([when("a", "x"), chain]);
    for (kind, name) in [("a", "x"), ("b", "y"), ("c", "z")] {
        let values = json!({"kind": kind, name: "given"});
        assert_eq!(data(&schema, values.clone()).await, values);
    }
}

#[tokio::test]
async fn a_tuple_of_an_older_draft_is_checked() {
    let schema = object(
        json!({"at": {"type": "array", "items": [{"type": "number"}]}}),
        &[],
    );
    assert_eq!(
        faults(&schema, json!({"at": ["x"]})).await,
        ["values.at: Item 1: Enter a number."]
    );
}

#[tokio::test]
async fn a_fault_says_what_would_do() {
    let zones: Value = (0..300)
        .map(|number| format!("Area/City{number}"))
        .chain(["Europe/Berlin".into()])
        .collect();
    let variant = |kind: &str| object(json!({"kind": {"const": kind}}), &["kind"]);
    let mut schema = object(
        json!({
            "zone": {"type": "string", "enum": zones},
            "clock": {"type": "string", "pattern": "^(?:[01]\\d|2[0-3]):[0-5]\\d$"},
            "name": {"type": "string", "format": "starts_with", "pattern": "^v1\\..*"},
            "shape": {"oneOf": [variant("box"), variant("ball")]},
            "email": {"type": "string"},
            "phone": {"type": "string"},
        }),
        &[],
    );
    schema["anyOf"] = json!([{"required": ["email"]}, {"required": ["phone"]}]);
    let values = json!({"zone": "berlin", "clock": "9", "name": "x", "shape": {"kind": "cone"}});
    let expected = [
        r#"values: Fill in "email", or "phone"."#,
        r#"values.zone: This is not one of the allowed values. Did you mean "Europe/Berlin"?"#,
        "values.clock: This is not in the expected format. Write it like 09:30",
        r#"values.name: Start with "v1."."#,
        r#"values.shape: Use one of these: "box", "ball"."#,
    ];
    assert_eq!(faults(&schema, values).await, expected);
}
