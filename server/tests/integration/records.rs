//! What the sweep removes, and what it must leave.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use ask_user::store::*;
use reqwest::Method;
use serde_json::json;
use tempfile::TempDir;

use crate::support::api::{id, prepared_review, send};
use crate::support::host::Host;
use crate::support::{form, until};

/// A file store that counts its reads of records, and that can be made to fail.
#[derive(Clone)]
struct Probe(Arc<State>);

struct State {
    inner: FileAskUserStore,
    appends_fail: AtomicBool,
    removals_fail: AtomicBool,
    is_shared: AtomicBool,
    /// Hides every question until old sessions are listed, as if an import had ended just then.
    is_importing: AtomicBool,
    record_reads: AtomicUsize,
    _folder: TempDir,
}

impl Probe {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self(Arc::new(State {
            inner: FileAskUserStore::open(folder.path()).unwrap(),
            appends_fail: AtomicBool::new(false),
            removals_fail: AtomicBool::new(false),
            is_shared: AtomicBool::new(false),
            is_importing: AtomicBool::new(false),
            record_reads: AtomicUsize::new(0),
            _folder: folder,
        }))
    }

    async fn host(&self) -> Host {
        Host::with(|builder| builder.store(self.clone())).await
    }

    async fn count(&self, kind: &str) -> usize {
        self.record_keys(kind).await.unwrap().len()
    }
}

fn fail_if(flag: &AtomicBool) -> StoreResult<()> {
    if flag.load(Ordering::SeqCst) {
        return Err(StoreError::unavailable("on purpose"));
    }
    Ok(())
}

#[async_trait]
impl RecordStore for Probe {
    async fn record(&self, kind: &str, key: &str) -> StoreResult<Option<Vec<u8>>> {
        self.0.record_reads.fetch_add(1, Ordering::SeqCst);
        self.0.inner.record(kind, key).await
    }

    async fn put_record(&self, kind: &str, key: &str, value: Vec<u8>) -> StoreResult<()> {
        self.0.inner.put_record(kind, key, value).await
    }

    async fn insert_record(&self, kind: &str, key: &str, value: Vec<u8>) -> StoreResult<bool> {
        self.0.inner.insert_record(kind, key, value).await
    }

    async fn remove_record(&self, kind: &str, key: &str) -> StoreResult<bool> {
        fail_if(&self.0.removals_fail)?;
        self.0.inner.remove_record(kind, key).await
    }

    async fn record_keys(&self, kind: &str) -> StoreResult<Vec<String>> {
        self.0.inner.record_keys(kind).await
    }
}

#[async_trait]
impl AskUserStore for Probe {
    async fn append(&self, id: &SessionId, events: Vec<NewEvent>) -> StoreResult<()> {
        fail_if(&self.0.appends_fail)?;
        self.0.inner.append(id, events).await
    }

    async fn question(&self, id: &QuestionId) -> StoreResult<Option<Question>> {
        self.0.inner.question(id).await
    }

    async fn questions(&self, query: &QuestionQuery) -> StoreResult<Vec<Question>> {
        if self.0.is_importing.load(Ordering::SeqCst) {
            return Ok(Vec::new());
        }
        self.0.inner.questions(query).await
    }

    async fn session(&self, id: &SessionId) -> StoreResult<Option<Session>> {
        self.0.inner.session(id).await
    }

    async fn sessions(&self, query: &SessionQuery) -> StoreResult<Vec<Session>> {
        if query.after.is_some() {
            self.0.is_importing.store(false, Ordering::SeqCst);
        }
        self.0.inner.sessions(query).await
    }

    async fn events(&self, id: &SessionId, after: u64, limit: usize) -> StoreResult<Vec<Event>> {
        self.0.inner.events(id, after, limit).await
    }

    async fn delete_sessions(&self, sessions: Vec<Session>) -> StoreResult<u64> {
        self.0.inner.delete_sessions(sessions).await
    }

    fn subscribe(&self) -> Hints {
        self.0.inner.subscribe()
    }

    fn is_shared(&self) -> bool {
        self.0.is_shared.load(Ordering::SeqCst)
    }
}

async fn ask_for_review_in_vain(store: &Probe, host: &Host) {
    store.0.appends_fail.store(true, Ordering::SeqCst);
    let review = prepared_review("a.txt", "text");
    let reply = host.as_agent("reviews?wait=0", &review).await;
    reply.refused(503, "ASK_USER_RUNTIME_UNAVAILABLE");
}

