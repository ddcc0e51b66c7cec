//! One event stream for all of a browser's tabs, because it allows only six connections to a host.
//!
//! The tab that holds a Web Lock reads the stream and tells the others. A tab that comes into view
//! takes the lock, since a phone may have frozen its holder. Where there are no locks (plain HTTP
//! off loopback), each tab has a stream while it is in view.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use ask_user_shared::Change;
use ask_user_shared::wire::PresenceChange;
use js_sys::{Object, Promise, Reflect};
use leptos::prelude::{document, set_timeout, window};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use web_sys::{BroadcastChannel, EventSource, MessageEvent};

use super::dom::listen;
use crate::json;

const RECONNECT_DELAY: Duration = Duration::from_secs(1);

/// A signed-out tab tries the stream only after this many of those delays. A host can sign a person
/// in again without the tab hearing of it.
const DELAYS_WHILE_SIGNED_OUT: u32 = 60;

/// What the stream tells the pane. Tabs pass it on as JSON, and may run different versions, so the
/// names of the variants must not change.
#[derive(Serialize, Deserialize)]
pub(crate) enum StreamEvent {
    /// Anything may have changed, the sign-in included.
    Reread,
    Changed(Change),
    Presence(PresenceChange),
    /// The stream has broken.
    Lost,
}

#[wasm_bindgen]
extern "C" {
    type LockManager;

    #[wasm_bindgen(method)]
    fn request(this: &LockManager, name: &str, options: &Object, granted: &JsValue) -> Promise;
}

struct SharedStream {
    url: String,
    on_event: Box<dyn Fn(StreamEvent)>,
    is_signed_out: Box<dyn Fn() -> bool>,
    other_tabs: Option<BroadcastChannel>,
    locks: Option<LockManager>,
    source: RefCell<Option<EventSource>>,
    is_reader: Cell<bool>,
    is_queued: Cell<bool>,
}

/// Follows the stream at `url` for as long as the page lives.
pub(crate) fn follow(
    url: String,
    is_signed_out: impl Fn() -> bool + 'static,
    on_event: impl Fn(StreamEvent) + 'static,
) {
    let locks = Reflect::get(&window().navigator(), &"locks".into())
        .ok()
        .filter(JsValue::is_object);
    let live = Rc::new(SharedStream {
        other_tabs: BroadcastChannel::new(&url).ok(),
        url,
        on_event: Box::new(on_event),
        is_signed_out: Box::new(is_signed_out),
        locks: locks.map(JsCast::unchecked_into),
        source: RefCell::default(),
        is_reader: Cell::default(),
        is_queued: Cell::default(),
    });
    if let Some(channel) = &live.other_tabs {
        let live = live.clone();
        listen(channel, "message", move |event| {
            (live.on_event)(parse_data(&event).unwrap_or(StreamEvent::Reread))
        });
    }
    live.update_reader();
    listen(&document(), "visibilitychange", move |_| {
        live.update_reader()
    });
}

/// `None` if it cannot be read, as may happen with a newer server or tab. Callers then reread.
fn parse_data<T: DeserializeOwned>(event: &web_sys::Event) -> Option<T> {
    json::parse(&event.dyn_ref::<MessageEvent>()?.data().as_string()?)
}

impl SharedStream {
    /// Decides whether this tab should read the stream.
    fn update_reader(self: &Rc<Self>) {
        match (self.locks.is_some(), !document().hidden()) {
            (false, is_in_view) => self.set_reader(is_in_view),
            // The connection may have died unnoticed while the device slept.
            (true, true) if self.is_reader.get() => self.connect(),
            (true, is_in_view) => self.request_lock(is_in_view),
        }
    }

    fn request_lock(self: &Rc<Self>, steal: bool) {
        let Some(locks) = &self.locks else { return };
        if !steal && (self.is_reader.get() || self.is_queued.replace(true)) {
            return;
        }
        let holder = self.clone();
        let former_holder = self.clone();
        let granted = Closure::once_into_js(move || {
            if !steal {
                holder.is_queued.set(false);
            }
            holder.set_reader(true);
            // Never resolves, so the lock is held until the tab closes or another steals it.
            Promise::new(&mut |_, _| {})
        });
        let stolen = Closure::<dyn FnMut(JsValue)>::once(move |_| {
            former_holder.set_reader(false);
            set_timeout(move || former_holder.request_lock(false), RECONNECT_DELAY);
        });
        let options = Object::new();
        let _ = Reflect::set(&options, &"steal".into(), &steal.into());
        let _ = locks.request(&self.url, &options, &granted).catch(&stolen);
        stolen.forget();
    }

    fn set_reader(self: &Rc<Self>, is_reader: bool) {
        self.is_reader.set(is_reader);
        self.connect();
    }

    /// Closes any stream, and opens a new one if this tab is the reader.
    fn connect(self: &Rc<Self>) {
        self.disconnect();
        if !self.is_reader.get() {
            return;
        }
        let Ok(source) = EventSource::new(&self.url) else {
            return;
        };
        let on = |name, handle: fn(&Rc<Self>, web_sys::Event)| {
            let live = self.clone();
            listen(&source, name, move |event| handle(&live, event));
        };
        on("snapshot", |live, _| live.broadcast(StreamEvent::Reread));
        for name in ["change", "activity"] {
            on(name, |live, event| {
                live.broadcast(parse_data(&event).map_or(StreamEvent::Reread, StreamEvent::Changed))
            });
        }
        on("presence", |live, event| {
            live.broadcast(parse_data(&event).map_or(StreamEvent::Reread, StreamEvent::Presence))
        });
        on("error", |live, event| {
            let Some(failed) = event.target() else { return };
            let failed: EventSource = failed.unchecked_into();
            if live.source.borrow().as_ref() == Some(&failed) {
                live.recover();
            } else {
                // After Back, WebKit reopens the page's last stream even if it has been closed since.
                failed.close();
            }
        });
        self.source.replace(Some(source));
    }

    fn disconnect(&self) {
        if let Some(source) = self.source.take() {
            source.close();
        }
    }

    /// The browser's own retry is slow, and gives up for good on an error status.
    fn recover(self: &Rc<Self>) {
        let was_refused = self
            .source
            .borrow()
            .as_ref()
            .is_some_and(|source| source.ready_state() == EventSource::CLOSED);
        self.disconnect();
        self.broadcast(if was_refused {
            StreamEvent::Reread
        } else {
            StreamEvent::Lost
        });
        self.reconnect_later(0);
    }

    fn reconnect_later(self: &Rc<Self>, delays_so_far: u32) {
        let live = self.clone();
        let retry = move || {
            if live.source.borrow().is_some() {
                return;
            }
            if (live.is_signed_out)() && delays_so_far < DELAYS_WHILE_SIGNED_OUT {
                live.reconnect_later(delays_so_far + 1);
            } else {
                live.connect();
            }
        };
        set_timeout(retry, RECONNECT_DELAY);
    }

    fn broadcast(&self, event: StreamEvent) {
        if let (Some(channel), Ok(json)) = (&self.other_tabs, serde_json::to_string(&event)) {
            let _ = channel.post_message(&json.into());
        }
        (self.on_event)(event);
    }
}
