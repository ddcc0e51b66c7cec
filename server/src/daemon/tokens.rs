//! Reads the two tokens and the webhook secret: from the environment, or else from a file that the
//! server generated.

use std::env;
use std::path::{Path, PathBuf};

use super::failure::{Context, Failure};
use super::folders::Folders;
use super::secret_file;
use super::state_files::StateFile;
use crate::auth::Role;
use crate::util::secret;

const WEBHOOK_SECRET_VARIABLE: &str = "ASK_USER_WEBHOOK_SECRET";

pub(crate) fn variable(role: Role) -> &'static str {
    match role {
        Role::Agent => "ASK_USER_AGENT_TOKEN",
        Role::Person => "ASK_USER_PERSON_TOKEN",
    }
}

/// The person's token is outside the workspace, where an agent confined to it cannot look.
pub(crate) fn file(role: Role, folders: &Folders) -> Result<PathBuf, Failure> {
    match role {
        Role::Agent => Ok(folders.data.join("agent-token")),
        Role::Person => StateFile::PersonToken.path(folders),
    }
}

pub(crate) fn from_environment(role: Role) -> Option<String> {
    read_variable(variable(role))
}

pub(crate) fn find(role: Role, folders: &Folders) -> Result<Option<String>, Failure> {
    match from_environment(role) {
        Some(token) => Ok(Some(token)),
        None => secret_file::read(&file(role, folders)?),
    }
}

/// Only the server calls this, with the data folder locked, so two processes never both create one.
pub(super) fn find_or_create(role: Role, folders: &Folders) -> Result<String, Failure> {
    if let Some(token) = find(role, folders)? {
        return Ok(token);
    }
    let token = secret::generate()?;
    save_generated(&file(role, folders)?, &token, variable(role))?;
    Ok(token)
}

/// The key that signs webhooks. Its file is created at first use.
pub(super) fn webhook_secret(folders: &Folders) -> Result<String, Failure> {
    if let Some(secret) = read_variable(WEBHOOK_SECRET_VARIABLE) {
        return Ok(secret);
    }
    let path = StateFile::WebhookSecret.path(folders)?;
    tracing::info!("webhooks are signed with the secret in {}", path.display());
    if let Some(secret) = secret_file::read(&path)? {
        return Ok(secret);
    }
    // The key must be base64, which hexadecimal digits also are.
    let secret = format!("whsec_{}", secret::generate()?);
    save_generated(&path, &secret, WEBHOOK_SECRET_VARIABLE)?;
    Ok(secret)
}

fn save_generated(path: &Path, secret: &str, variable: &str) -> Result<(), Failure> {
    secret_file::save(path, secret).context(format!(
        "{variable} is not set, and a token cannot be saved in {}",
        path.display()
    ))
}

fn read_variable(name: &str) -> Option<String> {
    secret_file::trimmed(&env::var(name).ok()?)
}
