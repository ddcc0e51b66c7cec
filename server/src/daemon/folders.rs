//! Finds the workspace and its data folder.

use std::path::{self, Path, PathBuf};
use std::{env, io};

use super::failure::{Context, Failure};
use super::inbox::project::Project;
use super::{checkout, git, inbox};
use crate::agent::workspace::Workspace;
use crate::plugin::builder::default_data_dir;
use crate::util::{private_fs, terminal, user_folders};

#[derive(Clone)]
pub(crate) struct Folders {
    /// The project that the agent works in.
    pub workspace: PathBuf,
    /// Holds the file store, the agent's token and the running server's address.
    pub data: PathBuf,
    /// The workspace's project, if `data` is that of the user's inbox.
    pub project: Option<Project>,
}

impl Folders {
    /// Takes the values of `--workspace` and `--data`, and fills in their defaults.
    pub fn resolve(workspace: Option<&Path>, data: Option<&Path>) -> Result<Self, Failure> {
        let workspace = match workspace {
            Some(folder) => folder.into(),
            None => {
                let here = env::current_dir().context("cannot read the current folder")?;
                return Self::around(&here, data);
            }
        };
        Self::new(workspace, data)
    }

    /// The workspace that `folder` is in.
    pub fn around(folder: &Path, data: Option<&Path>) -> Result<Self, Failure> {
        Self::new(git::root(folder).unwrap_or(folder).into(), data)
    }

    /// Like `resolve`, for `mcp`, whose options may have been written for another checkout.
    pub fn resolve_for_agent(
        workspace: Option<&Path>,
        data: Option<&Path>,
    ) -> Result<Self, Failure> {
        if let Some(named) = workspace
            && let Ok(here) = env::current_dir().and_then(dunce::canonicalize)
            && let Some(own) = checkout::replacement_for(named, &here)
        {
            terminal::print_notice(terminal::one_line(format_args!(
                "The workspace is {}, where the agent runs, although its configuration names {}.",
                own.display(),
                named.display()
            )));
            return Self::new(own, data);
        }
        Self::resolve(workspace, data)
    }

    fn new(workspace: PathBuf, data: Option<&Path>) -> Result<Self, Failure> {
        let Some(workspace) = dunce::canonicalize(&workspace)
            .ok()
            .filter(|folder| folder.is_dir())
        else {
            return Err(Failure::bad_input(format!(
                "the workspace {} is not a folder",
                workspace.display()
            )));
        };
        let data = match data {
            Some(folder) => path::absolute(folder).context("cannot use --data")?,
            None => default_data_dir(&workspace),
        };
        Ok(Self {
            workspace,
            data,
            project: None,
        })
    }

    /// The same workspace, with the user's inbox in place of its own.
    pub fn with_user_inbox(self) -> Result<Self, Failure> {
        Ok(Self {
            data: inbox::data_folder()?,
            project: Some(Project::of(&self.workspace)),
            workspace: self.workspace,
        })
    }

    /// For the server of the user's inbox. It has no workspace, so its data folder stands in.
    pub fn for_inbox_server() -> Result<Self, Failure> {
        let state = inbox::state_folder()?;
        private_fs::create_dir(&state).context(format!("cannot create {}", state.display()))?;
        let data = inbox::data_folder()?;
        Ok(Self {
            project: Some(Project::of(&data)),
            workspace: data.clone(),
            data,
        })
    }

    pub fn is_user_inbox(&self) -> bool {
        self.project.is_some()
    }

    /// The files that a review may read and write.
    pub fn files(&self) -> Workspace {
        let mut files = Workspace::new(&self.workspace, [self.data.clone()]);
        if self.is_user_inbox() {
            // Not in the state folder, where an agent that is allowed in would find the tokens.
            files.attachments = user_folders::cache_dir().map(|cache| cache.join("attachments"));
        }
        files
    }

    pub fn has_journal(&self) -> bool {
        self.data.join("journal.jsonl").exists()
    }

    /// Turns an error from the data folder into a failure that says what to do.
    pub fn explain_data_error<T>(&self, result: io::Result<T>) -> Result<T, Failure> {
        result.map_err(|cause| self.data_failure(&cause))
    }

    pub fn data_failure(&self, cause: &io::Error) -> Failure {
        let folder = self.data.display();
        let remedy = match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "Free some space",
            _ => "Make it writable",
        };
        Failure::new(format!(
            "cannot write to the data folder {folder}: {cause}. \
             {remedy}, or choose another with --data"
        ))
    }
}
