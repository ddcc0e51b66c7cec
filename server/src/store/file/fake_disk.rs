//! A disk in memory, for tests. It can fail on demand, and lose unsynced data in a power cut.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use parking_lot::{Mutex, MutexGuard};

use super::BACKGROUND_THREAD;
use super::disk::{Disk, DiskFile};

#[derive(Clone, Default)]
pub struct FakeDisk {
    state: Arc<Mutex<State>>,
    /// While this is set, the background thread stops before each operation that changes the disk.
    stops: Arc<Mutex<Option<mpsc::Sender<Stop>>>>,
}

/// The background thread stands still until this is dropped.
pub struct Stop {
    pub operation: &'static str,
    _resume: mpsc::Sender<()>,
}

/// For each path, the file's position in `files`, or `None` for a folder.
type Names = BTreeMap<PathBuf, Option<usize>>;

#[derive(Clone, Default)]
pub struct State {
    files: Vec<Bytes>,
    names: Names,
    synced_names: Names,
    /// The kind of each operation that was attempted, in order.
    pub operations: Vec<&'static str>,
    /// The positions in `operations` of those that are to fail.
    pub failing_operations: std::ops::Range<usize>,
    /// How many more bytes fit.
    pub room: Option<usize>,
    /// A file that cannot be replaced, as on Windows while another program has it open.
    pub in_use_elsewhere: Option<PathBuf>,
}

#[derive(Clone, Default)]
struct Bytes {
    written: Vec<u8>,
    synced: Vec<u8>,
}

/// Which unsynced changes reached the disk before a power cut.
#[derive(Debug, Clone, Copy)]
pub enum Flushed {
    Nothing,
    /// Files were created, renamed and removed, but none of their new bytes arrived.
    FolderEntries,
    HalfTheBytes,
    Everything,
}

impl Flushed {
    pub const ALL: [Self; 4] = [
        Self::Nothing,
        Self::FolderEntries,
        Self::HalfTheBytes,
        Self::Everything,
    ];
}

impl State {
    /// Records an operation, and fails it if it is one of `failing_operations`.
    fn attempt(&mut self, kind: &'static str) -> io::Result<()> {
        self.operations.push(kind);
        if self
            .failing_operations
            .contains(&(self.operations.len() - 1))
        {
            Err(io::Error::other("bad sector"))
        } else {
            Ok(())
        }
    }
}

impl FakeDisk {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    /// Dropping the receiver lets the background thread run freely again.
    pub fn stop_background_thread(&self) -> mpsc::Receiver<Stop> {
        let (sender, receiver) = mpsc::channel();
        *self.stops.lock() = Some(sender);
        receiver
    }

    /// The state, once `operation` may begin.
    fn begin(&self, operation: &'static str) -> MutexGuard<'_, State> {
        let stops = self.stops.lock().clone();
        if let Some(stops) = stops
            && std::thread::current().name() == Some(BACKGROUND_THREAD)
        {
            let (_resume, resumed) = mpsc::channel();
            drop(stops.send(Stop { operation, _resume }));
            let _ = resumed.recv();
        }
        self.state()
    }

    pub fn after_power_cut(&self, flushed: Flushed) -> Self {
        let state = self.state();
        let keep = |Bytes { written, synced }: &Bytes| match flushed {
            Flushed::Everything => written.clone(),
            Flushed::HalfTheBytes if written.starts_with(synced) => {
                written[..written.len().midpoint(synced.len())].into()
            }
            _ => synced.clone(),
        };
        let files = state
            .files
            .iter()
            .map(keep)
            .map(|kept| Bytes {
                written: kept.clone(),
                synced: kept,
            })
            .collect();
        let known = if matches!(flushed, Flushed::FolderEntries | Flushed::Everything) {
            &state.names
        } else {
            &state.synced_names
        };
        // A file is lost with any folder above it.
        let mut names = known.clone();
        names.retain(|path, _| {
            path.ancestors()
                .all(|folder| folder.parent().is_none() || known.contains_key(folder))
        });
        let disk = Self::default();
        *disk.state() = State {
            files,
            synced_names: names.clone(),
            names,
            ..State::default()
        };
        disk
    }

    pub fn holds(&self, text: &str) -> bool {
        let state = self.state();
        state
            .names
            .values()
            .flatten()
            .any(|file| String::from_utf8_lossy(&state.files[*file].written).contains(text))
    }
}

impl Disk for FakeDisk {
    fn open(&self, path: &Path) -> io::Result<Arc<dyn DiskFile>> {
        let number = self
            .state()
            .names
            .get(path)
            .copied()
            .flatten()
            .ok_or(ErrorKind::NotFound)?;
        Ok(Arc::new(FakeFile {
            disk: self.clone(),
            number,
        }))
    }

