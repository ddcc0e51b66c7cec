//! Says in words what a change to Claude Code's permissions would grant.

use serde::Deserialize;
use serde_json::Value;

/// `None` if anything in the update is unknown, since it could then not be shown in full.
pub(super) fn describe(update: &Value) -> Option<String> {
    Update::deserialize(update).ok()?.words()
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", deny_unknown_fields)]
enum Update {
    AddRules {
        rules: Vec<Rule>,
        behavior: String,
        destination: String,
    },
    AddDirectories {
        directories: Vec<String>,
        destination: String,
    },
    SetMode {
        mode: String,
        destination: String,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Rule {
    tool_name: String,
    rule_content: Option<String>,
}

impl Update {
    fn words(self) -> Option<String> {
        let (what, destination) = match self {
            Self::AddRules {
                rules,
                behavior,
                destination,
            } => {
                let words = |rule: Rule| match rule.rule_content {
                    Some(content) => format!("{}({content})", rule.tool_name),
                    None => format!("every use of {}", rule.tool_name),
                };
                let rules: Vec<String> = rules.into_iter().map(words).collect();
                (
                    format!("Always {behavior} {}", rules.join(" and ")),
                    destination,
                )
            }
            Self::AddDirectories {
                directories,
                destination,
            } => (
                format!("Allow access to {}", directories.join(" and ")),
                destination,
            ),
            Self::SetMode { mode, destination } => {
                let mode = match mode.as_str() {
                    "default" => "that asks before each edit",
                    "acceptEdits" => "that accepts edits without asking",
                    name => name,
                };
                (format!("Switch to the mode {mode}"), destination)
            }
        };
        let reach = match destination.as_str() {
            "session" => "for this session",
            "localSettings" => "in this project, saved in your own settings for it",
            "projectSettings" => "for everyone in this project, saved in its settings",
            "userSettings" => "in all your projects, saved in your settings",
            _ => return None,
        };
        Some(format!("{what}, {reach}"))
    }
}
