//! `ask-user export`

use std::io::{self, Write};
use std::path::Path;

use reqwest::Method;
use tempfile::NamedTempFile;

use crate::cli::args::ExportArgs;
use crate::cli::failure::{CliResult, Context, Exit, Failure};
use crate::cli::operator::with_client;
use crate::cli::options::Options;
use crate::cli::output;
use crate::cli::place::Place;
use crate::private_fs;

pub(in crate::cli) async fn run(args: ExportArgs, options: &Options, place: &Place) -> CliResult<Exit> {
    let copy_to = async |out: &mut dyn Write| {
        with_client(options, place, async |client| {
            let mut reply = client
                .begin(client.long_request(Method::GET, &["export"])?.query(&[("format", args.format)]))
                .await?;
            let broke_off =
                |_| Failure::new("the export broke off, because the server or its store failed. Try again");
            while let Some(chunk) = reply.chunk().await.map_err(broke_off)? {
                out.write_all(&chunk).context("cannot write the export")?;
            }
            out.flush().context("cannot write the export")
        })
        .await
    };
    if args.file == Path::new("-") {
        return copy_to(&mut io::stdout()).await.map(|()| Exit::Success);
    }
    let (name, folder) =
        (args.file.display(), args.file.parent().filter(|folder| *folder != "").unwrap_or(Path::new(".")));
    let is_data = folder
        .canonicalize()
        .is_ok_and(|folder| place.data.canonicalize().is_ok_and(|data| folder.starts_with(data)));
    if is_data || (args.file.exists() && !args.file.is_file()) {
        return Err(Failure::bad_input(format!(
            "{name} is not a plain file outside the data folder. For standard output, write -"
        )));
    }
    // An earlier backup is replaced only by a whole one.
    let mut staged = NamedTempFile::new_in(folder)
        .map_err(|cause| Failure::bad_input(format!("cannot write {name}: {}", cause.kind())))?;
    copy_to(&mut staged).await?;
    let saved = staged
        .as_file()
        .sync_all()
        .and_then(|()| Ok(staged.persist(&args.file)?))
        .and_then(|_| private_fs::sync_dir(folder));
    saved.context(format!("cannot write {name}"))?;
    output::tell(format_args!("Exported to {name}. It holds every question and answer, so keep it private."));
    Ok(Exit::Success)
}
