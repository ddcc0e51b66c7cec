//! Lists and searches the questions that a caller may see.

use ask_user_shared::{Outcome, QuestionPage, QuestionSummary};
use serde_json::Value;

use crate::core::{Caller, cursor};
use crate::reviews::claims::CallerWorkspace;
use crate::store::{Question, QuestionQuery, StoreResult, Timestamp};

/// One request searches no more questions than this, however long the history is.
const MAX_SEARCHED: usize = 20_000;
const SEARCH_BATCH_SIZE: usize = 250;

/// The first page of the pending questions, without their answer tokens.
pub(crate) async fn inbox(caller: &Caller) -> StoreResult<QuestionPage<QuestionSummary>> {
    Ok(page(caller, QuestionQuery::pending()).await?.summarised())
}

pub(crate) async fn pending_count(caller: &Caller) -> StoreResult<u64> {
    caller.count_questions(&QuestionQuery::pending()).await
}

async fn page(caller: &Caller, mut query: QuestionQuery) -> StoreResult<QuestionPage<Question>> {
    let limit = query.limit;
    query.limit += 1;
    let questions = caller.questions(&query).await?;
    let (questions, next) = cursor::split_page(questions, limit, position);
    let pending = pending_count(caller).await?;
    Ok(QuestionPage::new(questions, pending, next))
}

/// The questions that contain every word of `text`. A page can be short and still have a next one.
pub(crate) async fn search(
    caller: &Caller,
    mut query: QuestionQuery,
    text: &str,
) -> StoreResult<QuestionPage<Question>> {
    let words: Vec<String> = text.split_whitespace().map(str::to_lowercase).collect();
    if words.is_empty() {
        return page(caller, query).await;
    }
    let limit = query.limit;
    query.limit = SEARCH_BATCH_SIZE;
    let mut found = Vec::new();
    let mut has_more = true;
    for _ in 0..MAX_SEARCHED / SEARCH_BATCH_SIZE {
        let batch = caller.questions(&query).await?;
        has_more = query.advance_past(&batch);
        for question in batch {
            let text = searchable_text(&question);
            if words.iter().all(|word| text.contains(word)) {
                found.push(question);
            }
        }
        if !has_more || found.len() > limit {
            break;
        }
    }
    let (questions, mut next) = cursor::split_page(found, limit, position);
    if next.is_none() && has_more {
        // The next page starts where the search stopped.
        next = query
            .after
            .map(|(at, id)| cursor::encode((at, id.as_str())));
    }
    let pending = pending_count(caller).await?;
    Ok(QuestionPage::new(questions, pending, next))
}

/// The workspace's newest questions whose results no agent has.
pub(crate) async fn undelivered_in(
    caller: &Caller,
    workspace: CallerWorkspace<'_>,
    limit: usize,
) -> StoreResult<Vec<QuestionSummary>> {
    let mut query = QuestionQuery {
        undelivered: true,
        newest_first: true,
        ..QuestionQuery::default()
    };
    let unstored = caller.unstored_deliveries().lock().clone();
    let mut found = Vec::new();
    loop {
        let page = caller.questions(&query).await?;
        for question in &page {
            if workspace.owns(question) && !unstored.contains_key(question.id()) {
                found.push(QuestionSummary::from(question));
            }
        }
        if found.len() >= limit || !query.advance_past(&page) {
            found.truncate(limit);
            return Ok(found);
        }
    }
}

fn position(question: &Question) -> (Timestamp, &str) {
    (question.created_at, question.id().as_str())
}

/// Everything that a person could remember of a question, in lower case.
fn searchable_text(question: &Question) -> String {
    let form = &question.asked.form;
    let asker = &question.asked.asker;
    let mut parts = vec![form.title.as_str(), question.session_id.as_str()];
    parts.extend(form.context.as_deref());
    parts.extend(asker.agent.as_deref());
    parts.extend(asker.project());
    for field in &form.schema.fields {
        parts.push(&field.label);
        parts.extend(field.options().iter().map(|option| option.caption()));
    }
    let mut values = String::new();
    match question.outcome() {
        Some(Outcome::Answered(reply)) => {
            parts.extend(reply.notes.values().map(String::as_str));
            parts.extend(reply.comment.as_deref());
            parts.extend(reply.line_comments.iter().map(|line| line.text.as_str()));
            parts.extend(reply.files.iter().map(|file| file.name.as_str()));
            values = values_text(reply.values.values());
        }
        Some(Outcome::Cancelled { comment, .. }) => parts.extend(comment.as_deref()),
        _ => {}
    }
    parts.push(&values);
    parts.join("\n").to_lowercase()
}

fn values_text<'a>(values: impl Iterator<Item = &'a Value>) -> String {
    values.map(value_text).collect::<Vec<_>>().join("\n")
}

fn value_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => values_text(items.iter()),
        Value::Number(number) => number.to_string(),
        _ => String::new(),
    }
}
