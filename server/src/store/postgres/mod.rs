//! A store in PostgreSQL, which any number of nodes can share.

mod admit;
mod append;
mod batch;
mod connect;
mod connections;
mod error;
mod json;
mod listen;
mod migrate;
mod primary;
mod select;
mod servers;
mod settings;
mod store_url;
mod tls;
mod write;

use std::collections::HashMap;
use std::fmt;

use serde::de::DeserializeOwned;
use sqlx::postgres::PgRow;
use sqlx::{Decode, Postgres, Row, Type};
use tokio::sync::watch;
use tokio::task::AbortHandle;
use tokio::time::timeout;

use self::admit::Append;
use self::batch::Database;
use self::connections::{STATEMENT_TIMEOUT, Statement};
pub use self::error::ConnectError;
use self::json::{decode, encode};
use self::select::bigint;
use self::servers::Servers;
use super::{
    AskUserStore, Event, Hint, HintSender, Hints, NewEvent, Question, QuestionId, QuestionQuery,
    RecordStore, Session, SessionId, SessionQuery, StoreError, StoreResult, async_trait,
    may_delete,
};

const DELETE_BATCH_SIZE: usize = 500;

/// Keeps everything in tables whose names start with `ask_user_`.
pub struct PostgresAskUserStore {
    /// The listening task replaces it after an outage.
    database: watch::Receiver<Database>,
    hints: HintSender,
    listening: AbortHandle,
}

impl PostgresAskUserStore {
    /// Connects to `postgres://user:password@host/database`, and creates or upgrades the tables.
    /// From then on it reconnects by itself. Of several hosts, it uses the first that takes writes.
    ///
    /// libpq's parameters and `PG*` variables apply. One that asks for a protection that the store
    /// cannot give is refused, and so is an unknown parameter.
    pub async fn connect(url: &str) -> Result<Self, ConnectError> {
        let servers = Servers::from_url(url)?;
        let (pool, listener) = connect::connect(&servers).await?;
        let (replace, database) = watch::channel(Database::start(pool));
        let hints = HintSender::default();
        let relaying = listen::keep_relaying(servers, listener, replace, hints.clone());
        Ok(Self {
            database,
            hints,
            listening: tokio::spawn(relaying).abort_handle(),
        })
    }

    /// Names the database at `url`, without its user or password.
    #[cfg(feature = "cli")]
    pub(crate) fn public_name(url: &str) -> Option<String> {
        store_url::StoreUrl::parse(url)?.public_name()
    }

    /// Whether `url` holds a password. One that cannot be read may.
    #[cfg(feature = "cli")]
    pub(crate) fn may_hold_password(url: &str) -> bool {
        store_url::StoreUrl::parse(url).is_none_or(|url| url.has_password())
    }

    fn database(&self) -> Database {
        self.database.borrow().clone()
    }

    async fn rows(&self, query: Statement<'_>) -> StoreResult<Vec<PgRow>> {
        let database = self.database();
        let (rows, lease) = with_timeout(database.connections.read(query)).await?;
        lease.keep();
        Ok(rows)
    }

    /// The first column of each row.
    async fn values<T>(&self, query: Statement<'_>) -> StoreResult<Vec<T>>
    where
        T: for<'row> Decode<'row, Postgres> + Type<Postgres>,
    {
        let rows = self.rows(query).await?;
        rows.iter().map(|row| column(row, 0)).collect()
    }

    /// Decodes the JSON of each row.
    async fn read<T: DeserializeOwned>(&self, query: Statement<'_>) -> StoreResult<Vec<T>> {
        let rows = self.rows(query).await?;
        rows.iter().map(|row| decode(column(row, 0)?)).collect()
    }

    /// Returns how many rows it changed.
    async fn write(&self, query: Statement<'_>) -> StoreResult<u64> {
        let database = self.database();
        let mut lease = with_timeout(database.connections.tested()).await?;
        let result = with_timeout(query.execute(&mut *lease.connection)).await?;
        lease.keep();
        Ok(result.rows_affected())
    }

    /// Deletes those that are still as they were `seen`, and returns how many.
    async fn delete_unchanged(&self, seen: &[Session]) -> StoreResult<u64> {
        let seen: HashMap<&[u8], &Session> = seen
            .iter()
            .map(|session| (session.session_id.as_str().as_bytes(), session))
            .collect();
        let select = sqlx::query("SELECT id, json FROM ask_user_sessions WHERE id = ANY($1)")
            .bind(seen.keys().copied().collect::<Vec<_>>());
        let rows = self.rows(select).await?;

        let mut ids = Vec::new();
        let mut texts = Vec::new();
        for row in rows {
            let id: Vec<u8> = column(&row, 0)?;
            let text: String = column(&row, 1)?;
            let stored: Session = decode(&text)?;
            if let Some(seen) = seen.get(id.as_slice())
                && may_delete(&stored, seen)
            {
                ids.push(id);
                texts.push(text);
            }
        }
        // The texts were just read from the database, so a row differs only if an append came
        // since.
        let sql = "DELETE FROM ask_user_sessions
                   USING unnest($1::bytea[], $2::text[]) AS seen (seen_id, seen_json)
                   WHERE id = seen_id AND json = seen_json AND NOT is_waiting";
        self.write(sqlx::query(sql).bind(ids).bind(texts)).await
    }
}

#[async_trait]
impl AskUserStore for PostgresAskUserStore {
    async fn append(&self, session_id: &SessionId, events: Vec<NewEvent>) -> StoreResult<()> {
        if events.is_empty() {
            return Ok(());
        }
        let append = Append {
            session_id: session_id.clone(),
            events,
        };
        let database = self.database();
        let result = timeout(STATEMENT_TIMEOUT, database.append(append)).await;
        result.map_err(StoreError::unavailable)?
    }

