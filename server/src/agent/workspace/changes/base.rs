//! Finds the commit to compare with.

use super::ChangesError;
use super::git::Git;

/// The hash of `HEAD`, or of the last commit that it shares with `base`. As in a pull request,
/// what `base` has gained since then does not count.
pub(super) fn resolve(git: &Git, base: Option<&str>) -> Result<String, ChangesError> {
    let Some(head) = find(git, "HEAD^{commit}")? else {
        return Err(ChangesError::Repository(
            "The repository's current branch has no commits, so there is nothing to compare \
             with. Make a first commit, which may be empty, or review the files one by one."
                .into(),
        ));
    };
    let Some(base) = base else {
        return Ok(head);
    };
    let commit = find_commit(git, base)?;
    if let Some(shared) = git.object_id(&["merge-base", &head, &commit])? {
        return Ok(shared);
    }
    let fault = if is_shallow(git)? {
        "shares no commit with HEAD in this shallow clone. Fetch more history with `git fetch \
         --unshallow`, or name a commit of the current branch."
    } else {
        "shares no history with HEAD. Name the branch or commit that the work started from."
    };
    Err(refusal(base, fault))
}

fn find_commit(git: &Git, base: &str) -> Result<String, ChangesError> {
    let refuse = |fault: &str| {
        let fault = format!("{fault}. Name one branch, tag or commit, such as main or HEAD~1.");
        Err(refusal(base, &fault))
    };
    if base.starts_with('-') {
        return refuse("starts with a dash");
    }
    if base.contains(char::is_control) {
        return refuse("holds a control character");
    }
    if base.contains("..") || base.starts_with('^') {
        return refuse("is a range");
    }
    let Some(object) = find(git, base)? else {
        if is_shallow(git)? {
            return refuse("is not in this shallow clone, and may have to be fetched");
        }
        return refuse("is not known in this repository");
    };
    match find(git, &format!("{object}^{{commit}}"))? {
        Some(commit) => Ok(commit),
        None => refuse("is not a commit of this repository"),
    }
}

fn find(git: &Git, name: &str) -> Result<Option<String>, ChangesError> {
    git.object_id(&["rev-parse", "--verify", "--quiet", name])
}

fn is_shallow(git: &Git) -> Result<bool, ChangesError> {
    let answer = git.run(&["rev-parse", "--is-shallow-repository"], Vec::new())?;
    Ok(answer.starts_with(b"true"))
}

fn refusal(base: &str, fault: &str) -> ChangesError {
    ChangesError::Base(format!("The base {base:?} {fault}"))
}
