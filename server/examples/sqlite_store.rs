//! A store in one SQLite file that several processes can share, written only against the public
//! API. Running it runs the conformance suite.
//!
//! SQLite cannot notify other connections. So each write adds its hints to a table, in the same
//! transaction, and each open store polls that table.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use ask_user::store::*;
use rusqlite::{Connection, OptionalExtension, Params, TransactionBehavior, params};
use serde::de::DeserializeOwned;
use serde_json::to_string as to_json;
use tokio::sync::Mutex;
use tokio::task::AbortHandle;

type DbResult<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// How long a write waits for another process's write.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
const POLL_INTERVAL: Duration = Duration::from_millis(25);
/// Older hints are deleted. A process that has not read them yet gets `Resync`.
const MAX_STORED_HINTS: i64 = 1_000;

// Ids are blobs, since they can hold NUL and must sort by their bytes.
const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA foreign_keys = ON;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS sessions (id BLOB PRIMARY KEY, updated_at INTEGER, json TEXT);
    CREATE TABLE IF NOT EXISTS events (
        session BLOB REFERENCES sessions ON DELETE CASCADE,
        seq INTEGER,
        json TEXT,
        PRIMARY KEY (session, seq)
    );
    CREATE TABLE IF NOT EXISTS questions (
        id BLOB PRIMARY KEY,
        session BLOB REFERENCES sessions ON DELETE CASCADE,
        created_at INTEGER,
        json TEXT
    );
    CREATE INDEX IF NOT EXISTS questions_of_session ON questions (session, created_at, id);
    CREATE TABLE IF NOT EXISTS records (kind TEXT, key TEXT, value BLOB, PRIMARY KEY (kind, key));
    CREATE TABLE IF NOT EXISTS hints (number INTEGER PRIMARY KEY AUTOINCREMENT, json TEXT);
    COMMIT;";

/// One connection. SQLite blocks, so its work runs off the async runtime.
#[derive(Clone)]
struct Database(Arc<Mutex<Connection>>);

impl Database {
    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> DbResult<T> + Send + 'static,
    ) -> StoreResult<T> {
        let mut connection = self.0.clone().lock_owned().await;
        let task = tokio::task::spawn_blocking(move || work(&mut connection));
        let result = task.await.map_err(StoreError::unavailable)?;
        result.map_err(|error| match error.downcast::<Refusal>() {
            Ok(refusal) => StoreError::Refused(*refusal),
            Err(other) => StoreError::Unavailable(other),
        })
    }

    /// Runs `work` in a transaction that takes the write lock at once, so that no other process
    /// writes between its reads and its writes.
    async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> DbResult<T> + Send + 'static,
    ) -> StoreResult<T> {
        self.run(|db| {
            let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let result = work(&transaction)?;
            transaction.commit()?;
            Ok(result)
        })
        .await
    }

    /// Runs one statement, and returns whether it changed a row.
    async fn execute(
        &self,
        sql: &'static str,
        params: impl Params + Send + 'static,
    ) -> StoreResult<bool> {
        self.run(move |db| Ok(db.execute(sql, params)? > 0)).await
    }
}

struct SqliteStore {
    database: Database,
    hints: HintSender,
    polling: AbortHandle,
}

impl SqliteStore {
    /// Needs a Tokio runtime, on which it polls for hints.
    fn open(path: &Path) -> rusqlite::Result<Self> {
        let connection = Connection::open(path)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.execute_batch(SCHEMA)?;
        let sql = "SELECT coalesce(max(number), 0) FROM hints";
        let last_hint = connection.query_row(sql, [], |row| row.get(0))?;

        let database = Database(Arc::new(Mutex::new(connection)));
        let hints = HintSender::default();
        let polling = tokio::spawn(poll_hints(database.clone(), hints.clone(), last_hint));
        Ok(Self {
            database,
            hints,
            polling: polling.abort_handle(),
        })
    }
}

impl Drop for SqliteStore {
    fn drop(&mut self) {
        self.polling.abort();
    }
}

/// Sends this process's subscribers each hint that any process stores after number `last`.
async fn poll_hints(database: Database, hints: HintSender, mut last: i64) {
    loop {
        tokio::time::sleep(POLL_INTERVAL).await;
        // After a failure, the next poll reads the same rows.
        let Ok(rows) = database.run(move |db| read_hints(db, last)).await else {
            continue;
        };
        for (number, json) in rows {
            if number != last + 1 {
                hints.send(Hint::Resync);
            }
            // A newer version may store a kind of hint that this one cannot read.
            hints.send(serde_json::from_str(&json).unwrap_or(Hint::Resync));
            last = number;
        }
    }
}

