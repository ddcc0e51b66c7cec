//! The options that every command takes. The doc comments on fields are the help text.

use std::path::PathBuf;

use clap::Args;

use crate::remote::options::ClientOptions;

#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
pub(super) struct GlobalOptions {
    /// The project's folder [default: the enclosing git root, else the current folder]
    #[arg(long, global = true, env = "ASK_USER_WORKSPACE", value_name = "DIR")]
    pub workspace: Option<PathBuf>,
    /// Where questions are kept [default: .boring/ask-user in the workspace]
    #[arg(long, global = true, env = "ASK_USER_DATA", value_name = "DIR")]
    pub data: Option<PathBuf>,
    #[command(flatten)]
    pub client: ClientOptions,
}

impl GlobalOptions {
    /// The environment variables that set these options.
    pub fn variables() -> Vec<String> {
        Self::augment_args(clap::Command::default())
            .get_arguments()
            .filter_map(|option| option.get_env())
            .map(|name| name.to_string_lossy().into_owned())
            .collect()
    }
}
