//! Checks of appending events and reading them back.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

use ask_user_shared::MAX_BODY_BYTES;

use super::support::{
    AWKWARD, Handles, answer, answered, append, ask, asked, at, cancel, deliver, feedback, id, log,
    question, session, session_id, snapshot, try_append,
};
use crate::store::{EventBody, NewEvent, Phase, Refusal, SessionQuery, Status};

pub async fn a_new_store_is_ready(handles: Handles) {
    for store in handles.both() {
        store.check().await.unwrap();
    }
}

pub async fn a_question_is_built_from_its_events(handles: Handles) {
    let store = handles.first;
    assert_eq!(question(&store, "q").await, None);
    assert_eq!(session(&store, AWKWARD).await, None);

    append(&store, AWKWARD, &[ask("q", 1)]).await;
    let pending = question(&store, "q").await.unwrap();
    assert_eq!(pending.session_id, session_id(AWKWARD));
    assert_eq!(pending.created_at, at(1));
    assert_eq!(pending.settlement, None);
    assert_eq!(pending.asked, asked("q"));
    let waiting = session(&store, AWKWARD).await.unwrap();
    assert_eq!(waiting.pending, Some(id("q")));

    append(&store, AWKWARD, &[answer("q", 2)]).await;
    let settled = question(&store, "q").await.unwrap();
    assert_eq!(settled.phase(), Phase::Settled(Status::Answered));

    append(&store, AWKWARD, &[deliver("q", 3)]).await;
    let delivered = question(&store, "q").await.unwrap();
    let settlement = delivered.settlement.unwrap();
    assert_eq!(settlement.outcome, answered());
    assert_eq!(settlement.at, at(2));
    assert_eq!(settlement.delivered_at, Some(at(3)));
    assert_eq!(delivered.asked, asked("q"));
    let idle = session(&store, AWKWARD).await.unwrap();
    assert_eq!(idle.last_seq, 3);
    assert_eq!(idle.updated_at, at(3));
    assert_eq!(idle.pending, None);
}

pub async fn refusals_write_nothing(handles: Handles) {
    let store = handles.first;
    append(&store, "a", &[ask("old", 1), answer("old", 2), ask("q", 3)]).await;
    let before = snapshot(&store).await;
    let delivered_twice = vec![answer("q", 4), deliver("q", 4), deliver("q", 4)];
    let attempts = [
        ("a", vec![ask("other", 4)], Refusal::PendingExists(id("q"))),
        ("b", vec![ask("old", 4)], Refusal::DuplicateQuestion),
        ("b", vec![answer("q", 4)], Refusal::UnknownQuestion),
        ("a", vec![answer("old", 4)], Refusal::AlreadySettled),
        ("a", vec![answer("q", 1_000_000)], Refusal::Overdue),
        ("a", vec![deliver("q", 4)], Refusal::NotSettled),
        ("a", delivered_twice, Refusal::AlreadyDelivered),
    ];
    for (name, events, refusal) in attempts {
        assert_eq!(try_append(&store, name, &events).await, Err(refusal));
    }
    append(&store, "b", &[]).await;
    assert_eq!(snapshot(&store).await, before);
}

pub async fn an_empty_append_creates_no_session(handles: Handles) {
    let store = handles.first;
    append(&store, "a", &[]).await;
    assert_eq!(session(&store, "a").await, None);
}

pub async fn events_are_numbered_and_paged(handles: Handles) {
    let store = handles.first;
    let events = [
        ask("p", 1),
        answer("p", 2),
        deliver("p", 3),
        ask("q", 4),
        cancel("q", 5, AWKWARD),
    ];
    for part in [&events[..1], &events[1..4], &events[4..]] {
        append(&store, "a", part).await;
    }
    append(&store, "b", &[ask("r", 1)]).await;
    for after in 0..=6 {
        for limit in [0, 1, 2, 100] {
            let page = store.events(&session_id("a"), after, limit).await.unwrap();
            let page: Vec<(u64, NewEvent)> = page
                .into_iter()
                .map(|event| (event.seq, event.into()))
                .collect();
            let numbered = (1..).zip(events.clone());
            let expected: Vec<_> = numbered.skip(after as usize).take(limit).collect();
            assert_eq!(page, expected, "after {after}, limit {limit}");
        }
    }
    assert_eq!(log(&store, "b").await[0].seq, 1);
    assert_eq!(log(&store, "none").await, []);
}

pub async fn messages_and_feedback_update_the_session(handles: Handles) {
    let store = handles.first;
    let message = || NewEvent::new(at(1), EventBody::message(AWKWARD.into()));
    let read = || NewEvent::new(at(1), EventBody::messages_read(vec![1]));
    let events = [message(), message(), read(), feedback(AWKWARD, 1)];
    append(&store, "one", &events).await;
    let read_again = try_append(&store, "one", &[read()]).await;
    assert_eq!(read_again, Err(Refusal::AlreadyDelivered));
    append(&store, "two", &[ask("a", 0)]).await;
    let while_pending = try_append(&store, "two", &[message()]).await;
    assert_eq!(while_pending, Err(Refusal::PendingExists(id("a"))));

    let stored = log(&store, "one").await;
    let stored: Vec<_> = stored.into_iter().map(|event| event.body).collect();
    assert_eq!(stored, events.map(|event| event.body));
    let not_waiting = SessionQuery {
        waiting: Some(false),
        ..SessionQuery::default()
    };
    let with_feedback = SessionQuery {
        with_feedback: true,
        ..SessionQuery::default()
    };
    for query in [not_waiting, with_feedback] {
        let found = store.sessions(&query).await.unwrap();
        assert_eq!(found.len(), 1);
        assert_eq!(found[0].unread, [2]);
        assert_eq!(found[0].last_feedback, Some(4));
    }
}

pub async fn ids_are_compared_by_their_bytes(handles: Handles) {
    let store = handles.first;
    let longest = "🦊".repeat(200);
    let almost_longest = "🦊".repeat(199);
    let names = ["a", "A", "a ", "a\0", "á", &longest, &almost_longest];
    for name in names {
        append(&store, name, &[ask(name, 1)]).await;
    }
    for name in names {
        let found = question(&store, name).await.unwrap();
        assert_eq!(found.session_id, session_id(name));
        assert_eq!(session(&store, name).await.unwrap().pending, Some(id(name)));
    }
}

pub async fn a_large_event_is_kept(handles: Handles) {
    let store = handles.first;
    let large = cancel("q", 2, &"x".repeat(MAX_BODY_BYTES));
    append(&store, "a", &[ask("q", 1), large.clone()]).await;
    let stored = log(&store, "a").await;
    assert!(stored[1].body == large.body, "an 8 MiB event changed");
}

/// Drops an append after one poll, the next after two, and so on.
pub async fn a_dropped_append_is_all_or_nothing(handles: Handles) {
    let Handles { first, second } = handles;
    for polls in 1..=12 {
        let name = polls.to_string();
        let pair = [feedback("one", 1), feedback("two", 1)];
        drop_after_polls(polls, append(&first, &name, &pair)).await;

        append(&first, &name, &[feedback("later", 2)]).await;
        let count = log(&second, &name).await.len();
        assert!(count == 1 || count == 3, "{count} events, {polls} polls");
    }
}

async fn drop_after_polls(mut polls: usize, work: impl Future<Output = ()>) {
    let mut work = pin!(work);
    poll_fn(|context| {
        let progress = work.as_mut().poll(context);
        polls -= 1;
        if polls == 0 {
            Poll::Ready(())
        } else {
            progress
        }
    })
    .await;
}
