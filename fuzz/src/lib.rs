//! The properties that the fuzz targets check. Each function panics if its property does not hold
//! for the input.

use std::fs;

use ask_user::shared::{
    Command, Form, FormInput, MessagesInput, Outcome, QuestionInput, Reply, ReviewInput,
    ReviewKind, check_answer,
};
use ask_user::store::{AskUserStore, FileAskUserStore, QuestionQuery, SessionQuery};
use serde_json::{Value, json};

/// A journal either opens, with everything in it readable and the same next time, or is refused
/// untouched.
pub fn journal(bytes: &[u8]) {
    // No fuzzer would guess a checksum, so a line that starts with `"` is given one.
    let add_checksum = |line: &[u8]| match line {
        [b'"', ..] => [
            format!(
                "{{\"crc\":\"{:08x}\",",
                crc32fast::hash(line.trim_ascii_end())
            )
            .as_bytes(),
            line,
        ]
        .concat(),
        _ => line.to_vec(),
    };
    let text: Vec<u8> = bytes
        .split_inclusive(|byte| *byte == b'\n')
        .flat_map(add_checksum)
        .collect();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("journal.jsonl");
    fs::write(&path, &text).unwrap();
    let Ok(store) = FileAskUserStore::open(folder.path()) else {
        return assert_eq!(fs::read(path).unwrap(), text);
    };

    let everything = async |store: FileAskUserStore| {
        let sessions = store.sessions(&SessionQuery::default()).await.unwrap();
        for session in &sessions {
            let events = store
                .events(&session.session_id, 0, usize::MAX)
                .await
                .unwrap();
            assert!(
                events
                    .iter()
                    .map(|event| event.seq)
                    .eq(1..=session.last_seq)
            );
        }
        (
            sessions,
            store.questions(&QuestionQuery::default()).await.unwrap(),
        )
    };
    tokio::runtime::Builder::new_current_thread()
        .build()
        .unwrap()
        .block_on(async {
            assert_eq!(
                everything(store).await,
                everything(FileAskUserStore::open(folder.path()).unwrap()).await
            );
        });
}

/// Every repaired input is valid, and can be stored.
pub fn repair(bytes: &[u8]) {
    let Ok(input) = serde_json::from_slice::<Value>(bytes) else {
        return;
    };
    for read in [FormInput::read_loose, FormInput::read_loose_questions] {
        match read(input.clone()) {
            Ok(repaired) => assert_sound(&repaired.input.form),
            Err(issues) => assert!(!issues.is_empty()),
        }
    }
    // The other readers only have to return without a panic.
    let _ = QuestionInput::read_loose(input.clone());
    let _ = MessagesInput::read_loose(input.clone());
    for kind in [ReviewKind::File, ReviewKind::Component, ReviewKind::Changes] {
        let _ = ReviewInput::read_loose(kind, input.clone());
    }
}

/// A form is either refused with a reason, or can be stored and read back.
pub fn form(bytes: &[u8]) {
    let Ok(input) = serde_json::from_slice::<Value>(bytes) else {
        return;
    };
    match FormInput::read(&input) {
        Ok(read) => assert_sound(&read.form),
        Err(issues) => assert!(!issues.is_empty()),
    }
}

/// An accepted answer stays as it is when it is checked again, or stored. The input is `{schema,
/// values}`.
pub fn answer(bytes: &[u8]) {
    let Ok(input) = serde_json::from_slice::<Value>(bytes) else {
        return;
    };
    let _ = Command::read(&json!({"kind": "questions.submit", "params": input}));
    let form = FormInput::read(&json!({"title": "T", "schema": input["schema"]}));
    let (Ok(read), Ok(reply)) = (form, serde_json::from_value::<Reply>(input)) else {
        return;
    };
    match check_answer(&read.form.schema, reply) {
        Ok(reply) => {
            assert_eq!(
                check_answer(&read.form.schema, reply.clone()).as_ref(),
                Ok(&reply)
            );
            let outcome = Outcome::Answered(reply);
            assert_eq!(
                outcome,
                serde_json::from_str(&serde_json::to_string(&outcome).unwrap()).unwrap()
            );
        }
        Err(issues) => assert!(!issues.is_empty()),
    }
}

/// Wrapping a pattern in a group does not change what it matches. The input is the pattern, a line
/// break and the text.
pub fn pattern(bytes: &[u8]) {
    let input = String::from_utf8_lossy(bytes);
    let (source, text) = input.split_once('\n').unwrap_or((&input, "a"));
    let accepts = |source: &str| {
        let field = json!({"type": "text", "name": "a", "label": "A", "pattern": source});
        let read = FormInput::read(
            &json!({"title": "T", "schema": {"wireVersion": 1, "fields": [field]}}),
        )
        .ok()?;
        Some(
            check_answer(
                &read.form.schema,
                serde_json::from_value(json!({"values": {"a": text}})).unwrap(),
            )
            .is_ok(),
        )
    };
    // The group can take the pattern over a limit, and then there is nothing to compare.
    if let (Some(plain), Some(grouped)) = (accepts(source), accepts(&format!("(?:{source})"))) {
        assert_eq!(plain, grouped);
    }
}

/// Checks that `form` is read back as it was stored, and is valid without any repair.
fn assert_sound(form: &Form) {
    let stored = serde_json::to_string(form).unwrap();
    assert_eq!(*form, serde_json::from_str(&stored).unwrap());
    // A form that was made from a JSON Schema is only ever input as that schema.
    if form.schema.source.is_some() {
        return;
    }
    assert_eq!(
        FormInput::read(&serde_json::from_str(&stored).unwrap())
            .map(|again| again.form)
            .as_ref(),
        Ok(form)
    );
}

#[cfg(test)]
mod tests;
