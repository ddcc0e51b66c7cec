//! Creates files and folders that only their owner can read, and that survive a power cut.
//! It also locks files, so that only one process uses them.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use fs4::{FileExt, TryLockError};
use tempfile::NamedTempFile;

/// Creates a private folder that git ignores. A folder that already holds files is left as it is,
/// since it may be one of the user's own.
pub(crate) fn create_data_dir(dir: &Path) -> io::Result<()> {
    fs::create_dir_all(dir)?;
    if fs::read_dir(dir)?.next().is_some() {
        return Ok(());
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let owner_only = fs::metadata(dir)?.permissions().mode() & 0o700;
        fs::set_permissions(dir, fs::Permissions::from_mode(owner_only))?;
    }
    fs::write(dir.join(".gitignore"), "*\n")?;
    // The folder and its parent (`.boring`) may both be new.
    for ancestor in dir.ancestors().skip(1).take(2) {
        match sync_dir(ancestor) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {}
            result => result?,
        }
    }
    Ok(())
}

/// Creates a private folder and its missing parents.
pub(crate) fn create_dir(dir: &Path) -> io::Result<()> {
    if dir.is_dir() {
        return Ok(());
    }
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(dir)?;
    sync_dir(parent(dir))
}

/// Replaces the file at `path`, so that a reader or a crash sees the old bytes or the new.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_with(path, |file| file.write_all(bytes))
}

/// Like [`write`], with the content written by `fill`.
pub(crate) fn write_with(
    path: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    write_temporary(path, fill)?.persist(path)?;
    sync_dir(parent(path))
}

/// Creates the file whole, or returns false and changes nothing if it exists.
pub(crate) fn write_new(path: &Path, bytes: &[u8]) -> io::Result<bool> {
    match write_temporary(path, |file| file.write_all(bytes))?.persist_noclobber(path) {
        Ok(_) => sync_dir(parent(path)).map(|()| true),
        Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(failure) => Err(failure.error),
    }
}

/// Turns "not found" into `None`.
pub(crate) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

/// Opens a file for appending, creating it if need be.
pub(crate) fn open_or_create(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).append(true).create(true).open(path)
}

/// Excludes other processes until it is dropped.
pub(crate) struct Lock(File);

impl Drop for Lock {
    /// Closing the file is not enough: a child process that another thread is just starting shares
    /// the open file, and its lock.
    fn drop(&mut self) {
        let _ = FileExt::unlock(&self.0);
    }
}

/// Locks the file at `path`. Returns `None` if it is already locked.
pub(crate) fn try_lock(path: &Path) -> io::Result<Option<Lock>> {
    let file = open_or_create(path)?;
    match FileExt::try_lock(&file) {
        Ok(()) => Ok(Some(Lock(file))),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Writes and syncs a temporary file next to `path`.
fn write_temporary(
    path: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::new_in(parent(path))?;
    fill(file.as_file_mut())?;
    file.as_file().sync_all()?;
    Ok(file)
}

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Makes a create, rename or removal in `dir` durable. Only Unix can sync a folder.
pub(crate) fn sync_dir(dir: &Path) -> io::Result<()> {
    if !cfg!(unix) {
        return Ok(());
    }
    // The parent of a bare file name is the empty path.
    let dir = if dir == "" { Path::new(".") } else { dir };
    File::open(dir)?.sync_all()
}
