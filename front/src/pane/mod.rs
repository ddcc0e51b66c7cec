//! The state that the whole pane shares, and how it is kept current.

use std::time::Duration;

use ask_user_shared::{
    ErrorCode, Identity, Outcome, Question, QuestionId, QuestionSummary, Route, SessionPage,
    Status, Timestamp,
};
use leptos::prelude::*;

use crate::boot::{Content, Inbox, Workspace};
use crate::browser::api::{Api, Failure};
use crate::browser::live::{self, News};
use crate::browser::{alerts, dom, storage};
use crate::draft::sync::{DraftKey, DraftSync};
use crate::draft::{local, typed_part};
use crate::settings::Setting;
use crate::single_flight::Load;
use crate::uploads::Uploads;
use crate::{keys, words};

const CLOCK_TICK: Duration = Duration::from_secs(5);
const INBOX_PAGE_SIZE: usize = 100;
const VISITED_PAGES: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Connection {
    Live,
    Offline,
    SignedOut,
}

#[derive(Clone, Copy)]
pub(crate) struct Pane {
    base_path: StoredValue<String>,
    is_hosted: bool,
    /// Who is signed in. Inside a host's Leptos page this is not known, and is empty.
    pub person: StoredValue<String>,
    /// Inside a host's page, which owns the address and has no inbox, this fires in place of reading one.
    pub embedded: Option<Trigger>,
    pub route: RwSignal<Route>,
    pub inbox: RwSignal<Inbox>,
    pub recent: RwSignal<SessionPage>,
    /// Where the page of recent sessions starts, if not at the latest.
    pub recent_after: RwSignal<Option<String>>,
    pub content: RwSignal<Content>,
    pub connection: RwSignal<Connection>,
    /// The server's clock.
    pub now: RwSignal<Timestamp>,
    /// Whether `content` is still that of the route before.
    pub is_loading: RwSignal<bool>,
    /// The latest arrival, for a screen reader to announce.
    pub arrival: RwSignal<Option<QuestionSummary>>,
    /// All that this tab has tried to send. A reply can be lost though its command was saved.
    pub attempts: StoredValue<Vec<(QuestionId, Outcome)>>,
    /// A question whose answer failed to send after the person had moved on.
    pub unconfirmed: RwSignal<Option<QuestionSummary>>,
    /// What should get the focus in the content that is loading, if the person asked for that content.
    pub focus_next: StoredValue<Option<&'static str>>,
    /// What was on show before, so that Back reaches a draft while the server is away.
    visited: StoredValue<Vec<Content>>,
    pub drafts: DraftSync,
    pub uploads: Uploads,
    /// Whether the stream has told of a new question since the inbox was last read.
    has_news: StoredValue<bool>,
    recent_load: Load,
    inbox_load: Load,
    content_load: Load,
}

impl Pane {
    pub fn new(base_path: String, now: Timestamp, route: Route, workspace: Workspace) -> Self {
        let Workspace {
            inbox,
            recent,
            content,
            is_hosted,
            person,
            draft,
        } = workspace;
        let base_path = StoredValue::new(base_path);
        let drafts = DraftSync::new(
            base_path,
            content.pending_id().map(|id| (id.clone(), draft)),
        );
        Self {
            base_path,
            is_hosted,
            person: StoredValue::new(person),
            embedded: None,
            route: RwSignal::new(route),
            inbox: RwSignal::new(inbox),
            content: RwSignal::new(content),
            connection: RwSignal::new(Connection::Live),
            now: RwSignal::new(now),
            is_loading: RwSignal::default(),
            arrival: RwSignal::default(),
            attempts: StoredValue::default(),
            unconfirmed: RwSignal::default(),
            visited: StoredValue::default(),
            focus_next: StoredValue::default(),
            recent: RwSignal::new(recent),
            recent_after: RwSignal::default(),
            drafts,
            uploads: Uploads::default(),
            has_news: StoredValue::default(),
            recent_load: Load::default(),
            inbox_load: Load::default(),
            content_load: Load::default(),
        }
    }

    pub fn embedded(base_path: String, rereads: Trigger) -> Self {
        let empty = Workspace {
            person: String::new(),
            is_hosted: true,
            inbox: Inbox::new(Vec::new(), 0, None),
            recent: SessionPage::default(),
            content: Content::Inbox,
            draft: Default::default(),
        };
        Self {
            embedded: Some(rereads),
            ..Self::new(base_path, Timestamp::EPOCH, Route::Inbox, empty)
        }
    }

    pub fn api(self) -> Api {
        Api {
            base_path: self.base_path.get_value(),
        }
    }

    pub fn href(self, route: &Route) -> String {
        self.base_path.with_value(|base_path| route.href(base_path))
    }

