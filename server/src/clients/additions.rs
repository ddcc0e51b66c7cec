//! Puts an [`Addition`] in a file's text, or takes it out, and leaves the rest as it was.

use std::path::PathBuf;

use jsonc_parser::cst::{CstNode, CstObject};
use serde_json::Value;

use super::config_file::{MergeError, as_json, edit_text, parse_json};
use super::setup::{JsonExtras, Syntax};

/// Something that belongs in one file. One that is not wanted is taken out if `init` put it there.
pub(crate) struct Addition {
    pub path: PathBuf,
    pub part: Part,
    pub is_wanted: bool,
}

pub(crate) enum Part {
    /// The whole text of a file that is ours alone.
    File(String),
    /// A setting at `keys`, in a file that the user has other settings in.
    Json {
        extras: JsonExtras,
        keys: Vec<&'static str>,
        setting: JsonSetting,
    },
}

pub(crate) enum JsonSetting {
    /// A value, unless the user has one of their own.
    Default(Value),
    /// The same, but it is never taken out, since the user's later settings may need it.
    Lasting(Value),
    /// An item of a list.
    Item(Value),
    /// An item of a list of hooks. It replaces any item whose text holds `mark`.
    Hook { item: Value, mark: String },
}

impl Addition {
    /// Returns the file's text with this in it. `None` stands for no file.
    pub fn add_to(&self, file: Option<&str>) -> Result<String, MergeError> {
        let (extras, keys, setting) = match &self.part {
            Part::File(text) => return Ok(text.clone()),
            Part::Json {
                extras,
                keys,
                setting,
            } => (*extras, keys, setting),
        };
        edit_text(
            file.unwrap_or_default().as_bytes(),
            Syntax::Json(extras),
            |text| {
                let root = parse_json(text, extras)?;
                let wrong_type = || MergeError::WrongType {
                    path: keys.join("."),
                };
                let (key, parents) = keys.split_last().ok_or_else(wrong_type)?;
                let mut object = root.object_value_or_create().ok_or_else(wrong_type)?;
                for parent in parents {
                    object = object
                        .object_value_or_create(parent)
                        .ok_or_else(wrong_type)?;
                }
                setting.add(&object, key).ok_or_else(wrong_type)?;
                Ok(root.to_string())
            },
        )
    }

    /// Returns the file's text without this, unless the `original` file had it before `init` ran.
    /// A list or an object that this leaves empty goes too, on the same condition.
    pub fn remove_from(
        &self,
        file: Option<&str>,
        original: Option<&str>,
    ) -> Result<Option<String>, MergeError> {
        let Part::Json {
            extras,
            keys,
            setting,
        } = &self.part
        else {
            return Ok(original.map(String::from));
        };
        let Some(file) = file else {
            return Ok(None);
        };
        let original = original.unwrap_or_default().trim_start_matches('\u{feff}');
        let original = parse_json(original, *extras)?.to_serde_value();
        let edited = edit_text(file.as_bytes(), Syntax::Json(*extras), |text| {
            let root = parse_json(text, *extras)?;
            if let Some(object) = root.object_value() {
                setting.remove(&object, keys, original.as_ref());
            }
            Ok(root.to_string())
        });
        edited.map(Some)
    }
}

impl JsonSetting {
    /// `None` if something other than a list is where the list belongs.
    fn add(&self, object: &CstObject, key: &str) -> Option<()> {
        let item = match self {
            Self::Default(value) | Self::Lasting(value) => {
                if object.get(key).is_none() {
                    object.append(key, as_json(value));
                }
                return Some(());
            }
            Self::Item(item) | Self::Hook { item, .. } => item,
        };
        let list = object.array_value_or_create(key)?;
        let own = self.own_items(list.elements());
        if own
            .iter()
            .any(|own| own.to_serde_value().as_ref() == Some(item))
        {
            return Some(());
        }
        for outdated in own {
            outdated.remove();
        }
        list.append(as_json(item));
        Some(())
    }

    /// `original` is what the file had in the place of `object`.
    fn remove(&self, object: &CstObject, keys: &[&str], original: Option<&Value>) {
        let Some((key, rest)) = keys.split_first() else {
            return;
        };
        let Some(property) = object.get(key) else {
            return;
        };
        let original = original.and_then(|original| original.get(key));
        let is_spent = if let Some(inner) = property.object_value() {
            self.remove(&inner, rest, original);
            inner.properties().is_empty()
        } else if let Some(list) = property.array_value() {
            let mut original_items = original.and_then(Value::as_array).into_iter().flatten();
            if !original_items.any(|item| self.is_own(item)) {
                for item in self.own_items(list.elements()) {
                    item.remove();
                }
            }
            list.elements().is_empty()
        } else {
            property
                .to_serde_value()
                .is_some_and(|value| self.is_own(&value))
        };
        if is_spent && original.is_none() {
            property.remove();
        }
    }

    fn own_items(&self, mut items: Vec<CstNode>) -> Vec<CstNode> {
        items.retain(|item| item.to_serde_value().is_some_and(|item| self.is_own(&item)));
        items
    }

    fn is_own(&self, found: &Value) -> bool {
        match self {
            Self::Default(value) | Self::Item(value) => found == value,
            Self::Lasting(_) => false,
            Self::Hook { mark, .. } => found.to_string().contains(mark),
        }
    }
}
