//! `ask-user mcp`: a thin client of the server, which it finds or starts at the first call.

use std::env;
use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::task::Poll;

use futures_util::{StreamExt, stream};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio_util::bytes::Bytes;
use tokio_util::codec::{AnyDelimiterCodec, FramedRead};
use tokio_util::io::StreamReader;
use tokio_util::sync::CancellationToken;

use crate::CallOptions;
use crate::cli::args::McpArgs;
use crate::cli::failure::{CliResult, Context, Exit};
use crate::cli::options::Options;
use crate::cli::output;
use crate::cli::place::Place;
use crate::cli::remote::Remote;
use crate::mcp::{Connection, Handler, with_object_arguments};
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
    let lines = FramedRead::new(tokio::io::stdin(), AnyDelimiterCodec::new(b"\n".into(), Vec::new()));
    let messages = lines.map(|line| {
        Ok::<Bytes, io::Error>(
            [&with_object_arguments(line.map_err(io::Error::other)?), &b"\n"[..]].concat().into(),
        )
    });
    // rmcp lets calls run on after the input ends, and one of them would use up an answer that nobody reads.
    let input = StreamReader::new(messages.chain(stream::poll_fn(move |_| {
        leaving.cancel();
        Poll::Ready(None)
    })));
    let handler = Handler::new(Arc::new(Remote::new(options, place)), connection);
    match handler.serve((input, tokio::io::stdout())).await {
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        service => {
            drop(service.context("the client did not speak MCP")?.waiting().await.context("MCP failed")?)
        }
    }
    Ok(Exit::Success)
}
