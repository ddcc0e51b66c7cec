//! Where the two tokens come from: the environment, else a file that the server made.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::failure::{Context, Failure};
use super::folders::Folders;
use super::state_files::StateFile;
use crate::auth::Role;
use crate::util::{private_fs, secret};

pub(crate) fn variable(role: Role) -> &'static str {
    match role {
        Role::Agent => "ASK_USER_AGENT_TOKEN",
        Role::Person => "ASK_USER_PERSON_TOKEN",
    }
}

pub(crate) fn from_environment(role: Role) -> Option<String> {
    filled(env::var(variable(role)).ok())
}

pub(crate) fn find(role: Role, folders: &Folders) -> Result<Option<String>, Failure> {
    from_environment(role).map_or_else(|| read(&file(role, folders)?), |token| Ok(Some(token)))
}

/// Only the server calls this, with the data folder locked, so two processes never make rival tokens.
pub(crate) fn find_or_create(role: Role, folders: &Folders) -> Result<String, Failure> {
    find(role, folders)?.map_or_else(
        || save(&file(role, folders)?, secret::generate()?, variable(role)),
        Ok,
    )
}

/// The person's token lies outside the workspace, where an agent that is confined to it cannot look.
pub(crate) fn file(role: Role, folders: &Folders) -> Result<PathBuf, Failure> {
    if role == Role::Agent {
        return Ok(folders.data.join("agent-token"));
    }
    StateFile::PersonToken.path(folders)
}

/// The key that signs webhooks: from the environment, else from a file that is made at first use.
pub(crate) fn webhook_secret(folders: &Folders) -> Result<String, Failure> {
    const VARIABLE: &str = "ASK_USER_WEBHOOK_SECRET";
    if let Some(secret) = filled(env::var(VARIABLE).ok()) {
        return Ok(secret);
    }
    let path = StateFile::WebhookSecret.path(folders)?;
    tracing::info!("webhooks are signed with the secret in {}", path.display());
    // Hexadecimal digits are base64 as well.
    read(&path)?.map_or_else(
        || save(&path, format!("whsec_{}", secret::generate()?), VARIABLE),
        Ok,
    )
}

fn filled(text: Option<String>) -> Option<String> {
    text.map(|text| text.trim().to_owned())
        .filter(|text| !text.is_empty())
}

pub(crate) fn read(path: &Path) -> Result<Option<String>, Failure> {
    private_fs::if_present(fs::read_to_string(path))
        .map(filled)
        .context(format!("cannot read {}", path.display()))
}

pub(crate) fn save(path: &Path, token: String, variable: &str) -> Result<String, Failure> {
    (path.parent().map_or(Ok(()), private_fs::create_dir))
        .and_then(|()| private_fs::write(path, format!("{token}\n").as_bytes()))
        .context(format!(
            "{variable} is not set, and a token cannot be saved in {}",
            path.display()
        ))?;
    Ok(token)
}
