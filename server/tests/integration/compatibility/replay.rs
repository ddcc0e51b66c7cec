//! Sends today's server the requests that each release's commands sent, and checks that every reply
//! still has the status, fields and values that the release's own server gave.

use std::collections::BTreeMap;
use std::path::Path;

use ask_user::store::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Breaks, assert_unbroken, entries, items, paths_in, read_json, releases};
use crate::support::api::{Api, send};
use crate::support::binary::Machine;

/// Stands for the client's workspace, which the server never opens.
const WORKSPACE: &str = "/home/ada/project";

#[tokio::test]
async fn every_released_client_gets_the_replies_that_it_needs() {
    for release in releases() {
        let recordings = paths_in(&release.join("requests"));
        assert!(!recordings.is_empty());
        for recording in recordings {
            replay(&recording).await;
        }
    }
}

async fn replay(recording: &Path) {
    let machine = Machine::new();
    let (_server, api) = machine.serve(&["--listen", "0", "--no-open"]).await;
    let mut placeholders = Placeholders(BTreeMap::from([
        ("<agent token>".into(), api.agent.clone()),
        ("<person token>".into(), api.person.clone()),
        ("<origin>".into(), api.url.clone()),
        ("<workspace>".into(), WORKSPACE.into()),
    ]));
    for exchange in items(&read_json(recording)) {
        let request = placeholders.fill(&exchange["request"]);
        let reply = send_recorded(&api, &request).await;
        placeholders.learn(&exchange["reply"], &reply);
        let expected = placeholders.fill(&exchange["reply"]);
        let at = format!("{} reply", request["path"]);
        assert_unbroken(recording, &reply_breaks(&at, &expected, &reply));
    }
}

/// Returns the reply in the form in which replies are recorded.
async fn send_recorded(api: &Api, recorded: &Value) -> Value {
    let method = recorded["method"].as_str().unwrap().parse().unwrap();
    let mut request = api.request(method, recorded["path"].as_str().unwrap());
    for (name, value) in entries(&recorded["headers"]) {
        request = request.header(name, value.as_str().unwrap());
    }
    if let Some(json) = recorded.get("json") {
        request = request.body(json.to_string());
    } else if let Some(body) = recorded["body"].as_str() {
        request = request.body(body.to_owned());
    }
    let reply = send(request).await;
    let key = if reply.body.is_string() {
        "body"
    } else {
        "json"
    };
    json!({"status": reply.status, key: reply.body})
}

/// This run's value for each placeholder in a recording, such as `<questionId-5>`.
#[derive(Default)]
struct Placeholders(BTreeMap<String, String>);

impl Placeholders {
    /// Takes the value of each new placeholder from the same place in the actual reply.
    fn learn(&mut self, recorded: &Value, actual: &Value) {
        for (key, field) in entries(recorded) {
            if let (Some(name), Some(value)) = (field.as_str(), actual[key].as_str())
                && name.starts_with(&format!("<{key}-"))
            {
                self.0.entry(name.into()).or_insert(value.into());
            }
            self.learn(field, &actual[key]);
        }
        for (index, item) in items(recorded).iter().enumerate() {
            self.learn(item, &actual[index]);
        }
    }

    fn fill(&self, recorded: &Value) -> Value {
        let mut text = recorded.to_string();
        for (name, value) in &self.0 {
            text = text.replace(name, value);
        }
        serde_json::from_str(&text).unwrap()
    }
}

/// An object may have gained fields. All else must be as it was.
fn reply_breaks(at: &str, expected: &Value, actual: &Value) -> Breaks {
    let mut breaks = Breaks::new();
    match (expected, actual) {
        (Value::Object(fields), Value::Object(_)) => {
            for (key, field) in fields {
                breaks.extend(reply_breaks(&format!("{at}.{key}"), field, &actual[key]));
            }
        }
        (Value::Array(list), Value::Array(actual_list)) if list.len() == actual_list.len() => {
            for (index, item) in list.iter().enumerate() {
                breaks.extend(reply_breaks(
                    &format!("{at}[{index}]"),
                    item,
                    &actual[index],
                ));
            }
        }
        _ if is_match(expected, actual) => {}
        _ => breaks.push(format!("{at}: was {expected}, and is {actual}")),
    }
    breaks
}

fn is_match(expected: &Value, actual: &Value) -> bool {
    match expected.as_str() {
        Some("<any string>") => actual.is_string(),
        Some("<any number>") => actual.is_number(),
        Some("<any time>") => Timestamp::deserialize(actual).is_ok(),
        _ => expected == actual,
    }
}

mod tests {
    use super::*;

    fn recorded() -> Value {
        json!({"status": "done", "text": "<any string>", "files": [{"at": "<any time>"}]})
    }

    fn actual() -> Value {
        json!({"status": "done", "text": "Done.", "files": [{"at": "2027-01-04T09:00:00Z"}]})
    }

    #[test]
    fn an_added_field_is_harmless() {
        let mut reply = actual();
        reply["files"][0]["size"] = json!(1);
        assert_eq!(reply_breaks("reply", &recorded(), &reply), Breaks::new());
    }

    #[test]
    fn each_changed_or_missing_value_is_reported() {
        for (place, value) in [
            ("/status", json!("finished")),
            ("/text", json!(1)),
            ("/files", json!([])),
            ("/files/0", json!({})),
            ("/files/0/at", json!("Monday")),
        ] {
            let mut reply = actual();
            *reply.pointer_mut(place).unwrap() = value;
            assert_eq!(
                reply_breaks("reply", &recorded(), &reply).len(),
                1,
                "{place}"
            );
        }
    }

    #[test]
    fn a_placeholder_keeps_its_first_value() {
        let recorded = json!([{"questionId": "<questionId-1>"}]);
        let mut placeholders = Placeholders::default();
        placeholders.learn(&recorded, &json!([{"questionId": "first"}]));
        placeholders.learn(&recorded, &json!([{"questionId": "second"}]));
        assert_eq!(
            placeholders.fill(&recorded),
            json!([{"questionId": "first"}])
        );
    }
}
