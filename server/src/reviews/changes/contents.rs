//! Reads the contents of a change set's files from their packs.

use std::collections::{HashMap, HashSet};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{FileChange, Stored, Version, read_json};
use crate::core::{ApiResult, Caller};
use crate::reviews::parts::Part;
use crate::store::{Question, QuestionId};

/// Each version's text, or its base64 if it is a picture, by its hash.
pub(super) type Pack = HashMap<String, String>;

/// The packs that one request has needed so far.
#[derive(Default)]
pub(crate) struct Contents {
    packs: HashSet<(QuestionId, usize)>,
    by_hash: Pack,
}

impl Contents {
    /// `question` is the review that has this version.
    pub async fn load(
        &mut self,
        caller: &Caller,
        question: &Question,
        version: &Version,
    ) -> ApiResult<()> {
        if let Stored::Text { pack } | Stored::Picture { pack } = version.content
            && self.packs.insert((question.id().clone(), pack))
        {
            let pack: Pack = read_json(caller, question, Part::Pack(pack)).await?;
            self.by_hash.extend(pack);
        }
        Ok(())
    }

    pub fn text(&self, version: &Version) -> Option<&str> {
        match version.content {
            Stored::Text { .. } => self.by_hash.get(&version.hash).map(String::as_str),
            _ => None,
        }
    }

    pub fn picture(&self, version: &Version) -> Option<Vec<u8>> {
        match version.content {
            Stored::Picture { .. } => BASE64_STANDARD
                .decode(self.by_hash.get(&version.hash)?)
                .ok(),
            _ => None,
        }
    }

    /// The old and the new text, if a diff of them can be shown. A missing version is empty.
    pub fn texts(&self, file: &FileChange) -> Option<(&str, &str)> {
        let text = |version: &Option<Version>| match version {
            Some(version) => self.text(version),
            None => Some(""),
        };
        text(&file.old).zip(text(&file.new))
    }
}
