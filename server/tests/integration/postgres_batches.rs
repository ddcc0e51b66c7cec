//! Appends to PostgreSQL, while another node changes what they have read.

use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use ask_user::PostgresAskUserStore;
use ask_user::store::{
    AskUserStore, EventBody, NewEvent, RecordStore, Refusal, SessionId, StoreError, StoreResult,
    Timestamp,
};
use futures_util::future::join_all;
use tokio::task::JoinHandle;

use crate::support::postgres::{Postgres, program, sql};
use crate::support::{ask_event, asked, until};

/// An append can still read, and its write waits.
const STOP_WRITES: &str = "LOCK ask_user_events IN EXCLUSIVE MODE";

struct Node {
    store: Arc<PostgresAskUserStore>,
    url: String,
    _postgres: Postgres,
}

/// Another node's transaction.
struct Transaction(Child);

impl Node {
    async fn start() -> Self {
        Self::with_url_ending("").await
    }

    async fn with_url_ending(ending: &str) -> Self {
        let postgres = Postgres::new().await;
        let url = postgres.database();
        let store = PostgresAskUserStore::connect(&format!("{url}{ending}")).await;
        Self {
            store: Arc::new(store.unwrap()),
            url,
            _postgres: postgres,
        }
    }

    fn append(&self, session: &str, events: Vec<NewEvent>) -> JoinHandle<StoreResult<()>> {
        let store = self.store.clone();
        let id: SessionId = session.parse().unwrap();
        tokio::spawn(async move { store.append(&id, events).await })
    }

    /// The numbers of the session's events, which must end with the session's own last number.
    async fn seqs(&self, session: &str) -> Vec<u64> {
        let id = session.parse().unwrap();
        let events = self.store.events(&id, 0, 100).await.unwrap();
        let seqs: Vec<u64> = events.iter().map(|event| event.seq).collect();
        let session = self.store.session(&id).await.unwrap();
        assert_eq!(
            seqs.last().copied(),
            session.map(|session| session.last_seq)
        );
        seqs
    }

    async fn begin(&self, statement: &str) -> Transaction {
        let mut psql = Command::new(program("psql"));
        psql.args(["-Xq", "-v", "ON_ERROR_STOP=1", "-d", &self.url]);
        let mut transaction = Transaction(psql.stdin(Stdio::piped()).spawn().unwrap());
        transaction.send(&format!("BEGIN; {statement}"));
        self.until_connections("state = 'idle in transaction' AND query <> 'BEGIN;'", 1)
            .await;
        transaction
    }

    async fn until_a_write_waits(&self) {
        self.until_connections("wait_event_type = 'Lock'", 1).await;
    }

    async fn until_connections(&self, condition: &str, count: usize) {
        let query = format!(
            "SELECT count(*) FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND {condition}"
        );
        let has_count = async || (sql(&self.url, &query) == count.to_string()).then_some(());
        until(condition, has_count).await;
    }

    /// Ends every connection but the one that listens.
    async fn end_used_connections(&self) {
        let used = "pid <> pg_backend_pid() AND query LIKE '%FROM ask\\_user\\_%'";
        let end = format!("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {used}");
        assert_ne!(sql(&self.url, &end), "");
        self.until_connections(used, 0).await;
    }
}

impl Transaction {
    fn send(&mut self, statements: &str) {
        writeln!(self.0.stdin.as_mut().unwrap(), "{statements};").unwrap();
    }

    fn commit_with(mut self, statements: &str) {
        self.send(&format!("{statements}; COMMIT"));
        assert!(self.0.wait().unwrap().success());
    }
}

fn feedback() -> Vec<NewEvent> {
    let body = EventBody::feedback("Good".into());
    vec![NewEvent::new(Timestamp::EPOCH, body)]
}

#[tokio::test]
async fn a_locked_session_holds_up_no_other() {
    let node = Node::start().await;
    node.append("a", feedback()).await.unwrap().unwrap();
    let other = node.begin("UPDATE ask_user_sessions SET json = json").await;

    let locked = node.append("a", feedback());
    node.append("b", feedback()).await.unwrap().unwrap();
    node.until_a_write_waits().await;
    other.commit_with("");
    locked.await.unwrap().unwrap();
    assert_eq!(node.seqs("a").await, [1, 2]);
}

