//! The rows of the history: a question with its decision, or a message that a search found.

use ask_user_shared::wire::FoundMessage;
use ask_user_shared::{Asker, QuestionSummary, Route, Timestamp};
use leptos::prelude::*;

use crate::components::icon::Icon;
use crate::components::labels::Label;
use crate::components::link::Link;
use crate::components::who::who;
use crate::pane::Pane;
use crate::plain_text::inline_html;
use crate::words::{self, printable};

struct Row {
    to: Route,
    label: Label,
    title: String,
    /// The person who decided or wrote.
    by: Option<String>,
    excerpt: Option<String>,
    asker: Asker,
    at: Timestamp,
}

pub(super) fn question(pane: Pane, question: QuestionSummary) -> AnyView {
    let label = Label::of(&question);
    let decision = question.decision;
    draw(
        pane,
        Row {
            to: Route::Question(question.question_id),
            label,
            title: question.title,
            at: decision
                .as_ref()
                .map_or(question.created_at, |decision| decision.at),
            by: decision.as_ref().and_then(|decision| decision.by.clone()),
            excerpt: decision.and_then(|decision| decision.excerpt),
            asker: question.asker,
        },
    )
}

pub(super) fn message(pane: Pane, message: FoundMessage) -> AnyView {
    let label = if message.is_notice {
        Label::new(Icon::Bell, "plain", "Notice")
    } else {
        Label::new(Icon::Message, "plain", "Written")
    };
    draw(
        pane,
        Row {
            to: Route::Session(message.session_id),
            label,
            title: message.excerpt,
            by: message.by,
            excerpt: None,
            asker: message.asker,
            at: message.at,
        },
    )
}

fn draw(
    pane: Pane,
    Row {
        to,
        label,
        title,
        by,
        excerpt,
        asker,
        at,
    }: Row,
) -> AnyView {
    let by = match by {
        Some(name) if pane.is_me(&name) => " by you".into(),
        Some(name) => format!(" by {}", words::person(&name)),
        None if label.tone == "waiting" => ", waiting".into(),
        None => String::new(),
    };
    let excerpt = excerpt.map(|excerpt| view! { ": " <bdi>{printable(&excerpt)}</bdi> });
    view! {
        <li data-tone=label.tone>
            <Link pane to class="history__row">
                <span class="outcome__icon">{label.icon.view()}</span>
                <span class="history__title" dir="auto" inner_html=inline_html(&title)></span>
                <span class="history__decision"><span class="lead">{format!("{}{by}", label.word)}</span> {excerpt}</span>
                <span class="meta">
                    {who(&asker, true)}
                    <time datetime=at.to_string()>{move || words::date(at, pane.is_started.get())}</time>
                </span>
            </Link>
        </li>
    }
    .into_any()
}
