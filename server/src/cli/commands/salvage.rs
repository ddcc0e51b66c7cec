//! `ask-user salvage`

use crate::cli::exit::Exit;
use crate::cli::output;
use crate::daemon::failure::Failure;
use crate::daemon::folders::Folders;
use crate::daemon::store;
use crate::remote::options::ClientOptions;
use crate::store::{Salvaged, salvage};

const MOST_LISTED: usize = 50;

pub(in crate::cli) fn run(options: &ClientOptions, folders: &Folders) -> Result<Exit, Failure> {
    if options.server.store.is_some() || options.url.is_some() || !folders.has_journal() {
        let folder = folders.data.display();
        return Err(Failure::bad_input(format!(
            "salvage needs a journal in {folder}, and takes neither --store nor --url"
        )));
    }
    let Some(Salvaged {
        kept,
        lost,
        original,
    }) = salvage(&folders.data).map_err(|error| store::explain(error, folders))?
    else {
        return output::print("The journal is not damaged.").map(|()| Exit::Success);
    };
    let mut lines: Vec<String> = lost
        .iter()
        .take(MOST_LISTED)
        .map(usize::to_string)
        .collect();
    lines.extend(
        (lost.len() > MOST_LISTED).then(|| format!("and {} more", lost.len() - MOST_LISTED)),
    );
    let lines = if lines.is_empty() {
        "none".into()
    } else {
        lines.join(", ")
    };
    output::show(format_args!("Records kept: {kept}"))?;
    output::show(format_args!("Lines left out: {lines}"))?;
    output::show(format_args!(
        "The journal as it was: {}",
        output::one_line(original.display())
    ))?;
    Ok(Exit::Success)
}
