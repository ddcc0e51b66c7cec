//! One append: lock the session's row, apply the rules, write, and notify, all in one transaction.

use sqlx::{PgConnection, PgPool};

use super::listen::CHANNEL;
use super::select::{bigint, bytes, status_name};
use super::{decode, encode};
use crate::store::{
    Admitted, Hint, NewEvent, Question, Refusal, Session, SessionId, StoreError, StoreResult,
};

pub(super) async fn append(
    pool: &PgPool,
    session_id: &SessionId,
    events: Vec<NewEvent>,
) -> StoreResult<()> {
    // A node that freezes in here must not hold its session for ever.
    let begin = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '10s'";
    let mut transaction = pool
        .begin_with(begin)
        .await
        .map_err(StoreError::unavailable)?;
    let lock = "INSERT INTO ask_user_sessions (id, json) VALUES ($1, $2) \
                ON CONFLICT (id) DO UPDATE SET json = ask_user_sessions.json RETURNING json";
    let lock = sqlx::query_scalar(lock)
        .bind(session_id.as_str().as_bytes())
        .bind(encode(&Session::new(session_id.clone()))?);
    let session: Session = decode(
        lock.fetch_one(&mut *transaction)
            .await
            .map_err(StoreError::unavailable)?,
    )?;

    let named: Vec<&[u8]> = events
        .iter()
        .filter_map(|event| Some(event.body.question_id()?.as_str().as_bytes()))
        .collect();
    let rows =
        sqlx::query_scalar("SELECT json FROM ask_user_questions WHERE id = ANY($1)").bind(named);
    let rows = rows
        .fetch_all(&mut *transaction)
        .await
        .map_err(StoreError::unavailable)?;
    let mut questions: Vec<Question> = rows.into_iter().map(decode).collect::<StoreResult<_>>()?;
    let admitted = session.admit(events, |id| {
        questions
            .iter()
            .find(|question| question.id() == id)
            .map(|question| (question.session_id.clone(), question.phase()))
    })?;

    write_log(&mut transaction, &admitted).await?;
    for event in admitted.events {
        let place = questions
            .iter()
            .position(|question| Some(question.id()) == event.body.question_id());
        let before = place.map(|place| questions.swap_remove(place));
        questions.extend(Question::after(before, session_id, event));
    }
    // The pending one goes last, for the index that allows only one.
    questions.sort_by_key(|question| question.settlement.is_none());
    for question in &questions {
        write_question(&mut transaction, question).await?;
    }
    transaction.commit().await.map_err(StoreError::unavailable)
}

async fn write_log(
    connection: &mut PgConnection,
    Admitted {
        session,
        events,
        changes,
        ..
    }: &Admitted,
) -> StoreResult<()> {
    let hints: StoreResult<Vec<_>> = changes
        .iter()
        .map(|change| encode(&Hint::Changed(change.clone())))
        .collect();
    let sql = "WITH session AS (
                   UPDATE ask_user_sessions
                   SET updated_at = $2, is_waiting = $3, has_feedback = $4, agent = $5, owner = $6, json = $7 WHERE id = $1
               ), events AS (
                   INSERT INTO ask_user_events SELECT $1, * FROM unnest($8::bigint[], $9::text[])
               )
               SELECT pg_notify($10, hint) FROM unnest($11::text[]) AS hint";
    let write = sqlx::query(sql)
        .bind(session.session_id.as_str().as_bytes())
        .bind(session.updated_at.millis())
        .bind(session.pending.is_some())
        .bind(session.last_feedback.is_some())
        .bind(bytes(&session.party.agent))
        .bind(bytes(&session.party.owner))
        .bind(encode(session)?)
        .bind(
            events
                .iter()
                .map(|event| bigint(event.seq))
                .collect::<Vec<_>>(),
        )
        .bind(events.iter().map(encode).collect::<StoreResult<Vec<_>>>()?)
        .bind(CHANNEL)
        .bind(hints?);
    write
        .execute(connection)
        .await
        .map(drop)
        .map_err(StoreError::unavailable)
}

async fn write_question(connection: &mut PgConnection, question: &Question) -> StoreResult<()> {
    let sql = "INSERT INTO ask_user_questions VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
               ON CONFLICT (id) DO UPDATE SET status = $4, is_delivered = $5, json = $9
               WHERE ask_user_questions.session_id = $2";
    let party = question.asked.party();
    let write = sqlx::query(sql)
        .bind(question.id().as_str().as_bytes())
        .bind(question.session_id.as_str().as_bytes())
        .bind(question.created_at.millis())
        .bind(status_name(question.status()))
        .bind(question.phase().is_delivered())
        .bind(question.asked.fingerprint.as_bytes())
        .bind(bytes(&party.agent))
        .bind(bytes(&party.owner))
        .bind(encode(question)?);
    match write
        .execute(connection)
        .await
        .map_err(StoreError::unavailable)?
        .rows_affected()
    {
        // Another session took the id after the rules had looked.
        0 => Err(Refusal::DuplicateQuestion.into()),
        _ => Ok(()),
    }
}
