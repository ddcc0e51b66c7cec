//! The state that the whole pane shares, and how it is kept current.

use std::time::Duration;

use ask_user_shared::{ErrorCode, Outcome, QuestionId, QuestionSummary, Timestamp};
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::boot::Inbox;
use crate::browser::api::{Api, Failure};
use crate::browser::live::{self, News};
use crate::browser::{dom, storage};
use crate::{Content, Route, SESSION_PAGE_SIZE};

const CLOCK_TICK: Duration = Duration::from_secs(5);
const INBOX_PAGE_SIZE: usize = 100;
const VISITED_PAGES: usize = 20;

/// The most that the server lists at once.
pub(crate) const LONGEST_LIST: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Connection {
    Live,
    Offline,
    SignedOut,
}

#[derive(Clone, Copy)]
pub(crate) struct Pane {
    base_path: StoredValue<String>,
    pub route: RwSignal<Route>,
    pub inbox: RwSignal<Inbox>,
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
    /// Whether the person asked for the content that is loading, so that it should get the focus.
    pub should_focus: StoredValue<bool>,
    /// What was on show before, so that Back reaches a draft while the server is away.
    visited: StoredValue<Vec<Content>>,
    inbox_limit: StoredValue<usize>,
    session_limit: StoredValue<usize>,
    inbox_load: Load,
    content_load: Load,
}

impl Pane {
    pub fn new(base_path: String, now: Timestamp, route: Route, inbox: Inbox, content: Content) -> Self {
        Self {
            base_path: StoredValue::new(base_path),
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
            should_focus: StoredValue::default(),
            inbox_limit: StoredValue::new(INBOX_PAGE_SIZE),
            session_limit: StoredValue::new(SESSION_PAGE_SIZE),
            inbox_load: Load::default(),
            content_load: Load::default(),
        }
    }

    pub fn api(self) -> Api {
        Api { base_path: self.base_path.get_value() }
    }

    pub fn href(self, route: &Route) -> String {
        self.base_path.with_value(|base_path| route.href(base_path))
    }

    /// Starts to follow the server, the clock and the browser's history.
    pub fn go_live(self) {
        storage::discard_old_drafts();
        let skew = self.now.get_untracked().millis() - js_sys::Date::now() as i64;
        set_interval(
            move || self.tick(Timestamp::from_millis(js_sys::Date::now() as i64 + skew)),
            CLOCK_TICK,
        );
        dom::listen(&window(), "popstate", move |_| {
            self.show(dom::current_route(&self.base_path.get_value()), true)
        });
        dom::listen(&window(), "focus", move |_| self.reread());
        live::follow(self.api().url("questions/events"), move |news| self.hear(news));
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
                self.reread_inbox();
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
        if route != self.route.get_untracked() {
            dom::push_address(&self.href(&route));
        }
        self.show(route, true);
    }

    fn show(self, route: Route, should_focus: bool) {
        if route != self.route.get_untracked() {
            self.should_focus.set_value(should_focus);
            self.session_limit.set_value(SESSION_PAGE_SIZE);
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
        self.reread_content();
    }

    pub fn show_more_pending(self) {
        self.inbox_limit.update_value(|limit| *limit = (*limit + INBOX_PAGE_SIZE).min(LONGEST_LIST));
        self.reread_inbox();
    }

    pub fn show_earlier_questions(self) {
        self.session_limit.update_value(|limit| *limit = (*limit + SESSION_PAGE_SIZE).min(LONGEST_LIST));
        self.reread_content();
    }

    fn reread_inbox(self) {
        self.inbox_load.run(async move || {
            if let Ok(inbox) = self.noting_connection(self.api().inbox(self.inbox_limit.get_value()).await) {
                self.welcome_arrivals(&inbox);
                self.inbox.set(inbox);
            }
        });
    }

    fn welcome_arrivals(self, inbox: &Inbox) {
        let before = self.inbox.read_untracked();
        let is_known = |id: &QuestionId| before.questions.iter().any(|known| known.question_id == *id);
        // In a list that is cut short, a row may be new only to the list.
        let arrival = inbox.questions.iter().find(|row| before.next.is_none() && !is_known(&row.question_id));
        let Some(arrival) = arrival else { return };
        self.arrival.set(Some(arrival.clone()));
        if before.pending == 0 && self.route.get_untracked() == Route::Inbox {
            let route = Route::Question(arrival.question_id.clone());
            dom::push_address(&self.href(&route));
            self.show(route, false);
        }
    }

    fn reread_content(self) {
        self.content_load.run(async move || {
            let route = self.route.get_untracked();
            let content = match self.fetch(&route).await {
                Ok(content) => content,
                Err(Failure::Refused(error)) if error.code == ErrorCode::QuestionNotFound => Content::Missing,
                Err(_) => self.last_seen(&route).unwrap_or(Content::Unreachable),
            };
            if self.route.get_untracked() == route {
                self.is_loading.set(false);
                self.content.set(content);
            }
        });
    }

    fn last_seen(self, route: &Route) -> Option<Content> {
        let (shown, visited) = (self.content.read_untracked(), self.visited.read_value());
        std::iter::once(&*shown)
            .chain(visited.iter())
            .find(|content| content.route().as_ref() == Some(route))
            .cloned()
    }

    async fn fetch(self, route: &Route) -> Result<Content, Failure> {
        let api = self.api();
        Ok(match route {
            Route::Inbox | Route::SignIn(_) => Content::Inbox,
            Route::Question(id) => {
                Content::Question(Box::new(self.noting_connection(api.question(id).await)?))
            }
            Route::Session(id) => {
                let page = api.session(id, self.session_limit.get_value()).await;
                Content::Session(id.clone(), self.noting_connection(page)?)
            }
            Route::Unknown => Content::Missing,
        })
    }

    /// Every reply shows how things stand with the server.
    pub fn noting_connection<T>(self, result: Result<T, Failure>) -> Result<T, Failure> {
        // A cookie without its CSRF token can read but not answer.
        let can_write = self.base_path.with_value(|base_path| storage::csrf_token(base_path).is_some());
        self.connection.set(match &result {
            Err(Failure::Unreachable) => Connection::Offline,
            Ok(_) | Err(Failure::Refused(_)) if can_write => Connection::Live,
            _ => Connection::SignedOut,
        });
        result
    }
}

/// Keeps one request in flight, so that replies cannot overtake each other and a burst of changes costs two.
#[derive(Clone, Copy, Default)]
struct Load {
    is_running: StoredValue<bool>,
    is_wanted: StoredValue<bool>,
}

impl Load {
    fn run(self, load: impl AsyncFn() + 'static) {
        self.is_wanted.set_value(true);
        if self.is_running.get_value() {
            return;
        }
        self.is_running.set_value(true);
        spawn_local(async move {
            while self.is_wanted.get_value() {
                self.is_wanted.set_value(false);
                load().await;
            }
            self.is_running.set_value(false);
        });
    }
}
