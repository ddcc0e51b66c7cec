//! `ask-user open`: signs a browser in to the Questions pane.

use url::Url;

use crate::cli::args::OpenArgs;
use crate::cli::earlier_inboxes::EarlierInboxes;
use crate::cli::exit::Exit;
use crate::cli::{output, qr};
use crate::daemon::browser;
use crate::daemon::failure::Failure;
use crate::daemon::folders::Folders;
use crate::remote::client::Client;
use crate::remote::options::ClientOptions;
use crate::util::loopback::is_loopback;

const LOOPBACK_ADVICE: &str = "\
A phone cannot reach this link: it works only on this machine. Do one of these:
- Give the server an HTTPS address, and set it as --public-url. With Tailscale:
    tailscale serve --bg 7420
    ask-user config set listen 7420
    ask-user config set public-url https://MACHINE.TAILNET.ts.net
    ask-user stop
- Answer in an app, which needs no address: `ask-user connect telegram` or `ask-user connect ntfy`.";

pub(in crate::cli) async fn run(
    args: OpenArgs,
    options: &ClientOptions,
    folders: &Folders,
) -> Result<Exit, Failure> {
    let client = Client::connect(options, folders).await?;
    let link = sign_in_link(&client).await?;
    if args.qr {
        show_qr_code(&link)?;
    } else {
        show(&link, !args.print && !options.no_open).await?;
    }
    Ok(Exit::Success)
}

/// The advice comes last, where a tall code cannot push it off the screen.
fn show_qr_code(link: &str) -> Result<(), Failure> {
    qr::print(link)?;
    output::print_result(link)?;
    if Url::parse(link).is_ok_and(|url| is_loopback(&url)) {
        output::print_notice(LOOPBACK_ADVICE);
    } else {
        output::print_notice("Scan it within 15 minutes. It signs one browser in, as you.");
    }
    Ok(())
}

/// A link to the inbox, or to the one question that waits. Also points out those that wait in an
/// earlier inbox.
pub(super) async fn sign_in_link(client: &Client<'_>) -> Result<String, Failure> {
    let mut earlier = EarlierInboxes::find(client.folders).await;
    earlier.import(client).await;
    earlier.print_advice();
    let waiting = client.pending().await?;
    let only_question = match waiting.pending {
        1 => waiting.questions.first(),
        _ => None,
    };
    let link = client
        .sign_in_link(only_question.map(|question| &question.question_id))
        .await?;
    Ok(link)
}

/// Opens the link in a browser, or else prints it.
pub(super) async fn show(link: &str, may_launch: bool) -> Result<(), Failure> {
    if may_launch {
        if browser::is_available() && browser::launch(link).await {
            output::print_notice("Opened the Questions pane in your browser.");
            return Ok(());
        }
        output::print_notice(
            "No browser can be launched here. Open this one-time link within 15 minutes:",
        );
    }
    output::print_result(link)
}
