//! Lists of questions.

use ask_user_shared::{Outcome, QuestionPage, QuestionSummary};
use serde_json::Value;

use super::{CallerWorkspace, Service, ServiceResult, cursor};
use crate::store::{Question, QuestionQuery, StoreResult, Timestamp};

/// Keeps one request short however long the history is.
const SEARCHED_AT_ONCE: usize = 20_000;
const SEARCH_BATCH: usize = 250;

impl Service {
    pub async fn page(&self, query: QuestionQuery) -> ServiceResult<QuestionPage<Question>> {
        let limit = query.limit;
        let questions = self
            .store
            .questions(&QuestionQuery {
                limit: limit + 1,
                ..self.own(query)
            })
            .await?;
        let (questions, next) = cursor::cut(questions, limit, place);
        Ok(QuestionPage::new(
            questions,
            self.pending_count().await?,
            next,
        ))
    }

    /// The questions that hold every word of `text`. A page can be short and still have a next.
    pub async fn search(
        &self,
        query: QuestionQuery,
        text: &str,
    ) -> ServiceResult<QuestionPage<Question>> {
        let words: Vec<String> = text.split_whitespace().map(str::to_lowercase).collect();
        if words.is_empty() {
            return self.page(query).await;
        }
        let (limit, mut found) = (query.limit, Vec::new());
        let mut batches = QuestionQuery {
            limit: SEARCH_BATCH,
            ..self.own(query)
        };
        let mut has_more = true;
        for _ in 0..SEARCHED_AT_ONCE / SEARCH_BATCH {
            let batch = self.store.questions(&batches).await?;
            has_more = batches.advance_past(&batch);
            found.extend(batch.into_iter().filter(|question| {
                let text = searchable_text(question);
                words.iter().all(|word| text.contains(word))
            }));
            if !has_more || found.len() > limit {
                break;
            }
        }
        let (questions, next) = cursor::cut(found, limit, place);
        let searched_to = batches
            .after
            .filter(|_| has_more)
            .map(|(at, id)| cursor::write((at, id.as_str())));
        Ok(QuestionPage::new(
            questions,
            self.pending_count().await?,
            next.or(searched_to),
        ))
    }

    /// The first page of what waits, without tokens.
    pub async fn inbox(&self) -> ServiceResult<QuestionPage<QuestionSummary>> {
        Ok(self.page(QuestionQuery::pending()).await?.summarised())
    }

    /// What `pick` takes from every question that matches, whoever's it is.
    pub async fn each<T>(
        &self,
        mut query: QuestionQuery,
        pick: impl Fn(&Question) -> Option<T>,
    ) -> StoreResult<Vec<T>> {
        let mut picked = Vec::new();
        loop {
            let page = self.store.questions(&query).await?;
            picked.extend(page.iter().filter_map(&pick));
            if !query.advance_past(&page) {
                return Ok(picked);
            }
        }
    }

    pub async fn pending_count(&self) -> ServiceResult<u64> {
        Ok(self
            .store
            .count_questions(&self.own(QuestionQuery::pending()))
            .await?)
    }

    /// The workspace's newest questions whose results no agent has.
    pub async fn undelivered_in(
        &self,
        workspace: CallerWorkspace<'_>,
        most: usize,
    ) -> ServiceResult<Vec<QuestionSummary>> {
        let mut query = QuestionQuery {
            undelivered: true,
            newest_first: true,
            ..self.own(QuestionQuery::default())
        };
        let (mut found, handed_over) = (Vec::new(), self.unstored_marks.lock().clone());
        loop {
            let page = self.store.questions(&query).await?;
            let own = page.iter().filter(|question| {
                workspace.is_that_of(question) && !handed_over.contains_key(question.id())
            });
            found.extend(own.map(QuestionSummary::from).take(most - found.len()));
            if found.len() == most || !query.advance_past(&page) {
                return Ok(found);
            }
        }
    }
}

fn place(question: &Question) -> (Timestamp, &str) {
    (question.created_at, question.id().as_str())
}

/// All that a person could remember of a question, in small letters.
fn searchable_text(question: &Question) -> String {
    let (form, asker) = (&question.asked.form, &question.asked.asker);
    let mut parts = vec![form.title.as_str(), question.session_id.as_str()];
    parts.extend(
        [
            form.context.as_deref(),
            asker.agent.as_deref(),
            asker.project(),
        ]
        .into_iter()
        .flatten(),
    );
    for field in &form.schema.fields {
        parts.push(&field.label);
        parts.extend(field.options().iter().map(|option| option.caption()));
    }
    let mut values = String::new();
    match question.outcome() {
        Some(Outcome::Answered(reply)) => {
            parts.extend(
                reply
                    .notes
                    .values()
                    .chain(&reply.comment)
                    .map(String::as_str),
            );
            parts.extend(
                reply
                    .line_comments
                    .iter()
                    .map(|comment| comment.text.as_str()),
            );
            parts.extend(reply.files.iter().map(|file| file.name.as_str()));
            values = reply
                .values
                .values()
                .map(plain)
                .collect::<Vec<_>>()
                .join("\n");
        }
        Some(Outcome::Cancelled { comment, .. }) => parts.extend(comment.as_deref()),
        _ => {}
    }
    parts.push(&values);
    parts.join("\n").to_lowercase()
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join("\n"),
        Value::Number(number) => number.to_string(),
        _ => String::new(),
    }
}
