//! Waits for a question to end. Dropping the wait leaves the question as it is.

use std::pin::pin;
use std::time::Duration;

use ask_user_shared::ErrorCode;

use crate::core::hub::Topic;
use crate::core::{ApiResult, Caller};
use crate::store::{Question, QuestionId};

/// Returns the question once it has ended. It is still pending if `max_wait` passes first, or the
/// server stops. This does not mark its result as [delivered](super::delivery).
pub(crate) async fn wait(
    caller: &Caller,
    id: &QuestionId,
    max_wait: Option<Duration>,
) -> ApiResult<Question> {
    let mut waiter = caller.waiter(Topic::Question(id.clone()));
    let mut question = caller.question(id).await?;
    if question.settlement.is_some() {
        return Ok(question);
    }
    let _permit = caller
        .acquire_waiter_permit(max_wait)
        .map_err(|error| error.with_question(id.clone()))?;
    let mut timeout = pin!(caller.sleep_or_shutdown(max_wait));
    while question.settlement.is_none() {
        tokio::select! {
            () = &mut timeout => break,
            () = waiter.woken() => {}
        }
        match caller.question(id).await {
            Ok(newer) => question = newer,
            Err(error) if error.code == ErrorCode::RuntimeUnavailable => waiter.retry_soon(),
            Err(error) => return Err(error),
        }
    }
    Ok(question)
}
