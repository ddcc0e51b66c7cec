//! `ask-user ask`

use std::path::Path;

use serde_json::{Value, json};

use super::call::read_input;
use crate::cli::args::AskArgs;
use crate::cli::exit::Exit;
use crate::cli::waiting::run_tool;
use crate::daemon::failure::Failure;
use crate::daemon::folders::Folders;
use crate::remote::options::ClientOptions;
use crate::{ToolOutcome, ToolResult};

pub(in crate::cli) async fn run(
    args: AskArgs,
    options: &ClientOptions,
    folders: &Folders,
) -> Result<Exit, Failure> {
    let input = args
        .file
        .as_deref()
        .map_or_else(|| from_flags(&args), from_file)?;
    let (exit, result) = run_tool("ask_user", &input, options, folders).await?;
    Ok(if exit == Exit::Success && args.confirm.is_some() {
        confirmation_status(&result)
    } else {
        exit
    })
}

fn confirmation_status(result: &ToolResult) -> Exit {
    let ToolOutcome::Answered { answer, .. } = &result.outcome else {
        return Exit::Declined;
    };
    if answer
        .reply
        .values
        .get("answer")
        .is_none_or(|value| value != "yes")
    {
        return Exit::Declined;
    }
    // A script cannot tell whether a later message takes the Yes back.
    if result.has_later_messages {
        Exit::Failed
    } else {
        Exit::Success
    }
}

fn from_file(path: &Path) -> Result<Value, Failure> {
    if path != "-" && !path.exists() {
        let path = path.display();
        return Err(Failure::bad_input(format!(
            "there is no file {path}. To ask in words, use --text or --confirm"
        )));
    }
    read_input(path)
}

fn from_flags(
    AskArgs {
        text,
        choice,
        confirm,
        timeout,
        ..
    }: &AskArgs,
) -> Result<Value, Failure> {
    if choice.len() == 1 {
        return Err(Failure::bad_input(
            "give --choice at least twice, or use --confirm for a yes or no",
        ));
    }
    if choice
        .iter()
        .enumerate()
        .any(|(index, one)| one.is_empty() || choice[..index].contains(one))
    {
        return Err(Failure::bad_input("each --choice must have its own text"));
    }
    let option = |value: &str, label: &str| json!({"value": value, "label": label});
    let options = match confirm {
        Some(_) => vec![option("yes", "Yes"), option("no", "No")],
        None => choice.iter().map(|choice| option(choice, choice)).collect(),
    };
    let mut field =
        json!({"type": "textarea", "name": "answer", "label": "Your answer", "required": true});
    if !options.is_empty() {
        (field["type"], field["options"]) = ("radio".into(), options.into());
    }
    let schema = json!({"wireVersion": 2, "fields": [field], "submitLabel": "Send answer"});
    let mut input = json!({"title": confirm.as_ref().or(text.as_ref()), "schema": schema});
    if let Some(seconds) = timeout {
        input["timeoutMs"] = (u64::from(*seconds) * 1000).into();
    }
    Ok(input)
}
