//! Limits how often one address may fail to sign in.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::core::{ApiResult, errors};

const MAX_FAILURES: u32 = 10;
const WINDOW: Duration = Duration::from_secs(60);
/// Beyond this many, all further addresses count as one.
const MAX_ADDRESSES: usize = 10_000;

/// The recent failures of each address. `None` stands for an unknown address.
#[derive(Default)]
pub(crate) struct Attempts(Mutex<HashMap<Option<IpAddr>, Failures>>);

struct Failures {
    since: Instant,
    count: u32,
}

/// An attempt that counts as a failure until it is reported as a success.
pub(crate) struct Attempt<'a> {
    attempts: &'a Attempts,
    key: Option<IpAddr>,
}

impl Attempts {
    /// Counts an attempt before it is checked, so that parallel attempts count too.
    pub fn begin(&self, address: Option<IpAddr>) -> ApiResult<Attempt<'_>> {
        let mut all = self.0.lock();
        all.retain(|_, failures| failures.since.elapsed() < WINDOW);
        let mut key = address.map(network);
        if all.len() >= MAX_ADDRESSES && !all.contains_key(&key) {
            key = None;
        }
        let failures = all.entry(key).or_insert(Failures {
            since: Instant::now(),
            count: 0,
        });
        if failures.count >= MAX_FAILURES {
            let seconds = WINDOW.saturating_sub(failures.since.elapsed()).as_secs() + 1;
            let message = format!("Too many failed sign-ins. Try again in {seconds} s.");
            return Err(errors::retry_after(seconds, message));
        }
        failures.count += 1;
        Ok(Attempt {
            attempts: self,
            key,
        })
    }
}

impl Attempt<'_> {
    pub fn succeeded(self) {
        if let Some(failures) = self.attempts.0.lock().get_mut(&self.key) {
            failures.count = failures.count.saturating_sub(1);
        }
    }
}

/// With IPv6 one subscriber has a whole /64, so those addresses count as one.
fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}
