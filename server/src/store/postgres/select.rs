//! Queries as SQL. Every value is bound, and only fixed text is pushed.

use std::fmt;

use serde::Serialize;
use sqlx::{Postgres, QueryBuilder};

use crate::store::{Identity, Member, QuestionQuery, SessionQuery, Status};

type Sql = QueryBuilder<Postgres>;

/// The value of the `status` column. It is the status's name in JSON, so a new status gets its own.
pub(super) fn status_name(status: Status) -> String {
    fmt::from_fn(|formatter| status.serialize(formatter)).to_string()
}

pub(super) fn count(query: &QuestionQuery) -> Sql {
    matching("count(*)", query)
}

pub(super) fn questions(query: &QuestionQuery) -> Sql {
    let mut sql = matching("json", query);
    sql.push(if query.newest_first {
        " ORDER BY created_at DESC, id DESC"
    } else {
        " ORDER BY created_at, id"
    });
    if query.limit == 1 {
        // Each ask makes two such reads. With a bound limit, PostgreSQL would plan them every time.
        sql.push(" LIMIT 1");
    } else {
        sql.push(" LIMIT ").push_bind(bigint(query.limit));
    }
    sql
}

fn matching(what: &'static str, query: &QuestionQuery) -> Sql {
    // Destructured, so that a new filter cannot be forgotten here.
    let QuestionQuery {
        session_id,
        status,
        undelivered,
        fingerprint,
        created_from,
        viewer,
        person,
        newest_first,
        after,
        limit: _,
        prefilter: _,
    } = query;
    let mut sql = Sql::new(format!("SELECT {what} FROM ask_user_questions WHERE true"));
    if let Some(id) = session_id {
        sql.push(" AND session_id = ")
            .push_bind(id.as_str().as_bytes());
    }
    if let Some(status) = status {
        // As a literal, so that the partial indexes apply.
        sql.push(format_args!(" AND status = '{}'", status_name(*status)));
    }
    if *undelivered {
        sql.push(" AND NOT is_delivered");
    }
    if let Some(fingerprint) = fingerprint {
        sql.push(" AND fingerprint = ")
            .push_bind(fingerprint.as_bytes());
    }
    if let Some(from) = created_from {
        sql.push(" AND created_at >= ").push_bind(from.millis());
    }
    if let Some((at, id)) = after {
        sql.push(if *newest_first {
            " AND (created_at, id) < ("
        } else {
            " AND (created_at, id) > ("
        });
        sql.push_bind(at.millis())
            .push(", ")
            .push_bind(id.as_str().as_bytes())
            .push(")");
    }
    visible_to(viewer, &mut sql);
    if let Some(person) = person {
        for_person(person, &mut sql);
    }
    sql
}

pub(super) fn sessions(query: &SessionQuery) -> Sql {
    let SessionQuery {
        after,
        waiting,
        with_feedback,
        viewer,
        limit,
        message_terms: _,
    } = query;
    let mut sql = Sql::new("SELECT json FROM ask_user_sessions WHERE true");
    if let Some((at, id)) = after {
        sql.push(" AND (updated_at, id) < (")
            .push_bind(at.millis())
            .push(", ")
            .push_bind(id.as_str().as_bytes())
            .push(")");
    }
    if let Some(waiting) = waiting {
        sql.push(" AND is_waiting = ").push_bind(*waiting);
    }
    if *with_feedback {
        sql.push(" AND has_feedback");
    }
    visible_to(viewer, &mut sql);
    sql.push(" ORDER BY updated_at DESC, id DESC LIMIT ")
        .push_bind(bigint(*limit));
    sql
}

/// [`Identity::may_see`] as SQL. The conformance suite checks that the two agree.
fn visible_to(viewer: &Option<Identity>, sql: &mut Sql) {
    match viewer {
        None => sql,
        Some(Identity::Operator) => sql.push(" AND (owner IS NULL OR agent IS NULL)"),
        Some(Identity::Person(name)) => sql
            .push(" AND (owner IS NULL OR owner = ")
            .push_bind(name.as_bytes())
            .push(")"),
        Some(Identity::Agent(party)) if party.agent.is_none() => sql.push(" AND agent IS NULL"),
        Some(Identity::Agent(party)) => {
            sql.push(" AND agent = ").push_bind(bytes(&party.agent));
            sql.push(" AND owner IS NOT DISTINCT FROM ")
                .push_bind(bytes(&party.owner))
        }
        // A kind of identity that this code does not know sees nothing.
        Some(_) => sql.push(" AND false"),
    };
}

/// [`Question::is_for`](crate::store::Question::is_for) as SQL.
fn for_person(person: &Member, sql: &mut Sql) {
    let names: Vec<&[u8]> = person.names().map(String::as_bytes).collect();
    let groups: Vec<&[u8]> = person.groups.iter().map(String::as_bytes).collect();
    sql.push(" AND CASE WHEN addressees IS NULL AND approvers IS NULL THEN true");
    visible_to(&Some(person.identity()), sql);
    sql.push(" ELSE (addressees IS NULL OR addressees && ")
        .push_bind(&names)
        .push(") AND (approvers IS NULL OR approvers = ANY(")
        .push_bind(&groups)
        .push(")) AND (excepted IS NULL OR ")
        .push_bind(person.name.as_bytes())
        .push(" <> ALL(excepted)) END");
}

pub(super) fn bytes(name: &Option<String>) -> Option<&[u8]> {
    name.as_deref().map(str::as_bytes)
}

/// Clamps a number to the largest that PostgreSQL takes.
pub(super) fn bigint(number: impl TryInto<i64>) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

#[cfg(test)]
mod tests {
    use super::{Status, status_name};

    #[test]
    fn each_status_is_stored_under_its_own_name() {
        assert_eq!(status_name(Status::Ready), "ready");
        assert_eq!(status_name(Status::Answered), "answered");
        assert_eq!(status_name(Status::Cancelled), "cancelled");
        assert_eq!(status_name(Status::Abandoned), "abandoned");
    }
}
