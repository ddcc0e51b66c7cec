//! Locates a data folder's secrets, which are kept in the user's state folder, outside the
//! workspace.
//!
//! Each file is named by a hash of the data folder's path. The data folder records that path, so
//! that the files can be renamed after it has moved. They are renamed only if nothing is left at
//! the old path, so a copy of the folder never takes the original's secrets.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::discovery;
use super::failure::Failure;
use super::folders::Folders;
use crate::telemetry::user_id;
use crate::util::private_fs::{self, if_present};
use crate::util::secret;

#[derive(Clone, Copy)]
pub(super) enum StateFile {
    PersonToken,
    WebhookSecret,
    StoreUrl,
}

impl StateFile {
    const ALL: [Self; 3] = [Self::PersonToken, Self::WebhookSecret, Self::StoreUrl];

    pub fn path(self, folders: &Folders) -> Result<PathBuf, Failure> {
        let state = user_id::state_dir().ok_or_else(|| {
            Failure::new("there is no home folder to keep a token in. Set ASK_USER_PERSON_TOKEN")
        })?;
        let data = moved_from(folders).unwrap_or_else(|| real_path(folders));
        Ok(self.path_for(&state, &data))
    }

    fn path_for(self, state: &Path, data: &Path) -> PathBuf {
        let folder = match self {
            Self::PersonToken => "person-tokens",
            Self::WebhookSecret => "webhook-secrets",
            Self::StoreUrl => "stores",
        };
        let hash = secret::hash(data.as_os_str().as_encoded_bytes());
        state.join(folder).join(&hash[..16])
    }
}

/// Renames the files of a data folder that has moved, and records where it is now. A server calls
/// this as it starts.
pub(super) fn follow_data_folder(folders: &Folders) -> Result<(), Failure> {
    folders.explain_data_error(discovery::create_folder(&folders.data))?;
    let data = real_path(folders);
    if let Some(old) = moved_from(folders)
        && let Err(cause) = rename_all(&old, &data)
    {
        // The old path stays on record, so the files are still found under their old names.
        tracing::warn!(
            "the data folder has moved, and its files in the state folder cannot follow: {cause}"
        );
        return Ok(());
    }
    if let Some(text) = data.to_str()
        && recorded_path(folders).as_ref() != Some(&data)
    {
        folders.explain_data_error(private_fs::write(&path_record(folders), text.as_bytes()))?;
    }
    Ok(())
}

fn rename_all(old: &Path, new: &Path) -> io::Result<()> {
    let Some(state) = user_id::state_dir() else {
        return Ok(());
    };
    for file in StateFile::ALL {
        let from = file.path_for(&state, old);
        if from.exists() {
            // Another server that is starting may be quicker.
            if_present(fs::rename(from, file.path_for(&state, new)))?;
        }
    }
    Ok(())
}

/// Where the data folder was when its last server started, if it has moved since.
fn moved_from(folders: &Folders) -> Option<PathBuf> {
    let old = recorded_path(folders)?;
    let is_link_to_here =
        dunce::canonicalize(&old).is_ok_and(|target| target != old && target == real_path(folders));
    let is_gone = old.try_exists().is_ok_and(|exists| !exists);
    (is_gone || is_link_to_here).then_some(old)
}

/// The data folder's path, with symbolic links resolved.
fn real_path(folders: &Folders) -> PathBuf {
    dunce::canonicalize(&folders.data).unwrap_or_else(|_| folders.data.clone())
}

fn path_record(folders: &Folders) -> PathBuf {
    discovery::folder(&folders.data).join("path")
}

fn recorded_path(folders: &Folders) -> Option<PathBuf> {
    fs::read_to_string(path_record(folders))
        .ok()
        .map(PathBuf::from)
}
