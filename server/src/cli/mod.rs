//! The command line: its arguments, its commands and their output.
//!
//! It is public only for `main.rs`, and is no part of the library's API.

mod approvers;
mod args;
mod commands;
mod config;
mod earlier_inboxes;
mod exit;
mod input;
mod interrupts;
mod options;
mod output;
mod qr;
mod restart;
mod waiting;

use std::process::ExitCode;
use std::{env, io, thread};

use tokio::runtime::{self, Runtime};

use self::args::{Cli, Command};
use self::config::file::Settings;
use self::exit::Exit;
use self::options::GlobalOptions;
use crate::daemon::failure::{Context, Failure};
use crate::daemon::folders::Folders;
use crate::daemon::inbox::Inbox;
use crate::daemon::{background, browser, detach, program};

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let exit = start().unwrap_or_else(|failure| {
        output::print_notice(format_args!("error: {}", failure.message));
        // An agent would take some other statuses for a decision.
        if is_command("hook") {
            Exit::Success
        } else {
            Exit::from(&failure)
        }
    });
    ExitCode::from(exit as u8)
}

/// For what must be known before the arguments are parsed.
fn is_command(name: &str) -> bool {
    env::args_os().nth(1).is_some_and(|command| command == name)
}

fn start() -> Result<Exit, Failure> {
    // This records the program's path, before an upgrade can replace the file.
    program::started_from();
    #[cfg(windows)]
    detach::keep_standard_handles_private();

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
    if is_command("mcp") {
        restart::without_empty_variables()?;
    }
    // Help, and the command that mends the file, must work even if the file is broken.
    let (settings, fault) = match Settings::load() {
        Ok(settings) => (settings, None),
        Err(fault) => (Settings::default(), Some(fault)),
    };
    let Cli { command, options } = match config::parse(&settings) {
        Ok(cli) => cli,
        Err(error) if is_command("hook") && error.use_stderr() => {
            return Err(Failure::new(
                error.to_string().trim_start_matches("error: "),
            ));
        }
        Err(error) => error.exit(),
    };
    restart::with_homes(&options)?;
    let is_background = matches!(&command, Command::Serve(args) if args.background);
    let exit = match (command, fault) {
        (Command::Config(args), _) => commands::config::run(args),
        (Command::Completions(args), _) => commands::completions::run(args),
        (_, Some(fault)) => Err(fault),
        (command, None) => run(command, &options),
    };
    if is_background {
        return exit.inspect_err(background::report_failure);
    }
    exit
}

fn find_folders(command: &Command, options: &GlobalOptions) -> Result<Folders, Failure> {
    let workspace = options.workspace.as_deref();
    let data = options.data.as_deref();
    let is_user_inbox = options.inbox() == Inbox::User;
    let folders = match command {
        Command::Serve(_) if is_user_inbox => return Folders::for_inbox_server(),
        Command::Mcp(_) => Folders::resolve_for_agent(workspace, data)?,
        _ => Folders::resolve(workspace, data)?,
    };
    if is_user_inbox {
        return folders.with_user_inbox();
    }
    Ok(folders)
}

fn run(command: Command, options: &GlobalOptions) -> Result<Exit, Failure> {
    let reads_stream = matches!(command, Command::Mcp(_) | Command::Hook(_));
    let runtime = build_runtime(&command, options).context("cannot start")?;
    let exit = runtime.block_on(dispatch(command, options));
    if reads_stream {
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

async fn dispatch(command: Command, global: &GlobalOptions) -> Result<Exit, Failure> {
    // A hook finds its workspace from its payload.
    if let Command::Hook(args) = command {
        return commands::hook::run(args, global).await;
    }
    let folders = &find_folders(&command, global)?;
    let options = &global.client;
    match command {
        Command::Approve(args) => commands::approve::run(args, options, folders).await,
        Command::Ask(args) => commands::ask::run(args, options, folders).await,
        Command::Audit(args) => commands::audit::run(args, options, folders).await,
        Command::Call(args) => commands::call::run(args, options, folders).await,
        Command::Completions(args) => commands::completions::run(args),
        Command::Config(args) => commands::config::run(args),
        Command::Connect(args) => commands::connect::run(args, options, folders).await,
        Command::Export(args) => commands::export::run(args, options, folders).await,
        Command::Feedback(args) => commands::feedback::run(args, options, folders).await,
        Command::Hook(args) => commands::hook::run(args, global).await,
        Command::Import(args) => commands::import::run(args, options, folders).await,
        Command::Init(args) => commands::init::run(args, global, folders).await,
        Command::List(args) => commands::list::run(args, options, folders).await,
        Command::Log(args) => commands::log::run(args, options, folders).await,
        Command::Mcp(args) => commands::mcp::run(args, global, folders).await,
        Command::Open(args) => commands::open::run(args, options, folders).await,
        Command::Prune(args) => commands::prune::run(args, options, folders).await,
        Command::Review(args) => commands::review::run(args, options, folders).await,
        Command::Salvage => commands::salvage::run(options, folders),
        Command::Serve(args) => commands::serve::run(args, options, folders).await,
        Command::Setup(args) => commands::setup::run(args, global, folders),
        Command::Status(args) => commands::status::run(args, options, folders).await,
        Command::Stop(args) => commands::stop::run(args, options, folders).await,
        Command::Token(args) => commands::token::run(args, options, folders).await,
    }
}
