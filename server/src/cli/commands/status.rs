//! `ask-user status`

use serde_json::json;

use crate::auth::Role;
use crate::cli::admin::ServerStatus;
use crate::cli::args::JsonArgs;
use crate::cli::client::Client;
use crate::cli::failure::{CliResult, Exit};
use crate::cli::options::Options;
use crate::cli::place::Place;
use crate::cli::{discovery, output, tokens};

pub(in crate::cli) async fn run(args: JsonArgs, options: &Options, place: &Place) -> CliResult<Exit> {
    let Some(client) = Client::existing(options, place)? else {
        let words = format!("No server is running for {}. `ask-user open` starts one.", place.data.display());
        output::print(if args.json { json!({"running": false}).to_string() } else { words })?;
        return Ok(Exit::Failed);
    };
    let status: ServerStatus = client.get(&["server"], &[]).await?;
    if args.json {
        let mut report = json!(status);
        (report["running"], report["url"]) = (true.into(), client.url().into());
        output::print(report)?;
        return Ok(Exit::Success);
    }
    let ServerStatus { version, pid, pending, panes, waiting_agents } = status;
    let mut rows = vec![
        ("Server", format!("{} (version {version}, process {pid})", client.url())),
        ("Waiting agents", waiting_agents.to_string()),
        ("Connected panes", panes.to_string()),
    ];
    if options.url.is_none() {
        rows.push(("Data folder", place.data.display().to_string()));
        let server = place.in_data(discovery::running(&place.data))?;
        rows.extend(server.and_then(|server| server.store).map(|store| ("Store", store)));
        rows.push(("Agent's token", token_source(Role::Agent, place)?));
        rows.push(("Person's token", token_source(Role::Person, place)?));
    }
    rows.push(("Pending questions", pending.to_string()));
    for question in client.pending().await?.questions {
        // `Debug` quotes an agent's text and escapes its control characters.
        rows.push(("", format!("{:?} in session {:?}", question.title, question.session_id.as_str())));
    }
    rows.into_iter().try_for_each(|(label, value)| output::print(format_args!("{label:<19}{value}")))?;
    Ok(Exit::Success)
}

fn token_source(role: Role, place: &Place) -> CliResult<String> {
    Ok(match tokens::from_environment(role) {
        Some(_) => format!("in {}", tokens::variable(role)),
        None => format!("in {}", tokens::file(role, place)?.display()),
    })
}
