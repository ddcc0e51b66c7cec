//! Reads a command's input from a file, or from standard input if the path is `-`.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use ask_user_shared::MAX_BODY_BYTES;
use serde_json::Value;

use super::output;
use crate::daemon::failure::Failure;
use crate::util::json_text;

/// What to call the input in a message.
pub(super) fn name(path: &Path) -> String {
    if path == "-" {
        "standard input".into()
    } else {
        path.display().to_string()
    }
}

pub(super) fn read_json(path: &Path) -> Result<Value, Failure> {
    let bytes = read_bytes(path, MAX_BODY_BYTES)?;
    json_text::parse(&bytes).map_err(|fault| Failure::bad_input(format!("{} {fault}", name(path))))
}

pub(super) fn read_bytes(path: &Path, max_bytes: usize) -> Result<Vec<u8>, Failure> {
    let name = name(path);
    let mut bytes = Vec::new();
    open(path)
        .and_then(|source| source.take(max_bytes as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| Failure::bad_input(format!("cannot read {name}: {cause}")))?;
    if bytes.len() > max_bytes {
        let megabytes = max_bytes >> 20;
        return Err(Failure::bad_input(format!(
            "{name} is over the limit of {megabytes} MB"
        )));
    }
    Ok(bytes)
}

fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    if path != "-" {
        return Ok(Box::new(File::open(path)?));
    }
    if io::stdin().is_terminal() {
        output::print_notice("Reading from standard input. End it with Ctrl-D.");
    }
    Ok(Box::new(io::stdin()))
}
