//! Tells whether a file under a filter, such as Git LFS or git-crypt, is unchanged, without
//! running the filter.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use super::ChangesError;
use super::git::Git;
use super::git_path::GitPath;
use super::working_file::WorkingFile;

/// The lines that `git ls-files --debug` prints after each path.
const DEBUG_LINES: usize = 5;

/// What the index recorded of each file when it was last staged or checked out.
///
/// Git distrusts the record of a file that was written in the same second as the index, and runs
/// the filter to be sure. Here the nanoseconds decide.
pub(super) struct IndexRecords(BTreeMap<GitPath, Record>);

struct Record {
    id: String,
    /// The times and the size, as git prints them.
    details: String,
}

impl IndexRecords {
    pub fn read(git: &Git) -> Result<Self, ChangesError> {
        let output = git.run(&["ls-files", "-z", "--stage", "--debug"], Vec::new())?;
        let mut records = BTreeMap::new();
        let mut rest = &output[..];
        while let Some((path, record)) = parse_next(&mut rest) {
            records.insert(path, record);
        }
        Ok(Self(records))
    }

    /// The id that the index holds for `path`, if the file has not been written since.
    pub fn id_if_untouched(&self, path: &GitPath, file: &WorkingFile) -> Option<&str> {
        let record = self.0.get(path)?;
        let (seconds, nanoseconds) = file.modified_at();
        let time = format!("mtime: {seconds}:{nanoseconds}\n");
        // The index keeps only 32 bits of the size.
        let size = format!("size: {}\t", file.metadata.len() as u32);
        let is_untouched = record.details.contains(&time) && record.details.contains(&size);
        is_untouched.then_some(&record.id)
    }
}

/// A record is `MODE ID STAGE`, a tab, the path, a NUL and the lines of details.
fn parse_next(rest: &mut &[u8]) -> Option<(GitPath, Record)> {
    let header = String::from_utf8_lossy(take_until(rest, b'\t')?);
    let id = header.split(' ').nth(1)?.to_owned();
    let path = GitPath(take_until(rest, 0)?.into());
    let mut details = String::new();
    for _ in 0..DEBUG_LINES {
        details.push_str(&String::from_utf8_lossy(take_until(rest, b'\n')?));
        details.push('\n');
    }
    Some((path, Record { id, details }))
}

fn take_until<'a>(rest: &mut &'a [u8], end: u8) -> Option<&'a [u8]> {
    let position = rest.iter().position(|byte| *byte == end)?;
    let taken = &rest[..position];
    *rest = &rest[position + 1..];
    Some(taken)
}

/// Whether `stored` is the small text that Git LFS keeps in place of `content`.
pub(super) fn is_lfs_pointer_to(stored: &[u8], content: &[u8]) -> bool {
    if !stored.starts_with(b"version https://git-lfs.github.com/spec/") {
        return false;
    }
    let line = format!("\noid sha256:{}\n", hex::encode(Sha256::digest(content)));
    String::from_utf8_lossy(stored).contains(&line)
}
