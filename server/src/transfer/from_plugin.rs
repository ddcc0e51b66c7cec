//! Reads the TypeScript plugin's `ask-user.json`.

use std::collections::BTreeMap;
use std::path::Path;

use ask_user_shared::{ApiError, Asked, CancelReason, Form, Outcome, Reply, Values};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Imported, bad_file};
use crate::core::Core;
use crate::core::records::{Kind, Lifetime};
use crate::store::{
    AskUserStore, EventBody, NewEvent, QuestionId, Refusal, SessionId, Status, StoreError,
    Timestamp,
};
use crate::util::{json_text, private_fs, secret};

/// A store wraps what it is given, and must still be able to read it back.
const DEEPEST: usize = 64;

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

/// Imports the workspace's file, if it has one that was never imported. The error is for whoever starts the server.
pub(crate) async fn import_plugin_file_once(core: &Core, workspace: &Path) -> Result<(), String> {
    let workspace = workspace
        .canonicalize()
        .unwrap_or_else(|_| workspace.into());
    let path = workspace.join(".boring").join("ask-user.json");
    let import = async {
        let by_place = secret::hash(path.as_os_str().as_encoded_bytes());
        if !path.exists() || core.records.get(&PLUGIN_IMPORT, &by_place).await?.is_some() {
            return Ok(());
        }
        let bytes = private_fs::if_present(tokio::fs::read(&path).await)
            .map_err(bad_file)?
            .unwrap_or_default();
        // Known by its content too, so that moving the workspace does not bring pruned questions back.
        let by_content = secret::hash(&bytes);
        if !bytes.trim_ascii().is_empty()
            && core
                .records
                .get(&PLUGIN_IMPORT, &by_content)
                .await?
                .is_none()
        {
            let json = json_text::parse(&bytes).map_err(|fault| bad_file(format!("It {fault}")))?;
            let imported = import(&*core.store, json, Some(&workspace.to_string_lossy())).await?;
            tracing::info!(
                "imported {} events from {}",
                imported.events,
                path.display()
            );
        }
        for key in [by_content, by_place] {
            core.records.put(&PLUGIN_IMPORT, &key, ()).await?;
        }
        Ok::<_, ApiError>(())
    };
    import.await.map_err(|error| {
        format!(
            "cannot import the TypeScript plugin's {}. {error} Mend the file or move it away",
            path.display()
        )
    })
}

/// Skips the questions that the store has, so that it can go on after a crash.
pub(super) async fn import(
    store: &dyn AskUserStore,
    json: Value,
    workspace: Option<&str>,
) -> Result<Imported, ApiError> {
    if depth(&json) > DEEPEST {
        return Err(bad_file(format!(
            "It nests more than {DEEPEST} levels deep"
        )));
    }
    let mut file: PluginFile = serde_path_to_error::deserialize(json).map_err(|error| {
        bad_file(format!(
            "It is no export of ask-user's, and not in the TypeScript plugin's layout: {error}"
        ))
    })?;
    let mut questions: Vec<PluginQuestion> =
        std::mem::take(&mut file.questions).into_values().collect();
    let is_open = |question: &PluginQuestion| {
        question.status == Status::Ready && !file.answers.contains_key(&question.question_id)
    };
    // Nothing can be asked while a question is pending, so in each session that one comes last.
    questions.sort_by_key(|question| (is_open(question), question.created_at));
    let last: BTreeMap<SessionId, QuestionId> = questions
        .iter()
        .map(|question| (question.session_id.clone(), question.question_id.clone()))
        .collect();

    let mut logs: BTreeMap<SessionId, Vec<NewEvent>> = BTreeMap::new();
    for question in questions {
        if store.question(&question.question_id).await?.is_none() {
            let is_pending =
                is_open(&question) && last.get(&question.session_id) == Some(&question.question_id);
            logs.entry(question.session_id.clone())
                .or_default()
                .extend(file.events(question, is_pending, workspace)?);
        }
    }
    for id in logs.keys() {
        if store
            .session(id)
            .await?
            .is_some_and(|session| session.pending.is_some() || session.party.agent.is_some())
            && !is_there(store, &logs[id]).await?
        {
            return Err(bad_file(format!(
                "The store's own session {:?} has a pending question, or is a named agent's",
                id.as_str()
            )));
        }
    }
    let mut imported = Imported::default();
    for (id, events) in logs {
        // An append for each question, since the file store reads a whole one to get at any part of it.
        for events in
            events.chunk_by(|left, right| left.body.question_id() == right.body.question_id())
        {
            match store.append(&id, events.to_vec()).await {
                // Another node is importing the same file.
                Err(StoreError::Refused(Refusal::DuplicateQuestion)) => {}
                appended => appended.map(|()| imported.events += events.len())?,
            }
        }
    }
    Ok(imported)
}

