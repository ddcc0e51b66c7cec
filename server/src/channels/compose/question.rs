//! The message about a question, in each of its states.

use ask_user_shared::{Approval, Asker, Ending, Question, RequestKind, Route};
use serde_json::Value;

use super::fields;
use super::text::{self, Lines};
use super::view::{Reader, View};
use crate::channels::form::{self, Action, Draft};
use crate::prompts;

const MAX_CLAIMED_NAME_LENGTH: usize = 60;
const MAX_NOTE_LENGTH: usize = 300;

const CONTINUED: &str = "Nothing was saved, since this form goes on in a later message. To change \
    an answer, go to its end and press Start again.";

/// `question` is `None` once it is deleted. `revision` is the one that the message was sent for.
pub(in crate::channels) fn question(
    reader: &Reader,
    question: Option<&Question>,
    revision: u64,
    draft: &Draft,
) -> View {
    let Some(question) = question else {
        return gone("Deleted", "This question has ended, and was deleted.");
    };
    if !question.is_for(&reader.member) {
        return gone("Handed over", "This question is now somebody else's.");
    }
    if let Some(ending) = question.ending() {
        let (title, outcome) = describe_ending(question, ending);
        let reason = format!("This question has ended. {outcome}");
        return View {
            is_final: true,
            ..closed(reader, question, title, reason)
        };
    }
    if question.approved_by().contains(&reader.member.name) {
        let reason = format!("You have approved this. {}", count_approvals(question));
        return closed(reader, question, "Waiting for others", reason);
    }
    if revision != u64::from(question.revision()) {
        let reason = "This was edited after this message was sent. Answer the new message.";
        return closed(reader, question, "Edited", reason.into());
    }
    whole(reader, question, draft).unwrap_or_else(|| cut(reader, question))
}

/// The message for a question that the person may no longer see.
fn gone(title: &str, reason: &str) -> View {
    View {
        title: title.into(),
        text: reason.into(),
        closed_because: Some(reason.into()),
        is_final: true,
        ..View::default()
    }
}

/// A form's message once the person has replied to it, and the next field has its own.
pub(in crate::channels) fn continued() -> View {
    View {
        closed_because: Some(CONTINUED.into()),
        ..gone("Saved so far", "The form goes on in the next message.")
    }
}

/// The button with which a person can refuse for as long as the question is open.
fn refusal_buttons(question: &Question) -> Vec<(String, Action)> {
    match form::verdict_labels(question) {
        Some([_, no]) if question.settlement.is_none() => vec![(no.into(), Action::Verdict(false))],
        _ => Vec::new(),
    }
}

/// The message that takes no answer, except a refusal.
fn closed(reader: &Reader, question: &Question, title: &str, reason: String) -> View {
    reader.longest_fitting(|max_length| {
        let mut lines = Lines::default();
        lines.quote(&text::shorten(&shown_title(reader, question), max_length));
        lines.say(&reason);
        View {
            title: title.into(),
            closed_because: Some(reason.clone()),
            ..open(reader, question, &lines, refusal_buttons(question))
        }
    })
}

/// The message that shows all of the question and can answer it, if there can be one.
fn whole(reader: &Reader, question: &Question, draft: &Draft) -> Option<View> {
    let asked = &question.asked;
    if reader.titles_only || !asked.attachments.is_empty() || !question.may_approve(&reader.member)
    {
        return None;
    }
    // Nobody should fill in half of a form, and then find that the next field does not fit.
    if asked.kind() == RequestKind::Question {
        for field in draft.field + 1..asked.form.schema.fields.len() {
            let later = Draft {
                field,
                ..Draft::default()
            };
            step(reader, question, &later)?;
        }
    }
    step(reader, question, draft)
}

/// The message for the draft's current step, if that fits.
fn step(reader: &Reader, question: &Question, draft: &Draft) -> Option<View> {
    let asked = &question.asked;
    let has_typed_replies = reader.channel.has_typed_replies();
    let mut lines = Lines::default();
    lines.quote(&asked.form.title);
    if let Some(context) = &asked.form.context {
        lines.quote("");
        lines.quote(context);
    }
    if let Some(approval) = &asked.approval {
        describe_action(&mut lines, question, approval);
    }
    let buttons = if let Some([yes, no]) = form::verdict_labels(question) {
        lines.append(&status(reader, question));
        if has_typed_replies {
            lines.say(format!("Use a button, or reply {yes} or {no}."));
        }
        vec![
            (yes.into(), Action::Verdict(true)),
            (no.into(), Action::Verdict(false)),
        ]
    } else if form::is_supported(question, has_typed_replies) {
        lines.append(&status(reader, question));
        fields::describe_step(&mut lines, question, draft, has_typed_replies)
    } else {
        return None;
    };
    let mut view = open(reader, question, &lines, buttons);
    if has_typed_replies && !reader.fits(&view) {
        // With too many options for buttons, the person can still type their numbers.
        let is_kept = |action: &Action| matches!(action, Action::Skip { .. } | Action::Verdict(_));
        view.buttons.retain(|(_, action)| is_kept(action));
    }
    reader.fits(&view).then_some(view)
}

