//! Compares the store's reads with plain lists, over a long random history.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

use super::fake_disk::FakeDisk;
use super::fault_tests::open;
use super::{FileAskUserStore, checkpoint};
use crate::store::{
    AskUserStore, Event, NewEvent, Question, QuestionId, QuestionQuery, SessionId, SessionQuery,
    Status, Timestamp, search_text,
};

const WORDS: [&str; 4] = ["Alpha", "BÊTA", "say \"gamma\"", "two\n lines"];

/// Every event that the store has accepted, by session.
type Logs = BTreeMap<SessionId, Vec<Event>>;

/// A few sessions get most events. There are ids of each form that the index tells apart.
fn random_session(random: &mut Rng) -> SessionId {
    let number = if random.bool() {
        random.u32(..3)
    } else {
        random.u32(..60)
    };
    match number % 3 {
        0 => SessionId::from_uuid(number.into()),
        1 => format!("s{number}").parse().unwrap(),
        _ => format!("a longer name, {number}").parse().unwrap(),
    }
}

/// The rules refuse many of these.
fn random_event(random: &mut Rng, log: &[Event]) -> NewEvent {
    let asked: Vec<&QuestionId> = log
        .iter()
        .filter_map(|event| event.body.question_id())
        .collect();
    let earlier = if random.bool() {
        asked.last()
    } else {
        random.choice(&asked)
    };
    let earlier = earlier.map_or("none", |id| id.as_str());
    let word = random.choice(WORDS);
    let body: Value = match random.u8(..5) {
        0 => json!({
            "type": "question/asked",
            "questionId": QuestionId::from_uuid(random.u128(..)),
            "title": word,
            "schema": {"wireVersion": 1, "fields": [{"type": "text", "name": "a", "label": "A"}]},
            "ownerPrincipalId": "anonymous",
            "fingerprint": format!("print {}", random.u8(..3)),
        }),
        1 | 2 => json!({
            "type": "question/settled",
            "questionId": earlier,
            "outcome": {"status": "answered", "values": {"a": word}},
        }),
        3 => json!({"type": "question/delivered", "questionId": earlier}),
        _ => json!({"type": "command/run", "command": "help"}),
    };
    let at = Timestamp::from_millis(random.i64(0..50));
    NewEvent::new(at, serde_json::from_value(body).unwrap())
}

async fn append_randomly(random: &mut Rng, store: &FileAskUserStore, logs: &mut Logs) {
    let id = random_session(random);
    let mut log = logs.get(&id).cloned().unwrap_or_default();
    let count = random.choice([1, 1, 1, 2, 3]).unwrap();
    let events: Vec<NewEvent> = (0..count).map(|_| random_event(random, &log)).collect();
    if store.append(&id, events.clone()).await.is_err() {
        return;
    }
    for event in events {
        let mut stored = json!(event.body);
        stored["seq"] = json!(log.len() + 1);
        stored["at"] = json!(event.at);
        log.push(serde_json::from_value(stored).unwrap());
    }
    logs.insert(id, log);
}

fn all_questions(logs: &Logs) -> Vec<Question> {
    let mut questions = BTreeMap::new();
    for (session_id, log) in logs {
        for event in log {
            if let Some(id) = event.body.question_id() {
                let question = Question::after(questions.remove(id), session_id, event.clone());
                questions.insert(id, question.unwrap());
            }
        }
    }
    questions.into_values().collect()
}

async fn compare_questions(random: &mut Rng, store: &FileAskUserStore, questions: &[Question]) {
    let position = random.choice(questions).filter(|_| random.bool());
    let mut query = QuestionQuery {
        session_id: random.bool().then(|| random_session(random)),
        status: random
            .choice([None, Some(Status::Ready), Some(Status::Answered)])
            .unwrap(),
        undelivered: random.bool(),
        fingerprint: (random.u8(..4) == 0).then(|| "print 1".into()),
        created_from: random.bool().then(|| Timestamp::from_millis(10)),
        newest_first: random.bool(),
        after: position.map(|question| (question.created_at, question.id().clone())),
        limit: random.choice([0, 1, 7, usize::MAX]).unwrap(),
        ..QuestionQuery::default()
    };
    let mut expected = questions.to_vec();
    expected.retain(|question| query.matches(question));
    assert_eq!(
        store.count_questions(&query).await.unwrap(),
        expected.len() as u64,
        "{query:?}"
    );

    for _ in 0..random.u8(..3) {
        let term = search_text::normalised(random.choice(WORDS).unwrap());
        expected.retain(|question| search_text::of_question(question).contains(&term));
        query.prefilter.terms.push(term);
    }
    expected.sort_by(|left, right| query.compare(left, right));
    expected.truncate(query.limit);
    assert_eq!(
        store.questions(&query).await.unwrap(),
        expected,
        "{query:?}"
    );
}

async fn compare(random: &mut Rng, store: &FileAskUserStore, logs: &Logs) {
    let questions = all_questions(logs);
    for _ in 0..60 {
        compare_questions(random, store, &questions).await;
    }
    for (id, log) in logs {
        let after = random.usize(..=log.len());
        let limit = random.choice([0, 1, 5, 70, usize::MAX]).unwrap();
        let expected: Vec<Event> = log.iter().skip(after).take(limit).cloned().collect();
        assert_eq!(
            store.events(id, after as u64, limit).await.unwrap(),
            expected
        );
    }
    let last_change = |log: &Vec<Event>| log.iter().map(|event| event.at).max().unwrap();
    let mut expected: Vec<_> = logs
        .iter()
        .map(|(id, log)| (last_change(log), id))
        .collect();
    expected.sort();
    let sessions = store.sessions(&SessionQuery::all()).await.unwrap();
    let found = sessions
        .iter()
        .map(|session| (session.updated_at, &session.session_id));
    assert!(found.rev().eq(expected));
}

#[tokio::test]
async fn reads_stay_right_across_appends_deletions_and_restarts() {
    let mut random = Rng::with_seed(7);
    let disk = FakeDisk::default();
    let mut store = open(&disk).unwrap();
    let mut logs = Logs::new();
    for round in 0..6 {
        for _ in 0..1_000 {
            append_randomly(&mut random, &store, &mut logs).await;
        }
        compare(&mut random, &store, &logs).await;
        if round % 2 == 0 {
            let mut sessions = store.sessions(&SessionQuery::all()).await.unwrap();
            sessions.retain(|session| {
                session.pending.is_none() && session.last_seq < 30 && random.bool()
            });
            for session in &sessions {
                logs.remove(&session.session_id);
            }
            assert!(store.delete_sessions(sessions).await.unwrap() > 0);
        } else {
            checkpoint::save(&store.folder, &store.shared.snapshot()).unwrap();
            drop(store);
            store = open(&disk).unwrap();
            assert!(store.shared.snapshot().checkpointed > 0);
        }
        compare(&mut random, &store, &logs).await;
    }
    // Only a session this long has several bookmarks.
    assert!(logs.values().any(|log| log.len() > 200));
}
