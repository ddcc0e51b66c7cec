//! Filters, order and paging.

use super::Store;
use super::events::{AWKWARD, answer, append, ask, asked, at, cancel, deliver, session};
use crate::store::{
    EventBody, Identity, NewEvent, Party, QuestionQuery, Refusal, SessionQuery, Status,
};

pub async fn questions_are_filtered_ordered_and_paged(store: Store) {
    // Written out of order, with a tie in time that byte order and most collations break differently.
    append(
        &store,
        "one",
        vec![ask("a", 20), answer("a", 21), deliver("a", 22)],
    )
    .await
    .unwrap();
    append(
        &store,
        "one",
        vec![ask("cc", 30), cancel("cc", 31, ""), ask("e", 50)],
    )
    .await
    .unwrap();
    append(
        &store,
        "two",
        vec![ask("first", 10), answer("first", 11), ask("B", 20)],
    )
    .await
    .unwrap();
    append(&store, "three", vec![ask("dd", 40)]).await.unwrap();

    let all = QuestionQuery::default;
    let one = || QuestionQuery {
        session_id: Some(session("one")),
        ..all()
    };
    let cases: [(QuestionQuery, &[&str]); 12] = [
        (all(), &["first", "B", "a", "cc", "dd", "e"]),
        (one(), &["a", "cc", "e"]),
        (
            QuestionQuery {
                session_id: Some(session("none")),
                ..all()
            },
            &[],
        ),
        (QuestionQuery::pending(), &["B", "dd", "e"]),
        (
            QuestionQuery {
                status: Some(Status::Ready),
                ..one()
            },
            &["e"],
        ),
        (
            QuestionQuery {
                status: Some(Status::Answered),
                ..all()
            },
            &["first", "a"],
        ),
        (
            QuestionQuery {
                status: Some(Status::Cancelled),
                ..all()
            },
            &["cc"],
        ),
        (
            QuestionQuery {
                undelivered: true,
                ..all()
            },
            &["first", "B", "cc", "dd", "e"],
        ),
        (
            QuestionQuery {
                fingerprint: Some("print-2".into()),
                ..all()
            },
            &["cc", "dd"],
        ),
        (
            QuestionQuery {
                undelivered: true,
                fingerprint: Some("print-1".into()),
                ..one()
            },
            &["e"],
        ),
        (
            QuestionQuery {
                created_from: Some(at(20)),
                ..all()
            },
            &["B", "a", "cc", "dd", "e"],
        ),
        (
            QuestionQuery {
                created_from: Some(at(21)),
                ..one()
            },
            &["cc", "e"],
        ),
    ];
    for (query, expected) in cases {
        assert_eq!(
            store.count_questions(&query).await.unwrap(),
            expected.len() as u64,
            "{query:?}"
        );
        for limit in [1, 2, 100] {
            assert_eq!(
                read_all(
                    &store,
                    QuestionQuery {
                        limit,
                        ..query.clone()
                    }
                )
                .await,
                expected,
                "{query:?}"
            );
            let mut reversed = read_all(
                &store,
                QuestionQuery {
                    limit,
                    newest_first: true,
                    ..query.clone()
                },
            )
            .await;
            reversed.reverse();
            assert_eq!(reversed, expected, "{query:?}, newest first");
        }
    }
}

async fn read_all(store: &Store, mut query: QuestionQuery) -> Vec<String> {
    let mut ids = Vec::new();
    loop {
        let page = store.questions(&query).await.unwrap();
        assert!(
            page.len() <= query.limit && page.iter().all(|question| query.matches(question)),
            "{query:?}"
        );
        ids.extend(page.iter().map(|question| question.id().to_string()));
        if !query.advance_past(&page) {
            return ids;
        }
    }
}

pub async fn sessions_are_ordered_and_paged(store: Store) {
    for (name, millis) in [("revived", 1), ("a", 5), ("B", 5), ("old", 2)] {
        append(&store, name, vec![ask(name, millis)]).await.unwrap();
    }
    append(&store, "revived", vec![answer("revived", 9)])
        .await
        .unwrap();

    let mut query = SessionQuery {
        limit: 2,
        ..SessionQuery::default()
    };
    for expected in [&["revived", "a"][..], &["B", "old"], &[]] {
        let page = store.sessions(&query).await.unwrap();
        assert_eq!(
            page.iter()
                .map(|session| session.session_id.as_str())
                .collect::<Vec<_>>(),
            expected
        );
        query.after = page
            .last()
            .map(|last| (last.updated_at, last.session_id.clone()));
    }
}

pub async fn a_viewer_gets_only_their_own(store: Store) {
    let ask_as = |name: &str, agent: Option<&str>, owner: Option<&str>| {
        let (mut asked, mut party) = (asked(name), Party::default());
        (party.agent, party.owner) = (agent.map(String::from), owner.map(String::from));
        asked.set_party(party);
        vec![NewEvent::new(at(1), EventBody::Asked(Box::new(asked)))]
    };
    let owner = Some(AWKWARD);
    for (name, agent, owner) in [
        ("a", None, None),
        ("b", Some("bot"), None),
        ("c", Some("bot"), owner),
        ("d", None, owner),
    ] {
        append(&store, name, ask_as(name, agent, owner))
            .await
            .unwrap();
    }
    assert_eq!(
        append(&store, "a", ask_as("e", Some("bot"), None)).await,
        Err(Refusal::ForeignSession)
    );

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
            viewer: Some(viewer),
            limit: 1,
            ..QuestionQuery::pending()
        };
        assert_eq!(
            store.count_questions(&query).await.unwrap(),
            expected.len() as u64,
            "{query:?}"
        );
        assert_eq!(read_all(&store, query.clone()).await, expected, "{query:?}");
        let sessions = store
            .sessions(&SessionQuery {
                viewer: query.viewer,
                ..SessionQuery::default()
            })
            .await
            .unwrap();
        assert_eq!(
            sessions
                .iter()
                .rev()
                .map(|session| session.session_id.as_str())
                .collect::<Vec<_>>(),
            expected
        );
    }
}
