//! Appending, reading back, deleting and reopening.

use super::Store;
use super::events::{
    AWKWARD, answer, answered, append, ask, asked, at, cancel, deliver, id, question, session,
};
use crate::store::{
    Event, EventBody, NewEvent, Phase, Question, QuestionQuery, Refusal, Session, SessionQuery,
    Status,
};

pub async fn a_question_is_the_sum_of_its_events(store: Store) {
    assert_eq!(question(&store, "q").await, None);
    assert_eq!(store.session(&session(AWKWARD)).await.unwrap(), None);

    append(&store, AWKWARD, vec![ask("q", 1)]).await.unwrap();
    let pending = question(&store, "q").await.unwrap();
    assert_eq!(
        (pending.session_id, pending.created_at, pending.settlement),
        (session(AWKWARD), at(1), None)
    );
    assert_eq!(pending.asked, asked("q"));
    assert_eq!(
        store
            .session(&session(AWKWARD))
            .await
            .unwrap()
            .unwrap()
            .pending,
        Some(id("q"))
    );

    append(&store, AWKWARD, vec![answer("q", 2)]).await.unwrap();
    assert_eq!(
        question(&store, "q").await.unwrap().phase(),
        Phase::Settled(Status::Answered)
    );

    append(&store, AWKWARD, vec![deliver("q", 3)])
        .await
        .unwrap();
    let done = question(&store, "q").await.unwrap();
    let settlement = done.settlement.unwrap();
    assert_eq!(
        (settlement.outcome, settlement.at, settlement.delivered_at),
        (answered(), at(2), Some(at(3)))
    );
    assert_eq!(done.asked, asked("q"));
    let head = store.session(&session(AWKWARD)).await.unwrap().unwrap();
    assert_eq!(
        (head.last_seq, head.updated_at, head.pending),
        (3, at(3), None)
    );
}

pub async fn refusals_write_nothing(store: Store) {
    append(
        &store,
        "a",
        vec![ask("old", 1), answer("old", 2), ask("q", 3)],
    )
    .await
    .unwrap();
    let before = everything(&store).await;
    let attempts = [
        ("a", vec![ask("other", 4)], Refusal::PendingExists(id("q"))),
        ("b", vec![ask("old", 4)], Refusal::DuplicateQuestion),
        ("b", vec![answer("q", 4)], Refusal::UnknownQuestion),
        ("a", vec![answer("old", 4)], Refusal::AlreadySettled),
        ("a", vec![answer("q", 1_000_000)], Refusal::Overdue),
        ("a", vec![deliver("q", 4)], Refusal::NotSettled),
        (
            "a",
            vec![answer("q", 4), deliver("q", 4), deliver("q", 4)],
            Refusal::AlreadyDelivered,
        ),
    ];
    for (name, events, refusal) in attempts {
        assert_eq!(append(&store, name, events).await, Err(refusal));
    }
    append(&store, "b", Vec::new()).await.unwrap();
    assert_eq!(everything(&store).await, before);
}

pub async fn events_are_numbered_and_paged(store: Store) {
    let log = [
        ask("p", 1),
        answer("p", 2),
        deliver("p", 3),
        ask("q", 4),
        cancel("q", 5, AWKWARD),
    ];
    for part in [&log[..1], &log[1..4], &log[4..]] {
        append(&store, "a", part.to_vec()).await.unwrap();
    }
    append(&store, "b", vec![ask("r", 1)]).await.unwrap();
    for after in 0..=6 {
        for limit in [0, 1, 2, 100] {
            let page = store.events(&session("a"), after, limit).await.unwrap();
            let page: Vec<(u64, NewEvent)> = page
                .into_iter()
                .map(|event| (event.seq, event.into()))
                .collect();
            let expected: Vec<_> = (1..)
                .zip(log.clone())
                .skip(after as usize)
                .take(limit)
                .collect();
            assert_eq!(page, expected, "after {after}, limit {limit}");
        }
    }
    assert_eq!(store.events(&session("b"), 0, 100).await.unwrap()[0].seq, 1);
    assert_eq!(store.events(&session("none"), 0, 100).await.unwrap(), []);
}

