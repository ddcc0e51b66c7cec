//! A store in PostgreSQL, which any number of nodes can share.

mod append;
mod connect;
mod error;
mod listen;
mod migrate;
mod primary;
mod select;
mod servers;
mod settings;
mod store_url;
mod tls;

use std::collections::HashMap;
use std::fmt;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::postgres::PgArguments;
use sqlx::query::{Query, QueryScalar};
use sqlx::{PgPool, Postgres};
use tokio::sync::watch;
use tokio::task::AbortHandle;
use tokio::time::timeout;

pub use self::error::ConnectError;
use self::select::bigint;
use self::servers::Servers;
use super::{
    AskUserStore, Event, Hint, HintSender, Hints, NewEvent, Question, QuestionId, QuestionQuery,
    RecordStore, Session, SessionId, SessionQuery, StoreError, StoreResult, async_trait,
    may_delete,
};

/// A network that drops packets reports no error, so every statement has its own timeout.
const STATEMENT_TIMEOUT: Duration = Duration::from_secs(20);
const DELETE_BATCH_SIZE: usize = 500;

/// Keeps everything in tables whose names start with `ask_user_`.
pub struct PostgresAskUserStore {
    /// The listening task replaces it after an outage.
    current_pool: watch::Receiver<PgPool>,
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
        let (pool_sender, current_pool) = watch::channel(pool);
        let hints = HintSender::default();
        let relaying = listen::keep_relaying(servers, listener, pool_sender, hints.clone());
        Ok(Self {
            current_pool,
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

    fn pool(&self) -> PgPool {
        self.current_pool.borrow().clone()
    }

    /// Decodes the JSON of each row.
    async fn read<T: DeserializeOwned>(
        &self,
        query: QueryScalar<'_, Postgres, String, PgArguments>,
    ) -> StoreResult<Vec<T>> {
        let rows = with_timeout(query.fetch_all(&self.pool())).await?;
        rows.iter().map(|json| decode(json)).collect()
    }

    /// Returns how many rows it changed.
    async fn write(&self, query: Query<'_, Postgres, PgArguments>) -> StoreResult<u64> {
        Ok(with_timeout(query.execute(&self.pool()))
            .await?
            .rows_affected())
    }

    /// Deletes those that are still as they were `seen`, and returns how many.
    async fn delete_unchanged(&self, seen: &[Session]) -> StoreResult<u64> {
        let seen: HashMap<&[u8], &Session> = seen
            .iter()
            .map(|session| (session.session_id.as_str().as_bytes(), session))
            .collect();
        let select = sqlx::query_as("SELECT id, json FROM ask_user_sessions WHERE id = ANY($1)")
            .bind(seen.keys().copied().collect::<Vec<_>>());
        let rows: Vec<(Vec<u8>, String)> = with_timeout(select.fetch_all(&self.pool())).await?;

        let mut ids = Vec::new();
        let mut texts = Vec::new();
        for (id, text) in rows {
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
        let pool = self.pool();
        let appending = append::append(&pool, session_id, events);
        let result = timeout(STATEMENT_TIMEOUT, appending).await;
        result.map_err(StoreError::unavailable)?
    }

    async fn question(&self, id: &QuestionId) -> StoreResult<Option<Question>> {
        let query = sqlx::query_scalar("SELECT json FROM ask_user_questions WHERE id = $1");
        Ok(self.read(query.bind(id.as_str().as_bytes())).await?.pop())
    }

    async fn questions(&self, query: &QuestionQuery) -> StoreResult<Vec<Question>> {
        self.read(select::questions(query).build_query_scalar())
            .await
    }

    async fn count_questions(&self, query: &QuestionQuery) -> StoreResult<u64> {
        let mut sql = select::count(query);
        let count: i64 = with_timeout(sql.build_query_scalar().fetch_one(&self.pool())).await?;
        Ok(count.unsigned_abs())
    }

    async fn session(&self, id: &SessionId) -> StoreResult<Option<Session>> {
        let query = sqlx::query_scalar("SELECT json FROM ask_user_sessions WHERE id = $1");
        Ok(self.read(query.bind(id.as_str().as_bytes())).await?.pop())
    }

    async fn sessions(&self, query: &SessionQuery) -> StoreResult<Vec<Session>> {
        self.read(select::sessions(query).build_query_scalar())
            .await
    }

    async fn events(&self, id: &SessionId, after: u64, limit: usize) -> StoreResult<Vec<Event>> {
        let sql = "SELECT json FROM ask_user_events WHERE session_id = $1 AND seq > $2 \
                   ORDER BY seq LIMIT $3";
        let query = sqlx::query_scalar(sql)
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
                .bind(listen::CHANNEL)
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
        let query =
            sqlx::query_scalar("SELECT value FROM ask_user_records WHERE kind = $1 AND key = $2");
        with_timeout(query.bind(kind).bind(key).fetch_optional(&self.pool())).await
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
        let query = sqlx::query_scalar("SELECT key FROM ask_user_records WHERE kind = $1");
        with_timeout(query.bind(kind).fetch_all(&self.pool())).await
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

fn encode(value: &impl Serialize) -> StoreResult<String> {
    serde_json::to_string(value).map_err(StoreError::unavailable)
}

fn decode<T: DeserializeOwned>(json: &str) -> StoreResult<T> {
    // serde's message can quote the row, which must stay out of the log.
    let unreadable =
        |_| StoreError::unavailable("a row cannot be read. It may come from a newer ask-user");
    serde_json::from_str(json).map_err(unreadable)
}
