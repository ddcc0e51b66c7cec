//! `ask-user import`: adds an export to the store.

use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;

use reqwest::Method;
use serde_json::json;

use crate::cli::args::ImportArgs;
use crate::cli::exit::Exit;
use crate::cli::output;
use crate::daemon::failure::Failure;
use crate::daemon::folders::Folders;
use crate::remote::operator::with_client;
use crate::remote::options::ClientOptions;
use crate::transfer::Imported;

pub(in crate::cli) async fn run(
    args: ImportArgs,
    options: &ClientOptions,
    folders: &Folders,
) -> Result<Exit, Failure> {
    let file = open(&args.file).map_err(|cause| {
        Failure::bad_input(format!("cannot read {}: {cause}", args.file.display()))
    })?;
    let imported: Imported = with_client(options, folders, async |client| {
        let body = tokio::fs::File::from_std(file);
        let request = client.long_request(Method::POST, &["import"])?.body(body);
        Ok(client.send(request).await?)
    })
    .await?;
    if args.output.json {
        output::print_result(json!(imported))?;
    } else if imported.events == 0 && imported.records == 0 {
        output::print_result("The store already has all of it.")?;
    } else {
        output::print_result(format_args!(
            "Imported. Events: {}. Files and other records: {}.",
            imported.events, imported.records
        ))?;
    }
    Ok(Exit::Success)
}

fn open(path: &Path) -> io::Result<File> {
    if path.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    if path != "-" {
        return File::open(path);
    }
    // Read all of standard input first. It may come from an export that has this store open.
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut io::stdin(), &mut copy)?;
    copy.rewind()?;
    Ok(copy)
}
