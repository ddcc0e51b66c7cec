//! What makes a snapshot stale, and what does not.

use super::*;

fn stale(repository: &Repository, snapshot: &Snapshot) -> Vec<String> {
    let before = &snapshot.fingerprints;
    let now = repository.fingerprints(snapshot);
    let mut paths: Vec<String> = before.keys().chain(now.keys()).cloned().collect();
    paths.retain(|path| before.get(path) != now.get(path));
    paths.sort();
    paths.dedup();
    paths
}

#[test]
fn staging_and_committing_change_nothing() {
    let repository = Repository::with(&[
        (".gitattributes", "crlf eol=crlf\nfiltered filter=upper"),
        ("crlf", "1\n"),
        ("deleted", "d\n"),
        ("edited", "e\n"),
        ("moved", "m\n"),
        ("run", "r\n"),
        ("touched", "t\n"),
    ]);
    repository.write("../.gitconfig", "[filter \"upper\"]\nclean = tr a-z A-Z");
    repository.write("crlf", "1\r\n2\r\n");
    repository.remove("deleted");
    repository.write("edited", "edit\n");
    repository.write("filtered", "f\n");
    repository.write("large", "x".repeat(600_000));
    repository.remove("moved");
    repository.write("moved-here", "m\n");
    repository.set_mode("run", 0o755);
    repository.touch("touched");
    std::os::unix::fs::symlink("nowhere", repository.root.join("link")).unwrap();
    repository.git("init nested");
    repository.git("-C nested commit --allow-empty -m first");
    let snapshot = repository.snapshot();
    assert_eq!(snapshot.fingerprints.len(), 10);
    assert_eq!(repository.fingerprints(&snapshot), snapshot.fingerprints);
    repository.git("add --all");
    assert_eq!(repository.fingerprints(&snapshot), snapshot.fingerprints);
    repository.commit();
    assert_eq!(repository.fingerprints(&snapshot), snapshot.fingerprints);
}

#[test]
fn every_later_change_is_noticed() {
    let names = ["clean", "deleted", "edited", "mode", "reverted", "same"];
    let repository = Repository::with(&names.map(|name| (name, "1")));
    for name in &names[1..] {
        repository.write(name, "2");
    }
    let snapshot = repository.snapshot();
    repository.write("added", "3");
    repository.write("clean", "3");
    repository.remove("deleted");
    repository.write("edited", "3");
    repository.set_mode("mode", 0o755);
    repository.write("reverted", "1");
    repository.write("same", "2");
    let expected = ["added", "clean", "deleted", "edited", "mode", "reverted"];
    assert_eq!(stale(&repository, &snapshot), expected);
}

#[test]
fn an_edit_of_a_large_file_is_noticed() {
    let repository = Repository::with(&[]);
    repository.write("large", "x".repeat(600_000));
    repository.touch("large");
    let snapshot = repository.snapshot();
    repository.write("large", "y".repeat(600_000));
    assert_eq!(stale(&repository, &snapshot), ["large"]);
}

#[test]
fn a_tree_without_changes_has_no_fingerprints() {
    let repository = Repository::with(&[]);
    repository.write("a", "a");
    let snapshot = repository.snapshot();
    repository.remove("a");
    assert!(repository.fingerprints(&snapshot).is_empty());
}

#[test]
fn a_staged_snapshot_is_stale_only_when_the_index_changes() {
    let repository = Repository::with(&[("a", "1")]);
    repository.write("a", "2");
    repository.git("add a");
    let snapshot = repository.try_snapshot(None, true).unwrap();
    repository.git("commit -m work");
    repository.write("a", "3");
    assert!(stale(&repository, &snapshot).is_empty());
    repository.git("add a");
    assert_eq!(stale(&repository, &snapshot), ["a"]);
}

#[test]
fn only_a_full_hash_is_taken_as_the_commit() {
    let repository = Repository::with(&[]);
    let workspace = Workspace::new(&repository.root, []);
    let result = fingerprint(&workspace, repository.environment(), "--output=x", false);
    assert!(matches!(result, Err(ChangesError::Base(_))));
}
