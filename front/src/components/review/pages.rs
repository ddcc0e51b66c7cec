//! A tab that the server renders. It comes plain at first, since highlighting a long file takes a
//! while.

use ask_user_shared::{ReviewPage, Tab};
use leptos::ev::MouseEvent;
use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::ReviewState;
use super::comments::Comments;
use crate::browser::{dom, storage};
use crate::connection::ConnectionState;
use crate::review::is_comparison;
use crate::words::printable;

const SPLIT_SETTING: &str = "split-diffs";

pub(super) fn view(state: ReviewState, tab: Tab) -> AnyView {
    let page = RwSignal::new(0_usize);
    let is_split = RwSignal::new(false);
    let is_whole = RwSignal::new(false);
    let shown_page = RwSignal::new(None::<ReviewPage>);
    let has_failed = RwSignal::new(false);
    let retry = Trigger::new();
    let rows = NodeRef::<Div>::new();
    let comments = Comments::new(state, rows);
    let query = Memo::new(move |_| {
        if tab == Tab::Final {
            return format!("tab=edits&page={}&whole=true", page.get());
        }
        let tab = serde_json::to_string(&tab).unwrap_or_default();
        format!(
            "tab={}&page={}&split={}&whole={}",
            tab.trim_matches('"'),
            page.get(),
            is_split.get(),
            is_whole.get()
        )
    });
    Effect::new(move || is_split.set(storage::load(SPLIT_SETTING) == "true"));
    Effect::new(move || {
        retry.track();
        let id = state.id.get_value();
        let wanted = query.get();
        spawn_local(async move {
            let pane = state.pane;
            for is_highlighted in [false, true] {
                if is_highlighted && tab == Tab::Rendered {
                    return;
                }
                let request = format!("{wanted}&highlight={is_highlighted}");
                let fetched = pane
                    .connection
                    .observe(pane.api.review_page(&id, &request).await);
                if query.try_get_untracked().as_ref() != Some(&wanted) {
                    return;
                }
                let (Ok(mut fetched), Some(rows)) = (fetched, rows.get_untracked()) else {
                    return has_failed.set(!is_highlighted);
                };
                let html = std::mem::take(&mut fetched.html);
                if is_highlighted {
                    return recolour(&rows, &html);
                }
                rows.set_inner_html(&html);
                comments.sync_boxes();
                has_failed.set(false);
                state.has_been_shown.set(true);
                shown_page.set(Some(fetched));
            }
        });
    });
    let connection = Memo::new(move |_| state.pane.connection.state.get());
    Effect::new(move || {
        if connection.get() == ConnectionState::Live && has_failed.get_untracked() {
            retry.notify();
        }
    });
    let on_click = move |event: MouseEvent| match dom::target(&event)
        .filter(|target| target.class_name() == "code__fold")
    {
        Some(_) => is_whole.set(true),
        None => comments.on_click(&event),
    };
    let layout = move |label: &'static str, splits: bool| {
        let choose = move |_| {
            storage::save(SPLIT_SETTING, &splits.to_string());
            page.set(0);
            is_split.set(splits);
        };
        view! {
            <button
                type="button"
                aria-pressed=move || (is_split.get() == splits).to_string()
                on:click=choose
            >
                {label}
            </button>
        }
    };
    let pages = move || shown_page.read().as_ref().map_or(0, |shown| shown.pages);
    let page_button = move |label: &'static str, by: isize| {
        let to = move || page.get().checked_add_signed(by).filter(|to| *to < pages());
        view! {
            <button
                type="button"
                class="button"
                disabled=move || to().is_none()
                on:click=move |_| page.set(to().unwrap_or(0))
            >
                {label}
            </button>
        }
    };
    let notice = move || match &*shown_page.read() {
        _ if has_failed.get() => Some("This could not be loaded.".into()),
        None => Some("Loading…".into()),
        Some(page) => page.notice.as_deref().map(printable),
    };
    let class = match tab {
        Tab::Rendered => "markdown markdown--document",
        Tab::Final => "review__rows review__rows--final",
        _ => "review__rows",
    };
    let takes_comments = matches!(tab, Tab::Source | Tab::Diff | Tab::Since);
    view! {
        <div class="review__tools">
            {takes_comments.then(|| comments.range_form())}
            {is_comparison(tab).then(|| {
                view! {
                    <div class="segments" role="group" aria-label="Layout">
                        {layout("Unified", false)}
                        {layout("Side by side", true)}
                    </div>
                }
            })}
        </div>
        <div role="status">
            {move || notice().map(|notice| view! { <p class="review__notice">{notice}</p> })}
        </div>
        <div class="actions" hidden=move || pages().le(&1)>
            {page_button("Previous", -1)}
            <span class="meta">{move || format!("Page {} of {}", page.get() + 1, pages())}</span>
            {page_button("Next", 1)}
        </div>
        <div
            class=class
            data-open=move || takes_comments && state.is_pending.get()
            node_ref=rows
            on:click=on_click
            on:input=move |event| comments.on_input(&event)
        ></div>
    }
    .into_any()
}

/// Swaps each line's text for its highlighted version, and leaves alone the comments between them,
/// which may be in use.
fn recolour(rows: &web_sys::Element, html: &str) {
    let Ok(highlighted) = document().create_element("div") else {
        return;
    };
    highlighted.set_inner_html(html);
    let cells = |of: &web_sys::Element| dom::all(of, ".code__row > :is(code, ins, del)");
    let plain = cells(rows);
    let coloured = cells(&highlighted);
    // A diff that ran out of time can come out differently the second time.
    if plain.len() != coloured.len() {
        return;
    }
    for (plain, coloured) in plain.iter().zip(&coloured) {
        if plain.tag_name() == coloured.tag_name()
            && plain.text_content() == coloured.text_content()
        {
            let _ = plain.replace_with_with_node_1(coloured);
        }
    }
}
