//! `ask-user prune`

use reqwest::Method;
use serde_json::json;

use crate::cli::args::PruneArgs;
use crate::cli::exit::Exit;
use crate::cli::output;
use crate::daemon::failure::Failure;
use crate::daemon::folders::Folders;
use crate::remote::operator::with_client;
use crate::remote::options::ClientOptions;
use crate::service::Pruned;

pub(in crate::cli) async fn run(
    args: PruneArgs,
    options: &ClientOptions,
    folders: &Folders,
) -> Result<Exit, Failure> {
    let request =
        json!({"olderThanSeconds": args.older_than.as_secs(), "undelivered": args.undelivered});
    let pruned: Pruned = with_client(options, folders, async |client| {
        Ok(client
            .send(
                client
                    .long_request(Method::POST, &["prune"])?
                    .json(&request),
            )
            .await?)
    })
    .await?;
    if args.output.json {
        return output::print(json!(pruned)).map(|()| Exit::Success);
    }
    output::print(format_args!("Sessions deleted: {}", pruned.deleted))?;
    let kept = [
        (pruned.kept_pending, "a question is pending"),
        (
            pruned.kept_undelivered,
            "an answer, a message or accepted content has not reached its agent (--undelivered deletes these too)",
        ),
    ];
    for (count, why) in kept.into_iter().filter(|(count, _)| *count > 0) {
        output::print(format_args!("Kept, because {why}: {count}"))?;
    }
    Ok(Exit::Success)
}
