//! The key under which a job is stored.

use crate::core::records;
use crate::store::SessionId;

/// Keys sort by their names, whatever their sessions.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct JobKey {
    name: String,
    session_key: String,
}

impl JobKey {
    /// `name` has at most 60 characters, which are lower-case letters, digits and `-`.
    pub fn new(session_id: &SessionId, name: String) -> Self {
        let session_key = records::key(session_id.as_str());
        Self { name, session_key }
    }

    /// The session comes first, so that deleting it finds its jobs without reading any.
    pub fn record_key(&self) -> String {
        format!("{}-{}", self.session_key, self.name)
    }

    pub fn from_record_key(key: &str) -> Option<Self> {
        let (session_key, name) = key.split_once('-')?;
        Some(Self {
            name: name.into(),
            session_key: session_key.into(),
        })
    }
}
