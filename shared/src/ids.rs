//! The names of sessions, questions and files.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::limits::MAX_ID_CHARS;

/// A text that is too short or too long to be an id.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("a {kind} id must be 1 to {MAX_ID_CHARS} characters long, but this one has {length}")]
pub struct InvalidId {
    kind: &'static str,
    length: usize,
}

macro_rules! id_type {
    ($(#[$doc:meta])* $name:ident, $kind:literal) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(try_from = "String")]
        pub struct $name(Arc<str>);

        impl $name {
            /// The id as text.
            pub fn as_str(&self) -> &str {
                &self.0
            }

            /// An id written as a UUID, from bits that the caller made unique.
            pub fn from_uuid(bits: u128) -> Self {
                Self(uuid_text(bits).into())
            }
        }

        impl FromStr for $name {
            type Err = InvalidId;

            fn from_str(text: &str) -> Result<Self, InvalidId> {
                match text.chars().count() {
                    1..=MAX_ID_CHARS => Ok(Self(text.into())),
                    length => Err(InvalidId { kind: $kind, length }),
                }
            }
        }

        impl TryFrom<String> for $name {
            type Error = InvalidId;

            fn try_from(text: String) -> Result<Self, InvalidId> {
                text.parse()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }
    };
}

id_type! {
    /// Names one agent conversation: any text of 1 to 200 characters.
    SessionId, "session"
}

id_type! {
    /// Names one question, across all sessions.
    QuestionId, "question"
}

id_type! {
    /// Names one uploaded file.
    FileId, "file"
}

fn uuid_text(bits: u128) -> String {
    let mut text = format!("{bits:032x}");
    for position in [20, 16, 12, 8] {
        text.insert(position, '-');
    }
    text
}
