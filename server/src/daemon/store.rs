//! Opens the store that the options name.

use super::config::ServerConfig;
use super::discovery::{self, ServerInfo};
use super::failure::Failure;
use super::folders::Folders;
use crate::store::{ConnectError, OpenError};
use crate::{AskUser, Builder, FileAskUserStore, PostgresAskUserStore};

/// A builder that has the store and nothing else.
pub(crate) async fn open(config: &ServerConfig, folders: &Folders) -> Result<Builder, Failure> {
    let Some(url) = &config.store else {
        return Ok(AskUser::builder().store(
            FileAskUserStore::open(&folders.data).map_err(|error| explain(error, folders))?,
        ));
    };
    match PostgresAskUserStore::connect(url).await {
        Ok(store) => Ok(AskUser::builder().store(store)),
        Err(error @ ConnectError::Url) => Err(Failure::bad_input(format!("--store: {error}"))),
        Err(error @ ConnectError::Setting { .. }) => Err(Failure::bad_input(error.to_string())),
        Err(error) => Err(Failure::new(error)),
    }
}

/// Names the database, without its user or password. `None` for the file store.
pub(crate) fn name(config: &ServerConfig) -> Option<String> {
    let url = config.store.as_deref()?;
    Some(PostgresAskUserStore::public_name(url).unwrap_or_else(|| "PostgreSQL".into()))
}

pub(crate) fn check_same(server: &ServerInfo, config: &ServerConfig) -> Result<(), Failure> {
    if config.store.is_none() || server.store == name(config) {
        return Ok(());
    }
    let other = server.store.as_deref().unwrap_or("the file store");
    Err(Failure::new(format!(
        "this folder's server uses {other}, not --store. End it with `ask-user stop`, and try again"
    )))
}

pub(crate) fn explain(error: OpenError, folders: &Folders) -> Failure {
    match &error {
        OpenError::Io { source, .. } => folders.data_failure(source),
        OpenError::InUse { .. } => {
            let rival = discovery::running_server(&folders.data).ok().flatten();
            let at = rival
                .map(|rival| format!(" (process {}, at {})", rival.pid, rival.url()))
                .unwrap_or_default();
            Failure::new(format!(
                "{error}{at}. Use that one, end it with `ask-user stop`, or choose another --data"
            ))
        }
        OpenError::Damaged { cause, .. } if cause.starts_with(OpenError::MAY_BE_NEWER) => {
            Failure::new(format!("{error}. Upgrade ask-user"))
        }
        OpenError::Damaged { .. } => Failure::new(format!(
            "{error}. Restore a backup, or keep the rest with `ask-user salvage`"
        )),
        _ => Failure::new(error),
    }
}
