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
    /// A slash and a word that names no command. It may be a misspelt `/feedback`, so it is not sent to the agent.
    UnknownCommand(&'a str),
}

impl<'a> Typed<'a> {
    /// Reads `text`. A first word that looks like a path makes it a message.
    pub fn read(text: &'a str) -> Self {
        let Some(after_slash) = text.trim_start().strip_prefix('/') else { return Self::Message };
        let (word, rest) = after_slash.split_once(char::is_whitespace).unwrap_or((after_slash, ""));
        let is_path = word.trim_end_matches('.').contains(['/', '.', '*']);
        let starts_as_feedback = word.to_ascii_lowercase().starts_with("feedback:");
        if word.eq_ignore_ascii_case(ComposerCommand::FEEDBACK.name) {
            Self::Feedback(rest)
        } else if is_path && !starts_as_feedback {
            Self::Message
        } else {
            Self::UnknownCommand(word)
        }
    }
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
