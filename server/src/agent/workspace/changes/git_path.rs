//! A path as git prints it: any bytes, with `/` between its parts.

use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;

/// From the workspace's root.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct GitPath(pub Vec<u8>);

impl GitPath {
    pub fn to_path_buf(&self) -> PathBuf {
        os_string(&self.0).into()
    }
}

/// A byte that is not UTF-8 is written as in `\xff`, so that two such names stay apart.
impl fmt::Display for GitPath {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for chunk in self.0.utf8_chunks() {
            formatter.write_str(chunk.valid())?;
            for byte in chunk.invalid() {
                write!(formatter, "\\x{byte:02x}")?;
            }
        }
        Ok(())
    }
}

#[cfg(unix)]
pub(super) fn os_string(bytes: &[u8]) -> OsString {
    std::os::unix::ffi::OsStringExt::from_vec(bytes.into())
}

/// On other systems, git prints UTF-8.
#[cfg(not(unix))]
pub(super) fn os_string(bytes: &[u8]) -> OsString {
    String::from_utf8_lossy(bytes).into_owned().into()
}
