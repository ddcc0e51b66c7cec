//! Writes the TypeScript plugin's `ask-user.json`.

use ask_user_shared::{Outcome, Values};
use serde_json::{Value, json};
use tokio::io::{AsyncWrite, AsyncWriteExt};

use crate::store::{AskUserStore, Question, QuestionQuery, StoreError, StoreResult};

pub(super) async fn write(
    store: &dyn AskUserStore,
    mut out: impl AsyncWrite + Unpin,
) -> StoreResult<()> {
    let mut file =
        json!({"questions": {}, "pendingBySession": {}, "answers": {}, "transcriptsBySession": {}});
    let mut query = QuestionQuery::default();
    loop {
        let page = store.questions(&query).await?;
        page.iter().for_each(|question| add(&mut file, question));
        if !query.advance_past(&page) {
            break;
        }
    }
    out.write_all(format!("{file:#}\n").as_bytes())
        .await
        .map_err(StoreError::unavailable)
}

fn add(file: &mut Value, question: &Question) {
    let (id, session, asked) = (
        question.id().as_str(),
        question.session_id.as_str(),
        &question.asked,
    );
    let state = |status: Value, updated_at| {
        let own = json!({
            "questionId": id, "sessionId": session, "status": status, "title": asked.form.title, "context": asked.form.context,
            "schema": asked.form.schema, "answerToken": asked.answer_token, "ownerPrincipalId": asked.owner_principal_id,
            "createdAt": question.created_at, "updatedAt": updated_at,
        });
        let own = own
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, value)| !value.is_null());
        json!(
            asked
                .imported
                .iter()
                .chain(own)
                .map(|(key, value)| (key.clone(), value.clone()))
                .collect::<Values>()
        )
    };
    let (asked_at, ended_at) = (
        question.created_at,
        question
            .settlement
            .as_ref()
            .map_or(question.created_at, |ending| ending.at),
    );
    file["questions"][id] = state(json!(question.status()), ended_at);

    let mut transcript = vec![
        json!({"type": "created", "question": state(json!("ready"), asked_at), "at": asked_at}),
        json!({"type": "ready", "questionId": id, "sessionId": session, "schema": asked.form.schema, "at": asked_at}),
    ];
    match question.outcome() {
        None => file["pendingBySession"][session] = id.into(),
        Some(Outcome::Answered(_)) => {
            file["answers"][id] = json!(question.answer());
            transcript
                .push(json!({"type": "answered", "answer": file["answers"][id], "at": ended_at}));
        }
        Some(Outcome::Cancelled { reason, .. }) => {
            transcript.push(json!({"type": "cancelled", "questionId": id, "sessionId": session, "reason": reason, "at": ended_at}));
        }
        Some(_) => transcript.push(
            json!({"type": "abandoned", "questionId": id, "sessionId": session, "at": ended_at}),
        ),
    }
    match &mut file["transcriptsBySession"][session] {
        Value::Array(earlier) => earlier.extend(transcript),
        none => *none = transcript.into(),
    }
}
