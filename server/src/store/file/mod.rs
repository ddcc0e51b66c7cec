//! The default store: one append-only journal in a folder.

mod checkpoint;
mod disk;
#[cfg(test)]
mod fake_disk;
#[cfg(test)]
mod fault_tests;
mod folder;
mod index;
mod journal;
mod line;
mod reader;
mod records;
mod recovery;
#[cfg(feature = "cli")]
pub(crate) mod salvage;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::{fmt, io, thread};

use parking_lot::RwLock;
use tokio::sync::oneshot;

use self::disk::RealDisk;
use self::folder::Folder;
use self::index::{Found, Index};
use self::reader::Reader;
use self::writer::{Append, Job, Writer};
use super::{
    AskUserStore, Event, HintSender, Hints, NewEvent, Question, QuestionId, QuestionQuery, Session,
    SessionId, SessionQuery, StoreError, StoreResult, async_trait,
};
use crate::util::private_fs;

/// Why a [`FileAskUserStore`] did not open. Its journal is as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum OpenError {
    /// The folder or a file in it cannot be used.
    #[error("cannot write to {}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    /// Another store has the folder open.
    #[error("another ask-user server is already using the data folder {}", path.display())]
    InUse { path: PathBuf },
    /// Opening would have meant dropping acknowledged records.
    #[error("line {line} of {} cannot be read: {cause}. The file was not changed", path.display())]
    Damaged {
        path: PathBuf,
        line: usize,
        cause: String,
    },
    /// A later release wrote the journal.
    #[error(
        "{} has format version {version}, but this ask-user reads only version {}. Upgrade \
         ask-user",
        path.display(),
        line::VERSION
    )]
    NewerFormat { path: PathBuf, version: u64 },
}

/// Keeps everything in `journal.jsonl` and a few files beside it. One process at a time can open a
/// folder.
pub struct FileAskUserStore {
    folder: Arc<Folder>,
    contents: Arc<RwLock<Contents>>,
    /// An insert holds this alone, so that nothing creates its record between its check and its
    /// write. Puts share it.
    record_lock: Arc<RwLock<()>>,
    hints: HintSender,
    writer: Option<(mpsc::Sender<Job>, thread::JoinHandle<()>)>,
    _lock: Option<private_fs::Lock>,
}

/// An index, and the file that its spans point into.
struct Contents {
    index: Index,
    reader: Reader,
    /// Set once a failed append may have left lines that the index lacks, but a restart would find.
    may_be_incomplete: bool,
}

impl FileAskUserStore {
    /// Opens the store in `folder`, creating it if need be. Blocks while it reads the journal.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, OpenError> {
        let (folder, lock) = lock_folder(folder.as_ref())?;
        Self::start(folder, Some(lock))
    }

    fn start(folder: Folder, lock: Option<private_fs::Lock>) -> Result<Self, OpenError> {
        let folder = Arc::new(folder);
        let writer = Writer::new(folder.clone(), recovery::open(&folder)?);
        let contents = writer.contents.clone();
        let hints = writer.hints.clone();
        let (jobs, queue) = mpsc::channel();
        let thread = thread::Builder::new()
            .name("journal".into())
            .spawn(|| writer.run(queue))
            .map_err(|source| OpenError::Io {
                path: folder.root.clone(),
                source,
            })?;
        Ok(Self {
            folder,
            contents,
            record_lock: Arc::default(),
            hints,
            writer: Some((jobs, thread)),
            _lock: lock,
        })
    }

    /// Sends a job to the writer thread, and waits for its reply.
    async fn write<T>(
        &self,
        job: impl FnOnce(oneshot::Sender<StoreResult<T>>) -> Job,
    ) -> StoreResult<T> {
        let (reply, result) = oneshot::channel();
        if let Some((jobs, _)) = &self.writer {
            // A job that cannot be sent drops its reply, which is reported below.
            let _ = jobs.send(job(reply));
        }
        result
            .await
            .unwrap_or_else(|_| Err(StoreError::unavailable("the journal's writer has stopped")))
    }

    /// Searches the index. The reader that comes with the result is for the same journal file.
    fn find<T>(&self, search: impl FnOnce(&Index) -> T) -> (T, Reader) {
        let contents = self.contents.read();
        (search(&contents.index), contents.reader.clone())
    }

    async fn read_questions(
        &self,
        search: impl FnOnce(&Index) -> Vec<Found>,
    ) -> StoreResult<Vec<Question>> {
        let (found, reader) = self.find(search);
        let is_in_memory = found
            .iter()
            .all(|found| matches!(found, Found::InMemory(_)));
        let read = move || reader.questions(found);
        if is_in_memory {
            read().map_err(StoreError::unavailable)
        } else {
            blocking(read).await
        }
    }
}

