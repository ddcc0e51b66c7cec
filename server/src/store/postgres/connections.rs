//! The connections that requests use.
//!
//! sqlx's pool tests a connection as it hands it out, and again as it takes it back. That is three
//! round trips for one statement. So a connection that has just worked is kept at hand for a
//! second, and only then goes back to the pool.

use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use sqlx::pool::PoolConnection;
use sqlx::postgres::{PgArguments, PgRow};
use sqlx::query::Query;
use sqlx::{Connection, Execute, PgPool, Postgres};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{sleep, timeout};

/// For requests. One more connection listens for hints.
pub(super) const MAX_CONNECTIONS: u32 = 10;

/// How long a request waits for a database that is away, before it gets 503.
pub(super) const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(3);

/// A network that drops packets reports no error, so every statement has its own timeout.
pub(super) const STATEMENT_TIMEOUT: Duration = Duration::from_secs(20);

const RETURN_INTERVAL: Duration = Duration::from_secs(1);

pub(super) type Statement<'a> = Query<'a, Postgres, PgArguments>;

pub(super) struct Connections {
    pool: PgPool,
    at_hand: Mutex<Vec<PoolConnection<Postgres>>>,
    /// Callers queue here and not in the pool, which cannot give them a connection that is at hand.
    permits: Semaphore,
}

/// A connection in use. Dropping it gives it back to the pool, which tests it.
pub(super) struct Lease<'a> {
    pub connection: PoolConnection<Postgres>,
    owner: &'a Connections,
    permit: SemaphorePermit<'a>,
}

impl Lease<'_> {
    /// Keeps the connection at hand. Its last statement must have finished without an error.
    pub fn keep(self) {
        self.owner.at_hand.lock().push(self.connection);
        drop(self.permit);
    }
}

impl Connections {
    pub fn start(pool: PgPool) -> Arc<Self> {
        let connections = Arc::new(Self {
            pool,
            at_hand: Mutex::default(),
            permits: Semaphore::new(MAX_CONNECTIONS as usize),
        });
        tokio::spawn(keep_returning(Arc::downgrade(&connections)));
        connections
    }

    /// A connection that has just replied, for a statement that must not run twice.
    pub async fn tested(&self) -> sqlx::Result<Lease<'_>> {
        within_acquire_timeout(async {
            let permit = self.permit().await?;
            if let Some(mut connection) = self.take_at_hand()
                && connection.ping().await.is_ok()
            {
                return Ok(self.lease(connection, permit));
            }
            Ok(self.lease(self.pool.acquire().await?, permit))
        })
        .await
    }

    /// Runs a statement that changes nothing, and so can run again if its connection has broken.
    /// Also returns the connection that it worked on.
    pub async fn read(&self, mut query: Statement<'_>) -> sqlx::Result<(Vec<PgRow>, Lease<'_>)> {
        let arguments = query.take_arguments().map_err(sqlx::Error::Encode)?;
        let arguments = arguments.unwrap_or_default();
        let sql = query.sql();
        let permit = within_acquire_timeout(self.permit()).await?;
        if let Some(mut connection) = self.take_at_hand() {
            let query: Statement = sqlx::query_with(sql.clone(), arguments.clone());
            if let Ok(rows) = query.fetch_all(&mut *connection).await {
                return Ok((rows, self.lease(connection, permit)));
            }
        }
        let mut connection = self.pool.acquire().await?;
        let query: Statement = sqlx::query_with(sql, arguments);
        let rows = query.fetch_all(&mut *connection).await?;
        Ok((rows, self.lease(connection, permit)))
    }

    async fn permit(&self) -> sqlx::Result<SemaphorePermit<'_>> {
        let permit = self.permits.acquire().await;
        permit.map_err(|_| sqlx::Error::PoolClosed)
    }

    fn take_at_hand(&self) -> Option<PoolConnection<Postgres>> {
        self.at_hand.lock().pop()
    }

    fn lease<'a>(
        &'a self,
        connection: PoolConnection<Postgres>,
        permit: SemaphorePermit<'a>,
    ) -> Lease<'a> {
        Lease {
            connection,
            owner: self,
            permit,
        }
    }
}

impl Drop for Connections {
    /// Going back to the pool needs a runtime, and a host may drop the store after that has gone.
    fn drop(&mut self) {
        for connection in self.at_hand.get_mut().drain(..) {
            drop(connection.detach());
        }
    }
}

/// In the pool, connections that are broken, old or long unused get closed.
async fn keep_returning(connections: Weak<Connections>) {
    loop {
        sleep(RETURN_INTERVAL).await;
        let Some(connections) = connections.upgrade() else {
            return;
        };
        connections.at_hand.lock().clear();
    }
}

async fn within_acquire_timeout<T>(work: impl Future<Output = sqlx::Result<T>>) -> sqlx::Result<T> {
    let result = timeout(ACQUIRE_TIMEOUT, work).await;
    result.map_err(|_| sqlx::Error::PoolTimedOut)?
}
