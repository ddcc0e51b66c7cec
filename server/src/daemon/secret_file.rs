//! Keeps one secret, such as a token or a database's URL, in a file that only its owner can read.

use std::path::Path;
use std::{fs, io};

use super::failure::{Context, Failure};
use crate::util::private_fs;

/// Returns `None` if the file is missing or blank.
pub(super) fn read(path: &Path) -> Result<Option<String>, Failure> {
    let text = private_fs::if_present(fs::read_to_string(path))
        .context(format!("cannot read {}", path.display()))?;
    Ok(text.as_deref().and_then(trimmed))
}

pub(super) fn save(path: &Path, secret: &str) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        private_fs::create_dir(folder)?;
    }
    private_fs::write(path, format!("{secret}\n").as_bytes())
}

/// Returns `None` for blank text.
pub(super) fn trimmed(text: &str) -> Option<String> {
    match text.trim() {
        "" => None,
        text => Some(text.into()),
    }
}
