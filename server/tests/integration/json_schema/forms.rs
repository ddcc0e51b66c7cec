//! The fields that a schema gives.

use serde_json::{Value, json};

use super::{ask, fields, object, option_value, submit, try_ask};
use crate::support::api::each;
use crate::support::host::Host;

#[tokio::test]
async fn each_schema_from_pydantic_and_zod_gives_its_labelled_form_and_data() {
    let host = Host::start().await;
    for line in include_str!("../fixtures/schemas.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let id = &case["id"];
        if case["accept"] == false {
            assert_eq!(try_ask(&host, &case["schema"]).await.status, 400, "{id}");
            continue;
        }
        let question = ask(&host, &case["schema"]).await;
        let fields = fields(&question);
        let options = |field: &Value| {
            json!(each(
                field["options"].as_array().into_iter().flatten(),
                "value"
            ))
        };
        let seen = json!({
            "types": each(fields, "type"),
            "labels": fields.iter().map(|field| field["label"].as_str().unwrap().to_lowercase()).collect::<Value>(),
            "options": fields.iter().map(options).collect::<Value>(),
        });
        for (key, value) in seen.as_object().unwrap() {
            assert_eq!(case.get(key).unwrap_or(value), value, "{id}");
        }
        let Some(good) = case.get("good") else {
            continue;
        };
        let spelled = |data: &Value| {
            let mut values = data.clone();
            for field in fields.iter().filter(|field| field["type"] == "radio") {
                let name = field["name"].as_str().unwrap();
                values[name] = option_value(&data[name]);
            }
            values
        };
        for bad in case["bad"].as_array().unwrap() {
            assert_eq!(
                submit(&host, &question, spelled(bad)).await.status,
                400,
                "{id}"
            );
        }
        submit(&host, &question, spelled(good)).await.ok();
        assert_eq!(host.result(&question).await["data"], *good, "{id}");
    }
}

#[tokio::test]
async fn the_version_is_3_only_if_a_field_needs_it() {
    let host = Host::start().await;
    let integer =
        json!({"type": "integer", "exclusiveMinimum": 0, "maximum": 9007199254740991_u64});
    let plain = ask(&host, &object(json!({"n": integer}), &[])).await;
    assert_eq!(plain["schema"]["wireVersion"], 2);
    assert_eq!(
        fields(&plain)[0],
        json!({"name": "n", "label": "N", "type": "number", "min": 1, "integer": true})
    );
    let time = ask(
        &host,
        &object(json!({"at": {"type": "string", "format": "time"}}), &[]),
    )
    .await;
    assert_eq!(time["schema"]["wireVersion"], 3);
    let by_hand = try_ask(
        &host,
        &json!({"fields": [{"type": "list", "label": "Hosts"}]}),
    )
    .await
    .ok();
    assert_eq!(host.reread(&by_hand).await["schema"]["wireVersion"], 3);
    let too_old = json!({"wireVersion": 2, "fields": [{"type": "list", "label": "Hosts"}]});
    let error = try_ask(&host, &too_old).await.body.to_string();
    assert!(error.contains("set wireVersion to 3"), "{error}");
}

#[tokio::test]
async fn two_properties_of_one_type_have_their_own_labels() {
    let host = Host::start().await;
    let env = json!({"$ref": "#/$defs/Env"});
    let mut schema = object(
        json!({"source_env": env, "targetEnv": {"allOf": [env]}}),
        &[],
    );
    schema["$defs"] = json!({"Env": {"title": "Env", "enum": ["a", "b"]}});
    assert_eq!(
        each(fields(&ask(&host, &schema).await), "label"),
        ["Source env", "Target env"]
    );
}

#[tokio::test]
async fn groups_become_json_boxes_when_there_are_too_many_fields() {
    let host = Host::start().await;
    let many: Value = (0..20)
        .map(|number| (format!("p{number}"), json!({"type": "string"})))
        .collect();
    let group = object(many, &[]);
    let question = ask(&host, &object(json!({"a": group, "b": group}), &[])).await;
    assert_eq!(each(fields(&question), "type"), ["json", "json"]);
}

#[tokio::test]
async fn a_boolean_is_a_checkbox_only_if_it_has_a_default_and_may_always_be_present() {
    let host = Host::start().await;
    let mut schema = object(
        json!({"plain": {"type": "boolean"}, "gift": {"type": "boolean", "default": false}}),
        &[],
    );
    assert_eq!(
        each(fields(&ask(&host, &schema).await), "type"),
        ["radio", "checkbox"]
    );
    schema["dependentRequired"] = json!({"gift": ["plain"]});
    assert_eq!(
        each(fields(&ask(&host, &schema).await), "type"),
        ["radio", "radio"]
    );
}

#[tokio::test]
async fn a_decimal_default_that_a_number_would_round_stays_text() {
    let host = Host::start().await;
    let decimal = |default: &str| json!({"anyOf": [{"type": "number"}, {"type": "string"}], "default": default});
    let schema = object(
        json!({"a": decimal("19.90"), "b": decimal("0.123456789012345678")}),
        &[],
    );
    let question = ask(&host, &schema).await;
    assert_eq!(
        json!(each(fields(&question), "defaultValue")),
        json!([19.9, "0.123456789012345678"])
    );
}

#[tokio::test]
async fn properties_that_only_make_sense_as_a_form_are_still_repaired() {
    let host = Host::start().await;
    for (property, kind) in [
        (json!({"type": "array", "enum": ["x", "y"]}), "multiselect"),
        (json!({"type": "array", "items": ["x", "y"]}), "multiselect"),
        (json!({"type": "string", "enum": [1, 2]}), "radio"),
        (json!({"enum": [{"value": "x", "label": "X"}]}), "radio"),
        (
            json!({"type": "string", "minLength": "3", "description": null}),
            "text",
        ),
    ] {
        let pending = try_ask(&host, &object(json!({"a": property}), &["a"]))
            .await
            .ok();
        let question = host.reread(&pending).await;
        assert_eq!(fields(&question)[0]["type"], kind, "{property}");
        assert_eq!(question["schema"].get("source"), None, "{property}");
    }
}
