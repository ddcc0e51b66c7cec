//! Changes text files of the user's, either all of them or none.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::private_fs::{self, if_present};

/// A planned change to one file. `None` stands for no file.
pub(crate) struct FileEdit {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
    /// Whether only the owner may read it afterwards. Otherwise a file keeps its mode.
    pub is_secret: bool,
}

impl FileEdit {
    /// The edit of the file at `path`. If there is none, adds one that changes nothing yet.
    pub fn find_or_add<'a>(edits: &'a mut Vec<Self>, path: &Path) -> io::Result<&'a mut Self> {
        let position = edits.iter().position(|edit| edit.path == path);
        let position = position.unwrap_or(edits.len());
        if position == edits.len() {
            let before = if_present(fs::read_to_string(path))?;
            edits.push(Self {
                path: path.into(),
                after: before.clone(),
                before,
                is_secret: false,
            });
        }
        Ok(&mut edits[position])
    }

    pub fn changes_file(&self) -> bool {
        self.before != self.after
    }

    /// Fails if another program has changed the file since it was read.
    pub fn apply(&self) -> io::Result<()> {
        if !self.changes_file() {
            return Ok(());
        }
        self.replace(self.before.as_deref(), self.after.as_deref())
    }

    fn undo(&self) -> io::Result<()> {
        self.replace(self.after.as_deref(), self.before.as_deref())
    }

    fn replace(&self, expected: Option<&str>, text: Option<&str>) -> io::Result<()> {
        let found = if_present(fs::read(&self.path))?;
        if found.as_deref() != expected.map(str::as_bytes) {
            return Err(io::Error::other(
                "another program has just changed it. Try again",
            ));
        }
        let Some(text) = text else {
            return fs::remove_file(&self.path);
        };
        if expected.is_some() && !self.is_secret {
            return replace_file(&self.path, text);
        }
        if let Some(folder) = self.path.parent() {
            private_fs::create_dir(folder)?;
        }
        private_fs::write(&link_target(&self.path)?, text.as_bytes())
    }
}

/// Edits that have been made, and can still be taken back.
#[derive(Default)]
pub(crate) struct Applied<'a> {
    edits: Vec<&'a FileEdit>,
    /// The folders that were created for them, outermost first.
    new_folders: Vec<&'a Path>,
}

impl<'a> Applied<'a> {
    pub fn apply(&mut self, edit: &'a FileEdit) -> io::Result<()> {
        if !edit.changes_file() {
            return Ok(());
        }
        let parents = edit.path.ancestors().skip(1);
        let missing: Vec<&Path> = parents.take_while(|folder| !folder.exists()).collect();
        self.new_folders.extend(missing.into_iter().rev());
        edit.apply()?;
        self.edits.push(edit);
        Ok(())
    }

    /// Returns the files that could not be put back, each with the cause.
    pub fn undo(self) -> Vec<(&'a Path, io::Error)> {
        let mut failures = Vec::new();
        for edit in self.edits.into_iter().rev() {
            if let Err(cause) = edit.undo() {
                failures.push((edit.path.as_path(), cause));
            }
        }
        for folder in self.new_folders.into_iter().rev() {
            // This fails for a folder that has got other files since, which must stay.
            let _ = fs::remove_dir(folder);
        }
        failures
    }
}

/// Follows a symbolic link and keeps the file's mode, for people who keep their settings in a
/// repository.
pub(crate) fn replace_file(path: &Path, text: &str) -> io::Result<()> {
    let target = link_target(path)?;
    let Some(existing) = if_present(fs::metadata(&target))? else {
        if let Some(folder) = target.parent() {
            fs::create_dir_all(folder)?;
        }
        return fs::write(target, text);
    };
    private_fs::write_with(&target, |file| {
        file.set_permissions(existing.permissions())?;
        file.write_all(text.as_bytes())
    })
}

fn link_target(path: &Path) -> io::Result<PathBuf> {
    Ok(if_present(dunce::canonicalize(path))?.unwrap_or_else(|| path.into()))
}
