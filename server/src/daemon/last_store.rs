//! Remembers that a data folder's server used a database. An agent that starts the next server knows nothing of it, and
//! would bring the old journal back.

use std::fs;
use std::path::PathBuf;

use super::config::Options;
use super::failure::{CliResult, Failure};
use super::folders::Place;
use super::state_files::StateFile;
use super::{discovery, store, tokens};
use crate::util::private_fs::{self, if_present};

/// Holds only the database's name.
fn marker(place: &Place) -> PathBuf {
    discovery::folder(&place.data).join("store")
}

/// The URL can hold a password, so it lies with the person's token.
fn url_file(place: &Place) -> CliResult<PathBuf> {
    StateFile::StoreUrl.path(place)
}

/// Called by a server that has opened its store.
pub(crate) fn remember(options: &Options, place: &Place) -> CliResult<()> {
    let Some((url, name)) = options.store.as_ref().zip(store::name(options)) else {
        if place
            .in_data(if_present(fs::remove_file(marker(place))))?
            .is_some()
        {
            tracing::warn!(
                "this folder's last server used PostgreSQL. With no --store, it is now back on its journal"
            );
        }
        let _ = url_file(place).map(fs::remove_file);
        return Ok(());
    };
    place.in_data(
        discovery::create_folder(&place.data)
            .and_then(|_| private_fs::write(&marker(place), name.as_bytes())),
    )?;
    // Without it, the next start has to name the store again, and says so.
    let _ = url_file(place).and_then(|path| tokens::save(&path, url.clone(), "ASK_USER_STORE"));
    Ok(())
}

/// The options with the last server's database, if they name no store. Call it just before a store is opened.
pub(crate) fn applied(options: &Options, place: &Place) -> CliResult<Options> {
    if options.store.is_some() {
        return Ok(options.clone());
    }
    let saved_url = url_file(place)
        .and_then(|path| tokens::read(&path))
        .ok()
        .flatten();
    let store = match fs::read_to_string(marker(place)) {
        Ok(name) if saved_url.is_none() => {
            return Err(Failure::new(format!(
                "this folder's last server used {name}. Give its URL as --store, or go back to the journal with \
                 `ask-user serve`"
            )));
        }
        Err(_) if place.has_journal() => None,
        // With neither a marker nor a journal, the folder may have been removed by `git clean`.
        _ => saved_url,
    };
    Ok(Options {
        store,
        ..options.clone()
    })
}
