//! `ask-user salvage`: rebuilds a damaged journal.

use crate::cli::exit::Exit;
use crate::cli::output;
use crate::daemon::failure::Failure;
use crate::daemon::folders::Folders;
use crate::daemon::store;
use crate::remote::options::ClientOptions;
use crate::store::salvage;

const MAX_LISTED_LINES: usize = 50;

pub(in crate::cli) fn run(options: &ClientOptions, folders: &Folders) -> Result<Exit, Failure> {
    if options.server.store.is_some() || options.url.is_some() || !folders.has_journal() {
        let folder = folders.data.display();
        return Err(Failure::bad_input(format!(
            "salvage needs a journal in {folder}, and takes neither --store nor --url"
        )));
    }
    let salvaged = salvage(&folders.data).map_err(|error| store::explain(error, folders))?;
    let Some(salvaged) = salvaged else {
        output::print_result("The journal is not damaged.")?;
        return Ok(Exit::Success);
    };
    let original = output::one_line(salvaged.original.display());
    output::print_text(format_args!("Records kept: {}", salvaged.kept))?;
    output::print_text(format_args!("Lines left out: {}", list(&salvaged.lost)))?;
    output::print_text(format_args!("The journal as it was: {original}"))?;
    Ok(Exit::Success)
}

fn list(line_numbers: &[usize]) -> String {
    if line_numbers.is_empty() {
        return "none".into();
    }
    let mut items: Vec<String> = line_numbers
        .iter()
        .take(MAX_LISTED_LINES)
        .map(usize::to_string)
        .collect();
    if line_numbers.len() > MAX_LISTED_LINES {
        items.push(format!(
            "and {} more",
            line_numbers.len() - MAX_LISTED_LINES
        ));
    }
    items.join(", ")
}
