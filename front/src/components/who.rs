//! Who is asking: the agent, and where it works.

use ask_user_shared::Asker;

use super::icon::Icon;
use crate::markup::prelude::*;
use crate::words::{self, printable};

/// The agent, its credential, its project, its branch and its worktree. All but the credential are
/// the agent's own claims. A list that is grouped by project leaves the project out.
pub(super) fn who(asker: &Asker, credential: Option<String>, names_project: bool) -> AnyView {
    let credential = credential.map(|name| {
        view! {
            " "
            <span class="who__credential" title="The credential that asked. The server has verified it.">
                {Icon::Key.view()}
                <span class="visually-hidden">"credential "</span>
                <bdi>{name}</bdi>
            </span>
        }
    });
    let project = asker.project().filter(|_| names_project).map(|project| {
        let path = asker.project_path().map(printable);
        view! { " " <bdi title=path>{printable(project)}</bdi> }
    });
    let place = |icon: Icon, label: &'static str, name: &str| {
        view! {
            " "
            <span class="who__place">
                {icon.view()}
                <span class="visually-hidden">{label}</span>
                <bdi>{printable(name)}</bdi>
            </span>
        }
    };
    let branch = asker
        .branch
        .as_deref()
        .map(|name| place(Icon::Branch, "branch ", name));
    let worktree = asker
        .worktree()
        .map(|name| place(Icon::Folder, "worktree ", name));
    view! {
        <span class="who">
            <bdi class="who__agent">{words::agent(asker)}</bdi>
            {credential}
            {project}
            {branch}
            {worktree}
        </span>
    }
}

/// What the session is doing, if its agent has said.
pub(super) fn task(asker: &Asker) -> Option<AnyView> {
    let task = printable(asker.task.as_deref()?);
    Some(view! { <p class="who__task" dir="auto">{task}</p> })
}
