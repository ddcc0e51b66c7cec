//! The workspace and its data folder.

use std::path::{self, PathBuf};
use std::{env, io};

use super::config::Options;
use super::failure::{CliResult, Context, Failure};
use super::{checkout, git};
use crate::agent::workspace::Workspace;
use crate::cli::output;
use crate::plugin::builder::default_data_dir;

#[derive(Clone)]
pub(crate) struct Place {
    pub workspace: PathBuf,
    pub data: PathBuf,
}

impl Place {
    pub fn resolve(options: &Options) -> CliResult<Self> {
        let workspace = match &options.workspace {
            Some(folder) => folder.clone(),
            None => {
                let here = env::current_dir().context("cannot read the current folder")?;
                git::root(&here).unwrap_or(&here).into()
            }
        };
        Self::at(workspace, options)
    }

    /// For `mcp`, whose options may have been written for another checkout.
    pub fn resolve_for_agent(options: &Options) -> CliResult<Self> {
        if let Some(named) = &options.workspace
            && let Ok(here) = env::current_dir().and_then(|here| here.canonicalize())
            && let Some(own) = checkout::instead_of(named, &here)
        {
            output::tell(output::one_line(format_args!(
                "The workspace is {}, where the agent runs, although its configuration names {}.",
                own.display(),
                named.display()
            )));
            return Self::at(own, options);
        }
        Self::resolve(options)
    }

    fn at(workspace: PathBuf, options: &Options) -> CliResult<Self> {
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
        let data = match &options.data {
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

    /// Explains a failure to use the data folder.
    pub fn in_data<T>(&self, result: io::Result<T>) -> CliResult<T> {
        result.map_err(|cause| self.unusable(&cause))
    }

    pub fn unusable(&self, cause: &io::Error) -> Failure {
        let folder = self.data.display();
        let remedy = match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "Free some space",
            _ => "Make it writable",
        };
        Failure::new(format!(
            "cannot write to the data folder {folder}: {cause}. {remedy}, or choose another with --data"
        ))
    }
}
