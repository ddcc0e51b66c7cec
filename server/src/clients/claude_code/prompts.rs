//! Translates Claude Code's `PermissionRequest` into a prompt, and a decision into its reply.

use std::path::Path;

use ask_user_shared::{FileChange, Values};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::permission_update;
use crate::clients::relay::describe::{self, Choice};
use crate::clients::relay::{RelayResult, failed};
use crate::prompts::wire::{Answer, Decision, Permission, Plan, Request};
use crate::reviews::diff;
use crate::util::secret;

const QUESTIONS: &str = "AskUserQuestion";
const PLAN: &str = "ExitPlanMode";

/// What Claude Code does by itself. Shift+Tab reaches plan mode by way of the one that accepts edits.
const EARLIER_MODE: &str =
    "Go back to the mode before plan mode. After Shift+Tab, that one accepts all edits";

/// The aliases are the mod's names.
#[derive(Deserialize)]
pub(super) struct ToolCall {
    #[serde(alias = "tool")]
    tool_name: String,
    #[serde(alias = "input")]
    tool_input: Values,
    /// Present if a subagent calls.
    #[serde(alias = "agentId")]
    pub agent_id: Option<String>,
    agent_type: Option<String>,
    #[serde(default)]
    permission_suggestions: Vec<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Question {
    question: String,
    #[serde(default)]
    options: Vec<Choice>,
    #[serde(default)]
    multi_select: bool,
}

impl ToolCall {
    /// The same when the call is asked about and when it runs. A request has no id of its own.
    pub fn subject(&self) -> String {
        let mut input = match self.tool_name.as_str() {
            // The answer changes the input of these, and only one of each can be open.
            QUESTIONS | PLAN => Value::Null,
            "Bash" => json!(self.text("command")),
            _ => json!(self.tool_input),
        };
        input.sort_all_objects();
        secret::hash(json!([self.agent_id, self.tool_name, input]).to_string())
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.tool_input.get(key)?.as_str()
    }

    fn questions(&self) -> RelayResult<Vec<Question>> {
        let questions = self.tool_input.get("questions").unwrap_or(&Value::Null);
        Ok(Vec::deserialize(questions)?)
    }

    /// The input without the arguments that are shown in another way.
    fn arguments_without(&self, keys: &[&str]) -> Values {
        let mut arguments = self.tool_input.clone();
        arguments.retain(|key, _| !keys.contains(&key.as_str()));
        arguments
    }

    /// What the person may grant as well: each update of the permissions, and its words.
    fn extras(&self) -> Vec<(Option<Value>, String)> {
        let with_words =
            |update: &Value| Some((Some(update.clone()), permission_update::describe(update)?));
        if self.tool_name != PLAN {
            let offered = self.permission_suggestions.iter();
            return offered.filter_map(with_words).collect();
        }
        // The first is picked at the start, since without any update edits may need no approval.
        let updates = ["default", "acceptEdits"]
            .map(|mode| json!({"type": "setMode", "mode": mode, "destination": "session"}));
        let mut extras: Vec<_> = updates.iter().filter_map(with_words).collect();
        extras.push((None, EARLIER_MODE.into()));
        extras
    }

