//! `ask-user setup`

use std::io::Write;
use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use reqwest::Url;

use crate::PostgresAskUserStore;
use crate::cli::args::SetupArgs;
use crate::cli::exit::Exit;
use crate::cli::options::GlobalOptions;
use crate::cli::output;
use crate::clients::agents::AgentClient;
use crate::clients::config_file::Entry;
use crate::daemon::failure::{Context, Failure};
use crate::daemon::folders::Folders;
use crate::daemon::{git, program};
use crate::util::private_fs::{self, if_present};

/// What a client must allow a call beyond its slice.
const TIMEOUT_MARGIN: Duration = Duration::from_secs(30);

pub(in crate::cli) fn run(
    args: SetupArgs,
    options: &GlobalOptions,
    folders: &Folders,
) -> Result<Exit, Failure> {
    let client = args.client;
    let path = client.file(&folders.workspace)?;
    let is_on_path = program::is_on_path();
    let program = if is_on_path {
        program::NAME.into()
    } else {
        text(program::file())?
    };
    let timeout = args
        .mcp
        .wait
        .map(|wait| wait.saturating_add(TIMEOUT_MARGIN).as_secs());
    let arguments = arguments(&args, options, folders)?;
    let command = arguments.join(" ");
    let settings = client.entry(program, arguments, timeout);
    let entry = Entry {
        section: client.section(),
        name: "ask-user",
        settings,
    };
    let name = client.name();
    let file = output::one_line(path.display());
    if args.write {
        let untouched = |fault: String| {
            // A parser's own lines keep their alignment.
            let fault = fault.trim_end().replace('\n', "\n  ");
            Failure::new(format!(
                "{file} {fault}\nIt was not changed. Mend it, or leave out --write to see what to add"
            ))
        };
        let before = if_present(fs::read(&path))
            .context(format!("cannot read {file}"))?
            .unwrap_or_default();
        let before = String::from_utf8(before).map_err(|_| untouched("is not UTF-8".into()))?;
        let after = entry.merge(&before, client.syntax()).map_err(untouched)?;
        if after == before {
            output::show(format_args!("{file} already connects {name} to ask-user."))?;
        } else {
            replace(&path, &after).context(format!("cannot write {file}"))?;
            output::show(format_args!(
                "Wrote {file}. From its next start, {name} runs `ask-user {command}`."
            ))?;
        }
    } else {
        output::tell(format_args!(
            "For {name}, add this to {file}, or run this again with --write:\n"
        ));
        output::print(
            entry
                .merge("", client.syntax())
                .map_err(Failure::new)?
                .trim(),
        )?;
    }
    if !client.is_global() && !is_on_path {
        output::tell(
            "This names the program by its full path, which other machines will not have. Before you commit the file, \
             put ask-user on your PATH and run this again.",
        );
    }
    if !client.is_global() && options.data.is_some() {
        output::tell(
            "This names a data folder on this machine. Keep the file out of version control.",
        );
    }
    if options
        .client
        .server
        .store
        .as_deref()
        .is_some_and(PostgresAskUserStore::may_hold_password)
    {
        output::tell(
            "The store's URL has a password, so it is left out. A workspace keeps the store that its server last used.",
        );
    }
    if options.client.server.webhook.is_some() {
        output::tell(
            "This holds the webhook's address, which lets anybody post there. Keep the file out of version control.",
        );
    }
    if options.client.session.is_some() {
        output::tell(
            "This fixes the session, from --session or ASK_USER_SESSION. Every conversation will share it, and only \
             one question can wait in it.",
        );
    }
    if options.client.url.is_some() {
        output::tell(format_args!(
            "No token is written. Give {name} the server's as ASK_USER_AGENT_TOKEN."
        ));
    }
    Ok(Exit::Success)
}

/// Settings go in arguments, since some agents pass a server almost no environment.
fn arguments(
    args: &SetupArgs,
    options: &GlobalOptions,
    folders: &Folders,
) -> Result<Vec<String>, Failure> {
    let settings = [
        (
            "workspace",
            workspace_argument(args.client, options, folders)?,
        ),
        (
            "data",
            options
                .data
                .as_ref()
                .map(|_| text(&folders.data))
                .transpose()?,
        ),
        ("url", options.client.url.clone().map(without_credentials)),
        (
            "session",
            options.client.session.as_ref().map(ToString::to_string),
        ),
        ("agent", options.client.agent.clone()),
        (
            "wait",
            args.mcp.wait.map(|wait| wait.as_secs_f64().to_string()),
        ),
    ];
    let settings = settings
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)))
        .chain(options.client.server.for_server())
        .filter(|(name, url)| *name != "store" || !PostgresAskUserStore::may_hold_password(url));
    let settings = settings.map(|(name, value)| format!("--{name}={value}"));
    Ok(["mcp".into()]
        .into_iter()
        .chain(settings)
        .chain(options.client.no_open.then(|| "--no-open".into()))
        .collect())
}

/// The server takes only a token, so a user and a password in its address serve nothing.
fn without_credentials(mut url: Url) -> String {
    // These fail only for an address that cannot hold credentials.
    let _ = url.set_username("");
    let _ = url.set_password(None);
    url.into()
}

/// A file in the project is committed and reaches other checkouts, so it never holds the workspace's full path.
fn workspace_argument(
    client: AgentClient,
    options: &GlobalOptions,
    folders: &Folders,
) -> Result<Option<String>, Failure> {
    if client.is_global() {
        return options
            .workspace
            .as_ref()
            .map(|_| text(&folders.workspace))
            .transpose();
    }
    // By default `mcp` would take the whole repository for the workspace.
    let is_part_of_repository =
        git::root(&folders.workspace).is_some_and(|root| root != folders.workspace);
    Ok((is_part_of_repository && !client.is_editor()).then(|| ".".into()))
}

fn text(path: impl AsRef<Path>) -> Result<String, Failure> {
    let path = path.as_ref();
    let unfit = || {
        Failure::new(format!(
            "{} is not UTF-8, so no configuration can name it",
            path.display()
        ))
    };
    path.to_str().map(String::from).ok_or_else(unfit)
}

/// Writes through a link and keeps the mode, as people who keep their settings in a repository expect.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let target = if_present(path.canonicalize())?.unwrap_or_else(|| path.into());
    let permissions = if_present(fs::metadata(&target))?.map(|file| file.permissions());
    target.parent().map_or(Ok(()), fs::create_dir_all)?;
    let Some(permissions) = permissions else {
        return fs::write(target, text);
    };
    private_fs::write_with(&target, |file| {
        file.set_permissions(permissions)
            .and_then(|()| file.write_all(text.as_bytes()))
    })
}
