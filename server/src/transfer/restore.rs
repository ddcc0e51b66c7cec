//! Imports an archive. It reads the file twice: first to find any fault, and then to write.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::SeekFrom;

use ask_user_shared::{ApiError, ErrorCode};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures_util::future::try_join_all;
use sha2::{Digest, Sha256};
use tokio::fs::File;
use tokio::io::{AsyncBufReadExt, AsyncSeekExt, BufReader};

use super::Imported;
use super::archive::Line;
use super::errors::{bad_file, unreadable_upload};
use crate::core::Core;
use crate::core::records::Transfer;
use crate::store::{
    AskUserStore, Event, EventBody, NewEvent, Session, SessionId, SessionQuery, StoreResult,
    is_record_name,
};

/// Appends to different sessions run together, so that they can share a sync.
const MAX_CONCURRENT_APPENDS: usize = 8;

/// Events that are waiting to be appended, by session.
type Batch = Vec<(SessionId, Vec<Event>)>;

struct Reader<'a> {
    file: &'a mut BufReader<File>,
    line_number: usize,
    checksum: Sha256,
}

impl<'a> Reader<'a> {
    async fn new(file: &'a mut BufReader<File>, start: u64) -> Result<Self, ApiError> {
        file.seek(SeekFrom::Start(start))
            .await
            .map_err(unreadable_upload)?;
        Ok(Self {
            file,
            // The header was line 1.
            line_number: 1,
            checksum: Sha256::new(),
        })
    }

    /// The next log or record. Returns `None` at the end, if the checksum is right.
    async fn next(&mut self) -> Result<Option<Line>, ApiError> {
        let Some(text) = self.next_text().await? else {
            return Err(bad_file("The file is cut short"));
        };
        let line = serde_json::from_slice(&text).map_err(|error| {
            self.bad_line(format!(
                "it is damaged, or comes from a newer ask-user ({error})"
            ))
        })?;
        let Line::End { sha256 } = line else {
            self.checksum.update(&text);
            return Ok(Some(line));
        };
        if sha256 != hex::encode(self.checksum.finalize_reset()) {
            return Err(bad_file(
                "The file has changed since it was exported: its checksum is wrong",
            ));
        }
        if self.next_text().await?.is_some() {
            return Err(self.bad_line("it comes after the end"));
        }
        Ok(None)
    }

    /// The next line that is not blank, without its ending.
    async fn next_text(&mut self) -> Result<Option<Vec<u8>>, ApiError> {
        let mut text = Vec::new();
        while text.is_empty() {
            self.line_number += 1;
            let read = self.file.read_until(b'\n', &mut text).await;
            if read.map_err(unreadable_upload)? == 0 {
                return Ok(None);
            }
            text.truncate(text.trim_ascii_end().len());
        }
        Ok(Some(text))
    }

    fn bad_line(&self, fault: impl Display) -> ApiError {
        bad_file(format!("Line {} cannot be used: {fault}", self.line_number))
    }
}

/// `start` is where the line after the header begins.
pub(super) async fn restore(
    core: &Core,
    mut file: BufReader<File>,
    start: u64,
) -> Result<Imported, ApiError> {
    let store = &*core.store;
    check(store, Reader::new(&mut file, start).await?).await?;

    let mut reader = Reader::new(&mut file, start).await?;
    let mut imported = Imported::default();
    let was_empty = store.sessions(&SessionQuery::default()).await?.is_empty();
    let mut batch = Batch::new();
    while let Some(line) = reader.next().await? {
        match line {
            Line::Log { session_id, events } => {
                // A session's lines must be appended in order, so they never share a batch.
                let has_session = batch.iter().any(|(id, _)| *id == session_id);
                if has_session || batch.len() == MAX_CONCURRENT_APPENDS {
                    imported.events += flush(store, &mut batch).await?;
                }
                batch.push((session_id, events));
            }
            Line::Record { kind, key, base64 } => {
                // A record may belong to a session in the batch, which must be stored first.
                imported.events += flush(store, &mut batch).await?;
                if !is_wanted(core, &kind, &key, was_empty).await? {
                    continue;
                }
                let value = BASE64_STANDARD
                    .decode(base64)
                    .map_err(|_| reader.bad_line("it is not a valid record"))?;
                if store.insert_record(&kind, &key, value).await? {
                    imported.records += 1;
                }
            }
            Line::End { .. } => break,
        }
    }
    imported.events += flush(store, &mut batch).await?;
    Ok(imported)
}