    fn create(&self, path: &Path) -> io::Result<Arc<dyn DiskFile>> {
        let mut state = self.begin("create");
        state.attempt("create")?;
        let number = state.files.len();
        state.files.push(Bytes::default());
        state.names.insert(path.into(), Some(number));
        Ok(Arc::new(FakeFile {
            disk: self.clone(),
            number,
        }))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let mut state = self.begin("rename");
        state.attempt("rename")?;
        if state.in_use_elsewhere.as_deref() == Some(to) {
            return Err(ErrorKind::PermissionDenied.into());
        }
        let file = state.names.remove(from).unwrap();
        state.names.insert(to.into(), file);
        Ok(())
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        let mut state = self.begin("remove");
        state.names.get(path).ok_or(ErrorKind::NotFound)?;
        state.attempt("remove")?;
        state.names.remove(path);
        Ok(())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let state = self.state();
        let inside = state
            .names
            .keys()
            .filter(|path| path.parent() == Some(folder));
        Ok(inside
            .map(|path| path.file_name().unwrap().to_string_lossy().into())
            .collect())
    }

    fn create_folder(&self, folder: &Path) -> io::Result<()> {
        let mut state = self.state();
        state.attempt("create")?;
        state.names.insert(folder.into(), None);
        Ok(())
    }

    fn sync_folder(&self, folder: &Path) -> io::Result<()> {
        let state = &mut *self.begin("sync folder");
        state.attempt("sync folder")?;
        state
            .synced_names
            .retain(|path, _| path.parent() != Some(folder));
        for (path, file) in &state.names {
            if path.parent() == Some(folder) {
                state.synced_names.insert(path.clone(), *file);
            }
        }
        Ok(())
    }
}

struct FakeFile {
    disk: FakeDisk,
    number: usize,
}

impl DiskFile for FakeFile {
    fn length(&self) -> io::Result<u64> {
        Ok(self.disk.state().files[self.number].written.len() as u64)
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.disk.state().files[self.number]
            .written
            .get(offset as usize..)
            .unwrap_or_default()
            .read(buffer)
    }

    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        let mut state = self.disk.begin("write");
        let result = state.attempt("write");
        // A failing write gets halfway.
        let attempted = match result {
            Ok(()) => bytes.len(),
            Err(_) => bytes.len() / 2,
        };
        let count = attempted.min(state.room.unwrap_or(usize::MAX));
        state.room = state.room.map(|room| room - count);
        let written = &mut state.files[self.number].written;
        let end = offset as usize + count;
        written.resize(written.len().max(end), 0);
        written[offset as usize..end].copy_from_slice(&bytes[..count]);
        result?;
        if count < bytes.len() {
            return Err(ErrorKind::StorageFull.into());
        }
        Ok(())
    }

    fn truncate(&self, length: u64) -> io::Result<()> {
        let mut state = self.disk.state();
        state.attempt("truncate")?;
        state.files[self.number].written.truncate(length as usize);
        Ok(())
    }

    fn sync(&self) -> io::Result<()> {
        let mut state = self.disk.begin("sync");
        state.attempt("sync")?;
        let file = &mut state.files[self.number];
        file.synced.clone_from(&file.written);
        Ok(())
    }
}
