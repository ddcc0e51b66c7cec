//! Prepares questions and timelines for the pane, with an agent's Markdown rendered.

use ask_user_shared::{EntryKind, Question, RenderedQuestion, Timeline};

use super::agent_files::Pictures;
use super::follow_up;
use crate::core::{ApiResult, Caller};
use crate::markdown::{is_short_prose, to_html, with_one_budget};
use crate::reviews::stale;
use crate::sessions::presence;
use crate::util::blocking;

/// `base_path` is where the server is mounted, for the addresses of pictures.
pub(crate) async fn render_question(
    caller: &Caller,
    mut question: Question,
    base_path: &str,
) -> ApiResult<RenderedQuestion> {
    // The round before may have been for other people.
    if let Some(review) = &mut question.asked.review
        && let Some(previous) = &review.previous
        && caller.find_question(previous).await?.is_none()
    {
        review.previous = None;
    }
    let pictures = Pictures::of(&question, base_path);
    let stale = stale::read(caller, &question).await?;
    let presence = presence::of(caller, question.conversation_id(), &question.asked.asker);
    let mut exchanges = follow_up::exchanges(caller, &question).await?;
    let form = &question.asked.form;
    let mut options = form.schema.fields.iter().flat_map(|field| field.options());
    let may_be_slow = !form.context.as_deref().is_none_or(is_short_prose)
        || !exchanges.is_empty()
        || options.any(|option| option.preview.is_some());
    let render = move || {
        let with_pictures = |text: &str| to_html(text, &|written| pictures.url(None, written));
        let mut rendered =
            RenderedQuestion::new(question, with_pictures).with_previews(with_pictures);
        for reply in exchanges
            .iter_mut()
            .flat_map(|exchange| &mut exchange.replies_html)
        {
            *reply = to_html(reply, &|_| None);
        }
        rendered.stale = stale;
        rendered.presence = Some(presence);
        rendered.exchanges = exchanges;
        rendered
    };
    if may_be_slow {
        blocking::render(|| with_one_budget(render)).await
    } else {
        Ok(render())
    }
}

/// Fills in the HTML of the timeline's notices.
pub(crate) async fn render_timeline(mut timeline: Timeline) -> ApiResult<Timeline> {
    if timeline.session.notice.is_none() {
        return Ok(timeline);
    }
    let render = move || {
        // The newest first, in case the budget runs out.
        for entry in timeline.entries.iter_mut().rev() {
            if let EntryKind::Notice { text, html, .. } = &mut entry.kind {
                *html = to_html(text, &|_| None);
            }
        }
        timeline
    };
    blocking::render(|| with_one_budget(render)).await
}
