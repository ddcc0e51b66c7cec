//! The user's configuration file, which gives an option its value if no flag or variable does.

pub(super) mod file;
pub(super) mod keys;

use clap::parser::ValueSource;
use clap::{ArgMatches, CommandFactory, FromArgMatches};

use self::file::Settings;
use super::args::{Cli, Command};
use super::options::GlobalOptions;
use crate::daemon::inbox::Inbox;
use crate::daemon::tokens::Secrets;

/// Parses the process's arguments and variables, with `settings` for what they leave out. The
/// error is bad usage, or the help that was asked for.
pub(super) fn parse(settings: &Settings) -> Result<Cli, clap::Error> {
    let mut definition = with_defaults(Cli::command(), settings);
    let matches = definition.try_get_matches_from_mut(std::env::args_os())?;
    let mut cli = Cli::from_arg_matches(&matches).map_err(|error| error.format(&mut definition))?;
    cli.options.client.server.given = given_options(&definition, &matches);
    match cli.command {
        // This is a client's option. It must not keep `serve` from the user's inbox.
        Command::Serve(_) => cli.options.client.url = None,
        // `init` is about to put this in the file.
        Command::Init(_) if !cli.options.is_given("inbox") => cli.options.inbox = Some(Inbox::User),
        _ => {}
    }
    drop_overridden(&mut cli.options, settings);
    cli.options.client.server.secrets = secrets(&cli.options, settings);
    Ok(cli)
}

/// A flag and a variable both beat a default, so the file's values become the defaults.
fn with_defaults(command: clap::Command, settings: &Settings) -> clap::Command {
    let command = command.mut_args(|option| {
        let values = keys::key_of(&option).and_then(|key| settings.values(key));
        let Some(values) = values else {
            return option;
        };
        // The help must not show a secret.
        let takes_values = option.get_action().takes_values();
        option
            .default_values(values)
            .hide_default_value(takes_values)
            .required(false)
    });
    command.mut_subcommands(|subcommand| with_defaults(subcommand, settings))
}

/// The ids of the options that a flag or a variable has set, also those of a subcommand.
fn given_options(definition: &clap::Command, matches: &ArgMatches) -> Vec<String> {
    let mut given = Vec::new();
    for option in definition.get_arguments() {
        let id = option.get_id().as_str();
        if let Some(ValueSource::CommandLine | ValueSource::EnvVariable) = matches.value_source(id)
        {
            given.push(id.into());
        }
    }
    if let Some((name, matches)) = matches.subcommand()
        && let Some(subcommand) = definition.find_subcommand(name)
    {
        given.extend(given_options(subcommand, matches));
    }
    given
}

/// Several options choose the server. A flag or a variable for one of them beats the file's value
/// for the others too.
fn drop_overridden(options: &mut GlobalOptions, settings: &Settings) {
    let is_chosen = ["data", "inbox", "store"]
        .iter()
        .any(|id| options.is_given(id));
    if is_chosen && !options.is_given("url") {
        options.client.url = None;
    }
    if options.is_given("inbox") && !options.is_given("data") {
        options.data = None;
    }
    // With `inbox = "user"`, these keys describe that one server. Another one must not take its
    // port or its database, or delete a workspace's history.
    if settings.text("inbox") != Some("user") || options.inbox() == Inbox::User {
        return;
    }
    if !options.is_given("store") {
        options.client.server.store = None;
    }
    if !options.is_given("listen") {
        options.client.server.listen = None;
    }
    if !options.is_given("public_url") {
        options.client.server.public_url = None;
    }
    if !options.is_given("retention") {
        options.client.server.retention = None;
    }
}

fn secrets(options: &GlobalOptions, settings: &Settings) -> Secrets {
    let read = |key| settings.text(key).map(|text| text.trim().to_owned());
    let mut secrets = Secrets {
        agent_token: read(keys::AGENT_TOKEN),
        person_token: read(keys::PERSON_TOKEN),
        webhook_secret: read(keys::WEBHOOK_SECRET),
    };
    // Tokens that stand beside a server's address are never sent to another address.
    if let Some(own) = settings.text("url")
        && let Some(used) = &options.client.url
        && own.parse().ok().as_ref() != Some(used)
    {
        secrets.agent_token = None;
        secrets.person_token = None;
    }
    secrets
}
