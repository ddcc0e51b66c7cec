//! `ask-user status`

use serde_json::json;

use crate::auth::Role;
use crate::cli::args::JsonArgs;
use crate::cli::{checkup, output};
use crate::daemon::admin::ServerStatus;
use crate::daemon::config::Options;
use crate::daemon::failure::{CliResult, Exit, Failure};
use crate::daemon::folders::Place;
use crate::daemon::{discovery, tokens};
use crate::remote::client::Client;

pub(in crate::cli) async fn run(
    args: JsonArgs,
    options: &Options,
    place: &Place,
) -> CliResult<Exit> {
    let (mut report, mut lines) = (json!({"running": false}), Vec::new());
    let problems = match Client::existing(options, place)? {
        None => {
            lines.push(format!(
                "No server is running for {}. `ask-user open` starts one.",
                place.data.display()
            ));
            checkup::without_server(options, place).await
        }
        Some(client) => {
            let mut problems = checkup::with_server(&client).await;
            match client.get::<ServerStatus>(&["server"], &[]).await {
                Ok(status) => {
                    report = json!(status);
                    (report["running"], report["url"]) = (true.into(), client.url().into());
                    if !args.json {
                        lines = table(status, &client).await?;
                    }
                }
                Err(error) => problems.push(format!(
                    "A person here could not use {}: {}",
                    client.url(),
                    Failure::from(error).message
                )),
            }
            problems
        }
    };
    let exit = if report["running"] == true && problems.is_empty() {
        Exit::Success
    } else {
        Exit::Failed
    };
    lines.extend(problems.iter().map(|problem| format!("Problem: {problem}")));
    if !problems.is_empty() {
        report["problems"] = problems.into();
    }
    if args.json {
        output::print(report)?;
    } else {
        for line in lines {
            output::show(output::one_line(line))?;
        }
    }
    Ok(exit)
}

async fn table(status: ServerStatus, client: &Client<'_>) -> CliResult<Vec<String>> {
    let (options, place) = (client.options, client.place);
    let ServerStatus {
        version,
        pid,
        pending,
        panes,
        waiting_agents,
    } = status;
    let mut rows = vec![
        (
            "Server",
            format!("{} (version {version}, process {pid})", client.url()),
        ),
        ("Waiting agents", waiting_agents.to_string()),
        ("Connected panes", panes.to_string()),
    ];
    if options.url.is_none() {
        rows.push(("Data folder", place.data.display().to_string()));
        let server = place.in_data(discovery::running(&place.data))?;
        rows.push((
            "Store",
            server
                .and_then(|server| server.store)
                .unwrap_or("files in that folder".into()),
        ));
        rows.push(("Agent's token", token_source(Role::Agent, place)?));
        rows.push(("Person's token", token_source(Role::Person, place)?));
    }
    rows.push(("Pending questions", pending.to_string()));
    for question in client.pending().await?.questions {
        // `Debug` quotes an agent's text and escapes its control characters.
        rows.push((
            "",
            format!(
                "{:?} in session {:?}",
                question.title,
                question.session_id.as_str()
            ),
        ));
    }
    Ok(rows
        .into_iter()
        .map(|(label, value)| format!("{label:<19}{value}"))
        .collect())
}

fn token_source(role: Role, place: &Place) -> CliResult<String> {
    Ok(match tokens::from_environment(role) {
        Some(_) => format!("in {}", tokens::variable(role)),
        None => format!("in {}", tokens::file(role, place)?.display()),
    })
}
