//! Finds or removes one server's entry in a product's configuration.

use serde_json::Value;
use toml_edit::{DocumentMut, Item};

use super::config_file::{Entry, MergeError, edit_text, parse_json};
use super::setup::Syntax;

impl Entry {
    /// The arguments that follow `mcp` in the file's entry. `None` if it has no entry.
    pub fn options_in(
        &self,
        file: &str,
        syntax: Syntax,
    ) -> Result<Option<Vec<String>>, MergeError> {
        let options = |words: Vec<String>| {
            words
                .into_iter()
                .skip_while(|word| word != "mcp")
                .skip(1)
                .collect()
        };
        Ok(self.command_in(file, syntax)?.map(options))
    }

    /// The program and the arguments of the file's entry. `None` if it has no entry.
    pub fn command_in(
        &self,
        file: &str,
        syntax: Syntax,
    ) -> Result<Option<Vec<String>>, MergeError> {
        let text = file.trim_start_matches('\u{feff}');
        // opencode has the arguments in `command`.
        let keys = ["command", "args"];
        let mut words = Vec::new();
        match syntax {
            Syntax::Toml => {
                let file: DocumentMut = text.parse()?;
                let Some(entry) = file.get(self.section).and_then(|all| all.get(self.name)) else {
                    return Ok(None);
                };
                words.extend(
                    entry
                        .get("command")
                        .and_then(Item::as_str)
                        .map(String::from),
                );
                for list in keys.iter().filter_map(|key| entry.get(key)?.as_array()) {
                    words.extend(
                        list.iter()
                            .filter_map(|word| word.as_str())
                            .map(String::from),
                    );
                }
            }
            Syntax::Json(extras) => {
                let file = parse_json(text, extras)?
                    .to_serde_value()
                    .unwrap_or_default();
                let Some(entry) = file[self.section].get(self.name) else {
                    return Ok(None);
                };
                words.extend(entry["command"].as_str().map(String::from));
                for list in keys.iter().filter_map(|key| entry.get(key)?.as_array()) {
                    words.extend(list.iter().filter_map(Value::as_str).map(String::from));
                }
            }
        }
        Ok(Some(words))
    }

    /// Returns the file's text without this entry. A section that this leaves empty goes too,
    /// unless the `original` file had it before the entry was added.
    pub fn remove(&self, file: &str, original: &str, syntax: Syntax) -> Result<String, MergeError> {
        edit_text(file.as_bytes(), syntax, |text| match syntax {
            Syntax::Toml => {
                let mut file: DocumentMut = text.parse()?;
                // A section that `merge` made has no line of its own, so none is left of it.
                if let Some(section) = file.get_mut(self.section).and_then(Item::as_table_like_mut)
                {
                    section.remove(self.name);
                }
                Ok(file.to_string())
            }
            Syntax::Json(extras) => {
                let original = parse_json(original.trim_start_matches('\u{feff}'), extras)?;
                let had_section = original
                    .object_value()
                    .is_some_and(|file| file.get(self.section).is_some());
                let root = parse_json(text, extras)?;
                if let Some(property) = root.object_value().and_then(|file| file.get(self.section))
                    && let Some(section) = property.object_value()
                    && let Some(entry) = section.get(self.name)
                {
                    entry.remove();
                    if section.properties().is_empty() && !had_section {
                        property.remove();
                    }
                }
                Ok(root.to_string())
            }
        })
    }
}
