//! Helpers for a machine with a configuration file, the user's inbox and several projects.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::binary::{Finished, Machine, Process};
use super::form;

impl Machine {
    pub fn with_user_inbox() -> Self {
        let machine = Self::new();
        machine.write_config("inbox = \"user\"\n");
        machine
    }

    /// A path below the home folder, with links resolved.
    pub fn path(&self, below_home: &str) -> PathBuf {
        dunce::canonicalize(self.home.path())
            .unwrap()
            .join(below_home)
    }

    pub fn write(&self, below_home: &str, text: &str) -> PathBuf {
        let path = self.path(below_home);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    pub fn read(&self, below_home: &str) -> String {
        fs::read_to_string(self.path(below_home)).unwrap()
    }

    pub fn write_config(&self, text: &str) -> PathBuf {
        self.write(".config/ask-user/config.toml", text)
    }

    pub fn read_config(&self) -> String {
        self.read(".config/ask-user/config.toml")
    }

    /// Another repository, which also holds `q.json`.
    pub fn add_project(&self, below_home: &str) -> PathBuf {
        self.write(&format!("{below_home}/.git/HEAD"), "ref: refs/heads/main\n");
        self.write(&format!("{below_home}/q.json"), &form("Where?").to_string());
        self.path(below_home)
    }

    pub fn spawn_in(&self, folder: &Path, args: &[&str]) -> Process {
        let mut command = self.command(args);
        command.current_dir(folder);
        Process::start(command)
    }

    pub async fn run_in(&self, folder: &Path, args: &[&str]) -> Finished {
        self.spawn_in(folder, args).finish().await
    }

    /// Runs a command that must succeed.
    pub async fn succeed(&self, args: &[&str]) -> Finished {
        let run = self.run(args).await;
        assert_eq!(run.code, 0, "{run:?}");
        run
    }

    /// Calls a tool from `folder`, and waits for the command to end.
    pub async fn call_in(&self, folder: &Path, tool: &str, input: Value) -> Finished {
        let file = self.write("input.json", &input.to_string());
        self.run_in(folder, &["call", tool, file.to_str().unwrap()])
            .await
    }

    /// The file that holds the token of the project in `folder`, as `status` names it.
    pub async fn project_token_file(&self, folder: &Path) -> PathBuf {
        let status = self.run_in(folder, &["status"]).await.stdout;
        let row = status.lines().find(|row| row.starts_with("Agent's token"));
        row.unwrap().split_once(" in ").unwrap().1.into()
    }
}

/// Everything below `folder`: each file with its bytes, and each folder with `None`.
pub fn snapshot(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            found.extend(snapshot(&path));
        }
        found.insert(path.clone(), fs::read(path).ok());
    }
    found
}
