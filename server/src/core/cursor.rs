//! Cursors for paging through a list that is ordered by time and id.
//!
//! A cursor needs no escaping in a query string, whatever the id holds.

use std::str::FromStr;

use crate::store::Timestamp;

/// Takes a list that was read with one item more than `limit`. Returns the page, and the cursor of
/// the next page if there is one.
pub(crate) fn split_page<T>(
    mut items: Vec<T>,
    limit: usize,
    position: impl Fn(&T) -> (Timestamp, &str),
) -> (Vec<T>, Option<String>) {
    if items.len() <= limit {
        return (items, None);
    }
    items.truncate(limit);
    let next = items.last().map(position).map(encode);
    (items, next)
}

pub(crate) fn encode((at, id): (Timestamp, &str)) -> String {
    format!("{}-{}", at.millis(), hex::encode(id))
}

pub(crate) fn decode<Id: FromStr>(cursor: &str) -> Option<(Timestamp, Id)> {
    let (millis, id) = cursor.split_once('-')?;
    let at = Timestamp::from_millis(millis.parse().ok()?);
    let id = String::from_utf8(hex::decode(id).ok()?).ok()?;
    Some((at, id.parse().ok()?))
}
