//! Translates opencode's permissions and questions into prompts, and passes a decision back.

use std::path::Path;

use ask_user_shared::{FileChange, Values, escape_url_part};
use serde::Deserialize;
use serde_json::{Value, json};

use super::api::Api;
use crate::clients::relay::RelayResult;
use crate::clients::relay::describe::{self, Choice};
use crate::prompts::wire::{Answer, Decision, Fate, Permission, Plan, Request, remark_about};

/// What the reply to a prompt needs to know of it.
pub(super) struct Asked {
    pub id: String,
    kind: Kind,
}

enum Kind {
    Permission { title: String },
    Questions,
    Plan,
}

#[derive(Deserialize)]
struct PermissionAsked {
    permission: String,
    patterns: Vec<String>,
    metadata: Values,
    /// The patterns that "always" would allow.
    #[serde(default)]
    always: Vec<String>,
}

#[derive(Deserialize)]
struct Question {
    question: String,
    options: Vec<Choice>,
    #[serde(default)]
    multiple: bool,
    custom: Option<bool>,
}

pub(super) async fn read(
    event: &str,
    properties: &Value,
    api: &Api,
) -> RelayResult<(Request, Asked)> {
    let id = String::deserialize(&properties["id"])?;
    let call = api.tool_call(&properties["tool"]).await;
    if event == "permission.asked" {
        let asked = PermissionAsked::deserialize(properties)?;
        let permission = permission(asked, &call["state"]["input"], &api.directory);
        let kind = Kind::Permission {
            title: permission.title.clone(),
        };
        return Ok((Request::Permission(permission), Asked { id, kind }));
    }
    let asked = Vec::<Question>::deserialize(&properties["questions"])?;
    // A model can word its own question like this one, so only the tool's name is proof.
    if call["tool"] == "plan_exit"
        && let Some(plan) = plan(&asked, &api.directory)
    {
        return Ok((
            Request::Plan(plan),
            Asked {
                id,
                kind: Kind::Plan,
            },
        ));
    }
    let mut questions = Vec::new();
    for Question {
        question,
        options,
        multiple,
        custom,
    } in asked
    {
        let allows_other = custom != Some(false);
        let mut question = describe::question(&question, &options, multiple, allows_other);
        // These are opencode's own, and it can take a skipped one for a Yes.
        question["required"] = (!allows_other).into();
        questions.push(question);
    }
    Ok((
        Request::Questions { questions },
        Asked {
            id,
            kind: Kind::Questions,
        },
    ))
}

/// `input` is that of the tool's call, if it is known.
fn permission(asked: PermissionAsked, input: &Value, directory: &Path) -> Permission {
    let tool = asked.permission.as_str();
    let text = |key| asked.metadata.get(key).and_then(Value::as_str);
    let mut permission = match (tool, text("command"), text("diff")) {
        ("bash", Some(command), _) => {
            let folder = input["workdir"]
                .as_str()
                .map_or(directory.into(), |folder| directory.join(folder));
            describe::command(tool, command, &folder, Values::new())
        }
        ("edit", _, Some(diff)) => edit(diff, directory),
        _ => {
            let mut arguments = Values::deserialize(input).unwrap_or_default();
            arguments.extend(asked.metadata.clone());
            arguments.insert("patterns".into(), json!(asked.patterns));
            describe::other_tool(tool, arguments)
        }
    };
    permission.reason = input["description"].as_str().map(String::from);
    if !asked.always.is_empty() {
        let uses = match asked.always.join(" and ") {
            everything if everything == "*" => format!("every use of {tool}"),
            patterns => format!("{tool} for {patterns}"),
        };
        permission
            .extras
            .push(format!("Always allow {uses}, until opencode restarts"));
    }
    permission
}

/// Each file's part of the diff begins with a line `Index: PATH`.
fn edit(diff: &str, directory: &Path) -> Permission {
    let mut paths = Vec::new();
    let mut changes = Vec::new();
    for part in diff.trim_start_matches("Index: ").split("\nIndex: ") {
        let path = part.lines().next().unwrap_or_default();
        paths.push(path);
        changes.push(FileChange::new(path.into(), describe::hunks(part)));
    }
    describe::edit("edit", &paths, changes, directory)
}

/// The question names the plan's file, by its path from the top of the checkout.
fn plan(asked: &[Question], directory: &Path) -> Option<Plan> {
    let (path, _) = asked
        .first()?
        .question
        .strip_prefix("Plan at ")?
        .split_once(" is complete")?;
    let text = directory
        .ancestors()
        .find_map(|folder| describe::read_file(&folder.join(path)))?;
    let effect = "If you accept, opencode switches to its build agent and starts on it.".into();
    Some(Plan {
        text,
        effect,
        extras: Vec::new(),
    })
}

impl Asked {
    pub async fn reply(self, decision: Decision, api: &Api) -> RelayResult<Fate> {
        let id = escape_url_part(&self.id);
        let permission = format!("/permission/{id}/reply");
        let question = format!("/question/{id}/reply");
        // The third part is what the reply has no place for.
        let (url, body, message) = match (self.kind, decision) {
            (Kind::Permission { title }, Decision::Allow { extra, remark, .. }) => {
                let reply = if extra.is_some() { "always" } else { "once" };
                (
                    permission,
                    json!({"reply": reply}),
                    remark.map(|remark| remark_about(&title, &remark)),
                )
            }
            (
                Kind::Permission { .. },
                Decision::Deny {
                    remark: Some(remark),
                },
            ) => (
                permission,
                json!({"reply": "reject", "message": remark}),
                None,
            ),
            (Kind::Permission { .. }, _) => (permission, json!({"reply": "reject"}), None),
            (
                Kind::Plan,
                Decision::Allow {
                    remark,
                    edited_plan,
                    ..
                },
            ) => (
                question,
                json!({"answers": [["Yes"]]}),
                describe::plan_changes(remark, edited_plan),
            ),
            (Kind::Questions, Decision::Answers { answers }) if answers.iter().any(is_given) => {
                let answers: Vec<_> = answers.into_iter().map(describe::answer_texts).collect();
                (question, json!({"answers": answers}), None)
            }
            // A refusal ends the turn. `plan_exit` would take any answer but "No" for a Yes.
            (_, decision) => {
                let fate = api
                    .reply(&format!("/question/{id}/reject"), json!({}))
                    .await?;
                let has_remark = matches!(decision, Decision::Deny { remark: Some(_) });
                return Ok(match fate {
                    Fate::PassedOn if has_remark => Fate::PassedOnWithoutRemark,
                    fate => fate,
                });
            }
        };
        // This goes first, so that the model reads it together with the decision.
        if let Some(message) = message {
            api.say(&message, false).await?;
        }
        api.reply(&url, body).await
    }
}

fn is_given(answer: &Answer) -> bool {
    !answer.chosen.is_empty() || answer.note.is_some()
}
