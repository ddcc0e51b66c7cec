//! Tests on temporary repositories, with the real git and a home folder of their own.

mod contents;
mod conversions;
mod errors;
mod fingerprints;
mod limits;
mod listing;
mod renames;
mod safety;

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, SystemTime};

use tempfile::TempDir;

use super::git::Environment;
use super::{ChangesError, fingerprint, snapshot};
use crate::agent::workspace::Workspace;
use crate::reviews::changes::snapshot::{FileContent, FileVersion, Fingerprints, Snapshot};

struct Repository {
    home: TempDir,
    /// The workspace, where git's commands run too.
    root: PathBuf,
    /// Added to the environment of the code under test.
    variables: Vec<(&'static str, PathBuf)>,
    timeout: Duration,
}

impl Repository {
    fn without_git() -> Self {
        let home = TempDir::new().unwrap();
        let root = home.path().join("repository");
        fs::create_dir(&root).unwrap();
        Self {
            home,
            root,
            variables: Vec::new(),
            timeout: Duration::from_secs(300),
        }
    }

    /// Has one commit on `main`, with these files.
    fn with(files: &[(&str, &str)]) -> Self {
        let repository = Self::without_git();
        repository.git("init -b main");
        for (path, text) in files {
            repository.write(path, text);
        }
        repository.commit();
        repository
    }

    fn environment(&self) -> Environment {
        let mut variables = vec![
            ("PATH".into(), std::env::var_os("PATH").unwrap()),
            ("HOME".into(), self.home.path().into()),
            ("GIT_CEILING_DIRECTORIES".into(), self.home.path().into()),
            ("GIT_CONFIG_NOSYSTEM".into(), "1".into()),
        ];
        for (name, value) in &self.variables {
            variables.push((name.into(), value.into()));
        }
        Environment {
            variables,
            timeout: self.timeout,
        }
    }

    /// The arguments are separated by spaces.
    fn try_git(&self, arguments: &str) -> Output {
        let mut command = Command::new("git");
        command.env_clear().envs(self.environment().variables);
        command.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
        command.args(["-c", "protocol.file.allow=always"]);
        command.args(["-c", "maintenance.auto=false"]);
        command.args(arguments.split(' ')).current_dir(&self.root);
        command.output().unwrap()
    }

    fn git(&self, arguments: &str) -> String {
        let output = self.try_git(arguments);
        assert!(output.status.success(), "{arguments}: {output:?}");
        String::from_utf8_lossy(&output.stdout).trim().into()
    }

    fn commit(&self) {
        self.git("add --all");
        self.git("commit --allow-empty -m work");
    }

    /// Makes a clone the workspace.
    fn enter_clone(&mut self, options: &str) {
        let source = self.root.display();
        self.git(&format!("clone {options} file://{source} ../clone"));
        self.root = self.home.path().join("clone");
    }

    fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn remove(&self, path: &str) {
        fs::remove_file(self.root.join(path)).unwrap();
    }

    fn set_mode(&self, path: &str, mode: u32) {
        fs::set_permissions(self.root.join(path), Permissions::from_mode(mode)).unwrap();
    }

    /// Changes a file's time, and not its content.
    fn touch(&self, path: &str) {
        let file = File::open(self.root.join(path)).unwrap();
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1000);
        file.set_modified(time).unwrap();
    }

    /// Dates the index before every file, so that git trusts none of their times.
    fn backdate_index(&self) {
        self.touch(".git/index");
    }

    fn try_snapshot(&self, base: Option<&str>, is_staged: bool) -> Result<Snapshot, ChangesError> {
        let workspace = Workspace::new(&self.root, []);
        snapshot(&workspace, self.environment(), base, is_staged)
    }

    fn snapshot(&self) -> Snapshot {
        self.try_snapshot(None, false).unwrap()
    }

    fn fingerprints(&self, snapshot: &Snapshot) -> Fingerprints {
        let workspace = Workspace::new(&self.root, []);
        let commit = &snapshot.base_commit;
        fingerprint(&workspace, self.environment(), commit, snapshot.is_staged).unwrap()
    }

    #[track_caller]
    fn assert_unchanged(&self) {
        assert_refused(self.try_snapshot(None, false), "Repository", "no changes");
    }
}

#[track_caller]
fn assert_refused(result: Result<Snapshot, ChangesError>, kind: &str, words: &str) {
    let error = result.unwrap_err();
    assert!(format!("{error:?}").starts_with(kind), "{error:?}");
    assert!(error.to_string().contains(words), "{error}");
}

/// A line for each file, much as `git diff --name-status` prints.
fn summary(snapshot: &Snapshot) -> Vec<String> {
    let mut lines = Vec::new();
    for file in &snapshot.files {
        let path = &file.path;
        lines.push(match (&file.old_path, &file.old, &file.new) {
            (Some(old_path), _, _) => format!("R {old_path} {path}"),
            (_, None, _) => format!("A {path}"),
            (_, _, None) => format!("D {path}"),
            _ => format!("M {path}"),
        });
    }
    lines
}

fn old<'a>(snapshot: &'a Snapshot, path: &str) -> &'a FileVersion {
    let file = snapshot.files.iter().find(|file| file.path == path);
    file.unwrap().old.as_ref().unwrap()
}

fn new<'a>(snapshot: &'a Snapshot, path: &str) -> &'a FileVersion {
    let file = snapshot.files.iter().find(|file| file.path == path);
    file.unwrap().new.as_ref().unwrap()
}

#[track_caller]
fn text(version: &FileVersion) -> &str {
    match &version.content {
        FileContent::Text { text } => text,
        other => panic!("not text: {other:?}"),
    }
}

#[track_caller]
fn reason(version: &FileVersion) -> &str {
    match &version.content {
        FileContent::LeftOut { reason } => reason,
        _ => panic!("not left out"),
    }
}
