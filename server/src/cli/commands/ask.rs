//! `ask-user ask`

use std::path::Path;

use serde_json::{Value, json};

use super::call::read_input;
use crate::ToolOutcome;
use crate::cli::args::AskArgs;
use crate::cli::failure::{CliResult, Exit, Failure};
use crate::cli::options::Options;
use crate::cli::place::Place;
use crate::cli::waiting::run_tool;

pub(in crate::cli) async fn run(args: AskArgs, options: &Options, place: &Place) -> CliResult<Exit> {
    let input = args.file.as_deref().map_or_else(|| from_flags(&args), from_file)?;
    let (exit, result) = run_tool("ask_user", &input, options, place).await?;
    let is_no = args.confirm.is_some()
        && !matches!(result.outcome, ToolOutcome::Answered { answer, .. } if answer.reply.values.get("answer").is_some_and(|value| value == "yes"));
    Ok(if exit == Exit::Success && is_no { Exit::Declined } else { exit })
}

fn from_file(path: &Path) -> CliResult<Value> {
    if path != "-" && !path.exists() {
        let path = path.display();
        return Err(Failure::bad_input(format!(
            "there is no file {path}. To ask in words, use --text or --confirm"
        )));
    }
    read_input(path)
}

fn from_flags(AskArgs { text, choice, confirm, timeout, .. }: &AskArgs) -> CliResult<Value> {
    if choice.len() == 1 {
        return Err(Failure::bad_input("give --choice at least twice, or use --confirm for a yes or no"));
    }
    if choice.iter().enumerate().any(|(index, one)| one.is_empty() || choice[..index].contains(one)) {
        return Err(Failure::bad_input("each --choice must have its own text"));
    }
    let option = |value: &str, label: &str| json!({"value": value, "label": label});
    let options = match confirm {
        Some(_) => vec![option("yes", "Yes"), option("no", "No")],
        None => choice.iter().map(|choice| option(choice, choice)).collect(),
    };
    let mut field = json!({"type": "textarea", "name": "answer", "label": "Your answer", "required": true});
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
