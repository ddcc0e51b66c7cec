//! Turns a token into its holder.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::Credential;
use crate::store::kinds::TOKEN;
use crate::store::{AskUserStore, Identity, Party, StoreResult};
use crate::util::secret;

/// How long a token that was revoked on another node can keep a stream or a wait open.
const LOOK_FOR_REVOKED_EVERY: Duration = Duration::from_secs(1);

pub(crate) struct Tokens {
    pub(super) store: Arc<dyn AskUserStore>,
    /// The hashes of the two tokens that the builder sets.
    agent: Option<String>,
    operator: Option<String>,
    operator_generation: String,
    stopping: CancellationToken,
    /// The named tokens that this node has seen, by hash.
    in_use: Mutex<HashMap<String, CancellationToken>>,
}

impl Tokens {
    pub fn new(
        store: Arc<dyn AskUserStore>,
        agent: Option<&str>,
        operator: Option<&str>,
        stopping: CancellationToken,
    ) -> Self {
        let operator = operator.map(secret::hash);
        Self {
            store,
            agent: agent.map(secret::hash),
            operator_generation: secret::hash(operator.as_deref().unwrap_or_default()),
            operator,
            stopping,
            in_use: Mutex::default(),
        }
    }

    pub async fn holder(&self, token: &str) -> StoreResult<Option<Credential>> {
        let offered = secret::hash(token.trim());
        let is = |known: &Option<String>| {
            known
                .as_ref()
                .is_some_and(|known| secret::equal(known, &offered))
        };
        match (is(&self.agent), is(&self.operator)) {
            (true, _) => Ok(Some(self.lasting(Identity::Agent(Party::default()), None))),
            (false, true) => Ok(Some(
                self.lasting(Identity::Operator, Some(self.operator_generation())),
            )),
            (false, false) => self.named(offered).await,
        }
    }

    /// The person that a sign-in or a link stands for, while their token is still the same.
    pub async fn person_of(&self, generation: String) -> StoreResult<Option<Credential>> {
        if generation == self.operator_generation {
            return Ok(Some(self.lasting(Identity::Operator, Some(generation))));
        }
        Ok(self
            .named(generation)
            .await?
            .filter(|named| named.identity.person_name().is_some()))
    }

    pub fn operator_generation(&self) -> String {
        self.operator_generation.clone()
    }

    /// A credential that only the server's end can end.
    pub fn lasting(&self, identity: Identity, generation: Option<String>) -> Credential {
        Credential {
            identity,
            generation,
            ending: self.stopping.clone(),
        }
    }

    async fn named(&self, hash: String) -> StoreResult<Option<Credential>> {
        let Some(token) = self.read(&hash).await? else {
            return Ok(None);
        };
        let ending = self
            .in_use
            .lock()
            .entry(hash.clone())
            .or_insert_with(|| self.stopping.child_token())
            .clone();
        Ok(Some(Credential {
            identity: token.identity(),
            generation: Some(hash),
            ending,
        }))
    }

    pub async fn keep_ending_revoked(self: Arc<Self>) {
        loop {
            tokio::time::sleep(LOOK_FOR_REVOKED_EVERY).await;
            let seen: Vec<String> = self.in_use.lock().keys().cloned().collect();
            if !seen.is_empty()
                && let Ok(live) = self.store.record_keys(TOKEN).await
            {
                seen.iter()
                    .filter(|hash| !live.contains(hash))
                    .for_each(|hash| self.end(hash));
            }
        }
    }

    pub(super) fn end(&self, hash: &str) {
        self.in_use
            .lock()
            .remove(hash)
            .inspect(|ending| ending.cancel());
    }
}
