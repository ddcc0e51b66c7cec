//! Defines the archive format, and writes it.
//!
//! An archive is JSON lines: a header, the logs by session, the records by kind and key, and a
//! checksum. Equal data gives equal bytes, whatever the store.

use ask_user_shared::ApiError;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::io::{AsyncWrite, AsyncWriteExt, BufWriter};

use super::errors::{ExportError, bad_file};
use crate::core::Core;
use crate::core::records::Transfer;
use crate::store::{AskUserStore, Event, EventBody, Session, SessionId, SessionQuery};

const FORMAT: &str = "ask-user-export";
const VERSION: u64 = 1;
const EVENTS_PER_LINE: usize = 200;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Line {
    /// Consecutive events of one log. A line never ends between a question and its settlement, so
    /// an import never shows an old question as pending.
    #[serde(rename_all = "camelCase")]
    Log {
        session_id: SessionId,
        events: Vec<Event>,
    },
    Record {
        kind: String,
        key: String,
        base64: String,
    },
    /// The checksum of the lines after the header, without their endings.
    End { sha256: String },
}

/// Whether `line` is an archive's header. The header of another version is an error.
pub(super) fn is_header(line: &[u8]) -> Result<bool, ApiError> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let header: Value = serde_json::from_slice(line).unwrap_or_default();
    if header["format"] != FORMAT {
        return Ok(false);
    }
    let version = &header["version"];
    if *version != VERSION {
        return Err(bad_file(format!(
            "It has format version {version}, but this ask-user reads only version {VERSION}. \
             Upgrade ask-user"
        )));
    }
    Ok(true)
}

struct Writer<W> {
    out: BufWriter<W>,
    checksum: Sha256,
}

/// Exports each session as it was at the start. The server stores a record before any event that
/// names it, so reading the records last misses none of those.
pub(super) async fn write(
    core: &Core,
    out: impl AsyncWrite + Unpin + Send,
) -> Result<(), ExportError> {
    let store = &*core.store;
    let mut writer = Writer {
        out: BufWriter::new(out),
        checksum: Sha256::new(),
    };
    writer
        .line(&json!({"format": FORMAT, "version": VERSION}))
        .await?;
    writer.checksum.reset();

    let mut sessions = store.sessions(&SessionQuery::all()).await?;
    sessions.sort_by(|left, right| left.session_id.cmp(&right.session_id));
    for session in sessions {
        writer.log(store, session).await?;
    }
    for kind in core.records.kinds() {
        if matches!(kind.transfer(), Transfer::Never) {
            continue;
        }
        let kind = kind.name();
        let mut keys = store.record_keys(kind).await?;
        keys.sort();
        for key in keys {
            let Some(value) = store.record(kind, &key).await? else {
                continue;
            };
            writer
                .line(&Line::Record {
                    kind: kind.into(),
                    key,
                    base64: BASE64_STANDARD.encode(value),
                })
                .await?;
        }
    }
    let sha256 = hex::encode(writer.checksum.finalize_reset());
    writer.line(&Line::End { sha256 }).await?;
    writer.out.flush().await?;
    Ok(())
}

impl<W: AsyncWrite + Unpin> Writer<W> {
    async fn line(&mut self, line: &(impl Serialize + Sync)) -> Result<(), ExportError> {
        let mut json = serde_json::to_vec(line)?;
        self.checksum.update(&json);
        json.push(b'\n');
        self.out.write_all(&json).await?;
        Ok(())
    }

    /// Writes the session's events up to its `last_seq`.
    async fn log(&mut self, store: &dyn AskUserStore, session: Session) -> Result<(), ExportError> {
        let mut seq = 0;
        let mut unwritten = Vec::new();
        let mut is_pending = false;
        while seq < session.last_seq {
            let limit = EVENTS_PER_LINE.min((session.last_seq - seq) as usize);
            let page = store.events(&session.session_id, seq, limit).await?;
            if page.is_empty() {
                // A session that was deleted before its first page is simply left out.
                if seq == 0 {
                    return Ok(());
                }
                return Err(ExportError::SessionDeleted);
            }
            for event in page {
                seq = event.seq;
                match event.body {
                    EventBody::Asked(_) => is_pending = true,
                    EventBody::Settled { .. } => is_pending = false,
                    _ => {}
                }
                unwritten.push(event);
                let is_line_full = unwritten.len() >= EVENTS_PER_LINE && !is_pending;
                if is_line_full || seq == session.last_seq {
                    let line = Line::Log {
                        session_id: session.session_id.clone(),
                        events: std::mem::take(&mut unwritten),
                    };
                    self.line(&line).await?;
                }
            }
        }
        Ok(())
    }
}