/// Appends the batch's events and empties it. Returns how many events it appended.
async fn flush(store: &dyn AskUserStore, batch: &mut Batch) -> Result<usize, ApiError> {
    let appends = batch
        .drain(..)
        .map(|(session_id, events)| append_missing(store, session_id, events));
    let counts = try_join_all(appends).await?;
    Ok(counts.into_iter().sum())
}

/// Applies the kind's import rule. A kind that only a newer version knows is imported as it is.
async fn is_wanted(core: &Core, kind: &str, key: &str, was_empty: bool) -> StoreResult<bool> {
    let known = core
        .records
        .kinds()
        .iter()
        .find(|known| known.name() == kind);
    Ok(match known.map(|known| known.transfer()) {
        None | Some(Transfer::Always) => true,
        Some(Transfer::Never) => false,
        Some(Transfer::IntoEmptyStore) => was_empty,
        Some(Transfer::UnlessIn(other)) => core.store.record(other, key).await?.is_none(),
    })
}

/// Checks the whole archive against the rules and against the store, and writes nothing.
async fn check(store: &dyn AskUserStore, mut reader: Reader<'_>) -> Result<(), ApiError> {
    let mut sessions = HashMap::new();
    let mut phases = HashMap::new();
    while let Some(line) = reader.next().await? {
        match line {
            Line::Log { session_id, events } => {
                let session = sessions
                    .remove(&session_id)
                    .unwrap_or_else(|| Session::new(session_id.clone()));
                let offered = events.iter().cloned().map(NewEvent::from).collect();
                let admitted = session
                    .admit(offered, |id| phases.get(id).cloned())
                    .map_err(|refusal| reader.bad_line(refusal))?;
                if admitted.events != events {
                    return Err(reader.bad_line("its events are out of order"));
                }
                for event in missing(store, &session_id, events).await? {
                    if let EventBody::Asked(asked) = event.body
                        && store.question(&asked.question_id).await?.is_some()
                    {
                        return Err(
                            reader.bad_line("its question's id is already used in another session")
                        );
                    }
                }
                for (id, phase) in admitted.phases {
                    phases.insert(id, (session_id.clone(), phase));
                }
                sessions.insert(session_id, admitted.session);
            }
            Line::Record { kind, key, base64 }
                if is_record_name(&kind)
                    && is_record_name(&key)
                    && BASE64_STANDARD.decode(&base64).is_ok() => {}
            _ => return Err(reader.bad_line("it is not a valid record")),
        }
    }
    Ok(())
}

/// Those of `events` that the store lacks. Any that it has must be the same.
async fn missing(
    store: &dyn AskUserStore,
    session_id: &SessionId,
    mut events: Vec<Event>,
) -> Result<Vec<Event>, ApiError> {
    let after = events.first().map_or(0, |first| first.seq - 1);
    let stored = store.events(session_id, after, events.len()).await?;
    if !events.starts_with(&stored) {
        let name = session_id.as_str();
        return Err(bad_file(format!(
            "The store has a different session named {name:?}. Delete that one, or import into \
             an empty store"
        )));
    }
    Ok(events.split_off(stored.len()))
}

/// Returns how many events it appended.
async fn append_missing(
    store: &dyn AskUserStore,
    session_id: SessionId,
    events: Vec<Event>,
) -> Result<usize, ApiError> {
    // Earlier sessions may already be stored, so report any error as a partial import.
    let stopped = |_| {
        let name = session_id.as_str();
        let message = format!(
            "The import stopped at session {name:?}, because the store failed or that session \
             changed. Running it again goes on from there."
        );
        ApiError::new(ErrorCode::RuntimeUnavailable, message)
    };
    let events = missing(store, &session_id, events).await.map_err(stopped)?;
    let count = events.len();
    let events = events.into_iter().map(NewEvent::from).collect();
    let appended = store.append(&session_id, events).await;
    // The conversion logs the store's error.
    appended.map_err(ApiError::from).map_err(stopped)?;
    Ok(count)
}
