//! Remembers which records do not exist. Every ask looks for one that is rarely there, and the hop
//! to a thread that may wait for the disk would be much of its time.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

/// With more than this, all are forgotten.
const MAX_PATHS: usize = 1_024;

#[derive(Default)]
pub(super) struct MissingRecords(Mutex<State>);

#[derive(Default)]
struct State {
    paths: HashSet<PathBuf>,
    writes_started: u64,
    writes_finished: u64,
}

impl MissingRecords {
    pub fn contains(&self, path: &Path) -> bool {
        self.0.lock().paths.contains(path)
    }

    /// Runs `read`, and remembers if it finds nothing.
    pub fn read<T>(
        &self,
        path: &Path,
        read: impl FnOnce() -> io::Result<Option<T>>,
    ) -> io::Result<Option<T>> {
        let finished_before = self.0.lock().writes_finished;
        let found = read()?;
        let mut state = self.0.lock();
        // A write that ran during the read may have created the record since.
        if found.is_none() && state.writes_started == finished_before {
            if state.paths.len() >= MAX_PATHS {
                state.paths.clear();
            }
            state.paths.insert(path.into());
        }
        Ok(found)
    }

    /// Runs `write`, which may create the record.
    pub fn write(&self, path: &Path, write: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        let mut state = self.0.lock();
        state.writes_started += 1;
        state.paths.remove(path);
        drop(state);
        let result = write();
        self.0.lock().writes_finished += 1;
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn nothing() -> io::Result<Option<()>> {
        Ok(None)
    }

    #[test]
    fn a_missing_record_is_remembered_until_it_is_written() {
        let missing = MissingRecords::default();
        let path = Path::new("a");
        missing.read(path, nothing).unwrap();
        assert!(missing.contains(path));
        missing.write(path, || Ok(())).unwrap();
        assert!(!missing.contains(path));
    }

    #[test]
    fn a_read_that_a_write_overtakes_is_not_remembered() {
        let missing = MissingRecords::default();
        let path = Path::new("a");
        let overtaken = || missing.write(path, || Ok(())).and(nothing());
        missing.read(path, overtaken).unwrap();
        assert!(!missing.contains(path));
    }

    #[test]
    fn a_read_during_a_write_is_not_remembered() {
        let missing = MissingRecords::default();
        let path = Path::new("a");
        let slow_write = || missing.read(path, nothing).map(drop);
        missing.write(path, slow_write).unwrap();
        assert!(!missing.contains(path));
    }
}
