//! Reads and writes through an open folder of the workspace, so that no link can redirect it.
//!
//! A path is checked before it is used, and a folder in it could be swapped for a link in between.
//! So each folder is opened from its parent's handle, and a link is refused wherever it is met.

use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::ambient_authority;
use cap_std::fs::{Dir, DirBuilder, OpenOptions};
use uuid::Uuid;

/// Who may read a new file or folder.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    /// Whoever the umask allows.
    Default,
    OwnerOnly,
}

pub(super) struct Folder {
    dir: Dir,
    /// Where it was when it was opened. Never used to reach it.
    path: PathBuf,
}

impl Folder {
    /// Never creates the root: that would put files where nobody looks for them.
    pub fn open_root(root: &Path) -> io::Result<Self> {
        if !root.is_dir() {
            let message = format!(
                "The workspace {} has been moved or deleted.",
                root.display()
            );
            return Err(io::Error::new(io::ErrorKind::NotFound, message));
        }
        Ok(Self {
            dir: Dir::open_ambient_dir(root, ambient_authority())?,
            path: root.into(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Opens the folder at `path` below this one. An empty path is this folder.
    pub fn open(mut self, path: &str) -> io::Result<Self> {
        for name in path.split_terminator('/') {
            self = self.open_child(name)?;
        }
        Ok(self)
    }

    /// Like `open`, but creates the folders that are missing.
    pub fn create(mut self, path: &str, access: Access) -> io::Result<Self> {
        #[cfg_attr(not(unix), expect(unused_mut))]
        let mut builder = DirBuilder::new();
        if access == Access::OwnerOnly {
            #[cfg(unix)]
            cap_std::fs::DirBuilderExt::mode(&mut builder, 0o700);
        }
        for name in path.split_terminator('/') {
            match self.dir.create_dir_with(name, &builder) {
                Ok(()) => self.sync(),
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error),
            }
            self = self.open_child(name)?;
        }
        Ok(self)
    }

    pub fn open_child(&self, name: impl AsRef<Path>) -> io::Result<Self> {
        let name = name.as_ref();
        let opened = self.dir.open_dir_nofollow(name);
        Ok(Self {
            dir: opened.map_err(|error| self.explain_link(name, error))?,
            path: self.path.join(name),
        })
    }

    pub fn open_file(&self, name: &str) -> io::Result<File> {
        let mut options = OpenOptions::new();
        options.read(true).follow(FollowSymlinks::No);
        match self.dir.open_with(name, &options) {
            Ok(file) => Ok(file.into_std()),
            Err(error) => Err(self.explain_link(name, error)),
        }
    }

    /// Like `open_file`, but refuses a named pipe or a device, and never waits for one.
    pub fn open_regular_file(&self, name: &OsStr) -> io::Result<File> {
        let mut options = OpenOptions::new();
        options.read(true).follow(FollowSymlinks::No).nonblock(true);
        let file = self.dir.open_with(name, &options)?.into_std();
        if !file.metadata()?.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        Ok(file)
    }

    /// Describes a link itself, and not what it leads to.
    pub fn metadata(&self, name: &OsStr) -> io::Result<cap_std::fs::Metadata> {
        self.dir.symlink_metadata(name)
    }

    pub fn link_target(&self, name: &OsStr) -> io::Result<PathBuf> {
        self.dir.read_link_contents(name)
    }

    /// The system's error for a link that was not followed does not say so.
    fn explain_link(&self, name: impl AsRef<Path>, error: io::Error) -> io::Error {
        let name = name.as_ref();
        match self.dir.symlink_metadata(name) {
            Ok(entry) if entry.is_symlink() => {
                io::Error::other(format!("{} is a link", self.path.join(name).display()))
            }
            _ => error,
        }
    }

    /// Hides a new data folder from git and from other users. One that holds files is left alone.
    pub fn make_private_if_empty(&self) -> io::Result<()> {
        if self.dir.entries()?.next().is_some() {
            return Ok(());
        }
        #[cfg(unix)]
        {
            use cap_std::fs::{Permissions, PermissionsExt};
            let owner_only = self.dir.dir_metadata()?.permissions().mode() & 0o700;
            let permissions = Permissions::from_mode(owner_only);
            self.dir.open(".")?.set_permissions(permissions)?;
        }
        self.stage(b"*\n", Access::Default)?.replace(".gitignore")
    }

    /// Writes `bytes` to a temporary file in this folder.
    pub fn stage(&self, bytes: &[u8], access: Access) -> io::Result<StagedFile<'_>> {
        let name = format!(".tmp{}", Uuid::new_v4().simple());
        let file = self.create_file(&name, access).map_err(|error| {
            let message = format!("{error} at path {:?}", self.path.join(&name));
            io::Error::new(error.kind(), message)
        })?;
        let mut staged = StagedFile {
            folder: self,
            name,
            file,
        };
        staged.file.write_all(bytes)?;
        Ok(staged)
    }

    fn create_file(&self, name: &str, access: Access) -> io::Result<File> {
        let mut options = OpenOptions::new();
        options.write(true).create_new(true);
        if access == Access::OwnerOnly {
            #[cfg(unix)]
            cap_std::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        Ok(self.dir.open_with(name, &options)?.into_std())
    }

    /// Makes a change to the folder's entries durable, which only Unix can. A failure is only
    /// logged: the change has been made, so it must not be reported as one that was not.
    fn sync(&self) {
        if cfg!(unix)
            && let Err(error) = self.dir.open(".").and_then(|folder| folder.sync_all())
        {
            tracing::warn!("cannot sync {}: {error}", self.path.display());
        }
    }
}

/// A complete file under a temporary name, which is removed when this is dropped.
pub(super) struct StagedFile<'a> {
    folder: &'a Folder,
    name: String,
    file: File,
}

impl StagedFile<'_> {
    /// Gives it the owner and the permissions of another file.
    pub fn copy_permissions(&self, other: &Metadata) -> io::Result<()> {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away. Anyone else becomes its owner.
            let _ = fchown(&self.file, Some(other.uid()), Some(other.gid()));
        }
        self.file.set_permissions(other.permissions())
    }

    /// Renames it to `name` atomically, in place of any file there.
    pub fn replace(&self, name: &str) -> io::Result<()> {
        let dir = &self.folder.dir;
        self.file.sync_all()?;
        dir.rename(&self.name, dir, name)?;
        self.folder.sync();
        Ok(())
    }

    /// Like `replace`, but fails with `AlreadyExists` if the name is taken.
    pub fn save_as_new(&self, name: &str) -> io::Result<()> {
        let dir = &self.folder.dir;
        self.file.sync_all()?;
        if dir.hard_link(&self.name, dir, name).is_ok() {
            let _ = dir.remove_file(&self.name);
            self.folder.sync();
            return Ok(());
        }
        // Some file systems have no hard links. There, an empty file reserves the name.
        self.folder.create_file(name, Access::OwnerOnly)?;
        self.replace(name)
    }
}

impl Drop for StagedFile<'_> {
    fn drop(&mut self) {
        let _ = self.folder.dir.remove_file(&self.name);
    }
}