    /// Starts to follow the server, the clock and the browser's history.
    pub fn go_live(self) {
        local::discard_old();
        keys::watch();
        let skew = self.now.get_untracked().millis() - js_sys::Date::now() as i64;
        set_interval(
            move || self.tick(Timestamp::from_millis(js_sys::Date::now() as i64 + skew)),
            CLOCK_TICK,
        );
        if self.embedded.is_none() {
            dom::listen(&window(), "popstate", move |_| {
                self.show(dom::current_route(&self.base_path.get_value()), true)
            });
        }
        dom::listen(&window(), "focus", move |_| self.reread());
        dom::listen(&window(), "pagehide", move |_| {
            self.drafts.send_before_leaving()
        });
        // A phone ends a hidden page without another event.
        dom::listen(&document(), "visibilitychange", move |_| {
            if document().hidden() {
                self.drafts.send_before_leaving();
            }
        });
        live::follow(self.api().url("questions/events"), move |news| {
            self.hear(news)
        });
        self.reread();
    }

    fn tick(self, now: Timestamp) {
        self.now.set(now);
        // One request can fail while the stream stays up, and then no reconnect would end the notice.
        if self.connection.get_untracked() == Connection::Offline {
            self.reread();
        }
    }

    fn hear(self, news: News) {
        match news {
            News::Reread => self.reread(),
            News::Lost => self.connection.set(Connection::Offline),
            News::Changed(change) => {
                self.has_news
                    .update_value(|has_news| *has_news |= change.status == Some(Status::Ready));
                self.reread_inbox();
                self.reread_recent();
                let is_shown = match self.route.get_untracked() {
                    Route::Question(id) => change.question_id == Some(id),
                    Route::Session(id) => change.session_id == id,
                    _ => false,
                };
                if is_shown {
                    self.reread_content();
                }
            }
        }
    }

    /// Goes where the person asked to go.
    pub fn navigate(self, route: Route) {
        if route != self.route.get_untracked() && self.embedded.is_none() {
            dom::push_address(&self.href(&route));
        }
        self.show(route, true);
    }

    /// Goes to a page in order to type in its text box.
    pub fn navigate_and_focus(self, route: Route, selector: &'static str) {
        self.navigate(route);
        if self.is_loading.get_untracked() {
            self.focus_next.set_value(Some(selector));
            keys::start_typing_ahead();
        } else {
            dom::focus(selector);
        }
    }

    /// Like `navigate`, but Back skips it: for each letter of a search.
    pub fn refine(self, route: Route) {
        dom::replace_address(&self.href(&route));
        self.show(route, false);
    }

    pub fn show(self, route: Route, should_focus: bool) {
        let is_another_search = matches!(
            (&route, &*self.route.read_untracked()),
            (Route::History(_), Route::History(_))
        );
        if is_another_search {
            self.route.set(route);
        } else if route != self.route.get_untracked() {
            self.focus_next
                .set_value(should_focus.then_some(".shell__content h1"));
            self.visited.update_value(|visited| {
                visited.insert(0, self.content.get_untracked());
                visited.truncate(VISITED_PAGES);
            });
            self.is_loading.set(true);
            self.route.set(route);
        }
        self.reread_content();
    }

    pub fn reread(self) {
        self.reread_inbox();
        self.reread_recent();
        self.reread_content();
        self.drafts.reread.notify();
        self.drafts.send_unsynced();
    }

    pub fn show_recent(self, after: Option<String>) {
        self.recent_after.set(after);
        self.reread_recent();
    }

    fn reread_recent(self) {
        if self.embedded.is_some() {
            return;
        }
        self.recent_load.run(async move || {
            if let Ok(recent) = self.api().recent(self.recent_after.get_untracked()).await {
                self.recent.set(recent);
            }
        });
    }

    fn reread_inbox(self) {
        if let Some(rereads) = self.embedded {
            return rereads.notify();
        }
        self.inbox_load.run(async move || {
            let has_news = self.has_news.try_update_value(std::mem::take) == Some(true);
            let Ok(inbox) = self.noting_connection(self.api().inbox(INBOX_PAGE_SIZE).await) else {
                return;
            };
            let before = self.inbox.get_untracked();
            let is_known = |id: &QuestionId| {
                before
                    .questions
                    .iter()
                    .any(|known| known.question_id == *id)
            };
            // In a list that is cut short, a row may be new only to the list, and an arrival is beyond its end.
            let mut arrival = inbox
                .questions
                .iter()
                .find(|row| before.next.is_none() && !is_known(&row.question_id))
                .cloned();
            let is_beyond =
                arrival.is_none() && has_news && (before.next.is_some() || inbox.next.is_some());
            self.inbox.set(inbox);
            if is_beyond {
                arrival = self
                    .api()
                    .newest_pending()
                    .await
                    .ok()
                    .and_then(|mut newest| newest.questions.pop());
            }
            if let Some(arrival) = arrival {
                // The count is read after the rows, so the earlier one may already include this arrival.
                self.welcome(arrival, before.questions.is_empty());
            }
        });
    }

