//! Adds, lists, changes and revokes the tokens of named people and agents.

use ask_user_shared::{ApiError, ErrorCode, Member};
use serde::{Deserialize, Serialize};

use super::token_rules::{self, Existing};
use super::{Role, Tokens, in_use};
use crate::core::records::{Json, Kind, Lifetime, Transfer};
use crate::core::team::{Floor, Rights};
use crate::store::{Identity, StoreResult, Timestamp};
use crate::util::{clock, secret};

/// A named token, under its hash.
pub(super) const TOKEN: Kind<NamedToken> =
    Kind::new("token", Lifetime::UntilRemoved).with_transfer(Transfer::UnlessIn(REVOKED.name));

/// Marks the hash of a token that was revoked, so that no import brings it back.
pub(super) const REVOKED: Kind<()> = Kind::new("revoked", Lifetime::UntilRemoved);

/// Whose a token is. The token itself is not kept.
#[derive(Clone, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct NamedToken {
    pub name: String,
    pub role: Role,
    /// For an agent, the one person who sees what it asks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    /// For a person, the groups that they are in.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<String>,
    /// For an agent, the group that decides its approvals, reviews and confirmations.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approvers: Option<String>,
    /// For an agent, the fewest people who must approve each of those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approvals: Option<u32>,
    /// When it stops working, if ever.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Timestamp>,
    #[serde(default = "clock::now")]
    #[schema(read_only)]
    pub created_at: Timestamp,
}

impl Json for NamedToken {}

impl NamedToken {
    pub(super) fn identity(self) -> Identity {
        match self.role {
            Role::Agent => Identity::agent(self.name, self.owner),
            Role::Person => Identity::Person(self.name),
        }
    }

    pub(super) fn rights(&self) -> Rights {
        Rights {
            groups: self.groups.clone(),
            floor: Floor {
                approvers: self.approvers.clone(),
                approvals: self.approvals,
            },
        }
    }

    pub fn has_expired(&self) -> bool {
        self.expires_at.is_some_and(|end| end <= clock::now())
    }

    fn gives_way_to(&self, new: &Self) -> bool {
        self.has_expired() && token_rules::is_same_name(&self.name, &new.name)
    }

    fn check(&self, tokens: &[Self], host_people: Option<&[Member]>) -> Result<(), ApiError> {
        let existing = Existing {
            tokens,
            host_people,
        };
        token_rules::check(self, &existing)
            .map_err(|fault| ApiError::new(ErrorCode::Validation, fault))
    }
}

/// These names stand for the operator and for anybody, so nobody else may seem to have them.
pub(super) fn is_reserved(name: &str) -> bool {
    let name = name.trim();
    name.eq_ignore_ascii_case(Identity::OPERATOR) || name.eq_ignore_ascii_case(Identity::ANYONE)
}

/// A name in `identity` that nobody may have, if there is one.
pub(crate) fn reserved_name(identity: &Identity) -> Option<&str> {
    let names = match identity {
        Identity::Person(name) => [Some(name.as_str()), None],
        Identity::Agent(party) => [party.agent.as_deref(), party.owner.as_deref()],
        _ => [None, None],
    };
    names.into_iter().flatten().find(|name| is_reserved(name))
}

impl Tokens {
    /// Refuses a token that cannot be added. An agent's owner must have a token too, unless the host
    /// signs people in itself. `host_people` is then the host's list of them.
    pub async fn check_new(
        &self,
        new: &NamedToken,
        host_people: Option<&[Member]>,
    ) -> Result<(), ApiError> {
        let mut others = self.list().await?;
        others.retain(|other| !other.gives_way_to(new));
        new.check(&others, host_people)
    }

    /// Returns the new token, which replaces an expired one of the same name. Call
    /// [`check_new`](Self::check_new) first.
    pub async fn add(&self, mut new: NamedToken) -> Result<String, ApiError> {
        new.groups.sort();
        new.groups.dedup();
        for (hash, _) in self.find(|other| other.gives_way_to(&new)).await? {
            self.revoke_by_hash(&hash).await?;
        }
        let token = secret::generate()?;
        self.records.put(&TOKEN, &secret::hash(&token), new).await?;
        Ok(token)
    }

