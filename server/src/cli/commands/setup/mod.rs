//! `ask-user setup`: prints or writes the configuration that connects an agent.

mod project_settings;

use std::fs;
use std::path::{self, Path};
use std::time::Duration;

use ask_user_shared::SessionId;
use clap::ValueEnum;
use url::Url;

use crate::cli::args::SetupArgs;
use crate::cli::exit::Exit;
use crate::cli::options::GlobalOptions;
use crate::cli::output;
use crate::clients::config_file::{Entry, MergeError};
use crate::clients::hooks::{Choices, HookCommand};
use crate::clients::setup::{Scope, ServerCommand};
use crate::clients::{Product, variables};
use crate::daemon::config::ServerConfig;
use crate::daemon::failure::{Context, Failure};
use crate::daemon::folders::Folders;
use crate::daemon::{git, program};
use crate::store::PostgresAskUserStore;
use crate::util::file_edit::replace_file;
use crate::util::private_fs::if_present;

/// How much longer than `--wait` the agent's own timeout must be.
const TIMEOUT_MARGIN: Duration = Duration::from_secs(30);

pub(in crate::cli) fn run(
    args: SetupArgs,
    options: &GlobalOptions,
    folders: &Folders,
) -> Result<Exit, Failure> {
    let product = args.client;
    let setup = &product.setup;
    let path = (setup.file)(&folders.workspace).context("cannot find the home folder")?;
    let server = server_command(&args, options, folders)?;
    let mut entry = Entry::of(setup);
    entry.settings = (setup.entry)(&server);
    // The hook of `setup` only names the session, so it needs no option but that.
    let fixed_session = server
        .args
        .iter()
        .filter(|option| option.starts_with("--session="));
    let hook_options: Vec<String> = fixed_session.cloned().collect();
    let hook = HookCommand::new(product, &server.program, &hook_options, Choices::ALL);
    let additions = (product.hooks.for_project)(&hook, &folders.workspace);
    if args.write {
        let settings = project_settings::plan(&additions)?;
        write_entry(&entry, product, &path, &server)?;
        project_settings::write(&settings)?;
    } else {
        print_entry(&entry, product, &path)?;
        project_settings::print(&additions)?;
    }
    print_warnings(product, options);
    Ok(Exit::Success)
}

fn print_entry(entry: &Entry, product: &Product, path: &Path) -> Result<(), Failure> {
    let name = product.name;
    let file = output::one_line(path.display());
    output::print_notice(format_args!(
        "For {name}, add this to {file}, or run this again with --write:\n"
    ));
    let text = entry
        .merge(b"", product.setup.syntax)
        .map_err(Failure::new)?;
    output::print_result(text.trim())
}

fn write_entry(
    entry: &Entry,
    product: &Product,
    path: &Path,
    server: &ServerCommand,
) -> Result<(), Failure> {
    let name = product.name;
    let file = output::one_line(path.display());
    let before = if_present(fs::read(path))
        .context(format!("cannot read {file}"))?
        .unwrap_or_default();
    let after = entry
        .merge(&before, product.setup.syntax)
        .map_err(|error| cannot_merge(path, &error))?;
    if after.as_bytes() == before {
        return output::print_text(format_args!("{file} already connects {name} to ask-user."));
    }
    replace_file(path, &after).context(format!("cannot write {file}"))?;
    let command = server.args.join(" ");
    output::print_text(format_args!(
        "Wrote {file}. From its next start, {name} runs `ask-user {command}`."
    ))
}

fn cannot_merge(path: &Path, error: &MergeError) -> Failure {
    let problem = describe_merge_error(path, error);
    Failure::new(format!(
        "{problem}\nIt was not changed. Mend it, or leave out --write to see what to add"
    ))
}

pub(super) fn describe_merge_error(path: &Path, error: &MergeError) -> String {
    // A parser's message may point at a column, so its lines are all indented alike.
    let problem = error.to_string().trim_end().replace('\n', "\n  ");
    format!("{} {problem}", output::one_line(path.display()))
}

