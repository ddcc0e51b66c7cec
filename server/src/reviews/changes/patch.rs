//! Writes a change set as a patch in git's format, to download.

use std::fmt::Write;
use std::time::Instant;

use similar::TextDiff;

use super::{ChangeSet, Contents, FileChange};
use crate::core::{ApiResult, Caller};
use crate::reviews::diff;
use crate::store::Question;
use crate::util::blocking;

pub(crate) async fn read(caller: &Caller, question: &Question) -> ApiResult<String> {
    let changes = ChangeSet::read(caller, question).await?;
    let mut contents = Contents::default();
    for version in changes.files.iter().flat_map(FileChange::versions) {
        contents.load(caller, question, version).await?;
    }
    blocking::render(move || {
        let deadline = diff::shared_deadline();
        // Git skips whatever comes before the first diff.
        let mut preamble = String::new();
        let mut patch = String::new();
        for file in &changes.files {
            if file.has_same_content() || contents.texts(file).is_some() {
                write_file(file, &contents, deadline, &mut patch);
            } else {
                let _ = writeln!(preamble, "Not in this patch: {}", quoted(&file.path));
            }
        }
        for path in &changes.unlisted {
            let _ = writeln!(preamble, "Not in this patch: {}", quoted(path));
        }
        preamble + &patch
    })
    .await
}

fn write_file(file: &FileChange, contents: &Contents, deadline: Instant, patch: &mut String) {
    let old_path = file.base_path();
    let mut old_name = quoted(&format!("a/{old_path}"));
    let mut new_name = quoted(&format!("b/{}", file.path));
    let _ = writeln!(patch, "diff --git {old_name} {new_name}");
    match (&file.old, &file.new) {
        (None, Some(new)) => {
            let _ = writeln!(patch, "new file mode {}", quoted(&new.mode));
            old_name = "/dev/null".into();
        }
        (Some(old), None) => {
            let _ = writeln!(patch, "deleted file mode {}", quoted(&old.mode));
            new_name = "/dev/null".into();
        }
        (Some(old), Some(new)) if old.mode != new.mode => {
            let _ = writeln!(patch, "old mode {}", quoted(&old.mode));
            let _ = writeln!(patch, "new mode {}", quoted(&new.mode));
        }
        _ => {}
    }
    if file.old_path.is_some() {
        let _ = writeln!(patch, "rename from {}", quoted(old_path));
        let _ = writeln!(patch, "rename to {}", quoted(&file.path));
    }
    let Some((old, new)) = contents.texts(file) else {
        return;
    };
    let old_lines = diff::lines(old);
    let new_lines = diff::lines(new);
    let mut config = TextDiff::configure();
    config.deadline(deadline).newline_terminated(true);
    let lines = config.diff_slices(&old_lines, &new_lines);
    let _ = write!(
        patch,
        "{}",
        lines.unified_diff().header(&old_name, &new_name)
    );
}

/// Quotes a name as git does, if it could otherwise end its line.
fn quoted(name: &str) -> String {
    let needs_escape = |c: char| c.is_ascii_control() || c == '"' || c == '\\';
    if !name.contains(needs_escape) {
        return name.into();
    }
    let mut quoted = String::from('"');
    for character in name.chars() {
        if needs_escape(character) {
            let _ = write!(quoted, "\\{:03o}", u32::from(character));
        } else {
            quoted.push(character);
        }
    }
    quoted + "\""
}
