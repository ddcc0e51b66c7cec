//! The server on a store that fails, stalls or loses its change notifications (hints).

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use ask_user::store::*;
use ask_user::{AskUser, CallOptions};
use futures_util::FutureExt;
use serde_json::json;
use tempfile::TempDir;
use tokio::sync::{Mutex, Notify};

use crate::support::host::Host;
use crate::support::{answer_event, ask_event, asked, form, until};

/// A file store that sends no hints of its own, and whose appends can be failed or held up.
#[derive(Clone)]
struct FlakyStore {
    inner: Arc<FileAskUserStore>,
    is_full: Arc<AtomicBool>,
    /// A test holds this lock to make appends wait.
    append_lock: Arc<Mutex<()>>,
    /// Notified when an append is about to take `append_lock`.
    append_started: Arc<Notify>,
    hints: HintSender,
    _folder: Arc<TempDir>,
}

impl FlakyStore {
    fn new() -> Self {
        let folder = Arc::new(TempDir::new().unwrap());
        let inner = Arc::new(FileAskUserStore::open(folder.path()).unwrap());
        Self {
            inner,
            is_full: Arc::default(),
            append_lock: Arc::default(),
            append_started: Arc::default(),
            hints: HintSender::default(),
            _folder: folder,
        }
    }
}

/// Implements a store trait by forwarding the listed methods to `inner`. Methods in `own` are
/// written out.
macro_rules! delegate_to_inner {
    (impl $name:ident {
        $(fn $method:ident($($argument:ident: $kind:ty),*) -> $result:ty;)*
        own { $($own:tt)* }
    }) => {
        #[async_trait]
        impl $name for FlakyStore {
            $(async fn $method(&self, $($argument: $kind),*) -> StoreResult<$result> {
                self.inner.$method($($argument),*).await
            })*
            $($own)*
        }
    };
}

delegate_to_inner!(impl RecordStore {
    fn record(kind: &str, key: &str) -> Option<Vec<u8>>;
    fn put_record(kind: &str, key: &str, value: Vec<u8>) -> ();
    fn insert_record(kind: &str, key: &str, value: Vec<u8>) -> bool;
    fn remove_record(kind: &str, key: &str) -> bool;
    fn record_keys(kind: &str) -> Vec<String>;
    own {}
});

delegate_to_inner!(impl AskUserStore {
    fn question(id: &QuestionId) -> Option<Question>;
    fn questions(query: &QuestionQuery) -> Vec<Question>;
    fn session(id: &SessionId) -> Option<Session>;
    fn sessions(query: &SessionQuery) -> Vec<Session>;
    fn events(id: &SessionId, after: u64, limit: usize) -> Vec<Event>;
    fn delete_sessions(sessions: Vec<Session>) -> u64;
    own {
        async fn append(&self, id: &SessionId, events: Vec<NewEvent>) -> StoreResult<()> {
            self.append_started.notify_one();
            drop(self.append_lock.lock().await);
            if self.is_full.load(Ordering::SeqCst) {
                return Err(StoreError::unavailable("no space left at /private/path"));
            }
            self.inner.append(id, events).await
        }

        fn subscribe(&self) -> Hints {
            self.hints.subscribe()
        }
    }
});

#[tokio::test]
async fn a_store_that_cannot_write_refuses_changes_but_still_returns_answers() {
    let store = FlakyStore::new();
    let host = Host::with(|builder| builder.store(store.clone())).await;
    let open = host.ask("one", "Open").await;
    let answered = host.ask("two", "Answered").await;
    host.answer(&answered, "staging").await.ok();

    store.is_full.store(true, Ordering::SeqCst);
    let refusal = host
        .answer(&open, "lost")
        .await
        .refused(503, "ASK_USER_RUNTIME_UNAVAILABLE");
    assert!(!refusal.to_string().contains("/private/path"));
    host.tool("ask_user", form("New"))
        .await
        .refused(503, "ASK_USER_RUNTIME_UNAVAILABLE");
    // A replay is refused too: if it cannot be marked as delivered, it could be used twice.
    host.tool("ask_user?session=two", form("Answered"))
        .await
        .refused(503, "ASK_USER_RUNTIME_UNAVAILABLE");

    assert_eq!(
        host.result(&answered).await["answer"]["values"]["env"],
        "staging"
    );
    assert_eq!(
        host.tool("wait_for_answer?session=two", json!({}))
            .await
            .ok()["status"],
        "none"
    );

    store.is_full.store(false, Ordering::SeqCst);
    assert_ne!(
        host.ask("two", "Answered").await["questionId"],
        answered["questionId"]
    );
    host.answer(&open, "kept").await.ok();
    until("the mark is stored", async || {
        host.reread(&answered).await.get("deliveredAt").cloned()
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_waiter_finds_an_answer_whose_hint_was_lost() {
    let store = FlakyStore::new();
    let session = "one".parse().unwrap();
    store
        .append(&session, ask_event(asked("q"), Timestamp::EPOCH))
        .await
        .unwrap();
    let plugin = AskUser::builder()
        .store(store.clone())
        .build()
        .await
        .unwrap();
    let mut waiter = Box::pin(plugin.tools().call(
        "wait_for_answer",
        json!({"questionId": "q"}),
        CallOptions::default(),
    ));
    assert!((&mut waiter).now_or_never().is_none());
    store
        .append(&session, answer_event("q", Timestamp::EPOCH))
        .await
        .unwrap();
    assert_eq!(json!(waiter.await.unwrap())["answer"]["values"]["env"], "é");
}

#[tokio::test]
async fn an_answer_after_the_deadline_is_refused_though_no_timer_has_fired() {
    let store = FlakyStore::new();
    let host = Host::with(|builder| builder.store(store.clone())).await;
    let mut overdue = asked("q");
    overdue.expires_at = Some(Timestamp::EPOCH.plus(Duration::from_secs(1)));
    store
        .append(
            &"one".parse().unwrap(),
            ask_event(overdue, Timestamp::EPOCH),
        )
        .await
        .unwrap();
    let question = host.get("questions/q").await.ok();
    assert_eq!(question["status"], "ready");
    host.answer(&question, "late")
        .await
        .refused(409, "ASK_USER_ALREADY_CANCELLED");
    assert_eq!(host.reread(&question).await["reason"], "timeout");
}

#[tokio::test]
async fn a_resync_sends_panes_a_new_snapshot() {
    let store = FlakyStore::new();
    let host = Host::with(|builder| builder.store(store.clone())).await;
    let mut events = host.events().await;
    assert_eq!(events.next().await.unwrap().1["pending"], 0);
    host.ask("one", "Unannounced").await;
    store.hints.send(Hint::Resync);
    let (name, snapshot) = events.next().await.unwrap();
    assert_eq!((&*name, &snapshot["pending"]), ("snapshot", &json!(1)));
}

#[tokio::test]
async fn a_dropped_call_does_not_interrupt_its_write() {
    let store = FlakyStore::new();
    let host = Host::with(|builder| builder.store(store.clone())).await;
    let held = store.append_lock.lock().await;
    let tools = host.plugin.tools();
    tokio::select! {
        result = tools.call("ask_user", form("Where?"), CallOptions::default()) => {
            panic!("it returned {result:?}")
        }
        () = store.append_started.notified() => {}
    }
    drop(held);
    until("the question is stored", async || {
        host.pending().await.pop()
    })
    .await;
}
