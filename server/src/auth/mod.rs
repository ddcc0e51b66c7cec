//! Credentials: the two tokens, one-time sign-in links, and the sign-ins of browsers. Only hashes are kept.

mod expiring;
mod links;
mod sign_ins;

pub(crate) use self::links::SignInLinks;
pub(crate) use self::sign_ins::SignIns;
use crate::secret;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Asks, and can never answer.
    Agent,
    /// Answers.
    Person,
}

/// The hashes of the bearer tokens. A role without one cannot use a bearer token at all.
pub(crate) struct Tokens {
    agent: Option<String>,
    person: Option<String>,
}

impl Tokens {
    pub fn new(agent: Option<&str>, person: Option<&str>) -> Self {
        Self { agent: agent.map(secret::hash), person: person.map(secret::hash) }
    }

    pub fn role_of(&self, token: &str) -> Option<Role> {
        let offered = secret::hash(token);
        let is = |known: &Option<String>| known.as_ref().is_some_and(|known| secret::equal(known, &offered));
        match (is(&self.agent), is(&self.person)) {
            (true, _) => Some(Role::Agent),
            (false, true) => Some(Role::Person),
            (false, false) => None,
        }
    }

    /// Changes with the person's token. Sign-ins and links record it, so that replacing the token ends them.
    pub fn person_generation(&self) -> String {
        secret::hash(self.person.as_deref().unwrap_or_default())
    }
}
