//! `ask-user open`: signs a browser in to the Questions pane.

use crate::cli::args::OpenArgs;
use crate::cli::exit::Exit;
use crate::cli::output;
use crate::daemon::browser;
use crate::daemon::failure::Failure;
use crate::daemon::folders::Folders;
use crate::remote::client::Client;
use crate::remote::options::ClientOptions;

pub(in crate::cli) async fn run(
    args: OpenArgs,
    options: &ClientOptions,
    folders: &Folders,
) -> Result<Exit, Failure> {
    let client = Client::connect(options, folders).await?;
    let waiting = client.pending().await?;
    let only_question = match waiting.pending {
        1 => waiting.questions.first(),
        _ => None,
    };
    let link = client
        .sign_in_link(only_question.map(|question| &question.question_id))
        .await?;
    if !args.print && !options.no_open {
        if browser::is_available() && browser::launch(&link).await {
            output::print_notice("Opened the Questions pane in your browser.");
            return Ok(Exit::Success);
        }
        output::print_notice(
            "No browser can be launched here. Open this one-time link within 15 minutes:",
        );
    }
    output::print_result(link)?;
    Ok(Exit::Success)
}
