//! Whom a question is for, who has approved it, and who has handed it to whom.

use ask_user_shared::{Handover, Member, Question, RequestKind, Timestamp, Vote};

use super::icon::Icon;
use super::people;
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::team;
use crate::words::{self, printable};

/// One thing that a person did.
#[derive(Clone, PartialEq)]
struct Step {
    at: Timestamp,
    icon: Icon,
    tone: &'static str,
    text: String,
    /// What follows the time: the channel, and why an approval no longer counts.
    detail: String,
    remarks: Vec<String>,
}

/// Shows nothing for a question that names nobody and needs one answer.
pub(super) fn view(pane: Pane, question: Memo<Question>) -> AnyView {
    let has_exceptions = Memo::new(move |_| !question.read().audience().except.is_empty());
    let people = people::load(pane, has_exceptions);
    let summary = Memo::new(move |_| summary(&question.read(), &people.read()));
    let steps = Memo::new(move |_| steps(pane, &question.read()));
    let rows = move || {
        let steps = steps.get().into_iter();
        steps.map(|step| row(pane, step)).collect_view()
    };
    let people = move || {
        summary.with(|text| !text.is_empty()).then(|| {
            view! {
                <div class="audience" role="group" aria-label="People">
                    <p class="audience__summary">{Icon::People.view()} {summary}</p>
                    <ol hidden=move || steps.read().is_empty()>{rows}</ol>
                </div>
            }
        })
    };
    people.erase()
}

fn summary(question: &Question, people: &[Member]) -> String {
    let mut parts = Vec::from_iter(team::audience_text(question, people));
    if let Some(needed) = question.asked.approvals {
        parts.push(team::count_text(question.approved_by().len(), needed));
    }
    parts.join(" · ")
}

/// Oldest first.
fn steps(pane: Pane, question: &Question) -> Vec<Step> {
    let mut steps: Vec<Step> = (0..question.votes.len())
        .map(|index| vote_step(pane, question, index))
        .collect();
    for handover in &question.handovers {
        let position = steps.partition_point(|step| step.at <= handover.at);
        steps.insert(position, handover_step(pane, handover));
    }
    steps
}

fn vote_step(pane: Pane, question: &Question, index: usize) -> Step {
    let vote = &question.votes[index];
    let remarks = team::remarks(question, vote);
    let still_counts = |earlier: usize| {
        let since = &question.votes[earlier + 1..=index];
        let earlier = &question.votes[earlier];
        earlier.by == vote.by && why_void(pane, earlier, since).is_none()
    };
    let action = match question.asked.kind() {
        _ if !remarks.is_empty() && (0..index).any(still_counts) => "added a comment",
        _ if !vote.is_edit() => "approved",
        RequestKind::Review => "edited the content and approved",
        _ => "edited the arguments and approved",
    };
    let mut detail = words::via(vote.via.as_deref());
    let ending = why_void(pane, vote, &question.votes[index + 1..]);
    if let Some(why) = &ending {
        detail += &format!(" · {why}");
    }
    Step {
        at: vote.at,
        icon: ending.as_ref().map_or(Icon::Check, |_| Icon::Stop),
        tone: ending.map_or("good", |_| "plain"),
        text: format!("{} {action}", subject(pane, &vote.by)),
        detail,
        remarks,
    }
}

/// Why the vote no longer counts, if one of the `later` ones has ended it.
fn why_void(pane: Pane, vote: &Vote, later: &[Vote]) -> Option<String> {
    later.iter().find_map(|later| {
        if later.is_edit() && later.by == vote.by {
            Some("replaced below".into())
        } else if later.is_edit() && pane.is_me(&later.by) {
            Some("cleared by your edit".into())
        } else if later.is_edit() {
            Some(format!("cleared by {}’s edit", printable(&later.by)))
        } else if later.lapsed.contains(&vote.by) {
            Some("no longer an approver".into())
        } else {
            None
        }
    })
}

fn handover_step(pane: Pane, handover: &Handover) -> Step {
    let receiver = if pane.is_me(&handover.to) {
        "you".into()
    } else {
        words::person(&handover.to)
    };
    Step {
        at: handover.at,
        icon: Icon::Next,
        tone: "waiting",
        text: format!("{} handed this to {receiver}", subject(pane, &handover.by)),
        detail: String::new(),
        remarks: Vec::from_iter(handover.note.as_deref().map(printable)),
    }
}

fn subject(pane: Pane, name: &str) -> String {
    if pane.is_me(name) {
        "You".into()
    } else {
        words::person(name)
    }
}

fn row(pane: Pane, step: Step) -> AnyView {
    let at = step.at;
    let when = move || format!("{}{}", words::ago(at, pane.now.get()), step.detail);
    let remarks = step.remarks.into_iter();
    view! {
        <li data-tone=step.tone>
            {step.icon.view()}
            <p>
                {step.text}
                " "
                <time datetime=at.to_string() title=move || words::date(at, pane.is_started.get())>
                    {when}
                </time>
            </p>
            {remarks.map(|text| view! { <p class="audience__remark" dir="auto">{text}</p> }).collect_view()}
        </li>
    }
}
