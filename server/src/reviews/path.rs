//! The rules for a reviewed file's path that can be checked without its workspace.

use gix_validate::path::component;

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

/// Whether any file system takes `name` for `.git`, or for a path through it. This is the same on
/// every system, since a Linux server has Windows agents, and can mount their disks.
pub(crate) fn is_git_folder(name: &str) -> bool {
    let options = component::Options {
        protect_windows: false,
        protect_hfs: true,
        protect_ntfs: true,
    };
    name.split('\\').any(|part| {
        let checked = component(part.into(), None, options);
        matches!(checked, Err(component::Error::DotGitDir))
    })
}

/// False for a name that Windows takes for something else: a device such as `NUL`, a stream such
/// as `a:b`, or the same name without its last dot or space.
pub(crate) fn is_valid_on_windows(name: &str) -> bool {
    component(name.into(), None, component::Options::default()).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_the_git_folder_is_refused() {
        for path in [
            ".git/config",
            "a/.GIT/config",
            ".git. ./config",
            "GIT~1/config",
            "git~1 /config",
            ".git::$INDEX_ALLOCATION/config",
            ".g\u{200c}it/config",
            r"a\.git\config",
        ] {
            assert!(check_resolved(path).is_err(), "{path}");
        }
    }

    #[test]
    fn a_name_that_only_resembles_the_git_folder_is_allowed() {
        for path in [".gitignore", ".github/ci.yml", "git/a", "a.git/b", "git~10"] {
            assert_eq!(check_resolved(path), Ok(()), "{path}");
        }
    }

    #[test]
    fn windows_takes_no_device_stream_or_trailing_dot_for_a_file() {
        for name in ["NUL", "con.txt", "plan.md:hidden", ".boring.", "plan "] {
            assert!(!is_valid_on_windows(name), "{name}");
        }
        for name in ["plan.md", ".env", "console.ts", "my plan", "$id"] {
            assert!(is_valid_on_windows(name), "{name}");
        }
    }
}
