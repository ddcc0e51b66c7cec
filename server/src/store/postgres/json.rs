//! The JSON that rows and notifications hold.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::store::{StoreError, StoreResult};

pub(super) fn encode(value: &impl Serialize) -> StoreResult<String> {
    serde_json::to_string(value).map_err(StoreError::unavailable)
}

pub(super) fn decode<T: DeserializeOwned>(json: &str) -> StoreResult<T> {
    // serde's message can quote the row, which must stay out of the log.
    let unreadable =
        |_| StoreError::unavailable("a row cannot be read. It may come from a newer ask-user");
    serde_json::from_str(json).map_err(unreadable)
}
