//! The verdict, with all that goes with it. It stays in view, and outside the frame.

use ask_user_shared::{LineComment, Question};
use leptos::ev::MouseEvent;
use leptos::html::Section;
use leptos::prelude::*;

use super::ReviewState;
use crate::browser::dom;
use crate::components::cancel::{CancelButton, CancelPanel, CancelState};
use crate::components::draft_notices::draft_notices;
use crate::components::prompt;
use crate::components::sender::{Progress, Sender};
use crate::draft::{CONTENT, line_control, value_control};
use crate::words::{pluralize, printable, textarea_html};

/// The positions of the verdict and the comment in a review's form.
const VERDICT: usize = 0;
const COMMENT: usize = 1;

/// The positions of the verdict's options.
const ACCEPT: usize = 0;
const REJECT: usize = 1;

pub(super) fn view(state: ReviewState, question: Question, sender: Sender) -> AnyView {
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
    let changes_encoding = state.review.read_value().base_is_not_utf8;
    let extras = prompt::ways_to_go_on(&question.asked, state.draft);
    let schema = StoredValue::new(question.asked.form.schema);

    let decide = move |option: usize, event: MouseEvent| {
        if dom::is_repeat_click(&event) || untrack(|| sender.is_busy()) {
            return;
        } else if option == ACCEPT && !state.has_been_shown.get_untracked() {
            return sender.progress.set(Progress::Failed(
                "Wait until the content is visible.".into(),
            ));
        }
        read_controls();
        state
            .draft
            .save_typed(&value_control(VERDICT), &[option.to_string()]);
        let mut draft = state.draft.values.get_untracked();
        if option == REJECT {
            draft = prompt::without_extra(draft);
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
    let comments = Memo::new(move |_| state.draft.values.read().line_comments());
    let listed = move |comment: LineComment| {
        let place = comment.place();
        let name = line_control((comment.from, comment.to));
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
        let count = state.runtime_errors.read().len() as u64;
        (count > 0).then(|| {
            format!(
                "It threw {}, which the agent is told.",
                pluralize(count, "error", "errors")
            )
        })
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
            {changes_encoding.then(|| {
                view! {
                    <p class="warning">
                        "The file on disk is not UTF-8. Accepting rewrites it as UTF-8."
                    </p>
                }
            })}
            {extras}
            {draft_notices(sender)}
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
                        on:click=move |event| decide(ACCEPT, event)
                    >
                        {move || {
                            if state.draft.values.read().all(CONTENT).is_empty() {
                                "Accept"
                            } else {
                                "Accept with edits"
                            }
                        }}
                    </button>
                    <button
                        type="button"
                        class="button button--danger"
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
    .into_any()
}
