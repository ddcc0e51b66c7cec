//! Reads an archive into a store: once to find any fault, and then to write.

use std::collections::HashMap;
use std::io::SeekFrom;

use ask_user_shared::ApiError;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures_util::future::try_join_all;
use sha2::{Digest, Sha256};
use tokio::fs::File;
use tokio::io::{AsyncBufReadExt, AsyncSeekExt, BufReader};

use super::archive::Line;
use super::{Imported, bad_file};
use crate::core::Core;
use crate::core::records::Transfer;
use crate::store::{
    AskUserStore, Event, EventBody, NewEvent, Session, SessionId, SessionQuery, StoreError,
    is_record_name,
};

/// Appends in flight at once, so that many share a sync.
const AT_ONCE: usize = 8;

struct Reader<'a> {
    file: &'a mut BufReader<File>,
    number: usize,
    sum: Sha256,
}

impl<'a> Reader<'a> {
    async fn new(file: &'a mut BufReader<File>, start: u64) -> Result<Self, ApiError> {
        file.seek(SeekFrom::Start(start))
            .await
            .map_err(StoreError::unavailable)?;
        Ok(Self {
            file,
            number: 1,
            sum: Sha256::new(),
        })
    }

    /// `None` after the last line, if the checksum holds.
    async fn next(&mut self) -> Result<Option<Line>, ApiError> {
        let text = self
            .text()
            .await?
            .ok_or_else(|| bad_file("The file is cut short"))?;
        match serde_json::from_slice(&text).map_err(|error| {
            self.fault(format!(
                "it is damaged, or comes from a newer ask-user ({error})"
            ))
        })? {
            Line::End { sha256 } if sha256 != hex::encode(self.sum.finalize_reset()) => Err(
                bad_file("The file has changed since it was exported: its checksum is wrong"),
            ),
            Line::End { .. } if self.text().await?.is_some() => {
                Err(self.fault("it comes after the end"))
            }
            Line::End { .. } => Ok(None),
            line => {
                self.sum.update(&text);
                Ok(Some(line))
            }
        }
    }

    /// The next line that is not blank, without its ending.
    async fn text(&mut self) -> Result<Option<Vec<u8>>, ApiError> {
        let mut text = Vec::new();
        while text.is_empty() {
            self.number += 1;
            if self
                .file
                .read_until(b'\n', &mut text)
                .await
                .map_err(StoreError::unavailable)?
                == 0
            {
                return Ok(None);
            }
            text.truncate(text.trim_ascii_end().len());
        }
        Ok(Some(text))
    }

    fn fault(&self, fault: impl std::fmt::Display) -> ApiError {
        bad_file(format!("Line {} cannot be used: {fault}", self.number))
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

    let (mut reader, mut imported) = (Reader::new(&mut file, start).await?, Imported::default());
    let was_empty = store.sessions(&SessionQuery::default()).await?.is_empty();
    let mut batch: Vec<(SessionId, Vec<Event>)> = Vec::new();
    loop {
        let line = reader.next().await?;
        let is_independent = matches!(&line, Some(Line::Log { session_id, .. }) if batch.iter().all(|(other, _)| other != session_id));
        if !is_independent || batch.len() == AT_ONCE {
            let appends = batch
                .drain(..)
                .map(|(session_id, events)| append_missing(store, session_id, events));
            imported.events += try_join_all(appends).await?.into_iter().sum::<usize>();
        }
        match line {
            Some(Line::Log { session_id, events }) => batch.push((session_id, events)),
            Some(Line::Record { kind, key, .. })
                if !is_wanted(core, &kind, &key, was_empty).await? => {}
            Some(Line::Record { kind, key, base64 }) => {
                let value = BASE64_STANDARD
                    .decode(base64)
                    .map_err(StoreError::unavailable)?;
                imported.records += usize::from(store.insert_record(&kind, &key, value).await?);
            }
            _ => return Ok(imported),
        }
    }
}

/// Applies the kind's import rule. A kind that only a newer version knows is imported as it is.
async fn is_wanted(
    core: &Core,
    kind: &str,
    key: &str,
    was_empty: bool,
) -> Result<bool, StoreError> {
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

async fn check(store: &dyn AskUserStore, mut reader: Reader<'_>) -> Result<(), ApiError> {
    let (mut sessions, mut phases) = (HashMap::new(), HashMap::new());
    while let Some(line) = reader.next().await? {
        match line {
            Line::Log { session_id, events } => {
                let session = sessions
                    .remove(&session_id)
                    .unwrap_or_else(|| Session::new(session_id.clone()));
                let offered = events.iter().cloned().map(NewEvent::from).collect();
                let admitted = session
                    .admit(offered, |id| phases.get(id).cloned())
                    .map_err(|refusal| reader.fault(refusal))?;
                if admitted.events != events {
                    return Err(reader.fault("its events are out of order"));
                }
                for event in missing(store, &session_id, events).await? {
                    if let EventBody::Asked(asked) = event.body
                        && store.question(&asked.question_id).await?.is_some()
                    {
                        return Err(reader.fault("another session of the store has its question"));
                    }
                }
                phases.extend(
                    admitted
                        .phases
                        .into_iter()
                        .map(|(id, phase)| (id, (session_id.clone(), phase))),
                );
                sessions.insert(session_id, admitted.session);
            }
            Line::Record { kind, key, base64 }
                if is_record_name(&kind)
                    && is_record_name(&key)
                    && BASE64_STANDARD.decode(&base64).is_ok() => {}
            _ => return Err(reader.fault("it is not a valid record")),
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
    let stored = store
        .events(
            session_id,
            events.first().map_or(0, |first| first.seq - 1),
            events.len(),
        )
        .await?;
    if !events.starts_with(&stored) {
        let name = session_id.as_str();
        return Err(bad_file(format!(
            "The store has a different session named {name:?}. Delete that one, or import into an empty store"
        )));
    }
    Ok(events.split_off(stored.len()))
}

async fn append_missing(
    store: &dyn AskUserStore,
    session_id: SessionId,
    events: Vec<Event>,
) -> Result<usize, ApiError> {
    let stopped = |_| {
        let name = session_id.as_str();
        let message = format!(
            "The import stopped at session {name:?}, because the store failed or that session changed. Running it again goes on from there."
        );
        ApiError::new(ask_user_shared::ErrorCode::RuntimeUnavailable, message)
    };
    let events: Vec<NewEvent> = missing(store, &session_id, events)
        .await
        .map_err(stopped)?
        .into_iter()
        .map(NewEvent::from)
        .collect();
    let count = events.len();
    store
        .append(&session_id, events)
        .await
        .map_err(ApiError::from)
        .map_err(stopped)?;
    Ok(count)
}
