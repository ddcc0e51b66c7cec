//! The boxes for comments on a review's lines.
//!
//! The lines are HTML from the server, and there are too many to be components. So this inserts
//! each box into the DOM itself, and keeps the boxes in step with the draft.

use ask_user_shared::LineComment;
use leptos::ev::{Event, MouseEvent, SubmitEvent};
use leptos::html::{Div, Input};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, HtmlTextAreaElement};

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
            comments.sync_boxes();
        });
        comments
    }

    fn find_all(self, selector: &str) -> Vec<HtmlElement> {
        match self.rows.get_untracked() {
            Some(rows) => dom::all(&rows, selector),
            None => Vec::new(),
        }
    }

    fn textareas(self) -> Vec<HtmlElement> {
        self.find_all(".line-comment textarea")
    }

    /// Shows each of the draft's comments under its last line, and removes any other box.
    pub fn sync_boxes(self) {
        let is_pending = self.state.is_pending.get_untracked();
        let draft = self.state.draft.values;
        let comments = if is_pending {
            draft.read_untracked().line_comments()
        } else {
            Vec::new()
        };
        for textarea in self.textareas() {
            let name = textarea.id();
            let is_in_draft = comments
                .iter()
                .any(|comment| line_control((comment.from, comment.to)) == name);
            if is_in_draft {
                continue;
            }
            // A box that has the focus stays, or the next keys would go nowhere.
            if is_pending && textarea.matches(":focus") == Ok(true) {
                dom::set_value(&textarea, draft.read_untracked().text(&name));
            } else {
                remove_box(&textarea);
            }
        }
        for comment in comments {
            if let Some(textarea) = self.find_or_insert_box((comment.from, comment.to))
                && textarea.value() != comment.text
            {
                textarea.set_value(&comment.text);
            }
        }
        self.mark_lines();
    }

    /// The box for these lines. `None` if the last of them is not visible.
    fn find_or_insert_box(self, (from, to): Lines) -> Option<HtmlTextAreaElement> {
        let name = line_control((from, to));
        let selector = format!("#{name}");
        if self.find_all(&selector).is_empty() {
            let label = LineComment::new(from, to, String::new()).place();
            let html = format!(
                "<div class=line-comment><label for={name}>{label}</label>\
                 <button type=button class=text-button \
                 aria-label='Remove the comment on {label}'>Remove</button>\
                 <textarea id={name} class=input rows=2 dir=auto></textarea></div>"
            );
            let rows = self.find_all(&format!("[data-line='{to}']"));
            rows.first()?.insert_adjacent_html("afterend", &html).ok()?;
        }
        self.find_all(&selector).pop()?.dyn_into().ok()
    }

    /// Focuses a box for these lines, in place of any empty one. Returns false if they are not
    /// visible.
    fn start_comment(self, lines: Lines) -> bool {
        for element in self.textareas() {
            if let Some(textarea) = element.dyn_ref::<HtmlTextAreaElement>()
                && textarea.value().is_empty()
            {
                remove_box(textarea);
            }
        }
        let textarea = self.find_or_insert_box(lines);
        if let Some(textarea) = &textarea {
            let _ = textarea.focus();
        }
        self.mark_lines();
        textarea.is_some()
    }

    /// Highlights the lines that have a box.
    fn mark_lines(self) {
        for row in self.find_all("[data-marked]") {
            let _ = row.remove_attribute("data-marked");
        }
        let ranges: Vec<Lines> = self
            .textareas()
            .iter()
            .filter_map(|textarea| lines_of_control(&textarea.id()))
            .collect();
        if ranges.is_empty() {
            return;
        }
        for row in self.find_all("[data-line]") {
            if let Some(line) = line_of(&row)
                && ranges.iter().any(|&(from, to)| (from..=to).contains(&line))
            {
                let _ = row.set_attribute("data-marked", "");
            }
        }
    }

    /// A click on a line's number starts a comment, and one on a box's button removes its comment.
    pub fn on_click(self, event: &MouseEvent) {
        if !self.state.is_pending.get_untracked() {
            return;
        }
        let Some(target) = dom::target(event) else {
            return;
        };
        if target.class_name() == "code__new"
            && let Some(row) = target.parent_element()
            && let Some(line) = line_of(&row)
        {
            let anchor = match self.anchor.get_value() {
                Some(anchor) if event.shift_key() => anchor,
                _ => line,
            };
            self.anchor.set_value(Some(anchor));
            self.start_comment((anchor.min(line), anchor.max(line)));
        } else if target.matches(".line-comment button") == Ok(true)
            && let Some(textarea) = target.next_element_sibling()
        {
            self.state.draft.set(&textarea.id(), &[]);
        }
    }

    pub fn on_input(self, event: &Event) {
        if let Some(control) = dom::target(event) {
            let text = Some(event_target_value(event)).filter(|text| !text.is_empty());
            self.state.draft.save_typed(&control.id(), text.as_slice());
        }
    }

    /// Starts a comment on lines such as `3` or `3-8`. The error is for the person to read.
    fn start_typed_comment(self, typed: &str) -> Result<(), String> {
        let last = self.state.review.read_value().lines;
        match parse_lines(typed) {
            Some((from, to)) if from >= 1 && to <= last => {
                if self.start_comment((from, to)) {
                    return Ok(());
                }
                Err(format!("Line {to} is not visible here. Try under Source."))
            }
            _ => Err(format!(
                "Enter a line from 1 to {last}, or a range such as 3-8."
            )),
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
            error.set(self.start_typed_comment(&typed).err());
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

fn remove_box(textarea: &Element) {
    if let Some(comment_box) = textarea.parent_element() {
        comment_box.remove();
    }
}

/// Reads one or two numbers, with anything between them.
fn parse_lines(typed: &str) -> Option<Lines> {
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
