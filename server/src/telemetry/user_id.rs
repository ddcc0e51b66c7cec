//! The anonymous user id: random, made on first use, and kept in the user's state folder.

use std::path::{Path, PathBuf};
use std::{fs, io};

use etcetera::BaseStrategy;
use uuid::Uuid;

use crate::util::private_fs;

/// This program's part of the user's state folder, if there is a home folder.
pub(crate) fn state_dir() -> Option<PathBuf> {
    let folders = etcetera::choose_base_strategy().ok()?;
    let root = folders.state_dir().unwrap_or_else(|| folders.data_dir());
    Some(root.join("ask-user"))
}

/// If the id cannot be saved, it lasts as long as the process, because feedback must still work.
pub(super) async fn find_or_create(folder: Option<PathBuf>) -> String {
    let new_id = Uuid::new_v4();
    let work = move || match folder.or_else(state_dir) {
        Some(folder) => read_or_save(&folder, new_id),
        None => Err(io::Error::other("there is no home folder")),
    };
    let result = tokio::task::spawn_blocking(work).await;
    match result.map_err(io::Error::from).flatten() {
        Ok(id) => id.to_string(),
        Err(cause) => {
            tracing::warn!("cannot keep the anonymous user id: {cause}");
            new_id.to_string()
        }
    }
}

fn read_or_save(folder: &Path, new_id: Uuid) -> io::Result<Uuid> {
    let path = folder.join("user-id");
    let line = format!("{new_id}\n");
    private_fs::create_dir(folder)?;
    private_fs::write_new(&path, line.as_bytes())?;
    if let Ok(saved) = Uuid::try_parse_ascii(fs::read(&path)?.trim_ascii()) {
        return Ok(saved);
    }
    // Any other text in the file would be shared as if it were anonymous.
    private_fs::write(&path, line.as_bytes())?;
    Ok(new_id)
}
