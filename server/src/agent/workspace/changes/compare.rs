//! Decides which of the listed paths differ from the base, and gives each a fingerprint.
//!
//! A working file's fingerprint never depends on the index, so staging or committing it leaves the
//! fingerprint as it was.

use std::ffi::OsStr;
use std::io;

use sha2::{Digest, Sha256};

use super::blobs::Blobs;
use super::conversion::{self, Conversion};
use super::filters::{IndexRecords, is_lfs_pointer_to};
use super::git::Git;
use super::git_path::GitPath;
use super::listing::{self, Entry, FILE_MODE, Listed, SUBMODULE_MODE, Stored, is_file_mode};
use super::working_file::WorkingFile;
use super::{ChangesError, limits};
use crate::agent::workspace::Workspace;
use crate::agent::workspace::folder::Folder;

/// A larger file's fingerprint comes from its size and times, since it is taken every few seconds.
const MAX_HASHED_BYTES: u64 = 512 * 1024;

/// Stands for the commit of a nested repository that has none, or that git refuses to read.
const UNKNOWN_COMMIT: &str = "unknown";

/// Where a path's new version is.
pub(super) enum Source {
    Absent,
    Stored(Stored),
    Working { mode: String, file: WorkingFile },
    Unreadable { mode: String, error: io::Error },
}

pub(super) struct Change {
    pub entry: Entry,
    pub new: Source,
    pub conversion: Conversion,
    pub fingerprint: String,
    /// Whether it is in ask-user's own data, whose content must never be sent.
    pub is_private: bool,
}

pub(super) struct Comparison<'a> {
    workspace: &'a Workspace,
    pub git: &'a Git,
    pub root: Folder,
    pub blobs: Blobs<'a>,
    /// Read when they are first needed.
    records: Option<IndexRecords>,
}

impl<'a> Comparison<'a> {
    pub fn new(workspace: &'a Workspace, git: &'a Git) -> Result<Self, ChangesError> {
        let root = workspace.open_root().map_err(|error| {
            ChangesError::Repository(format!(
                "The workspace cannot be opened: {error}. Check that it exists and can be read."
            ))
        })?;
        Ok(Self {
            workspace,
            git,
            root,
            blobs: Blobs::new(git),
            records: None,
        })
    }

    pub fn changes(
        &mut self,
        base_commit: &str,
        is_staged: bool,
    ) -> Result<Vec<Change>, ChangesError> {
        let entries = listing::list(self.git, base_commit, is_staged)?;
        let workspace = self.workspace;
        let is_private = workspace.private_check();
        // A new file is surely a change, so too many are refused before any is read.
        limits::check_count(entries.iter().filter(|entry| entry.old.is_none()))?;
        let conversions = if is_staged {
            vec![Conversion::default(); entries.len()]
        } else {
            conversion::look_up(self.git, &entries)?
        };
        let uncertain = entries
            .iter()
            .filter(|entry| matches!(entry.new, Listed::Touched { .. } | Listed::Untracked));
        let old_versions = uncertain.filter_map(|entry| entry.old.as_ref());
        self.blobs.measure(old_versions)?;

        let mut changes = Vec::new();
        for (entry, conversion) in entries.into_iter().zip(conversions) {
            self.git.check_deadline()?;
            let new = self.locate(&entry, &conversion)?;
            let mode = new.mode().or(entry.old.as_ref().map(|old| &old.mode[..]));
            // Git converts neither a link nor a submodule.
            let is_file = mode.is_some_and(is_file_mode);
            let conversion = if is_file {
                conversion
            } else {
                Conversion::default()
            };
            if entry.is_unmerged || !self.is_unchanged(&entry, &new, &conversion)? {
                changes.push(Change {
                    fingerprint: self.fingerprint(&entry, &new, is_staged),
                    is_private: is_private(&workspace.root.join(entry.path.to_path_buf())),
                    entry,
                    new,
                    conversion,
                });
            }
        }
        limits::check_count(changes.iter().map(|change| &change.entry))?;
        Ok(changes)
    }

