//! The rows of the history: a question with its decision, or a message that a search found.

use ask_user_shared::wire::FoundMessage;
use ask_user_shared::{Asker, QuestionSummary, Route, Timestamp};

use crate::components::icon::Icon;
use crate::components::labels::Label;
use crate::components::link::Link;
use crate::components::who::who;
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::plain_text::inline_html;
use crate::team::deciders;
use crate::words::{self, printable};

struct Row {
    to: Route,
    label: Label,
    title: String,
    /// The people who decided or wrote.
    by: Vec<String>,
    /// The channel, such as " in Telegram", or nothing.
    channel: String,
    credential: Option<String>,
    excerpt: Option<String>,
    asker: Asker,
    at: Timestamp,
}

pub(super) fn question(pane: Pane, question: QuestionSummary) -> AnyView {
    let label = Label::of(&question);
    let by = deciders(&question);
    let decision = question.decision;
    let via = decision
        .as_ref()
        .and_then(|decision| decision.via.as_deref());
    let channel = words::via_channel(via);
    draw(
        pane,
        Row {
            to: Route::Question(question.question_id),
            label,
            title: question.title,
            at: decision
                .as_ref()
                .map_or(question.created_at, |decision| decision.at),
            by,
            channel,
            credential: pane.credential(&question.credential),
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
            by: Vec::from_iter(message.by),
            channel: String::new(),
            credential: None,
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
        channel,
        credential,
        excerpt,
        asker,
        at,
    }: Row,
) -> AnyView {
    let you = |name: String| {
        if pane.is_me(&name) {
            "you".into()
        } else {
            name
        }
    };
    let by: Vec<String> = by.into_iter().map(you).collect();
    let names = words::people(&by, "and");
    let by = match by.len() {
        0 if label.tone == "waiting" => ", waiting".into(),
        0 => String::new(),
        // The channel is that of the last approval.
        2.. if !channel.is_empty() => format!(" by {names} (the last{channel})"),
        _ => format!(" by {names}{channel}"),
    };
    let excerpt = excerpt.map(|excerpt| view! { ": " <bdi>{printable(&excerpt)}</bdi> });
    view! {
        <li data-tone=label.tone>
            <Link pane to class="history__row">
                <span class="outcome__icon">{label.icon.view()}</span>
                <span class="history__title" dir="auto" inner_html=inline_html(&title)></span>
                <span class="history__decision"><span class="lead">{format!("{}{by}", label.word)}</span> {excerpt}</span>
                <span class="meta">
                    {who(&asker, credential, true)}
                    <time datetime=at.to_string()>{move || words::date(at, pane.is_started.get())}</time>
                </span>
            </Link>
        </li>
    }
}