async fn prune_nothing(host: &Host) {
    let request = host.post("prune").bearer_auth(&host.person);
    let body = json!({"olderThanSeconds": 3_600});
    assert_eq!(send(request.json(&body)).await.ok()["deleted"], 0);
}

#[tokio::test]
async fn a_review_that_is_not_stored_leaves_no_record() {
    let store = Probe::new();
    ask_for_review_in_vain(&store, &store.host().await).await;
    assert_eq!(store.count("review").await, 0);
    assert_eq!(store.count("deletion").await, 0);
}

#[tokio::test]
async fn the_next_server_removes_the_texts_that_a_failed_review_could_not() {
    let store = Probe::new();
    store.0.removals_fail.store(true, Ordering::SeqCst);
    ask_for_review_in_vain(&store, &store.host().await).await;
    assert_eq!(store.count("review").await, 1);

    store.0.removals_fail.store(false, Ordering::SeqCst);
    let _next = store.host().await;
    let is_gone = async || (store.count("review").await == 0).then_some(());
    until("the sweep has run", is_gone).await;
}

#[tokio::test]
async fn a_shared_store_keeps_the_texts_of_a_review_that_may_yet_commit() {
    let store = Probe::new();
    store.0.is_shared.store(true, Ordering::SeqCst);
    let host = store.host().await;
    ask_for_review_in_vain(&store, &host).await;
    prune_nothing(&host).await;
    assert_eq!(store.count("review").await, 1);
    assert_eq!(store.count("deletion").await, 1);
}

#[tokio::test]
async fn a_prune_keeps_an_undelivered_answer_that_is_imported_while_it_runs() {
    let store = Probe::new();
    let host = store.host().await;
    let question = host.ask("imported", "Ship?").await;
    host.answer(&question, "yes").await.ok();

    store.0.is_importing.store(true, Ordering::SeqCst);
    let request = host.post("prune").bearer_auth(&host.person);
    let pruned = send(request.json(&json!({"olderThanSeconds": 0}))).await;
    assert_eq!(
        pruned.ok(),
        json!({"deleted": 0, "keptPending": 0, "keptUndelivered": 1})
    );
}

#[tokio::test]
async fn a_prune_removes_review_texts_that_have_no_question() {
    let store = Probe::new();
    let host = store.host().await;
    let review = host.ask_for_review("one", "kept").await;
    let orphan = format!("{}-content", "0".repeat(64));
    let stored = store.put_record("review", &orphan, "lost".into()).await;
    stored.unwrap();

    prune_nothing(&host).await;
    assert_eq!(store.record("review", &orphan).await.unwrap(), None);
    let content = format!("reviews/{}/content", id(&review));
    assert_eq!(host.get(&content).await.ok(), "kept");
}

#[tokio::test]
async fn a_new_sign_in_link_does_not_read_all_the_others() {
    const LINKS: usize = 200;
    let store = Probe::new();
    let host = store.host().await;
    for _ in 0..LINKS {
        host.plugin.sign_in_link(None).await.unwrap();
    }
    let reads = store.0.record_reads.load(Ordering::SeqCst);
    assert!(reads <= 3 * LINKS, "{reads} reads");
}

#[tokio::test]
async fn the_questions_of_a_person_who_gets_no_new_token_are_cancelled() {
    let store = Probe::new();
    let host = store.host().await;
    let mut alice = host.as_team("alice").await;
    let question = alice.ask("hers", "Deploy?").await;
    let revoke = host.request(Method::DELETE, "/api/v1/tokens/alice");
    send(revoke.bearer_auth(&host.person)).await.ok();
    let input = json!({"questionId": id(&question)});
    let result = alice.tool("wait_for_answer?wait=0", input).await.ok();
    assert_eq!(result["status"], "pending");
    host.stop();

    let key = store.record_keys("departed").await.unwrap().remove(0);
    let long_ago = json!({"person": "alice", "at": "2020-01-01T00:00:00.000Z"}).to_string();
    let stored = store.put_record("departed", &key, long_ago.into()).await;
    stored.unwrap();
    let host = store.host().await;
    alice.url = host.url.clone();
    assert_eq!(alice.result(&question).await["status"], "cancelled");
    alice
        .tool("ask_user?wait=0", form("Again?"))
        .await
        .refused(403, "ASK_USER_UNAUTHORIZED");

    host.with_person("alice", &[]).await;
    alice.tool("ask_user?wait=0", form("Again?")).await.ok();
}
