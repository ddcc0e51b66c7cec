//! The verdict, with all that goes with it. It stays in view, and outside the frame.

use ask_user_shared::{LineComment, Question};
use leptos::ev::MouseEvent;
use leptos::html::Textarea;
use leptos::prelude::*;

use super::ReviewState;
use crate::browser::dom;
use crate::components::cancel::{CancelButton, CancelPanel};
use crate::components::sender::{Progress, Sender};
use crate::draft::{CONTENT, REASON, line_control, value_control};
use crate::words::{counted, shown};

/// The places of the verdict and the comment in a review's form.
const VERDICT: usize = 0;
const COMMENT: usize = 1;

pub(super) fn view(state: ReviewState, question: Question, sender: Sender) -> AnyView {
    let (comment, reason, is_cancelling) =
        (NodeRef::<Textarea>::new(), NodeRef::<Textarea>::new(), RwSignal::new(false));
    Effect::new(move |has_run: Option<()>| {
        state.revision.track();
        for (control, name) in [(comment, value_control(COMMENT)), (reason, REASON.into())] {
            let (Some(control), kept) = (control.get(), state.draft.read_untracked().text(&name).to_owned())
            else {
                continue;
            };
            if has_run.is_none() && !control.value().is_empty() {
                // It was typed before hydration.
                state.set_text(&name, kept + &control.value());
                control.set_value(state.draft.read_untracked().text(&name));
            } else if control.value() != kept {
                control.set_value(&kept);
            }
        }
    });
    let schema = StoredValue::new(question.asked.form.schema);
    // `option` is the verdict's place among its options.
    let decide = move |option: usize, event: MouseEvent| {
        if dom::is_repeat_click(&event) {
            return;
        } else if option == 0 && !state.has_been_shown.get_untracked() {
            return sender.progress.set(Progress::Failed("Wait until the content is on show.".into()));
        }
        state.set_text(&value_control(VERDICT), option.to_string());
        let draft = state.draft.get_untracked();
        match draft.check(&schema.read_value()) {
            Ok(mut reply) => {
                reply.runtime_errors = state.runtime_errors.get_untracked();
                sender.submit(reply, draft.all(CONTENT).first().cloned());
            }
            Err(issues) => {
                sender.progress.set(Progress::Failed(issues.into_iter().map(|issue| issue.message).collect()))
            }
        }
    };
    let comments = Memo::new(move |_| state.draft.read().line_comments());
    let listed = move |comment: LineComment| {
        let (place, name) = (comment.place(), line_control((comment.from, comment.to)));
        let label = format!("Remove the comment on {place}");
        let remove = move |_| {
            state.set(&name, &[]);
            state.revision.notify();
        };
        view! { <li><span dir="auto"><b>{place}</b> " " {shown(&comment.text)}</span> <button type="button" class="text-button" aria-label=label on:click=remove>"Remove"</button></li> }
    };
    let errors = move || {
        let count = state.runtime_errors.read().len() as u64;
        (count > 0)
            .then(|| format!("It threw {}, which the agent is told.", counted(count, "error", "errors")))
    };
    view! {
        <section class="verdict" aria-label="Verdict">
            <details class="remark" hidden=move || comments.read().is_empty()>
                <summary>{move || counted(comments.read().len() as u64, "line comment goes", "line comments go") + " with your verdict"}</summary>
                <ul>{move || comments.get().into_iter().map(listed).collect_view()}</ul>
            </details>
            <p class="field__help" role="status">{errors}</p>
            <p class="failure" hidden=move || state.is_draft_kept.get()>"This browser is not keeping your draft, so a reload would lose it."</p>
            {sender.failure()}
            <div class="verdict__row" hidden=move || is_cancelling.get()>
                <textarea
                    class="input"
                    rows="1"
                    dir="auto"
                    aria-label="Comment"
                    placeholder="Comment (optional)"
                    node_ref=comment
                    on:input=move |event| state.set_text(&value_control(COMMENT), event_target_value(&event))
                ></textarea>
                <div class="actions" aria-busy=move || sender.is_busy().to_string()>
                    <button type="button" class="button button--primary" on:click=move |event| decide(0, event)>
                        {move || if state.draft.read().all(CONTENT).is_empty() { "Accept" } else { "Accept with edits" }}
                    </button>
                    <button type="button" class="button button--danger" on:click=move |event| decide(1, event)>"Reject"</button>
                    <CancelButton sender is_open=is_cancelling />
                </div>
            </div>
            <CancelPanel sender is_open=is_cancelling reason on:input=move |event| state.set_text(REASON, event_target_value(&event)) />
        </section>
    }
    .into_any()
}
