//! Names the project that a workspace belongs to, and keeps that project's token.
//!
//! A project is a repository with all its worktrees, or else a folder. Its files are in
//! `projects/NAME` in the user's state folder. The name is also that of its credential.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::agent::workspace::folder_id;
use crate::daemon::failure::{Context, Failure};
use crate::daemon::{git, secret_file};
use crate::util::private_fs::{self, if_present};
use crate::util::secret;

const LOCATION_FILE: &str = "location.json";
const MAX_LABEL_LENGTH: usize = 40;

#[derive(Clone)]
pub(crate) struct Project {
    location: Location,
    /// Looked up once, so that a process keeps its credential if the project moves meanwhile.
    name: Arc<OnceLock<String>>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Location {
    path: String,
    /// Stays the same when the folder is renamed.
    id: Option<String>,
}

impl Project {
    pub fn of(workspace: &Path) -> Self {
        let folder = git::root(workspace)
            .and_then(git::main_checkout)
            .unwrap_or_else(|| workspace.into());
        Self {
            location: Location {
                path: folder.to_string_lossy().into(),
                id: folder_id(&folder),
            },
            name: Arc::default(),
        }
    }

    /// The project's name, if it has used the inbox before. This writes nothing.
    pub fn known_name(&self) -> Result<Option<String>, Failure> {
        let folder = all_projects()?;
        let known = read_locations(&folder).context(format!("cannot read {}", folder.display()))?;
        let own = &self.location;
        let with_same_id = known
            .iter()
            .find(|(_, other)| own.id.is_some() && other.id == own.id);
        // A new clone in the place of an old one is still the same project.
        let with_same_path = known.iter().find(|(_, other)| other.path == own.path);
        Ok(with_same_id
            .or(with_same_path)
            .map(|(name, _)| name.clone()))
    }

    /// The project's name. A new project gets one, and the same one in every process.
    pub fn name(&self) -> Result<&str, Failure> {
        if let Some(name) = self.name.get() {
            return Ok(name);
        }
        let name = self.known_name()?.unwrap_or_else(|| self.new_name());
        let folder = folder(&name)?;
        self.save_location(&folder).context(cannot_save(&folder))?;
        Ok(self.name.get_or_init(|| name))
    }

    /// The folder's name, and a hash that tells folders of one name apart.
    fn new_name(&self) -> String {
        let Location { path, id } = &self.location;
        let label = Path::new(path).file_name().unwrap_or_default();
        let label = label
            .to_string_lossy()
            .replace(|c| !is_name_character(c), "-");
        let label = match label.trim_matches(['-', '_']) {
            "" => "project",
            label => label,
        };
        let hash = secret::hash(format!("{path} {}", id.as_deref().unwrap_or_default()));
        format!("{label:.MAX_LABEL_LENGTH$}-{hash:.10}")
    }

    fn save_location(&self, folder: &Path) -> io::Result<()> {
        if read_location(folder).as_ref() == Some(&self.location) {
            return Ok(());
        }
        private_fs::create_dir(folder)?;
        let json = serde_json::to_vec(&self.location)?;
        private_fs::write(&folder.join(LOCATION_FILE), &json)
    }

    /// Makes the token if there is none. Processes that do so at once all get the same one.
    pub fn token(&self) -> Result<String, Failure> {
        let name = self.name()?;
        let path = token_file(name)?;
        if let Some(token) = secret_file::read(&path)? {
            return Ok(token);
        }
        let folder = folder(name)?;
        let line = format!("{}\n", secret::generate()?);
        self.save_location(&folder)
            .and_then(|()| private_fs::write_new(&path, line.as_bytes()))
            .context(cannot_save(&folder))?;
        secret_file::read(&path)?.ok_or_else(|| {
            Failure::new(format!(
                "{} is empty. Delete it, and the project gets a new token",
                path.display()
            ))
        })
    }
}

fn cannot_save(folder: &Path) -> String {
    format!("cannot save this project's token in {}", folder.display())
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '-' | '_')
}

/// Whether `name` is safe as the name of a file or a folder.
pub(super) fn is_plain_name(name: &str) -> bool {
    (1..=100).contains(&name.len()) && name.chars().all(is_name_character)
}

fn all_projects() -> Result<PathBuf, Failure> {
    Ok(super::state_folder()?.join("projects"))
}

pub(crate) fn folder(name: &str) -> Result<PathBuf, Failure> {
    Ok(all_projects()?.join(name))
}

pub(crate) fn token_file(name: &str) -> Result<PathBuf, Failure> {
    Ok(folder(name)?.join("agent-token"))
}

/// Every known project's name and location, in the order of the names.
fn read_locations(all: &Path) -> io::Result<Vec<(String, Location)>> {
    let mut known = Vec::new();
    for entry in if_present(fs::read_dir(all))?.into_iter().flatten() {
        let entry = entry?;
        if let Ok(name) = entry.file_name().into_string()
            && is_plain_name(&name)
            && let Some(location) = read_location(&entry.path())
        {
            known.push((name, location));
        }
    }
    known.sort_by(|(left, _), (right, _)| left.cmp(right));
    Ok(known)
}

fn read_location(folder: &Path) -> Option<Location> {
    let json = fs::read(folder.join(LOCATION_FILE)).ok()?;
    serde_json::from_slice(&json).ok()
}
