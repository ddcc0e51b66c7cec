//! Remembers that a data folder's server used a database. An agent that starts the next server knows nothing of it, and
//! would bring the old journal back.

use std::fs;
use std::path::PathBuf;

use super::config::ServerConfig;
use super::failure::Failure;
use super::folders::Folders;
use super::state_files::StateFile;
use super::{discovery, store, tokens};
use crate::util::private_fs::{self, if_present};

/// Holds only the database's name.
fn marker(folders: &Folders) -> PathBuf {
    discovery::folder(&folders.data).join("store")
}

/// The URL can hold a password, so it lies with the person's token.
fn url_file(folders: &Folders) -> Result<PathBuf, Failure> {
    StateFile::StoreUrl.path(folders)
}

/// Called by a server that has opened its store.
pub(crate) fn remember(config: &ServerConfig, folders: &Folders) -> Result<(), Failure> {
    let Some((url, name)) = config.store.as_ref().zip(store::name(config)) else {
        if folders
            .data_context(if_present(fs::remove_file(marker(folders))))?
            .is_some()
        {
            tracing::warn!(
                "this folder's last server used PostgreSQL. With no --store, it is now back on its journal"
            );
        }
        let _ = url_file(folders).map(fs::remove_file);
        return Ok(());
    };
    folders.data_context(
        discovery::create_folder(&folders.data)
            .and_then(|_| private_fs::write(&marker(folders), name.as_bytes())),
    )?;
    // Without it, the next start has to name the store again, and says so.
    let _ = url_file(folders).and_then(|path| tokens::save(&path, url.clone(), "ASK_USER_STORE"));
    Ok(())
}

/// The options with the last server's database, if they name no store. Call it just before a store is opened.
pub(crate) fn restore(config: &ServerConfig, folders: &Folders) -> Result<ServerConfig, Failure> {
    if config.store.is_some() {
        return Ok(config.clone());
    }
    let saved_url = url_file(folders)
        .and_then(|path| tokens::read(&path))
        .ok()
        .flatten();
    let store = match fs::read_to_string(marker(folders)) {
        Ok(name) if saved_url.is_none() => {
            return Err(Failure::new(format!(
                "this folder's last server used {name}. Give its URL as --store, or go back to the journal with \
                 `ask-user serve`"
            )));
        }
        Err(_) if folders.has_journal() => None,
        // With neither a marker nor a journal, the folder may have been removed by `git clean`.
        _ => saved_url,
    };
    Ok(ServerConfig {
        store,
        ..config.clone()
    })
}
