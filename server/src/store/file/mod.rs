//! The default store: one append-only journal in a folder.

mod background;
mod checkpoint;
mod checksum;
mod contents;
#[cfg(test)]
mod deletion_tests;
mod disk;
#[cfg(test)]
mod fake_disk;
#[cfg(test)]
mod fault_tests;
mod folder;
mod index;
#[cfg(test)]
mod index_tests;
mod journal;
mod leftovers;
mod line;
mod missing;
mod reader;
mod records;
mod recovery;
mod rewrite;
#[cfg(feature = "cli")]
pub(crate) mod salvage;
mod search_file;
mod worker;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use parking_lot::RwLock;
use tokio::task::coop;

use self::background::{Deletion, Task};
use self::contents::Shared;
use self::disk::RealDisk;
use self::folder::Folder;
use self::index::{Found, Index};
use self::reader::Reader;
use self::worker::Worker;
use self::writer::{Append, Job, Writer};
use super::{
    AskUserStore, Event, Hints, NewEvent, Question, QuestionId, QuestionQuery, Session, SessionId,
    SessionQuery, StoreError, StoreResult, async_trait,
};
use crate::util::private_fs;

const BACKGROUND_THREAD: &str = "journal-tasks";

/// A query for more than this works on a snapshot, so that it delays no append.
const MAX_LIMIT_UNDER_LOCK: usize = 1_000;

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
    shared: Arc<Shared>,
    /// An insert holds this alone, so that nothing creates its record between its check and its
    /// write. Puts share it.
    record_lock: Arc<RwLock<()>>,
    missing: Arc<missing::MissingRecords>,
    // A store is dropped in this order. Queued work ends before the lock is released.
    writer: Worker<Job>,
    background: Worker<Task>,
    _lock: Option<private_fs::Lock>,
}

impl FileAskUserStore {
    /// Opens the store in `folder`, creating it if need be. Blocks while it reads the journal.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, OpenError> {
        let (folder, lock) = lock_folder(folder.as_ref())?;
        Self::start(folder, Some(lock))
    }

    fn start(folder: Folder, lock: Option<private_fs::Lock>) -> Result<Self, OpenError> {
        let folder = Arc::new(folder);
        let shared = Arc::new(Shared::new(folder.clone(), recovery::open(&folder)?));
        let io_error = |source| OpenError::Io {
            path: folder.root.clone(),
            source,
        };
        let for_background = shared.clone();
        let run_background = move |tasks| background::run(&for_background, tasks);
        let background = Worker::spawn(BACKGROUND_THREAD, run_background).map_err(io_error)?;
        let writer = Writer {
            shared: shared.clone(),
            background: background.sender(),
        };
        let writer = Worker::spawn("journal", |jobs| writer.run(jobs)).map_err(io_error)?;
        Ok(Self {
            folder,
            shared,
            record_lock: Arc::default(),
            missing: Arc::default(),
            writer,
            background,
            _lock: lock,
        })
    }

    /// Searches the index. The reader that comes with the result is for the same journal file.
    fn find<T>(&self, search: impl FnOnce(&Index) -> T) -> (T, Reader) {
        let contents = self.shared.contents.read();
        (search(&contents.index), contents.reader.clone())
    }

    async fn read_questions(
        &self,
        search: impl FnOnce(&Index) -> Vec<Found>,
    ) -> StoreResult<Vec<Question>> {
        coop::consume_budget().await;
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

    /// Some of these may have another fingerprint than the query's.
    async fn candidates(&self, query: &QuestionQuery) -> StoreResult<Vec<Question>> {
        let is_quick = query.limit <= MAX_LIMIT_UNDER_LOCK || query.fingerprint.is_some();
        if is_quick && query.prefilter.terms.is_empty() {
            let search = |index: &Index| index.questions(query, |_| true);
            return self.read_questions(search).await;
        }
        let snapshot = self.shared.snapshot();
        let query = query.clone();
        blocking(move || snapshot.search_questions(&query)).await
    }
}

#[async_trait]
impl AskUserStore for FileAskUserStore {
    async fn append(&self, session_id: &SessionId, events: Vec<NewEvent>) -> StoreResult<()> {
        if events.is_empty() {
            return Ok(());
        }
        let job = |reply| {
            Job::Append(Append {
                session_id: session_id.clone(),
                events,
                reply,
            })
        };
        self.writer.call(job).await
    }

    async fn question(&self, question_id: &QuestionId) -> StoreResult<Option<Question>> {
        let search = |index: &Index| Vec::from_iter(index.question(question_id));
        let question = self.read_questions(search).await?.pop();
        // The server removes the records of a question that does not exist, so it must be sure.
        if question.is_none() && self.shared.contents.read().may_be_incomplete {
            let cause = "a write to the journal has failed, and only a restart shows what it holds";
            return Err(StoreError::unavailable(cause));
        }
        Ok(question)
    }

    async fn questions(&self, query: &QuestionQuery) -> StoreResult<Vec<Question>> {
        if query.fingerprint.is_none() {
            return self.candidates(query).await;
        }
        let unlimited = QuestionQuery {
            limit: usize::MAX,
            ..query.clone()
        };
        let mut questions = self.candidates(&unlimited).await?;
        questions.retain(|question| query.matches(question));
        questions.truncate(query.limit);
        Ok(questions)
    }

    async fn count_questions(&self, query: &QuestionQuery) -> StoreResult<u64> {
        if query.fingerprint.is_none() {
            return Ok(self.shared.contents.read().index.count(query) as u64);
        }
        let unlimited = QuestionQuery {
            limit: usize::MAX,
            ..query.clone()
        };
        Ok(self.questions(&unlimited).await?.len() as u64)
    }

    async fn session(&self, session_id: &SessionId) -> StoreResult<Option<Session>> {
        // This never waits, so a caller's long loop would otherwise keep other tasks from running.
        coop::consume_budget().await;
        Ok(self.shared.contents.read().index.session(session_id))
    }

    async fn sessions(&self, query: &SessionQuery) -> StoreResult<Vec<Session>> {
        if query.limit <= MAX_LIMIT_UNDER_LOCK && query.message_terms.is_empty() {
            coop::consume_budget().await;
            return Ok(self.shared.contents.read().index.sessions(query, |_| true));
        }
        let snapshot = self.shared.snapshot();
        let query = query.clone();
        blocking(move || snapshot.search_sessions(&query)).await
    }

    async fn events(
        &self,
        session_id: &SessionId,
        after: u64,
        limit: usize,
    ) -> StoreResult<Vec<Event>> {
        let (spans, reader) = self.find(|index| index.spans(session_id, after, limit));
        let events = blocking(move || reader.events(spans)).await?;
        Ok(events
            .into_iter()
            .filter(|event| event.seq > after)
            .take(limit)
            .collect())
    }

    async fn delete_sessions(&self, sessions: Vec<Session>) -> StoreResult<u64> {
        let task = |reply| Task::Delete(Deletion { sessions, reply });
        self.background.call(task).await
    }

    fn subscribe(&self) -> Hints {
        self.shared.hints.subscribe()
    }

    async fn check(&self) -> StoreResult<()> {
        self.writer.call(Job::Check).await
    }

    fn is_shared(&self) -> bool {
        false
    }

    fn folder(&self) -> Option<&Path> {
        Some(&self.folder.root)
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
