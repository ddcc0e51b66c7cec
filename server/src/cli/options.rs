//! The options that every command takes. The doc comments on fields are the help text.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::daemon::inbox::Inbox;
use crate::remote::options::ClientOptions;

#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
pub(super) struct GlobalOptions {
    /// The folder that the agent works in [default: the enclosing git root, else the current folder]
    #[arg(long, global = true, env = "ASK_USER_WORKSPACE", value_name = "DIR")]
    pub workspace: Option<PathBuf>,
    /// Where questions are kept [default: your inbox after `init`, else .boring/ask-user in the
    /// workspace]
    #[arg(long, global = true, env = "ASK_USER_DATA", value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// Whose inbox to use, unless --data, --url or --store is given [default: workspace, until
    /// `init` sets user]
    #[arg(
        long,
        global = true,
        env = "ASK_USER_INBOX",
        hide_possible_values = true
    )]
    #[arg(value_name = "user|workspace")]
    pub inbox: Option<Inbox>,
    /// Stands in for XDG_CONFIG_HOME, for an agent that does not pass that on
    #[arg(long, global = true, value_name = "DIR")]
    pub config_home: Option<PathBuf>,
    /// Stands in for XDG_STATE_HOME in the same way
    #[arg(long, global = true, value_name = "DIR")]
    pub state_home: Option<PathBuf>,
    #[command(flatten)]
    pub client: ClientOptions,
}

impl GlobalOptions {
    /// Whether a flag or a variable has set the option with this id.
    pub fn is_given(&self, id: &str) -> bool {
        self.client.server.is_given(id)
    }

    /// The inbox in use. A store in the configuration file is that of the user's inbox, so only
    /// one that is given wins over it.
    pub fn inbox(&self) -> Inbox {
        let names_server =
            self.data.is_some() || self.client.url.is_some() || self.is_given("store");
        match self.inbox {
            Some(inbox) if !names_server => inbox,
            _ => Inbox::Workspace,
        }
    }

    /// For each of the user's folders: its variable, its flag, and that flag's value.
    pub fn homes(&self) -> [(&'static str, &'static str, Option<&Path>); 2] {
        [
            (
                "XDG_CONFIG_HOME",
                "--config-home",
                self.config_home.as_deref(),
            ),
            ("XDG_STATE_HOME", "--state-home", self.state_home.as_deref()),
        ]
    }

    /// The environment variables that set these options.
    pub fn variables() -> Vec<String> {
        Self::augment_args(clap::Command::default())
            .get_arguments()
            .filter_map(|option| option.get_env())
            .map(|name| name.to_string_lossy().into_owned())
            .collect()
    }
}
