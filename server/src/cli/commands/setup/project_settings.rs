//! The settings that an agent needs in a project, beside its MCP entry.

use super::cannot_merge;
use crate::cli::output;
use crate::clients::additions::Addition;
use crate::daemon::failure::{Context, Failure};
use crate::util::file_edit::FileEdit;

pub(super) fn plan(additions: &[Addition]) -> Result<Vec<FileEdit>, Failure> {
    let mut edits = Vec::new();
    for addition in additions {
        let path = &addition.path;
        let edit = FileEdit::find_or_add(&mut edits, path)
            .context(format!("cannot read {}", path.display()))?;
        let after = addition.add_to(edit.after.as_deref());
        edit.after = Some(after.map_err(|error| cannot_merge(path, &error))?);
    }
    edits.retain(FileEdit::changes_file);
    Ok(edits)
}

pub(super) fn write(edits: &[FileEdit]) -> Result<(), Failure> {
    for edit in edits {
        let file = output::one_line(edit.path.display());
        edit.apply().context(format!("cannot write {file}"))?;
        output::print_text(format_args!(
            "Wrote {file}, which allows these tools and lets their calls wait. It is for you alone."
        ))?;
    }
    Ok(())
}

/// A product's additions for a project all go to one file.
pub(super) fn print(additions: &[Addition]) -> Result<(), Failure> {
    let Some(first) = additions.first() else {
        return Ok(());
    };
    let mut text = String::new();
    for addition in additions {
        text = addition.add_to(Some(&text)).map_err(Failure::new)?;
    }
    let file = output::one_line(first.path.display());
    let indented = text.trim().replace('\n', "\n  ");
    output::print_notice(format_args!("And add this to {file}:\n\n{indented}"));
    Ok(())
}