#[tokio::test]
async fn an_append_follows_one_that_came_after_its_read() {
    let node = Node::start().await;
    node.append("a", feedback()).await.unwrap().unwrap();
    let other = node.begin(STOP_WRITES).await;

    let append = node.append("a", feedback());
    node.until_a_write_waits().await;
    other.commit_with(
        r#"UPDATE ask_user_sessions SET json = json::jsonb || '{"lastSeq": 2}';
           INSERT INTO ask_user_events SELECT session_id, 2, json::jsonb || '{"seq": 2}'
           FROM ask_user_events"#,
    );
    append.await.unwrap().unwrap();
    assert_eq!(node.seqs("a").await, [1, 2, 3]);
}

#[tokio::test]
async fn an_append_starts_again_a_session_that_was_deleted_after_its_read() {
    let node = Node::start().await;
    node.append("a", feedback()).await.unwrap().unwrap();
    let other = node.begin(STOP_WRITES).await;

    let append = node.append("a", feedback());
    node.until_a_write_waits().await;
    other.commit_with("DELETE FROM ask_user_sessions");
    append.await.unwrap().unwrap();
    assert_eq!(node.seqs("a").await, [1]);
}

#[tokio::test]
async fn an_append_continues_a_session_that_was_created_after_its_read() {
    let node = Node::start().await;
    node.append("model", feedback()).await.unwrap().unwrap();
    let other = node.begin(STOP_WRITES).await;

    let append = node.append("a", feedback());
    node.until_a_write_waits().await;
    other.commit_with(
        "INSERT INTO ask_user_sessions (id, json)
         SELECT 'a', replace(json, 'model', 'a') FROM ask_user_sessions;
         INSERT INTO ask_user_events SELECT 'a', seq, json FROM ask_user_events",
    );
    append.await.unwrap().unwrap();
    assert_eq!(node.seqs("a").await, [1, 2]);
}

#[tokio::test]
async fn a_question_id_that_was_taken_after_the_read_fails_only_its_own_append() {
    let node = Node::start().await;
    let ask = |id| ask_event(asked(id), Timestamp::EPOCH);
    node.append("first", ask("old")).await.unwrap().unwrap();
    let other = node.begin(STOP_WRITES).await;

    // This runtime has one thread, so both are queued before a batch starts.
    let loser = node.append("a", ask("contested"));
    let bystander = node.append("b", ask("free"));
    node.until_a_write_waits().await;
    other.commit_with("UPDATE ask_user_questions SET id = 'contested'");
    assert!(matches!(
        loser.await.unwrap(),
        Err(StoreError::Refused(Refusal::DuplicateQuestion))
    ));
    bystander.await.unwrap().unwrap();
    assert_eq!(node.seqs("a").await, [0; 0]);
    assert_eq!(node.seqs("b").await, [1]);
}

#[tokio::test]
async fn appends_that_wait_together_share_a_transaction() {
    let node = Node::start().await;
    let appends = (0..20).map(|number| node.append(&number.to_string(), feedback()));
    for result in join_all(appends).await {
        result.unwrap().unwrap();
    }
    let counts = "SELECT count(*), count(DISTINCT xmin::text) FROM ask_user_events";
    assert_eq!(sql(&node.url, counts), "20|1");
}

#[tokio::test]
async fn a_conflict_is_no_error_where_transactions_are_serializable_by_default() {
    let node = Node::with_url_ending("?options[default_transaction_isolation]=serializable").await;
    node.append("a", feedback()).await.unwrap().unwrap();
    let create = r#"INSERT INTO ask_user_sessions (id, json)
                    SELECT 'b', replace(json, '"a"', '"b"') FROM ask_user_sessions"#;
    let other = node.begin(create).await;

    let append = node.append("b", feedback());
    node.until_a_write_waits().await;
    other.commit_with("INSERT INTO ask_user_events SELECT 'b', seq, json FROM ask_user_events");
    append.await.unwrap().unwrap();
    assert_eq!(node.seqs("b").await, [1, 2]);
}

#[tokio::test]
async fn a_connection_that_has_just_ended_fails_no_request() {
    let node = Node::start().await;
    node.append("a", feedback()).await.unwrap().unwrap();

    node.end_used_connections().await;
    assert_eq!(node.seqs("a").await, [1]);
    node.end_used_connections().await;
    node.append("a", feedback()).await.unwrap().unwrap();
    node.end_used_connections().await;
    node.store.put_record("kind", "a", vec![1]).await.unwrap();
}
