//! Lists of questions.

use ask_user_shared::{QuestionPage, QuestionSummary};

use super::{Service, ServiceResult};
use crate::store::{Question, QuestionId, QuestionQuery, Timestamp};

impl Service {
    pub async fn page(&self, query: QuestionQuery) -> ServiceResult<QuestionPage<Question>> {
        let limit = query.limit;
        let mut questions = self.store.questions(&QuestionQuery { limit: limit + 1, ..query }).await?;
        let has_more = questions.len() > limit;
        questions.truncate(limit);
        let next = questions.last().filter(|_| has_more).map(cursor_after);
        Ok(QuestionPage::new(questions, self.pending_count().await?, next))
    }

    /// The first page of what waits, without tokens.
    pub async fn inbox(&self) -> ServiceResult<QuestionPage<QuestionSummary>> {
        Ok(self.page(QuestionQuery::pending()).await?.summarised())
    }

    pub async fn pending_count(&self) -> ServiceResult<u64> {
        Ok(self.store.count_questions(&QuestionQuery::pending()).await?)
    }

    /// The workspace's newest questions whose results no agent has.
    pub async fn undelivered_in(
        &self,
        workspace: Option<&str>,
        most: usize,
    ) -> ServiceResult<Vec<QuestionSummary>> {
        let mut query = QuestionQuery { undelivered: true, newest_first: true, ..QuestionQuery::default() };
        let mut found = Vec::new();
        loop {
            let page = self.store.questions(&query).await?;
            let own = page.iter().filter(|question| question.asked.asker.workspace.as_deref() == workspace);
            found.extend(own.map(QuestionSummary::from).take(most - found.len()));
            if found.len() == most || !query.advance_past(&page) {
                return Ok(found);
            }
        }
    }

    /// Reads the `next` of an earlier page.
    pub fn read_cursor(cursor: &str) -> Option<(Timestamp, QuestionId)> {
        let (millis, id) = cursor.split_once('-')?;
        Some((
            Timestamp::from_millis(millis.parse().ok()?),
            str::from_utf8(&hex::decode(id).ok()?).ok()?.parse().ok()?,
        ))
    }
}

/// Needs no escaping in a query string, whatever the id holds.
fn cursor_after(question: &Question) -> String {
    format!("{}-{}", question.created_at.millis(), hex::encode(question.id().as_str()))
}
