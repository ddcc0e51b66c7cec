//! The command line. It builds the plugin as any host does, and is no part of the library's API.

mod args;
mod checkup;
mod commands;
mod exit;
mod options;
mod output;
mod restart;
mod waiting;

use std::env;
use std::process::ExitCode;

use clap::Parser;

use self::args::{Cli, Command};
use self::exit::Exit;
use crate::daemon::failure::{Context, Failure};
use crate::daemon::folders::Folders;
use crate::daemon::{background, browser, detach, program};

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let exit = start().unwrap_or_else(|failure| {
        output::tell(format_args!("error: {}", failure.message));
        Exit::from(&failure)
    });
    ExitCode::from(exit as u8)
}

fn start() -> Result<Exit, Failure> {
    program::started_from();
    if detach::is_go_between() {
        return detach::start_orphan()
            .inspect_err(background::report_failure)
            .map(|()| Exit::Success);
    }
    if let Some(link) = browser::link_to_open() {
        return browser::try_openers(&link).map(|()| Exit::Success);
    }
    if env::args_os()
        .nth(1)
        .is_some_and(|command| command == "mcp")
    {
        restart::without_empty_variables()?;
    }
    let cli = Cli::parse();
    if matches!(&cli.command, Command::Serve(args) if args.background) {
        return run(cli).inspect_err(background::report_failure);
    }
    run(cli)
}

fn run(
    Cli {
        command,
        options: global,
    }: Cli,
) -> Result<Exit, Failure> {
    let options = &global.client;
    let workspace = global.workspace.as_deref();
    let data = global.data.as_deref();
    let is_mcp = matches!(command, Command::Mcp(_));
    let folders = if is_mcp {
        Folders::resolve_for_agent(workspace, data)?
    } else {
        Folders::resolve(workspace, data)?
    };
    let mut runtime = match command {
        Command::Serve(_) => tokio::runtime::Builder::new_multi_thread(),
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    if matches!(command, Command::Serve(_)) && options.server.store.is_none() {
        // The journal's thread has a core to itself, since every write waits for it.
        runtime.worker_threads(
            std::thread::available_parallelism().map_or(1, |cores| (cores.get() - 1).max(1)),
        );
    }
    let runtime = runtime.enable_all().build().context("cannot start")?;
    let exit = runtime.block_on(async {
        match command {
            Command::Serve(args) => commands::serve::run(args, options, &folders).await,
            Command::Ask(args) => commands::ask::run(args, options, &folders).await,
            Command::Call(args) => commands::call::run(args, options, &folders).await,
            Command::Feedback(args) => commands::feedback::run(args, options, &folders).await,
            Command::Log(args) => commands::log::run(args, options, &folders).await,
            Command::Review(args) => commands::review::run(args, options, &folders).await,
            Command::Mcp(args) => commands::mcp::run(args, options, &folders).await,
            Command::Setup(args) => commands::setup::run(args, &global, &folders),
            Command::Open(args) => commands::open::run(args, options, &folders).await,
            Command::Status(args) => commands::status::run(args, options, &folders).await,
            Command::Token(args) => commands::token::run(args, options, &folders).await,
            Command::Export(args) => commands::export::run(args, options, &folders).await,
            Command::Import(args) => commands::import::run(args, options, &folders).await,
            Command::Prune(args) => commands::prune::run(args, options, &folders).await,
            Command::Salvage => commands::salvage::run(options, &folders),
            Command::Completions(args) => commands::completions::run(args),
            Command::Stop => commands::stop::run(options, &folders).await,
        }
    });
    if is_mcp {
        // A read of standard input cannot be cancelled, and would keep the process from ending.
        runtime.shutdown_background();
    }
    exit
}
