//! A menu that narrows a list to one project.

use leptos::ev::Event;

use crate::inbox::projects::{self, Project};
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::words::printable;

/// The value of the option for all projects. That of any other is its path after a slash.
const ALL: &str = "all";

/// There is none while there is nothing to choose between.
pub(super) fn view(
    pane: Pane,
    label: &'static str,
    chosen: Signal<Option<String>>,
    choose: impl Fn(Option<String>) + Copy + Send + 'static,
) -> AnyView {
    let options = Memo::new(move |_| {
        let mut projects = projects::all(&pane.inbox.read());
        if let Some(path) = chosen.get()
            && projects.iter().all(|project| project.path != path)
        {
            projects.push(Project {
                name: printable(&path),
                path,
            });
        }
        projects
    });
    let option = move |Project { path, name }| {
        let value = format!("/{path}");
        let is_chosen = Memo::new(move |_| chosen.read().as_ref() == Some(&path));
        view! { <option value=value selected=is_chosen prop:selected=is_chosen>{name}</option> }
    };
    let on_change = move |event: Event| {
        choose(
            event_target_value(&event)
                .strip_prefix('/')
                .map(String::from),
        )
    };
    let is_needed = Memo::new(move |_| options.read().len() > 1 || chosen.read().is_some());
    let key = |project: &Project| (project.path.clone(), project.name.clone());
    let menu = move || {
        is_needed.get().then(|| {
            view! {
                <select class="project-menu" aria-label=label on:change=on_change>
                    <option value=ALL prop:selected=move || chosen.read().is_none()>
                        "All projects"
                    </option>
                    <For each=move || options.get() key=key children=option />
                </select>
            }
        })
    };
    menu.erase()
}
