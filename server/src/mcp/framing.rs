//! Reads and writes JSON-RPC messages for stdio and HTTP. Even a malformed request gets a reply.

use std::io::Read;

use ask_user_shared::{MAX_BODY_BYTES, MAX_JSON_VALUES, has_few_enough_values};
use rmcp::model::{ClientJsonRpcMessage, ErrorCode};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};

/// The requests of a batch all run at the same time.
const MAX_BATCH_LENGTH: usize = 100;

/// Keys that are written before all others. A client that cuts a long result keeps its start.
const LEADING_KEYS: [&str; 2] = ["status", "duplicate"];

/// One line of stdio, or one HTTP body.
#[derive(Default)]
pub(crate) struct Incoming {
    /// Whether it was a list, as revision 2025-03-26 allows.
    pub is_batch: bool,
    /// The messages that rmcp can read.
    pub messages: Vec<Value>,
    /// An error response for each of the others.
    pub refusals: Vec<Value>,
}

/// All that is needed to refuse a request. Other keys are skipped, so their faults do not matter.
#[derive(Default, Deserialize)]
struct Envelope {
    #[serde(default)]
    id: Value,
}

impl Incoming {
    pub fn read(bytes: &[u8]) -> Self {
        let bytes = bytes
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(bytes)
            .trim_ascii();
        let mut incoming = Self::default();
        if !has_few_enough_values(bytes) {
            let cause = format!(
                "The message is over the limit of {MAX_JSON_VALUES} JSON values. Send less."
            );
            incoming.refuse(id_of(bytes), ErrorCode::INVALID_REQUEST, cause);
            return incoming;
        }
        match serde_json::from_slice::<Vec<&RawValue>>(bytes) {
            Ok(batch) if (1..=MAX_BATCH_LENGTH).contains(&batch.len()) => {
                incoming.is_batch = true;
                for message in batch {
                    incoming.add(message.get().as_bytes());
                }
            }
            Ok(_) => {
                let cause = format!("A batch must have 1 to {MAX_BATCH_LENGTH} messages.");
                incoming.refuse(Value::Null, ErrorCode::INVALID_REQUEST, cause);
            }
            Err(_) => incoming.add(bytes),
        }
        incoming
    }

    /// Refuses a message that is over the size limit. Reads its id without holding it in memory.
    #[cfg_attr(
        not(feature = "cli"),
        allow(dead_code, reason = "HTTP refuses a large body by itself")
    )]
    pub fn too_large(message: impl Read) -> Self {
        let mut incoming = Self::default();
        let cause = format!(
            "The message is over the limit of {} MB. Send less.",
            MAX_BODY_BYTES >> 20
        );
        incoming.refuse(id_of(message), ErrorCode::INVALID_REQUEST, cause);
        incoming
    }

    fn add(&mut self, bytes: &[u8]) {
        let mut message: Value = match serde_json::from_slice(bytes) {
            Ok(message) => message,
            Err(error) => {
                let cause = format!(
                    "The message cannot be read as JSON, so nothing was done: {error}. Look for \
                     half an emoji, a number that is too large, or nesting deeper than 128 levels."
                );
                return self.refuse(id_of(bytes), ErrorCode::PARSE_ERROR, cause);
            }
        };
        wrap_arguments(&mut message);
        let is_notification = message["method"].is_string() && message["id"].is_null();
        if ClientJsonRpcMessage::deserialize(&message).is_ok() {
            self.messages.push(message);
        } else if !is_notification {
            let cause = "The message is not a JSON-RPC 2.0 request that MCP knows.".into();
            self.refuse(message["id"].clone(), ErrorCode::INVALID_REQUEST, cause);
        }
    }

    fn refuse(&mut self, id: Value, code: ErrorCode, message: String) {
        let error = json!({"code": code, "message": message});
        let response = json!({"jsonrpc": "2.0", "id": id, "error": error});
        self.refusals.push(response);
    }
}

fn id_of(message: impl Read) -> Value {
    let envelope = Envelope::deserialize(&mut serde_json::Deserializer::from_reader(message));
    envelope.unwrap_or_default().id
}

/// Makes a call's arguments an object. Some hosts pass on whatever the model wrote, and rmcp would
/// refuse anything else before it could be repaired.
fn wrap_arguments(message: &mut Value) {
    if message["method"] != "tools/call" {
        return;
    }
    let Some(arguments) = message.pointer_mut("/params/arguments") else {
        return;
    };
    *arguments = match arguments.take() {
        Value::Null => json!({}),
        Value::Array(questions) => json!({"questions": questions}),
        object @ Value::Object(_) => object,
        other => json!({"arguments": other}),
    };
}

/// The id of the request that `message` cancels, if it is a cancellation.
pub(crate) fn cancelled_id(message: &Value) -> Option<&Value> {
    (message["method"] == "notifications/cancelled").then(|| &message["params"]["requestId"])
}

/// A message as one line of JSON, with a result's status first.
pub(crate) fn encode(message: &Value) -> serde_json::Result<String> {
    serde_json::to_string(&Ordered(message))
}

/// Writes `LEADING_KEYS` first. A `Value` by itself writes its keys in alphabetical order.
struct Ordered<'a>(&'a Value);

impl Serialize for Ordered<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Object(entries) => {
                let leading = LEADING_KEYS
                    .iter()
                    .filter_map(|key| entries.get_key_value(*key));
                let others = entries
                    .iter()
                    .filter(|(key, _)| !LEADING_KEYS.contains(&key.as_str()));
                serializer.collect_map(
                    leading
                        .chain(others)
                        .map(|(key, value)| (key, Ordered(value))),
                )
            }
            Value::Array(items) => serializer.collect_seq(items.iter().map(Ordered)),
            scalar => scalar.serialize(serializer),
        }
    }
}
