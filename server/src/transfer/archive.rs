//! The archive: a header, the logs by session, the records by kind and key, and a checksum of all that. Equal data
//! gives equal bytes, whatever the store.

use ask_user_shared::ApiError;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::io::{AsyncWrite, AsyncWriteExt, BufWriter};

use super::bad_file;
use crate::core::Core;
use crate::core::records::Transfer;
use crate::store::{
    AskUserStore, Event, EventBody, Session, SessionId, SessionQuery, StoreError, StoreResult,
};

const FORMAT: &str = "ask-user-export";
const VERSION: u64 = 1;
const EVENTS_A_LINE: usize = 200;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Line {
    /// A stretch of one log. It never ends between a question and its settlement, so an import never shows an old
    /// question as pending.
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
    /// Covers the lines after the header, without their endings.
    End { sha256: String },
}

/// Refuses the header of a newer version.
pub(super) fn is_header(line: &[u8]) -> Result<bool, ApiError> {
    let header: Value =
        serde_json::from_slice(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line))
            .unwrap_or_default();
    match (header["format"] == FORMAT, &header["version"]) {
        (true, version) if *version != VERSION => Err(bad_file(format!(
            "It has format version {version}, but this ask-user reads only version {VERSION}. Upgrade ask-user"
        ))),
        (is_header, _) => Ok(is_header),
    }
}

struct Writer<W> {
    out: BufWriter<W>,
    sum: Sha256,
}

/// Each session is as it was at the start. Records are written before the events that name them, so none is missing.
pub(super) async fn write(core: &Core, out: impl AsyncWrite + Unpin + Send) -> StoreResult<()> {
    let store = &*core.store;
    let mut writer = Writer {
        out: BufWriter::new(out),
        sum: Sha256::new(),
    };
    writer
        .line(&json!({"format": FORMAT, "version": VERSION}))
        .await?;
    writer.sum.reset();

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
    let sha256 = hex::encode(writer.sum.finalize_reset());
    writer.line(&Line::End { sha256 }).await?;
    writer.out.flush().await.map_err(StoreError::unavailable)
}

impl<W: AsyncWrite + Unpin> Writer<W> {
    async fn line(&mut self, line: &(impl Serialize + Sync)) -> StoreResult<()> {
        let mut json = serde_json::to_vec(line).map_err(StoreError::unavailable)?;
        self.sum.update(&json);
        json.push(b'\n');
        self.out
            .write_all(&json)
            .await
            .map_err(StoreError::unavailable)
    }

    async fn log(
        &mut self,
        store: &dyn AskUserStore,
        Session {
            session_id,
            last_seq,
            ..
        }: Session,
    ) -> StoreResult<()> {
        let (mut seq, mut stretch, mut is_pending) = (0, Vec::new(), false);
        while seq < last_seq {
            let page = store
                .events(
                    &session_id,
                    seq,
                    EVENTS_A_LINE.min((last_seq - seq) as usize),
                )
                .await?;
            match (page.is_empty(), seq) {
                (true, 0) => break,
                (true, _) => {
                    return Err(StoreError::unavailable(
                        "a session was deleted while it was being exported",
                    ));
                }
                _ => {}
            }
            for event in page {
                seq = event.seq;
                is_pending = matches!(event.body, EventBody::Asked(_))
                    || (is_pending && !matches!(event.body, EventBody::Settled { .. }));
                stretch.push(event);
                if seq == last_seq || (stretch.len() >= EVENTS_A_LINE && !is_pending) {
                    self.line(&Line::Log {
                        session_id: session_id.clone(),
                        events: std::mem::take(&mut stretch),
                    })
                    .await?;
                }
            }
        }
        Ok(())
    }
}
