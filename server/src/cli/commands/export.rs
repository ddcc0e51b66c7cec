//! `ask-user export`: writes the whole store to a file.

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
use crate::transfer::Format;
use crate::util::private_fs;

pub(in crate::cli) async fn run(
    args: ExportArgs,
    options: &ClientOptions,
    folders: &Folders,
) -> Result<Exit, Failure> {
    let export = Export {
        format: args.format,
        options,
        folders,
    };
    if args.file != Path::new("-") {
        export.save(&args.file).await?;
    } else if io::stdout().is_terminal() {
        export.print_escaped().await?;
    } else {
        export.write(&mut io::stdout()).await?;
    }
    Ok(Exit::Success)
}

struct Export<'a> {
    format: Format,
    options: &'a ClientOptions,
    folders: &'a Folders,
}

impl Export<'_> {
    async fn write(&self, out: &mut impl Write) -> Result<(), Failure> {
        let broke_off = |_| {
            Failure::new("the export broke off, because the server or its store failed. Try again")
        };
        with_client(self.options, self.folders, async |client| {
            let request = client
                .long_request(Method::GET, &["export"])?
                .query(&[("format", self.format)]);
            let mut reply = client.begin(request).await?;
            while let Some(chunk) = reply.chunk().await.map_err(broke_off)? {
                out.write_all(&chunk).context("cannot write the export")?;
            }
            out.flush().context("cannot write the export")
        })
        .await
    }

    /// An export holds agents' text, so for a terminal each line is escaped like any other JSON.
    async fn print_escaped(&self) -> Result<(), Failure> {
        let mut copy = tempfile::tempfile().context("cannot write the export")?;
        self.write(&mut copy).await?;
        copy.rewind().context("cannot read the export")?;
        for line in BufReader::new(copy).lines() {
            output::print_result(line.context("cannot read the export")?)?;
        }
        Ok(())
    }

    /// Writes a temporary file and renames it, so that only a whole export replaces an earlier one.
    async fn save(&self, path: &Path) -> Result<(), Failure> {
        let name = path.display();
        let folder = match path.parent() {
            Some(folder) if folder != "" => folder,
            _ => Path::new("."),
        };
        if is_inside(folder, &self.folders.data) || (path.exists() && !path.is_file()) {
            return Err(Failure::bad_input(format!(
                "{name} is not a plain file outside the data folder. For standard output, write -"
            )));
        }
        // A signal that is not handled would end the process and leave the temporary file behind.
        let stop_requested = signals::stop_requested().context("cannot listen for signals")?;
        let terminal_closed = signals::terminal_closed().context("cannot listen for signals")?;
        let mut temporary = NamedTempFile::new_in(folder).map_err(|cause| {
            Failure::bad_input(format!("cannot write {name}: {}", cause.kind()))
        })?;
        let interrupted = format!("the export was interrupted. {name} was not changed");
        tokio::select! {
            written = self.write(&mut temporary) => written?,
            () = stop_requested => return Err(Failure::new(interrupted)),
            () = terminal_closed => return Err(Failure::new(interrupted)),
        }
        persist(temporary, path, folder).context(format!("cannot write {name}"))?;
        output::print_notice(format_args!(
            "Exported to {name}. It holds every question and answer, so keep it private."
        ));
        Ok(())
    }
}

fn is_inside(inner: &Path, outer: &Path) -> bool {
    match (dunce::canonicalize(inner), dunce::canonicalize(outer)) {
        (Ok(inner), Ok(outer)) => inner.starts_with(outer),
        _ => false,
    }
}

fn persist(temporary: NamedTempFile, path: &Path, folder: &Path) -> io::Result<()> {
    temporary.as_file().sync_all()?;
    temporary.persist(path)?;
    private_fs::sync_dir(folder)
}
