//! `ask-user call`

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use ask_user_shared::MAX_BODY_BYTES;
use serde_json::Value;

use crate::cli::args::CallArgs;
use crate::cli::exit::Exit;
use crate::cli::output;
use crate::cli::waiting::run_tool;
use crate::daemon::failure::Failure;
use crate::daemon::folders::Folders;
use crate::remote::options::ClientOptions;
use crate::util::json_text;

pub(in crate::cli) async fn run(
    args: CallArgs,
    options: &ClientOptions,
    folders: &Folders,
) -> Result<Exit, Failure> {
    Ok(
        run_tool(&args.tool, &read_input(&args.file)?, options, folders)
            .await?
            .0,
    )
}

/// Reads a JSON file, or standard input for `-`.
pub(super) fn read_input(path: &Path) -> Result<Value, Failure> {
    let (name, bytes) = read_bytes(path, MAX_BODY_BYTES)?;
    json_text::parse(&bytes).map_err(|fault| Failure::bad_input(format!("{name} {fault}")))
}

/// What to call the source in a message, and its bytes.
pub(super) fn read_bytes(path: &Path, limit: usize) -> Result<(String, Vec<u8>), Failure> {
    let (name, source): (String, io::Result<Box<dyn Read>>) = if path == "-" {
        if io::stdin().is_terminal() {
            output::tell("Reading from standard input. End it with Ctrl-D.");
        }
        ("standard input".into(), Ok(Box::new(io::stdin())))
    } else {
        (
            path.display().to_string(),
            File::open(path).map(|file| Box::new(file) as _),
        )
    };
    let mut bytes = Vec::new();
    source
        .and_then(|source| source.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| Failure::bad_input(format!("cannot read {name}: {cause}")))?;
    if bytes.len() > limit {
        return Err(Failure::bad_input(format!(
            "{name} is over the limit of {} MB",
            limit >> 20
        )));
    }
    Ok((name, bytes))
}