fn print_warnings(product: &Product, options: &GlobalOptions) {
    let is_in_project = product.setup.scope != Scope::User;
    let client = &options.client;
    if is_in_project && !program::is_on_path() {
        output::print_notice(
            "This names the program by its full path, which other machines will not have. \
             Before you commit the file, put ask-user on your PATH and run this again.",
        );
    }
    if is_in_project && options.is_given("data") {
        output::print_notice(
            "This names a data folder on this machine. Keep the file out of version control.",
        );
    }
    if options.is_given("store") && store_has_password(&client.server) {
        output::print_notice(
            "The store's URL has a password, so it is left out. \
             A workspace keeps the store that its server last used.",
        );
    }
    if options.is_given("webhook") {
        output::print_notice(
            "This holds the webhook's address, which lets anybody post there. \
             Keep the file out of version control.",
        );
    }
    if options.is_given("session") {
        output::print_notice(
            "This fixes the session, from --session or ASK_USER_SESSION. \
             Every conversation will share it, and only one question can wait in it.",
        );
    }
    if options.is_given("url") {
        output::print_notice(format_args!(
            "No token is written. Give {} the server's as ASK_USER_AGENT_TOKEN, \
             or save it with `ask-user config set agent-token -`.",
            product.name
        ));
    }
}

fn server_command(
    args: &SetupArgs,
    options: &GlobalOptions,
    folders: &Folders,
) -> Result<ServerCommand, Failure> {
    let program = if program::is_on_path() {
        program::NAME.into()
    } else {
        path_text(&program::executable_path())?
    };
    let timeout = args
        .mcp
        .wait
        .map(|wait| wait.saturating_add(TIMEOUT_MARGIN));
    Ok(ServerCommand {
        program,
        args: arguments(args, options, folders)?,
        timeout_seconds: timeout.map(|timeout| timeout.as_secs()),
        variables: variables::all(GlobalOptions::variables()),
    })
}

/// The options go in arguments, since some agents pass a server almost no environment. Those
/// from the configuration file are left out: `mcp` reads that itself.
fn arguments(
    args: &SetupArgs,
    options: &GlobalOptions,
    folders: &Folders,
) -> Result<Vec<String>, Failure> {
    let client = &options.client;
    let mut arguments = vec!["mcp".to_owned()];
    if let Some(workspace) = workspace_argument(args.client.setup.scope, options, folders) {
        arguments.push(format!("--workspace={}", path_text(workspace)?));
    }
    let inbox = options.inbox.and_then(|inbox| inbox.to_possible_value());
    // Each is an option's name, which is also its id, and its value.
    let values = [
        (
            "data",
            options
                .data
                .as_ref()
                .map(|_| path_text(&folders.data))
                .transpose()?,
        ),
        ("inbox", inbox.map(|inbox| inbox.get_name().into())),
        ("url", client.url.clone().map(without_credentials)),
        ("session", client.session.as_ref().map(SessionId::to_string)),
        ("agent", client.agent.clone()),
        ("task", client.task.clone()),
        (
            "wait",
            args.mcp.wait.map(|wait| wait.as_secs_f64().to_string()),
        ),
    ];
    for (name, value) in values {
        if options.is_given(name)
            && let Some(value) = value
        {
            arguments.push(format!("--{name}={value}"));
        }
    }
    for (_, flag, folder) in options.homes() {
        if let Some(folder) = folder {
            let folder = path::absolute(folder).context(format!("cannot use {flag}"))?;
            arguments.push(format!("{flag}={}", path_text(&folder)?));
        }
    }
    let mut server = client.server.clone();
    if store_has_password(&server) {
        server.store = None;
    }
    arguments.extend(server.to_arguments());
    if client.no_open && options.is_given("no_open") {
        arguments.push("--no-open".into());
    }
    Ok(arguments)
}

/// A file in the project is committed and reaches other checkouts, so it never holds the
/// workspace's full path.
fn workspace_argument<'a>(
    scope: Scope,
    options: &GlobalOptions,
    folders: &'a Folders,
) -> Option<&'a Path> {
    let is_below_git_root =
        git::root(&folders.workspace).is_some_and(|root| root != folders.workspace);
    match scope {
        Scope::User if options.is_given("workspace") => Some(&folders.workspace),
        // By default `mcp` would take the whole repository for the workspace.
        Scope::Project if is_below_git_root => Some(Path::new(".")),
        _ => None,
    }
}

fn store_has_password(config: &ServerConfig) -> bool {
    config
        .store
        .as_deref()
        .is_some_and(PostgresAskUserStore::may_hold_password)
}

/// The server accepts only a token, so a user and a password in its address are of no use.
fn without_credentials(mut url: Url) -> String {
    // These fail only for an address that cannot hold credentials.
    let _ = url.set_username("");
    let _ = url.set_password(None);
    url.into()
}

pub(super) fn path_text(path: &Path) -> Result<String, Failure> {
    match path.to_str() {
        Some(text) => Ok(text.into()),
        None => Err(Failure::new(format!(
            "{} is not UTF-8, so no configuration can name it",
            path.display()
        ))),
    }
}
