//! Which deleted and added files are paired.

use super::*;

fn numbered_lines(count: usize) -> String {
    (0..count)
        .map(|number| format!("line {number}\n"))
        .collect()
}

#[test]
fn equal_files_are_paired_by_name_first() {
    let repository = Repository::with(&[("a/x", "same\0"), ("b/y", "same\0")]);
    repository.remove("a/x");
    repository.remove("b/y");
    repository.write("c/y", "same\0");
    repository.write("d/z", "same\0");
    let snapshot = repository.snapshot();
    assert_eq!(summary(&snapshot), ["R b/y c/y", "R a/x d/z"]);
    assert_eq!(snapshot.fingerprints.len(), 4);
}

#[test]
fn the_most_similar_file_is_the_rename() {
    let repository = Repository::with(&[("old", &numbered_lines(20))]);
    repository.remove("old");
    repository.write("far", numbered_lines(14));
    repository.write("near", numbered_lines(21));
    let snapshot = repository.snapshot();
    assert_eq!(summary(&snapshot), ["A far", "R old near"]);
    assert_eq!(text(old(&snapshot, "near")), numbered_lines(20));
}

#[test]
fn files_that_share_little_are_not_paired() {
    let repository = Repository::with(&[("old", &numbered_lines(20)), ("empty", "")]);
    repository.remove("old");
    repository.remove("empty");
    repository.write("new", numbered_lines(5));
    repository.write("blank", "");
    let expected = ["A blank", "D empty", "A new", "D old"];
    assert_eq!(summary(&repository.snapshot()), expected);
}

#[test]
fn a_staged_rename_is_found() {
    let repository = Repository::with(&[("old", "a\n")]);
    repository.git("mv old new");
    let snapshot = repository.try_snapshot(None, true).unwrap();
    assert_eq!(summary(&snapshot), ["R old new"]);
}
