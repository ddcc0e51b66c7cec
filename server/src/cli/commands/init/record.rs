//! Remembers how each agent's file was before `init` changed it, so that `--remove` can undo that.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::clients::Product;
use crate::daemon::failure::{Context, Failure};
use crate::daemon::inbox;
use crate::util::file_edit::FileEdit;
use crate::util::private_fs::if_present;
use crate::util::secret;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ChangedFile {
    /// The product's id.
    pub client: String,
    /// `None` if `init` created the file.
    pub before: Option<String>,
    /// The hash of what `init` wrote. While the file still has it, `before` can be put back whole.
    pub after_hash: String,
}

/// `init.json` in the user's state folder.
pub(super) struct Record {
    pub files: BTreeMap<PathBuf, ChangedFile>,
    path: PathBuf,
    text: Option<String>,
}

impl Record {
    pub fn read() -> Result<Self, Failure> {
        let path = inbox::state_folder()?.join("init.json");
        let text = read_text(&path)?;
        let files = serde_json::from_str(text.as_deref().unwrap_or("{}")).context(format!(
            "{} is damaged. Delete it; `init --remove` then leaves the agents connected",
            path.display()
        ))?;
        Ok(Self { files, path, text })
    }

    /// Remembers an edit that `init` is about to make for `product`.
    pub fn note(&mut self, product: &Product, edit: &FileEdit) {
        let Some(after) = &edit.after else {
            self.files.remove(&edit.path);
            return;
        };
        let after_hash = secret::hash(after);
        let old_hash = secret::hash(edit.before.as_deref().unwrap_or_default());
        match self.files.get_mut(&edit.path) {
            Some(earlier) if earlier.after_hash == old_hash => earlier.after_hash = after_hash,
            // The file has been edited since the last `init`, and putting it back would lose that.
            Some(_) if edit.before.is_some() => {}
            _ => {
                let changed = ChangedFile {
                    client: product.id.into(),
                    before: edit.before.clone(),
                    after_hash,
                };
                self.files.insert(edit.path.clone(), changed);
            }
        }
    }

    /// The edit that saves it as it is now.
    pub fn into_edit(self) -> Result<FileEdit, Failure> {
        let json = serde_json::to_string(&self.files).context("cannot note the changes")?;
        Ok(FileEdit {
            path: self.path,
            before: self.text,
            after: (!self.files.is_empty()).then_some(json),
            // An agent's file may hold other servers' tokens.
            is_secret: true,
        })
    }
}

/// `None` if there is no such file.
pub(super) fn read_text(path: &Path) -> Result<Option<String>, Failure> {
    if_present(fs::read_to_string(path)).context(format!("cannot read {}", path.display()))
}
