//! The one-time codes of sign-in links.

use std::sync::Arc;
use std::time::Duration;

use ask_user_shared::ApiError;

use super::expiring::{Entry, ExpiringRecords};
use crate::store::{AskUserStore, StoreResult, kinds};
use crate::util::{clock, secret};

/// Long enough to fetch a phone, short enough that a link left in a terminal's scrollback is dead.
const LIFETIME: Duration = Duration::from_secs(15 * 60);

pub(crate) struct SignInLinks {
    records: ExpiringRecords,
}

impl SignInLinks {
    pub fn new(store: Arc<dyn AskUserStore>) -> Self {
        Self {
            records: ExpiringRecords {
                store,
                kind: kinds::SIGN_IN_LINK,
            },
        }
    }

    pub async fn mint(&self, generation: &str) -> Result<String, ApiError> {
        let code = secret::generate()?;
        self.records
            .put(
                &code,
                Entry {
                    expires_at: clock::now().plus(LIFETIME),
                    value: generation,
                },
            )
            .await?;
        Ok(code)
    }

    /// Gives exactly one caller with a live code the generation that it was minted for.
    pub async fn redeem(&self, code: &str) -> StoreResult<Option<String>> {
        let Some(entry) = self.records.get(code).await? else {
            return Ok(None);
        };
        Ok(self.records.remove(code).await?.then_some(entry.value))
    }
}
