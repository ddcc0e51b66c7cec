//! Whether the server can be reached, as its replies show.

use leptos::prelude::*;

use crate::browser::api::Api;
use crate::response::Failure;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum ConnectionState {
    Live,
    Offline,
    SignedOut,
}

impl ConnectionState {
    /// The state after a request that ended with `failure`, or succeeded.
    fn after(failure: Option<&Failure>, can_write: bool) -> Self {
        match failure {
            Some(Failure::Unreachable) => Self::Offline,
            None | Some(Failure::Refused(_) | Failure::Unreadable) if can_write => Self::Live,
            _ => Self::SignedOut,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Connection {
    api: Api,
    /// Whether a host signed the person in, so that no CSRF token is needed.
    is_hosted: bool,
    pub state: RwSignal<ConnectionState>,
}

impl Connection {
    pub fn new(api: Api, is_hosted: bool) -> Self {
        Self {
            api,
            is_hosted,
            state: RwSignal::new(ConnectionState::Live),
        }
    }

    /// Updates the state from a request's result, and returns that result.
    pub fn observe<T>(self, result: Result<T, Failure>) -> Result<T, Failure> {
        self.update(result.as_ref().err());
        result
    }

    fn update(self, failure: Option<&Failure>) {
        // A cookie without its CSRF token can read but not answer.
        let can_write = self.is_hosted || self.api.csrf_token().is_some();
        self.state.set(ConnectionState::after(failure, can_write));
    }
}

#[cfg(test)]
mod tests {
    use super::ConnectionState::{self, Live, Offline, SignedOut};
    use crate::response::Failure;

    #[test]
    fn a_missing_reply_means_offline() {
        assert_eq!(
            ConnectionState::after(Some(&Failure::Unreachable), true),
            Offline
        );
    }

    #[test]
    fn an_unreadable_reply_does_not_mean_offline() {
        assert_eq!(
            ConnectionState::after(Some(&Failure::Unreadable), true),
            Live
        );
    }

    #[test]
    fn a_browser_that_can_only_read_is_signed_out() {
        assert_eq!(ConnectionState::after(None, false), SignedOut);
    }
}
