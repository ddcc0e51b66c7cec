//! Decides where an agent's path really leads, and whether a review may write there.

use std::path::{Component, Path, PathBuf};

use super::Workspace;

impl Workspace {
    /// The path below the root, with `/` between its parts and every link followed. The error says what is wrong.
    pub fn resolve(&self, given: &str) -> Result<String, String> {
        if given.contains(char::is_control) {
            return Err("Holds a control character.".into());
        }
        let real = follow(&self.root.join(given))?;
        let below = real
            .strip_prefix(&self.root)
            .map_err(|_| format!("Leads outside the workspace, {}.", self.root.display()))?;
        // Some file systems ignore capitals, and Windows the dots and spaces at a name's end.
        let is_git = |part: Component| {
            part.as_os_str().to_string_lossy().trim_end_matches(['.', ' ']).eq_ignore_ascii_case(".git")
        };
        let in_small_letters = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
        let is_private = |folder: PathBuf| in_small_letters(&real).starts_with(in_small_letters(&folder));
        if below.components().any(is_git) {
            Err("Leads into .git, which a review may not change.".into())
        } else if self.private_folders().any(is_private) {
            Err("Leads into ask-user's own data, which a review may not change.".into())
        } else if given.ends_with(['/', std::path::MAIN_SEPARATOR]) || (real.exists() && !real.is_file()) {
            Err("Is a folder, or something else that is not a file.".into())
        } else if real.ancestors().skip(1).any(|parent| parent.exists() && !parent.is_dir()) {
            Err("Leads through a file as if it were a folder.".into())
        } else {
            let parts: Option<Vec<&str>> = below.iter().map(|part| part.to_str()).collect();
            parts.map(|parts| parts.join("/")).ok_or("Leads to a name that is not UTF-8.".into())
        }
    }
}

/// Like `canonicalize`, for a path whose end need not exist yet.
fn follow(path: &Path) -> Result<PathBuf, String> {
    let mut real = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            real.pop();
            continue;
        }
        real.push(part);
        if real.is_symlink() {
            real = real.canonicalize().map_err(|_| "Leads through a link to nothing.")?;
        }
    }
    Ok(real)
}
