//! What is left out past each limit.

use super::*;
use crate::reviews::changes::snapshot::{
    MAX_FILE_BYTES, MAX_FILES, MAX_FINGERPRINTS, MAX_TOTAL_BYTES,
};

#[test]
fn a_large_file_is_listed_with_its_size() {
    let repository = Repository::with(&[]);
    repository.write("large", "x".repeat(MAX_FILE_BYTES + 1));
    let huge = File::create(repository.root.join("huge")).unwrap();
    huge.set_len(2 << 30).unwrap();
    let snapshot = repository.snapshot();
    assert_eq!(reason(new(&snapshot, "large")), "it is over 2 MB");
    assert_eq!(reason(new(&snapshot, "huge")), "it is over 2 MB");
    assert_eq!(new(&snapshot, "huge").size, 2 << 30);
}

#[test]
fn past_the_total_size_the_largest_file_is_left_out() {
    let repository = Repository::with(&[]);
    repository.write("largest", "x".repeat(MAX_FILE_BYTES));
    for number in 0..MAX_TOTAL_BYTES / MAX_FILE_BYTES {
        repository.write(format!("part{number}"), "x".repeat(MAX_FILE_BYTES - 1));
    }
    let snapshot = repository.snapshot();
    assert!(reason(new(&snapshot, "largest")).contains("too large"));
    for file in &snapshot.files[1..] {
        assert_eq!(text(new(&snapshot, &file.path)).len(), MAX_FILE_BYTES - 1);
    }
}

#[test]
fn past_the_number_of_files_untracked_ones_are_only_named() {
    let repository = Repository::with(&[("z", "old")]);
    repository.write("z", "new");
    for number in 0..MAX_FILES {
        repository.write(format!("generated/{number:04}"), "");
    }
    let snapshot = repository.snapshot();
    assert_eq!(snapshot.files.len(), MAX_FILES);
    assert_eq!(text(new(&snapshot, "z")), "new");
    assert_eq!(
        snapshot.unlisted,
        [format!("generated/{:04}", MAX_FILES - 1)]
    );
    assert_eq!(snapshot.fingerprints.len(), MAX_FILES + 1);
}

#[test]
fn too_many_files_are_refused_with_the_folder_that_has_most() {
    let repository = Repository::with(&[]);
    repository.write("a", "");
    for number in 0..MAX_FINGERPRINTS {
        repository.write(format!("generated/{number}"), "");
    }
    let result = repository.try_snapshot(None, false);
    assert_refused(result, "Repository", "10000 of them are in generated/");
}
