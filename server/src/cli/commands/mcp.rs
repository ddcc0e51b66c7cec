//! `ask-user mcp`: a thin client of the server, which it finds or starts at the first call.

use std::io::{self, IsTerminal};
use std::sync::Arc;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio_util::sync::CancellationToken;

use super::hook;
use crate::cli::args::ServeMcpArgs;
use crate::cli::exit::Exit;
use crate::cli::options::GlobalOptions;
use crate::cli::output;
use crate::clients;
use crate::daemon::failure::{Context, Failure};
use crate::daemon::folders::Folders;
use crate::mcp::{Connection, Handler};
use crate::remote::Remote;
use crate::remote::stdio;
use crate::remote::stdio::Stdio;
use crate::tools::{CallOptions, new_session_id};

pub(in crate::cli) async fn run(
    args: ServeMcpArgs,
    global: &GlobalOptions,
    folders: &Folders,
) -> Result<Exit, Failure> {
    let options = &global.client;
    if io::stdin().is_terminal() {
        output::print_notice(
            "This command is for an agent to start. To connect one, run `ask-user setup`.",
        );
    }
    let session_id = options
        .session
        .clone()
        .or_else(clients::mcp::session_from_environment)
        .unwrap_or_else(new_session_id);
    let mut call = CallOptions::default().session_id(session_id);
    call.wait = args.mcp.wait;
    call.asker.agent = options.agent.clone();
    call.asker.reports_presence = true;
    call.wants_hand_over = true;
    // rmcp lets calls run on after the input ends, and one of them would use up an answer that
    // nobody reads.
    let client_gone = CancellationToken::new();
    let (transport, writer) = stdio::open(client_gone.clone());
    let mut remote = Remote::new(options, folders);
    remote.launches_browser = true;
    let remote = Arc::new(remote);
    tokio::spawn(remote.clone().report_presence());
    if let Some(product) = args.hook {
        // This ends with the process and reports nothing then, since another one may take over.
        let relay = hook::new_relay(product, &args.relay, global, CancellationToken::new());
        tokio::spawn(hook::run_relay(product, relay));
    }
    let connection = Connection {
        options: call,
        client: None,
        stateless_caller: None,
        is_stdio: true,
        client_gone,
    };
    let serving = serve(Handler::new(remote.clone(), connection), transport);
    let writing = async {
        writer
            .run(&remote)
            .await
            .context("cannot write to standard output")
    };
    let both = async {
        // The writer ends after the service, once it has written all that the service sent.
        let (served, written) = tokio::join!(serving, writing);
        served.and(written)
    };
    tokio::select! {
        biased;
        // With nobody to read them, no call may go on to collect a result.
        () = output::reader_gone() => {}
        ended = both => ended?,
    }
    Ok(Exit::Success)
}

async fn serve(handler: Handler<Remote>, transport: Stdio) -> Result<(), Failure> {
    match handler.serve(transport).await {
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        service => service
            .context("the client did not speak MCP")?
            .waiting()
            .await
            .context("MCP failed")
            .map(drop),
    }
}
