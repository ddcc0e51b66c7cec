//! Reads the TypeScript plugin's `ask-user.json`.

use std::collections::BTreeMap;
use std::path::Path;

use ask_user_shared::{ApiError, Asked, CancelReason, Form, Outcome, Reply, Values};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Imported;
use super::errors::bad_file;
use crate::core::Core;
use crate::core::records::{Kind, Lifetime};
use crate::store::{
    AskUserStore, EventBody, NewEvent, QuestionId, Refusal, SessionId, Status, StoreError,
    Timestamp,
};
use crate::util::{json_text, private_fs, secret};

/// A store nests imported JSON inside its own, and must stay within the parser's limit on depth.
const MAX_JSON_DEPTH: usize = 64;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PluginFile {
    questions: BTreeMap<String, PluginQuestion>,
    #[serde(default)]
    answers: BTreeMap<QuestionId, PluginAnswer>,
    #[serde(default)]
    transcripts_by_session: BTreeMap<String, Vec<Value>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PluginQuestion {
    question_id: QuestionId,
    session_id: SessionId,
    status: Status,
    title: Option<String>,
    context: Option<String>,
    schema: Option<Value>,
    answer_token: Option<String>,
    owner_principal_id: Option<String>,
    created_at: Timestamp,
    updated_at: Timestamp,
    /// The fields that have no meaning here. They are kept for an export.
    #[serde(flatten)]
    rest: Values,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PluginAnswer {
    #[serde(flatten)]
    reply: Reply,
    submitted_at: Timestamp,
}

/// Marks a file as imported, by the hash of its path or of its content.
pub(super) const PLUGIN_IMPORT: Kind<()> = Kind::new("plugin-import", Lifetime::UntilRemoved);

/// Imports the workspace's file, if it has one that was never imported. The error is for whoever
/// starts the server.
pub(crate) async fn import_plugin_file_once(core: &Core, workspace: &Path) -> Result<(), String> {
    let workspace = dunce::canonicalize(workspace).unwrap_or_else(|_| workspace.into());
    let path = workspace.join(".boring").join("ask-user.json");
    let result = import_unless_marked(core, &path, &workspace).await;
    result.map_err(|error| {
        format!(
            "cannot import the TypeScript plugin's {}. {error} Mend the file or move it away",
            path.display()
        )
    })
}

async fn import_unless_marked(core: &Core, path: &Path, workspace: &Path) -> Result<(), ApiError> {
    let records = &core.records;
    let by_path = secret::hash(path.as_os_str().as_encoded_bytes());
    if !path.exists() || records.get(&PLUGIN_IMPORT, &by_path).await?.is_some() {
        return Ok(());
    }
    let bytes = private_fs::if_present(tokio::fs::read(path).await)
        .map_err(bad_file)?
        .unwrap_or_default();
    // The mark by content keeps a moved workspace from bringing pruned questions back.
    let by_content = secret::hash(&bytes);
    let is_blank = bytes.trim_ascii().is_empty();
    if !is_blank && records.get(&PLUGIN_IMPORT, &by_content).await?.is_none() {
        let json = json_text::parse(&bytes).map_err(|fault| bad_file(format!("It {fault}")))?;
        let imported = import(&*core.store, json, Some(&workspace.to_string_lossy())).await?;
        let count = imported.events;
        tracing::info!("imported {count} events from {}", path.display());
    }
    for key in [by_content, by_path] {
        records.put(&PLUGIN_IMPORT, &key, ()).await?;
    }
    Ok(())
}

/// Skips the questions that the store has, so that it can go on after a crash.
pub(super) async fn import(
    store: &dyn AskUserStore,
    json: Value,
    workspace: Option<&str>,
) -> Result<Imported, ApiError> {
    if depth(&json) > MAX_JSON_DEPTH {
        return Err(bad_file(format!(
            "It nests more than {MAX_JSON_DEPTH} levels deep"
        )));
    }
    let mut file: PluginFile = serde_path_to_error::deserialize(json).map_err(|error| {
        bad_file(format!(
            "It is no export of ask-user's, and not in the TypeScript plugin's layout: {error}"
        ))
    })?;
    let questions = std::mem::take(&mut file.questions).into_values().collect();
    let logs = missing_logs(store, &file, questions, workspace).await?;
    for (id, events) in &logs {
        if let Some(session) = store.session(id).await?
            && (session.pending.is_some() || session.party.agent.is_some())
            && !was_imported_meanwhile(store, events).await?
        {
            return Err(bad_file(format!(
                "The store's own session {:?} has a pending question, or is a named agent's",
                id.as_str()
            )));
        }
    }

    let mut imported = Imported::default();
    for (id, events) in logs {
        // One append for each question, since the file store reads a whole append at a time.
        let by_question =
            events.chunk_by(|left, right| left.body.question_id() == right.body.question_id());
        for events in by_question {
            match store.append(&id, events.to_vec()).await {
                Ok(()) => imported.events += events.len(),
                // Another node is importing the same file.
                Err(StoreError::Refused(Refusal::DuplicateQuestion)) => {}
                Err(error) => return Err(error.into()),
            }
        }
    }
    Ok(imported)
}

/// The events of those `questions` that the store lacks, by session.
async fn missing_logs(
    store: &dyn AskUserStore,
    file: &PluginFile,
    mut questions: Vec<PluginQuestion>,
    workspace: Option<&str>,
) -> Result<BTreeMap<SessionId, Vec<NewEvent>>, ApiError> {
    // Nothing can be asked while a question is pending, so in each session that one comes last.
    questions.sort_by_key(|question| (file.is_open(question), question.created_at));
    let last_of_session: BTreeMap<SessionId, QuestionId> = questions
        .iter()
        .map(|question| (question.session_id.clone(), question.question_id.clone()))
        .collect();

    let mut logs: BTreeMap<SessionId, Vec<NewEvent>> = BTreeMap::new();
    for question in questions {
        if store.question(&question.question_id).await?.is_some() {
            continue;
        }
        let is_last = last_of_session.get(&question.session_id) == Some(&question.question_id);
        let is_pending = is_last && file.is_open(&question);
        let log = logs.entry(question.session_id.clone()).or_default();
        log.extend(file.events(question, is_pending, workspace)?);
    }
    Ok(logs)
}

/// How deeply arrays and objects are nested. An empty one counts for nothing.
fn depth(json: &Value) -> usize {
    let deepest = match json {
        Value::Array(items) => items.iter().map(depth).max(),
        Value::Object(fields) => fields.values().map(depth).max(),
        _ => None,
    };
    deepest.map_or(0, |deepest| deepest + 1)
}

/// Whether another node has imported these events since this one looked.
async fn was_imported_meanwhile(
    store: &dyn AskUserStore,
    events: &[NewEvent],
) -> Result<bool, ApiError> {
    let Some(id) = events.first().and_then(|event| event.body.question_id()) else {
        return Ok(true);
    };
    Ok(store.question(id).await?.is_some())
}

impl PluginFile {
    fn is_open(&self, question: &PluginQuestion) -> bool {
        question.status == Status::Ready && !self.answers.contains_key(&question.question_id)
    }

    /// The question's events. One that has ended is also marked as delivered.
    fn events(
        &self,
        question: PluginQuestion,
        is_pending: bool,
        workspace: Option<&str>,
    ) -> Result<Vec<NewEvent>, ApiError> {
        let id = question.question_id.clone();
        let created_at = question.created_at;
        let (outcome, ended_at) = self.outcome(&question)?;
        let mut asked = Box::new(question.into_asked(workspace)?);
        if is_pending {
            return Ok(vec![NewEvent::new(created_at, EventBody::Asked(asked))]);
        }
        if let Outcome::Cancelled { reason, .. } = &outcome
            && *reason == CancelReason::Timeout
        {
            // The rules allow a timeout only from a question's deadline on.
            asked.expires_at = Some(ended_at);
        }
        Ok(vec![
            NewEvent::new(created_at, EventBody::Asked(asked)),
            NewEvent::new(ended_at, EventBody::settled(id.clone(), outcome)),
            NewEvent::new(ended_at, EventBody::delivered(id)),
        ])
    }

    /// How and when the question ended, supposing that it did.
    fn outcome(&self, question: &PluginQuestion) -> Result<(Outcome, Timestamp), ApiError> {
        let id = &question.question_id;
        match (question.status, self.answers.get(id)) {
            (Status::Answered | Status::Ready, Some(answer)) => {
                Ok((Outcome::Answered(answer.reply.clone()), answer.submitted_at))
            }
            // Without its answer, a question is never taken for answered.
            (Status::Answered | Status::Ready, None) | (Status::Abandoned, _) => {
                Ok((Outcome::Abandoned, question.updated_at))
            }
            (Status::Cancelled, _) => {
                let reason = self
                    .cancel_reason(question)
                    .unwrap_or(CancelReason::Aborted);
                Ok((Outcome::cancelled(reason, None), question.updated_at))
            }
            _ => Err(bad_file(format!(
                "Question {id} has a status that the TypeScript plugin does not use"
            ))),
        }
    }

    /// The plugin keeps the reason only in the session's transcript.
    fn cancel_reason(&self, question: &PluginQuestion) -> Option<CancelReason> {
        let session = question.session_id.as_str();
        let transcript = self.transcripts_by_session.get(session)?;
        let entry = transcript.iter().find(|entry| {
            entry["type"] == "cancelled" && entry["questionId"] == question.question_id.as_str()
        })?;
        CancelReason::deserialize(&entry["reason"]).ok()
    }
}

impl PluginQuestion {
    fn into_asked(self, workspace: Option<&str>) -> Result<Asked, ApiError> {
        let id = self.question_id;
        let no_fields = || json!({"wireVersion": 1, "fields": []});
        let form = json!({
            "title": self.title.as_deref().unwrap_or("Question"),
            "context": self.context,
            "schema": self.schema.unwrap_or_else(no_fields),
        });
        let form: Form = serde_json::from_value(form).map_err(|error| {
            bad_file(format!("The form of question {id} cannot be read: {error}"))
        })?;
        let answer_token = match self.answer_token {
            Some(token) if !token.is_empty() => token,
            _ => secret::generate()?,
        };
        let fingerprint = format!("imported {id}");
        let mut asked = Asked::new(id, form, answer_token, fingerprint);
        if let Some(owner) = self.owner_principal_id {
            asked.owner_principal_id = owner;
        }
        asked.asker.workspace = workspace.map(String::from);
        asked.imported = self.rest;
        Ok(asked)
    }
}
