//! `ask-user import`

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
        Ok(client
            .send(
                client
                    .long_request(Method::POST, &["import"])?
                    .body(tokio::fs::File::from_std(file)),
            )
            .await?)
    })
    .await?;
    output::print(match imported {
        _ if args.output.json => json!(imported).to_string(),
        Imported {
            events: 0,
            records: 0,
        } => "The store already has all of it.".into(),
        Imported { events, records } => {
            format!("Imported. Events: {events}. Files and other records: {records}.")
        }
    })?;
    Ok(Exit::Success)
}

fn open(path: &Path) -> io::Result<File> {
    if path.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    } else if path != "-" {
        return File::open(path);
    }
    // Read to its end first: the export that writes it may need this folder's store.
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut io::stdin(), &mut copy)?;
    copy.rewind().map(|()| copy)
}
