//! `ask-user status`

use serde_json::json;

use crate::auth::Role;
use crate::cli::args::JsonArgs;
use crate::cli::exit::Exit;
use crate::cli::{checkup, output};
use crate::daemon::admin::ServerStatus;
use crate::daemon::failure::Failure;
use crate::daemon::folders::Folders;
use crate::daemon::{discovery, tokens};
use crate::remote::client::Client;
use crate::remote::options::ClientOptions;

pub(in crate::cli) async fn run(
    args: JsonArgs,
    options: &ClientOptions,
    folders: &Folders,
) -> Result<Exit, Failure> {
    let (mut report, mut lines) = (json!({"running": false}), Vec::new());
    let problems = match Client::existing(options, folders)? {
        None => {
            lines.push(format!(
                "No server is running for {}. `ask-user open` starts one.",
                folders.data.display()
            ));
            checkup::without_server(options, folders).await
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

async fn table(status: ServerStatus, client: &Client<'_>) -> Result<Vec<String>, Failure> {
    let (options, folders) = (client.options, client.folders);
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
        rows.push(("Data folder", folders.data.display().to_string()));
        let server = folders.data_context(discovery::running_server(&folders.data))?;
        rows.push((
            "Store",
            server
                .and_then(|server| server.store)
                .unwrap_or("files in that folder".into()),
        ));
        rows.push(("Agent's token", token_source(Role::Agent, folders)?));
        rows.push(("Person's token", token_source(Role::Person, folders)?));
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

fn token_source(role: Role, folders: &Folders) -> Result<String, Failure> {
    Ok(match tokens::from_environment(role) {
        Some(_) => format!("in {}", tokens::variable(role)),
        None => format!("in {}", tokens::file(role, folders)?.display()),
    })
}
