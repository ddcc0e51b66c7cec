//! `ask-user status`: shows whether the server runs, and what is wrong with the set-up.

mod agents;
mod problems;

use std::fmt::Display;

use serde_json::json;

use crate::auth::Role;
use crate::cli::args::JsonArgs;
use crate::cli::config;
use crate::cli::earlier_inboxes::EarlierInboxes;
use crate::cli::exit::Exit;
use crate::cli::output;
use crate::daemon::admin::ServerStatus;
use crate::daemon::failure::Failure;
use crate::daemon::folders::Folders;
use crate::daemon::inbox::project;
use crate::daemon::{discovery, retention, tokens};
use crate::remote::client::Client;
use crate::remote::options::ClientOptions;

pub(in crate::cli) async fn run(
    args: JsonArgs,
    options: &ClientOptions,
    folders: &Folders,
) -> Result<Exit, Failure> {
    let mut report = json!({"running": false});
    let mut lines = Vec::new();
    let mut problems = match Client::existing(options, folders)? {
        None => {
            lines.push(format!(
                "No server is running for {}. `ask-user open` starts one.",
                folders.data.display()
            ));
            lines.push(retention_row(options.server.retention.as_deref()));
            problems::without_server(options, folders).await
        }
        Some(client) => {
            let mut problems = problems::with_server(&client).await;
            match client.get::<ServerStatus>(&["server"], &[]).await {
                Ok(status) => {
                    report = json!(status);
                    report["running"] = true.into();
                    report["url"] = client.url().into();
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
    let agents = agents::all(&folders.workspace);
    if !agents.is_empty() {
        report["agents"] = json!(agents);
    }
    for agent in agents {
        lines.push(row(agent.name, agent.state));
        problems.extend(agent.problem);
    }
    let exit = if report["running"] == true && problems.is_empty() {
        Exit::Success
    } else {
        Exit::Failed
    };
    let advice = EarlierInboxes::find(folders).await.advice();
    if !advice.is_empty() {
        report["earlierInboxes"] = json!(advice);
    }
    lines.extend(advice);
    lines.extend(problems.iter().map(|problem| format!("Problem: {problem}")));
    if !problems.is_empty() {
        report["problems"] = problems.into();
    }
    if args.json {
        output::print_result(report)?;
    } else {
        for line in lines {
            output::print_text(output::one_line(line))?;
        }
    }
    Ok(exit)
}

async fn table(status: ServerStatus, client: &Client<'_>) -> Result<Vec<String>, Failure> {
    let folders = client.folders;
    let server = format!(
        "{} (version {}, process {})",
        client.url(),
        status.version,
        status.pid
    );
    let mut rows = vec![
        row("Server", server),
        row("Waiting agents", status.waiting_agents),
        row("Connected panes", status.panes),
    ];
    if client.options.url.is_none() {
        let server = folders.explain_data_error(discovery::running_server(&folders.data))?;
        let store = server.and_then(|server| server.store);
        rows.extend([
            row("Data folder", folders.data.display()),
            row("Store", store.as_deref().unwrap_or("files in that folder")),
            row("Agent's token", token_source(Role::Agent, client)?),
            row("Person's token", token_source(Role::Person, client)?),
        ]);
    }
    rows.push(retention_row(status.retention.as_deref()));
    if folders.is_user_inbox() {
        rows.insert(0, row("Inbox", "yours, for all projects"));
    }
    let mut pending = status.pending.to_string();
    if client.is_team().await {
        pending += " that you may see";
    }
    rows.push(row("Pending questions", pending));
    for question in client.pending().await?.questions {
        // `Debug` quotes an agent's text and escapes its control characters.
        let session = question.session_id.as_str();
        rows.push(row(
            "",
            format!("{:?} in session {session:?}", question.title),
        ));
    }
    Ok(rows)
}

fn retention_row(age: Option<&str>) -> String {
    row("Keeps", retention::describe(age))
}

fn row(label: &str, value: impl Display) -> String {
    format!("{label:<19}{value}")
}

fn token_source(role: Role, client: &Client<'_>) -> Result<String, Failure> {
    let folders = client.folders;
    let file = if role == Role::Agent
        && let Some(project) = &folders.project
    {
        let Some(name) = project.known_name()? else {
            return Ok("made when this project first asks".into());
        };
        project::token_file(&name)?
    } else if tokens::from_environment(role).is_some() {
        return Ok(format!("in {}", tokens::variable(role)));
    } else if client.options.server.secrets.chosen(role).is_some() {
        config::file::path()?
    } else {
        tokens::file(role, folders)?
    };
    Ok(format!("in {}", file.display()))
}
