//! The pane inside somebody else's page: as components for a Leptos host, and in an iframe for any
//! other.

use std::time::Duration;

use ask_user_shared::{Question, QuestionId, Route, SessionId, Timestamp};
use serde_json::{Value, json};

use super::blocker::{self, Blocker};
use super::centre::Centre;
use crate::connection::ConnectionState;
use crate::loading::{self, OpenNext};
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::single_flight::SingleFlight;

/// Long enough for a click that was aimed at a form to land on its outcome, and not on the next
/// question.
const NEXT_QUESTION_DELAY: Duration = Duration::from_millis(1_500);

#[derive(Clone, Copy)]
struct Questions {
    pane: Pane,
    /// The session that was last read, and its question to show: the one that blocks it, or else
    /// the oldest that waits without blocking.
    state: RwSignal<Option<(SessionId, Option<Question>)>>,
    on_open: Option<Callback<QuestionId>>,
}

impl Questions {
    fn pending(self) -> Option<Question> {
        self.state.get()?.1
    }

    fn blocking(self) -> Option<Question> {
        self.pending()
            .filter(|question| question.asked.parent_session_id.is_none())
    }

    /// Opens the pending question, unless the person has left `shown` meanwhile.
    fn replace(self, shown: &Route) {
        if let Some(next) = untrack(|| self.pending())
            && self.pane.route.get_untracked() == *shown
        {
            self.pane.show(Route::Question(next.id().clone()), false);
        }
    }

    async fn reread(self, session: Signal<SessionId>) {
        let pane = self.pane;
        if !pane.viewer.is_known() {
            let Ok(team) = pane.connection.observe(pane.api.team().await) else {
                return;
            };
            pane.viewer.set(team.you, !team.people.is_empty());
        }
        let id = session.get_untracked();
        let Ok(waiting) = pane.connection.observe(pane.api.pending_in(&id).await) else {
            return;
        };
        let is_open_here = |route: Route| {
            waiting
                .iter()
                .any(|question| route == Route::Question(question.id().clone()))
        };
        let is_answering = is_open_here(pane.route.get_untracked());
        let pending = waiting
            .into_iter()
            .min_by_key(|question| question.asked.parent_session_id.is_some());
        let latest = Some((id.clone(), pending.clone()));
        let before = self.state.get_untracked();
        if before == latest {
            return;
        }
        let next = pending.map(|question| Route::Question(question.id().clone()));
        if before.is_none_or(|(session, _)| session != id) {
            pane.show(next.unwrap_or(Route::Inbox), false);
        } else if let Some(next) = next.filter(|_| !is_answering) {
            // Without a next question, the last one's outcome stays visible.
            let route = pane.route.get_untracked();
            let shows_own_outcome = loading::shows_own_outcome(
                &pane.content.read_untracked(),
                &pane.attempts.read_value(),
            );
            match loading::when_to_open_next(&route, shows_own_outcome) {
                OpenNext::Now => pane.show(next, false),
                OpenNext::Soon => set_timeout(move || self.replace(&route), NEXT_QUESTION_DELAY),
                OpenNext::Never => {}
            }
        }
        self.state.set(latest);
    }
}

/// Follows one session's questions for everything below it. Put one in the application's shell, for
/// the page's whole life, and link the stylesheet that the plugin's manifest names.
#[component]
pub fn QuestionsProvider(
    /// Where the host nests the plugin's router, such as `/ask`.
    #[prop(into)]
    base_path: String,
    /// The conversation that the page shows.
    #[prop(into)]
    session: Signal<SessionId>,
    /// Called when the person presses Open in the blocker. Bring the [`QuestionsPane`] into view.
    #[prop(optional, into)]
    on_open: Option<Callback<QuestionId>>,
    /// The host's page.
    children: Children,
) -> impl IntoView {
    let rereads = Trigger::new();
    let loader = SingleFlight::default();
    let pane = Pane::embedded(base_path.trim_end_matches('/').into(), rereads);
    let questions = Questions {
        pane,
        state: RwSignal::default(),
        on_open,
    };
    provide_context(questions);
    effect(move || {
        pane.now
            .set(Timestamp::from_millis(js_sys::Date::now() as i64));
        untrack(|| pane.start());
    });
    effect(move || {
        rereads.track();
        session.track();
        loader.run(async move || questions.reread(session).await);
    });
    children()
}

/// The question that blocks the session, if one does. Outside a [`QuestionsProvider`] there is
/// never one.
pub fn use_pending_question() -> Signal<Option<QuestionId>> {
    let questions = use_context::<Questions>();
    Memo::new(move |_| Some(questions?.blocking()?.id().clone())).into()
}

/// The session's pending question with its form, and afterwards its outcome. It needs a
/// [`QuestionsProvider`].
#[component]
pub fn QuestionsPane() -> impl IntoView {
    use_context().map(|Questions { pane, .. }| {
        view! { <div class="ask-user"><div class="embedded"><Centre pane /></div></div> }
    })
}

/// "Answer the question to continue", with Open and Cancel, while a question is pending. Put it
/// above the host's composer. It needs a [`QuestionsProvider`].
#[component]
pub fn ComposerBlocker() -> impl IntoView {
    use_context().map(|questions: Questions| {
        let Questions { pane, on_open, .. } = questions;
        view! {
            <div class="ask-user">
                <For
                    each=move || questions.blocking()
                    key=move |question| blocker::key(pane, question)
                    let:question
                >
                    <Blocker pane question on_open />
                </For>
            </div>
        }
    })
}

/// The page in an iframe.
#[component]
pub(super) fn Framed(
    base_path: String,
    session: SessionId,
    frame_origins: Vec<String>,
    person: String,
    has_team: bool,
) -> AnyView {
    let page = move || {
        set_viewer(person, has_team);
        post_state_to_parent(frame_origins);
        view! { <main>{QuestionsPane().into_any()}</main> }
    };
    let props = QuestionsProviderProps::builder()
        .base_path(base_path)
        .session(Signal::stored(session))
        .children(Box::new(page))
        .build();
    QuestionsProvider(props).into_any()
}

fn set_viewer(person: String, has_team: bool) {
    if let Some(Questions { pane, .. }) = use_context() {
        pane.viewer.set(person, has_team);
    }
}

fn post_state_to_parent(origins: Vec<String>) {
    let Some(questions) = use_context::<Questions>() else {
        return;
    };
    let is_signed_out =
        Memo::new(move |_| questions.pane.connection.state.get() == ConnectionState::SignedOut);
    effect(move || {
        let Some((session, pending)) = questions.state.get() else {
            return;
        };
        if is_signed_out.get() {
            return post_signed_out(&session, &origins);
        }
        let state = json!({
            "type": "ask-user:state",
            "sessionId": session,
            "blocked": questions.blocking().is_some(),
            "questionId": pending.as_ref().map(Question::id),
        });
        post_to_parent(&state, &origins);
    });
}

/// Tells the host that the frame cannot say whether the session is blocked.
pub(super) fn post_signed_out(session: &SessionId, origins: &[String]) {
    post_to_parent(
        &json!({"type": "ask-user:signed-out", "sessionId": session}),
        origins,
    );
}

/// The browser drops each message that names another origin than the parent's.
fn post_to_parent(message: &Value, origins: &[String]) {
    let (Ok(Some(parent)), Ok(message)) =
        (window().parent(), js_sys::JSON::parse(&message.to_string()))
    else {
        return;
    };
    for origin in origins.iter().map(String::as_str).chain(["/"]) {
        let _ = parent.post_message(&message, origin);
    }
}
