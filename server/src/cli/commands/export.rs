//! `ask-user export`

use std::io::{self, BufRead, BufReader, IsTerminal, Seek, Write};
use std::path::Path;

use reqwest::Method;
use tempfile::NamedTempFile;

use crate::cli::args::ExportArgs;
use crate::cli::exit::Exit;
use crate::cli::output;
use crate::daemon::failure::{Context, Failure};
use crate::daemon::folders::Folders;
use crate::daemon::signals;
use crate::remote::operator::with_client;
use crate::remote::options::ClientOptions;
use crate::util::private_fs;

pub(in crate::cli) async fn run(
    args: ExportArgs,
    options: &ClientOptions,
    folders: &Folders,
) -> Result<Exit, Failure> {
    let copy_to = async |out: &mut dyn Write| {
        with_client(options, folders, async |client| {
            let mut reply = client
                .begin(
                    client
                        .long_request(Method::GET, &["export"])?
                        .query(&[("format", args.format)]),
                )
                .await?;
            let broke_off = |_| {
                Failure::new(
                    "the export broke off, because the server or its store failed. Try again",
                )
            };
            while let Some(chunk) = reply.chunk().await.map_err(broke_off)? {
                out.write_all(&chunk).context("cannot write the export")?;
            }
            out.flush().context("cannot write the export")
        })
        .await
    };
    if args.file == Path::new("-") && io::stdout().is_terminal() {
        // It holds agents' text, so a terminal gets it line by line, as it does any other JSON.
        let mut copy = tempfile::tempfile().context("cannot write the export")?;
        copy_to(&mut copy).await?;
        copy.rewind().context("cannot read the export")?;
        for line in BufReader::new(copy).lines() {
            output::print(line.context("cannot read the export")?)?;
        }
        return Ok(Exit::Success);
    }
    if args.file == Path::new("-") {
        return copy_to(&mut io::stdout()).await.map(|()| Exit::Success);
    }
    let (name, folder) = (
        args.file.display(),
        args.file
            .parent()
            .filter(|folder| *folder != "")
            .unwrap_or(Path::new(".")),
    );
    let is_data = folder.canonicalize().is_ok_and(|folder| {
        folders
            .data
            .canonicalize()
            .is_ok_and(|data| folder.starts_with(data))
    });
    if is_data || (args.file.exists() && !args.file.is_file()) {
        return Err(Failure::bad_input(format!(
            "{name} is not a plain file outside the data folder. For standard output, write -"
        )));
    }
    // Left to itself, a signal would end the process with the partial copy still there.
    let stop_requested = signals::stop_requested().context("cannot listen for signals")?;
    let terminal_closed = signals::terminal_closed().context("cannot listen for signals")?;
    // An earlier backup is replaced only by a whole one.
    let mut staged = NamedTempFile::new_in(folder)
        .map_err(|cause| Failure::bad_input(format!("cannot write {name}: {}", cause.kind())))?;
    let interrupted = || {
        Failure::new(format!(
            "the export was interrupted. {name} was not changed"
        ))
    };
    tokio::select! {
        copied = copy_to(&mut staged) => copied?,
        () = stop_requested => return Err(interrupted()),
        () = terminal_closed => return Err(interrupted()),
    }
    let saved = staged
        .as_file()
        .sync_all()
        .and_then(|()| Ok(staged.persist(&args.file)?))
        .and_then(|_| private_fs::sync_dir(folder));
    saved.context(format!("cannot write {name}"))?;
    output::tell(format_args!(
        "Exported to {name}. It holds every question and answer, so keep it private."
    ));
    Ok(Exit::Success)
}
