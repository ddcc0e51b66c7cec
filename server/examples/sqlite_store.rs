//! A store in one SQLite file, for one process, written only against the public API. Running it runs the conformance
//! suite.

use std::path::Path;
use std::sync::Arc;

use ask_user::store::*;
use rusqlite::{Connection, OptionalExtension, Params, params};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;

type Failure = Box<dyn std::error::Error + Send + Sync>;

// Ids are blobs, since they can hold NUL and must sort by their bytes.
const TABLES: &str = "
    PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;
    CREATE TABLE IF NOT EXISTS sessions (id BLOB PRIMARY KEY, updated_at INTEGER, json TEXT);
    CREATE TABLE IF NOT EXISTS events (
        session BLOB REFERENCES sessions ON DELETE CASCADE, seq INTEGER, json TEXT, PRIMARY KEY (session, seq));
    CREATE TABLE IF NOT EXISTS questions (
        id BLOB PRIMARY KEY, session BLOB REFERENCES sessions ON DELETE CASCADE, created_at INTEGER, json TEXT);
    CREATE INDEX IF NOT EXISTS questions_of_session ON questions (session, created_at, id);
    CREATE TABLE IF NOT EXISTS records (kind TEXT, key TEXT, value BLOB, PRIMARY KEY (kind, key));";

struct SqliteStore {
    connection: Arc<Mutex<Connection>>,
    hints: HintSender,
}

impl SqliteStore {
    fn open(path: &Path) -> rusqlite::Result<Self> {
        let connection = Connection::open(path)?;
        connection.execute_batch(TABLES)?;
        Ok(Self {
            connection: Arc::new(Mutex::new(connection)),
            hints: HintSender::default(),
        })
    }

    /// SQLite blocks, so it runs off the runtime. The lock makes appends take turns.
    async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T, Failure> + Send + 'static,
    ) -> StoreResult<T> {
        let mut connection = self.connection.clone().lock_owned().await;
        let done = tokio::task::spawn_blocking(move || work(&mut connection))
            .await
            .map_err(StoreError::unavailable)?;
        done.map_err(|failure| {
            failure
                .downcast::<Refusal>()
                .map_or_else(StoreError::Unavailable, |refusal| (*refusal).into())
        })
    }

    /// Runs a statement whose parameters are a kind, a key and perhaps a value. Returns whether it changed a row.
    async fn change(
        &self,
        sql: &'static str,
        kind: &str,
        key: &str,
        value: Option<Vec<u8>>,
    ) -> StoreResult<bool> {
        let (kind, key) = (kind.to_owned(), key.to_owned());
        self.with(move |db| {
            Ok(value.map_or_else(
                || db.execute(sql, [&kind, &key]),
                |value| db.execute(sql, params![kind, key, value]),
            )? > 0)
        })
        .await
    }
}

/// The first `limit` rows of JSON that `keep` wants.
fn rows<T: DeserializeOwned>(
    db: &Connection,
    sql: &str,
    params: impl Params,
    keep: impl Fn(&T) -> bool,
    limit: usize,
) -> Result<Vec<T>, Failure> {
    let mut statement = db.prepare(sql)?;
    let all = statement
        .query_map(params, |row| row.get::<_, String>(0))?
        .map(|json| Ok(serde_json::from_str(&json?)?));
    all.filter(|row| row.as_ref().map_or(true, &keep))
        .take(limit)
        .collect()
}

fn by_id<T: DeserializeOwned>(
    db: &Connection,
    table: &str,
    id: &str,
) -> Result<Option<T>, Failure> {
    Ok(rows(
        db,
        &format!("SELECT json FROM {table} WHERE id = ?"),
        [id.as_bytes()],
        |_| true,
        1,
    )?
    .pop())
}

fn json(value: &impl Serialize) -> serde_json::Result<String> {
    serde_json::to_string(value)
}

fn append(
    db: &mut Connection,
    id: &SessionId,
    events: Vec<NewEvent>,
) -> Result<Vec<Change>, Failure> {
    let (db, key) = (db.transaction()?, id.as_str().as_bytes());
    let session = by_id(&db, "sessions", id.as_str())?.unwrap_or_else(|| Session::new(id.clone()));
    let mut named: Vec<Question> = Vec::new();
    for id in events.iter().filter_map(|event| event.body.question_id()) {
        named.extend(by_id(&db, "questions", id.as_str())?);
    }
    let look_up = |id: &QuestionId| {
        named
            .iter()
            .find(|q| q.id() == id)
            .map(|q| (q.session_id.clone(), q.phase()))
    };
    let Admitted {
        session,
        events,
        changes,
        ..
    } = session.admit(events, look_up)?;
    for event in events {
        let upsert = "INSERT INTO sessions VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET updated_at = ?2, json = ?3";
        db.execute(
            upsert,
            params![key, session.updated_at.millis(), json(&session)?],
        )?;
        db.execute(
            "INSERT INTO events VALUES (?, ?, ?)",
            params![key, event.seq.cast_signed(), json(&event)?],
        )?;
        let before = event
            .body
            .question_id()
            .map(|id| by_id(&db, "questions", id.as_str()))
            .transpose()?;
        if let Some(question) = Question::after(before.flatten(), id, event) {
            let row = params![
                question.id().as_str().as_bytes(),
                key,
                question.created_at.millis(),
                json(&question)?
            ];
            db.execute("REPLACE INTO questions VALUES (?, ?, ?, ?)", row)?;
        }
    }
    db.commit()?;
    Ok(changes)
}

