//! The anonymous user id: random, made on first use, and kept in the user's state folder.

use std::path::{Path, PathBuf};
use std::{fs, io};

use etcetera::BaseStrategy;
use uuid::Uuid;

use crate::util::private_fs;

/// This program's part of the user's state folder, if there is a home folder.
pub(crate) fn state_dir() -> Option<PathBuf> {
    let folders = etcetera::choose_base_strategy().ok()?;
    Some(
        folders
            .state_dir()
            .unwrap_or_else(|| folders.data_dir())
            .join("ask-user"),
    )
}

/// Where it cannot be kept, the id lasts only as long as the process: feedback must still be taken.
pub(crate) async fn find_or_create(folder: Option<PathBuf>) -> String {
    let fresh = Uuid::new_v4();
    let keep = move || {
        keep(
            &folder
                .or_else(state_dir)
                .ok_or(io::Error::other("there is no home folder"))?,
            fresh,
        )
    };
    let kept = tokio::task::spawn_blocking(keep)
        .await
        .unwrap_or_else(|failure| Err(failure.into()));
    kept.inspect_err(|cause| tracing::warn!("cannot keep the anonymous user id: {cause}"))
        .unwrap_or(fresh)
        .to_string()
}

fn keep(folder: &Path, fresh: Uuid) -> io::Result<Uuid> {
    let (path, line) = (folder.join("user-id"), format!("{fresh}\n"));
    private_fs::create_dir(folder)?;
    private_fs::write_new(&path, line.as_bytes())?;
    // Anything else in the file would be shared as if it were anonymous.
    match Uuid::try_parse_ascii(fs::read(&path)?.trim_ascii()) {
        Ok(kept) => Ok(kept),
        Err(_) => private_fs::write(&path, line.as_bytes()).map(|()| fresh),
    }
}