    /// Replaces a person's groups. Their open streams end, and come back with what they may now see.
    pub async fn set_groups(
        &self,
        name: &str,
        mut groups: Vec<String>,
        host_people: Option<&[Member]>,
    ) -> Result<NamedToken, ApiError> {
        let invalid = |fault| ApiError::new(ErrorCode::Validation, fault);
        let found = self.find(|token| token.name == name).await?.pop();
        let (hash, mut token) = found.ok_or_else(|| no_such_token(name))?;
        if token.role != Role::Person {
            return Err(invalid(format!(
                "\"{name}\" is an agent. Only a person can be in a group."
            )));
        }
        groups.sort();
        groups.dedup();
        let mut others = self.list().await?;
        others.retain(|other| other.name != name);
        let existing = Existing {
            tokens: &others,
            host_people,
        };
        token_rules::check_groups(name, &groups, &existing).map_err(invalid)?;
        token.groups = groups;
        self.records.put(&TOKEN, &hash, token.clone()).await?;
        // That write must not undo a revocation that came just before it.
        if self.records.get(&REVOKED, &hash).await?.is_some() {
            self.revoke_by_hash(&hash).await?;
            return Err(no_such_token(name));
        }
        self.in_use.disconnect(&hash);
        in_use::announce_new_groups(&self.records).await?;
        Ok(token)
    }

    /// Makes `token` that of the agent `name`, in place of any that it had. The agent keeps its
    /// sessions and its floor. Returns false, and changes nothing, if this very token was revoked.
    #[cfg(feature = "cli")]
    pub async fn set_for_agent(&self, name: &str, token: &str) -> Result<bool, ApiError> {
        let hash = secret::hash(token);
        if self.records.get(&TOKEN, &hash).await?.is_some() {
            return Ok(true);
        }
        if self.records.get(&REVOKED, &hash).await?.is_some() {
            return Ok(false);
        }
        let mut others = self.list().await?;
        let is_own = |token: &mut NamedToken| token.role == Role::Agent && token.name == name;
        let earlier = others.extract_if(.., is_own).last();
        let mut new = NamedToken {
            name: name.into(),
            role: Role::Agent,
            owner: None,
            groups: Vec::new(),
            approvers: None,
            approvals: None,
            expires_at: None,
            created_at: clock::now(),
        };
        new.check(&others, None)?;
        if let Some(earlier) = earlier {
            new.approvers = earlier.approvers;
            new.approvals = earlier.approvals;
            self.revoke(name).await?;
        }
        self.records.put(&TOKEN, &hash, new).await?;
        Ok(true)
    }

    /// In the order of their names.
    pub async fn list(&self) -> StoreResult<Vec<NamedToken>> {
        let found = self.find(|_| true).await?;
        let mut tokens: Vec<NamedToken> = found.into_iter().map(|(_, token)| token).collect();
        tokens.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(tokens)
    }

    pub async fn revoke(&self, name: &str) -> Result<(), ApiError> {
        let found = self.find(|token| token.name == name).await?;
        if found.is_empty() {
            return Err(no_such_token(name));
        }
        for (hash, _) in found {
            self.revoke_by_hash(&hash).await?;
        }
        Ok(())
    }

    /// The tokens that are wanted, each with its hash.
    async fn find(
        &self,
        is_wanted: impl Fn(&NamedToken) -> bool,
    ) -> StoreResult<Vec<(String, NamedToken)>> {
        let mut found = Vec::new();
        for hash in self.records.keys(&TOKEN).await? {
            if let Some(token) = self.records.get(&TOKEN, &hash).await?
                && is_wanted(&token)
            {
                found.push((hash, token));
            }
        }
        Ok(found)
    }

    async fn revoke_by_hash(&self, hash: &str) -> StoreResult<()> {
        self.records.remove(&TOKEN, hash).await?;
        self.in_use.disconnect(hash);
        // This comes after the removal, so that a full disk cannot keep a token valid.
        if let Err(error) = self.records.put(&REVOKED, hash, ()).await {
            tracing::warn!(
                "the token is revoked, but an import of an earlier export could bring it back: \
                 {error}"
            );
        }
        // A change of groups may have stored it again before that mark was there.
        self.records.remove(&TOKEN, hash).await.map(drop)
    }
}

fn no_such_token(name: &str) -> ApiError {
    ApiError::new(
        ErrorCode::NotFound,
        format!("There is no token named \"{name}\"."),
    )
}
