//! Writes any number of appends with one statement, which is in `write.sql`.

use std::collections::HashSet;

use sqlx::postgres::{PgDatabaseError, PgSeverity};
use sqlx::{PgConnection, Row};

use super::admit::Rows;
use super::connections::Statement;
use super::select::{bytes, status_name};

/// Hints are sent as notifications on this channel.
pub(super) const CHANNEL: &str = "ask_user";

/// The SQLSTATE code for a NULL in a column that allows none.
const NOT_NULL_VIOLATION: &str = "23502";

/// The class of SQLSTATE codes for a broken connection.
const CONNECTION_EXCEPTION: &str = "08";

/// Returns the ids of the sessions that it wrote. No two of `appends` may be about the same session
/// or question.
pub(super) async fn write(
    connection: &mut PgConnection,
    appends: &[&Rows],
) -> sqlx::Result<HashSet<Vec<u8>>> {
    let mut statement = sqlx::query(include_str!("write.sql"));
    statement = bind_sessions(statement, appends);
    statement = bind_events(statement, appends);
    statement = bind_questions(statement, appends);
    statement = bind_hints(statement, appends);
    let written = statement.fetch_all(connection).await?;
    written.iter().map(|row| row.try_get(0)).collect()
}

/// Whether the write failed because another session has taken the id of a new question.
pub(super) fn is_id_taken(error: &sqlx::Error) -> bool {
    refusal(error).is_some_and(|refusal| {
        refusal.code() == NOT_NULL_VIOLATION && refusal.column() == Some("json")
    })
}

/// Whether it is certain that the failed write changed nothing. A connection that ends, with or
/// without a message, may have committed first.
pub(super) fn is_rolled_back(error: &sqlx::Error) -> bool {
    refusal(error).is_some_and(|refusal| {
        refusal.severity() == PgSeverity::Error && !refusal.code().starts_with(CONNECTION_EXCEPTION)
    })
}

fn refusal(error: &sqlx::Error) -> Option<&PgDatabaseError> {
    error.as_database_error()?.try_downcast_ref()
}

fn bind_sessions<'a>(statement: Statement<'a>, appends: &[&Rows]) -> Statement<'a> {
    statement
        .bind(column(appends, |rows| session_id(rows)))
        .bind(column(appends, |rows| rows.session.updated_at.millis()))
        .bind(column(appends, |rows| rows.session.pending.is_some()))
        .bind(column(appends, |rows| rows.session.last_feedback.is_some()))
        .bind(column(appends, |rows| bytes(&rows.session.party.agent)))
        .bind(column(appends, |rows| bytes(&rows.session.party.owner)))
        .bind(column(appends, |rows| rows.json.as_str()))
        .bind(column(appends, |rows| rows.json_before.as_deref()))
}

fn bind_events<'a>(statement: Statement<'a>, appends: &[&Rows]) -> Statement<'a> {
    let mut session_ids = Vec::new();
    let mut seqs = Vec::new();
    let mut texts = Vec::new();
    for rows in appends {
        for (seq, json) in &rows.events {
            session_ids.push(session_id(rows));
            seqs.push(*seq);
            texts.push(json.as_str());
        }
    }
    statement.bind(session_ids).bind(seqs).bind(texts)
}

fn bind_questions<'a>(statement: Statement<'a>, appends: &[&Rows]) -> Statement<'a> {
    let mut all = Vec::new();
    let mut texts = Vec::new();
    for (question, json) in appends.iter().flat_map(|rows| &rows.questions) {
        all.push(question);
        texts.push(json.as_str());
    }
    let parties = column(&all, |question| question.asked.party());
    let audiences = column(&all, |question| question.audience());
    statement
        .bind(column(&all, |question| question.id().as_str().as_bytes()))
        .bind(column(&all, |question| {
            question.session_id.as_str().as_bytes()
        }))
        .bind(column(&all, |question| question.created_at.millis()))
        .bind(column(&all, |question| status_name(question.status())))
        .bind(column(&all, |question| question.phase().is_delivered()))
        .bind(column(&all, |question| {
            question.asked.fingerprint.as_bytes()
        }))
        .bind(column(&parties, |party| bytes(&party.agent)))
        .bind(column(&parties, |party| bytes(&party.owner)))
        .bind(texts)
        .bind(column(&audiences, |audience| hex_list(&audience.to)))
        .bind(column(&audiences, |audience| bytes(&audience.approvers)))
        .bind(column(&audiences, |audience| hex_list(&audience.except)))
}

fn bind_hints<'a>(statement: Statement<'a>, appends: &[&Rows]) -> Statement<'a> {
    let mut session_ids = Vec::new();
    let mut hints = Vec::new();
    for rows in appends {
        for hint in &rows.hints {
            session_ids.push(session_id(rows));
            hints.push(hint.as_str());
        }
    }
    statement.bind(session_ids).bind(hints).bind(CHANNEL)
}

pub(super) fn session_id(rows: &Rows) -> &[u8] {
    rows.session.session_id.as_str().as_bytes()
}

fn column<'a, R, T>(rows: &'a [R], value: impl Fn(&'a R) -> T) -> Vec<T> {
    rows.iter().map(value).collect()
}

/// An array cannot hold lists of different lengths, so a list travels as text: each name as a
/// `bytea` in hexadecimal, with commas between. An empty list is NULL.
fn hex_list(names: &[String]) -> Option<String> {
    let items = column(names, |name| format!("\\x{}", hex::encode(name)));
    (!items.is_empty()).then(|| items.join(","))
}
