//! Finds the server that takes writes, and makes a pool that holds connections to no other.
//!
//! A standby is no use even for reading: it can show a question as pending that has been answered.

use std::io;
use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{Connection, Executor, PgConnection, PgPool, Row};
use tokio::time::timeout;

use super::ConnectError;
use super::connections::{ACQUIRE_TIMEOUT, MAX_CONNECTIONS};
use super::error::describe;
use super::servers::{Servers, place};

pub(super) struct Primary {
    /// Its host and port, for error messages.
    pub place: String,
    /// The connection that found it, which is not part of the pool.
    pub connection: PgConnection,
    pub pool: PgPool,
    /// For the connection that listens for hints. No request waits for that one, so it may take as
    /// long to connect as the first did.
    pub listener_pool: PgPool,
}

/// Tries each server in turn. The error says what was wrong with each.
pub(super) async fn find(servers: &Servers) -> Result<Primary, ConnectError> {
    let mut places = Vec::new();
    let mut causes = Vec::new();
    for options in &servers.options {
        let place = place(options);
        // Not through a pool, which would report any failure as a timeout.
        let cause = match timeout(servers.connect_timeout, connect_writable(options)).await {
            Ok(Ok(connection)) => {
                return Ok(Primary {
                    place,
                    connection,
                    pool: new_pool(options, MAX_CONNECTIONS, ACQUIRE_TIMEOUT),
                    listener_pool: new_pool(options, 1, servers.connect_timeout),
                });
            }
            Ok(Err(error)) => describe(&error),
            Err(_) => "it does not reply".into(),
        };
        causes.push(if servers.options.len() == 1 {
            cause
        } else {
            format!("at {place}, {cause}")
        });
        places.push(place);
    }
    Err(ConnectError::Unusable {
        place: places.join(" or "),
        cause: causes.join("; "),
    })
}

/// Fails on a standby, and on a primary that was set to be read-only.
pub(super) async fn check_writable(connection: &mut PgConnection) -> sqlx::Result<()> {
    let row = connection.fetch_one("SHOW transaction_read_only").await?;
    if row.try_get::<&str, _>(0)? == "on" {
        return Err(io::Error::other(
            "it is read-only, as a standby is, and ask-user needs the primary",
        )
        .into());
    }
    Ok(())
}

async fn connect_writable(options: &PgConnectOptions) -> sqlx::Result<PgConnection> {
    let mut connection = PgConnection::connect_with(options).await?;
    if let Err(error) = check_writable(&mut connection).await {
        let _ = connection.close().await;
        return Err(error);
    }
    Ok(connection)
}

fn new_pool(options: &PgConnectOptions, size: u32, acquire_timeout: Duration) -> PgPool {
    PgPoolOptions::new()
        .max_connections(size)
        .acquire_timeout(acquire_timeout)
        // The address may lead to a standby by now. The pool then drops the connection, and tries
        // again.
        .after_connect(|connection, _| Box::pin(check_writable(connection)))
        .connect_lazy_with(options.clone())
}
