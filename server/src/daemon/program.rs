//! Finds this program's file, in order to start it again.

use std::env;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub(crate) const NAME: &str = "ask-user";

/// On Linux this leads to the running program even after its file has been deleted.
const RUNNING_IMAGE: &str = "/proc/self/exe";

/// Where this program was when it started. `main` calls this first, since an upgrade can replace
/// the file at any time, and the system then no longer gives a usable path.
pub(crate) fn started_from() -> Option<&'static Path> {
    static PATH: OnceLock<Option<PathBuf>> = OnceLock::new();
    PATH.get_or_init(|| env::current_exe().ok()).as_deref()
}

/// The file to start. After an upgrade that is the new version, wherever it can be found.
pub(crate) fn executable_path() -> PathBuf {
    match started_from() {
        Some(path) if path.is_file() => path.into(),
        _ => find_on_path(NAME).unwrap_or_else(|| RUNNING_IMAGE.into()),
    }
}

/// Whether the command `ask-user` starts this same file.
pub(crate) fn is_on_path() -> bool {
    let real = |path: &Path| dunce::canonicalize(path).ok();
    let found = find_on_path(NAME).and_then(|path| real(&path));
    found.is_some() && found == started_from().and_then(real)
}

/// The full path to keep in a configuration. The one on the `PATH` may be a link that outlasts an
/// upgrade.
pub(crate) fn lasting_path() -> PathBuf {
    let on_path = find_on_path(NAME).filter(|_| is_on_path());
    on_path.unwrap_or_else(executable_path)
}

pub(crate) fn find_on_path(program: &str) -> Option<PathBuf> {
    let file_name = format!("{program}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?)
        // What a relative folder holds depends on where the agent is started.
        .filter(|folder| folder.is_absolute())
        .map(|folder| folder.join(&file_name))
        .find(|path| path.metadata().is_ok_and(|file| is_executable(&file)))
}

#[cfg(unix)]
fn is_executable(file: &Metadata) -> bool {
    use std::os::unix::fs::PermissionsExt;
    file.is_file() && file.permissions().mode() & 0o111 != 0
}

#[cfg(not(unix))]
fn is_executable(file: &Metadata) -> bool {
    file.is_file()
}