/// The message that gives only the title. It can refuse, but never consent.
fn cut(reader: &Reader, question: &Question) -> View {
    let mut buttons = refusal_buttons(question);
    let place = match reader.link_root {
        Some(_) => "the pane",
        None => "the pane, on your computer",
    };
    let advice = if !question.may_approve(&reader.member) {
        "Only people with a name of their own can approve this.".into()
    } else if buttons.is_empty() {
        format!("Read and answer it in {place}.")
    } else {
        format!("Not all of it is shown here. To approve it, open {place}.")
    };
    let make = |max_length, buttons| {
        let mut lines = Lines::default();
        lines.quote(&text::shorten(&shown_title(reader, question), max_length));
        lines.append(&status(reader, question));
        lines.say(&advice);
        View {
            is_cut: true,
            ..open(reader, question, &lines, buttons)
        }
    };
    if !reader.fits(&make(0, buttons.clone())) {
        buttons.clear();
    }
    reader.longest_fitting(|max_length| make(max_length, buttons.clone()))
}

fn open(
    reader: &Reader,
    question: &Question,
    lines: &Lines,
    buttons: Vec<(String, Action)>,
) -> View {
    let title = match question.asked.kind() {
        RequestKind::Approval => "Approval needed",
        RequestKind::Confirmation => "Confirmation needed",
        RequestKind::Review => "Review needed",
        _ => "Answer needed",
    };
    View {
        title: title.into(),
        text: lines.text(),
        buttons,
        link: reader.link(Route::Question(question.id().clone())),
        ..View::default()
    }
}

/// The title of a relayed permission quotes its command, which "titles only" must keep back.
fn shown_title(reader: &Reader, question: &Question) -> String {
    match prompts::title::without_command(question) {
        Some(title) if reader.titles_only => title,
        _ => question.asked.form.title.clone(),
    }
}

fn describe_action(lines: &mut Lines, question: &Question, approval: &Approval) {
    if let Some(tool) = &approval.tool {
        lines.say("Tool:");
        lines.quote(tool);
    }
    if let Some(edit) = question.last_edit() {
        lines.say(format!("{} has edited what follows.", edit.by));
    }
    let arguments = question
        .current_arguments()
        .map(|all| approval.in_order(all));
    let mut arguments = arguments.unwrap_or_default();
    // A command is shown as it would be typed, since escapes would make it hard to check.
    if let Some(command) = arguments.get("command").and_then(Value::as_str) {
        lines.say("Command:");
        lines.quote(command);
        arguments.shift_remove("command");
    }
    if !arguments.is_empty() {
        lines.say("Arguments:");
        // As JSON, so that no value can look like several.
        lines.quote(&format!("{:#}", Value::Object(arguments)));
    }
    for change in &approval.changes {
        lines.say("Changes to the file:");
        lines.quote(&text::reveal(&change.path));
        lines.quote(change.diff.trim_end_matches('\n'));
    }
}

/// Who asks, who has approved or handed it over, and the deadline.
fn status(reader: &Reader, question: &Question) -> Lines {
    let asked = &question.asked;
    let mut lines = Lines::default();
    let credential = asked.agent_principal_id.as_deref();
    lines.say(origin(reader, credential, &asked.asker));
    if let Some(handover) = question.handovers.last() {
        lines.say(format!("{} handed this to {}.", handover.by, handover.to));
        if let Some(note) = handover.note.as_ref().filter(|_| !reader.titles_only) {
            lines.quote(&text::shorten(note, MAX_NOTE_LENGTH));
        }
    }
    if question.approvals_needed() > 1 {
        lines.say(count_approvals(question));
    }
    if let Some(deadline) = asked.expires_at {
        let to_the_second = format!("{:.19}", deadline.to_string());
        lines.say(format!("Deadline: {} UTC", to_the_second.replace('T', " ")));
    }
    lines
}

/// The credential that was used, and then the name that the agent gives itself.
pub(super) fn origin(reader: &Reader, credential: Option<&str>, asker: &Asker) -> String {
    let credential = match credential {
        Some(name) => format!("From the token {name}"),
        None => "From the default agent".into(),
    };
    if reader.titles_only || (asker.agent.is_none() && asker.project().is_none()) {
        return credential;
    }
    let claimed = text::one_line(&asker.caption(), MAX_CLAIMED_NAME_LENGTH);
    format!("{credential}, as {}", Value::from(claimed))
}

fn count_approvals(question: &Question) -> String {
    let approvers = question.approved_by();
    let count = format!(
        "{} of {} approvals",
        approvers.len(),
        question.approvals_needed()
    );
    if approvers.is_empty() {
        return format!("{count}.");
    }
    let mut text = format!("{count}: {}.", approvers.join(", "));
    let lapsed = question
        .votes
        .last()
        .into_iter()
        .flat_map(|vote| &vote.lapsed);
    for name in lapsed.filter(|name| !approvers.contains(name)) {
        text += &format!(" The approval by {name} no longer counts.");
    }
    text
}

/// A title, and a sentence.
fn describe_ending(question: &Question, ending: Ending) -> (&'static str, String) {
    let title = match ending {
        Ending::Answered => "Answered",
        Ending::Approved => "Approved",
        Ending::Denied => "Denied",
        Ending::Accepted => "Accepted",
        Ending::Rejected => "Rejected",
        Ending::AskedBack => "Sent back with a question",
        Ending::Cancelled => "Cancelled",
        Ending::TimedOut => return ("Timed out", "Nobody decided before its deadline.".into()),
        Ending::Withdrawn => return ("Withdrawn", "The agent withdrew it.".into()),
        Ending::InTerminal => return ("Ended", "The terminal dealt with it first.".into()),
        Ending::LeftToTerminal => return ("Ended", "It was left to the terminal.".into()),
        _ => "Ended",
    };
    let people = match ending {
        Ending::Approved | Ending::Accepted => question.approved_by(),
        _ => Vec::from_iter(question.settlement.as_ref().and_then(|end| end.by.clone())),
    };
    if people.is_empty() {
        return (title, format!("{title}."));
    }
    (title, format!("{title} by {}.", people.join(", ")))
}
