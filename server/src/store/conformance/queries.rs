//! Checks of filters, order and paging.

use super::support::{
    AWKWARD, Handles, Store, answer, append, ask, asked, at, cancel, deliver, session_id,
    try_append,
};
use crate::store::{
    EventBody, Identity, NewEvent, Party, QuestionQuery, Refusal, Session, SessionQuery, Status,
};

/// The default query, after `change`.
fn query_with(change: impl FnOnce(&mut QuestionQuery)) -> QuestionQuery {
    let mut query = QuestionQuery::default();
    change(&mut query);
    query
}

/// The ids on all the pages of `query`.
async fn read_all_pages(store: &Store, mut query: QuestionQuery) -> Vec<String> {
    let mut ids = Vec::new();
    loop {
        let page = store.questions(&query).await.unwrap();
        assert!(page.len() <= query.limit, "{query:?}");
        for question in &page {
            assert!(query.matches(question), "{query:?}");
            ids.push(question.id().to_string());
        }
        if !query.advance_past(&page) {
            return ids;
        }
    }
}

fn names(sessions: &[Session]) -> Vec<&str> {
    let ids = sessions.iter().map(|session| session.session_id.as_str());
    ids.collect()
}

pub async fn questions_are_filtered_ordered_and_paged(handles: Handles) {
    let store = handles.first;
    // Written out of order. "a" and "B" tie in time, and most collations sort them unlike bytes.
    let appends: [(&str, &[NewEvent]); 4] = [
        ("one", &[ask("a", 20), answer("a", 21), deliver("a", 22)]),
        ("one", &[ask("cc", 30), cancel("cc", 31, ""), ask("e", 50)]),
        (
            "two",
            &[ask("first", 10), answer("first", 11), ask("B", 20)],
        ),
        ("three", &[ask("dd", 40)]),
    ];
    for (name, events) in appends {
        append(&store, name, events).await;
    }

    let in_session = |name| query_with(|query| query.session_id = Some(session_id(name)));
    let with_status = |status| query_with(|query| query.status = Some(status));
    let undelivered = query_with(|query| query.undelivered = true);
    let by_fingerprint = query_with(|query| query.fingerprint = Some("print-2".into()));
    let recent = query_with(|query| query.created_from = Some(at(20)));
    let pending_in_one = QuestionQuery {
        status: Some(Status::Ready),
        ..in_session("one")
    };
    let repeated_in_one = QuestionQuery {
        undelivered: true,
        fingerprint: Some("print-1".into()),
        ..in_session("one")
    };
    let recent_in_one = QuestionQuery {
        created_from: Some(at(21)),
        ..in_session("one")
    };
    let all = QuestionQuery::default();
    let cases: [(QuestionQuery, &[&str]); 12] = [
        (all, &["first", "B", "a", "cc", "dd", "e"]),
        (in_session("one"), &["a", "cc", "e"]),
        (in_session("none"), &[]),
        (with_status(Status::Ready), &["B", "dd", "e"]),
        (pending_in_one, &["e"]),
        (with_status(Status::Answered), &["first", "a"]),
        (with_status(Status::Cancelled), &["cc"]),
        (undelivered, &["first", "B", "cc", "dd", "e"]),
        (by_fingerprint, &["cc", "dd"]),
        (repeated_in_one, &["e"]),
        (recent, &["B", "a", "cc", "dd", "e"]),
        (recent_in_one, &["cc", "e"]),
    ];
    for (mut query, expected) in cases {
        let count = store.count_questions(&query).await.unwrap();
        assert_eq!(count, expected.len() as u64, "{query:?}");
        for limit in [1, 2, 100] {
            query.limit = limit;
            query.newest_first = false;
            let oldest_first = read_all_pages(&store, query.clone()).await;
            assert_eq!(oldest_first, expected, "{query:?}");

            query.newest_first = true;
            let mut reversed = read_all_pages(&store, query.clone()).await;
            reversed.reverse();
            assert_eq!(reversed, expected, "{query:?}");
        }
    }
}

