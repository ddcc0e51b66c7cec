//! `ask-user salvage`

use crate::cli::output;
use crate::daemon::config::Options;
use crate::daemon::failure::{CliResult, Exit, Failure};
use crate::daemon::folders::Place;
use crate::daemon::store;
use crate::store::{Salvaged, salvage};

const MOST_LISTED: usize = 50;

pub(in crate::cli) fn run(options: &Options, place: &Place) -> CliResult<Exit> {
    if options.store.is_some() || options.url.is_some() || !place.has_journal() {
        let folder = place.data.display();
        return Err(Failure::bad_input(format!(
            "salvage needs a journal in {folder}, and takes neither --store nor --url"
        )));
    }
    let Some(Salvaged {
        kept,
        lost,
        original,
    }) = salvage(&place.data).map_err(|error| store::explain(error, place))?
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
