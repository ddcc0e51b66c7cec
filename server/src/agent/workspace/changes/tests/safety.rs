//! Nothing is written, and no configured program runs.

use std::collections::BTreeMap;

use super::*;

fn marker(repository: &Repository) -> PathBuf {
    repository.home.path().join("marker")
}

/// A shell command that leaves the marker file.
fn trap(repository: &Repository) -> String {
    format!("touch {}", marker(repository).display())
}

fn append(repository: &Repository, path: &str, text: &str) {
    let old = fs::read_to_string(repository.root.join(path)).unwrap_or_default();
    repository.write(path, format!("{old}{text}\n"));
}

/// Takes both kinds of snapshot, then checks that plain git does run the trap.
#[track_caller]
fn assert_trap_is_not_run(repository: &Repository, plain_command: &str) {
    let snapshot = repository.snapshot();
    repository.fingerprints(&snapshot);
    let _ = repository.try_snapshot(None, true);
    assert!(!marker(repository).exists());
    repository.try_git(plain_command);
    assert!(marker(repository).exists());
}

#[test]
fn no_filter_runs_whatever_its_name() {
    for config in [".git/config", "../.gitconfig"] {
        for name in ["plain", "Dot.ted", "a=b", "é", ""] {
            for key in ["clean", "process"] {
                let attributes = format!("a filter={name}");
                let repository = Repository::with(&[("a", "1"), (".gitattributes", &attributes)]);
                let section = format!("[filter \"{name}\"]\n{key} = {}", trap(&repository));
                append(&repository, config, &section);
                repository.write("b", "b");
                repository.backdate_index();
                assert_trap_is_not_run(&repository, "diff-index HEAD");
            }
        }
    }
}

#[test]
fn no_diff_program_or_monitor_runs() {
    for setting in [
        "[diff]\nexternal",
        "[diff \"own\"]\ncommand",
        "[diff \"own\"]\ntextconv",
        "[core]\nfsmonitor",
    ] {
        let repository = Repository::with(&[("a", "1"), (".gitattributes", "a diff=own")]);
        let section = format!("{setting} = {} && true", trap(&repository));
        append(&repository, ".git/config", &section);
        repository.write("a", "22");
        assert_trap_is_not_run(&repository, "diff");
    }
}

#[test]
fn no_hook_runs() {
    let repository = Repository::with(&[("a", "1")]);
    let hook = ".git/hooks/post-index-change";
    repository.write(hook, format!("#!/bin/sh\n{}\n", trap(&repository)));
    repository.set_mode(hook, 0o755);
    repository.touch("a");
    repository.write("b", "b");
    assert_trap_is_not_run(&repository, "status");
}

#[test]
fn no_filter_of_a_submodule_runs() {
    let library = Repository::with(&[("a", "1"), (".gitattributes", "a filter=own")]);
    let repository = Repository::with(&[]);
    repository.git(&format!("submodule add {} lib", library.root.display()));
    repository.commit();
    let section = format!("[filter \"own\"]\nclean = {}", trap(&repository));
    append(&repository, ".git/modules/lib/config", &section);
    repository.touch("lib/a");
    repository.write("b", "b");
    assert_trap_is_not_run(&repository, "status");
}

#[test]
fn a_partial_clone_fetches_nothing() {
    let mut repository = Repository::with(&[("a", "old\n")]);
    repository.write("a", "new\n");
    repository.commit();
    repository.git("config uploadpack.allowFilter true");
    repository.enter_clone("--filter=blob:none");
    let section = format!(
        "[remote \"origin\"]\nuploadpack = {} && true",
        trap(&repository)
    );
    append(&repository, ".git/config", &section);
    let snapshot = repository.try_snapshot(Some("HEAD~1"), false).unwrap();
    assert_eq!(reason(old(&snapshot, "a")), "this clone has not fetched it");
    assert!(!marker(&repository).exists());
    repository.try_git("show HEAD~1:a");
    assert!(marker(&repository).exists());
}

#[test]
fn the_environment_cannot_redirect_git() {
    let other = Repository::with(&[("other", "o")]);
    let mut repository = Repository::with(&[("a", "1")]);
    repository.write("a", "2");
    repository.variables = vec![
        ("GIT_DIR", other.root.join(".git")),
        ("GIT_COMMON_DIR", other.root.join(".git")),
        ("GIT_WORK_TREE", other.root.clone()),
        ("GIT_INDEX_FILE", other.root.join(".git/index")),
        ("GIT_OBJECT_DIRECTORY", other.root.join(".git/objects")),
        ("GIT_CONFIG", other.root.join(".git/config")),
        ("GIT_TRACE", marker(&repository)),
    ];
    assert_eq!(summary(&repository.snapshot()), ["M a"]);
    assert!(!marker(&repository).exists());
}

/// When each file and folder under `path` was last written.
fn times(path: &Path) -> BTreeMap<PathBuf, SystemTime> {
    let mut found = BTreeMap::from([(path.into(), path.metadata().unwrap().modified().unwrap())]);
    for entry in fs::read_dir(path).into_iter().flatten() {
        found.extend(times(&entry.unwrap().path()));
    }
    found
}

#[test]
fn nothing_is_written_and_no_lock_is_needed() {
    let repository = Repository::with(&[("edited", "1"), ("touched", "1")]);
    repository.git("config core.untrackedCache true");
    repository.write("staged", "s");
    repository.git("add staged");
    repository.write("edited", "2");
    repository.write("untracked", "u");
    repository.touch("touched");
    // Creating a lock file would give the folder a new time.
    repository.touch(".git");
    let before = times(repository.home.path());
    repository.fingerprints(&repository.snapshot());
    repository.try_snapshot(Some("main"), true).unwrap();
    assert_eq!(times(repository.home.path()), before);
}

#[test]
fn reading_a_sparse_index_adds_no_objects() {
    let repository = Repository::with(&[("in/a", "1"), ("out/b", "1")]);
    repository.write("out/b", "2");
    repository.commit();
    repository.git("sparse-checkout set --sparse-index in");
    repository.write("in/a", "2");
    repository.git("add in/a");
    let before = repository.git("count-objects");
    let snapshot = repository.try_snapshot(Some("HEAD~1"), false).unwrap();
    assert_eq!(summary(&snapshot), ["M in/a", "M out/b"]);
    // A file outside the sparse checkout makes git expand the index.
    repository.write("out/c", "3");
    assert_eq!(summary(&repository.snapshot()), ["M in/a", "A out/c"]);
    assert_eq!(repository.git("count-objects"), before);
}
