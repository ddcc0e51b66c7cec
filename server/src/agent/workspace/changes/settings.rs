//! The parts of git's configuration that decide how a working tree is read.

use std::collections::BTreeSet;

use super::git::fields;

/// A setting without effect. Git lists it only if it is new enough to obey the overrides.
pub(super) const PROBE_KEY: &str = "askuser.overrides";

#[derive(Default)]
pub(super) struct Settings {
    pub obeys_overrides: bool,
    pub has_autocrlf: bool,
    pub ignores_executable_bit: bool,
    pub is_sparse: bool,
    /// The names of the filters that have a command.
    pub filters: BTreeSet<Vec<u8>>,
}

impl Settings {
    /// Reads what `git config --list -z` prints.
    pub fn parse(list: &[u8]) -> Self {
        let mut settings = Self::default();
        for setting in fields(list) {
            let mut parts = setting.splitn(2, |byte| *byte == b'\n');
            let key = parts.next().unwrap_or_default();
            // A key without a value is true.
            let value = parts.next().unwrap_or(b"true").to_ascii_lowercase();
            let is_off = matches!(&value[..], b"" | b"0" | b"false" | b"no" | b"off");
            if key == PROBE_KEY.as_bytes() {
                settings.obeys_overrides = true;
            } else if key == b"core.autocrlf" {
                settings.has_autocrlf = !is_off;
            } else if key == b"core.filemode" {
                settings.ignores_executable_bit = is_off;
            } else if key == b"core.sparsecheckout" || key == b"index.sparse" {
                settings.is_sparse |= !is_off;
            } else if let Some(name) = filter_name(key) {
                settings.filters.insert(name.into());
            }
        }
        settings
    }
}

/// The `NAME` of `filter.NAME.clean`, `filter.NAME.smudge` or `filter.NAME.process`.
fn filter_name(key: &[u8]) -> Option<&[u8]> {
    let rest = key.strip_prefix(b"filter.")?;
    [".clean", ".smudge", ".process"]
        .iter()
        .find_map(|part| rest.strip_suffix(part.as_bytes()))
}