pub async fn deletion_spares_live_sessions(store: Store) {
    append(&store, "done", vec![ask("p", 1), answer("p", 2)])
        .await
        .unwrap();
    append(&store, "waiting", vec![ask("q", 3)]).await.unwrap();
    append(&store, "changed", vec![ask("r", 4), answer("r", 5)])
        .await
        .unwrap();
    let as_read = store.sessions(&SessionQuery::default()).await.unwrap();
    append(&store, "changed", vec![deliver("r", 6)])
        .await
        .unwrap();

    assert_eq!(store.delete_sessions(as_read).await.unwrap(), 1);
    let left = everything(&store).await;
    assert_eq!(
        left.questions
            .iter()
            .map(|question| question.id().as_str())
            .collect::<Vec<_>>(),
        ["q", "r"]
    );
    assert_eq!(
        left.logs
            .iter()
            .map(|(_, events)| events.len())
            .collect::<Vec<_>>(),
        [3, 1]
    );
    assert_eq!(question(&store, "p").await, None);
    assert_eq!(store.events(&session("done"), 0, 100).await.unwrap(), []);
    append(&store, "done", vec![ask("p", 7)]).await.unwrap();
    append(&store, "waiting", vec![answer("q", 8)])
        .await
        .unwrap();
}

#[derive(Debug, PartialEq)]
pub struct Everything {
    questions: Vec<Question>,
    logs: Vec<(Session, Vec<Event>)>,
}

async fn everything(store: &Store) -> Everything {
    let mut logs = Vec::new();
    for session in store.sessions(&SessionQuery::default()).await.unwrap() {
        let events = store.events(&session.session_id, 0, 100).await.unwrap();
        logs.push((session, events));
    }
    Everything {
        questions: store.questions(&QuestionQuery::default()).await.unwrap(),
        logs,
    }
}

pub async fn fill(store: Store) -> Everything {
    append(&store, "deleted", vec![ask("gone", 0), answer("gone", 0)])
        .await
        .unwrap();
    let doomed = store.sessions(&SessionQuery::default()).await.unwrap();
    append(
        &store,
        AWKWARD,
        vec![ask("p", 1), answer("p", 2), deliver("p", 3)],
    )
    .await
    .unwrap();
    assert_eq!(store.delete_sessions(doomed).await.unwrap(), 1);
    append(&store, "a", vec![ask("q", 4), cancel("q", 5, AWKWARD)])
        .await
        .unwrap();
    append(&store, "a", vec![ask("r", 6)]).await.unwrap();
    store
        .put_record("kind", "key", AWKWARD.into())
        .await
        .unwrap();
    everything(&store).await
}

pub async fn is_whole_after_reopening(store: Store, before: Everything) {
    assert_eq!((before.questions.len(), before.logs.len()), (3, 2));
    assert_eq!(everything(&store).await, before);
    assert_eq!(
        store.record("kind", "key").await.unwrap(),
        Some(AWKWARD.into())
    );
    assert_eq!(
        append(&store, "a", vec![ask("s", 7)]).await,
        Err(Refusal::PendingExists(id("r")))
    );
    append(&store, "a", vec![answer("r", 7)]).await.unwrap();
}

pub async fn a_conversation_is_kept_with_its_state(store: Store) {
    let events = |bodies: &[EventBody]| {
        bodies
            .iter()
            .map(|body| NewEvent::new(at(1), body.clone()))
            .collect()
    };
    let (message, read) = (
        EventBody::message(AWKWARD.into()),
        EventBody::messages_read(vec![1]),
    );
    let bodies = [
        message.clone(),
        message.clone(),
        read.clone(),
        EventBody::feedback(AWKWARD.into()),
    ];
    append(&store, "one", events(&bodies)).await.unwrap();
    assert_eq!(
        append(&store, "one", events(&[read])).await,
        Err(Refusal::AlreadyDelivered)
    );
    append(&store, "two", vec![ask("a", 0)]).await.unwrap();
    assert_eq!(
        append(&store, "two", events(&[message])).await,
        Err(Refusal::PendingExists(id("a")))
    );

    let stored = store.events(&session("one"), 0, 10).await.unwrap();
    assert_eq!(
        stored
            .into_iter()
            .map(|event| event.body)
            .collect::<Vec<_>>(),
        bodies
    );
    let all = SessionQuery::default;
    for query in [
        SessionQuery {
            waiting: Some(false),
            ..all()
        },
        SessionQuery {
            with_feedback: true,
            ..all()
        },
    ] {
        let found = store.sessions(&query).await.unwrap();
        assert_eq!(
            found
                .iter()
                .map(|session| (&*session.unread, session.last_feedback))
                .collect::<Vec<_>>(),
            [(&[2][..], Some(4))]
        );
    }
}
