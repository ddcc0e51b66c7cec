//! The wall clock, which `shared` never reads.

use std::time::{SystemTime, UNIX_EPOCH};

use ask_user_shared::Timestamp;

pub(crate) fn now() -> Timestamp {
    Timestamp::EPOCH.plus(
        SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default(),
    )
}
