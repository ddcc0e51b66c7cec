//! How a record's value is stored as bytes. These encodings are released, and must not change.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::store::{QuestionId, StoreError, StoreResult, Timestamp};

pub(crate) trait RecordValue: Sized {
    fn encode(self) -> StoreResult<Vec<u8>>;
    fn decode(bytes: Vec<u8>) -> Option<Self>;
}

/// Marks a type that is stored as JSON.
pub(crate) trait Json: Serialize + DeserializeOwned {}

/// A value beside the id of its question, stored as a JSON pair.
#[derive(Serialize, Deserialize)]
pub(crate) struct ForQuestion<T>(pub QuestionId, pub T);

impl<T: Serialize + DeserializeOwned> Json for ForQuestion<T> {}

impl<T: Json> RecordValue for T {
    fn encode(self) -> StoreResult<Vec<u8>> {
        serde_json::to_vec(&self).map_err(StoreError::unavailable)
    }

    fn decode(bytes: Vec<u8>) -> Option<Self> {
        serde_json::from_slice(&bytes).ok()
    }
}

/// An empty record, which only marks its key.
impl RecordValue for () {
    fn encode(self) -> StoreResult<Vec<u8>> {
        Ok(Vec::new())
    }

    fn decode(_: Vec<u8>) -> Option<Self> {
        Some(())
    }
}

impl RecordValue for Vec<u8> {
    fn encode(self) -> StoreResult<Vec<u8>> {
        Ok(self)
    }

    fn decode(bytes: Vec<u8>) -> Option<Self> {
        Some(bytes)
    }
}

impl RecordValue for String {
    fn encode(self) -> StoreResult<Vec<u8>> {
        Ok(self.into_bytes())
    }

    fn decode(bytes: Vec<u8>) -> Option<Self> {
        Self::from_utf8(bytes).ok()
    }
}

impl RecordValue for QuestionId {
    fn encode(self) -> StoreResult<Vec<u8>> {
        Ok(self.as_str().into())
    }

    fn decode(bytes: Vec<u8>) -> Option<Self> {
        String::decode(bytes)?.parse().ok()
    }
}

/// In decimal digits.
impl RecordValue for u64 {
    fn encode(self) -> StoreResult<Vec<u8>> {
        self.to_string().encode()
    }

    fn decode(bytes: Vec<u8>) -> Option<Self> {
        String::decode(bytes)?.parse().ok()
    }
}

/// As milliseconds since 1970, in decimal digits.
impl RecordValue for Timestamp {
    fn encode(self) -> StoreResult<Vec<u8>> {
        self.millis().to_string().encode()
    }

    fn decode(bytes: Vec<u8>) -> Option<Self> {
        String::decode(bytes)?.parse().ok().map(Self::from_millis)
    }
}
