//! Chooses the workspace of `ask-user mcp` when the agent's configuration names one.
//!
//! That configuration is often committed, and so reaches other worktrees, clones and machines. An
//! absolute `--workspace` in it then names somebody else's files. In that case the workspace is the
//! checkout that the agent runs in.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::{git, program};
use crate::clients::setup::Scope;
use crate::clients::{PRODUCTS, variables};

/// The workspace to use in place of `named`, for a process that was started in `here`. Returns
/// `None` if `named` is right.
pub(super) fn replacement_for(named: &Path, here: &Path) -> Option<PathBuf> {
    // The agent did not fill in a placeholder such as `${workspaceFolder}`.
    let is_unexpanded = named.to_string_lossy().starts_with("${");
    if is_unexpanded {
        return Some(git::root(here).unwrap_or(here).into());
    }
    let is_from_variable =
        env::var_os(variables::WORKSPACE).is_some_and(|value| value == named.as_os_str());
    if is_from_variable {
        return None;
    }
    // This comes first, since a path from another operating system may look relative here.
    if !named.exists() {
        return project_with_entry(named, here).or_else(|| project_root(here));
    }
    if named.is_relative() {
        return None;
    }
    let real = dunce::canonicalize(named).ok()?;
    let own = same_folder_in_own_worktree(&real, here).or_else(|| copied_project(named, here))?;
    (own != real).then_some(own)
}

/// The counterpart of `named` in the innermost worktree of its repository that contains `here`.
fn same_folder_in_own_worktree(named: &Path, here: &Path) -> Option<PathBuf> {
    let named_root = git::root(named)?;
    let repository = git::repository(named_root)?;
    let own_root = here
        .ancestors()
        .find(|folder| git::repository(folder).as_ref() == Some(&repository))?;
    let same_folder = own_root.join(named.strip_prefix(named_root).ok()?);
    // The worktree's branch may not have that subfolder.
    Some(dunce::canonicalize(same_folder).unwrap_or_else(|_| own_root.into()))
}

/// The project around `here`, if it is a clone or a copy of `named` that brought the entry with it.
fn copied_project(named: &Path, here: &Path) -> Option<PathBuf> {
    // If `named` has no entry itself, then this is no copy of it: somebody chose it by hand.
    if !configuration_holds(named, &format!("\"{}\"", program::NAME)) {
        return None;
    }
    project_with_entry(named, here)
}

/// The folder around `here` whose own configuration has the entry that names `named`.
fn project_with_entry(named: &Path, here: &Path) -> Option<PathBuf> {
    let argument = serde_json::Value::from(format!("--workspace={}", named.display())).to_string();
    for folder in here.ancestors().take_while(|folder| !is_home(folder)) {
        if configuration_holds(folder, &argument) {
            return Some(folder.into());
        }
        if git::is_root(folder) {
            break;
        }
    }
    None
}

/// Whether any product's configuration file in `project` contains `text`.
fn configuration_holds(project: &Path, text: &str) -> bool {
    PRODUCTS
        .iter()
        .filter(|product| product.setup.scope != Scope::User)
        .filter_map(|product| (product.setup.file)(project).ok())
        .filter_map(|file| fs::read_to_string(file).ok())
        .any(|content| content.contains(text))
}

fn project_root(here: &Path) -> Option<PathBuf> {
    git::root(here)
        .filter(|root| !is_home(root))
        .map(PathBuf::from)
}

/// Some agents start their servers in the home folder. That is not a project, even if it is under
/// version control.
fn is_home(folder: &Path) -> bool {
    etcetera::home_dir()
        .is_ok_and(|home| dunce::canonicalize(home).is_ok_and(|home| home == folder))
}
