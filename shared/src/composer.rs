//! What a line typed in the composer means. The pane and the server both call this.

/// A command of the composer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct ComposerCommand {
    /// Its name, without the slash.
    pub name: &'static str,
    /// How it is typed.
    pub usage: &'static str,
    /// What it does.
    pub summary: &'static str,
}

impl ComposerCommand {
    /// Records a remark about the session.
    pub const FEEDBACK: Self = Self {
        name: "feedback",
        usage: "/feedback TEXT",
        summary: "Record a remark about this session. The agent never sees it.",
    };

    /// Every command.
    pub const ALL: &[Self] = &[Self::FEEDBACK];
}

/// The meaning of some typed text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Typed<'a> {
    /// Words for the agent.
    Message,
    /// `/feedback`, and the rest of the text.
    Feedback(&'a str),
    /// A slash and a word that names no command. It may be a misspelt `/feedback`, so it is not
    /// sent to the agent. If it starts with something that only looks like a slash, the word
    /// includes that.
    UnknownCommand(&'a str),
}

impl<'a> Typed<'a> {
    /// Reads `text`. A first word that looks like a path makes it a message.
    pub fn read(text: &'a str) -> Self {
        let text = text.trim_start_matches(is_blank);
        let command = text.strip_prefix('/').unwrap_or(text);
        let (word, rest) = command
            .split_once(char::is_whitespace)
            .unwrap_or((command, ""));
        if text.starts_with('/') && word.eq_ignore_ascii_case(ComposerCommand::FEEDBACK.name) {
            return Self::Feedback(rest);
        }
        let is_path = word.trim_end_matches('.').contains(['/', '.', '*']);
        if (text.starts_with(['/', '／']) && !is_path) || resembles_feedback(text) {
            Self::UnknownCommand(word)
        } else {
            Self::Message
        }
    }
}

/// What the slash key, or the key beside it, gives on some keyboard or in some input method.
const SLASHES: [char; 9] = ['/', '?', '\\', '／', '＼', '・', '、', '∕', '⁄'];

/// Three would also take in ordinary words, such as "fallback".
const MAX_TYPOS: usize = 2;

/// White space, or an invisible character that comes along with pasted text.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}

/// Whether `text` starts with any kind of slash and then something like "feedback", and is not a
/// path in such a folder.
fn resembles_feedback(text: &str) -> bool {
    let rest = text.trim_start_matches(|c| SLASHES.contains(&c) || is_blank(c));
    let word: String = rest
        .chars()
        .take_while(|c| !c.is_whitespace())
        .map(plain_letter)
        .collect();
    let is_path = word
        .strip_prefix("feedback/")
        .is_some_and(|below| below.trim_end_matches('.').contains(['/', '.']));
    let letters = word
        .split(|c: char| !c.is_ascii_alphabetic())
        .next()
        .unwrap_or_default();
    let is_close =
        letters.starts_with("feedb") || strsim::osa_distance(letters, "feedback") <= MAX_TYPOS;
    text.starts_with(SLASHES) && is_close && !is_path
}

/// The small ASCII letter for a capital or a full-width one.
fn plain_letter(c: char) -> char {
    const FULL_WIDTH_OFFSET: u32 = 'ａ' as u32 - 'a' as u32;
    let narrow = match c {
        'Ａ'..='Ｚ' | 'ａ'..='ｚ' => char::from_u32(c as u32 - FULL_WIDTH_OFFSET).unwrap_or(c),
        _ => c,
    };
    narrow.to_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    use super::Typed::{self, Feedback, Message, UnknownCommand};

    #[test]
    fn nothing_meant_as_a_command_is_a_message() {
        let cases = [
            ("/feedback /plan felt  slow", Feedback("/plan felt  slow")),
            (" \n/Feedback\nslow", Feedback("slow")),
            ("/feedback", Feedback("")),
            ("/feedbak slow", UnknownCommand("feedbak")),
            ("/feedback:a/b", UnknownCommand("feedback:a/b")),
            ("/feedback. Slow", UnknownCommand("feedback.")),
            ("/ feedback", UnknownCommand("")),
            ("\u{feff}/feedback slow", Feedback("slow")),
            ("/feedback.It was slow", UnknownCommand("feedback.It")),
            ("/feedbak.It was slow", UnknownCommand("feedbak.It")),
            ("/fedback.It was slow", UnknownCommand("fedback.It")),
            ("?feedback slow", UnknownCommand("?feedback")),
            ("/fallback.js is missing", Message),
            ("/feedback/it was slow", UnknownCommand("feedback/it")),
            ("//feedback slow", UnknownCommand("/feedback")),
            ("\\feedback slow", UnknownCommand("\\feedback")),
            ("／feedback slow", UnknownCommand("／feedback")),
            (
                "・Ｆｅｅｄｂａｃｋ\u{3000}遅い",
                UnknownCommand("・Ｆｅｅｄｂａｃｋ"),
            ),
            ("／help", UnknownCommand("／help")),
            ("\\n is missing", Message),
            ("・first point", Message),
            ("feedback is welcome", Message),
            ("/etc/hosts is wrong", Message),
            ("/feedback/index.html is blank", Message),
            ("/robots.txt", Message),
            ("/* why */", Message),
            ("see /feedback", Message),
        ];
        for (text, meaning) in cases {
            assert_eq!(Typed::read(text), meaning, "{text}");
        }
    }
}
