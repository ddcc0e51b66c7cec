//! Limits what one credential can hold at once on this node, so that it cannot crowd the others out.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Service, ServiceResult, errors};
use crate::store::Identity;

/// A dozen of the largest uploads.
const MOST_BODY_BYTES: usize = 128 << 20;

/// The limits that a host can set. 0 is none.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Caps {
    pub asks_per_minute: u32,
    pub streams: u32,
    pub waiters: u32,
}

impl Caps {
    /// Each is far above honest use, and low enough to stop a program that is stuck in a loop.
    pub const USUAL: Self = Self {
        asks_per_minute: 60,
        streams: 1_000,
        waiters: 20_000,
    };
}

impl Default for Caps {
    fn default() -> Self {
        Self::USUAL
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Resource {
    Streams,
    Waiters,
    BodyBytes,
}

/// All who have no credential share an account.
type Account = (Option<Identity>, Resource);

pub(super) type Ledger = Arc<Mutex<HashMap<Account, usize>>>;

/// Gives back what it took when it is dropped.
pub(crate) struct Share {
    ledger: Ledger,
    account: Account,
    limit: usize,
    taken: usize,
}

impl Service {
    /// One of `resource`, for the service's own caller.
    pub fn take_one(&self, resource: Resource) -> ServiceResult<Share> {
        let mut share = self.empty_share(self.viewer.clone(), resource);
        share.take(1).map(|()| share)
    }

    pub fn empty_share(&self, holder: Option<Identity>, resource: Resource) -> Share {
        let limit = match resource {
            Resource::Streams => self.caps.streams as usize,
            Resource::Waiters => self.caps.waiters as usize,
            Resource::BodyBytes => MOST_BODY_BYTES,
        };
        Share {
            ledger: self.ledger.clone(),
            account: (holder, resource),
            limit,
            taken: 0,
        }
    }
}

impl Share {
    pub fn take(&mut self, amount: usize) -> ServiceResult<()> {
        let mut ledger = self.ledger.lock();
        let held = ledger.entry(self.account.clone()).or_default();
        if self.limit > 0 && *held + amount > self.limit {
            return Err(errors::over_quota(self.account.1, self.limit));
        }
        *held += amount;
        self.taken += amount;
        Ok(())
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let mut ledger = self.ledger.lock();
        match ledger.get_mut(&self.account) {
            Some(held) if *held > self.taken => *held -= self.taken,
            _ => drop(ledger.remove(&self.account)),
        }
    }
}
