//! Adds, lists and revokes the tokens of named people and agents.

use ask_user_shared::{ApiError, ErrorCode};
use serde::{Deserialize, Serialize};

use super::{Role, Tokens};
use crate::store::kinds::{REVOKED, TOKEN};
use crate::store::{Identity, StoreError, StoreResult, Timestamp};
use crate::util::{clock, secret};

const LONGEST_NAME: usize = 100;

/// Whose a token is. The token itself is not kept.
#[derive(Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct NamedToken {
    pub name: String,
    pub role: Role,
    /// For an agent, the one person who sees what it asks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    #[serde(default = "clock::now")]
    #[schema(read_only)]
    pub created_at: Timestamp,
}

impl NamedToken {
    pub(super) fn identity(self) -> Identity {
        match self.role {
            Role::Agent => Identity::agent(self.name, self.owner),
            Role::Person => Identity::Person(self.name),
        }
    }
}

fn is_name(name: &str) -> bool {
    (1..=LONGEST_NAME).contains(&name.chars().count())
        && name.starts_with(char::is_alphanumeric)
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_.@+".contains(c))
        && !is_reserved(name)
}

/// These stand for the operator and for anybody, so nobody else may even seem to have them.
fn is_reserved(name: &str) -> bool {
    [Identity::OPERATOR, Identity::ANYONE]
        .iter()
        .any(|reserved| reserved.eq_ignore_ascii_case(name.trim()))
}

/// A name in `identity` that nobody may have.
pub(crate) fn reserved_name(identity: &Identity) -> Option<&str> {
    let names = match identity {
        Identity::Person(name) => [Some(name), None],
        Identity::Agent(party) => [party.agent.as_ref(), party.owner.as_ref()],
        _ => [None, None],
    };
    names
        .into_iter()
        .flatten()
        .map(String::as_str)
        .find(|name| is_reserved(name))
}

impl Tokens {
    /// Returns the token. An owner needs one of their own, unless the host has other ways to know people.
    pub async fn add(&self, new: NamedToken, has_other_people: bool) -> Result<String, ApiError> {
        let known = self.list().await?;
        let is_person = |name: &String| {
            known
                .iter()
                .any(|(_, token)| token.role == Role::Person && token.name == *name)
        };
        let fault = match &new.owner {
            _ if !is_name(&new.name) => Some(format!(
                "A name is 1 to {LONGEST_NAME} letters, digits and - _ . @ +, starts with a letter or digit, and is not \"{}\" or \"{}\".",
                Identity::OPERATOR,
                Identity::ANYONE
            )),
            _ if known
                .iter()
                .any(|(_, token)| token.name.to_lowercase() == new.name.to_lowercase()) =>
            {
                Some(format!(
                    "\"{}\" already has a token. To replace it, revoke it first.",
                    new.name
                ))
            }
            Some(_) if new.role == Role::Person => Some("Only an agent can have an owner.".into()),
            Some(owner) if is_reserved(owner) || (!has_other_people && !is_person(owner)) => {
                Some(format!("There is no person \"{owner}\". Add them first."))
            }
            _ => None,
        };
        if let Some(fault) = fault {
            return Err(ApiError::new(ErrorCode::Validation, fault));
        }
        let (token, json) = (
            secret::generate()?,
            serde_json::to_vec(&new).map_err(StoreError::unavailable)?,
        );
        self.store
            .put_record(TOKEN, &secret::hash(&token), json)
            .await?;
        Ok(token)
    }

    /// Each with its hash, by name.
    pub async fn list(&self) -> StoreResult<Vec<(String, NamedToken)>> {
        let mut all = Vec::new();
        for hash in self.store.record_keys(TOKEN).await? {
            all.extend(self.read(&hash).await?.map(|token| (hash, token)));
        }
        all.sort_by(|(_, left), (_, right)| left.name.cmp(&right.name));
        Ok(all)
    }

    pub async fn revoke(&self, name: &str) -> Result<(), ApiError> {
        let mut result = Err(ApiError::new(
            ErrorCode::NotFound,
            format!("There is no token named \"{name}\"."),
        ));
        for (hash, _) in self
            .list()
            .await?
            .into_iter()
            .filter(|(_, token)| token.name == name)
        {
            self.store.remove_record(TOKEN, &hash).await?;
            self.end(&hash);
            // Afterwards, so that a full disk cannot keep a token alive.
            if let Err(error) = self.store.put_record(REVOKED, &hash, Vec::new()).await {
                tracing::warn!(
                    "the token is revoked, but an import of an earlier export could bring it back: {error}"
                );
            }
            result = Ok(());
        }
        result
    }

    /// An unreadable record grants nothing.
    pub(super) async fn read(&self, hash: &str) -> StoreResult<Option<NamedToken>> {
        Ok(self
            .store
            .record(TOKEN, hash)
            .await?
            .and_then(|json| serde_json::from_slice(&json).ok()))
    }
}
