//! Numbers the ids of sessions or questions. A UUID or a short text takes 16 bytes.

use std::cmp::Ordering;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::Number;
use super::renumbering::Renumbering;
use super::sorted_list::SortedList;
use super::table::Table;

/// The first two of an entry's 16 bytes, unless it is a UUID. A short text and its length follow.
const TEXT_MARK: [u8; 2] = [0xff; 2];
const MAX_SHORT_BYTES: usize = 13;
/// Takes the place of the length if the text is in [`Ids::long`]. Its number there comes before it.
const LONG_MARK: u8 = 0xff;
const UUID_BYTES: usize = 36;

/// An id in a form that is quick to compare. Ids sort as their text does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Id<'a> {
    /// Only for text in lower case and with hyphens, which the bits give back exactly.
    Uuid(u128),
    Short(u128),
    Long(&'a str),
}

impl<'a> Id<'a> {
    pub fn of(text: &'a str) -> Self {
        if text.len() <= MAX_SHORT_BYTES {
            let mut bytes = [0; 16];
            bytes[..2].copy_from_slice(&TEXT_MARK);
            bytes[2..2 + text.len()].copy_from_slice(text.as_bytes());
            bytes[15] = text.len() as u8;
            return Self::Short(u128::from_be_bytes(bytes));
        }
        if text.len() == UUID_BYTES
            && !text.bytes().any(|byte| byte.is_ascii_uppercase())
            && let Ok(uuid) = Uuid::try_parse(text)
            && !uuid.as_bytes().starts_with(&TEXT_MARK)
        {
            return Self::Uuid(uuid.as_u128());
        }
        Self::Long(text)
    }

    pub fn with_text<T>(self, read: impl FnOnce(&str) -> T) -> T {
        match self {
            Self::Uuid(bits) => {
                let mut buffer = [0; UUID_BYTES];
                read(Uuid::from_u128(bits).hyphenated().encode_lower(&mut buffer))
            }
            Self::Short(bits) => {
                let bytes = bits.to_be_bytes();
                let text = &bytes[2..2 + usize::from(bytes[15])];
                read(str::from_utf8(text).unwrap_or_default())
            }
            Self::Long(text) => read(text),
        }
    }
}

impl Ord for Id<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Uuid(left), Self::Uuid(right)) | (Self::Short(left), Self::Short(right)) => {
                left.cmp(right)
            }
            _ => self.with_text(|left| other.with_text(|right| left.cmp(right))),
        }
    }
}

impl PartialOrd for Id<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Ids, numbered in the order of their arrival.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Ids {
    entries: Table<u128>,
    long: Table<Arc<str>>,
    by_id: SortedList,
}

impl Ids {
    /// The id's number. It is added if it is new.
    pub fn add(&mut self, id: Id<'_>) -> Number {
        if let Some(number) = self.number(id) {
            return number;
        }
        let number = self.push(id);
        let sort_key = |number: &Number| read(&self.entries, &self.long, *number);
        self.by_id.insert(number, sort_key);
        number
    }

    pub fn number(&self, id: Id<'_>) -> Option<Number> {
        self.by_id.find(&id, |number| self.get(*number)).copied()
    }

    pub fn get(&self, number: Number) -> Id<'_> {
        read(&self.entries, &self.long, number)
    }

    pub fn renumbered(&self, numbers: &Renumbering) -> Self {
        let mut kept = Self::default();
        for number in numbers.kept() {
            kept.push(self.get(number));
        }
        kept.by_id = self.by_id.filter_map(|number| numbers.get(*number));
        kept
    }

    fn push(&mut self, id: Id<'_>) -> Number {
        let entry = match id {
            Id::Uuid(bits) | Id::Short(bits) => bits,
            Id::Long(text) => {
                let mut bytes = [0; 16];
                bytes[..2].copy_from_slice(&TEXT_MARK);
                bytes[11..15].copy_from_slice(&self.long.push(text.into()).to_be_bytes());
                bytes[15] = LONG_MARK;
                u128::from_be_bytes(bytes)
            }
        };
        self.entries.push(entry)
    }
}

fn read<'a>(entries: &Table<u128>, long: &'a Table<Arc<str>>, number: Number) -> Id<'a> {
    let bits = entries[number];
    let bytes = bits.to_be_bytes();
    if !bytes.starts_with(&TEXT_MARK) {
        Id::Uuid(bits)
    } else if bytes[15] == LONG_MARK {
        Id::Long(&long[(bits >> 8) as Number])
    } else {
        Id::Short(bits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXTS: [&str; 12] = [
        "a",
        "a\0",
        "a\0b",
        "0",
        "é",
        "thirteen byte",
        "thirteen bytes",
        "01a2ac0a-0ed6-70e0-8581-e8b51a0e99b1",
        "01A2AC0A-0ED6-70E0-8581-E8B51A0E99B1",
        "01a2ac0a0ed670e08581e8b51a0e99b1",
        "a1a2ac0a-0ed6-70e0-8581-e8b51a0e99ff",
        "ffffffff-ffff-ffff-ffff-ffffffffffff",
    ];

    #[test]
    fn every_kind_of_id_comes_back_as_it_was() {
        let mut ids = Ids::default();
        let numbers = TEXTS.map(|text| ids.add(Id::of(text)));
        for (text, number) in TEXTS.into_iter().zip(numbers) {
            assert_eq!(ids.number(Id::of(text)), Some(number));
            assert_eq!(ids.get(number).with_text(str::to_owned), text);
        }
    }

    #[test]
    fn ids_sort_as_their_text_does() {
        for left in TEXTS {
            for right in TEXTS {
                assert_eq!(Id::of(left).cmp(&Id::of(right)), left.cmp(right));
            }
        }
    }
}
