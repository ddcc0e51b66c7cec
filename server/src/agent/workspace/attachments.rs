//! Puts the files of an answer where the agent can read them.

use std::io;
use std::path::PathBuf;

use ask_user_shared::Attachment;

use super::Workspace;
use crate::util::private_fs;

/// File systems allow 255.
const LONGEST_NAME_BYTES: usize = 200;

impl Workspace {
    pub fn save_attachment(&self, file: &Attachment, bytes: &[u8]) -> io::Result<PathBuf> {
        let mut path = self.create_own_folder("attachments", &plain_name(file.file_id.as_str()))?;
        path.push(plain_name(&file.name));
        private_fs::write(&path, bytes).map(|()| path)
    }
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
        assert_eq!(
            plain_name(&format!("{}.png", "é".repeat(250))),
            format!("{}.png", "é".repeat(98))
        );
    }
}