    fn welcome(self, arrival: QuestionSummary, was_empty: bool) {
        let id = arrival.question_id.as_str();
        let route = Route::Question(arrival.question_id.clone());
        if Setting::Notifications.is_on() && document().has_focus() != Ok(true) {
            let heading = format!("{} asks", words::asker(&arrival.asker));
            let route = route.clone();
            alerts::notify(id, &heading, &words::shown(&arrival.title), move || {
                self.navigate(route.clone())
            });
        }
        if Setting::Sound.is_on() {
            alerts::chime_once(id);
        }
        self.arrival.set(Some(arrival));
        if was_empty && self.route.get_untracked() == Route::Inbox {
            dom::push_address(&self.href(&route));
            self.show(route, false);
        }
    }

    fn reread_content(self) {
        self.content_load.run(async move || {
            let route = self.route.get_untracked();
            let content = match self.fetch(&route).await {
                Ok(content) => content,
                Err(Failure::Refused(error))
                    if matches!(
                        error.code,
                        ErrorCode::QuestionNotFound | ErrorCode::Unauthorized
                    ) =>
                {
                    Content::Missing
                }
                Err(_) => self.last_seen(&route).unwrap_or(Content::Unreachable),
            };
            if self.route.get_untracked() == route {
                if self.is_unasked_change(&content) {
                    keys::note_unasked_change();
                }
                self.is_loading.set(false);
                self.content.set(content);
            }
        });
    }

    /// Whether showing `next` would change the view without the person's asking. Every new view passes through here.
    fn is_unasked_change(self, next: &Content) -> bool {
        if self.is_loading.get_untracked() {
            return self.focus_next.get_value().is_none();
        }
        let shown = self.content.read_untracked();
        let is_same_view = shown.route() == next.route() && shown.pending_id() == next.pending_id();
        !is_same_view && !self.shows_own_ending(next)
    }

    /// Whether `content` is a question that this tab has answered or cancelled.
    pub fn shows_own_ending(self, content: &Content) -> bool {
        matches!(content, Content::Question(rendered) if self.has_ended(&rendered.question))
    }

    /// Whether the question ended with what this tab sent.
    pub fn has_ended(self, question: &Question) -> bool {
        let as_sent = question
            .reply()
            .map(typed_part)
            .map(Outcome::Answered)
            .or(question.outcome().cloned());
        self.attempts
            .read_value()
            .iter()
            .any(|(id, sent)| id == question.id() && Some(sent) == as_sent.as_ref())
    }

    /// Whether `name` is the person who is signed in.
    pub fn is_me(self, name: &str) -> bool {
        *self.person.read_value() == name
    }

    /// Whether a named person is signed in, rather than the operator.
    pub fn is_on_team(self) -> bool {
        !self.is_me("") && !self.is_me(Identity::OPERATOR)
    }

    fn last_seen(self, route: &Route) -> Option<Content> {
        let shown = self.content.read_untracked();
        let visited = self.visited.read_value();
        std::iter::once(&*shown)
            .chain(visited.iter())
            .find(|content| content.route().as_ref() == Some(route))
            .cloned()
    }

    async fn fetch(self, route: &Route) -> Result<Content, Failure> {
        let api = self.api();
        Ok(match route {
            Route::Inbox | Route::SignIn(_) | Route::Embed(_) => Content::Inbox,
            Route::Question(id) => {
                let rendered = self.noting_connection(api.question(id).await)?;
                if self.is_loading.get_untracked() && rendered.question.settlement.is_none() {
                    self.drafts
                        .prefetch(&DraftKey::of(&rendered.question))
                        .await;
                }
                Content::Question(Box::new(rendered))
            }
            Route::Session(id) => Content::Session(Box::new(
                self.noting_connection(api.timeline(id, None).await)?,
            )),
            Route::History(search) => Content::History(
                search.clone(),
                self.noting_connection(api.history(search).await)?,
            ),
            Route::Unknown => Content::Missing,
        })
    }

    /// Every reply shows how things stand with the server.
    pub fn noting_connection<T>(self, result: Result<T, Failure>) -> Result<T, Failure> {
        // A cookie without its CSRF token can read but not answer.
        let can_write = self.is_hosted
            || self
                .base_path
                .with_value(|base_path| storage::csrf_token(base_path).is_some());
        self.connection.set(match &result {
            Err(Failure::Unreachable) => Connection::Offline,
            Ok(_) | Err(Failure::Refused(_)) if can_write => Connection::Live,
            _ => Connection::SignedOut,
        });
        result
    }
}
