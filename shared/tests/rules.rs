//! Compares the state rules with a simple model, which keeps no state and only searches the
//! history.

#![cfg(test)]

use std::collections::HashMap;

use ask_user_shared::{
    Asked, CancelReason, EventBody, FormInput, NewEvent, Outcome, Question, QuestionId, Refusal,
    Reply, Sender, Session, SessionId, Timestamp,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Act {
    Ask { deadline: Option<i64> },
    Answer,
    Cancel,
    Withdraw,
    Expire,
    Deliver,
}

#[derive(Debug, Clone, Copy)]
struct Step {
    session: u8,
    question: u8,
    at: i64,
    act: Act,
}

impl Step {
    fn is_ask(&self) -> bool {
        matches!(self.act, Act::Ask { .. })
    }

    fn is_ending(&self) -> bool {
        !self.is_ask() && self.act != Act::Deliver
    }

    fn event(&self) -> NewEvent {
        let question_id = question_id(self.question);
        let settled = |outcome| EventBody::settled(question_id.clone(), outcome);
        let cancelled = |reason| settled(Outcome::cancelled(reason, None));
        let body = match self.act {
            Act::Ask { deadline } => {
                let fields = json!([{"type": "checkbox", "name": "go", "label": "Go"}]);
                let input = FormInput::read(
                    &json!({"title": "Go?", "schema": {"wireVersion": 1, "fields": fields}}),
                );
                let mut asked = Asked::new(
                    question_id.clone(),
                    input.unwrap().form,
                    "token".into(),
                    "print".into(),
                );
                asked.expires_at = deadline.map(Timestamp::from_millis);
                EventBody::Asked(Box::new(asked))
            }
            Act::Answer => settled(Outcome::Answered(Reply::default())),
            Act::Cancel => cancelled(CancelReason::UserCancelled),
            Act::Withdraw => cancelled(CancelReason::Aborted),
            Act::Expire => cancelled(CancelReason::Timeout),
            Act::Deliver => EventBody::delivered(question_id.clone()),
        };
        NewEvent::new(Timestamp::from_millis(self.at), body)
    }
}

fn question_id(number: u8) -> QuestionId {
    format!("q{number}").parse().unwrap()
}

fn has_ended(history: &[Step], question: u8) -> bool {
    history
        .iter()
        .any(|step| step.question == question && step.is_ending())
}

fn pending(history: &[Step], session: u8) -> Vec<QuestionId> {
    let open = history
        .iter()
        .filter(|s| s.is_ask() && s.session == session && !has_ended(history, s.question));
    open.map(|step| question_id(step.question)).collect()
}

/// Whether the rules should allow `step` after `history`.
fn model(history: &[Step], step: Step) -> Result<(), Refusal> {
    let ask = history
        .iter()
        .find(|earlier| earlier.is_ask() && earlier.question == step.question);
    if step.is_ask() {
        if ask.is_some() {
            return Err(Refusal::DuplicateQuestion);
        }
        return pending(history, step.session)
            .pop()
            .map_or(Ok(()), |id| Err(Refusal::PendingExists(id)));
    }
    let Some(Act::Ask { deadline }) = ask
        .filter(|ask| ask.session == step.session)
        .map(|ask| ask.act)
    else {
        return Err(Refusal::UnknownQuestion);
    };
    let was_delivered = history
        .iter()
        .any(|s| s.question == step.question && s.act == Act::Deliver);
    let is_late = step.at >= deadline.unwrap_or(i64::MAX);
    match (step.act, has_ended(history, step.question)) {
        (Act::Deliver, false) => Err(Refusal::NotSettled),
        (Act::Deliver, true) if was_delivered => Err(Refusal::AlreadyDelivered),
        (Act::Deliver, true) => Ok(()),
        (_, true) => Err(Refusal::AlreadySettled),
        (Act::Expire, false) if !is_late => Err(Refusal::NotDue),
        (Act::Answer | Act::Cancel | Act::Withdraw, false) if is_late => Err(Refusal::Overdue),
        _ => Ok(()),
    }
}

/// One to three events for one session. Few ids and times make collisions common.
fn append() -> impl Strategy<Value = Vec<Step>> {
    let act = prop_oneof![
        3 => prop::option::of(0..6_i64).prop_map(|deadline| Act::Ask { deadline }),
        7 => prop::sample::select(
            &[Act::Answer, Act::Cancel, Act::Withdraw, Act::Expire, Act::Deliver][..]
        ),
    ];
    let steps = prop::collection::vec((0..4_u8, 0..6_i64, act), 1..=3);
    (0..2_u8, steps).prop_map(|(session, steps)| {
        steps
            .into_iter()
            .map(|(question, at, act)| Step {
                session,
                question,
                at,
                act,
            })
            .collect()
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_rules_agree_with_the_model(appends in prop::collection::vec(append(), 1..200)) {
        let mut history: Vec<Step> = Vec::new();
        let mut sessions: HashMap<u8, Session> = HashMap::new();
        let mut questions: HashMap<QuestionId, Question> = HashMap::new();
        for steps in appends {
            let number = steps[0].session;
            let session_id: SessionId = format!("s{number}").parse().unwrap();
            let session = sessions
                .entry(number)
                .or_insert_with(|| Session::new(session_id.clone()));

            let mut extended = history.clone();
            let mut expected = Ok(());
            for step in &steps {
                expected = model(&extended, *step);
                if expected.is_err() {
                    break;
                }
                extended.push(*step);
            }
            let events = steps.iter().map(Step::event).collect();
            let verdict = session.admit(events, |id| {
                questions.get(id).map(|q| (q.session_id.clone(), q.phase()))
            });
            prop_assert_eq!(verdict.as_ref().err(), expected.as_ref().err());

            let Ok(admitted) = verdict else { continue };
            history = extended;
            let events_with_phases = admitted.events.into_iter().zip(admitted.phases);
            for ((event, (id, phase)), change) in events_with_phases.zip(admitted.changes) {
                session.last_seq += 1;
                prop_assert_eq!((event.seq, change.seq), (session.last_seq, session.last_seq));
                let question = Question::after(questions.remove(&id), &session_id, event).unwrap();
                prop_assert_eq!(
                    (question.phase(), Some(question.status())),
                    (phase, change.status)
                );
                prop_assert_eq!(
                    &serde_json::from_value::<Question>(json!(question)).unwrap(),
                    &question
                );
                questions.insert(id, question);
            }
            *session = admitted.session;
            prop_assert_eq!(Vec::from_iter(session.pending.clone()), pending(&history, number));
            prop_assert_eq!(
                session.last_seq as usize,
                history.iter().filter(|s| s.session == number).count()
            );
        }
    }
}

#[test]
fn a_named_persons_message_is_refused_until_the_session_is_opened() {
    let mut sender = Sender::default();
    sender.by = Some("ada".into());
    let event = |body| NewEvent::new(Timestamp::EPOCH, body);
    let message = event(EventBody::message_from("Private".into(), sender));
    let opening = event(EventBody::opened(Default::default(), Default::default()));
    let session = Session::new("deleted".parse().unwrap());
    assert_eq!(
        session.admit(vec![message.clone()], |_| None),
        Err(Refusal::NotOpen)
    );
    assert!(session.admit(vec![opening, message], |_| None).is_ok());
}
