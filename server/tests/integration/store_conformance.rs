//! Every conformance check, as a test of its own, on each store that the project has.

#[path = "../../examples/memory_store.rs"]
#[allow(dead_code, reason = "the example's `main` is not called")]
pub mod memory_store;

mod memory {
    use ask_user::store::conformance;

    use super::memory_store::MemoryStore;

    conformance::tests!(async || {
        let store = MemoryStore::default();
        async move || store.clone()
    });
}

/// A folder can be open only once, so here the racing tasks share one handle.
mod file {
    use ask_user::store::{FileAskUserStore, conformance};

    conformance::tests!(async || {
        let folder = tempfile::tempdir().unwrap();
        async move || FileAskUserStore::open(folder.path()).unwrap()
    });
}

/// Each handle has its own pool and its own listening connection.
#[cfg(all(unix, feature = "cli"))]
mod postgres {
    use std::sync::{Arc, Weak};

    use ask_user::store::{PostgresAskUserStore, conformance};
    use tokio::sync::Mutex;

    use crate::support::postgres::Postgres;

    /// Tests that overlap share a server, since starting one takes longer than most checks.
    async fn shared_server() -> Arc<Postgres> {
        static RUNNING: Mutex<Weak<Postgres>> = Mutex::const_new(Weak::new());
        let mut running = RUNNING.lock().await;
        if let Some(server) = running.upgrade() {
            return server;
        }
        let server = Arc::new(Postgres::new().await);
        *running = Arc::downgrade(&server);
        server
    }

    conformance::tests!(async || {
        let server = shared_server().await;
        let url = server.database();
        async move || {
            let _keep_running = &server;
            PostgresAskUserStore::connect(&url).await.unwrap()
        }
    });
}
