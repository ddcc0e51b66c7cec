//! Reaches the database, and brings its tables up to date.

use std::str::FromStr;
use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{Connection, PgConnection, PgPool};
use url::Url;

/// Each brings the tables to the version that is its place here, from 1. A released one never changes.
const MIGRATIONS: [&str; 1] = [include_str!("schema-1.sql")];

/// The key of the lock that nodes take turns with. It spells "ask-user".
const MIGRATION_LOCK: i64 = i64::from_be_bytes(*b"ask-user");

/// One of them listens for hints.
const MOST_CONNECTIONS: u32 = 11;

/// How long a request waits for a database that is away, before it gets 503.
const CONNECT_WITHIN: Duration = Duration::from_secs(3);

/// Why a [`PostgresAskUserStore`](super::PostgresAskUserStore) did not open. No message holds the password.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum ConnectError {
    /// The URL cannot be read.
    #[error(
        "the store's URL must look like postgres://user:password@host/database, with any / ? # @ in the password percent-encoded"
    )]
    Url,
    /// The server cannot be reached, or refuses.
    #[error("cannot use PostgreSQL at {place}: {cause}")]
    Unusable { place: String, cause: String },
    /// A later release made the tables. They were not changed.
    #[error("the database has format version {version}, but this ask-user reads only up to version {}. Upgrade ask-user", MIGRATIONS.len())]
    NewerFormat { version: usize },
}

pub(super) async fn connect(url: &str) -> Result<PgPool, ConnectError> {
    let options = read_url(url).ok_or(ConnectError::Url)?;
    let place = format!("{}:{}", options.get_host(), options.get_port());
    let unusable = |cause: String| ConnectError::Unusable { place: place.clone(), cause };
    // Not through the pool, which would report any failure as a timeout.
    let first = tokio::time::timeout(5 * CONNECT_WITHIN, PgConnection::connect_with(&options)).await;
    let mut first = first
        .map_err(|_| unusable("it does not reply".into()))?
        .map_err(|error| unusable(in_words(&error)))?;
    let encoding = sqlx::query_scalar::<_, String>("SHOW server_encoding").fetch_one(&mut first).await;
    if !matches!(encoding.map_err(|error| unusable(in_words(&error)))?.as_str(), "UTF8" | "SQL_ASCII") {
        return Err(unusable("the database cannot hold all text. Create it with ENCODING 'UTF8'".into()));
    }
    let version = migrate(&mut first).await.map_err(|error| unusable(in_words(&error)))?;
    let _ = first.close().await;
    if version > MIGRATIONS.len() {
        return Err(ConnectError::NewerFormat { version });
    }
    Ok(PgPoolOptions::new()
        .max_connections(MOST_CONNECTIONS)
        .acquire_timeout(CONNECT_WITHIN)
        .connect_lazy_with(options))
}

/// sqlx adds a line number of PostgreSQL's own source code.
fn in_words(error: &sqlx::Error) -> String {
    match error.as_database_error() {
        Some(refusal) if refusal.code().as_deref() == Some("3D000") => {
            format!("{}. Create it first, with createdb", refusal.message())
        }
        Some(refusal) => refusal.message().into(),
        None => error.to_string(),
    }
}

fn read_url(text: &str) -> Option<PgConnectOptions> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "postgres" | "postgresql"))?;
    // A password that was cut short by a bare slash would pass for the host and the database, which errors name.
    let is_split = url.fragment().is_some()
        || url.path().contains('@')
        || url.query_pairs().any(|(name, _)| name.contains('@'));
    let options = PgConnectOptions::from_str(text).ok().filter(|_| !is_split)?;
    Some(if options.get_application_name().is_some() {
        options
    } else {
        options.application_name("ask-user")
    })
}

/// Returns the version that it found. sqlx's own migrator is not used: a host's database may already have its table.
async fn migrate(connection: &mut PgConnection) -> sqlx::Result<usize> {
    let mut transaction = connection.begin_with("BEGIN ISOLATION LEVEL READ COMMITTED").await?;
    sqlx::query("SELECT pg_advisory_xact_lock($1)").bind(MIGRATION_LOCK).execute(&mut *transaction).await?;
    sqlx::query("CREATE TABLE IF NOT EXISTS ask_user_versions (version integer PRIMARY KEY)")
        .execute(&mut *transaction)
        .await?;
    let found: i32 = sqlx::query_scalar("SELECT coalesce(max(version), 0) FROM ask_user_versions")
        .fetch_one(&mut *transaction)
        .await?;
    for (version, migration) in (1..).zip(MIGRATIONS).filter(|(version, _)| *version > found) {
        sqlx::Executor::execute(&mut *transaction, migration).await?;
        sqlx::query("INSERT INTO ask_user_versions VALUES ($1)")
            .bind(version)
            .execute(&mut *transaction)
            .await?;
    }
    transaction.commit().await?;
    Ok(found.unsigned_abs() as usize)
}
