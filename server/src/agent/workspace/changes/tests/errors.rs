//! What is refused, and in which words.

use super::*;

#[test]
fn a_folder_outside_a_repository_is_refused() {
    let result = Repository::without_git().try_snapshot(None, false);
    assert_refused(result, "Repository", "not in the working tree");
}

#[test]
fn a_bare_repository_is_refused() {
    let repository = Repository::without_git();
    repository.git("init --bare");
    let result = repository.try_snapshot(None, false);
    assert_refused(result, "Repository", "not in the working tree");
}

#[test]
fn a_repository_without_commits_is_refused() {
    let repository = Repository::without_git();
    repository.git("init");
    assert_refused(
        repository.try_snapshot(None, false),
        "Repository",
        "no commits",
    );
}

#[test]
fn no_changes_against_head_suggests_a_base() {
    let result = Repository::with(&[]).try_snapshot(None, false);
    assert_refused(result, "Repository", "set `base`");
}

#[test]
fn no_staged_changes_mentions_the_unstaged_ones() {
    let repository = Repository::with(&[]);
    repository.write("a", "a");
    assert_refused(
        repository.try_snapshot(None, true),
        "Repository",
        "unstaged",
    );
}

#[test]
fn a_bad_base_is_refused_with_its_fault() {
    let repository = Repository::with(&[("a", "a")]);
    let unrelated = repository.git("commit-tree HEAD^{tree} -m unrelated");
    for (base, fault) in [
        ("", "not known"),
        ("nowhere", "not known"),
        ("@{upstream}", "not known"),
        ("--output=x", "dash"),
        ("main..HEAD", "range"),
        ("^main", "range"),
        ("a\0b", "control character"),
        ("HEAD:a", "not a commit"),
        ("HEAD^{tree}", "not a commit"),
        (&unrelated, "no history"),
    ] {
        assert_refused(repository.try_snapshot(Some(base), false), "Base", fault);
    }
}

#[test]
fn a_conflict_is_shown_in_the_working_tree_but_not_in_the_index() {
    let repository = Repository::with(&[("a", "base\n")]);
    repository.write("a", "theirs\n");
    repository.commit();
    repository.git("switch -c work HEAD~1");
    repository.write("a", "ours\n");
    repository.commit();
    repository.try_git("merge main");
    assert!(text(new(&repository.snapshot(), "a")).starts_with("<<<<<<<"));
    let result = repository.try_snapshot(None, true);
    assert_refused(result, "Repository", "a has an unresolved merge conflict");
}

#[test]
fn a_damaged_index_is_reported() {
    let repository = Repository::with(&[]);
    repository.write(".git/index", "damaged");
    assert_refused(repository.try_snapshot(None, false), "Tooling", "index");
}

#[test]
fn a_missing_git_is_reported() {
    let mut repository = Repository::without_git();
    repository.variables.push(("PATH", repository.root.clone()));
    assert_refused(repository.try_snapshot(None, false), "Tooling", "not found");
}

/// Has a shell script in place of git.
fn with_fake_git(script: &str) -> Repository {
    let mut repository = Repository::without_git();
    repository.write("script", format!("#!/bin/sh\n{script}\n"));
    // A file that this process wrote may be open in another test's child, and then cannot be run.
    let mut install = Command::new("install");
    install
        .args(["script", "git"])
        .current_dir(&repository.root);
    assert!(install.status().unwrap().success());
    let path = format!("{}:/usr/bin:/bin", repository.root.display());
    repository.variables.push(("PATH", path.into()));
    repository
}

#[test]
fn a_git_that_ignores_the_overrides_is_too_old() {
    let repository = with_fake_git("echo true");
    assert_refused(repository.try_snapshot(None, false), "Tooling", "too old");
}

#[test]
fn dubious_ownership_names_the_setting() {
    let repository = with_fake_git("echo 'dubious ownership: add safe.directory' >&2; exit 128");
    let result = repository.try_snapshot(None, false);
    assert_refused(result, "Repository", "safe.directory");
}

#[test]
fn a_git_that_hangs_is_stopped() {
    let mut repository = with_fake_git("exec sleep 100000");
    repository.timeout = Duration::from_millis(100);
    assert_refused(
        repository.try_snapshot(None, false),
        "Tooling",
        "was stopped",
    );
}
