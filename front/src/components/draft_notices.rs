//! What a person should know about their draft before they send it.

use ask_user_shared::{Asked, Field, FieldKind, LineComment, Question};

use super::sender::Sender;
use crate::draft::open::OpenDraft;
use crate::draft::{self, COMMENT, CONTENT, Draft, Names, OTHER, REASON};
use crate::edits;
use crate::markup::prelude::*;
use crate::words::{self, printable};

pub(super) fn draft_notices(sender: Sender) -> AnyView {
    let draft = sender.draft;
    let unseen = Memo::new(move |_| without_conflicts(draft, draft.unseen.get()));
    let updates = move || {
        let names = Some(unseen.get()).filter(|names| !names.is_empty())?;
        let asked = &sender.question.read_value().asked;
        Some(changes(
            "This now includes changes from somewhere else.",
            asked,
            draft,
            names,
        ))
    };
    let conflicts = Memo::new(move |_| {
        let values = draft.values.read();
        let with_lost = |control: String| {
            (
                values.all(&draft::displaced_control(&control)).to_vec(),
                control,
            )
        };
        values
            .conflicts()
            .into_iter()
            .map(with_lost)
            .collect::<Vec<_>>()
    });
    let offers = move || {
        let question = sender.question.read_value();
        let offer = |(lost, control)| conflict(&question, draft, control, lost);
        conflicts.get().into_iter().filter_map(offer).collect_view()
    };
    view! {
        <div class="draft-notices" role="status">
            <p class="failure" hidden=move || draft.is_stored.get()>
                "This browser is not keeping your draft, so a reload could lose it."
            </p>
            {updates}
            {offers}
        </div>
    }
}

/// Lists controls with the values that they have now, since the controls themselves may be out of
/// sight.
pub(super) fn changes(
    heading: &'static str,
    asked: &Asked,
    draft: OpenDraft,
    names: Names,
) -> AnyView {
    let asked = asked.clone();
    let rows = move || {
        let row = |name: &String| {
            let (label, value) = describe(&asked, name, draft.values.read().all(name))?;
            let value = match name.as_str() {
                CONTENT => "see the Edit tab".into(),
                _ if value.is_empty() => "nothing".into(),
                _ => printable(&value),
            };
            Some(
                view! { <li><b><bdi>{printable(&label)}</bdi> ":"</b> " " <bdi>{value}</bdi></li> },
            )
        };
        without_conflicts(draft, names.clone())
            .iter()
            .filter_map(row)
            .collect_view()
    };
    view! { <div class="warning"><p>{heading}</p> <ul class="warning__changes">{rows}</ul></div> }
}

/// A conflict has a notice of its own.
fn without_conflicts(draft: OpenDraft, mut names: Names) -> Names {
    let conflicts = draft.values.read().conflicts();
    names.retain(|name| !conflicts.contains(name));
    names
}

/// `lost` without the lines that `kept` starts with too. Two versions of a file would otherwise
/// look alike.
fn from_first_difference(lost: &str, kept: &str) -> String {
    let pairs = lost.lines().zip(kept.lines());
    let same_lines = pairs.take_while(|(one, other)| one == other).count();
    let rest: Vec<&str> = lost.lines().skip(same_lines).collect();
    if same_lines == 0 || rest.is_empty() {
        return lost.into();
    }
    format!("(from line {})\n{}", same_lines + 1, rest.join("\n"))
}

/// Why a value from before an approver's edit is set aside, and whose edit it would undo.
fn why_set_aside(question: &Question, control: &str) -> String {
    let mut why = ": you typed this before the latest edit, so it will not be sent.".to_owned();
    let editor = match draft::argument_of_control(control) {
        Some(argument) => edits::last_editor_of(question, argument),
        None if control == CONTENT => question.last_edit().map(|edit| edit.by.as_str()),
        None => None,
    };
    if let Some(editor) = editor {
        why += &format!(" Restoring it discards {}’s edit.", words::person(editor));
    }
    if control == CONTENT && question.revision() > 1 {
        why += " Any other edit since you typed it goes too.";
    }
    why
}

/// Its lines may hold other text by now, so it joins the review's overall comment.
fn add_to_overall_comment(draft: OpenDraft, comment: &LineComment) {
    let control = draft::value_control(1);
    let mut place = comment.place();
    if let Some(passage) = &comment.passage {
        place += &format!(", “{passage}”");
    }
    let written = draft.values.read_untracked().text(&control).to_owned();
    let text = format!(
        "{written}\n\n{place} (before a later edit): {}",
        comment.text
    );
    draft.set(&control, &[text.trim_start().to_owned()]);
}

