//! Runs one append in a transaction that first locks its session. It is the slower way, for an
//! append that a [batch](super::batch) could not take.

use sqlx::{Connection, PgConnection};

use super::admit::{Append, Stored};
use super::connections::Connections;
use super::json::encode;
use super::write;
use crate::store::{Refusal, Session, SessionId, StoreError, StoreResult};

/// The timeout keeps a node that freezes during an append from locking its session for ever.
const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; \
                     SET LOCAL idle_in_transaction_session_timeout = '10s'";

pub(super) async fn append_with_lock(connections: &Connections, append: Append) -> StoreResult<()> {
    let mut lease = connections.tested().await.map_err(failed)?;
    let mut transaction = lease.connection.begin_with(BEGIN).await.map_err(failed)?;
    lock_session(&mut transaction, &append.session_id).await?;
    let found = Stored::query([&append]).fetch_all(&mut *transaction).await;
    let stored = Stored::from_rows(&found.map_err(failed)?).map_err(failed)?;
    let rows = stored.admit(append)?;
    let written = write::write(&mut transaction, &[&rows]).await;
    if written.map_err(failed)?.is_empty() {
        return Err(StoreError::unavailable("a locked session has changed"));
    }
    transaction.commit().await.map_err(failed)?;
    lease.keep();
    Ok(())
}

/// Creates the session's row if need be, and locks it until the transaction ends. The `UPDATE`
/// changes nothing: it is there to take the lock.
async fn lock_session(connection: &mut PgConnection, id: &SessionId) -> StoreResult<()> {
    let sql = "INSERT INTO ask_user_sessions (id, json) VALUES ($1, $2) \
               ON CONFLICT (id) DO UPDATE SET json = ask_user_sessions.json";
    sqlx::query(sql)
        .bind(id.as_str().as_bytes())
        .bind(encode(&Session::new(id.clone()))?)
        .execute(connection)
        .await
        .map_err(failed)?;
    Ok(())
}

fn failed(error: sqlx::Error) -> StoreError {
    if write::is_id_taken(&error) {
        return Refusal::DuplicateQuestion.into();
    }
    StoreError::unavailable(error)
}
