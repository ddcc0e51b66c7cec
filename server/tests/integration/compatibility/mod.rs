//! Checks that today's build breaks no release. Each has its fixtures in a folder named
//! `tests/release-COMMIT`, as `docs/compatibility.md` describes.

mod command_line;
mod openapi;
mod replay;
mod schema;
mod tools;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

/// One line for each change that would break a user of the release.
type Breaks = Vec<String>;

fn releases() -> Vec<PathBuf> {
    let mut folders = paths_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests"));
    folders.retain(|folder| {
        let name = folder.file_name().unwrap().to_string_lossy();
        name.starts_with("release-")
    });
    assert!(!folders.is_empty());
    folders
}

fn paths_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// The items of an array. Anything else has none.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The entries of an object. Anything else has none.
fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

#[track_caller]
fn assert_unbroken(fixture: &Path, breaks: &[String]) {
    assert!(
        breaks.is_empty(),
        "this build breaks {}:\n{}",
        fixture.display(),
        breaks.join("\n")
    );
}
