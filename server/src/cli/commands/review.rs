//! `ask-user review`

use std::path::{self, Path};

use ask_user_shared::MAX_REVIEW_BYTES;
use serde_json::json;

use super::call::read_bytes;
use crate::agent::workspace::check_spelling;
use crate::cli::args::ReviewArgs;
use crate::cli::exit::Exit;
use crate::cli::waiting::run_tool;
use crate::daemon::failure::{Context, Failure};
use crate::daemon::folders::Folders;
use crate::remote::options::ClientOptions;
use crate::tools::FILE_REVIEW;

pub(in crate::cli) async fn run(
    args: ReviewArgs,
    options: &ClientOptions,
    folders: &Folders,
) -> Result<Exit, Failure> {
    let (name, bytes) = read_bytes(&args.file, MAX_REVIEW_BYTES)?;
    // What is accepted is written byte for byte, so another encoding cannot be converted on the way.
    let text = String::from_utf8(bytes)
        .ok()
        .filter(|text| !text.contains('\0'));
    let content = text.ok_or_else(|| {
        Failure::bad_input(format!(
            "{name} is not UTF-8 text, so it cannot be reviewed"
        ))
    })?;
    if let Some(given) = args.save_as.as_deref().and_then(Path::to_str) {
        check_spelling(given)
            .map_err(|fault| Failure::bad_input(format!("--save-as {given}: {fault}")))?;
    }
    // A path on the command line starts from the current folder, and a tool's from the workspace.
    let target = path::absolute(args.save_as.unwrap_or(args.file))
        .context("cannot read the current folder")?;
    let target = target
        .to_str()
        .ok_or_else(|| Failure::bad_input(format!("the name {} is not UTF-8", target.display())))?;
    folders.files().resolve(target).map_err(|fault| {
        Failure::bad_input(format!(
            "{target} cannot be written. {fault} Choose another place with --save-as."
        ))
    })?;
    let input = json!({"filePath": target, "content": content, "contentType": args.content_type.as_deref().unwrap_or("text/plain")});
    Ok(run_tool(FILE_REVIEW, &input, options, folders).await?.0)
}
