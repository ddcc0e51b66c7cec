//! The one-time codes of sign-in links.

use std::sync::Arc;
use std::time::Duration;

use ask_user_shared::ApiError;

use super::expiring::{Entry, ExpiringRecords};
use crate::store::{AskUserStore, StoreResult};
use crate::{clock, secret};

/// Long enough to fetch a phone, short enough that a link left in a terminal's scrollback is dead.
const LIFETIME: Duration = Duration::from_secs(15 * 60);

pub(crate) struct SignInLinks {
    records: ExpiringRecords,
    generation: String,
}

impl SignInLinks {
    pub fn new(store: Arc<dyn AskUserStore>, generation: String) -> Self {
        Self { records: ExpiringRecords { store, kind: "sign-in-link" }, generation }
    }

    pub async fn mint(&self) -> Result<String, ApiError> {
        let code = secret::generate()?;
        self.records
            .put(&code, Entry { expires_at: clock::now().plus(LIFETIME), value: &self.generation })
            .await?;
        Ok(code)
    }

    /// True for exactly one caller with a live code.
    pub async fn redeem(&self, code: &str) -> StoreResult<bool> {
        let is_live =
            self.records.get::<String>(code).await?.is_some_and(|entry| entry.value == self.generation);
        Ok(is_live && self.records.remove(code).await?)
    }
}
