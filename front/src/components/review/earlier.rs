//! What the person said of the last version of the same file.

use ask_user_shared::{QuestionId, Reply, Route};
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::browser::api::QuotedComment;
use crate::components::link::Link;
use crate::pane::Pane;
use crate::words::printable;

pub(super) fn view(pane: Pane, id: QuestionId) -> AnyView {
    let feedback = RwSignal::new(None::<(Reply, Vec<QuotedComment>)>);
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
            feedback.try_set(reply.zip(pane.api.line_comments(&id).await.ok()));
        });
    });
    let words = move || {
        let (reply, comments) = feedback.get()?;
        let overall = reply
            .values
            .get("comment")
            .and_then(|comment| comment.as_str())
            .map(printable);
        let on_lines = comments
            .into_iter()
            .map(|QuotedComment { comment, quote }| {
                view! {
                    <div>
                        <p class="meta">{comment.place()}</p>
                        <pre>{printable(&quote)}</pre>
                        <p dir="auto">{printable(&comment.text)}</p>
                    </div>
                }
            });
        let overall = overall.map(|comment| view! { <p dir="auto">{comment}</p> });
        Some(view! { {overall} {on_lines.collect_view()} })
    };
    let heading = move || match feedback.read().as_ref().map(|(reply, _)| reply.accepts()) {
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
