//! `ask-user log`

use ask_user_shared::{EventBody, Identity, Outcome, Written};
use serde_json::json;

use crate::cli::args::LogArgs;
use crate::cli::exit::Exit;
use crate::cli::output;
use crate::daemon::failure::Failure;
use crate::daemon::folders::Folders;
use crate::http::EventPage;
use crate::remote::client::Client;
use crate::remote::options::ClientOptions;

pub(in crate::cli) async fn run(
    args: LogArgs,
    options: &ClientOptions,
    folders: &Folders,
) -> Result<Exit, Failure> {
    let client = Client::connect(options, folders).await?;
    let (mut events, mut next) = (Vec::new(), Some("0".to_owned()));
    while let Some(after) = next {
        let page: EventPage = client
            .in_session(&args.session_id, "events", &[("after", &after)], None)
            .await?;
        events.extend(page.events);
        next = page.next;
    }
    if events.is_empty() {
        return Err(Failure::new(format!(
            "there is no session \"{}\". The pane shows each session's id",
            output::one_line(&args.session_id)
        )));
    }
    if args.output.json {
        output::print(json!({"events": events}))?;
        return Ok(Exit::Success);
    }
    for event in events {
        let (what, words) = in_words(event.body);
        // Further lines are indented, so that no text can pass for another event.
        output::show(
            format!(
                "{}  {what:<10} {}",
                event.at,
                words.replace('\n', &format!("\n{:37}", ""))
            )
            .trim_end(),
        )?;
    }
    Ok(Exit::Success)
}

fn in_words(body: EventBody) -> (&'static str, String) {
    match body {
        EventBody::Asked(asked) => (
            "asked",
            output::one_line(format_args!(
                "{} ({})",
                asked.form.title,
                asked.asker.caption()
            )),
        ),
        EventBody::Settled {
            outcome: Outcome::Answered(reply),
            by,
            ..
        } => {
            let values = reply
                .values
                .iter()
                .map(|(name, value)| format!("{name}: {value}"));
            let notes = reply
                .notes
                .iter()
                .map(|(name, note)| format!("Note on {name}: {note}"));
            let comment = reply
                .comment
                .iter()
                .map(|comment| format!("Comment: {comment}"));
            let lines = reply
                .line_comments
                .iter()
                .map(|comment| format!("{}: {}", comment.place(), comment.text));
            let by = by
                .filter(|by| by != Identity::OPERATOR)
                .map(|by| format!("By {by}"));
            (
                "answered",
                values
                    .chain(notes)
                    .chain(lines)
                    .chain(comment)
                    .chain(by)
                    .collect::<Vec<_>>()
                    .join("\n"),
            )
        }
        EventBody::Settled {
            outcome: Outcome::Cancelled {
                reason, comment, ..
            },
            ..
        } => (
            "cancelled",
            format!(
                "{} {}",
                json!(reason).as_str().unwrap_or_default(),
                comment.unwrap_or_default()
            ),
        ),
        EventBody::Settled { .. } => ("abandoned", String::new()),
        EventBody::Delivered { .. } => ("delivered", "The agent got the result.".into()),
        EventBody::Written {
            written: Written::Saved { path },
            ..
        } => ("written", output::one_line(path)),
        EventBody::Written {
            written: Written::Conflict { path },
            ..
        } => (
            "conflict",
            format!("The file had changed. Saved as {}", output::one_line(path)),
        ),
        EventBody::Written {
            written: Written::Failed { error },
            ..
        } => ("unwritten", output::one_line(error)),
        EventBody::Opened(opening) => ("opened", output::one_line(opening.asker.caption())),
        EventBody::Message { text, .. } => ("message", text),
        EventBody::MessagesRead { .. } => ("read", "The agent read its messages.".into()),
        EventBody::CommandRun { command, .. } => ("command", format!("/{command}")),
        EventBody::Feedback { text, .. } => ("feedback", text),
        EventBody::CommandDone {
            acknowledgement, ..
        } => ("done", acknowledgement),
        other => ("other", json!(other).to_string()),
    }
}
