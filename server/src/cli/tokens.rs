//! Where the two tokens come from: the environment, else a file that the server made.

use std::path::PathBuf;
use std::{env, fs};

use etcetera::BaseStrategy;

use super::failure::{CliResult, Context, Failure};
use super::place::Place;
use crate::auth::Role;
use crate::{private_fs, secret};

pub(super) fn variable(role: Role) -> &'static str {
    match role {
        Role::Agent => "ASK_USER_AGENT_TOKEN",
        Role::Person => "ASK_USER_PERSON_TOKEN",
    }
}

pub(super) fn from_environment(role: Role) -> Option<String> {
    env::var(variable(role)).ok().map(|token| token.trim().to_owned()).filter(|token| !token.is_empty())
}

pub(super) fn find(role: Role, place: &Place) -> CliResult<Option<String>> {
    if let Some(token) = from_environment(role) {
        return Ok(Some(token));
    }
    let path = file(role, place)?;
    let token = private_fs::if_present(fs::read_to_string(&path))
        .context(format!("cannot read {}", path.display()))?;
    Ok(token.map(|token| token.trim().to_owned()).filter(|token| !token.is_empty()))
}

/// Only the server calls this, with the store locked, so two processes never make rival tokens.
pub(super) fn find_or_create(role: Role, place: &Place) -> CliResult<String> {
    if let Some(token) = find(role, place)? {
        return Ok(token);
    }
    let (path, token) = (file(role, place)?, secret::generate()?);
    (path.parent().map_or(Ok(()), private_fs::create_dir))
        .and_then(|()| private_fs::write(&path, format!("{token}\n").as_bytes()))
        .context(format!(
            "{} is not set, and a token cannot be saved in {}",
            variable(role),
            path.display()
        ))?;
    Ok(token)
}

/// The person's token lies outside the workspace, where an agent that is confined to it cannot look.
pub(super) fn file(role: Role, place: &Place) -> CliResult<PathBuf> {
    if role == Role::Agent {
        return Ok(place.data.join("agent-token"));
    }
    let folders = etcetera::choose_base_strategy()
        .map_err(|_| Failure::new("there is no home folder to keep a token in. Set ASK_USER_PERSON_TOKEN"))?;
    let data = place.data.canonicalize().unwrap_or_else(|_| place.data.clone());
    let name = secret::hash(data.as_os_str().as_encoded_bytes());
    Ok(folders
        .state_dir()
        .unwrap_or_else(|| folders.data_dir())
        .join("ask-user/person-tokens")
        .join(&name[..16]))
}
