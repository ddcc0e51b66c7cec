//! Translates Codex's requests and items into prompts, and a decision into its reply.

use std::path::Path;

use ask_user_shared::{FileChange, Values};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::clients::relay::RelayResult;
use crate::clients::relay::describe::{self, Choice};
use crate::prompts::wire::{Decision, Permission, Request, remark_about};

/// The parameters that say nothing about what would run, or that are shown in another way. Every
/// other one is shown, even one that is new.
const NOT_ARGUMENTS: [&str; 13] = [
    "approvalId",
    "availableDecisions",
    "command",
    "commandActions",
    "cwd",
    "environmentId",
    "itemId",
    "proposedExecpolicyAmendment",
    "proposedNetworkPolicyAmendments",
    "reason",
    "startedAtMs",
    "threadId",
    "turnId",
];

/// What the reply to a request needs to know of it.
pub(super) enum Asked {
    /// With the decision that stands for each extra.
    Approval {
        title: String,
        extras: Vec<Value>,
    },
    Questions {
        ids: Vec<String>,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Question {
    id: String,
    question: String,
    options: Option<Vec<Choice>>,
    #[serde(default)]
    is_other: bool,
    #[serde(default)]
    is_secret: bool,
}

/// Whether the terminal shows this request to the person.
pub(super) fn is_for_person(method: &str) -> bool {
    ["requestApproval", "requestUserInput", "elicitation/request"]
        .iter()
        .any(|end| method.ends_with(end))
}

impl Asked {
    /// `None` for a request that cannot be shown in full. `changes` are those of its item.
    pub fn read(
        method: &str,
        params: &Value,
        changes: Option<&Value>,
        cwd: &Path,
    ) -> Option<(Request, Self)> {
        let mut permission = match method {
            "item/commandExecution/requestApproval" => {
                let folder = params["cwd"].as_str().map_or(cwd, Path::new);
                command(params["command"].as_str()?, folder, arguments(params))
            }
            "item/fileChange/requestApproval" => Permission {
                arguments: arguments(params),
                ..edit(changes?, cwd)?
            },
            "item/tool/requestUserInput" => return questions(params),
            _ => return None,
        };
        permission.reason = params["reason"].as_str().map(String::from);
        let mut extras = Vec::new();
        for decision in params["availableDecisions"]
            .as_array()
            .into_iter()
            .flatten()
        {
            if let Some(label) = extra_label(decision) {
                permission.extras.push(label);
                extras.push(decision.clone());
            }
        }
        let title = permission.title.clone();
        Some((
            Request::Permission(permission),
            Self::Approval { title, extras },
        ))
    }

    /// The reply's `result`, and the person's words that it has no place for.
    pub fn reply(self, decision: Decision) -> (Value, Option<String>) {
        match (self, decision) {
            (Self::Approval { title, extras }, decision) => {
                let (decision, remark) = match decision {
                    Decision::Allow { extra, remark, .. } => {
                        let picked = extra.and_then(|extra| extras.into_iter().nth(extra));
                        (picked.unwrap_or(json!("accept")), remark)
                    }
                    Decision::Deny { remark } => (json!("decline"), remark),
                    Decision::Answers { .. } => (json!("decline"), None),
                };
                (
                    json!({"decision": decision}),
                    remark.map(|remark| remark_about(&title, &remark)),
                )
            }
            (Self::Questions { ids }, Decision::Answers { answers }) => {
                let texts = answers
                    .into_iter()
                    .map(|answer| json!({"answers": describe::answer_texts(answer)}));
                (
                    json!({"answers": Map::from_iter(ids.into_iter().zip(texts))}),
                    None,
                )
            }
            (
                Self::Questions { .. },
                Decision::Deny { remark } | Decision::Allow { remark, .. },
            ) => (json!({"answers": {}}), remark),
        }
    }
}

/// Codex quotes the model's script as one argument of a shell. That is undone, as in its terminal.
fn command(line: &str, folder: &Path, arguments: Values) -> Permission {
    let shells = ["/bin/", "/usr/bin/"]
        .map(|folder| ["sh", "bash", "zsh"].map(|name| format!("{folder}{name}")));
    match shlex::split(line).as_deref() {
        Some([shell, flag, script])
            if shells.as_flattened().contains(shell) && ["-c", "-lc"].contains(&flag.as_str()) =>
        {
            describe::command(shell, script, folder, arguments)
        }
        _ => describe::command("Shell", line, folder, arguments),
    }
}

fn arguments(params: &Value) -> Values {
    let mut arguments = Values::deserialize(params).unwrap_or_default();
    arguments.retain(|key, value| {
        let is_plain_command = key == "kind" && value == "command";
        !value.is_null() && !is_plain_command && !NOT_ARGUMENTS.contains(&key.as_str())
    });
    arguments
}

fn extra_label(decision: &Value) -> Option<String> {
    if decision == "acceptForSession" {
        return Some("Allow the same again without asking, for this session".into());
    }
    let prefix = &decision["acceptWithExecpolicyAmendment"]["execpolicy_amendment"];
    let words = Vec::<&str>::deserialize(prefix).ok()?;
    let start = shlex::try_join(words).ok()?;
    Some(format!(
        "In all your projects, always allow commands that start with {start}"
    ))
}

fn edit(changes: &Value, cwd: &Path) -> Option<Permission> {
    let mut names = Vec::new();
    let mut shown = Vec::new();
    for change in changes.as_array()? {
        let path = change["path"].as_str()?;
        // For a new or a deleted file, this is its whole text.
        let diff = change["diff"].as_str()?;
        let marked = |mark: char| diff.lines().map(|line| format!("{mark}{line}\n")).collect();
        let kind = &change["kind"];
        let change = match (kind["type"].as_str()?, kind["move_path"].as_str()) {
            ("add", _) => FileChange::new(format!("{path} (new file)"), marked('+')),
            ("delete", _) => FileChange::new(format!("{path} (deleted)"), marked('-')),
            ("update", Some(to)) => {
                let diff = diff
                    .strip_suffix(&format!("\n\nMoved to: {to}"))
                    .unwrap_or(diff);
                FileChange::new(format!("{path} (moved to {to})"), describe::hunks(diff))
            }
            ("update", None) => FileChange::new(path.into(), describe::hunks(diff)),
            _ => return None,
        };
        // A title must not pass a deletion off as an edit.
        let is_deleted = kind["type"] == "delete";
        names.push(if is_deleted {
            change.path.clone()
        } else {
            path.into()
        });
        shown.push(change);
    }
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    Some(describe::edit("Patch", &names, shown, cwd))
}

fn questions(params: &Value) -> Option<(Request, Asked)> {
    let mut questions = Vec::new();
    let mut ids = Vec::new();
    for asked in Vec::<Question>::deserialize(&params["questions"]).ok()? {
        // The inbox would store the secret.
        if asked.is_secret {
            return None;
        }
        let choices = asked.options.unwrap_or_default();
        questions.push(describe::question(
            &asked.question,
            &choices,
            false,
            asked.is_other,
        ));
        ids.push(asked.id);
    }
    Some((Request::Questions { questions }, Asked::Questions { ids }))
}

/// The questions of a message that the agent does not wait on, and their titles.
pub(super) fn async_questions(asked: &Value) -> RelayResult<(Request, Vec<String>)> {
    #[derive(Deserialize)]
    struct AsyncQuestion {
        title: String,
        options: Option<Vec<String>>,
    }
    let mut questions = Vec::new();
    let mut titles = Vec::new();
    for AsyncQuestion { title, options } in Vec::deserialize(asked)? {
        questions.push(json!({"question": title, "choices": options.unwrap_or_default()}));
        titles.push(title);
    }
    Ok((Request::Questions { questions }, titles))
}

/// The person's message that answers such questions.
pub(super) fn async_answers(titles: &[String], decision: Decision) -> String {
    let answers = match decision {
        Decision::Answers { answers } => answers,
        Decision::Deny { remark } | Decision::Allow { remark, .. } => {
            return remark.unwrap_or_default();
        }
    };
    let mut lines = Vec::new();
    for (title, answer) in titles.iter().zip(answers) {
        let texts = describe::answer_texts(answer);
        let answer = if texts.is_empty() {
            "no answer".into()
        } else {
            json!(texts).to_string()
        };
        lines.push(format!(
            "To your question, quoted as {}, I chose: {answer}",
            json!(title)
        ));
    }
    lines.join("\n")
}

/// The text of a turn's last item of this type.
pub(super) fn last_text(turn: &Value, kind: &str) -> Option<String> {
    let item = turn["items"]
        .as_array()?
        .iter()
        .rfind(|item| item["type"] == kind)?;
    item["text"]
        .as_str()
        .filter(|_| turn["status"] == "completed")
        .map(String::from)
}

/// What to show for a turn's end. Nothing, if a person stopped it or its plan is shown.
pub(super) fn last_message(turn: &Value) -> Option<String> {
    if let Some(error) = turn["error"]["message"].as_str() {
        return Some(format!("The turn failed: {error}"));
    }
    if turn["status"] != "completed" || last_text(turn, "plan").is_some() {
        return None;
    }
    Some(last_text(turn, "agentMessage").unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deletion_is_in_the_title_and_a_move_is_said_once() {
        let changes = json!([
            {"path": "/shop/a", "kind": {"type": "delete"}, "diff": "old\n"},
            {"path": "/shop/b", "kind": {"type": "update", "move_path": "/shop/c"}, "diff": "@@ -1 +1 @@\n-x\n+y\n\n\nMoved to: /shop/c"},
        ]);
        let permission = edit(&changes, Path::new("/shop")).unwrap();
        assert_eq!(permission.title, "Edit a (deleted), b");
        let moved = FileChange::new(
            "/shop/b (moved to /shop/c)".into(),
            "@@ -1 +1 @@\n-x\n+y\n".into(),
        );
        assert_eq!(permission.changes[1], moved);
    }

    #[test]
    fn the_title_of_a_script_goes_past_its_first_line() {
        let permission = command(
            "/bin/sh -c 'set -e\n\n  make'",
            Path::new("/shop"),
            Values::new(),
        );
        assert_eq!(permission.title, "Run: set -e ↵ make");
    }
}
