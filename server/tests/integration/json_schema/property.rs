//! Two properties of every generated schema. Another validator than the server's is the judge.

use std::ops::Range;

use fastrand::Rng;
use serde_json::{Value, json};

use super::generator::{FORMATS, Generator};
use super::{ask, fields, option_value, submit};
use crate::support::host::Host;

const SEEDS: Range<u64> = 0..250;

const ATTEMPTS: usize = 6;

#[track_caller]
fn assert_valid(schema: &Value, instance: &Value, seed: u64) {
    const NAME: &str = "urn:test:schema";
    let mut compiler = boon::Compiler::new();
    compiler.enable_format_assertions();
    compiler.add_resource(NAME, schema.clone()).unwrap();
    let mut schemas = boon::Schemas::new();
    let index = compiler.compile(NAME, &mut schemas).unwrap();
    if let Err(error) = schemas.validate(instance, index) {
        panic!("seed {seed}: {instance} does not fit {schema}: {error:#}");
    }
}

/// The values with which a person gives `instance`. No generated key has a dot.
fn values_for(question: &Value, instance: &Value) -> Value {
    let mut values = json!({});
    for field in fields(question) {
        let name = field["name"].as_str().unwrap();
        let Some(value) = instance.pointer(&format!("/{}", name.replace('.', "/"))) else {
            continue;
        };
        values[name] = match field["type"].as_str().unwrap() {
            "radio" => option_value(value),
            "multiselect" => value.as_array().unwrap().iter().map(option_value).collect(),
            _ => value.clone(),
        };
    }
    values
}

#[tokio::test]
async fn every_form_can_be_answered_with_an_instance_of_its_schema() {
    let host = Host::start().await;
    for seed in SEEDS {
        let (schema, instance) = Generator::sample(seed);
        assert_valid(&schema, &instance, seed);
        let question = ask(&host, &schema).await;
        let reply = submit(&host, &question, values_for(&question, &instance)).await;
        assert_eq!(
            reply.status, 200,
            "seed {seed}: {instance} for {schema}: {}",
            reply.body
        );
        assert_eq!(
            host.result(&question).await["data"],
            instance,
            "seed {seed}: {schema}"
        );
    }
}

/// What a person might put in this field, right or wrong.
fn any_value(field: &Value, rng: &mut Rng) -> Value {
    let options = field["options"].as_array().into_iter().flatten();
    let mut options: Vec<Value> = options.map(|option| option["value"].clone()).collect();
    rng.shuffle(&mut options);
    let mut texts = vec![
        "",
        " ",
        "a",
        "🦊",
        "AB-12",
        "ab-12",
        "2027-02-29",
        "a@b",
        "a..b@example.com",
        "x:y z",
        "a long text here",
    ];
    texts.extend(FORMATS.map(|(_, text)| text));
    let text = json!(rng.choice(texts));
    let number = json!(f64::from(rng.i8(..)) / 4.0);
    match field["type"].as_str().unwrap() {
        _ if rng.u8(..4) == 0 => Value::Null,
        "radio" => options.swap_remove(0),
        "multiselect" => options[..rng.usize(..=options.len())].into(),
        "checkbox" => rng.bool().into(),
        "number" => number,
        "list" => vec![text; rng.usize(..4)].into(),
        "json" => rng
            .choice([
                json!({}),
                json!([]),
                json!({"key": text}),
                json!([number]),
                json!({"name": number}),
                text,
            ])
            .unwrap(),
        _ => text,
    }
}

#[tokio::test]
async fn every_answer_that_is_accepted_fits_its_schema() {
    let host = Host::start().await;
    let mut accepted = 0;
    let mut refused = 0;
    for seed in SEEDS {
        let (schema, instance) = Generator::sample(seed);
        let question = ask(&host, &schema).await;
        let mut rng = Rng::with_seed(seed);
        for _ in 0..ATTEMPTS {
            let mut values = values_for(&question, &instance);
            for _ in 0..rng.usize(1..4) {
                let field = rng.choice(fields(&question)).unwrap();
                let name = field["name"].as_str().unwrap();
                values[name] = any_value(field, &mut rng);
                if rng.u8(..6) == 0 {
                    values.as_object_mut().unwrap().remove(name);
                }
            }
            let reply = submit(&host, &question, values).await;
            if reply.status == 200 {
                assert_valid(&schema, &host.result(&question).await["data"], seed);
                accepted += 1;
                break;
            }
            reply.refused(400, "ASK_USER_ANSWER_INVALID");
            refused += 1;
        }
    }
    // Otherwise the answers are too good or too bad to show anything.
    assert!(
        accepted > 100 && refused > 100,
        "{accepted} accepted, {refused} refused"
    );
}
