//! The part of a tab that the server renders: fetching it, colouring it, and opening its folds.
//!
//! Its lines are too many to be components, so the code here and in the neighbouring files works on
//! the DOM itself.

use std::collections::HashMap;
use std::time::Duration;

use ask_user_shared::{LineComment, ReviewPage, Side, Tab};
use leptos::ev::MouseEvent;
use leptos::html::Div;
use leptos::task::spawn_local;
use web_sys::{Element, HtmlElement};

use super::{ReviewState, selection};
use crate::browser::{dom, storage};
use crate::connection::ConnectionState;
use crate::markup::prelude::*;
use crate::review::is_comparison;

const SPLIT_SETTING: &str = "split-diffs";

/// A narrower window has no room for two sides. The stylesheet hides the choice there.
const MIN_SPLIT_WIDTH: f64 = 768.0;

/// How many rows are coloured before the browser may draw again.
const ROWS_PER_STEP: usize = 300;

/// How many lines are unfolded on each side of one that is looked for.
const NEARBY_LINES: u64 = 10;

#[derive(Clone, Copy)]
pub(super) struct Sheet {
    pub state: ReviewState,
    pub tab: Tab,
    /// Whether it shows the person's edit, and not the agent's version.
    is_draft: bool,
    root: NodeRef<Div>,
    pub is_split: RwSignal<bool>,
    pub has_failed: RwSignal<bool>,
    /// Fires when a load that failed should be tried again.
    pub retry: Trigger,
    /// Counts the loads, so that a reply to an earlier one is dropped.
    generation: StoredValue<u64>,
    /// Where a range that is made with Shift starts.
    pub anchor: StoredValue<Option<LineComment>>,
}

/// Why there is nothing to show.
pub(super) enum Missing {
    Failed,
    /// The sheet has gone, or has begun to load something else.
    Superseded,
}

impl Sheet {
    pub fn new(state: ReviewState, tab: Tab, is_draft: bool) -> Self {
        let sheet = Self {
            state,
            tab,
            is_draft,
            root: NodeRef::new(),
            is_split: RwSignal::new(false),
            has_failed: RwSignal::new(false),
            retry: Trigger::new(),
            generation: StoredValue::default(),
            anchor: StoredValue::default(),
        };
        effect(move || {
            let width = window().inner_width().ok().and_then(|width| width.as_f64());
            let has_room = width.is_some_and(|width| width >= MIN_SPLIT_WIDTH);
            if has_room && is_comparison(tab) && storage::load(SPLIT_SETTING) == "true" {
                sheet.is_split.set(true);
            }
        });
        let connection = Memo::new(move |_| state.pane.connection.state.get());
        effect(move || {
            if connection.get() == ConnectionState::Live && sheet.has_failed.get_untracked() {
                sheet.retry.notify();
            }
        });
        effect(move || {
            state.draft.revision.track();
            state.is_pending.track();
            state.earlier.track();
            sheet.sync_comments();
        });
        sheet
    }

    /// Whether comments have a place in this tab.
    pub fn shows_comments(self) -> bool {
        !self.is_draft
            && matches!(
                self.tab,
                Tab::Source | Tab::Diff | Tab::Since | Tab::Rendered
            )
    }

    /// Only the diff against the base has the old version that a comment can be about.
    pub fn has_side(self, side: Side) -> bool {
        side.is_new() || self.tab == Tab::Diff
    }

    pub fn takes_comments(self) -> bool {
        self.shows_comments() && self.state.is_pending.get()
    }

    /// `None` once the tab has been left.
    pub fn root(self) -> Option<HtmlElement> {
        self.root.try_get_untracked().flatten().map(Into::into)
    }

    pub fn find_all(self, selector: &str) -> Vec<HtmlElement> {
        self.root()
            .map(|root| dom::all(&root, selector))
            .unwrap_or_default()
    }

    /// Call this before the content is replaced.
    pub fn start_load(self) {
        self.generation.update_value(|count| *count += 1);
    }

    /// `wanted` is the rest of the query, such as `page=2`.
    pub fn fetch(self, wanted: &str) -> impl Future<Output = Result<ReviewPage, Missing>> + use<> {
        let tab = match self.tab {
            Tab::Final => "edits&whole=true".into(),
            Tab::Edits if self.state.shows_last_edit.get_untracked() => "edits&last=true".into(),
            tab => serde_json::to_string(&tab)
                .unwrap_or_default()
                .replace('"', ""),
        };
        let is_split = self.is_split.get_untracked();
        let query = format!(
            "tab={tab}&split={is_split}&draft={}&{wanted}",
            self.is_draft
        );
        let generation = self.generation.get_value();
        let id = self.state.id.get_value();
        let pane = self.state.pane;
        let saving = self.is_draft.then(|| self.state.draft.flush());
        async move {
            let fetching = async {
                if let Some(saving) = saving {
                    saving.await?;
                }
                pane.api.review_page(&id, &query).await
            };
            let fetched = pane.connection.observe(fetching.await);
            if self.generation.try_get_value() != Some(generation) {
                return Err(Missing::Superseded);
            }
            fetched.map_err(|_| Missing::Failed)
        }
    }