#[async_trait]
impl AskUserStore for FileAskUserStore {
    async fn append(&self, session_id: &SessionId, events: Vec<NewEvent>) -> StoreResult<()> {
        if events.is_empty() {
            return Ok(());
        }
        self.write(|reply| {
            Job::Append(Append {
                session_id: session_id.clone(),
                events,
                reply,
            })
        })
        .await
    }

    async fn question(&self, question_id: &QuestionId) -> StoreResult<Option<Question>> {
        let search = |index: &Index| Vec::from_iter(index.question(question_id));
        let question = self.read_questions(search).await?.pop();
        // The server removes the records of a question that does not exist, so it must be sure.
        if question.is_none() && self.contents.read().may_be_incomplete {
            let cause = "a write to the journal has failed, and only a restart shows what it holds";
            return Err(StoreError::unavailable(cause));
        }
        Ok(question)
    }

    async fn questions(&self, query: &QuestionQuery) -> StoreResult<Vec<Question>> {
        self.read_questions(|index| index.questions(query)).await
    }

    async fn count_questions(&self, query: &QuestionQuery) -> StoreResult<u64> {
        Ok(self.contents.read().index.count(query) as u64)
    }

    async fn session(&self, session_id: &SessionId) -> StoreResult<Option<Session>> {
        Ok(self.contents.read().index.session(session_id))
    }

    async fn sessions(&self, query: &SessionQuery) -> StoreResult<Vec<Session>> {
        Ok(self.contents.read().index.sessions(query))
    }

    async fn events(
        &self,
        session_id: &SessionId,
        after: u64,
        limit: usize,
    ) -> StoreResult<Vec<Event>> {
        let (spans, reader) = self.find(|index| index.lines(session_id, after, limit));
        let events = blocking(move || reader.events(spans)).await?;
        Ok(events
            .into_iter()
            .filter(|event| event.seq > after)
            .take(limit)
            .collect())
    }

    async fn delete_sessions(&self, sessions: Vec<Session>) -> StoreResult<u64> {
        self.write(|reply| Job::Delete(sessions, reply)).await
    }

    fn subscribe(&self) -> Hints {
        self.hints.subscribe()
    }

    async fn check(&self) -> StoreResult<()> {
        self.write(Job::Check).await
    }

    fn is_shared(&self) -> bool {
        false
    }

    fn folder(&self) -> Option<&Path> {
        Some(&self.folder.root)
    }
}

impl Drop for FileAskUserStore {
    /// Lets queued writes finish before the lock is released.
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.writer.take() {
            drop(jobs);
            let _ = thread.join();
        }
    }
}

impl fmt::Debug for FileAskUserStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FileAskUserStore").finish_non_exhaustive()
    }
}

/// Creates the folder if need be, and keeps other processes out of it.
fn lock_folder(root: &Path) -> Result<(Folder, private_fs::Lock), OpenError> {
    let io_error = |source| OpenError::Io {
        path: root.into(),
        source,
    };
    private_fs::create_data_dir(root).map_err(io_error)?;
    // The lock is on a file of its own, because a deletion replaces the journal.
    let lock = private_fs::try_lock(&root.join("journal.lock")).map_err(io_error)?;
    let lock = lock.ok_or_else(|| OpenError::InUse { path: root.into() })?;
    let folder = Folder::open(Arc::new(RealDisk), root).map_err(io_error)?;
    Ok((folder, lock))
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> StoreResult<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(StoreError::unavailable)?
        .map_err(StoreError::unavailable)
}