/// Offers the value that `control` lost in a merge, or to another approver's edit.
fn conflict(
    question: &Question,
    draft: OpenDraft,
    control: String,
    lost: Vec<String>,
) -> Option<AnyView> {
    let (label, value) = describe(&question.asked, &control, &lost)?;
    let value = from_first_difference(&value, draft.values.read_untracked().text(&control));
    let is_set_aside = draft.question_revision > 0 && draft::refers_to_revision(&control);
    let old_comment = draft::comment_of_control(&control, &lost).filter(|_| is_set_aside);
    let why = if is_set_aside {
        why_set_aside(question, &control)
    } else {
        " was changed in two places. This other version will not be sent:".into()
    };
    let take_label = match old_comment {
        Some(_) => "Add to my comment",
        None if is_set_aside => "Restore mine",
        None => "Use this version",
    };
    let control = StoredValue::new(control);
    let discard = move |_| draft.discard_displaced(&control.get_value());
    let take = move |_| {
        let control = control.get_value();
        match &old_comment {
            Some(comment) => add_to_overall_comment(draft, comment),
            None => draft.set(&control, &lost),
        }
        draft.discard_displaced(&control);
        if is_set_aside && control == CONTENT {
            draft.content_restored.notify();
        }
    };
    let offer = view! {
        <div class="warning">
            <p>
                <b><bdi>{printable(&label)}</bdi></b>
                {why}
            </p>
            <pre dir="auto" tabindex="0">{printable(&value)}</pre>
            <div class="warning__actions">
                <button type="button" class="text-button" on:click=take>{take_label}</button>
                <button type="button" class="text-button" on:click=discard>"Discard it"</button>
            </div>
        </div>
    };
    Some(offer)
}

/// A control's label and its value, in words. `None` for what a draft holds beside the person's own
/// input.
fn describe(asked: &Asked, name: &str, values: &[String]) -> Option<(String, String)> {
    let text = values.concat();
    for (index, field) in draft::fields(asked) {
        let control = draft::value_control(index);
        if name == control {
            return Some((field.full_caption(), format_value(field, name, values)));
        } else if name == draft::other_control(&control) {
            return Some((field.full_caption(), text));
        } else if name == draft::zone_control(&control) {
            let zone = if text.is_empty() {
                "your own".into()
            } else {
                text.replace(draft::moment::UTC, "UTC")
            };
            return Some((format!("The time zone of {}", field.caption()), zone));
        } else if name == draft::awaited_control(&control) {
            return Some((
                format!("Still uploading to {}", field.caption()),
                values.join(", "),
            ));
        } else if name == draft::note_control(index) {
            return Some((format!("The note on {}", field.caption()), text));
        }
    }
    let label = match name {
        COMMENT => "The comment".into(),
        REASON => "The reason to cancel".into(),
        CONTENT => "The edited file".into(),
        _ if let Some(argument) = draft::argument_of_control(name) => {
            return Some((
                format!("The argument {argument}"),
                serde_json::from_str(&text).unwrap_or("as the agent gave it".into()),
            ));
        }
        _ => {
            let comment = draft::comment_of_control(name, values)?;
            let place = words::comment_place(&comment);
            return Some((
                format!("The comment on {}", words::lower_first(&place)),
                comment.text,
            ));
        }
    };
    Some((label, text))
}

fn format_value(field: &Field, name: &str, values: &[String]) -> String {
    let caption = |position: &String| match position.as_str() {
        OTHER => Some("Other".to_owned()),
        _ => draft::option_at(field.options(), position).map(|option| option.caption().to_owned()),
    };
    let lines: Vec<String> = match field.kind {
        FieldKind::Select(_) | FieldKind::Radio(_) | FieldKind::Multiselect(_) => {
            values.iter().filter_map(caption).collect()
        }
        FieldKind::File(_) => {
            let files = Draft::default().with(name, values).files(name);
            files.into_iter().map(|file| file.name).collect()
        }
        FieldKind::Checkbox(_) if values.is_empty() => vec!["Not ticked".into()],
        FieldKind::Checkbox(_) => vec!["Ticked".into()],
        _ => values.to_vec(),
    };
    lines.join("\n")
}
