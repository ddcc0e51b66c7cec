//! Opens the store that the options name.

use super::config::Options;
use super::discovery::{self, Announcement};
use super::failure::{CliResult, Failure};
use super::folders::Place;
use crate::store::{ConnectError, OpenError};
use crate::{AskUser, Builder, FileAskUserStore, PostgresAskUserStore};

/// A builder that has the store and nothing else.
pub(crate) async fn open(options: &Options, place: &Place) -> CliResult<Builder> {
    let Some(url) = &options.store else {
        return Ok(AskUser::builder()
            .store(FileAskUserStore::open(&place.data).map_err(|error| explain(error, place))?));
    };
    match PostgresAskUserStore::connect(url).await {
        Ok(store) => Ok(AskUser::builder().store(store)),
        Err(error @ ConnectError::Url) => Err(Failure::bad_input(format!("--store: {error}"))),
        Err(error @ ConnectError::Setting { .. }) => Err(Failure::bad_input(error.to_string())),
        Err(error) => Err(Failure::new(error)),
    }
}

/// Names the database, without its user or password. `None` for the file store.
pub(crate) fn name(options: &Options) -> Option<String> {
    let url = options.store.as_deref()?;
    Some(PostgresAskUserStore::public_name(url).unwrap_or_else(|| "PostgreSQL".into()))
}

pub(crate) fn check_same(server: &Announcement, options: &Options) -> CliResult<()> {
    if options.store.is_none() || server.store == name(options) {
        return Ok(());
    }
    let other = server.store.as_deref().unwrap_or("the file store");
    Err(Failure::new(format!(
        "this folder's server uses {other}, not --store. End it with `ask-user stop`, and try again"
    )))
}

pub(crate) fn explain(error: OpenError, place: &Place) -> Failure {
    match &error {
        OpenError::Io { source, .. } => place.unusable(source),
        OpenError::InUse { .. } => {
            let rival = discovery::running(&place.data).ok().flatten();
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
