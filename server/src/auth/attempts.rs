//! Limits how often one address may fail to sign in.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::time::Duration;

use ask_user_shared::{ApiError, ErrorCode};
use parking_lot::Mutex;
use tokio::time::Instant;

const MOST_FAILURES: u32 = 10;
const WINDOW: Duration = Duration::from_secs(60);
/// Beyond these, all further addresses count as one.
const MOST_ADDRESSES: usize = 10_000;

/// When each address began to fail, and how often it has. `None` stands for an unknown address.
#[derive(Default)]
pub(crate) struct Attempts(Mutex<HashMap<Option<IpAddr>, (Instant, u32)>>);

impl Attempts {
    /// Counts an attempt before it is judged, so that parallel ones count too. Call what it returns if it succeeds.
    pub fn begin(&self, address: Option<IpAddr>) -> Result<impl FnOnce(), ApiError> {
        let mut counts = self.0.lock();
        counts.retain(|_, (since, _)| since.elapsed() < WINDOW);
        let key = address.map(network).filter(|address| {
            counts.len() < MOST_ADDRESSES || counts.contains_key(&Some(*address))
        });
        let (since, count) = counts.entry(key).or_insert((Instant::now(), 0));
        if *count >= MOST_FAILURES {
            let seconds = WINDOW.saturating_sub(since.elapsed()).as_secs() + 1;
            let mut error = ApiError::new(
                ErrorCode::RateLimited,
                format!("Too many failed sign-ins. Try again in {seconds} s."),
            );
            error.retry_after_seconds = Some(seconds);
            return Err(error);
        }
        *count += 1;
        Ok(move || {
            self.0
                .lock()
                .entry(key)
                .and_modify(|(_, count)| *count = count.saturating_sub(1));
        })
    }
}

/// One subscriber has a whole /64.
fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}