fn read_hints(db: &Connection, after: i64) -> DbResult<Vec<(i64, String)>> {
    let sql = "SELECT number, json FROM hints WHERE number > ? ORDER BY number";
    let mut statement = db.prepare(sql)?;
    let rows = statement.query_map([after], |row| Ok((row.get(0)?, row.get(1)?)))?;
    Ok(rows.collect::<Result<_, _>>()?)
}

fn store_hint(db: &Connection, hint: &Hint) -> DbResult<()> {
    db.execute("INSERT INTO hints (json) VALUES (?)", [to_json(hint)?])?;
    let too_old = db.last_insert_rowid() - MAX_STORED_HINTS;
    db.execute("DELETE FROM hints WHERE number <= ?", [too_old])?;
    Ok(())
}

/// The first `limit` rows of JSON that pass `matches`.
fn read_rows<T: DeserializeOwned>(
    db: &Connection,
    sql: &str,
    params: impl Params,
    matches: impl Fn(&T) -> bool,
    limit: usize,
) -> DbResult<Vec<T>> {
    let mut statement = db.prepare(sql)?;
    let mut rows = statement.query(params)?;
    let mut found = Vec::new();
    while found.len() < limit
        && let Some(row) = rows.next()?
    {
        let value = serde_json::from_str(&row.get::<_, String>(0)?)?;
        if matches(&value) {
            found.push(value);
        }
    }
    Ok(found)
}

fn read_session(db: &Connection, id: &SessionId) -> DbResult<Option<Session>> {
    let sql = "SELECT json FROM sessions WHERE id = ?";
    Ok(read_rows(db, sql, [id.as_str().as_bytes()], |_| true, 1)?.pop())
}

fn read_question(db: &Connection, id: &QuestionId) -> DbResult<Option<Question>> {
    let sql = "SELECT json FROM questions WHERE id = ?";
    Ok(read_rows(db, sql, [id.as_str().as_bytes()], |_| true, 1)?.pop())
}

fn append(db: &Connection, id: &SessionId, events: Vec<NewEvent>) -> DbResult<()> {
    let session = read_session(db, id)?.unwrap_or_else(|| Session::new(id.clone()));
    let mut questions = Vec::new();
    for question_id in events.iter().filter_map(|event| event.body.question_id()) {
        questions.extend(read_question(db, question_id)?);
    }
    let admitted = session.admit(events, |question_id| {
        let question = questions.iter().find(|known| known.id() == question_id)?;
        Some((question.session_id.clone(), question.phase()))
    })?;

    let session = admitted.session;
    let key = id.as_str().as_bytes();
    db.execute(
        "INSERT INTO sessions VALUES (?1, ?2, ?3)
         ON CONFLICT DO UPDATE SET updated_at = ?2, json = ?3",
        params![key, session.updated_at.millis(), to_json(&session)?],
    )?;
    for event in admitted.events {
        let row = params![key, event.seq.cast_signed(), to_json(&event)?];
        db.execute("INSERT INTO events VALUES (?, ?, ?)", row)?;
        update_question(db, id, event)?;
    }
    for change in admitted.changes {
        store_hint(db, &Hint::Changed(change))?;
    }
    Ok(())
}

/// Applies `event` to the question that it is about, if there is one.
fn update_question(db: &Connection, session_id: &SessionId, event: Event) -> DbResult<()> {
    let Some(id) = event.body.question_id() else {
        return Ok(());
    };
    let before = read_question(db, id)?;
    if let Some(question) = Question::after(before, session_id, event) {
        let row = params![
            question.id().as_str().as_bytes(),
            session_id.as_str().as_bytes(),
            question.created_at.millis(),
            to_json(&question)?,
        ];
        db.execute("REPLACE INTO questions VALUES (?, ?, ?, ?)", row)?;
    }
    Ok(())
}

fn delete_sessions(db: &Connection, sessions: &[Session]) -> DbResult<u64> {
    let mut deleted = 0;
    for seen in sessions {
        if let Some(stored) = read_session(db, &seen.session_id)?
            && stored.pending.is_none()
            && stored.last_seq == seen.last_seq
            && stored.updated_at == seen.updated_at
        {
            let key = seen.session_id.as_str().as_bytes();
            db.execute("DELETE FROM sessions WHERE id = ?", [key])?;
            deleted += 1;
        }
    }
    if deleted > 0 {
        // The stored hints may name the deleted sessions, and `Resync` stands for them all.
        db.execute("DELETE FROM hints", [])?;
        store_hint(db, &Hint::Resync)?;
    }
    Ok(deleted)
}

#[async_trait]
impl AskUserStore for SqliteStore {
    async fn append(&self, id: &SessionId, events: Vec<NewEvent>) -> StoreResult<()> {
        if events.is_empty() {
            return Ok(());
        }
        let id = id.clone();
        self.database.write(move |db| append(db, &id, events)).await
    }

