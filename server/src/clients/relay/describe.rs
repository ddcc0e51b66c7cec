//! Builds the parts of a prompt that are the same for every product.

use std::path::Path;

use ask_user_shared::{FileChange, Values};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::prompts::wire::{Answer, Permission};

/// The notice of a prompt that cannot be relayed.
pub(crate) const ONLY_IN_TERMINAL: &str =
    "A prompt waits that can be answered only in the terminal.";

/// What still fits in a row of a list. The whole action is shown below the title.
const MAX_TITLE_CHARS: usize = 80;

/// A choice in a product's own question tool.
#[derive(Deserialize)]
pub(crate) struct Choice {
    pub label: String,
    pub description: Option<String>,
}

/// A question as `ask_questions` takes it.
pub(crate) fn question(
    text: &str,
    choices: &[Choice],
    is_multiple: bool,
    allows_other: bool,
) -> Value {
    let mut options = Vec::new();
    for Choice { label, description } in choices {
        let mut option = json!({"value": label, "label": label});
        if let Some(description) = description {
            option["description"] = description.as_str().into();
        }
        options.push(option);
    }
    json!({"question": text, "choices": options, "multiSelect": is_multiple, "allowOther": allows_other})
}

/// An answer for a product that takes only a list of texts.
pub(crate) fn answer_texts(answer: Answer) -> Vec<String> {
    let mut texts = answer.chosen;
    texts.extend(answer.note.map(|note| format!("Note: {note}")));
    texts
}

/// `others` are the tool's remaining arguments, which are all shown.
pub(crate) fn command(tool: &str, command: &str, folder: &Path, mut others: Values) -> Permission {
    others.insert("command".into(), command.into());
    others
        .entry("folder".into())
        .or_insert(folder.to_string_lossy().into());
    Permission {
        title: title("Run:", command),
        tool: tool.into(),
        arguments: others,
        ..Permission::default()
    }
}

/// `paths` are those of the files that `changes` describe.
pub(crate) fn edit(
    tool: &str,
    paths: &[&str],
    changes: Vec<FileChange>,
    folder: &Path,
) -> Permission {
    let short = |path: &&str| {
        let path = Path::new(path);
        path.strip_prefix(folder)
            .unwrap_or(path)
            .to_string_lossy()
            .into_owned()
    };
    let names: Vec<String> = paths.iter().map(short).collect();
    Permission {
        title: title("Edit", &names.join(", ")),
        tool: tool.into(),
        changes,
        ..Permission::default()
    }
}

/// A tool that has no better view than its arguments.
pub(crate) fn other_tool(tool: &str, arguments: Values) -> Permission {
    Permission {
        title: title("Use", tool),
        tool: tool.into(),
        arguments,
        ..Permission::default()
    }
}

fn title(verb: &str, object: &str) -> String {
    let lines = object
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty());
    let object = Vec::from_iter(lines).join(" ↵ ");
    let start: String = object.chars().take(MAX_TITLE_CHARS).collect();
    let ellipsis = if start.len() < object.len() {
        "…"
    } else {
        ""
    };
    format!("{verb} {start}{ellipsis}")
}

/// A unified diff of one file, from its first hunk on.
pub(crate) fn hunks(diff: &str) -> String {
    let lines = diff.split_inclusive('\n');
    lines.skip_while(|line| !line.starts_with("@@")).collect()
}

/// What a model is told of a refusal.
pub(crate) fn refusal(remark: Option<&str>) -> String {
    match remark {
        Some(remark) => format!("The user did not approve this, and wrote:\n\n{remark}"),
        None => "The user did not approve this. Do not reach the same end in another way.".into(),
    }
}

/// The person's edit of a plan and their comments on it, as a message of theirs.
pub(crate) fn plan_changes(remark: Option<String>, edited_plan: Option<String>) -> Option<String> {
    let edit =
        edited_plan.map(|plan| format!("I edited your plan. Follow this version:\n\n{plan}"));
    let paragraphs: Vec<String> = edit.into_iter().chain(remark).collect();
    (!paragraphs.is_empty()).then(|| paragraphs.join("\n\n"))
}

/// The text of a file that a prompt is about. `None` unless it is a plain file of text that the
/// inbox could show.
pub(crate) fn read_file(path: &Path) -> Option<String> {
    let file = path.metadata().ok()?;
    if !file.is_file() || file.len() > ask_user_shared::MAX_REVIEW_BYTES as u64 {
        return None;
    }
    std::fs::read_to_string(path).ok()
}
