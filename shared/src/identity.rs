//! Who makes a request, whom a session belongs to, and the rules for who may see a session.

use serde::{Deserialize, Serialize};

/// The agent and the person that a session belongs to. Its first event fixes both.
///
/// The *default agent* is the one that uses the server's own agent token, and has no name.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Party {
    /// The name of the agent's credential. `None` for the default agent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The only named person who may see it. `None` if any person may.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
}

impl Party {
    /// Whether the session is the default agent's, and any person may see it.
    pub fn is_default(&self) -> bool {
        self.agent.is_none() && self.owner.is_none()
    }

    /// A named agent is identified by its name and its owner together. The default agent has no
    /// owner of its own, so all of its sessions count, whoever owns them.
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
    /// What a question's JSON has as its owner (`ownerPrincipalId`) if any person may answer it.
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
            // The operator holds the default agent's token, so its sessions cannot be hidden.
            Self::Operator => party.owner.is_none() || party.agent.is_none(),
            Self::Person(name) => party.owner.as_ref().is_none_or(|owner| owner == name),
            Self::Agent(own) => own.is_same_agent(party),
        }
    }
}
