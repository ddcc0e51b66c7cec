//! `ask-user mcp`: a thin client of the server, which it finds or starts at the first call.

use std::env;
use std::io::{self, IsTerminal};
use std::sync::Arc;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio_util::io::InspectReader;
use tokio_util::sync::CancellationToken;

use crate::CallOptions;
use crate::cli::args::{McpArgs, Options};
use crate::cli::failure::{CliResult, Context, Exit};
use crate::cli::output;
use crate::cli::place::Place;
use crate::cli::remote::Remote;
use crate::mcp::{Connection, Handler};
use crate::tools::new_session_id;

pub(in crate::cli) async fn run(args: McpArgs, options: &Options, place: &Place) -> CliResult<Exit> {
    if io::stdin().is_terminal() {
        output::tell("This command is for an agent to start. To connect one, run `ask-user setup`.");
    }
    let session = (options.session.clone())
        .or_else(|| env::var("CLAUDE_CODE_SESSION_ID").ok()?.parse().ok())
        .unwrap_or_else(new_session_id);
    let mut call = CallOptions { wait: args.wait, ..CallOptions::default() }.session_id(session);
    call.asker.agent = options.agent.clone();
    let leaving = CancellationToken::new();
    let connection = Connection { options: call, client: None, leaving: leaving.clone() };
    // rmcp lets calls run on after the input ends, and one of them would use up an answer that nobody reads.
    let input = InspectReader::new(tokio::io::stdin(), move |read| {
        if read.is_empty() {
            leaving.cancel();
        }
    });
    let handler = Handler::new(Arc::new(Remote::new(options, place)), connection);
    match handler.serve((input, tokio::io::stdout())).await {
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        service => {
            drop(service.context("the client did not speak MCP")?.waiting().await.context("MCP failed")?)
        }
    }
    Ok(Exit::Success)
}