    async fn question(&self, id: &QuestionId) -> StoreResult<Option<Question>> {
        let query = sqlx::query("SELECT json FROM ask_user_questions WHERE id = $1");
        Ok(self.read(query.bind(id.as_str().as_bytes())).await?.pop())
    }

    async fn questions(&self, query: &QuestionQuery) -> StoreResult<Vec<Question>> {
        self.read(select::questions(query).build()).await
    }

    async fn count_questions(&self, query: &QuestionQuery) -> StoreResult<u64> {
        let counts: Vec<i64> = self.values(select::count(query).build()).await?;
        Ok(counts.first().map_or(0, |count| count.unsigned_abs()))
    }

    async fn session(&self, id: &SessionId) -> StoreResult<Option<Session>> {
        let query = sqlx::query("SELECT json FROM ask_user_sessions WHERE id = $1");
        Ok(self.read(query.bind(id.as_str().as_bytes())).await?.pop())
    }

    async fn sessions(&self, query: &SessionQuery) -> StoreResult<Vec<Session>> {
        self.read(select::sessions(query).build()).await
    }

    async fn events(&self, id: &SessionId, after: u64, limit: usize) -> StoreResult<Vec<Event>> {
        let sql = "SELECT json FROM ask_user_events WHERE session_id = $1 AND seq > $2 \
                   ORDER BY seq LIMIT $3";
        let query = sqlx::query(sql)
            .bind(id.as_str().as_bytes())
            .bind(bigint(after))
            .bind(bigint(limit));
        self.read(query).await
    }

    async fn delete_sessions(&self, sessions: Vec<Session>) -> StoreResult<u64> {
        let mut deleted = 0;
        for batch in sessions.chunks(DELETE_BATCH_SIZE) {
            deleted += self.delete_unchanged(batch).await?;
        }
        if deleted > 0 {
            let notify = sqlx::query("SELECT pg_notify($1, $2)")
                .bind(write::CHANNEL)
                .bind(encode(&Hint::Resync)?);
            self.write(notify).await?;
            // Frees the rows now. If it cannot, autovacuum does later.
            let vacuum =
                "VACUUM (SKIP_LOCKED) ask_user_events, ask_user_questions, ask_user_sessions";
            let _ = self.write(sqlx::query(vacuum)).await;
        }
        Ok(deleted)
    }

    fn subscribe(&self) -> Hints {
        self.hints.subscribe()
    }

    async fn check(&self) -> StoreResult<()> {
        // Changes nothing, but a standby refuses it.
        self.write(sqlx::query("DELETE FROM ask_user_records WHERE false"))
            .await
            .map(drop)
    }
}

#[async_trait]
impl RecordStore for PostgresAskUserStore {
    async fn record(&self, kind: &str, key: &str) -> StoreResult<Option<Vec<u8>>> {
        let query = sqlx::query("SELECT value FROM ask_user_records WHERE kind = $1 AND key = $2");
        Ok(self.values(query.bind(kind).bind(key)).await?.pop())
    }

    async fn put_record(&self, kind: &str, key: &str, value: Vec<u8>) -> StoreResult<()> {
        let sql = "INSERT INTO ask_user_records VALUES ($1, $2, $3) \
                   ON CONFLICT (kind, key) DO UPDATE SET value = $3";
        let query = sqlx::query(sql).bind(kind).bind(key).bind(value);
        self.write(query).await?;
        Ok(())
    }

    async fn insert_record(&self, kind: &str, key: &str, value: Vec<u8>) -> StoreResult<bool> {
        let sql = "INSERT INTO ask_user_records VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
        let query = sqlx::query(sql).bind(kind).bind(key).bind(value);
        Ok(self.write(query).await? > 0)
    }

    async fn remove_record(&self, kind: &str, key: &str) -> StoreResult<bool> {
        let sql = "DELETE FROM ask_user_records WHERE kind = $1 AND key = $2";
        let query = sqlx::query(sql).bind(kind).bind(key);
        Ok(self.write(query).await? > 0)
    }

    async fn record_keys(&self, kind: &str) -> StoreResult<Vec<String>> {
        let query = sqlx::query("SELECT key FROM ask_user_records WHERE kind = $1");
        self.values(query.bind(kind)).await
    }
}

impl Drop for PostgresAskUserStore {
    fn drop(&mut self) {
        self.listening.abort();
    }
}

/// Shows no address, since that may hold a password.
impl fmt::Debug for PostgresAskUserStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PostgresAskUserStore")
            .finish_non_exhaustive()
    }
}

async fn with_timeout<T>(statement: impl Future<Output = sqlx::Result<T>>) -> StoreResult<T> {
    timeout(STATEMENT_TIMEOUT, statement)
        .await
        .map_err(StoreError::unavailable)?
        .map_err(StoreError::unavailable)
}

fn column<'row, T>(row: &'row PgRow, index: usize) -> StoreResult<T>
where
    T: Decode<'row, Postgres> + Type<Postgres>,
{
    row.try_get(index).map_err(StoreError::unavailable)
}
