//! A place in a list that is ordered by time and id. It needs no escaping in a query string, whatever the id holds.

use std::str::FromStr;

use crate::store::Timestamp;

/// Cuts a list that was read with one item too many, and returns the cursor of the next page if there is one.
pub(super) fn cut<T>(
    mut items: Vec<T>,
    limit: usize,
    place: impl Fn(&T) -> (Timestamp, &str),
) -> (Vec<T>, Option<String>) {
    let has_more = items.len() > limit;
    items.truncate(limit);
    let next = items.last().filter(|_| has_more).map(place).map(write);
    (items, next)
}

pub(super) fn write((at, id): (Timestamp, &str)) -> String {
    format!("{}-{}", at.millis(), hex::encode(id))
}

pub(crate) fn read<Id: FromStr>(cursor: &str) -> Option<(Timestamp, Id)> {
    let (millis, id) = cursor.split_once('-')?;
    Some((
        Timestamp::from_millis(millis.parse().ok()?),
        str::from_utf8(&hex::decode(id).ok()?).ok()?.parse().ok()?,
    ))
}
