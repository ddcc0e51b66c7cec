//! Lists and searches the questions that a caller may see.

use ask_user_shared::{QuestionPage, QuestionSummary};

use super::lapse;
use crate::core::{Caller, cursor};
use crate::sessions::search::Terms;
use crate::store::{Question, QuestionQuery, SessionId, StoreResult, Timestamp, search_text};

/// One request reads no more questions than this, however long the history is. A store that uses the
/// prefilter returns little but matches, so there one request covers all history.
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

/// What a list can be narrowed by, beyond what the store can select.
pub(crate) struct Filter<'a> {
    /// Words, and phrases in quotation marks, that a question must all contain.
    pub text: &'a str,
    /// A project's name or path.
    pub project: Option<&'a str>,
    /// A session, which here counts together with its children.
    pub conversation: Option<&'a SessionId>,
}

/// The questions that pass the filter. A page can be short and still have a next one.
pub(crate) async fn search(
    caller: &Caller,
    mut query: QuestionQuery,
    filter: Filter<'_>,
) -> StoreResult<QuestionPage<Question>> {
    let terms = Terms::parse(filter.text);
    if terms.is_empty() && filter.project.is_none() && filter.conversation.is_none() {
        return page(caller, query).await;
    }
    let passes = |question: &Question| {
        filter
            .project
            .is_none_or(|project| question.asked.asker.is_in_project(project))
            && filter
                .conversation
                .is_none_or(|id| id == question.conversation_id())
            && (terms.is_empty() || terms.are_in(&search_text::of_question(question)))
    };
    let mut required = terms.to_vec();
    required.extend(filter.project.map(search_text::tag));
    required.extend(filter.conversation.map(|id| search_text::tag(id.as_str())));

    let limit = query.limit;
    query.limit = SEARCH_BATCH_SIZE;
    let mut found = Vec::new();
    let mut has_more = true;
    for _ in 0..MAX_SEARCHED / SEARCH_BATCH_SIZE {
        let batch = caller.questions(&query).await?;
        has_more = query.advance_past(&batch);
        found.extend(batch.into_iter().filter(passes));
        if !has_more || found.len() > limit {
            break;
        }
        // A prefilter costs a pass over all history. A common word fills its page without one.
        query.prefilter.terms.clone_from(&required);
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

/// The caller's newest questions whose results no agent has, pending ones included. Prompts are
/// left out, since only the process that relayed one can use its result.
pub(crate) async fn undelivered(
    caller: &Caller,
    limit: usize,
    is_wanted: impl Fn(&Question) -> bool,
) -> StoreResult<Vec<Question>> {
    let mut query = QuestionQuery {
        undelivered: true,
        newest_first: true,
        ..QuestionQuery::default()
    };
    let unstored = caller.unstored_deliveries().lock().clone();
    let mut found = Vec::new();
    loop {
        let page = caller.questions(&query).await?;
        let has_more = query.advance_past(&page);
        for question in page {
            if question.asked.prompt.is_none()
                && !lapse::is_set(&question)
                && is_wanted(&question)
                && !unstored.contains_key(question.id())
            {
                found.push(question);
            }
        }
        if found.len() >= limit || !has_more {
            found.truncate(limit);
            return Ok(found);
        }
    }
}

/// For sorting results in the order in which their questions ended.
pub(crate) fn ended_at(question: &Question) -> Option<Timestamp> {
    question.settlement.as_ref().map(|settlement| settlement.at)
}

fn position(question: &Question) -> (Timestamp, &str) {
    (question.created_at, question.id().as_str())
}
