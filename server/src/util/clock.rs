//! The wall clock, which `shared` never reads.

use std::time::{SystemTime, UNIX_EPOCH};

use ask_user_shared::Timestamp;

pub(crate) fn now() -> Timestamp {
    let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH);
    Timestamp::EPOCH.plus(since_epoch.unwrap_or_default())
}
