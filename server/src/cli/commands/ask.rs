//! `ask-user ask`

use serde_json::{Value, json};

use super::call::read_input;
use crate::cli::args::{AskArgs, Options};
use crate::cli::failure::{CliResult, Exit, Failure};
use crate::cli::place::Place;
use crate::cli::waiting::run_tool;

pub(in crate::cli) async fn run(args: AskArgs, options: &Options, place: &Place) -> CliResult<Exit> {
    let is_confirmation = args.confirm.is_some();
    let (exit, result) = run_tool("ask_user", &input(args)?, options, place).await?;
    let is_refused =
        is_confirmation && exit == Exit::Success && result["answer"]["values"]["answer"] != "yes";
    Ok(if is_refused { Exit::Declined } else { exit })
}

fn input(args: AskArgs) -> CliResult<Value> {
    let option = |value: &str, label: &str| json!({"value": value, "label": label});
    let (title, options) = match args {
        AskArgs { file: Some(file), .. } => return read_input(&file),
        AskArgs { confirm: Some(title), .. } => (Some(title), vec![option("yes", "Yes"), option("no", "No")]),
        AskArgs { text, choice, .. } => (text, choice.iter().map(|choice| option(choice, choice)).collect()),
    };
    let mut field = json!({"type": "textarea", "name": "answer", "label": "Your answer", "required": true});
    match options.len() {
        0 => {}
        1 => {
            return Err(Failure::bad_input("give --choice at least twice, or use --confirm for a yes or no"));
        }
        _ => (field["type"], field["options"]) = ("radio".into(), options.into()),
    }
    Ok(json!({"title": title, "schema": {"wireVersion": 1, "fields": [field], "submitLabel": "Send answer"}}))
}
