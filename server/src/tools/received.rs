//! Puts the files of an answer where the agent can read them.

use std::io;
use std::path::{Path, PathBuf};

use ask_user_shared::Attachment;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Backend, ToolResult};
use crate::private_fs;

/// File systems allow 255.
const LONGEST_NAME_BYTES: usize = 200;

/// A file that came with an answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[non_exhaustive]
pub struct ReceivedFile {
    /// What it is.
    #[serde(flatten)]
    pub attachment: Attachment,
    /// Where it can be downloaded with the agent's token.
    pub url: String,
    /// Its copy in the agent's workspace, if one was made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

/// A copy that cannot be made is reported in the text, and never holds the answer back.
pub(crate) async fn save_files(result: &mut ToolResult, workspace: &Path, backend: &dyn Backend) {
    for file in &mut result.files {
        let name = json!(file.attachment.name);
        match save(&file.attachment, workspace, backend).await {
            Ok(path) => {
                let path = file.path.insert(path.to_string_lossy().into());
                result.text += &format!("\nThe file {name} is saved at {}", json!(path));
            }
            Err(cause) => {
                result.text += &format!("\nThe file {name} could not be saved in the workspace: {cause}")
            }
        }
    }
}

async fn save(file: &Attachment, workspace: &Path, backend: &dyn Backend) -> io::Result<PathBuf> {
    let bytes = backend.file(&file.file_id).await.map_err(io::Error::other)?;
    let (workspace, id, name) =
        (workspace.to_owned(), plain_name(file.file_id.as_str()), plain_name(&file.name));
    let write = move || {
        let mut path = workspace;
        for (folder, create) in [
            (".boring", private_fs::create_dir as fn(&Path) -> _),
            ("attachments", private_fs::create_data_dir),
            (&id, private_fs::create_dir),
        ] {
            path.push(folder);
            if path.is_symlink() {
                return Err(io::Error::other(format!("{} is a link", path.display())));
            }
            create(&path)?;
        }
        path.push(name);
        private_fs::write(&path, &bytes).map(|()| path)
    };
    tokio::task::spawn_blocking(write).await?
}

/// One harmless part of a path, on any system and in any shell. The end is kept, since it holds the extension.
fn plain_name(name: &str) -> String {
    let plain = name.replace(|c: char| !c.is_alphanumeric() && !"._-".contains(c), "_");
    let start = plain.ceil_char_boundary(plain.len().saturating_sub(LONGEST_NAME_BYTES));
    match plain[start..].trim_matches(['.', '-']) {
        "" => "file".into(),
        name => name.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::plain_name;

    #[test]
    fn a_name_never_becomes_a_path() {
        let cases = [
            ("../../etc/passwd", "_.._etc_passwd"),
            ("..", "file"),
            ("C:\\é $(x).png", "C__é___x_.png"),
            ("-rf", "rf"),
        ];
        for (name, plain) in cases {
            assert_eq!(plain_name(name), plain);
        }
        assert_eq!(plain_name(&format!("{}.png", "é".repeat(250))), format!("{}.png", "é".repeat(98)));
    }
}
