//! A review: its tabs, what they show, and the verdict.

mod change_set;
mod comments;
mod earlier;
mod editor;
mod frame;
mod keyboard;
mod navigation;
mod pages;
mod passages;
mod places;
mod selection;
mod sheet;
mod verdict_bar;

use ask_user_shared::{
    ChangeSummary, EarlierReview, Question, QuestionId, Review, ReviewKind, Tab,
};

use super::approver::Approver;
use super::question::LiveQuestion;
use super::sender::Sender;
use crate::draft::CONTENT;
use crate::draft::open::OpenDraft;
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::review::{tab_label, tabs, version_notice};
use crate::words::{pluralize, printable};

/// As many digits of a commit's hash as git shows.
const SHORT_HASH_LENGTH: usize = 7;

/// What the parts of one review share. Its controls come and go with the tabs, so here the draft
/// owns the values.
#[derive(Clone, Copy)]
struct ReviewState {
    pane: Pane,
    id: StoredValue<QuestionId>,
    review: StoredValue<Review>,
    /// Whether it is a plan that was relayed from the agent's terminal.
    is_plan: bool,
    is_pending: Memo<bool>,
    tab: RwSignal<Tab>,
    /// Which of its views the Edit tab shows.
    edit_view: RwSignal<Tab>,
    /// Whether the Edits tab compares with the version before the last edit, and not the agent's.
    shows_last_edit: Memo<bool>,
    draft: OpenDraft,
    /// Nothing can be accepted before some of it has been visible.
    has_been_shown: RwSignal<bool>,
    runtime_errors: RwSignal<Vec<String>>,
    /// What a component tried that the preview cannot do.
    preview_limits: RwSignal<Vec<String>>,
    /// The files that have changed on disk since it was asked for.
    stale: Memo<Vec<String>>,
    /// What the person said in the round before, once that has been read.
    earlier: RwSignal<Option<EarlierReview>>,
}

