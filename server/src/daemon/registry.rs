//! Lists this user's background servers, and asks them to stop.
//!
//! Each server has a file in the state folder that names its data folder. It is asked to stop
//! through a file too, since each may have been given another token.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::discovery;
use crate::telemetry::user_id;
use crate::util::private_fs::{self, if_present};
use crate::util::secret;

fn folder() -> Option<PathBuf> {
    Some(user_id::state_dir()?.join("servers"))
}

fn stop_request(data: &Path) -> PathBuf {
    discovery::folder(data).join("stop")
}

/// This server's file in the registry, which is removed when this is dropped.
pub(super) struct Entry {
    path: PathBuf,
    stop_request: PathBuf,
}

impl Entry {
    pub fn add(data: &Path) -> io::Result<Self> {
        let folder = folder().ok_or_else(|| io::Error::other("there is no home folder"))?;
        let data = dunce::canonicalize(data)?;
        let text = data
            .to_str()
            .ok_or_else(|| io::Error::other("the data folder's name is not UTF-8"))?;
        // A request that is still there was meant for the last server.
        if_present(fs::remove_file(stop_request(&data)))?;
        private_fs::create_dir(&folder)?;
        let path = folder.join(&secret::hash(text)[..16]);
        // It need not survive a power cut, since the server does not either.
        fs::write(&path, text)?;
        Ok(Self {
            path,
            stop_request: stop_request(&data),
        })
    }

    pub fn is_asked_to_stop(&self) -> bool {
        self.stop_request.exists()
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        // A file that stays is harmless: `running` checks each, and `add` removes the request.
        let _ = fs::remove_file(&self.path);
        let _ = fs::remove_file(&self.stop_request);
    }
}

/// The data folders of the background servers that run, sorted.
pub(crate) fn running() -> io::Result<Vec<PathBuf>> {
    let Some(folder) = folder() else {
        return Ok(Vec::new());
    };
    let mut found = Vec::new();
    for entry in if_present(fs::read_dir(folder))?.into_iter().flatten() {
        let Some(data) = if_present(fs::read_to_string(entry?.path()))? else {
            continue;
        };
        // The file is empty while it is being written.
        if !data.is_empty()
            && let Ok(Some(server)) = discovery::running_server(Path::new(&data))
            && server.background
        {
            found.push(data.into());
        }
    }
    found.sort();
    Ok(found)
}

pub(crate) fn ask_to_stop(data: &Path) -> io::Result<()> {
    fs::write(stop_request(data), "")
}