#[async_trait]
impl AskUserStore for SqliteStore {
    async fn append(&self, id: &SessionId, events: Vec<NewEvent>) -> StoreResult<()> {
        let (id, hints) = (id.clone(), self.hints.clone());
        self.with(move |db| {
            append(db, &id, events)?
                .into_iter()
                .for_each(|change| hints.send(Hint::Changed(change)));
            Ok(())
        })
        .await
    }

    async fn question(&self, id: &QuestionId) -> StoreResult<Option<Question>> {
        let id = id.clone();
        self.with(move |db| by_id(db, "questions", id.as_str()))
            .await
    }

    /// Narrows by session and lets `matches` decide the rest. A large store would add a column for the status.
    async fn questions(&self, query: &QuestionQuery) -> StoreResult<Vec<Question>> {
        let (query, order) = (
            query.clone(),
            if query.newest_first { "DESC" } else { "ASC" },
        );
        let narrowing = if query.session_id.is_some() {
            "session = ?"
        } else {
            "? IS NULL"
        };
        let sql = format!(
            "SELECT json FROM questions WHERE {narrowing} ORDER BY created_at {order}, id {order}"
        );
        self.with(move |db| {
            let session = query.session_id.as_ref().map(|id| id.as_str().as_bytes());
            rows(
                db,
                &sql,
                [session],
                |question| query.matches(question),
                query.limit,
            )
        })
        .await
    }

    async fn session(&self, id: &SessionId) -> StoreResult<Option<Session>> {
        let id = id.clone();
        self.with(move |db| by_id(db, "sessions", id.as_str()))
            .await
    }

    async fn sessions(&self, query: &SessionQuery) -> StoreResult<Vec<Session>> {
        let (query, sql) = (
            query.clone(),
            "SELECT json FROM sessions ORDER BY updated_at DESC, id DESC",
        );
        self.with(move |db| rows(db, sql, [], |session| query.matches(session), query.limit))
            .await
    }

    async fn events(&self, id: &SessionId, after: u64, limit: usize) -> StoreResult<Vec<Event>> {
        let (id, sql) = (
            id.clone(),
            "SELECT json FROM events WHERE session = ? AND seq > ? ORDER BY seq",
        );
        self.with(move |db| {
            rows(
                db,
                sql,
                params![
                    id.as_str().as_bytes(),
                    i64::try_from(after).unwrap_or(i64::MAX)
                ],
                |_| true,
                limit,
            )
        })
        .await
    }

    async fn delete_sessions(&self, sessions: Vec<Session>) -> StoreResult<u64> {
        let delete = move |db: &mut Connection| {
            let (db, mut count) = (db.transaction()?, 0);
            for session in sessions.iter().filter(|session| session.pending.is_none()) {
                let unchanged = params![session.session_id.as_str().as_bytes(), json(session)?];
                count +=
                    db.execute("DELETE FROM sessions WHERE id = ? AND json = ?", unchanged)? as u64;
            }
            db.commit()?;
            Ok(count)
        };
        self.with(delete)
            .await
            .inspect(|_| self.hints.send(Hint::Resync))
    }

    fn subscribe(&self) -> Hints {
        self.hints.subscribe()
    }
}

#[async_trait]
impl RecordStore for SqliteStore {
    async fn record(&self, kind: &str, key: &str) -> StoreResult<Option<Vec<u8>>> {
        let (names, sql) = (
            [kind, key].map(String::from),
            "SELECT value FROM records WHERE kind = ? AND key = ?",
        );
        self.with(move |db| Ok(db.query_row(sql, names, |row| row.get(0)).optional()?))
            .await
    }

    async fn put_record(&self, kind: &str, key: &str, value: Vec<u8>) -> StoreResult<()> {
        self.change(
            "REPLACE INTO records VALUES (?, ?, ?)",
            kind,
            key,
            Some(value),
        )
        .await
        .map(drop)
    }

    async fn insert_record(&self, kind: &str, key: &str, value: Vec<u8>) -> StoreResult<bool> {
        self.change(
            "INSERT OR IGNORE INTO records VALUES (?, ?, ?)",
            kind,
            key,
            Some(value),
        )
        .await
    }

    async fn remove_record(&self, kind: &str, key: &str) -> StoreResult<bool> {
        self.change(
            "DELETE FROM records WHERE kind = ? AND key = ?",
            kind,
            key,
            None,
        )
        .await
    }

    async fn record_keys(&self, kind: &str) -> StoreResult<Vec<String>> {
        let (kind, sql) = (kind.to_owned(), "SELECT key FROM records WHERE kind = ?");
        self.with(move |db| {
            Ok(db
                .prepare(sql)?
                .query_map([kind], |row| row.get(0))?
                .collect::<Result<_, _>>()?)
        })
        .await
    }
}

#[tokio::main]
#[allow(
    clippy::unwrap_used,
    reason = "this is a test, and a panic is how it fails"
)]
async fn main() {
    conformance::run(async || {
        let folder = tempfile::tempdir().unwrap();
        async move || SqliteStore::open(&folder.path().join("ask-user.db")).unwrap()
    })
    .await;
    println!("The store passes the conformance suite.");
}

#[test]
fn passes_the_conformance_suite() {
    main();
}
