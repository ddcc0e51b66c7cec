//! The rules for a reviewed file's path that can be checked without its workspace.

/// Checks a path that another process says it has resolved.
pub(crate) fn check_resolved(path: &str) -> Result<(), String> {
    let is_plain = |name: &str| !["", ".", ".."].contains(&name) && !is_git_folder(name);
    if path.split('/').all(is_plain) && !path.contains(char::is_control) {
        return Ok(());
    }
    let fault = "Must be a path from the workspace's root, without `.`, `..`, `.git` or a control \
                 character.";
    Err(fault.into())
}

/// Some file systems ignore case, and Windows ignores dots and spaces at the end of a name.
pub(crate) fn is_git_folder(name: &str) -> bool {
    name.trim_end_matches(['.', ' '])
        .eq_ignore_ascii_case(".git")
}
