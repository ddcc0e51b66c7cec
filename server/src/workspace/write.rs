//! Writes what a verdict calls for: the file itself, or a copy beside it.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use ask_user_shared::{Timestamp, Written};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::Workspace;
use crate::private_fs::{if_present, sync_dir};
use crate::secret;

/// A copy whose name is taken tries this many later seconds.
const MOST_NAMES: u64 = 1_000;

/// Leave to write one review's content, and all that it takes.
#[derive(Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Grant {
    pub file_path: String,
    pub base_hash: Option<String>,
    pub is_accepted: bool,
    pub decided_at: Timestamp,
    pub content: String,
}

impl Workspace {
    pub fn write(&self, grant: &Grant) -> Written {
        self.try_write(grant).unwrap_or_else(|cause| Written::Failed { error: cause.to_string() })
    }

    fn try_write(&self, grant: &Grant) -> io::Result<Written> {
        let path = grant.file_path.clone();
        if self.resolve(&path).map_err(|fault| io::Error::other(format!("The path has changed. {fault}")))?
            != path
        {
            return Err(io::Error::other("The path now leads somewhere else, through a link."));
        }
        let (target, now) = (self.root.join(&path), self.existing(&path)?.map(|file| file.hash));
        if grant.is_accepted && now == Some(secret::hash(&grant.content)) {
            return Ok(Written::Saved { path });
        }
        let folder = target.parent().unwrap_or(&self.root);
        fs::create_dir_all(folder)?;
        let staged = stage(&target, folder, &grant.content)?;
        let written = match (grant.is_accepted, now == grant.base_hash) {
            (false, _) => Written::Saved { path: self.save_beside(staged, grant, "rejected")? },
            (true, false) => Written::Conflict { path: self.save_beside(staged, grant, "accepted")? },
            (true, true) => {
                if now.is_some() { staged.persist(&target) } else { staged.persist_noclobber(&target) }?;
                Written::Saved { path }
            }
        };
        // The file is in place, so this must not be reported as a write that changed nothing.
        if let Err(error) =
            folder.ancestors().take_while(|folder| folder.starts_with(&self.root)).try_for_each(sync_dir)
        {
            tracing::warn!("cannot sync {}: {error}", folder.display());
        }
        Ok(written)
    }

    fn save_beside(&self, mut staged: NamedTempFile, grant: &Grant, mark: &str) -> io::Result<String> {
        let extension = Path::new(&grant.file_path)
            .extension()
            .map(|extension| format!(".{}", extension.display()))
            .unwrap_or_default();
        let stem = grant.file_path.strip_suffix(&extension).unwrap_or(&grant.file_path);
        for later in 0..MOST_NAMES {
            let path = format!(
                "{stem}.{mark}{}{extension}",
                stamp(grant.decided_at.plus(Duration::from_secs(later)))
            );
            match staged.persist_noclobber(self.root.join(&path)) {
                Ok(_) => return Ok(path),
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => staged = taken.file,
                Err(failure) => return Err(failure.error),
            }
        }
        Err(io::Error::other("Every name for a copy is taken."))
    }
}

/// `YYYYMMDD-HHMMSS`, in UTC.
pub(crate) fn stamp(at: Timestamp) -> String {
    at.to_string().replace(['-', ':'], "").replace('T', "-").chars().take(15).collect()
}

/// A durable file in `folder` with the permissions of `target`, or with those of any new file.
fn stage(target: &Path, folder: &Path, content: &str) -> io::Result<NamedTempFile> {
    let old = if_present(fs::metadata(target))?;
    let mut builder = tempfile::Builder::new();
    if let Some(usual) = usual_permissions().filter(|_| old.is_none()) {
        builder.permissions(usual);
    }
    let mut staged = builder.tempfile_in(folder)?;
    staged.write_all(content.as_bytes())?;
    if let Some(old) = old {
        keep_owner(staged.as_file(), &old);
        staged.as_file().set_permissions(old.permissions())?;
    }
    staged.as_file().sync_all()?;
    Ok(staged)
}

/// The umask narrows these.
fn usual_permissions() -> Option<Permissions> {
    #[cfg(unix)]
    return Some(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    #[cfg(not(unix))]
    None
}

/// Only root may give a file away. For anyone else it is theirs already, or becomes so.
#[cfg_attr(not(unix), allow(unused_variables))]
fn keep_owner(file: &File, old: &fs::Metadata) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(file, Some(old.uid()), Some(old.gid()));
    }
}