    fn locate(&mut self, entry: &Entry, conversion: &Conversion) -> Result<Source, ChangesError> {
        let listed_mode = match &entry.new {
            Listed::Absent => return Ok(Source::Absent),
            Listed::Stored(stored) => return Ok(Source::Stored(stored.clone())),
            Listed::Touched { mode } => Some(mode.clone()),
            Listed::Untracked => None,
        };
        let file = match WorkingFile::find(&self.root, &entry.path) {
            Ok(file) => file,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Source::Absent),
            Err(error) => {
                let mode = listed_mode.unwrap_or(FILE_MODE.into());
                return Ok(Source::Unreadable { mode, error });
            }
        };
        if file.metadata.is_dir() {
            return Ok(Source::Stored(self.nested_commit(&entry.path)?));
        }
        let mode = listed_mode.unwrap_or_else(|| self.untracked_mode(&file));
        if conversion.filter.is_some()
            && matches!(entry.new, Listed::Touched { .. })
            && let Some(id) = self.records()?.id_if_untouched(&entry.path, &file)
        {
            let id = id.into();
            return Ok(Source::Stored(Stored { mode, id }));
        }
        Ok(Source::Working { mode, file })
    }

    fn untracked_mode(&self, file: &WorkingFile) -> String {
        if self.git.settings.ignores_executable_bit && is_file_mode(file.mode()) {
            return FILE_MODE.into();
        }
        file.mode().into()
    }

    fn records(&mut self) -> Result<&IndexRecords, ChangesError> {
        let records = match self.records.take() {
            Some(records) => records,
            None => IndexRecords::read(self.git)?,
        };
        Ok(self.records.insert(records))
    }

    /// The commit that a submodule or a nested repository has checked out.
    fn nested_commit(&self, path: &GitPath) -> Result<Stored, ChangesError> {
        let git_folder = path.to_path_buf().join(".git");
        let mut arguments = vec![OsStr::new("--git-dir"), git_folder.as_os_str()];
        arguments.extend(["rev-parse", "--verify", "--quiet", "HEAD"].map(OsStr::new));
        let id = self.git.object_id(&arguments)?;
        Ok(Stored {
            mode: SUBMODULE_MODE.into(),
            id: id.unwrap_or(UNKNOWN_COMMIT.into()),
        })
    }

    /// A file that cannot be compared counts as changed.
    fn is_unchanged(
        &mut self,
        entry: &Entry,
        new: &Source,
        conversion: &Conversion,
    ) -> Result<bool, ChangesError> {
        match (&entry.old, new) {
            (None, Source::Absent) => Ok(true),
            (Some(old), Source::Stored(stored)) => Ok(old == stored),
            (Some(old), Source::Working { mode, file }) if old.mode == *mode => {
                self.has_same_content(old, file, conversion)
            }
            _ => Ok(false),
        }
    }

    fn has_same_content(
        &mut self,
        old: &Stored,
        file: &WorkingFile,
        conversion: &Conversion,
    ) -> Result<bool, ChangesError> {
        if conversion.changes_nothing() && self.blobs.size(&old.id) != Some(file.metadata.len()) {
            return Ok(false);
        }
        let Ok(new_bytes) = file.read(&self.root) else {
            return Ok(false);
        };
        let Some(old_bytes) = self.blobs.read(&old.id)? else {
            return Ok(false);
        };
        let is_in_lfs = conversion.filter.is_some() && is_lfs_pointer_to(&old_bytes, &new_bytes);
        Ok(is_in_lfs
            || new_bytes == old_bytes
            || conversion.apply(new_bytes, Some(&old_bytes)) == old_bytes)
    }

    fn fingerprint(&self, entry: &Entry, new: &Source, is_staged: bool) -> String {
        let content = match new {
            Source::Absent if entry.is_unmerged => return "unmerged".into(),
            Source::Absent => return "deleted".into(),
            Source::Unreadable { .. } => return "unreadable".into(),
            Source::Working { file, .. } => self.identify(file),
            Source::Stored(stored) if is_staged || stored.mode == SUBMODULE_MODE => {
                stored.id.clone().into()
            }
            Source::Stored(stored) => match WorkingFile::find(&self.root, &entry.path) {
                Ok(file) => self.identify(&file),
                // A sparse checkout leaves files out of the working tree.
                Err(_) => stored.id.clone().into(),
            },
        };
        let mut hash = Sha256::new_with_prefix(new.mode().unwrap_or_default());
        hash.update(content);
        hex::encode(&hash.finalize()[..16])
    }

    /// Bytes that change whenever the file does.
    fn identify(&self, file: &WorkingFile) -> Vec<u8> {
        if file.metadata.len() <= MAX_HASHED_BYTES
            && let Ok(bytes) = file.read(&self.root)
        {
            return bytes;
        }
        file.stamp().into()
    }
}

impl Source {
    fn mode(&self) -> Option<&str> {
        match self {
            Self::Absent => None,
            Self::Stored(Stored { mode, .. })
            | Self::Working { mode, .. }
            | Self::Unreadable { mode, .. } => Some(mode),
        }
    }
}
