//! Finds the invisible characters that can make prose say one thing to a person and another to a
//! model. Those that scripts and emoji need, such as joiners and direction marks, are left alone.

/// A regional flag is this emoji, followed by a few tag characters.
const BLACK_FLAG: char = '\u{1f3f4}';
const MAX_FLAG_TAGS: usize = 7;

/// Tag characters spell out hidden ASCII, and the two overrides reverse the letters after them.
fn is_deceptive(character: char) -> bool {
    matches!(
        character,
        '\u{e0000}'..='\u{e007f}' | '\u{202d}' | '\u{202e}'
    )
}

/// The text before the first run of such characters, their number, and the text after them.
pub(super) fn split_at_deceptive(text: &str) -> Option<(&str, usize, &str)> {
    let mut searched = 0;
    loop {
        let start = searched + text[searched..].find(is_deceptive)?;
        let (before, rest) = text.split_at(start);
        let after = rest.trim_start_matches(is_deceptive);
        let run = &rest[..rest.len() - after.len()];
        let count = run.chars().count();
        let is_flag = before.ends_with(BLACK_FLAG)
            && count <= MAX_FLAG_TAGS
            && !run.contains(['\u{202d}', '\u{202e}']);
        if !is_flag {
            return Some((before, count, after));
        }
        searched = start + run.len();
    }
}
