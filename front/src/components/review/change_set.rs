//! A tab of a change set: the list of files, each file's diff, and the marks for those that have
//! been viewed.
//!
//! The outline comes first, then the diffs page by page. A file is highlighted once it comes near the
//! window.

use ask_user_shared::{Side, Tab};
use js_sys::Array;
use leptos::ev::{Event, MouseEvent};
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use web_sys::{
    Element, HtmlInputElement, IntersectionObserver, IntersectionObserverEntry,
    IntersectionObserverInit,
};

use super::places::place_at;
use super::sheet::{Missing, Sheet, parse};
use super::{ReviewState, keyboard, navigation};
use crate::browser::dom;
use crate::draft::TICKED;
use crate::markup::prelude::*;

/// Its value is the name of its control in the draft.
const VIEWED_BOX: &str = ".change__viewed input";

/// Tells of each file that comes near the window, for as long as it is kept.
struct NearbyFiles {
    observer: IntersectionObserver,
    _callback: Closure<dyn Fn(Array, IntersectionObserver)>,
}

impl NearbyFiles {
    fn new(on_near: impl Fn(Element) + 'static) -> Option<Self> {
        let callback = Closure::<dyn Fn(Array, IntersectionObserver)>::new(
            move |entries: Array, observer: IntersectionObserver| {
                for entry in entries
                    .iter()
                    .map(IntersectionObserverEntry::unchecked_from_js)
                {
                    if entry.is_intersecting() {
                        observer.unobserve(&entry.target());
                        on_near(entry.target());
                    }
                }
            },
        );
        let options = IntersectionObserverInit::new();
        options.set_root_margin("50%");
        let observer =
            IntersectionObserver::new_with_options(callback.as_ref().unchecked_ref(), &options);
        Some(Self {
            observer: observer.ok()?,
            _callback: callback,
        })
    }
}

impl Drop for NearbyFiles {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}

#[derive(Clone, Copy)]
struct ChangeSet {
    sheet: Sheet,
    notice: RwSignal<Option<String>>,
    /// How many files are marked as viewed, and how many can be.
    viewed: RwSignal<(usize, usize)>,
}

impl ChangeSet {
    async fn load(self, observer: IntersectionObserver) -> Result<(), Missing> {
        let sheet = self.sheet;
        let root = sheet.root().ok_or(Missing::Superseded)?;
        sheet.start_load();
        let outline = sheet.fetch("page=0").await?;
        root.set_inner_html(&outline.html);
        sheet.has_failed.set(false);
        self.notice.set(outline.notice);
        self.show_viewed_marks();
        let bodies = dom::all(&root, ".change__body");
        for number in 1..outline.pages {
            let page = sheet.fetch(&format!("page={number}")).await?;
            let page = parse(&page.html).ok_or(Missing::Failed)?;
            for content in dom::all(&page, ":scope > [data-body]") {
                let index = content
                    .get_attribute("data-body")
                    .and_then(|text| text.parse::<usize>().ok());
                let body = index
                    .and_then(|index| bodies.get(index))
                    .ok_or(Missing::Failed)?;
                body.replace_children_with_node_1(&content);
                let _ = body.remove_attribute("data-loading");
                observer.observe(body);
            }
            sheet.sync_comments();
        }
        sheet.state.has_been_shown.set(true);
        Ok(())
    }

    /// Ticks the boxes as the draft has them. A file folds or opens only when its mark changes.
    fn show_viewed_marks(self) {
        let draft = self.sheet.state.draft.values.read_untracked();
        let boxes = self.sheet.find_all(VIEWED_BOX);
        let mut viewed = 0;
        for checkbox in &boxes {
            let Ok(Some(file)) = checkbox.closest(".change") else {
                continue;
            };
            let checkbox: &HtmlInputElement = checkbox.unchecked_ref();
            let is_viewed = draft.text(&checkbox.value()) == TICKED;
            viewed += usize::from(is_viewed);
            checkbox.set_checked(is_viewed);
            if is_viewed != file.has_attribute("data-viewed") {
                self.mark(&file, is_viewed);
            }
        }
        self.viewed.set((viewed, boxes.len()));
    }

    fn mark(self, file: &Element, is_viewed: bool) {
        let path = file.get_attribute("data-path").unwrap_or_default();
        let in_list = self.sheet.find_all(&format!("[data-jump=\"{path}\"]"));
        for element in in_list.iter().map(AsRef::as_ref).chain([file]) {
            let _ = element.toggle_attribute_with_force("data-viewed", is_viewed);
        }
        set_open(file, !is_viewed);
    }

