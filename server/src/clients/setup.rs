//! Describes where a product keeps its list of MCP servers, and what an entry in it looks like.

use std::env;
use std::path::{Path, PathBuf};

use etcetera::HomeDirError;
use serde_json::{Value, json};

use super::variables;

/// How to add this server to one product's configuration.
pub(crate) struct Setup {
    pub scope: Scope,
    /// Finds the configuration file, given the workspace.
    pub file: fn(&Path) -> Result<PathBuf, HomeDirError>,
    pub syntax: Syntax,
    /// The key in that file that holds the servers.
    pub section: &'static str,
    /// The keys of this server's entry.
    pub entry: fn(&ServerCommand) -> Vec<Setting>,
    pub user: UserSetup,
}

/// What `init` needs to connect a product for all projects.
pub(crate) struct UserSetup {
    /// Finds the user's own configuration file. It has the same syntax and section as the other.
    pub file: fn() -> Result<PathBuf, HomeDirError>,
    /// The product counts as installed if it has made this folder, or that file.
    pub folder: fn() -> Result<PathBuf, HomeDirError>,
    /// It also does if this program is on the `PATH`.
    pub program: &'static str,
}

/// Which projects a configuration file applies to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    /// All of the user's, so the entry must not name one.
    User,
    /// The one that holds the file. The product starts the server in that project.
    Project,
    /// The one that holds the file. An editor may start the server in any folder, but can tell it
    /// which project is open.
    EditorProject,
}

/// How a product reads its configuration file.
#[derive(Clone, Copy)]
pub(crate) enum Syntax {
    Toml,
    Json(JsonExtras),
}

/// What a product accepts beyond plain JSON.
#[derive(Clone, Copy)]
pub(crate) struct JsonExtras {
    pub comments: bool,
    pub trailing_commas: bool,
    pub byte_order_mark: bool,
}

impl JsonExtras {
    pub(super) const PLAIN: Self = Self {
        comments: false,
        trailing_commas: false,
        byte_order_mark: true,
    };
}

impl Syntax {
    pub(super) const JSON: Self = Self::Json(JsonExtras::PLAIN);

    pub(super) const JSONC: Self = Self::Json(JsonExtras {
        comments: true,
        trailing_commas: true,
        byte_order_mark: true,
    });
}

/// One key of a server's entry, with its value.
pub(crate) type Setting = (&'static str, Value);

/// The `ask-user mcp` command that a product is to run.
pub(crate) struct ServerCommand {
    pub program: String,
    pub args: Vec<String>,
    /// How long the product must let one call run, if the user chose a wait with `--wait`.
    pub timeout_seconds: Option<u64>,
    /// Every environment variable that the command reads.
    pub variables: Vec<String>,
}

impl ServerCommand {
    /// The two keys that most products use.
    pub(super) fn command_and_args(&self) -> Vec<Setting> {
        vec![("command", json!(self.program)), ("args", json!(self.args))]
    }

    /// The entry for VS Code and the editors based on it, which fill in `${workspaceFolder}`.
    pub(super) fn editor_entry(&self) -> Vec<Setting> {
        let mut entry = vec![("type", json!("stdio"))];
        entry.extend(self.command_and_args());
        entry.push(("env", json!({variables::WORKSPACE: "${workspaceFolder}"})));
        entry
    }

    pub(super) fn timeout_at_least(&self, seconds: u64) -> u64 {
        self.timeout_seconds.unwrap_or(0).max(seconds)
    }
}

/// A product's own folder: the one that `variable` names, or else `default` in the home folder.
pub(super) fn user_folder(variable: &str, default: &str) -> Result<PathBuf, HomeDirError> {
    match env::var_os(variable) {
        Some(folder) if !folder.is_empty() => Ok(folder.into()),
        _ => Ok(etcetera::home_dir()?.join(default)),
    }
}
