//! What the verdict on a change set says of its files: which there were, which the person could not
//! see, and which have changed since.

use serde_json::json;

use super::outcome::ChangedFile;
use super::{ToolOutcome, ToolResult};
use crate::reviews::changes::ChangeSet;

/// The text names this many paths of a list. The data has them all.
const MAX_NAMED_PATHS: usize = 30;

pub(super) fn changed_files(changes: &ChangeSet) -> Vec<ChangedFile> {
    let mut files = Vec::new();
    for file in &changes.files {
        files.push(ChangedFile {
            path: file.path.clone(),
            status: file.status().into(),
            old_path: file.old_path.clone(),
            left_out: file.left_out().map(String::from),
        });
    }
    files
}

/// `None` if the person can see every file.
pub(super) fn left_out_warning(changes: &ChangeSet) -> Option<String> {
    let listed = changes
        .files
        .iter()
        .filter(|file| file.left_out().is_some());
    let paths: Vec<&String> = listed
        .map(|file| &file.path)
        .chain(&changes.unlisted)
        .collect();
    if paths.is_empty() {
        return None;
    }
    Some(format!(
        "These files are past a limit or cannot be read, so the user is not shown their changes, \
         and the verdict does not cover them: {}.",
        name_some(&paths)
    ))
}

/// Adds to a verdict what the agent's side found on comparing the files with the snapshot.
pub(crate) fn add_stale_files(result: &mut ToolResult, stale: Result<Vec<String>, String>) {
    let (ToolOutcome::Accepted(review) | ToolOutcome::Rejected(review)) = &mut result.outcome
    else {
        return;
    };
    result.text += &match &stale {
        Ok(paths) if paths.is_empty() => "\nNo file has changed since the snapshot.".into(),
        Ok(paths) => format!(
            "\nThese files changed after the snapshot, so the verdict does not cover them: {}. \
             Call review_changes again to have them reviewed.",
            name_some(&paths.iter().collect::<Vec<_>>())
        ),
        Err(cause) => format!(
            "\nIt is not known whether any file changed after the snapshot, and the verdict does \
             not cover one that did. {cause}"
        ),
    };
    review.stale = stale.ok();
}

fn name_some(paths: &[&String]) -> String {
    let named = paths.iter().take(MAX_NAMED_PATHS);
    let named: Vec<String> = named.map(|path| json!(path).to_string()).collect();
    match paths.len() - named.len() {
        0 => named.join(", "),
        more => format!("{}, and {more} more", named.join(", ")),
    }
}
