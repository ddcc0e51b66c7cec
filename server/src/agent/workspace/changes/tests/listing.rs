//! Which paths a snapshot lists.

use super::*;

#[test]
fn lists_edited_added_and_deleted_files_but_not_ignored_ones() {
    let repository = Repository::with(&[("b", "old\n"), ("c", "c\n"), (".gitignore", "*.log")]);
    repository.write("a/new", "a\n");
    repository.write("b", "new\n");
    repository.remove("c");
    repository.write("build.log", "log\n");
    let snapshot = repository.snapshot();
    assert_eq!(summary(&snapshot), ["A a/new", "M b", "D c"]);
    assert_eq!(text(old(&snapshot, "b")), "old\n");
    assert_eq!(text(new(&snapshot, "b")), "new\n");
    assert_eq!(snapshot.base, "HEAD");
    assert_eq!(snapshot.base_commit, repository.git("rev-parse HEAD"));
}

#[test]
fn staged_shows_only_the_index() {
    let repository = Repository::with(&[("a", "old\n")]);
    repository.write("a", "staged\n");
    repository.git("add a");
    repository.write("a", "unstaged\n");
    repository.write("untracked", "u\n");
    repository.write("intended", "i\n");
    repository.git("add --intent-to-add intended");
    let snapshot = repository.try_snapshot(None, true).unwrap();
    assert_eq!(summary(&snapshot), ["M a"]);
    assert_eq!(text(new(&snapshot, "a")), "staged\n");
}

#[test]
fn a_file_with_the_content_of_the_base_is_no_change() {
    let repository = Repository::with(&[("touched", "t"), ("reverted", "r"), ("uncached", "u")]);
    repository.touch("touched");
    repository.write("reverted", "edit");
    repository.write("gone", "g");
    repository.git("add reverted gone");
    repository.write("reverted", "r");
    repository.remove("gone");
    repository.git("rm --cached uncached");
    repository.assert_unchanged();
}

#[test]
fn a_base_that_has_moved_on_is_compared_at_the_merge_base() {
    let repository = Repository::with(&[("a", "a\n")]);
    let fork = repository.git("rev-parse HEAD");
    repository.write("theirs", "t\n");
    repository.commit();
    repository.git("switch -c work HEAD~1");
    repository.write("committed", "c\n");
    repository.commit();
    repository.write("untracked", "u\n");
    let snapshot = repository.try_snapshot(Some("main"), false).unwrap();
    assert_eq!(summary(&snapshot), ["A committed", "A untracked"]);
    assert_eq!(snapshot.base, "main");
    assert_eq!(snapshot.base_commit, fork);
}

#[test]
fn a_subfolder_shows_only_its_own_changes() {
    let mut repository = Repository::with(&[("app/a", "a\n"), ("apple", "b\n")]);
    for path in ["app/a", "app/deep/new", "apple", "outside"] {
        repository.write(path, path);
    }
    repository.root.push("app");
    let snapshot = repository.snapshot();
    assert_eq!(summary(&snapshot), ["M a", "A deep/new"]);
    assert_eq!(text(new(&snapshot, "a")), "app/a");
}

#[test]
fn works_in_a_linked_worktree() {
    let mut repository = Repository::with(&[("a", "a\n")]);
    repository.git("worktree add ../linked");
    repository.write("elsewhere", "e\n");
    repository.root.set_file_name("linked");
    repository.write("a", "b\n");
    assert_eq!(summary(&repository.snapshot()), ["M a"]);
}

#[test]
fn works_in_a_shallow_clone() {
    let mut repository = Repository::with(&[("a", "a\n")]);
    repository.commit();
    repository.enter_clone("--depth=1");
    repository.write("a", "b\n");
    assert_eq!(summary(&repository.snapshot()), ["M a"]);
    let result = repository.try_snapshot(Some("HEAD~1"), false);
    assert_refused(result, "Base", "shallow clone");
}

#[test]
fn works_with_sha256_hashes() {
    let repository = Repository::without_git();
    repository.git("init --object-format=sha256");
    repository.write("a", "a\n");
    repository.commit();
    repository.write("a", "b\n");
    assert_eq!(text(old(&repository.snapshot(), "a")), "a\n");
}

#[test]
fn files_outside_a_sparse_checkout_are_not_deleted() {
    let repository = Repository::with(&[("in/a", "a\n"), ("out/b", "b\n")]);
    repository.git("sparse-checkout set in");
    repository.write("in/a", "edit\n");
    assert_eq!(summary(&repository.snapshot()), ["M in/a"]);
}

#[test]
fn a_file_and_a_folder_can_replace_each_other() {
    let repository = Repository::with(&[("a", "1\n"), ("b/c", "2\n")]);
    repository.remove("a");
    repository.write("a/d", "3\n");
    fs::remove_dir_all(repository.root.join("b")).unwrap();
    repository.write("b", "4\n");
    let expected = ["D a", "A a/d", "A b", "D b/c"];
    assert_eq!(summary(&repository.snapshot()), expected);
}

#[test]
fn odd_names_are_listed() {
    let names = ["\"q\"", "*", "-dash", ":(top)x", "a b", "a\nb", "日本"];
    let repository = Repository::with(&names.map(|name| (name, "old\n")));
    for name in names {
        repository.write(name, name);
    }
    let snapshot = repository.snapshot();
    for name in names {
        assert_eq!(text(new(&snapshot, name)), name);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_utf8_stay_apart() {
    let repository = Repository::with(&[]);
    repository.write(super::super::git_path::os_string(b"\xfe/a"), "1");
    repository.write(super::super::git_path::os_string(b"\xff/a"), "2");
    let snapshot = repository.snapshot();
    assert_eq!(summary(&snapshot), [r"A \xfe/a", r"A \xff/a"]);
    assert_eq!(text(new(&snapshot, r"\xff/a")), "2");
}

#[test]
fn private_files_that_git_would_commit_are_listed_without_their_content() {
    let repository = Repository::with(&[(".boring/ask-user/tracked", "old")]);
    repository.write(".boring/ask-user/tracked", "secret");
    repository.write(".boring/ask-user/token", "secret");
    repository.write("a", "a");
    let snapshot = repository.snapshot();
    let listed = [
        "A .boring/ask-user/token",
        "M .boring/ask-user/tracked",
        "A a",
    ];
    assert_eq!(summary(&snapshot), listed);
    assert!(!serde_json::to_string(&snapshot).unwrap().contains("secret"));
}
