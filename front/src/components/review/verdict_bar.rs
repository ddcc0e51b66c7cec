//! The verdict, with all that goes with it. It stays in view, and outside the frame.

use ask_user_shared::{LineComment, Question};
use leptos::ev::MouseEvent;
use leptos::html::Section;

use super::ReviewState;
use crate::browser::dom;
use crate::components::approver::Approver;
use crate::components::cancel::{CancelButton, CancelPanel, CancelState};
use crate::components::draft_notices::draft_notices;
use crate::components::prompt;
use crate::components::sender::{Progress, Sender};
use crate::draft::{CONTENT, value_control};
use crate::markup::prelude::*;
use crate::review::edit_fault;
use crate::words::{comment_place, pluralize, printable, textarea_html};

/// A warning names this many of the files that have changed.
const MAX_NAMED_PATHS: usize = 3;

const NOT_SHOWN: &str = "Not sent. Wait until the content is visible.";

/// The positions of the verdict and the comment in a review's form.
const VERDICT: usize = 0;
const COMMENT: usize = 1;

/// The positions of the verdict's options.
const ACCEPT: usize = 0;
const REJECT: usize = 1;

pub(super) fn view(
    state: ReviewState,
    question: Question,
    sender: Sender,
    approver: Approver,
) -> AnyView {
    let section = NodeRef::<Section>::new();
    state.draft.bind(move || section.get().map(Into::into));
    let read_controls = move || {
        if let Some(section) = section.get_untracked() {
            state.draft.read_controls(&section);
        }
    };
    let cancelling = CancelState::new(sender);
    let comment = textarea_html(
        state
            .draft
            .initial
            .read_value()
            .text(&value_control(COMMENT)),
    );
    let extras = prompt::ways_to_go_on(&question.asked, state.draft);
    let schema = StoredValue::new(question.asked.form.schema);
    let fault = Memo::new(move |_| {
        let draft = state.draft.values.read();
        edit_fault(&state.review.read_value(), draft.all(CONTENT).first()?)
    });
    let has_edits = Signal::derive(move || !state.draft.values.read().all(CONTENT).is_empty());
    let has_later_comments = move || approver.has_later_comments(&state.draft.values.read());
    let may_accept = move || approver.may_approve(has_edits.get() || has_later_comments());
    let accept_label = move || {
        if has_edits.get() {
            "Accept with edits"
        } else if has_later_comments() {
            "Send comments"
        } else {
            "Accept"
        }
    };

    let decide = move |option: usize, event: MouseEvent| {
        let is_barred = option == ACCEPT && !untrack(may_accept);
        if is_barred || dom::is_repeat_click(&event) || untrack(|| sender.is_busy()) {
            return;
        } else if option == ACCEPT && !state.has_been_shown.get_untracked() {
            return sender.progress.set(Progress::Failed(NOT_SHOWN.into()));
        }
        if option == ACCEPT
            && let Some(fault) = fault.get_untracked()
            && window().confirm_with_message(&format!("{fault} Accept it anyway?")) != Ok(true)
        {
            return;
        }
        read_controls();
        state
            .draft
            .save_typed(&value_control(VERDICT), &[option.to_string()]);
        let mut draft = state.draft.values.get_untracked();
        if option == REJECT {
            draft = prompt::without_extra(draft);
        } else {
            draft = untrack(|| approver.without_sent_comments(draft));
        }
        match draft.check(&schema.read_value()) {
            Ok(mut reply) => {
                reply.runtime_errors = state.runtime_errors.get_untracked();
                reply.preview_limits = state.preview_limits.get_untracked();
                sender.submit(reply, draft.all(CONTENT).first().cloned());
            }
            Err(issues) => sender.progress.set(Progress::Failed(
                issues.into_iter().map(|issue| issue.message).collect(),
            )),
        }
    };
    let comments = Memo::new(move |_| state.draft.values.read().named_comments());
    let listed = move |(name, comment): (String, LineComment)| {
        let place = comment_place(&comment);
        let label = format!("Remove the comment on {place}");
        let remove = move |_| state.draft.set(&name, &[]);
        view! {
            <li>
                <span dir="auto"><b>{place}</b> " " {printable(&comment.text)}</span>
                <button type="button" class="text-button" aria-label=label on:click=remove>
                    "Remove"
                </button>
            </li>
        }
    };
    let errors = move || {
        let errors = state.runtime_errors.read().len() as u64;
        let known_limits = state.review.read_value().preview_limits.len();
        let limits = (known_limits + state.preview_limits.read().len()) as u64;
        let mut sentences = Vec::new();
        if errors > 0 {
            let errors = pluralize(errors, "error", "errors");
            sentences.push(format!("It threw {errors}, which the agent is told."));
        }
        if limits > 0 {
            let limits = pluralize(limits, "limit", "limits");
            sentences.push(format!("The preview has {limits}, listed under it."));
        }
        (!sentences.is_empty()).then(|| sentences.join(" "))
    };
    view! {
        <section
            class="verdict"
            aria-label="Verdict"
            data-draft-key=state.draft.storage_key()
            node_ref=section
            on:input=move |_| read_controls()
        >
            <details class="remark" hidden=move || comments.read().is_empty()>
                <summary>
                    {move || {
                        pluralize(
                            comments.read().len() as u64,
                            "line comment goes",
                            "line comments go",
                        ) + " with your verdict"
                    }}
                </summary>
                <ul>{move || comments.get().into_iter().map(listed).collect_view()}</ul>
            </details>
            <p class="field__help" role="status">{errors}</p>
            <div class="verdict__warnings" role="status">
                {move || {
                    let warnings = warnings(state).into_iter().chain(fault.get());
                    warnings.map(|words| view! { <p class="warning">{words}</p> }).collect_view()
                }}
            </div>
            {extras}
            {draft_notices(sender)}
            {approver.notice(has_edits)}
            {sender.failure()}
            <div class="verdict__row" hidden=move || cancelling.is_open()>
                <textarea
                    class="input"
                    rows="1"
                    dir="auto"
                    aria-label="Comment"
                    placeholder="Comment (optional)"
                    name=value_control(COMMENT)
                    inner_html=comment
                ></textarea>
                <div class="actions" aria-busy=move || sender.is_busy().to_string()>
                    <button
                        type="button"
                        class="button button--primary"
                        aria-disabled=move || (!may_accept()).then_some("true")
                        data-decides=""
                        data-not-yet=move || (!state.has_been_shown.get()).then_some(NOT_SHOWN)
                        on:click=move |event| decide(ACCEPT, event)
                    >
                        {accept_label}
                    </button>
                    <button
                        type="button"
                        class="button button--danger"
                        data-decides=""
                        on:click=move |event| decide(REJECT, event)
                    >
                        "Reject"
                    </button>
                    <CancelButton cancelling />
                </div>
            </div>
            <CancelPanel cancelling />
        </section>
    }
}

/// What the person must know before they accept.
fn warnings(state: ReviewState) -> Vec<String> {
    let review = state.review.read_value();
    let stale = state.stale.read();
    let mut warnings = Vec::new();
    if review.base_is_not_utf8 {
        warnings.push("The file on disk is not UTF-8. Accepting rewrites it as UTF-8.".into());
    }
    let Some(changes) = &review.changes else {
        if !stale.is_empty() {
            let words = "The file has changed on disk since this was asked. Accepting will leave \
                it alone, and save this version as a copy.";
            warnings.push(words.into());
        }
        return warnings;
    };
    if changes.left_out > 0 {
        let files = pluralize(changes.left_out, "file is", "files are");
        warnings.push(format!(
            "{files} not shown, and not covered by your verdict."
        ));
    }
    if !stale.is_empty() {
        let mut paths = printable(&stale[..stale.len().min(MAX_NAMED_PATHS)].join(", "));
        if stale.len() > MAX_NAMED_PATHS {
            paths += &format!(" and {} more", stale.len() - MAX_NAMED_PATHS);
        }
        warnings.push(format!(
            "Changed since this snapshot, so not covered by your verdict: {paths}."
        ));
    }
    warnings
}
