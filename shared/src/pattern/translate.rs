//! Rewrites a JavaScript pattern in `regex-lite`'s syntax.
//!
//! JavaScript reads an unknown escape such as `\A` or `\p{L}` as plain letters. Its author meant
//! another dialect, and nobody could fill in the field, so it is refused instead.

use super::set::Set;

type Result<T> = std::result::Result<T, String>;

pub(super) fn translate(source: &str) -> Result<String> {
    let units: Vec<u16> = source.encode_utf16().collect();
    let mut cursor = Cursor(&units);
    let mut out = String::new();
    let mut open_groups = 0_usize;
    let mut can_repeat = false;
    loop {
        if let Some(quantifier) = cursor.quantifier()? {
            if !can_repeat {
                return Err(format!("{quantifier} has nothing to repeat"));
            }
            out += &quantifier;
            can_repeat = false;
            continue;
        }
        let Some(unit) = cursor.next() else { break };
        let (piece, is_repeatable) = match ascii(unit) {
            anchor @ ('^' | '$' | '|') => (anchor.to_string(), false),
            '(' => {
                cursor.group_prefix()?;
                open_groups += 1;
                ("(?:".into(), false)
            }
            ')' => {
                open_groups = open_groups.checked_sub(1).ok_or("a ) has no opening (")?;
                (")".into(), true)
            }
            '\\' if cursor.eat("b") => (r"\b".into(), false),
            '\\' if cursor.eat("B") => (r"\B".into(), false),
            '\\' => (cursor.escape()?.to_string(), true),
            '[' => (cursor.class()?.to_string(), true),
            '.' => (Set::dot().to_string(), true),
            _ => (Set::unit(unit).to_string(), true),
        };
        out += &piece;
        can_repeat = is_repeatable;
    }
    if open_groups > 0 {
        Err("a ( is never closed".into())
    } else {
        Ok(out)
    }
}

/// All of the syntax is ASCII, so any other unit may look like one meaningless character.
fn ascii(unit: u16) -> char {
    u8::try_from(unit)
        .ok()
        .filter(u8::is_ascii)
        .map_or(char::REPLACEMENT_CHARACTER, char::from)
}

/// The units that are still to be read.
#[derive(Clone, Copy)]
struct Cursor<'a>(&'a [u16]);

impl Cursor<'_> {
    fn next(&mut self) -> Option<u16> {
        let (first, rest) = self.0.split_first()?;
        self.0 = rest;
        Some(*first)
    }

    fn eat(&mut self, text: &str) -> bool {
        let mut ahead = *self;
        let found = text
            .chars()
            .all(|expected| ahead.next().map(ascii) == Some(expected));
        if found {
            *self = ahead;
        }
        found
    }

    fn take(&mut self, max_length: usize, accept: impl Fn(&char) -> bool) -> String {
        let taken: Vec<char> = self
            .0
            .iter()
            .take(max_length)
            .copied()
            .map(ascii)
            .take_while(accept)
            .collect();
        self.0 = &self.0[taken.len()..];
        taken.into_iter().collect()
    }

    fn quantifier(&mut self) -> Result<Option<String>> {
        let symbol = self.take(1, |c| matches!(c, '*' | '+' | '?'));
        let quantifier = if symbol.is_empty() {
            self.counted()?
        } else {
            Some(symbol)
        };
        if quantifier.is_some() {
            // Laziness changes which text matches, never whether any does.
            self.eat("?");
        }
        Ok(quantifier)
    }

    /// `{2}`, `{2,}` or `{2,5}`. Any other brace is a plain character.
    fn counted(&mut self) -> Result<Option<String>> {
        let mut ahead = *self;
        if !ahead.eat("{") {
            return Ok(None);
        }
        let min = ahead.take(usize::MAX, char::is_ascii_digit);
        let max = if ahead.eat(",") {
            ahead.take(usize::MAX, char::is_ascii_digit)
        } else {
            min.clone()
        };
        if min.is_empty() || !ahead.eat("}") {
            return Ok(None);
        }
        if matches!((min.parse::<u64>(), max.parse::<u64>()), (Ok(min), Ok(max)) if min > max) {
            return Err(format!("the counts in {{{min},{max}}} are out of order"));
        }
        *self = ahead;
        Ok(Some(format!("{{{min},{max}}}")))
    }

    fn group_prefix(&mut self) -> Result<()> {
        if !self.eat("?") || self.eat(":") {
            return Ok(());
        }
        if ["=", "!", "<=", "<!"].iter().any(|prefix| self.eat(prefix)) {
            return Err("lookahead and lookbehind are not supported".into());
        }
        let is_name_part = |c: &char| c.is_ascii_alphanumeric() || matches!(c, '_' | '$');
        if self.eat("<") && !self.take(usize::MAX, is_name_part).is_empty() && self.eat(">") {
            return Ok(());
        }
        Err("a group starts with (, (?: or (?<name>, and inline flags are not supported".into())
    }

    /// What follows a backslash.
    fn escape(&mut self) -> Result<Set> {
        let unit = self.next().ok_or("it ends with a backslash")?;
        let letter = ascii(unit);
        if let Some(set) = Set::shorthand(letter) {
            return Ok(set);
        }
        Ok(Set::unit(match letter {
            'b' => 0x08,
            't' => 0x09,
            'n' => 0x0a,
            'v' => 0x0b,
            'f' => 0x0c,
            'r' => 0x0d,
            'x' => self.hexadecimal(letter, 2)?,
            'u' => self.hexadecimal(letter, 4)?,
            'c' => match self.take(1, char::is_ascii_alphabetic).bytes().next() {
                Some(control) => u16::from(control % 32),
                None => return Err(r"\c must be followed by a letter".into()),
            },
            '0' if self.take(1, char::is_ascii_digit).is_empty() => 0,
            '0'..='9' | 'k' => {
                return Err("backreferences and octal escapes are not supported".into());
            }
            'a'..='z' | 'A'..='Z' => {
                return Err(format!(
                    r"\{letter} has no meaning in a JavaScript pattern without flags"
                ));
            }
            _ => unit,
        }))
    }

    fn hexadecimal(&mut self, letter: char, length: usize) -> Result<u16> {
        let digits = self.take(length, char::is_ascii_hexdigit);
        match u16::from_str_radix(&digits, 16) {
            Ok(unit) if digits.len() == length => Ok(unit),
            _ => Err(format!(
                r"\{letter} must be followed by {length} hexadecimal digits"
            )),
        }
    }

    /// What follows an opening bracket.
    fn class(&mut self) -> Result<Set> {
        let is_negated = self.eat("^");
        let mut set = Set::default();
        while !self.eat("]") {
            let start = self.class_member()?;
            let mut ahead = *self;
            let is_last = ahead.eat("-]");
            if is_last || !self.eat("-") {
                set.add(start);
                continue;
            }
            let end = self.class_member()?;
            match (start.only_unit(), end.only_unit()) {
                (Some(first), Some(last)) if first > last => {
                    return Err("a range in [] is out of order".into());
                }
                (Some(first), Some(last)) => set.add(Set::range(first, last)),
                // Beside a shorthand, as in [\w-.], the dash stands for itself.
                _ => {
                    set.add(start);
                    set.add(Set::unit(u16::from(b'-')));
                    set.add(end);
                }
            }
        }
        Ok(if is_negated { set.negated() } else { set })
    }

    fn class_member(&mut self) -> Result<Set> {
        if self.eat("\\") {
            self.escape()
        } else {
            Ok(Set::unit(self.next().ok_or("a [ is never closed")?))
        }
    }
}
