//! Who calls, whose a session is, and who may see it.

use serde::{Deserialize, Serialize};

/// Whose a session is. Its first event fixes this. By default it is the unnamed agent's, and any
/// person may answer.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Party {
    /// The name of the agent's credential.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The one person who may see it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
}

impl Party {
    /// Whether this is the unnamed agent's, and anybody's to answer.
    pub fn is_default(&self) -> bool {
        self.agent.is_none() && self.owner.is_none()
    }

    /// The unnamed agent is one agent whoever its questions are for. Only imported ones are for
    /// somebody.
    pub(crate) fn is_same_agent(&self, other: &Self) -> bool {
        self.agent == other.agent && (self.agent.is_none() || self.owner == other.owner)
    }
}

/// Who makes a request, as their credential shows.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Identity {
    /// The person who runs the server, and who alone manages its tokens and its data.
    Operator,
    /// A named person.
    Person(String),
    /// An agent, which can never answer.
    Agent(Party),
}

impl Identity {
    /// The name that the operator's answers are recorded under.
    pub const OPERATOR: &str = "operator";
    /// The `ownerPrincipalId` of a question that any person may answer.
    pub const ANYONE: &str = "anonymous";

    /// A named agent. With an `owner`, what it asks is that person's alone.
    pub fn agent(name: impl Into<String>, owner: Option<String>) -> Self {
        Self::Agent(Party {
            agent: Some(name.into()),
            owner,
        })
    }

    /// The name of a person. An agent has none.
    pub fn person_name(&self) -> Option<&str> {
        match self {
            Self::Operator => Some(Self::OPERATOR),
            Self::Person(name) => Some(name),
            Self::Agent(_) => None,
        }
    }

    /// Whether they may see a session or a question of `party`.
    pub fn may_see(&self, party: &Party) -> bool {
        match self {
            Self::Operator => party.owner.is_none() || party.agent.is_none(),
            Self::Person(name) => party.owner.as_ref().is_none_or(|owner| owner == name),
            Self::Agent(own) => own.is_same_agent(party),
        }
    }
}
