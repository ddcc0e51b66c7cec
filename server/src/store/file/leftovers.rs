//! Erases sessions from the copies of journal lines that a crash or a salvage has left.

use std::collections::HashSet;
use std::io;
use std::path::Path;

use super::folder::Folder;
use super::{line, recovery};
use crate::store::SessionId;
use crate::util::private_fs::if_present;

const PREFIXES: [&str; 2] = ["journal.torn-", "journal.damaged-"];

pub(super) fn erase(folder: &Folder, deleted: &HashSet<SessionId>) -> io::Result<()> {
    for name in folder.disk.list(&folder.root)? {
        if PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
            erase_from(folder, &folder.root.join(name), deleted)?;
        }
    }
    Ok(())
}

/// An erased line is left empty, since a salvage has told the user the numbers of the lost ones.
fn erase_from(folder: &Folder, path: &Path, deleted: &HashSet<SessionId>) -> io::Result<()> {
    let Some(file) = if_present(folder.disk.open(path))? else {
        return Ok(());
    };
    let is_deleted = |text: &[u8]| line::session_ids(text).any(|id| deleted.contains(&id));
    let mut has_deleted = false;
    let mut has_other = false;
    for text in recovery::lines(&*file, 0) {
        if is_deleted(&text?) {
            has_deleted = true;
        } else {
            has_other = true;
        }
    }
    if !has_deleted {
        return Ok(());
    }
    if !has_other {
        return folder.remove(path).map(drop);
    }
    let staged = folder.stage(|out| {
        for text in recovery::lines(&*file, 0) {
            let text = text?;
            out.write_all(if is_deleted(&text) { b"\n" } else { &text })?;
        }
        Ok(())
    })?;
    staged.put_at(path)
}