    async fn question(&self, id: &QuestionId) -> StoreResult<Option<Question>> {
        let id = id.clone();
        self.database.run(move |db| read_question(db, &id)).await
    }

    /// Narrows by session, and lets `matches` decide the rest. A large store would add a column for
    /// the status.
    async fn questions(&self, query: &QuestionQuery) -> StoreResult<Vec<Question>> {
        let query = query.clone();
        let order = if query.newest_first { "DESC" } else { "ASC" };
        let filter = match query.session_id {
            Some(_) => "session = ?",
            None => "? IS NULL",
        };
        let sql = format!(
            "SELECT json FROM questions WHERE {filter} ORDER BY created_at {order}, id {order}"
        );
        let read = move |db: &mut Connection| {
            let session = query.session_id.as_ref().map(|id| id.as_str().as_bytes());
            read_rows(db, &sql, [session], |row| query.matches(row), query.limit)
        };
        self.database.run(read).await
    }

    async fn session(&self, id: &SessionId) -> StoreResult<Option<Session>> {
        let id = id.clone();
        self.database.run(move |db| read_session(db, &id)).await
    }

    async fn sessions(&self, query: &SessionQuery) -> StoreResult<Vec<Session>> {
        let query = query.clone();
        let sql = "SELECT json FROM sessions ORDER BY updated_at DESC, id DESC";
        self.database
            .run(move |db| read_rows(db, sql, [], |row| query.matches(row), query.limit))
            .await
    }

    async fn events(&self, id: &SessionId, after: u64, limit: usize) -> StoreResult<Vec<Event>> {
        let key = id.as_str().as_bytes().to_vec();
        let after = i64::try_from(after).unwrap_or(i64::MAX);
        let sql = "SELECT json FROM events WHERE session = ? AND seq > ? ORDER BY seq";
        self.database
            .run(move |db| read_rows(db, sql, (key, after), |_| true, limit))
            .await
    }

    async fn delete_sessions(&self, sessions: Vec<Session>) -> StoreResult<u64> {
        self.database
            .write(move |db| delete_sessions(db, &sessions))
            .await
    }

    fn subscribe(&self) -> Hints {
        self.hints.subscribe()
    }

    /// Taking the write lock shows that the file is not locked for good.
    async fn check(&self) -> StoreResult<()> {
        self.database.write(|_| Ok(())).await
    }
}

#[async_trait]
impl RecordStore for SqliteStore {
    async fn record(&self, kind: &str, key: &str) -> StoreResult<Option<Vec<u8>>> {
        let names = [kind.to_owned(), key.to_owned()];
        let sql = "SELECT value FROM records WHERE kind = ? AND key = ?";
        self.database
            .run(move |db| Ok(db.query_row(sql, names, |row| row.get(0)).optional()?))
            .await
    }

    async fn put_record(&self, kind: &str, key: &str, value: Vec<u8>) -> StoreResult<()> {
        let sql = "REPLACE INTO records VALUES (?, ?, ?)";
        let row = (kind.to_owned(), key.to_owned(), value);
        self.database.execute(sql, row).await?;
        Ok(())
    }

    async fn insert_record(&self, kind: &str, key: &str, value: Vec<u8>) -> StoreResult<bool> {
        let sql = "INSERT OR IGNORE INTO records VALUES (?, ?, ?)";
        let row = (kind.to_owned(), key.to_owned(), value);
        self.database.execute(sql, row).await
    }

    async fn remove_record(&self, kind: &str, key: &str) -> StoreResult<bool> {
        let sql = "DELETE FROM records WHERE kind = ? AND key = ?";
        let names = [kind.to_owned(), key.to_owned()];
        self.database.execute(sql, names).await
    }

    async fn record_keys(&self, kind: &str) -> StoreResult<Vec<String>> {
        let kind = kind.to_owned();
        let read = move |db: &mut Connection| {
            let mut statement = db.prepare("SELECT key FROM records WHERE kind = ?")?;
            let keys = statement.query_map([kind], |row| row.get(0))?;
            Ok(keys.collect::<Result<_, _>>()?)
        };
        self.database.run(read).await
    }
}

/// Makes an empty folder, and returns a function that opens a new connection to a database there.
#[allow(
    clippy::unwrap_used,
    reason = "this is for tests, and a panic is how they fail"
)]
async fn fresh() -> impl AsyncFn() -> SqliteStore {
    let folder = tempfile::tempdir().unwrap();
    async move || SqliteStore::open(&folder.path().join("ask-user.db")).unwrap()
}

#[tokio::main]
async fn main() {
    for name in conformance::CHECKS {
        conformance::run_check(name, fresh().await).await;
    }
    println!("The store passes the conformance suite.");
}

conformance::tests!(fresh);
