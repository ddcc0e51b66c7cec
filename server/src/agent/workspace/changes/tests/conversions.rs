//! Files that git stores in another form than the working tree has.

use sha2::{Digest, Sha256};

use super::*;

#[test]
fn line_endings_that_git_converts_are_no_change() {
    for (attributes, autocrlf) in [
        ("", "true"),
        ("", "input"),
        ("* text=auto", "false"),
        ("* text", "false"),
        ("* eol=crlf", "false"),
    ] {
        let repository = Repository::with(&[("a", "1\n2\n"), (".gitattributes", attributes)]);
        repository.git(&format!("config core.autocrlf {autocrlf}"));
        repository.write("a", "1\r\n2\r\n");
        repository.assert_unchanged();
        repository.write("a", "1\r\n3\r\n");
        assert_eq!(text(new(&repository.snapshot(), "a")), "1\n3\n");
    }
}

#[test]
fn line_endings_that_git_keeps_are_a_change() {
    let repository = Repository::with(&[("a", "1\n"), (".gitattributes", "a -text")]);
    repository.git("config core.autocrlf true");
    repository.write("a", "1\r\n");
    assert_eq!(text(new(&repository.snapshot(), "a")), "1\r\n");
}

#[test]
fn a_file_that_was_stored_with_crlf_keeps_it() {
    let repository = Repository::with(&[("a", "1\r\n2\r\n")]);
    repository.git("config core.autocrlf true");
    repository.write("a", "1\r\n3\r\n");
    assert_eq!(text(new(&repository.snapshot(), "a")), "1\r\n3\r\n");
}

#[test]
fn an_expanded_ident_is_no_change() {
    let repository = Repository::with(&[("a", "$1 $Id$\n"), (".gitattributes", "a ident")]);
    repository.remove("a");
    repository.git("checkout a");
    repository.touch("a");
    repository.assert_unchanged();
}

#[test]
fn a_working_tree_encoding_is_decoded() {
    let repository = Repository::with(&[(".gitattributes", "a working-tree-encoding=UTF-16")]);
    repository.write("a", b"\xff\xfeh\0i\0");
    assert_eq!(text(new(&repository.snapshot(), "a")), "hi");
}

/// The filter stores each file as `stored`.
fn filtered(stored: &str) -> Repository {
    let repository = Repository::with(&[(".gitattributes", "a filter=vault")]);
    repository.write("../stored", stored);
    let config = "[filter \"vault\"]\nclean = cat ../stored\nrequired = true\n";
    repository.write("../.gitconfig", config);
    repository.write("a", "secret\n");
    repository.commit();
    repository
}

#[test]
fn an_untouched_filtered_file_is_no_change_even_when_git_distrusts_its_time() {
    let repository = filtered("encrypted");
    repository.backdate_index();
    repository.assert_unchanged();
}

#[test]
fn an_edited_filtered_file_is_listed_without_its_content() {
    let repository = filtered("encrypted");
    repository.write("a", "another secret\n");
    let snapshot = repository.snapshot();
    assert!(reason(new(&snapshot, "a")).contains("the filter \"vault\""));
    assert!(!format!("{snapshot:?}").contains("secret"));
}

#[test]
fn a_touched_lfs_file_is_compared_with_its_pointer() {
    let hash = hex::encode(Sha256::digest("secret\n"));
    let version = "version https://git-lfs.github.com/spec/v1";
    let repository = filtered(&format!("{version}\noid sha256:{hash}\nsize 7\n"));
    repository.touch("a");
    repository.assert_unchanged();
    repository.write("a", "public\n");
    assert_eq!(summary(&repository.snapshot()), ["M a"]);
}

#[test]
fn a_filter_without_a_command_hides_nothing() {
    let repository = Repository::with(&[(".gitattributes", "a filter=vault")]);
    repository.write("a", "plain\n");
    assert_eq!(text(new(&repository.snapshot(), "a")), "plain\n");
}
