//! What the person said in the round before. It is folded away, since each comment that is not
//! outdated also stands at its place in the content.

use ask_user_shared::{EarlierComment, EarlierReview, QuestionId, Route};
use leptos::task::spawn_local;

use super::ReviewState;
use crate::components::link::Link;
use crate::markup::prelude::*;
use crate::words::{comment_place, pluralize, printable};

pub(super) fn view(state: ReviewState, previous: QuestionId) -> AnyView {
    let pane = state.pane;
    effect(move || {
        let id = state.id.get_value();
        spawn_local(async move {
            state
                .earlier
                .try_set(pane.api.earlier_review(&id).await.ok());
        });
    });
    let words = move || {
        let earlier = state.earlier.get()?;
        let overall = earlier
            .comment
            .map(|comment| view! { <p dir="auto">{printable(&comment)}</p> });
        let on_lines = earlier.line_comments.into_iter().map(line_comment);
        Some(view! { {overall} {on_lines.collect_view()} })
    };
    view! {
        <details class="review__earlier">
            <summary>{move || heading(state.earlier.read().as_ref())}</summary>
            {words}
            <Link pane to=Route::Question(previous)>"See that review"</Link>
        </details>
    }
}

fn heading(earlier: Option<&EarlierReview>) -> String {
    let Some(earlier) = earlier else {
        return "This was reviewed before".into();
    };
    let verb = if earlier.is_accepted {
        "accepted"
    } else {
        "rejected"
    };
    let mut heading = format!("The last version was {verb}");
    let count = earlier.line_comments.len() + usize::from(earlier.comment.is_some());
    if count > 0 {
        heading += &format!(" · {}", pluralize(count as u64, "comment", "comments"));
    }
    let outdated = earlier
        .line_comments
        .iter()
        .filter(|comment| comment.is_outdated)
        .count();
    if outdated > 0 {
        heading += &format!(", {outdated} outdated");
    }
    heading
}

fn line_comment(earlier: EarlierComment) -> AnyView {
    let comment = earlier.comment;
    view! {
        <div>
            <p class="meta">
                <bdi>{comment_place(&comment)}</bdi>
                {earlier.is_outdated.then(|| view! { <span class="change__tag change__tag--note">"Outdated"</span> })}
            </p>
            <pre hidden=earlier.quote.is_empty()>{printable(&earlier.quote)}</pre>
            <p dir="auto">{printable(&comment.text)}</p>
        </div>
    }
}
