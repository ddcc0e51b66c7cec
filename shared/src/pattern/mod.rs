//! JavaScript patterns (without flags), matched in linear time.
//!
//! JavaScript matches UTF-16 units, not characters. So both the pattern and the text are rewritten
//! to one `char` per unit, and then handed to `regex-lite`.

mod set;
mod translate;

use regex_lite::{Regex, RegexBuilder};

/// Matching takes time in proportion to the compiled size times the text's length.
const MAX_COMPILED_BYTES: usize = 1 << 20;

pub(crate) struct Pattern(Regex);

impl Pattern {
    pub fn compile(source: &str) -> Result<Self, String> {
        let translated =
            translate::translate(source).map_err(|why| format!("Not a usable pattern: {why}."))?;
        let compiled = RegexBuilder::new(&translated)
            .size_limit(MAX_COMPILED_BYTES)
            .build();
        compiled.map(Self).map_err(|_| {
            "The pattern is too complex. Use smaller counts or fewer nested groups.".into()
        })
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.0
            .is_match(&text.encode_utf16().map(unit_as_char).collect::<String>())
    }
}

/// Surrogates are not `char`s, so they stand in the plane above, which no other unit reaches.
fn unit_as_char(unit: u16) -> char {
    let unit = u32::from(unit);
    char::from_u32(unit)
        .or(char::from_u32(unit + 0x1_0000))
        .unwrap_or(char::REPLACEMENT_CHARACTER)
}

#[cfg(test)]
mod tests {
    use super::Pattern;

    #[test]
    fn matches_as_javascript_does() {
        let cases = [
            (r"^[\w-.]+$", "a-b.c", true),
            (r"^[\w-.]+$", "a,c", false),
            (r"^[a-\d]+$", "a-7", true),
            (r"^\s$", "\u{feff}", true),
            (r"^\s$", "\u{85}", false),
            (r"^[^\S]$", "\u{a0}", true),
            (r"^a.b$", "a\u{2028}b", false),
            (r"^a.b$", "a\rb", false),
            (r"^a$", "a\n", false),
            (r"^.$", "🦊", false),
            (r"^..$", "🦊", true),
            (r"^🦊$", "🦊", true),
            (r"^\ud83e\udd8a$", "🦊", true),
            (r"^[\u0000-\uffff]+$", "a🦊\u{ffff}", true),
            (r"^[^]$", "\n", true),
            (r"[]", "a", false),
            (r"^[[]$", "[", true),
            (r"^[a&&b]+$", "a&b", true),
            (r"^[\b]$", "\u{8}", true),
            (r"^a{$", "a{", true),
            (r"^a{,3}$", "a{,3}", true),
            (r"^a{2,}?$", "aaa", true),
            (r"^\cJ\0\x41\/$", "\n\0A/", true),
            (r"^\<a\>$", "<a>", true),
            (r"^(?<area>\d+)|x$", "12", true),
            (r"^\\1$", r"\1", true),
            (r"^[(?!]+$", "(?!", true),
            (r"\Bé", "aé", false),
            (r"^.{1,4000}$", "a", true),
        ];
        for (pattern, text, expected) in cases {
            assert_eq!(
                Pattern::compile(pattern).unwrap().is_match(text),
                expected,
                "{pattern} on {text:?}"
            );
        }
    }

    #[test]
    fn refusals_name_the_cause() {
        let cases = [
            ("(?<=a)b", "lookahead and lookbehind"),
            (r"(a)\1", "backreferences"),
            (r"(?<a>a)\k<a>", "backreferences"),
            (r"\p{L}", r"\p"),
            (r"\Aa", r"\A"),
            (r"\u{1F98A}", "hexadecimal"),
            ("(?i)a", "flags"),
            ("a++", "nothing to repeat"),
            ("a{2}{3}", "nothing to repeat"),
            ("^*", "nothing to repeat"),
            ("a{3,2}", "out of order"),
            ("a)", "no opening"),
            ("a\\", "backslash"),
            ("(?:a{1000}){1000}", "too complex"),
            ("a{99999999999999999999}", "too complex"),
        ];
        for (pattern, cause) in cases {
            let message = Pattern::compile(pattern).err().unwrap_or_default();
            assert!(message.contains(cause), "{pattern}: {message}");
        }
    }

    #[test]
    fn nested_repetition_finishes() {
        assert!(
            !Pattern::compile("^(a+)+$")
                .unwrap()
                .is_match(&format!("{}!", "a".repeat(3999)))
        );
    }
}
