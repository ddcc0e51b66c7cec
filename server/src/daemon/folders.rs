//! Finds the workspace and its data folder.

use std::path::{self, Path, PathBuf};
use std::{env, io};

use super::failure::{Context, Failure};
use super::{checkout, git};
use crate::agent::workspace::Workspace;
use crate::plugin::builder::default_data_dir;
use crate::util::terminal;

#[derive(Clone)]
pub(crate) struct Folders {
    /// The project that the agent works in.
    pub workspace: PathBuf,
    /// Holds the file store, the agent's token and the running server's address.
    pub data: PathBuf,
}

impl Folders {
    /// Takes the values of `--workspace` and `--data`, and fills in their defaults.
    pub fn resolve(workspace: Option<&Path>, data: Option<&Path>) -> Result<Self, Failure> {
        let workspace = match workspace {
            Some(folder) => folder.into(),
            None => {
                let here = env::current_dir().context("cannot read the current folder")?;
                git::root(&here).unwrap_or(&here).into()
            }
        };
        Self::new(workspace, data)
    }

    /// Like `resolve`, for `mcp`, whose options may have been written for another checkout.
    pub fn resolve_for_agent(
        workspace: Option<&Path>,
        data: Option<&Path>,
    ) -> Result<Self, Failure> {
        if let Some(named) = workspace
            && let Ok(here) = env::current_dir().and_then(|here| here.canonicalize())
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
        let Some(workspace) = workspace
            .canonicalize()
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
        Ok(Self { workspace, data })
    }

    /// The files that a review may read and write.
    pub fn files(&self) -> Workspace {
        Workspace::new(&self.workspace, [self.data.clone()])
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