    /// Fetches the same rows highlighted, which takes longer, and colours those within `scope`.
    pub async fn recolour(self, scope: &Element, wanted: &str) {
        let Ok(page) = self.fetch(&format!("{wanted}&highlight=true")).await else {
            return;
        };
        let Some(highlighted) = parse(&page.html) else {
            return;
        };
        let mut coloured = HashMap::new();
        for row in dom::all(&highlighted, ".code__row") {
            coloured.insert(row_key(&row), row);
        }
        for rows in dom::all(scope, ".code__row").chunks(ROWS_PER_STEP) {
            let selection = selection::current();
            for row in rows {
                let is_selected = selection
                    .as_ref()
                    .is_some_and(|range| range.intersects_node(row) == Ok(true));
                // A diff that ran out of time can come out differently the second time.
                if let Some(other) = coloured.get(&row_key(row))
                    && !is_selected
                    && other.text_content() == row.text_content()
                {
                    move_cells(other, row);
                }
            }
            dom::sleep(Duration::ZERO).await;
        }
    }

    /// Shows some of a fold's lines in its place. `part` is `skip,take`.
    async fn unfold(self, fold: &Element, part: &str) -> Option<()> {
        let mut wanted = format!("unfold={},{part}", fold.get_attribute("data-fold")?);
        if let Ok(Some(file)) = fold.closest("[data-file]") {
            wanted += &format!("&file={}", file.get_attribute("data-file")?);
        }
        if fold.has_attribute("aria-busy") {
            return None;
        }
        let _ = fold.set_attribute("aria-busy", "true");
        let fetched = self.fetch(&wanted).await;
        let _ = fold.remove_attribute("aria-busy");
        let rows = parse(&fetched.ok()?.html)?.query_selector(".code").ok()??;
        rows.set_class_name("code__unfolded");
        let had_focus = fold.matches(":focus-within") == Ok(true);
        fold.replace_with_with_node_1(&rows).ok()?;
        if had_focus {
            dom::focus_in_place(&rows);
        }
        self.sync_comments();
        spawn_local(async move {
            if self.root().is_some() {
                self.recolour(&rows, &wanted).await
            }
        });
        Some(())
    }

    /// Unfolds the lines around the last one of `place`, if it is in a fold.
    pub async fn reveal(self, place: &LineComment) -> Option<()> {
        let (fold, offset) = self.fold_with(place)?;
        let skip = offset.saturating_sub(NEARBY_LINES);
        self.unfold(
            &fold,
            &format!("{skip},{}", offset - skip + 1 + NEARBY_LINES),
        )
        .await
    }

    fn on_click(self, event: &MouseEvent) {
        let Some(target) = dom::target(event) else {
            return;
        };
        match target
            .get_attribute("data-unfold")
            .zip(target.parent_element())
        {
            Some((part, fold)) => spawn_local(async move {
                self.unfold(&fold, &part).await;
            }),
            None => self.on_comment_click(&target, event.shift_key()),
        }
    }

    /// The element that the server's HTML goes into.
    pub fn view(self, class: &'static str) -> AnyView {
        view! {
            <div class="review__content">
                <div
                    class=class
                    data-open=move || self.takes_comments()
                    data-old-open=move || self.takes_comments() && self.has_side(Side::Old)
                    node_ref=self.root
                    on:click=move |event| self.on_click(&event)
                    on:input=move |event| self.on_comment_input(&event)
                ></div>
                {self.shows_comments().then(|| selection::comment_button(self))}
            </div>
        }
    }

    pub fn layout_choice(self) -> AnyView {
        let choice = move |label: &'static str, splits: bool| {
            let choose = move |_| {
                storage::save(SPLIT_SETTING, &splits.to_string());
                self.is_split.set(splits);
            };
            view! {
                <button
                    type="button"
                    aria-pressed=move || (self.is_split.get() == splits).to_string()
                    on:click=choose
                >
                    {label}
                </button>
            }
        };
        view! {
            <div class="segments review__wide" role="group" aria-label="Layout">
                {choice("Unified", false)}
                {choice("Side by side", true)}
            </div>
        }
    }
}

/// An element outside the page that holds this HTML.
pub(super) fn parse(html: &str) -> Option<Element> {
    let holder = document().create_element("div").ok()?;
    fill(&holder, html);
    Some(holder)
}

/// Replaces an element's content with the server's HTML.
pub(super) fn fill(holder: &Element, html: &str) {
    holder.set_inner_html(html);
    // The pane's policy allows no `style` attribute in that HTML.
    for group in dom::all(holder, "[data-rows]") {
        let rows = group.get_attribute("data-rows").unwrap_or_default();
        let _ = HtmlElement::style(&group).set_property("--rows", &rows);
    }
}

/// Leaves the line numbers in place, since one may be in the middle of a click.
fn move_cells(from: &Element, to: &Element) {
    const CELLS: &str = ":scope > :is(code, ins, del)";
    for (coloured, plain) in dom::all(from, CELLS).iter().zip(dom::all(to, CELLS)) {
        let _ = plain.replace_with_with_node_1(coloured);
    }
}

fn row_key(row: &Element) -> (Option<String>, Option<String>) {
    (
        row.get_attribute("data-line"),
        row.get_attribute("data-old"),
    )
}