#[component]
pub(super) fn ReviewView(
    pane: Pane,
    live: LiveQuestion,
    review: Review,
    sender: Sender,
    approver: Approver,
) -> AnyView {
    let question = live.question;
    let kind = review.kind;
    let facts = facts(&question.read_untracked(), &review);
    let earlier = review.previous.clone();
    let review = StoredValue::new(review);
    let tabs = Memo::new(move |_| tabs(&question.read(), &review.read_value()));
    let first_tab = move || {
        tabs.read_untracked()
            .first()
            .copied()
            .unwrap_or(Tab::Source)
    };
    let has_several_edits = move || live.is_pending() && question.read().revision() > 1;
    let wants_all_edits = RwSignal::new(false);
    let state = ReviewState {
        pane,
        id: StoredValue::new(question.read_untracked().id().clone()),
        review,
        is_plan: question.read_untracked().asked.prompt.is_some(),
        is_pending: Memo::new(move |_| question.read().settlement.is_none()),
        tab: RwSignal::new(first_tab()),
        edit_view: RwSignal::new(Tab::Edit),
        shows_last_edit: Memo::new(move |_| has_several_edits() && !wants_all_edits.get()),
        draft: sender.draft,
        has_been_shown: RwSignal::default(),
        runtime_errors: RwSignal::default(),
        preview_limits: RwSignal::default(),
        stale: live.stale,
        earlier: RwSignal::default(),
    };
    // Once edits are sent, they are what the review is about.
    effect(move || {
        let is_gone = !tabs.read().contains(&state.tab.get_untracked());
        if is_gone || first_tab() == Tab::Final {
            state.tab.set(first_tab());
        }
    });
    // Shows what a restored version takes out of the colleague's.
    Effect::new(move |has_run: Option<()>| {
        state.draft.content_restored.track();
        if has_run.is_some() {
            state.edit_view.set(Tab::Edits);
            state.tab.set(Tab::Edit);
        }
    });
    let is_own_answer = move || {
        let question = question.read();
        question
            .settlement
            .as_ref()
            .and_then(|settlement| settlement.by.as_deref())
            .is_some_and(|by| pane.is_me(by) && question.revision() == 0)
    };
    let tab_button = move |tab: Tab| {
        view! {
            <button
                type="button"
                aria-pressed=move || (state.tab.get() == tab).to_string()
                on:click=move |_| state.tab.set(tab)
            >
                {move || tab_label(tab, is_own_answer())}
            </button>
        }
    };
    let body = move |tab| match tab {
        Tab::Preview => ().erase(),
        Tab::Edit => editor::view(state),
        tab if kind == ReviewKind::Changes => change_set::view(state, tab),
        tab => pages::view(state, tab, false),
    };
    // Once it has been opened, the frame is only hidden, so that it keeps what was typed in it.
    let is_on_preview = Memo::new(move |_| state.tab.get() == Tab::Preview);
    let has_frame = Memo::new(move |before| before == Some(&true) || is_on_preview.get());
    let frame = move || has_frame.get().then(|| frame::view(state, false));
    let version_notice = Memo::new(move |_| {
        let has_draft = !state.draft.values.read().all(CONTENT).is_empty();
        let shows_last_edit = state.shows_last_edit.get();
        version_notice(
            &question.read(),
            state.tab.get(),
            has_draft,
            shows_last_edit,
        )
    });
    let edits_choice = move || {
        (has_several_edits() && state.tab.get() == Tab::Edits)
            .then(|| edits_choice(wants_all_edits))
    };
    let url = pane.api.review_url(&state.id.read_value(), "content");
    let file_name = match kind {
        ReviewKind::Changes => Some("changes.patch".into()),
        _ => review
            .read_value()
            .file_path
            .rsplit('/')
            .next()
            .map(String::from),
    };
    view! {
        {earlier.map(|id| earlier::view(state, id))}
        <section class="review" aria-label="Content">
            <p class="meta"><bdi>{facts}</bdi> <a href=url download=file_name>"Download"</a></p>
            <div class="tabs" role="group" aria-label="View" hidden=move || tabs.read().len() == 1>
                <For each=move || tabs.get() key=|tab| *tab children=tab_button />
            </div>
            {move || {
                version_notice
                    .get()
                    .map(|words| view! { <p class="review__notice">{words}</p> })
            }}
            {edits_choice}
            <For each=move || [state.tab.get()] key=|tab| *tab children=body />
            <div hidden=move || !is_on_preview.get()>{frame}</div>
        </section>
        {move || {
            state
                .is_pending
                .get()
                .then(|| verdict_bar::view(state, question.get_untracked(), sender, approver))
        }}
    }
}

fn edits_choice(wants_all: RwSignal<bool>) -> AnyView {
    let choice = move |label: &'static str, is_all: bool| {
        view! {
            <button
                type="button"
                aria-pressed=move || (wants_all.get() == is_all).to_string()
                on:click=move |_| wants_all.set(is_all)
            >
                {label}
            </button>
        }
    };
    view! {
        <div class="review__tools">
            <div class="segments" role="group" aria-label="Edits to show">
                {choice("Last edit", false)}
                {choice("All edits", true)}
            </div>
        </div>
    }
}

fn facts(question: &Question, review: &Review) -> String {
    if let Some(changes) = &review.changes {
        return change_facts(changes);
    }
    let lines = pluralize(review.lines, "line", "lines");
    if question.asked.prompt.is_some() {
        return format!("Plan · {lines}");
    }
    let effect = match review.base_hash {
        None => "new file",
        Some(_) if review.is_unchanged => "as it is on disk",
        Some(_) => "replaces the file",
    };
    let path = printable(&question.full_path(&review.file_path));
    format!("{path} · {effect} · {lines}")
}

fn change_facts(changes: &ChangeSummary) -> String {
    let files = match changes.is_staged {
        true => pluralize(changes.files, "staged file", "staged files"),
        false => pluralize(changes.files, "file", "files"),
    };
    let commit: String = changes
        .base_commit
        .chars()
        .take(SHORT_HASH_LENGTH)
        .collect();
    printable(&format!(
        "{files} · +{} −{} · against {} ({commit})",
        changes.added, changes.removed, changes.base
    ))
}
