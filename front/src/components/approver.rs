//! Whether this person's approval would count, for a question that needs several.

use ask_user_shared::{Question, RequestKind};

use super::icon::Icon;
use crate::browser::dom;
use crate::draft::{COMMENT, Draft, value_control};
use crate::markup::prelude::*;
use crate::viewer::Viewer;
use crate::words;

#[derive(Clone, Copy)]
pub(super) struct Approver {
    viewer: Viewer,
    question: Memo<Question>,
    /// The revision that the page opened with, or a later one that the person says they have read.
    seen_revision: RwSignal<u32>,
}

impl Approver {
    pub fn new(viewer: Viewer, question: Memo<Question>) -> Self {
        Self {
            viewer,
            question,
            seen_revision: RwSignal::new(question.read_untracked().revision()),
        }
    }

    pub fn has_approved(self) -> bool {
        let question = self.question.read();
        question.approved_by().contains(&self.viewer.name())
    }

    fn is_nameless(self) -> bool {
        self.viewer.is_operator() && self.question.read().approvals_needed() > 1
    }

    /// Who edited the question while it was open here, until the person has read that.
    fn unseen_editor(self) -> Option<String> {
        let question = self.question.read();
        let editor = &question.last_edit()?.by;
        let is_unseen = question.revision() > self.seen_revision.get() && !self.viewer.is(editor);
        is_unseen.then(|| editor.clone())
    }

    /// Somebody who has approved may do so again, to send an edit or a comment. It counts once.
    pub fn may_approve(self, has_more: bool) -> bool {
        !self.is_nameless() && self.unseen_editor().is_none() && (has_more || !self.has_approved())
    }

    /// Whether the person has approved, and has written a comment since.
    pub fn has_later_comments(self, draft: &Draft) -> bool {
        if !self.has_approved() {
            return false;
        }
        let draft = self.without_sent_comments(draft.clone());
        let has_text = |control: &String| !draft.text(control).trim().is_empty();
        comment_controls().iter().any(has_text) || !draft.line_comments().is_empty()
    }

    /// The agent gets the comments of every approval, so a second one must not repeat the first's.
    pub fn without_sent_comments(self, mut draft: Draft) -> Draft {
        if !self.has_approved() {
            return draft;
        }
        let question = self.question.read();
        for vote in question
            .votes
            .iter()
            .filter(|vote| self.viewer.is(&vote.by))
        {
            let sent = vote.reply.overall_comment();
            for control in comment_controls() {
                if sent
                    .iter()
                    .any(|sent| sent.trim() == draft.text(&control).trim())
                {
                    draft = draft.with(&control, &[]);
                }
            }
            for (control, comment) in draft.named_comments() {
                if vote.reply.line_comments.contains(&comment) {
                    draft = draft.with(&control, &[]);
                }
            }
        }
        draft
    }

    /// Says that the person has approved, or that they cannot. `has_edits` is whether the page
    /// shows an edit that they have not sent.
    pub fn state(self, has_edits: Signal<bool>) -> AnyView {
        let text = Memo::new(move |_| {
            let question = self.question.read();
            let given = question.approved_by().len() as u32;
            let missing = question.approvals_needed().saturating_sub(given);
            if self.is_nameless() {
                "The operator cannot approve this: it needs several named people. You can still \
                 refuse it."
                    .into()
            } else if self.has_approved() && has_edits.get() {
                format!(
                    "Your edits are not sent. You approved the version without them, which waits \
                     for {missing} more."
                )
            } else if self.has_approved() {
                format!("You approved. Waiting for {missing} more.")
            } else {
                String::new()
            }
        });
        let look = move || match (self.has_approved(), has_edits.get()) {
            (true, true) => (Icon::Note, "warning"),
            (true, false) => (Icon::Check, "good"),
            (false, _) => (Icon::Shield, "plain"),
        };
        view! {
            <p
                class="approver__state"
                data-tone=move || look().1
                hidden=move || text.read().is_empty()
            >
                {move || look().0.view()}
                {text}
            </p>
        }
    }

    /// Goes just above the buttons, and says why the first of them does nothing.
    pub fn notice(self, has_edits: Signal<bool>) -> Option<AnyView> {
        self.question.read_untracked().asked.approvals?;
        let edit = Memo::new(move |_| {
            let editor = words::person(&self.unseen_editor()?);
            let what = match self.question.read().asked.kind() {
                RequestKind::Review => "content",
                _ => "arguments",
            };
            Some(format!("{editor} changed the {what} while this was open."))
        });
        let acknowledge = move |_| {
            self.seen_revision
                .set(self.question.read_untracked().revision());
            // This button is about to be hidden, and would take the focus away with it.
            focus_notice();
        };
        // The person's own edit has replaced the button that they pressed.
        effect(move || {
            let is_new =
                self.question.read_untracked().revision() > self.seen_revision.get_untracked();
            let has_no_focus = dom::find::<web_sys::Element>(":focus").is_none();
            if is_new && has_no_focus && untrack(|| self.has_approved()) {
                focus_notice();
            }
        });
        Some(view! {
            <div class="approver" role="status">
                {self.state(has_edits)}
                <div class="warning" hidden=move || edit.read().is_none()>
                    <p>{edit}</p>
                    <div class="warning__actions">
                        <button type="button" class="text-button" on:click=acknowledge>
                            "I have read the new version"
                        </button>
                    </div>
                </div>
            </div>
        })
    }
}

/// The field after the verdict is a reason or a comment. A confirmation has only the form's comment.
fn comment_controls() -> [String; 2] {
    [value_control(1), COMMENT.into()]
}

fn focus_notice() {
    if let Some(notice) = dom::find(".approver") {
        dom::focus_in_place(&notice);
    }
}