    fn extra_labels(&self) -> Vec<String> {
        self.extras().into_iter().map(|(_, label)| label).collect()
    }
}

pub(super) fn request(call: &ToolCall, cwd: &Path) -> RelayResult<Request> {
    Ok(match call.tool_name.as_str() {
        QUESTIONS => {
            let mut questions = Vec::new();
            for asked in call.questions()? {
                questions.push(describe::question(
                    &asked.question,
                    &asked.options,
                    asked.multi_select,
                    true,
                ));
            }
            Request::Questions { questions }
        }
        PLAN => Request::Plan(Plan {
            text: call
                .text("plan")
                .ok_or_else(|| failed("the payload has no plan"))?
                .into(),
            effect: "If you accept, Claude Code leaves plan mode and starts on it.".into(),
            extras: call.extra_labels(),
        }),
        tool => {
            let permission = command(call, cwd).or_else(|| edit(call, cwd));
            let mut permission =
                permission.unwrap_or_else(|| describe::other_tool(tool, call.tool_input.clone()));
            permission.extras = call.extra_labels();
            if let Some(id) = &call.agent_id {
                let kind = call.agent_type.as_deref().unwrap_or("unnamed");
                permission.title += &format!(" (subagent {kind} {id:.6})");
            }
            Request::Permission(permission)
        }
    })
}

fn command(call: &ToolCall, cwd: &Path) -> Option<Permission> {
    let line = call
        .text("command")
        .filter(|_| matches!(call.tool_name.as_str(), "Bash" | "PowerShell"))?;
    let others = call.arguments_without(&["description"]);
    let mut permission = describe::command(&call.tool_name, line, cwd, others);
    permission.reason = call.text("description").map(String::from);
    Some(permission)
}

/// `None` unless it is an edit whose effect on the file is known. Its arguments are then shown.
fn edit(call: &ToolCall, cwd: &Path) -> Option<Permission> {
    let path = call.text("file_path")?;
    let file = cwd.join(path);
    let is_new = !file.exists();
    let old = if is_new {
        String::new()
    } else {
        describe::read_file(&file)?
    };
    let (old, new) = match call.tool_name.as_str() {
        "Write" => (old, call.text("content")?.to_owned()),
        "Edit" => replaced(call, &old)?,
        _ => return None,
    };
    let label = if is_new {
        format!("{path} (new file)")
    } else {
        path.into()
    };
    let change = FileChange::new(label, describe::hunks(&diff::unified(&old, &new, "")));
    let mut permission = describe::edit(&call.tool_name, &[path], vec![change], cwd);
    let in_diff = [
        "file_path",
        "content",
        "old_string",
        "new_string",
        "replace_all",
    ];
    permission.arguments = call.arguments_without(&in_diff);
    Some(permission)
}

/// The file before and after an `Edit`, which pays no heed to the kind of line ending.
fn replaced(call: &ToolCall, file: &str) -> Option<(String, String)> {
    let old = file.replace("\r\n", "\n");
    let from = call.text("old_string").filter(|from| old.contains(from))?;
    let to = call.text("new_string")?;
    let new = match call.tool_input.get("replace_all") {
        Some(Value::Bool(true)) if !from.is_empty() => old.replace(from, to),
        _ => old.replacen(from, to, 1),
    };
    Some((old, new))
}

/// The hook's `decision`.
pub(super) fn reply(call: &ToolCall, decision: Decision) -> RelayResult<Value> {
    let mut reply = json!({"behavior": "allow"});
    match decision {
        Decision::Deny { remark } => {
            return Ok(
                json!({"behavior": "deny", "message": describe::refusal(remark.as_deref())}),
            );
        }
        Decision::Answers { answers } => reply["updatedInput"] = with_answers(call, answers)?,
        Decision::Allow {
            extra,
            remark,
            edited_plan,
        } => {
            if let Some((Some(update), _)) =
                extra.and_then(|extra| call.extras().into_iter().nth(extra))
            {
                reply["updatedPermissions"] = json!([update]);
            }
            if call.tool_name == PLAN {
                reply["updatedInput"] = with_plan(call, edited_plan, remark);
            }
        }
    }
    Ok(reply)
}

fn with_answers(call: &ToolCall, answers: Vec<Answer>) -> RelayResult<Value> {
    let mut texts = Map::new();
    let mut annotations = Map::new();
    for (asked, answer) in call.questions()?.into_iter().zip(answers) {
        if let Some(note) = &answer.note {
            annotations.insert(asked.question.clone(), json!({"notes": note}));
        }
        if !answer.chosen.is_empty() {
            texts.insert(asked.question, answer.chosen.join(", ").into());
        }
    }
    let mut input = json!(call.tool_input);
    input["answers"] = texts.into();
    input["annotations"] = annotations.into();
    Ok(input)
}

/// An approval has no place for comments, so they go at the end of the plan.
fn with_plan(call: &ToolCall, edited: Option<String>, remark: Option<String>) -> Value {
    let mut plan = edited.unwrap_or_else(|| call.text("plan").unwrap_or_default().into());
    if let Some(remark) = remark {
        plan = format!(
            "{}\n\n## Comments from the user\n\n{remark}\n",
            plan.trim_end()
        );
    }
    let mut input = json!(call.tool_input);
    input["plan"] = plan.into();
    input
}
