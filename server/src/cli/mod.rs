//! The command line: its arguments, its commands and their output.
//!
//! It is public only for `main.rs`, and is no part of the library's API.

mod args;
mod commands;
mod exit;
mod input;
mod options;
mod output;
mod restart;
mod waiting;

use std::process::ExitCode;
use std::{env, io, thread};

use clap::Parser;
use tokio::runtime::{self, Runtime};

use self::args::{Cli, Command};
use self::exit::Exit;
use self::options::GlobalOptions;
use crate::daemon::failure::{Context, Failure};
use crate::daemon::folders::Folders;
use crate::daemon::{background, browser, detach, program};

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let exit = start().unwrap_or_else(|failure| {
        output::print_notice(format_args!("error: {}", failure.message));
        Exit::from(&failure)
    });
    ExitCode::from(exit as u8)
}

fn start() -> Result<Exit, Failure> {
    // This records the program's path, before an upgrade can replace the file.
    program::started_from();

    // The program also starts itself, to detach a process and to launch a browser.
    if detach::is_intermediate() {
        detach::run_intermediate().inspect_err(background::report_failure)?;
        return Ok(Exit::Success);
    }
    if let Some(link) = browser::link_to_open() {
        browser::try_openers(&link)?;
        return Ok(Exit::Success);
    }

    // This comes before parsing, since clap reads the variables too.
    if env::args_os()
        .nth(1)
        .is_some_and(|command| command == "mcp")
    {
        restart::without_empty_variables()?;
    }
    let Cli { command, options } = Cli::parse();
    if matches!(&command, Command::Serve(args) if args.background) {
        return run(command, &options).inspect_err(background::report_failure);
    }
    run(command, &options)
}

fn run(command: Command, options: &GlobalOptions) -> Result<Exit, Failure> {
    let is_mcp = matches!(command, Command::Mcp(_));
    let workspace = options.workspace.as_deref();
    let data = options.data.as_deref();
    let folders = if is_mcp {
        Folders::resolve_for_agent(workspace, data)?
    } else {
        Folders::resolve(workspace, data)?
    };
    let runtime = build_runtime(&command, options).context("cannot start")?;
    let exit = runtime.block_on(dispatch(command, options, &folders));
    if is_mcp {
        // A read of standard input cannot be cancelled, and would keep the process from ending.
        runtime.shutdown_background();
    }
    exit
}

/// Only the server needs more than one thread.
fn build_runtime(command: &Command, options: &GlobalOptions) -> io::Result<Runtime> {
    if !matches!(command, Command::Serve(_)) {
        return runtime::Builder::new_current_thread().enable_all().build();
    }
    let mut builder = runtime::Builder::new_multi_thread();
    if options.client.server.store.is_none() {
        // The journal's thread gets a core to itself, since every write waits for it.
        let cores = thread::available_parallelism().map_or(1, usize::from);
        builder.worker_threads((cores - 1).max(1));
    }
    builder.enable_all().build()
}

async fn dispatch(
    command: Command,
    global: &GlobalOptions,
    folders: &Folders,
) -> Result<Exit, Failure> {
    let options = &global.client;
    match command {
        Command::Ask(args) => commands::ask::run(args, options, folders).await,
        Command::Call(args) => commands::call::run(args, options, folders).await,
        Command::Completions(args) => commands::completions::run(args),
        Command::Export(args) => commands::export::run(args, options, folders).await,
        Command::Feedback(args) => commands::feedback::run(args, options, folders).await,
        Command::Import(args) => commands::import::run(args, options, folders).await,
        Command::Log(args) => commands::log::run(args, options, folders).await,
        Command::Mcp(args) => commands::mcp::run(args, options, folders).await,
        Command::Open(args) => commands::open::run(args, options, folders).await,
        Command::Prune(args) => commands::prune::run(args, options, folders).await,
        Command::Review(args) => commands::review::run(args, options, folders).await,
        Command::Salvage => commands::salvage::run(options, folders),
        Command::Serve(args) => commands::serve::run(args, options, folders).await,
        Command::Setup(args) => commands::setup::run(args, global, folders),
        Command::Status(args) => commands::status::run(args, options, folders).await,
        Command::Stop => commands::stop::run(options, folders).await,
        Command::Token(args) => commands::token::run(args, options, folders).await,
    }
}