    fn on_change(self, event: &Event) -> Option<()> {
        let checkbox =
            dom::target(event).filter(|target| target.matches(VIEWED_BOX) == Ok(true))?;
        let ticked = event_target_checked(event).then(|| TICKED.to_owned());
        self.sheet
            .state
            .draft
            .save_typed(&event_target_value(event), ticked.as_slice());
        self.show_viewed_marks();
        keep_in_view(&checkbox.closest(".change").ok()??);
        Some(())
    }

    fn on_click(self, event: &MouseEvent) -> Option<()> {
        let button = dom::target(event)?.closest("button").ok()??;
        if let Some(path) = button.get_attribute("data-jump") {
            let file = self
                .sheet
                .find_all(&format!("[data-path=\"{path}\"]"))
                .pop()?;
            set_open(&file, true);
            dom::all(&file, ".change__toggle").pop()?.focus().ok()?;
            dom::scroll_to_top(&file);
        } else if button.class_name() == "change__toggle" {
            let file = button.closest(".change").ok()??;
            set_open(&file, button.get_attribute("aria-expanded")? != "true");
            keep_in_view(&file);
        } else if button.class_name() == "change__comment" {
            self.sheet
                .start_comment(&place_at(&button, Side::New, 0, 0));
        }
        Some(())
    }

    fn show_list(self) -> Option<()> {
        let list = self.sheet.find_all(".change-list").into_iter().next()?;
        list.set_attribute("open", "").ok()?;
        dom::all(&list, "summary").pop()?.focus().ok()?;
        dom::scroll_to_top(&list);
        Some(())
    }
}

fn set_open(file: &Element, is_open: bool) {
    for toggle in dom::all(file, ".change__toggle") {
        let _ = toggle.set_attribute("aria-expanded", &is_open.to_string());
    }
    for body in dom::all(file, ".change__body") {
        body.set_hidden(!is_open);
    }
}

/// Folding a file whose start has scrolled away would otherwise skip the files after it.
fn keep_in_view(file: &Element) {
    if file.get_bounding_client_rect().top() < 0.0 {
        dom::scroll_to_top(file);
    }
}

pub(super) fn view(state: ReviewState, tab: Tab) -> AnyView {
    let sheet = Sheet::new(state, tab, false);
    let changes = ChangeSet {
        sheet,
        notice: RwSignal::new(Some("Loading…".into())),
        viewed: RwSignal::default(),
    };
    let colour = move |body: Element| {
        spawn_local(async move {
            if let Some(index) = body
                .parent_element()
                .and_then(|file| file.get_attribute("data-file"))
                && sheet.root().is_some()
            {
                sheet.recolour(&body, &format!("file={index}")).await;
            }
        });
    };
    // The effect keeps what it returns until it runs again, or the tab is left.
    Effect::new(move |_: Option<Option<NearbyFiles>>| {
        sheet.retry.track();
        sheet.is_split.track();
        let nearby = NearbyFiles::new(colour)?;
        let loading = changes.load(nearby.observer.clone());
        spawn_local(async move {
            if let Err(Missing::Failed) = loading.await {
                sheet.has_failed.set(true);
            }
        });
        Some(nearby)
    });
    effect(move || {
        state.draft.revision.track();
        changes.show_viewed_marks();
    });
    let progress = move || match changes.viewed.get() {
        (viewed, total) if state.is_pending.get() && total > 0 => {
            format!("Files: {viewed} of {total} viewed")
        }
        _ => "Files".into(),
    };
    let notice = move || match sheet.has_failed.get() {
        true => Some("Not all of the changes could be loaded.".into()),
        false => changes.notice.get(),
    };
    view! {
        <div class="review__tools review__tools--sticky">
            <button
                type="button"
                class="text-button"
                on:click=move |_| {
                    changes.show_list();
                }
            >
                {progress}
            </button>
            {keyboard::select_button(sheet)}
            {sheet.layout_choice()}
            {navigation::buttons(sheet)}
        </div>
        <div role="status">
            {move || notice().map(|notice| view! { <p class="review__notice">{notice}</p> })}
        </div>
        <div
            on:click=move |event| {
                changes.on_click(&event);
            }
            on:change=move |event| {
                changes.on_change(&event);
            }
        >
            {sheet.view("changes")}
        </div>
    }
}
