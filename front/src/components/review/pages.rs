//! A tab that shows one file. It comes plain at first, since highlighting a long file takes a while.

use ask_user_shared::{LineComment, ReviewPage, Tab};
use leptos::ev::SubmitEvent;
use leptos::html::Input;
use leptos::task::spawn_local;

use super::sheet::{Missing, Sheet, fill};
use super::{ReviewState, keyboard, navigation};
use crate::markup::prelude::*;
use crate::review::is_comparison;
use crate::words::printable;

#[derive(Clone, Copy)]
struct Pages {
    sheet: Sheet,
    /// The page that is shown, without its HTML.
    shown: RwSignal<Option<ReviewPage>>,
}

impl Pages {
    /// Shows the page that `wanted` names, such as `page=2` or `line=12000`.
    async fn show(self, wanted: String) -> Option<()> {
        let sheet = self.sheet;
        let root = sheet.root()?;
        sheet.start_load();
        let mut page = match sheet.fetch(&wanted).await {
            Ok(page) => page,
            Err(Missing::Failed) => {
                sheet.has_failed.set(true);
                return None;
            }
            Err(Missing::Superseded) => return None,
        };
        fill(&root, &std::mem::take(&mut page.html));
        sheet.sync_comments();
        sheet.has_failed.set(false);
        sheet.state.has_been_shown.set(true);
        self.shown.set(Some(page));
        if sheet.tab != Tab::Rendered {
            spawn_local(async move {
                if sheet.root().is_some() {
                    sheet.recolour(&root, &wanted).await
                }
            });
        }
        Some(())
    }

    fn show_soon(self, page: usize) {
        spawn_local(async move {
            self.show(format!("page={page}")).await;
        });
    }

    /// The number of the page that is shown, from 0, and how many there are.
    fn position(self) -> (usize, usize) {
        let shown = self.shown.read();
        shown
            .as_ref()
            .map_or((0, 0), |page| (page.page, page.pages))
    }

    /// Starts a comment, on whichever page and in whichever fold its lines are.
    async fn start_comment(self, place: LineComment) -> Option<()> {
        let sheet = self.sheet;
        if sheet.element_before_box(&place).is_none() && sheet.fold_with(&place).is_none() {
            self.show(format!("line={}", place.to)).await?;
        }
        sheet.reveal(&place).await;
        sheet.root()?;
        sheet.start_comment(&place).then_some(())
    }
}

/// `is_draft` shows the person's edit, and not the agent's version.
pub(super) fn view(state: ReviewState, tab: Tab, is_draft: bool) -> AnyView {
    let sheet = Sheet::new(state, tab, is_draft);
    let pages = Pages {
        sheet,
        shown: RwSignal::default(),
    };
    effect(move || {
        sheet.retry.track();
        sheet.is_split.track();
        if tab == Tab::Edits {
            state.shows_last_edit.track();
        }
        if is_draft {
            state.draft.content_restored.track();
        }
        pages.show_soon(0);
    });
    let page_button = move |label: &'static str, by: isize| {
        let to = move || {
            let (page, count) = pages.position();
            page.checked_add_signed(by).filter(|to| *to < count)
        };
        view! {
            <button
                type="button"
                class="button"
                disabled=move || to().is_none()
                on:click=move |_| pages.show_soon(to().unwrap_or(0))
            >
                {label}
            </button>
        }
    };
    let page_number = move || {
        let (page, count) = pages.position();
        format!("Page {} of {count}", page + 1)
    };
    let notice = move || match &*pages.shown.read() {
        _ if sheet.has_failed.get() => Some("This could not be loaded.".into()),
        None => Some("Loading…".into()),
        Some(page) => page.notice.as_deref().map(printable),
    };
    let class = match tab {
        Tab::Rendered => "markdown markdown--document",
        Tab::Final => "review__rows review__rows--final",
        _ => "review__rows",
    };
    let has_lines = sheet.shows_comments() && tab != Tab::Rendered;
    let hint = (sheet.shows_comments() && tab == Tab::Rendered).then(|| {
        view! {
            <p class="field__help" hidden=move || !sheet.takes_comments()>
                "Select any text to comment on it."
            </p>
        }
    });
    view! {
        <div class="review__tools" class:review__tools--sticky=is_comparison(tab)>
            {hint}
            {has_lines.then(|| range_form(pages))}
            {sheet.shows_comments().then(|| keyboard::select_button(sheet))}
            {is_comparison(tab).then(|| (sheet.layout_choice(), navigation::buttons(sheet)))}
        </div>
        <div role="status">
            {move || notice().map(|notice| view! { <p class="review__notice">{notice}</p> })}
        </div>
        <div class="actions" hidden=move || pages.position().1.le(&1)>
            {page_button("Previous", -1)}
            <span class="meta">{page_number}</span>
            {page_button("Next", 1)}
        </div>
        {sheet.view(class)}
    }
}

/// Takes line numbers, so that any line of a long file is one step away.
fn range_form(pages: Pages) -> AnyView {
    let state = pages.sheet.state;
    let input = NodeRef::<Input>::new();
    let error = RwSignal::new(None);
    let on_submit = move |event: SubmitEvent| {
        event.prevent_default();
        let typed = input
            .get_untracked()
            .map(|input| input.value())
            .unwrap_or_default();
        let last = state.review.read_value().lines;
        let lines = parse_lines(&typed).filter(|(from, to)| *from >= 1 && *to <= last);
        let Some((from, to)) = lines else {
            return error.set(Some(format!(
                "Enter a line from 1 to {last}, or a range such as 3-8."
            )));
        };
        error.set(None);
        let place = LineComment::new(from, to, String::new());
        // A line that is shown gets the focus at once, so that the next key is not lost.
        if pages.sheet.start_comment(&place) {
            return;
        }
        spawn_local(async move {
            if pages.start_comment(place).await.is_none() {
                error.try_set(Some(format!("Line {to} could not be loaded.")));
            }
        });
    };
    view! {
        <form
            class="review__range"
            method="dialog"
            hidden=move || !state.is_pending.get()
            on:submit=on_submit
        >
            <input
                type="text"
                class="input"
                aria-label="Lines to comment on"
                placeholder="3-8"
                node_ref=input
            />
            <button type="submit" class="button">"Comment on lines"</button>
            <p class="field__error" role="alert">{error}</p>
        </form>
    }
}

/// Reads one or two numbers, with anything between them.
fn parse_lines(typed: &str) -> Option<(u64, u64)> {
    let numbers: Vec<u64> = typed
        .split(|c: char| !c.is_ascii_digit())
        .filter_map(|number| number.parse().ok())
        .collect();
    match numbers[..] {
        [line] => Some((line, line)),
        [first, second] => Some((first.min(second), first.max(second))),
        _ => None,
    }
}
