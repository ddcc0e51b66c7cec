//! Reads the pictures and attachments that a call names, under the same path rules as a review.

use std::io::{ErrorKind, Read};

use ask_user_shared::{MAX_AGENT_FILES, MAX_FILE_BYTES};
use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Workspace, check_spelling};
use crate::tools::sent_files::{FileBudget, SentFile, WantedFile};

/// A text can name any number of pictures that do not exist. Only this many are looked for.
const MAX_ATTEMPTS: usize = 10 * MAX_AGENT_FILES;

impl Workspace {
    pub fn read_shown_files(&self, wanted: Vec<WantedFile>) -> Vec<SentFile> {
        let mut budget = FileBudget::default();
        let mut files = Vec::new();
        for wanted in wanted.into_iter().take(MAX_ATTEMPTS) {
            let bytes = self.read_shown_file(&wanted, &mut budget);
            files.push(SentFile {
                path: wanted.path,
                base64: bytes
                    .as_ref()
                    .ok()
                    .map(|bytes| BASE64_STANDARD.encode(bytes)),
                fault: bytes.err(),
            });
        }
        files
    }

    /// The error says what is wrong.
    fn read_shown_file(
        &self,
        wanted: &WantedFile,
        budget: &mut FileBudget,
    ) -> Result<Vec<u8>, String> {
        check_spelling(&wanted.path)?;
        let mut resolved = self.resolve(&wanted.path);
        // In Markdown, as on GitHub, a leading slash also means the root of the project.
        if wanted.is_inline && resolved.is_err() && wanted.path.starts_with('/') {
            let from_root = self.resolve(wanted.path.trim_start_matches('/'));
            if from_root
                .as_ref()
                .is_ok_and(|path| self.root.join(path).exists())
            {
                resolved = from_root;
            }
        }
        let path = resolved?;
        let unreadable = |error: std::io::Error| match error.kind() {
            ErrorKind::NotFound => {
                format!("There is no file at {}.", self.root.join(&path).display())
            }
            _ => format!("Cannot be read: {error}."),
        };
        let file = self.open_file(&path).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        budget.check(size.try_into().unwrap_or(usize::MAX))?;
        // The file may grow while it is read.
        let mut bytes = Vec::new();
        file.take(MAX_FILE_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(unreadable)?;
        budget.admit(wanted, &bytes)?;
        Ok(bytes)
    }
}
