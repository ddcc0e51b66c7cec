//! The people who can answer, and what a credential says beyond whose it is.

use ask_user_shared::Member;

use super::records::Records;
use super::{Caller, Core};
use crate::store::{StoreResult, async_trait};

/// Knows the named people.
#[async_trait]
pub(crate) trait Directory: Send + Sync {
    /// Those who can sign in now, in the order of their names.
    async fn members(&self, records: &Records) -> StoreResult<Vec<Member>>;

    /// The one of those with this name.
    async fn member(&self, records: &Records, name: &str) -> StoreResult<Option<Member>>;

    /// Whether there are any.
    async fn has_members(&self, records: &Records) -> StoreResult<bool>;
}

/// What a named token adds to its identity.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Rights {
    /// A person's groups.
    pub groups: Vec<String>,
    pub floor: Floor,
}

/// The least that an agent's approvals, reviews and confirmations need.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Floor {
    /// The group that every approver must be in.
    pub approvers: Option<String>,
    /// How many different people must approve.
    pub approvals: Option<u32>,
}

impl Core {
    /// The named people, in the order of their names.
    pub async fn members(&self) -> StoreResult<Vec<Member>> {
        self.directory.members(&self.records).await
    }

    /// A named person or the operator. `None` once their token is revoked or has expired.
    pub async fn member(&self, name: &str) -> StoreResult<Option<Member>> {
        let operator = Member::operator();
        if name == operator.name {
            return Ok(Some(operator));
        }
        self.directory.member(&self.records, name).await
    }

    /// Acts as `person`, who answers through the channel named `via`.
    pub fn person_caller(&self, person: Member, via: &str) -> Caller {
        let identity = person.identity();
        let rights = Rights {
            groups: person.groups,
            ..Rights::default()
        };
        self.caller(identity, self.tasks.stopping.clone())
            .with_rights(rights, via)
    }
}

impl Caller {
    /// The named people, in the order of their names.
    pub async fn members(&self) -> StoreResult<Vec<Member>> {
        self.core.members().await
    }

    /// Whether there is any named person.
    pub async fn has_team(&self) -> StoreResult<bool> {
        self.core.directory.has_members(&self.core.records).await
    }
}
