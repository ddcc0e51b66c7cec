//! Prepares questions and timelines for the pane, with an agent's Markdown rendered.

use ask_user_shared::{EntryKind, Question, RenderedQuestion, Timeline};

use super::follow_up;
use crate::core::{ApiResult, Caller};
use crate::markdown;
use crate::sessions::presence;
use crate::util::blocking;

fn to_html(text: &str) -> String {
    markdown::to_html(text, &|_| None)
}

pub(crate) async fn render_question(
    caller: &Caller,
    question: Question,
) -> ApiResult<RenderedQuestion> {
    let presence = presence::of(caller, question.conversation_id(), &question.asked.asker);
    let mut exchanges = follow_up::exchanges(caller, &question).await?;
    let form = &question.asked.form;
    let mut options = form.schema.fields.iter().flat_map(|field| field.options());
    let has_markdown = form.context.is_some()
        || !exchanges.is_empty()
        || options.any(|option| option.preview.is_some());
    let render = move || {
        for reply in exchanges
            .iter_mut()
            .flat_map(|exchange| &mut exchange.replies_html)
        {
            *reply = to_html(reply);
        }
        let mut rendered = RenderedQuestion::new(question, to_html).with_previews(to_html);
        rendered.presence = Some(presence);
        rendered.exchanges = exchanges;
        rendered
    };
    if has_markdown {
        blocking::render(render).await
    } else {
        Ok(render())
    }
}

/// Fills in the HTML of the timeline's notices.
pub(crate) async fn render_timeline(mut timeline: Timeline) -> ApiResult<Timeline> {
    if timeline.session.notice.is_none() {
        return Ok(timeline);
    }
    blocking::render(move || {
        for entry in &mut timeline.entries {
            if let EntryKind::Notice { text, html, .. } = &mut entry.kind {
                *html = to_html(text);
            }
        }
        timeline
    })
    .await
}
