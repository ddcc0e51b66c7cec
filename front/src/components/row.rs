//! The lines of the sidebar: a project's heading, a pending question, or a session.

use ask_user_shared::{
    Asker, QuestionSummary, Route, SessionId, SessionSummary, Status, Timestamp,
};

use super::icon::Icon;
use super::labels::{Label, notice_word};
use super::link::Link;
use super::presence;
use super::who::who;
use crate::inbox::lines::Line;
use crate::inbox::projects::Project;
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::plain_text::inline_html;
use crate::words::{self, printable};
use crate::{inbox, team};

/// What any row shows.
struct Row {
    to: Route,
    /// `None` for a question that sits under another of the same conversation.
    asker: Option<Asker>,
    credential: Option<String>,
    conversation: SessionId,
    title: String,
    label: Signal<Label>,
    at: Timestamp,
    note: AnyView,
}

pub(super) fn view(pane: Pane, projects: Memo<Vec<Project>>, line: Line) -> AnyView {
    match line {
        Line::Project { path, .. } => {
            let name = Memo::new(move |before: Option<&String>| {
                let projects = projects.read();
                let project = projects.iter().find(|project| project.path == path);
                project
                    .map(|project| &project.name)
                    .or(before)
                    .cloned()
                    .unwrap_or_default()
            });
            view! { <li class="inbox__project"><h3 dir="auto">{name}</h3></li> }
        }
        Line::Request {
            question,
            is_nested,
        } => draw(pane, request(pane, *question, is_nested)),
        Line::Session(session) => draw(pane, conversation(pane, *session)),
    }
}

fn request(pane: Pane, question: QuestionSummary, is_nested: bool) -> Row {
    let id = question.question_id.clone();
    // The row stays for a while after its question has ended, and then shows how.
    let label =
        Memo::new(
            move |before: Option<&Label>| match inbox::question(&pane.inbox.read(), &id) {
                Some(latest) if latest.status == Status::Ready || latest.decision.is_some() => {
                    Label::of(latest)
                }
                _ => before
                    .copied()
                    .filter(|label| label.tone != "waiting")
                    .unwrap_or(Label::new(Icon::Stop, "plain", "Ended")),
            },
        );
    let id = question.question_id.clone();
    let count = question.approvals.map(|needed| {
        let text = move || {
            let inbox = pane.inbox.read();
            let approved_by = &inbox::question(&inbox, &id)?.approved_by;
            let count = team::count_text(approved_by.len(), needed);
            if approved_by.contains(&pane.viewer.name()) {
                return Some(format!("You approved · {count}"));
            }
            Some(count)
        };
        view! { <span class="row__count">{text}</span> }
    });
    let deadline = question.expires_at.map(|deadline| {
        view! { <span class="row__deadline">{move || words::time_left(deadline, pane.now.get())}</span> }
    });
    Row {
        conversation: inbox::conversation_id(&question).clone(),
        to: Route::Question(question.question_id),
        asker: (!is_nested).then_some(question.asker),
        credential: question.credential,
        title: question.title,
        label: label.into(),
        at: question.created_at,
        note: (count, deadline).erase(),
    }
}

/// Shows whichever came last: the session's question, or its notice.
fn conversation(pane: Pane, session: SessionSummary) -> Row {
    let ended_at = session
        .question
        .as_ref()
        .and_then(|question| Some(question.decision.as_ref()?.at));
    let to = match &session.question {
        Some(question) if session.is_private => Route::Question(question.question_id.clone()),
        _ => Route::Session(session.session_id.clone()),
    };
    let notice = session.notice.filter(|notice| Some(notice.at) > ended_at);
    let (title, label) = match (notice, session.question) {
        (None, _) if session.waits_for_others => (
            "A question for other people".into(),
            Label::new(Icon::People, "plain", "Waiting for others"),
        ),
        (Some(notice), _) => {
            let tone = if notice.seen { "plain" } else { "waiting" };
            (
                notice.excerpt,
                Label::new(Icon::Bell, tone, notice_word(notice.ends_turn)),
            )
        }
        (None, Some(question)) => (question.title.clone(), Label::of(&question)),
        (None, None) if session.asked_only_others => (
            "Questions for other people".into(),
            Label::new(Icon::People, "plain", "Nothing for you"),
        ),
        (None, None) => (
            format!("Session {}", session.session_id),
            Label::new(Icon::Message, "plain", "No questions"),
        ),
    };
    let id = session.session_id.clone();
    let unread = move || {
        let count = inbox::session(&pane.inbox.read(), &id)?.unread as u64;
        (count > 0).then(|| {
            format!(
                "{} not read yet",
                words::pluralize(count, "message", "messages")
            )
        })
    };
    Row {
        to,
        asker: Some(session.asker),
        credential: session.credential,
        conversation: session.session_id,
        title,
        label: label.into(),
        at: session.updated_at,
        note: (session.unread > 0)
            .then(|| view! { <span class="row__note">{unread}</span> })
            .erase(),
    }
}

fn draw(
    pane: Pane,
    Row {
        to,
        asker,
        credential,
        conversation,
        title,
        label,
        at,
        note,
    }: Row,
) -> AnyView {
    let presence = Memo::new(move |_| inbox::session(&pane.inbox.read(), &conversation)?.presence);
    let is_nested = asker.is_none();
    let head = asker.as_ref().map(|asker| {
        (
            who(asker, pane.credential(&credential), false),
            presence::badge(presence.into()),
        )
    });
    let task = asker
        .and_then(|asker| asker.task)
        .map(|task| view! { " · " <bdi>{printable(&task)}</bdi> });
    view! {
        <li data-tone=move || label.get().tone class:row--nested=is_nested>
            <Link pane to class="row">
                <span class="row__head">{head}</span>
                <span class="row__icon">{move || label.get().icon.view()}</span>
                <span class="row__title" dir="auto" inner_html=inline_html(&title)></span>
                <span class="row__age">{move || words::age(at, pane.now.get())}</span>
                <span class="row__detail"><span class="lead">{move || label.get().word}</span> {task}</span>
                {note}
            </Link>
        </li>
    }
}