pub async fn sessions_are_ordered_and_paged(handles: Handles) {
    let store = handles.first;
    for (name, millis) in [("revived", 1), ("a", 5), ("B", 5), ("old", 2)] {
        append(&store, name, &[ask(name, millis)]).await;
    }
    append(&store, "revived", &[answer("revived", 9)]).await;

    let mut query = SessionQuery {
        limit: 2,
        ..SessionQuery::default()
    };
    for expected in [&["revived", "a"][..], &["B", "old"], &[]] {
        let page = store.sessions(&query).await.unwrap();
        assert_eq!(names(&page), expected);
        query.after = page
            .last()
            .map(|last| (last.updated_at, last.session_id.clone()));
    }
}

/// The server takes a short page for the last one, so a store may have no limit of its own.
pub async fn any_limit_is_honoured(handles: Handles) {
    // More than a query's default limit.
    const COUNT: usize = 101;
    let store = handles.first;
    let mut long_log = Vec::new();
    for number in 1..COUNT {
        let name = number.to_string();
        long_log.extend([ask(&name, 1), answer(&name, 1)]);
        let message = NewEvent::new(at(1), EventBody::message(name.clone()));
        append(&store, &name, &[message]).await;
    }
    long_log.push(ask("last", 1));
    append(&store, "long", &long_log).await;

    let long = session_id("long");
    for limit in [0, i32::MAX as usize, usize::MAX] {
        let query = query_with(|query| query.limit = limit);
        let questions = store.questions(&query).await.unwrap();
        assert_eq!(questions.len(), COUNT.min(limit));
        assert_eq!(store.count_questions(&query).await.unwrap(), COUNT as u64);

        let query = SessionQuery {
            limit,
            ..SessionQuery::default()
        };
        let sessions = store.sessions(&query).await.unwrap();
        assert_eq!(sessions.len(), COUNT.min(limit));

        let events = store.events(&long, 0, limit).await.unwrap();
        assert_eq!(events.len(), long_log.len().min(limit));
        assert_eq!(store.events(&long, u64::MAX, limit).await.unwrap(), []);
    }
}

fn ask_as(name: &str, agent: Option<&str>, owner: Option<&str>) -> NewEvent {
    let mut party = Party::default();
    party.agent = agent.map(String::from);
    party.owner = owner.map(String::from);
    let mut asked = asked(name);
    asked.set_party(party);
    NewEvent::new(at(1), EventBody::Asked(Box::new(asked)))
}

pub async fn a_viewer_gets_only_their_own(handles: Handles) {
    let store = handles.first;
    let sessions = [
        ("a", None, None),
        ("b", Some("bot"), None),
        ("c", Some("bot"), Some(AWKWARD)),
        ("d", None, Some(AWKWARD)),
    ];
    for (name, agent, owner) in sessions {
        append(&store, name, &[ask_as(name, agent, owner)]).await;
    }
    let foreign = try_append(&store, "a", &[ask_as("e", Some("bot"), None)]).await;
    assert_eq!(foreign, Err(Refusal::ForeignSession));

    let cases: [(Identity, &[&str]); 7] = [
        (Identity::Operator, &["a", "b", "d"]),
        (Identity::Person(AWKWARD.into()), &["a", "b", "c", "d"]),
        (Identity::Person("other".into()), &["a", "b"]),
        (Identity::Agent(Party::default()), &["a", "d"]),
        (Identity::agent("bot", None), &["b"]),
        (Identity::agent("bot", Some(AWKWARD.into())), &["c"]),
        (Identity::agent("other", None), &[]),
    ];
    for (viewer, expected) in cases {
        let query = QuestionQuery {
            viewer: Some(viewer.clone()),
            limit: 1,
            ..QuestionQuery::pending()
        };
        let count = store.count_questions(&query).await.unwrap();
        assert_eq!(count, expected.len() as u64, "{query:?}");
        assert_eq!(read_all_pages(&store, query).await, expected, "{viewer:?}");

        let query = SessionQuery {
            viewer: Some(viewer),
            ..SessionQuery::default()
        };
        let mut sessions = store.sessions(&query).await.unwrap();
        sessions.reverse();
        assert_eq!(names(&sessions), expected);
    }
}
