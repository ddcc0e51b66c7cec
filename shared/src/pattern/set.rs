//! Sets of UTF-16 units: what one character, class or escape of a pattern matches.

use std::fmt;

use super::unit_as_char;

const DIGIT: &[(u16, u16)] = &[(0x30, 0x39)];
const WORD: &[(u16, u16)] = &[(0x30, 0x39), (0x41, 0x5a), (0x5f, 0x5f), (0x61, 0x7a)];
const LINE_END: &[(u16, u16)] = &[(0x0a, 0x0a), (0x0d, 0x0d), (0x2028, 0x2029)];
const SPACE: &[(u16, u16)] = &[
    (0x09, 0x0d),
    (0x20, 0x20),
    (0xa0, 0xa0),
    (0x1680, 0x1680),
    (0x2000, 0x200a),
    (0x2028, 0x2029),
    (0x202f, 0x202f),
    (0x205f, 0x205f),
    (0x3000, 0x3000),
    (0xfeff, 0xfeff),
];

/// `unit_as_char` keeps the order within each of these blocks, but not across them.
const BLOCKS: [(u16, u16); 3] = [(0, 0xd7ff), (0xd800, 0xdfff), (0xe000, 0xffff)];

/// Inclusive ranges, in any order.
#[derive(Default)]
pub(super) struct Set(Vec<(u16, u16)>);

impl Set {
    pub fn range(first: u16, last: u16) -> Self {
        Self(vec![(first, last)])
    }

    pub fn unit(unit: u16) -> Self {
        Self::range(unit, unit)
    }

    pub fn dot() -> Self {
        Self(LINE_END.to_vec()).negated()
    }

    /// The set of `\d`, `\w`, `\s` or their capitals.
    pub fn shorthand(letter: char) -> Option<Self> {
        let set = Self(match letter.to_ascii_lowercase() {
            'd' => DIGIT.to_vec(),
            'w' => WORD.to_vec(),
            's' => SPACE.to_vec(),
            _ => return None,
        });
        Some(if letter.is_ascii_uppercase() {
            set.negated()
        } else {
            set
        })
    }

    pub fn only_unit(&self) -> Option<u16> {
        match self.0[..] {
            [(first, last)] if first == last => Some(first),
            _ => None,
        }
    }

    pub fn add(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn negated(mut self) -> Self {
        self.0.sort_unstable();
        let mut gaps = Vec::new();
        let mut uncovered = Some(0);
        for (first, last) in self.0 {
            let Some(start) = uncovered else { break };
            if first > start {
                gaps.push((start, first - 1));
            }
            uncovered = last.checked_add(1).map(|next| next.max(start));
        }
        if let Some(start) = uncovered {
            gaps.push((start, u16::MAX));
        }
        Self(gaps)
    }
}

/// As a class in `regex-lite`'s syntax.
impl fmt::Display for Set {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            // No unit becomes this `char`, so the class never matches.
            return f.write_str(r"[\x{10ffff}]");
        }
        f.write_str("[")?;
        for (first, last) in &self.0 {
            for (block_first, block_last) in BLOCKS {
                let first = block_first.max(*first);
                let last = block_last.min(*last);
                if first <= last {
                    write!(
                        f,
                        r"\x{{{:x}}}-\x{{{:x}}}",
                        unit_as_char(first) as u32,
                        unit_as_char(last) as u32
                    )?;
                }
            }
        }
        f.write_str("]")
    }
}
