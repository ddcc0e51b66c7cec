//! How each kind of file is shown.

use std::os::unix::fs::symlink;

use super::*;

#[test]
fn tells_text_pictures_and_binary_files_apart() {
    let repository = Repository::with(&[]);
    repository.write("picture", b"\x89PNG\r\n\x1a\n");
    repository.write("drawing.svg", "<svg/>");
    repository.write("notes", "GIF is a format");
    repository.write("nul", "a\0b");
    repository.write("latin", b"caf\xe9");
    let snapshot = repository.snapshot();
    let picture = &new(&snapshot, "picture").content;
    assert!(matches!(picture, FileContent::Picture { base64 } if base64 == "iVBORw0KGgo="));
    assert_eq!(text(new(&snapshot, "drawing.svg")), "<svg/>");
    assert_eq!(text(new(&snapshot, "notes")), "GIF is a format");
    assert!(matches!(new(&snapshot, "nul").content, FileContent::Binary));
    let latin = &new(&snapshot, "latin").content;
    assert!(matches!(latin, FileContent::LeftOut { reason } if reason.contains("not UTF-8")));
}

#[test]
fn a_change_of_mode_keeps_the_hash() {
    let repository = Repository::with(&[("run", "true\n")]);
    repository.set_mode("run", 0o755);
    let snapshot = repository.snapshot();
    assert_eq!(old(&snapshot, "run").mode, "100644");
    assert_eq!(new(&snapshot, "run").mode, "100755");
    assert_eq!(old(&snapshot, "run").hash, new(&snapshot, "run").hash);
}

#[test]
fn modes_are_ignored_where_git_ignores_them() {
    let repository = Repository::with(&[("run", "true\n")]);
    repository.git("config core.fileMode false");
    repository.write("added", "a\n");
    repository.set_mode("run", 0o755);
    repository.set_mode("added", 0o755);
    let snapshot = repository.snapshot();
    assert_eq!(summary(&snapshot), ["A added"]);
    assert_eq!(new(&snapshot, "added").mode, "100644");
}

#[test]
fn a_link_is_shown_as_its_target() {
    let repository = Repository::with(&[("was-file", "a\n")]);
    repository.write("../secret", "secret");
    let target = repository.home.path().join("secret");
    repository.remove("was-file");
    symlink(&target, repository.root.join("was-file")).unwrap();
    let snapshot = repository.snapshot();
    assert_eq!(new(&snapshot, "was-file").mode, "120000");
    assert_eq!(Path::new(text(new(&snapshot, "was-file"))), target);
}

#[test]
fn a_folder_that_became_a_link_is_not_entered() {
    let repository = Repository::with(&[("folder/a", "a\n")]);
    repository.write("../outside/a", "secret");
    fs::remove_dir_all(repository.root.join("folder")).unwrap();
    symlink("../outside", repository.root.join("folder")).unwrap();
    assert_eq!(summary(&repository.snapshot()), ["A folder", "D folder/a"]);
}

#[test]
fn a_named_pipe_does_not_block() {
    let repository = Repository::with(&[("tracked", "")]);
    repository.remove("tracked");
    let mut mkfifo = Command::new("mkfifo");
    mkfifo
        .args(["tracked", "untracked"])
        .current_dir(&repository.root);
    assert!(mkfifo.status().unwrap().success());
    let snapshot = repository.snapshot();
    assert_eq!(summary(&snapshot), ["M tracked"]);
    assert!(reason(new(&snapshot, "tracked")).contains("not a regular file"));
}

#[test]
fn an_unreadable_file_does_not_fail_the_rest() {
    let repository = Repository::with(&[]);
    repository.write("locked", "l");
    repository.write("open", "o");
    repository.set_mode("locked", 0);
    let snapshot = repository.snapshot();
    assert_eq!(summary(&snapshot), ["A locked", "A open"]);
    // Root can read any file.
    if File::open(repository.root.join("locked")).is_err() {
        assert!(reason(new(&snapshot, "locked")).contains("could not be read"));
    }
}

#[test]
fn a_nested_repository_is_one_line() {
    let repository = Repository::with(&[]);
    repository.git("init nested");
    repository.write("nested/a", "a");
    let snapshot = repository.snapshot();
    assert_eq!(summary(&snapshot), ["A nested"]);
    assert_eq!(new(&snapshot, "nested").mode, "160000");
    assert_eq!(
        text(new(&snapshot, "nested")),
        "Subproject commit unknown\n"
    );
}

#[test]
fn a_submodule_shows_its_old_and_new_commit() {
    let library = Repository::with(&[("a", "a\n")]);
    let repository = Repository::with(&[]);
    repository.git(&format!("submodule add {} lib", library.root.display()));
    repository.commit();
    repository.git("-C lib commit --allow-empty -m next");
    let snapshot = repository.snapshot();
    let line = |name: &str| {
        let id = repository.git(&format!("-C lib rev-parse {name}"));
        format!("Subproject commit {id}\n")
    };
    assert_eq!(text(old(&snapshot, "lib")), line("HEAD~1"));
    assert_eq!(text(new(&snapshot, "lib")), line("HEAD"));
}
