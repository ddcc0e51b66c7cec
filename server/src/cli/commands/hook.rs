//! `ask-user hook`: relays an agent's own prompts and turn ends, and wakes it.
//!
//! An agent takes exit status 2 for "block this" or "wake up". So every failure here ends with
//! status 0, and prints no decision.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::cli::args::{HookArgs, RelayArgs};
use crate::cli::exit::Exit;
use crate::cli::options::GlobalOptions;
use crate::cli::output;
use crate::clients::Product;
use crate::clients::relay::{self, HookExit, Relay, RelayResult, Server};
use crate::daemon::failure::{Context, Failure};
use crate::daemon::folders::Folders;
use crate::daemon::inbox::Inbox;
use crate::daemon::signals;
use crate::remote::Remote;

/// With the start of the process, this stays under a second.
const DEFAULT_MAX_DELAY: Duration = Duration::from_millis(700);

/// How long the last reports may take once the agent has gone.
const EXIT_GRACE: Duration = Duration::from_secs(10);

pub(in crate::cli) async fn run(args: HookArgs, options: &GlobalOptions) -> Result<Exit, Failure> {
    let stop = CancellationToken::new();
    let stop_requested = signals::stop_requested().context("cannot listen for signals")?;
    let hung_up = signals::hung_up().context("cannot listen for signals")?;
    let trigger = stop.clone().drop_guard();
    tokio::spawn(async move {
        let _trigger = trigger;
        tokio::select! {
            () = stop_requested => {}
            () = hung_up => {}
            () = output::reader_gone() => {}
        }
    });
    let mut relay = new_relay(args.client, &args.relay, options, stop);
    relay.rings_doorbell = args.doorbell;
    relay.max_delay = args.hook_timeout.unwrap_or(DEFAULT_MAX_DELAY);
    Ok(match run_relay(args.client, relay).await {
        HookExit::Quietly => Exit::Success,
        HookExit::Ringing(text) => {
            output::print_notice(text);
            // This is status 2.
            Exit::BadInput
        }
    })
}

pub(super) fn new_relay(
    product: &Product,
    args: &RelayArgs,
    options: &GlobalOptions,
    stop: CancellationToken,
) -> Relay {
    let client = options.client.clone();
    let workspace = options.workspace.clone();
    let data = options.data.clone();
    let is_user_inbox = options.inbox() == Inbox::User;
    let connect = move |folder: Option<&Path>| -> RelayResult<Arc<dyn Server>> {
        let mut folders = match (&workspace, folder) {
            (None, Some(folder)) => Folders::around(folder, data.as_deref())?,
            _ => Folders::resolve_for_agent(workspace.as_deref(), data.as_deref())?,
        };
        if is_user_inbox {
            folders = folders.with_user_inbox()?;
        }
        Ok(Arc::new(Remote::new(&client, &folders)))
    };
    Relay {
        connect: Box::new(connect),
        agent: options.client.agent.clone().unwrap_or(product.name.into()),
        session: options.client.session.clone(),
        relays_permissions: !args.no_permissions,
        rings_doorbell: false,
        max_delay: DEFAULT_MAX_DELAY,
        stop,
        tasks: TaskTracker::new(),
    }
}

pub(super) async fn run_relay(product: &'static Product, relay: Relay) -> HookExit {
    let exit = (product.hooks.run)(&relay).await.inspect_err(relay::log);
    relay.tasks.close();
    let _ = tokio::time::timeout(EXIT_GRACE, relay.tasks.wait()).await;
    exit.unwrap_or_default()
}
