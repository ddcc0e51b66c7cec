//! `ask-user token`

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
    with_client(options, folders, async |client| {
        act(args.action, args.output.json, client).await
    })
    .await?;
    Ok(Exit::Success)
}

async fn act(action: TokenAction, as_json: bool, client: &Client<'_>) -> Result<(), Failure> {
    match action {
        TokenAction::Add { role, name, owner } => {
            let new: NewToken = client
                .post(
                    &["tokens"],
                    json!({"role": role, "name": name, "owner": owner}),
                )
                .await?;
            let usage = match role {
                Role::Person => "They paste it into the sign-in page",
                Role::Agent => "The agent takes it as ASK_USER_AGENT_TOKEN",
            };
            output::tell(format_args!(
                "This is the token for {name}. It is not shown again. {usage}."
            ));
            output::print(if as_json {
                json!(new).to_string()
            } else {
                new.token
            })
        }
        TokenAction::List => {
            let list: TokenList = client.get(&["tokens"], &[]).await?;
            if as_json {
                return output::print(json!(list));
            } else if list.tokens.is_empty() {
                return output::print(
                    "There are no named tokens. Add one with `ask-user token add person NAME`.",
                );
            }
            let width = list
                .tokens
                .iter()
                .map(|token| token.name.chars().count())
                .max()
                .unwrap_or(0);
            list.tokens.into_iter().try_for_each(|token| {
                let role = match (token.role, token.owner) {
                    (Role::Person, _) => "person".into(),
                    (Role::Agent, None) => "agent, asks anyone".into(),
                    (Role::Agent, Some(owner)) => format!("agent, asks {owner}"),
                };
                output::show(format_args!(
                    "{:width$}  added {:.10}  {role}",
                    token.name,
                    token.created_at.to_string()
                ))
            })
        }
        TokenAction::Revoke { name } => {
            client
                .send::<IgnoredAny>(client.long_request(Method::DELETE, &["tokens", &name])?)
                .await?;
            if as_json {
                output::print(json!({"ok": true}))
            } else {
                output::show(format_args!("Revoked the token of {name}."))
            }
        }
    }
}
