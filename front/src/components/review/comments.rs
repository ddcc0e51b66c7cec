//! Comments on lines. The rows are the server's HTML, too many to be components, so the boxes go
//! between them by hand.

use ask_user_shared::LineComment;
use leptos::ev::{Event, MouseEvent, SubmitEvent};
use leptos::html::{Div, Input};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlTextAreaElement};

use super::ReviewState;
use crate::browser::dom;
use crate::draft::{line_control, lines_of_control};

/// The first and the last line.
type Lines = (u64, u64);

#[derive(Clone, Copy)]
pub(super) struct Comments {
    state: ReviewState,
    rows: NodeRef<Div>,
    /// Where a range that is made with Shift starts.
    anchor: StoredValue<Option<u64>>,
}

impl Comments {
    pub fn new(state: ReviewState, rows: NodeRef<Div>) -> Self {
        let comments = Self {
            state,
            rows,
            anchor: StoredValue::default(),
        };
        Effect::new(move || {
            state.draft.revision.track();
            state.is_pending.track();
            comments.place();
        });
        comments
    }

    fn all(self, selector: &str) -> Vec<web_sys::HtmlElement> {
        self.rows
            .get_untracked()
            .map(|rows| dom::all(&rows, selector))
            .unwrap_or_default()
    }

    /// Shows each of the draft's comments under its last line.
    pub fn place(self) {
        let comments = if self.state.is_pending.get_untracked() {
            self.state.draft.values.read_untracked().line_comments()
        } else {
            Vec::new()
        };
        for text in self.all(".line-comment textarea") {
            let is_in_draft = comments
                .iter()
                .any(|comment| line_control((comment.from, comment.to)) == text.id());
            // A box that is in use stays, or the next keys would go nowhere.
            let is_in_use =
                text.matches(":focus") == Ok(true) && self.state.is_pending.get_untracked();
            if is_in_use && !is_in_draft {
                dom::set_value(
                    &text,
                    self.state.draft.values.read_untracked().text(&text.id()),
                );
            } else if let Some(unused) = text.parent_element().filter(|_| !is_in_draft) {
                unused.remove();
            }
        }
        for comment in comments {
            if let Some(text) = self
                .open((comment.from, comment.to))
                .filter(|text| text.value() != comment.text)
            {
                text.set_value(&comment.text);
            }
        }
        self.mark_lines();
    }

    /// The box for these lines, if the last of them is on show.
    fn open(self, lines: Lines) -> Option<HtmlTextAreaElement> {
        let name = line_control(lines);
        let place = LineComment::new(lines.0, lines.1, String::new()).place();
        if self.all(&format!("#{name}")).is_empty() {
            let html = format!(
                "<div class=line-comment><label for={name}>{place}</label>\
                 <button type=button class=text-button \
                 aria-label='Remove the comment on {place}'>Remove</button>\
                 <textarea id={name} class=input rows=2 dir=auto></textarea></div>"
            );
            self.all(&format!("[data-line='{}']", lines.1))
                .first()?
                .insert_adjacent_html("afterend", &html)
                .ok()?;
        }
        self.all(&format!("#{name}")).pop()?.dyn_into().ok()
    }

    /// Opens and focuses a box for these lines. Returns false if they are not on show.
    fn begin(self, lines: Lines) -> bool {
        for text in self.all(".line-comment textarea") {
            let is_empty = text
                .dyn_ref::<HtmlTextAreaElement>()
                .is_some_and(|text| text.value().is_empty());
            if is_empty && let Some(unused) = text.parent_element() {
                unused.remove();
            }
        }
        let opened = self.open(lines);
        if let Some(text) = &opened {
            let _ = text.focus();
        }
        self.mark_lines();
        opened.is_some()
    }

    fn mark_lines(self) {
        for row in self.all("[data-marked]") {
            let _ = row.remove_attribute("data-marked");
        }
        let ranges: Vec<Lines> = self
            .all(".line-comment textarea")
            .iter()
            .filter_map(|text| lines_of_control(&text.id()))
            .collect();
        if ranges.is_empty() {
            return;
        }
        for row in self.all("[data-line]") {
            if line_of(&row)
                .is_some_and(|line| ranges.iter().any(|(from, to)| (from..=to).contains(&&line)))
            {
                let _ = row.set_attribute("data-marked", "");
            }
        }
    }

    pub fn on_click(self, event: &MouseEvent) {
        let Some(target) = dom::target(event).filter(|_| self.state.is_pending.get_untracked())
        else {
            return;
        };
        if let Some(line) = target
            .parent_element()
            .filter(|_| target.class_name() == "code__new")
            .and_then(|row| line_of(&row))
        {
            let anchor = self
                .anchor
                .get_value()
                .filter(|_| event.shift_key())
                .unwrap_or(line);
            self.anchor.set_value(Some(anchor));
            self.begin((anchor.min(line), anchor.max(line)));
        } else if let Some(text) = target
            .next_element_sibling()
            .filter(|_| target.matches(".line-comment button") == Ok(true))
        {
            self.state.draft.set(&text.id(), &[]);
        }
    }

    pub fn on_input(self, event: &Event) {
        if let Some(control) = dom::target(event) {
            let text = Some(event_target_value(event)).filter(|text| !text.is_empty());
            self.state.draft.save_typed(&control.id(), text.as_slice());
        }
    }

    /// Takes line numbers, so that a keyboard can start a comment and a touch screen can give a
    /// range.
    pub fn range_form(self) -> AnyView {
        let input = NodeRef::<Input>::new();
        let error = RwSignal::new(None);
        let on_submit = move |event: SubmitEvent| {
            event.prevent_default();
            let typed = input
                .get_untracked()
                .map(|input| input.value())
                .unwrap_or_default();
            let numbers: Vec<u64> = typed
                .split(|c: char| !c.is_ascii_digit())
                .filter_map(|number| number.parse().ok())
                .collect();
            let last = self.state.review.read_value().lines;
            let lines = match numbers[..] {
                [line] => Some((line, line)),
                [from, to] => Some((from.min(to), from.max(to))),
                _ => None,
            };
            error.set(match lines.filter(|(from, to)| *from >= 1 && *to <= last) {
                Some(lines) => (!self.begin(lines))
                    .then(|| format!("Line {} is not on show here. Try under Source.", lines.1)),
                None => Some(format!(
                    "Enter a line from 1 to {last}, or a range such as 3-8."
                )),
            });
        };
        view! {
            <form
                class="review__range"
                method="dialog"
                hidden=move || !self.state.is_pending.get()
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
                <span class="field__help">"or click a line’s number"</span>
                <p class="field__error" role="alert">{error}</p>
            </form>
        }
        .into_any()
    }
}

fn line_of(row: &Element) -> Option<u64> {
    row.get_attribute("data-line")?.parse().ok()
}
