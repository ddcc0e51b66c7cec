//! `ask-user completions`: prints a shell's completion script.

use clap::CommandFactory;

use crate::cli::args::{Cli, CompletionsArgs};
use crate::cli::exit::Exit;
use crate::cli::output;
use crate::daemon::failure::Failure;

pub(in crate::cli) fn run(args: CompletionsArgs) -> Result<Exit, Failure> {
    // Not straight to stdout, where the generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "ask-user", &mut script);
    for line in String::from_utf8_lossy(&script).trim_end().lines() {
        output::print_text(line)?;
    }
    Ok(Exit::Success)
}
