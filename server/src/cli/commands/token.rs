//! `ask-user token`: adds, lists or revokes named tokens.

use reqwest::Method;
use serde::de::IgnoredAny;
use serde_json::json;

use crate::auth::Role;
use crate::cli::args::{TokenAction, TokenArgs};
use crate::cli::exit::Exit;
use crate::cli::output;
use crate::daemon::failure::Failure;
use crate::daemon::folders::Folders;
use crate::http::{NewToken, TokenList};
use crate::remote::client::Client;
use crate::remote::operator::with_client;
use crate::remote::options::ClientOptions;

pub(in crate::cli) async fn run(
    args: TokenArgs,
    options: &ClientOptions,
    folders: &Folders,
) -> Result<Exit, Failure> {
    let as_json = args.output.json;
    with_client(options, folders, async |client| match args.action {
        TokenAction::Add { role, name, owner } => add(client, role, &name, owner, as_json).await,
        TokenAction::List => list(client, as_json).await,
        TokenAction::Revoke { name } => revoke(client, &name, as_json).await,
    })
    .await?;
    Ok(Exit::Success)
}

async fn add(
    client: &Client<'_>,
    role: Role,
    name: &str,
    owner: Option<String>,
    as_json: bool,
) -> Result<(), Failure> {
    let body = json!({"role": role, "name": name, "owner": owner});
    let new: NewToken = client.post(&["tokens"], body).await?;
    let usage = match role {
        Role::Person => "They paste it into the sign-in page",
        Role::Agent => "The agent takes it as ASK_USER_AGENT_TOKEN",
    };
    output::print_notice(format_args!(
        "This is the token for {name}. It is not shown again. {usage}."
    ));
    if as_json {
        output::print_result(json!(new))
    } else {
        output::print_result(new.token)
    }
}

async fn list(client: &Client<'_>, as_json: bool) -> Result<(), Failure> {
    let list: TokenList = client.get(&["tokens"], &[]).await?;
    if as_json {
        return output::print_result(json!(list));
    }
    let name_lengths = list.tokens.iter().map(|token| token.name.chars().count());
    let Some(width) = name_lengths.max() else {
        return output::print_result(
            "There are no named tokens. Add one with `ask-user token add person NAME`.",
        );
    };
    for token in list.tokens {
        let role = match (token.role, token.owner) {
            (Role::Person, _) => "person".into(),
            (Role::Agent, None) => "agent, asks anyone".into(),
            (Role::Agent, Some(owner)) => format!("agent, asks {owner}"),
        };
        let name = token.name;
        // The first ten characters are the date.
        let added = token.created_at.to_string();
        output::print_text(format_args!("{name:width$}  added {added:.10}  {role}"))?;
    }
    Ok(())
}

async fn revoke(client: &Client<'_>, name: &str, as_json: bool) -> Result<(), Failure> {
    let request = client.long_request(Method::DELETE, &["tokens", name])?;
    client.send::<IgnoredAny>(request).await?;
    if as_json {
        output::print_result(json!({"ok": true}))
    } else {
        output::print_text(format_args!("Revoked the token of {name}."))
    }
}
