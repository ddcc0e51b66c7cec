//! Limits what one credential can hold at once on this node, so that it cannot crowd others out.

use std::collections::HashMap;
use std::sync::Arc;

use ask_user_shared::ApiError;
use parking_lot::Mutex;

use super::{ApiResult, errors};
use crate::store::Identity;

/// A dozen of the largest uploads.
const MAX_BODY_BYTES_IN_FLIGHT: usize = 128 << 20;

const RETRY_AFTER_SECONDS: u64 = 5;

/// The limits that a host can set. 0 means no limit.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits {
    pub asks_per_minute: u32,
    pub streams: u32,
    pub waiters: u32,
}

impl Limits {
    /// Each is far above ordinary use, and low enough to stop a program that is stuck in a loop.
    pub const DEFAULT: Self = Self {
        asks_per_minute: 60,
        streams: 1_000,
        waiters: 20_000,
    };
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Resource {
    Streams,
    Waiters,
    BodyBytes,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Account {
    /// All requests without a credential share one account.
    holder: Option<Identity>,
    resource: Resource,
}

/// How much each account holds.
type Usage = Arc<Mutex<HashMap<Account, usize>>>;

pub(crate) struct Quotas {
    pub(super) limits: Limits,
    usage: Usage,
}

impl Quotas {
    pub(super) fn new(limits: Limits) -> Self {
        Self {
            limits,
            usage: Usage::default(),
        }
    }

    /// A permit that holds nothing yet.
    pub fn empty_permit(&self, holder: Option<Identity>, resource: Resource) -> QuotaPermit {
        let limit = match resource {
            Resource::Streams => self.limits.streams as usize,
            Resource::Waiters => self.limits.waiters as usize,
            Resource::BodyBytes => MAX_BODY_BYTES_IN_FLIGHT,
        };
        QuotaPermit {
            usage: self.usage.clone(),
            account: Account { holder, resource },
            limit,
            amount: 0,
        }
    }
}

/// Part of a quota. It is given back when the permit is dropped.
pub(crate) struct QuotaPermit {
    usage: Usage,
    account: Account,
    limit: usize,
    amount: usize,
}

impl QuotaPermit {
    pub fn grow(&mut self, amount: usize) -> ApiResult<()> {
        let mut usage = self.usage.lock();
        let held = usage.entry(self.account.clone()).or_default();
        if self.limit > 0 && *held + amount > self.limit {
            return Err(over_quota(self.account.resource, self.limit));
        }
        *held += amount;
        self.amount += amount;
        Ok(())
    }
}

impl Drop for QuotaPermit {
    fn drop(&mut self) {
        let mut usage = self.usage.lock();
        match usage.get_mut(&self.account) {
            Some(held) if *held > self.amount => *held -= self.amount,
            _ => {
                usage.remove(&self.account);
            }
        }
    }
}

fn over_quota(resource: Resource, limit: usize) -> ApiError {
    let message = match resource {
        Resource::Streams => format!(
            "This credential has reached its limit of {limit} open event streams. Close some, or \
             raise --max-streams."
        ),
        Resource::Waiters => format!(
            "This credential has reached its limit of {limit} waiting calls. Nobody has decided, \
             and any question is still open. Wait for it again later, or raise --max-waiters."
        ),
        Resource::BodyBytes => format!(
            "This credential has reached its limit of {} MB being sent at once. Try again in a \
             moment.",
            limit >> 20
        ),
    };
    errors::retry_after(RETRY_AFTER_SECONDS, message)
}
