//! What the person said of the last version of the same file.

use ask_user_shared::{QuestionId, Reply, Route};
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::browser::api::QuotedComment;
use crate::components::link::Link;
use crate::pane::Pane;
use crate::words::shown;

pub(super) fn view(pane: Pane, id: QuestionId) -> AnyView {
    let said = RwSignal::new(None::<(Reply, Vec<QuotedComment>)>);
    let to = Route::Question(id.clone());
    Effect::new(move || {
        let id = id.clone();
        spawn_local(async move {
            let reply = pane
                .api
                .question(&id)
                .await
                .ok()
                .and_then(|earlier| earlier.question.reply().cloned());
            said.try_set(reply.zip(pane.api.line_comments(&id).await.ok()));
        });
    });
    let words = move || {
        let (reply, comments) = said.get()?;
        let overall = reply
            .values
            .get("comment")
            .and_then(|comment| comment.as_str())
            .map(shown);
        let on_lines = comments.into_iter().map(|QuotedComment { comment, quote }| {
            view! { <div><p class="meta">{comment.place()}</p> <pre>{shown(&quote)}</pre> <p dir="auto">{shown(&comment.text)}</p></div> }
        });
        Some(
            view! { {overall.map(|comment| view! { <p dir="auto">{comment}</p> })} {on_lines.collect_view()} },
        )
    };
    let heading = move || match said.read().as_ref().map(|(reply, _)| reply.accepts()) {
        Some(true) => "The last version was accepted",
        Some(false) => "The last version was rejected",
        None => "This file was reviewed before",
    };
    view! {
        <details class="review__earlier" open>
            <summary>{heading}</summary>
            {words}
            <Link pane to>"See that review"</Link>
        </details>
    }
    .into_any()
}
