//! The one-time codes in sign-in links.

use std::time::Duration;

use ask_user_shared::ApiError;

use super::expiring::{self, Expiring, ExpiringRecords};
use crate::core::records::{Kind, Records};
use crate::store::StoreResult;
use crate::util::{clock, secret};

/// Long enough to fetch a phone, and short enough that a link left in a terminal no longer works.
const LIFETIME: Duration = Duration::from_secs(15 * 60);

/// Holds the [generation](super::Credential::generation) of the person whom the link signs in.
pub(super) const SIGN_IN_LINK: Kind<Expiring<String>> = expiring::kind("sign-in-link");

pub(crate) struct SignInLinks(ExpiringRecords<String>);

impl SignInLinks {
    pub fn new(records: Records) -> Self {
        Self(ExpiringRecords::new(records, &SIGN_IN_LINK))
    }

    /// Returns the code of a new link.
    pub async fn create(&self, generation: &str) -> Result<String, ApiError> {
        let code = secret::generate()?;
        let link = Expiring {
            expires_at: clock::now().plus(LIFETIME),
            value: generation.to_owned(),
        };
        self.0.put(&code, link).await?;
        Ok(code)
    }

    /// Uses a code up, and returns its generation. Of any number of callers, only one gets it.
    pub async fn redeem(&self, code: &str) -> StoreResult<Option<String>> {
        let Some(link) = self.0.get(code).await? else {
            return Ok(None);
        };
        let is_first = self.0.remove(code).await?;
        Ok(is_first.then_some(link.value))
    }
}
