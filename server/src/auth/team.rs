//! Lists the named people: those with a token, and those whom the host signs in.
//!
//! Tokens are cached, so that a large team takes no more reads of the store than a small one. Every
//! call still asks the store which tokens exist, so a revocation on any node counts at once.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ask_user_shared::Member;
use parking_lot::Mutex;

use super::named::{TOKEN, is_reserved};
use super::{Authenticator, NamedToken, Role, in_use};
use crate::core::records::Records;
use crate::core::team::Directory;
use crate::store::{StoreResult, async_trait};

/// A change of groups is announced in a second write, which can fail. So the cache also ends by age.
const MAX_CACHE_AGE: Duration = Duration::from_secs(10);

pub(crate) struct People {
    host: Option<Arc<dyn Authenticator>>,
    cache: Mutex<Arc<Cache>>,
}

/// Of a stored token, only the groups can change.
struct Cache {
    tokens_by_hash: HashMap<String, Arc<NamedToken>>,
    groups_version: Option<String>,
    started_at: Instant,
}

impl Cache {
    fn new(groups_version: Option<String>, started_at: Instant) -> Self {
        Self {
            tokens_by_hash: HashMap::new(),
            groups_version,
            started_at,
        }
    }
}

impl People {
    pub fn new(host: Option<Arc<dyn Authenticator>>) -> Self {
        let cache = Cache::new(None, Instant::now());
        Self {
            host,
            cache: Mutex::new(Arc::new(cache)),
        }
    }

    /// Brings the cache up to date, and returns it.
    async fn refresh(&self, records: &Records) -> StoreResult<Arc<Cache>> {
        // The version is read first, so that no token is older than the version that it is kept under.
        let version = in_use::groups_version(records).await?;
        let mut old = self.cache.lock().clone();
        if old.groups_version != version || old.started_at.elapsed() > MAX_CACHE_AGE {
            old = Arc::new(Cache::new(None, Instant::now()));
        }
        let mut new = Cache::new(version, old.started_at);
        for hash in records.keys(&TOKEN).await? {
            let token = match old.tokens_by_hash.get(&hash) {
                Some(token) => Some(token.clone()),
                None => records.get(&TOKEN, &hash).await?.map(Arc::new),
            };
            if let Some(token) = token {
                new.tokens_by_hash.insert(hash, token);
            }
        }
        let new = Arc::new(new);
        *self.cache.lock() = new.clone();
        Ok(new)
    }

    /// Finds a wanted person's token in the cache, and reads only that one from the store. `None`
    /// does not mean that there is no such person.
    async fn find_cached(
        &self,
        records: &Records,
        is_wanted: impl Fn(&str) -> bool,
    ) -> StoreResult<Option<Member>> {
        let cache = self.cache.lock().clone();
        let found = cache
            .tokens_by_hash
            .iter()
            .filter(|(_, token)| is_wanted(&token.name) && is_member(token))
            .min_by_key(|(_, token)| token.created_at);
        let Some((hash, _)) = found else {
            return Ok(None);
        };
        let token = records.get(&TOKEN, hash).await?;
        Ok(token.as_ref().and_then(member_of))
    }
}

#[async_trait]
impl Directory for People {
    async fn members(&self, records: &Records) -> StoreResult<Vec<Member>> {
        let cache = self.refresh(records).await?;
        let tokens = cache.tokens_by_hash.values();
        let mut members: Vec<Member> = tokens.filter_map(|token| member_of(token)).collect();
        // An import can bring a second token for a name. The older one counts.
        members.sort_by_key(|member| member.since);
        if let Some(host) = &self.host {
            members.extend(host.people().await);
        }
        members.retain(|member| !is_reserved(&member.name));
        // The sort is stable, so a person's token wins over the host's entry for them.
        members.sort_by(|left, right| left.name.cmp(&right.name));
        members.dedup_by(|later, earlier| later.name == earlier.name);
        Ok(members)
    }

    async fn member(&self, records: &Records, name: &str) -> StoreResult<Option<Member>> {
        if let Some(member) = self.find_cached(records, |other| other == name).await? {
            return Ok(Some(member));
        }
        let members = self.members(records).await?;
        Ok(members.into_iter().find(|member| member.name == name))
    }

    async fn has_members(&self, records: &Records) -> StoreResult<bool> {
        if self.find_cached(records, |_| true).await?.is_some() {
            return Ok(true);
        }
        Ok(!self.members(records).await?.is_empty())
    }
}

fn is_member(token: &NamedToken) -> bool {
    token.role == Role::Person && !token.has_expired() && !is_reserved(&token.name)
}

fn member_of(token: &NamedToken) -> Option<Member> {
    if !is_member(token) {
        return None;
    }
    let mut member = Member::new(token.name.clone(), token.groups.clone());
    member.since = Some(token.created_at);
    Some(member)
}
