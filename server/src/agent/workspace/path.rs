//! Turns the path that an agent gave into a canonical one, and refuses any that it may not write.
//!
//! This only names the file and explains a refusal. `folder.rs` confines the reads and writes.

use std::path::{Component, Path, PathBuf};

use super::Workspace;
use crate::reviews::path::{is_git_folder, is_valid_on_windows};

/// The longest name of a file or a folder, on the usual file systems.
pub(super) const MAX_NAME_BYTES: usize = 255;

impl Workspace {
    /// The path from the root, with `/` between its parts and every link followed. The error says
    /// what is wrong.
    pub fn resolve(&self, given: &str) -> Result<String, String> {
        if given.contains(char::is_control) {
            return Err("Holds a control character.".into());
        }
        let real = follow_links(&self.root.join(given))?;
        let Ok(relative) = real.strip_prefix(&self.root) else {
            let root = self.root.display();
            return Err(format!("Leads outside the workspace, {root}."));
        };
        if relative
            .iter()
            .any(|name| is_git_folder(&name.to_string_lossy()))
        {
            return Err("Leads into .git, which is off limits.".into());
        }
        if relative.iter().any(|name| name.len() > MAX_NAME_BYTES) {
            return Err(format!(
                "Has a name that is longer than {MAX_NAME_BYTES} bytes."
            ));
        }
        if self.is_private(&real) {
            return Err("Leads into ask-user's own data, which is off limits.".into());
        }
        let ends_like_folder = given.ends_with(['/', std::path::MAIN_SEPARATOR]);
        if ends_like_folder || (real.exists() && !real.is_file()) {
            return Err("Is a folder, or something else that is not a file.".into());
        }
        let mut parents = real.ancestors().skip(1);
        if parents.any(|parent| parent.exists() && !parent.is_dir()) {
            return Err("Leads through a file as if it were a folder.".into());
        }
        let names: Option<Vec<&str>> = relative.iter().map(|name| name.to_str()).collect();
        let names = names.ok_or("Leads to a name that is not UTF-8.")?;
        if cfg!(windows) && !names.iter().all(|name| is_valid_on_windows(name)) {
            return Err("Has a name that Windows does not allow for a file.".into());
        }
        Ok(names.join("/"))
    }

    fn is_private(&self, real: &Path) -> bool {
        self.private_check()(real)
    }

    /// Tells whether a path is in a private folder, for as many paths as needed. Ignores case, as
    /// some file systems do.
    pub(super) fn private_check(&self) -> impl Fn(&Path) -> bool {
        let lowercase = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
        let folders = self.private_folders();
        let folders: Vec<PathBuf> = folders.iter().map(|folder| lowercase(folder)).collect();
        move |real| {
            let real = lowercase(real);
            folders.iter().any(|folder| real.starts_with(folder))
        }
    }
}

/// The folder and the file name of a resolved path. The folder is empty for a file in the root.
pub(super) fn split_path(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// Refuses a path that only a shell, a browser or another system understands. Taken literally,
/// it would create a folder with a name such as `~`.
pub(crate) fn check_spelling(given: &str) -> Result<(), String> {
    let first = given.split_once(['/', '\\']).map_or("", |(first, _)| first);
    let is_variable = ["${", "$(", "$env:"]
        .iter()
        .any(|start| first.starts_with(start))
        || first.strip_prefix('$').is_some_and(is_variable_name)
        || first
            .strip_prefix('%')
            .is_some_and(|rest| rest.ends_with('%'));
    let is_drive = first.len() == 2 && first.ends_with(':');
    let fault = if first.starts_with('~') || given.split('/').any(|name| name == "~") {
        "Uses ~, which only a shell expands."
    } else if given.starts_with([' ', '"', '\'', '`']) {
        "Starts with a space or a quotation mark."
    } else if is_variable {
        "Starts with a variable, which only a shell expands."
    } else if !cfg!(windows) && (is_drive || given.contains('\\')) {
        "Is a Windows path, with a drive or a backslash."
    } else if (first.ends_with(':') && !is_drive) || given.starts_with("file:") {
        "Is a URL, not a path."
    } else {
        return Ok(());
    };
    Err(format!(
        "{fault} Give the path from the workspace's root, such as docs/plan.md."
    ))
}

/// Only a name in capitals counts, since web frameworks name folders such as `$id`.
fn is_variable_name(name: &str) -> bool {
    !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
}

/// Like `canonicalize`, for a path whose end need not exist yet. `cap-std` cannot do this step:
/// it refuses every absolute path and absolute link, even one that stays inside the workspace.
fn follow_links(path: &Path) -> Result<PathBuf, String> {
    let mut real = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            real.pop();
            continue;
        }
        real.push(part);
        if real.is_symlink() {
            real = dunce::canonicalize(&real).map_err(|_| "Leads through a link to nothing.")?;
        } else if matches!(part, Component::Normal(_))
            && let Ok(stored) = dunce::canonicalize(&real)
        {
            // On Windows and macOS a folder has several spellings, such as `BORING~1` for
            // `.boring`. The checks must see the one that is stored.
            real = stored;
        }
    }
    Ok(real)
}
