//! How clients find the server of a data folder.
//!
//! A server writes `server.json` and only then locks `server.lock`. The lock dies with the process, so a client
//! that finds it held knows that the address is current, and never sends a token to a port's next owner.

use std::fs::{self, File, Metadata};
use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use fs4::{FileExt, TryLockError};
use serde::{Deserialize, Serialize};

use crate::util::private_fs::{self, if_present};

pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");
const ANNOUNCEMENT: &str = "server.json";
const LOCK: &str = "server.lock";
const PORT: &str = "port";

/// Holds what belongs to the running process, apart from the store and from any files of the user's.
pub(crate) fn folder(data: &Path) -> PathBuf {
    data.join("local-server")
}

/// `None` if another process has it. Whoever holds this may start a server, or open the store for a moment.
pub(crate) fn try_lock_start(data: &Path) -> io::Result<Option<private_fs::Lock>> {
    private_fs::try_lock(&create_folder(data)?.join("start.lock"))
}

/// The data folder comes first, since only an empty one is made private.
pub(crate) fn create_folder(data: &Path) -> io::Result<PathBuf> {
    let folder = folder(data);
    private_fs::create_data_dir(data)?;
    private_fs::create_data_dir(&folder)?;
    Ok(folder)
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ServerInfo {
    /// Where to connect from this machine.
    pub address: SocketAddr,
    pub base_path: String,
    pub pid: u32,
    pub background: bool,
    /// The first release announced none.
    #[serde(default)]
    pub version: Option<String>,
    /// The database, if it does not use the file store.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub store: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub public_url: Option<String>,
}

impl ServerInfo {
    /// What to tell the user if the server is not of this program's version. Each version can use the other.
    pub fn version_notice(&self) -> Option<String> {
        let theirs = self
            .version
            .as_ref()
            .map_or("an earlier version".into(), |version| {
                format!("version {version}")
            });
        (self.version.as_deref() != Some(VERSION)).then(|| {
            format!("The running server is {theirs}, and this command is version {VERSION}. To replace it, run `ask-user stop`: pending questions are kept.")
        })
    }

    pub fn url(&self) -> String {
        format!("http://{}{}", self.address, self.base_path)
    }
}

pub(crate) enum ServerState {
    Running(ServerInfo),
    /// It died without taking its announcement down.
    Crashed(ServerInfo),
    Nothing,
}

pub(crate) fn is_running(data: &Path) -> io::Result<bool> {
    match if_present(File::open(folder(data).join(LOCK)))?
        .map(|file| FileExt::try_lock_shared(&file))
    {
        Some(Err(TryLockError::WouldBlock)) => Ok(true),
        Some(Err(TryLockError::Error(error))) => Err(error),
        Some(Ok(())) | None => Ok(false),
    }
}

pub(crate) fn server_state(data: &Path) -> io::Result<ServerState> {
    let is_running = is_running(data)?;
    let announced = if_present(fs::read(folder(data).join(ANNOUNCEMENT)))?
        .and_then(|json| serde_json::from_slice(&json).ok());
    Ok(announced.map_or(
        ServerState::Nothing,
        if is_running {
            ServerState::Running
        } else {
            ServerState::Crashed
        },
    ))
}

pub(crate) fn running_server(data: &Path) -> io::Result<Option<ServerInfo>> {
    Ok(if let ServerState::Running(server) = server_state(data)? {
        Some(server)
    } else {
        None
    })
}

/// Takes the announcement down when it is dropped.
pub(crate) struct Registration {
    path: PathBuf,
    json: Vec<u8>,
    /// Identifies the file that this server has locked.
    locked: Metadata,
}

pub(crate) fn register(data: &Path, announcement: &ServerInfo) -> io::Result<Registration> {
    let folder = create_folder(data)?;
    private_fs::write(
        &folder.join(PORT),
        format!("{}\n", announcement.address.port()).as_bytes(),
    )?;
    let (path, json) = (folder.join(ANNOUNCEMENT), serde_json::to_vec(announcement)?);
    private_fs::write(&path, &json)?;
    let lock = private_fs::open_or_create(&folder.join(LOCK))?;
    // Waits only for a client's glance, or for the last server to finish leaving.
    FileExt::lock(&lock)?;
    let locked = lock.metadata()?;
    // Held until the process ends, so that whoever sees it go can start the next server at once.
    std::mem::forget(lock);
    Ok(Registration { path, json, locked })
}

impl Registration {
    /// Whether the announcement or the lock has been deleted, moved or replaced, which leaves no client able to find
    /// this server or to stop it. `git stash --all` and `pop` put back the same bytes, but in files that nobody has locked.
    pub fn is_lost(&self) -> bool {
        let announcement = if_present(fs::read(&self.path));
        let lock = if_present(fs::metadata(self.path.with_file_name(LOCK)));
        announcement.is_ok_and(|found| found.as_ref() != Some(&self.json))
            || lock.is_ok_and(|found| found.is_none_or(|found| !is_same_file(&found, &self.locked)))
    }
}

#[cfg(unix)]
fn is_same_file(left: &Metadata, right: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    left.dev() == right.dev() && left.ino() == right.ino()
}

#[cfg(not(unix))]
fn is_same_file(left: &Metadata, right: &Metadata) -> bool {
    left.created().ok() == right.created().ok()
}

impl Drop for Registration {
    fn drop(&mut self) {
        if !self.is_lost() {
            // If it stays, it reads as a crash, which is harmless.
            let _ = fs::remove_file(&self.path);
        }
    }
}

pub(crate) fn remembered_port(data: &Path) -> Option<u16> {
    fs::read_to_string(folder(data).join(PORT))
        .ok()?
        .trim()
        .parse()
        .ok()
}