fn depth(json: &Value) -> usize {
    let inside = json.as_array().into_iter().flatten().chain(
        json.as_object()
            .into_iter()
            .flat_map(serde_json::Map::values),
    );
    inside.map(depth).max().map_or(0, |deepest| deepest + 1)
}

/// Whether another node has imported these events meanwhile.
async fn is_there(store: &dyn AskUserStore, events: &[NewEvent]) -> Result<bool, ApiError> {
    let Some(id) = events.first().and_then(|event| event.body.question_id()) else {
        return Ok(true);
    };
    Ok(store.question(id).await?.is_some())
}

impl PluginFile {
    fn events(
        &self,
        question: PluginQuestion,
        is_pending: bool,
        workspace: Option<&str>,
    ) -> Result<Vec<NewEvent>, ApiError> {
        let (id, ending) = (
            question.question_id.clone(),
            (!is_pending).then(|| self.ending(&question)),
        );
        let schema = question
            .schema
            .unwrap_or_else(|| json!({"wireVersion": 1, "fields": []}));
        let form = json!({"title": question.title.as_deref().unwrap_or("Question"), "context": question.context, "schema": schema});
        let form: Form = serde_json::from_value(form).map_err(|error| {
            bad_file(format!("The form of question {id} cannot be read: {error}"))
        })?;
        let token = question
            .answer_token
            .filter(|token| !token.is_empty())
            .map_or_else(secret::generate, Ok)?;

        let mut asked = Asked::new(id.clone(), form, token, format!("imported {id}"));
        asked.owner_principal_id = question
            .owner_principal_id
            .unwrap_or(asked.owner_principal_id);
        (asked.asker.workspace, asked.imported) = (workspace.map(String::from), question.rest);
        if let Some((
            Outcome::Cancelled {
                reason: CancelReason::Timeout,
                ..
            },
            at,
        )) = &ending
        {
            asked.expires_at = Some(*at);
        }
        let mut events = vec![NewEvent::new(
            question.created_at,
            EventBody::Asked(Box::new(asked)),
        )];
        if let Some((outcome, at)) = ending {
            events.extend(
                [
                    EventBody::settled(id.clone(), outcome),
                    EventBody::delivered(id),
                ]
                .map(|body| NewEvent::new(at, body)),
            );
        }
        Ok(events)
    }

    /// Without its answer a question is never taken for answered.
    fn ending(&self, question: &PluginQuestion) -> (Outcome, Timestamp) {
        match (question.status, self.answers.get(&question.question_id)) {
            (Status::Answered | Status::Ready, Some(answer)) => {
                (Outcome::Answered(answer.reply.clone()), answer.submitted_at)
            }
            (Status::Cancelled, _) => {
                let mut entries = self
                    .transcripts_by_session
                    .get(question.session_id.as_str())
                    .into_iter()
                    .flatten();
                let entry = entries.find(|entry| {
                    entry["type"] == "cancelled"
                        && entry["questionId"] == question.question_id.as_str()
                });
                let reason =
                    entry.and_then(|entry| CancelReason::deserialize(&entry["reason"]).ok());
                (
                    Outcome::cancelled(reason.unwrap_or(CancelReason::Aborted), None),
                    question.updated_at,
                )
            }
            _ => (Outcome::Abandoned, question.updated_at),
        }
    }
}
