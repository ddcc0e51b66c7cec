//! Writes the TypeScript plugin's `ask-user.json`.

use ask_user_shared::{Outcome, Status, Timestamp};
use serde_json::{Value, json};
use tokio::io::{AsyncWrite, AsyncWriteExt};

use super::errors::ExportError;
use crate::store::{AskUserStore, Question, QuestionQuery};

pub(super) async fn write(
    store: &dyn AskUserStore,
    mut out: impl AsyncWrite + Unpin,
) -> Result<(), ExportError> {
    let mut file = json!({
        "questions": {},
        "pendingBySession": {},
        "answers": {},
        "transcriptsBySession": {},
    });
    let mut query = QuestionQuery::default();
    loop {
        let page = store.questions(&query).await?;
        for question in &page {
            add_question(&mut file, question)?;
        }
        if !query.advance_past(&page) {
            break;
        }
    }
    out.write_all(format!("{file:#}\n").as_bytes()).await?;
    Ok(())
}

fn add_question(file: &mut Value, question: &Question) -> Result<(), ExportError> {
    let id = question.id().as_str();
    let session = question.session_id.as_str();
    let asked_at = question.created_at;
    let settlement = question.settlement.as_ref();
    let updated_at = settlement.map_or(asked_at, |settlement| settlement.at);
    file["questions"][id] = question_json(question, question.status(), updated_at);

    let mut transcript = vec![
        json!({
            "type": "created",
            "question": question_json(question, Status::Ready, asked_at),
            "at": asked_at,
        }),
        json!({
            "type": "ready",
            "questionId": id,
            "sessionId": session,
            "schema": question.asked.form.schema,
            "at": asked_at,
        }),
    ];
    match question.outcome() {
        None => file["pendingBySession"][session] = id.into(),
        Some(Outcome::Answered(_)) => {
            let answer = json!(question.answer());
            transcript.push(json!({"type": "answered", "answer": answer, "at": updated_at}));
            file["answers"][id] = answer;
        }
        Some(Outcome::Cancelled { reason, .. }) => transcript.push(json!({
            "type": "cancelled",
            "questionId": id,
            "sessionId": session,
            "reason": reason,
            "at": updated_at,
        })),
        Some(Outcome::Abandoned) => transcript.push(json!({
            "type": "abandoned",
            "questionId": id,
            "sessionId": session,
            "at": updated_at,
        })),
        Some(_) => return Err(ExportError::UnknownOutcome(question.id().clone())),
    }
    match &mut file["transcriptsBySession"][session] {
        Value::Array(earlier) => earlier.extend(transcript),
        missing => *missing = transcript.into(),
    }
    Ok(())
}

/// The question as the plugin keeps it, with any fields that only the plugin knows.
fn question_json(question: &Question, status: Status, updated_at: Timestamp) -> Value {
    let asked = &question.asked;
    let fields = [
        ("questionId", json!(question.id())),
        ("sessionId", json!(question.session_id)),
        ("status", json!(status)),
        ("title", json!(asked.form.title)),
        ("context", json!(asked.form.context)),
        ("schema", json!(asked.form.schema)),
        ("answerToken", json!(asked.answer_token)),
        ("ownerPrincipalId", json!(asked.owner_principal_id)),
        ("createdAt", json!(question.created_at)),
        ("updatedAt", json!(updated_at)),
    ];
    let mut object = asked.imported.clone();
    for (name, value) in fields {
        if !value.is_null() {
            object.insert(name.into(), value);
        }
    }
    json!(object)
}
