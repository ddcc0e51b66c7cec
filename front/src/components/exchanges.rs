//! What the person asked back before a question, and what the agent replied.

use ask_user_shared::{Exchange, Route};

use super::link::Link;
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::words::{self, printable};

pub(super) fn view(pane: Pane, exchanges: Vec<Exchange>) -> Option<AnyView> {
    if exchanges.is_empty() {
        return None;
    }
    let exchange = move |exchange: Exchange| {
        let person = match exchange.by.as_deref() {
            Some(name) if pane.is_me(name) => "You asked back".into(),
            Some(name) => format!("Asked back by {}", words::person(name)),
            None => "Asked back".into(),
        };
        let title = printable(&exchange.title);
        let reply = |html| view! { <div class="markdown" dir="auto" inner_html=html></div> };
        view! {
            <div class="exchange__asked">
                <p class="meta">
                    <span>{person} " on " <Link pane to=Route::Question(exchange.question_id)>{title}</Link></span>
                </p>
                <p dir="auto">{printable(&exchange.comment)}</p>
            </div>
            {exchange.replies_html.into_iter().map(reply).collect_view()}
        }
    };
    let all = exchanges.into_iter().map(exchange).collect_view();
    Some(view! { <div class="exchange" role="group" aria-label="Earlier exchange">{all}</div> })
}
