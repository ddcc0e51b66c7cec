//! A JSON Schema as the form of `ask_user`, and as the schema of an approval's arguments.

mod arguments;
mod generator;
mod property;
#[cfg(feature = "webhook")]
mod refusals;

use serde_json::{Value, json};

use crate::support::api::{Reply, each, issue_paths};
use crate::support::host::Host;

fn object(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required})
}

async fn try_ask(host: &Host, schema: &Value) -> Reply {
    host.tool(
        "ask_user?wait=0",
        json!({"title": "Case", "schema": schema}),
    )
    .await
}

async fn ask(host: &Host, schema: &Value) -> Value {
    let pending = try_ask(host, schema).await.ok();
    assert_eq!(pending.get("repairs"), None, "{schema}");
    host.reread(&pending).await
}

fn fields(question: &Value) -> &[Value] {
    question["schema"]["fields"].as_array().unwrap()
}

async fn submit(host: &Host, question: &Value, values: Value) -> Reply {
    host.command("submit", question, json!({"values": values}))
        .await
}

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

/// How a choice field spells a value of its enum.
fn option_value(value: &Value) -> Value {
    match value {
        Value::String(text) if !text.is_empty() => value.clone(),
        other => other.to_string().into(),
    }
}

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
async fn the_order_of_keywords_makes_no_new_question_but_another_rule_does() {
    let host = Host::start().await;
    let ask = async |property| {
        let input = json!({"title": "T", "schema": object(json!({"a": property}), &[])});
        host.tool("ask_user?session=one&wait=0", input).await
    };
    let first = ask(json!({"type": "string", "pattern": "a"})).await.ok();
    let second = ask(json!({"pattern": "a", "type": "string"})).await.ok();
    assert_eq!(first["questionId"], second["questionId"]);
    ask(json!({"type": "string", "pattern": "b"}))
        .await
        .refused(409, "ASK_USER_PENDING_EXISTS");
}

#[tokio::test]
async fn a_question_that_the_first_release_stored_is_still_joined() {
    let host = Host::start().await;
    let ask = async |schema| {
        let input = json!({"title": "T", "schema": schema});
        host.tool("ask_user?session=one&wait=0", input).await.ok()
    };
    // What that release made of the schema below: sorted, and with a checkbox.
    let stored = ask(json!({"wireVersion": 2, "fields": [
        {"type": "checkbox", "name": "ok", "label": "ok", "required": true},
        {"type": "text", "name": "why", "label": "why"},
    ]}))
    .await;
    let again = ask(object(
        json!({"why": {"type": "string"}, "ok": {"type": "boolean"}}),
        &["ok"],
    ))
    .await;
    assert_eq!(again["questionId"], stored["questionId"]);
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
