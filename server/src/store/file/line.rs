//! The lines of `journal.jsonl`: a header, then one checksummed record for each append.

use serde::{Deserialize, Serialize};

use crate::store::{Event, SessionId};

pub(super) const VERSION: u64 = 1;
const FORMAT: &str = "ask-user-journal";

/// The length of `{"crc":"01234567",`. The checksum covers the rest, up to the line break.
const PREFIX_BYTES: usize = 18;

/// One append. Its events share a line, so a crash keeps all of them or none.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Record<Events = Vec<Event>> {
    pub session_id: SessionId,
    pub events: Events,
}

#[derive(Debug)]
pub(super) enum BadLine {
    /// The bytes are not those that were written.
    Damaged,
    /// The bytes are as written, but this version cannot make sense of them.
    Unknown(serde_json::Error),
}

pub(super) fn header() -> String {
    format!("{{\"format\":\"{FORMAT}\",\"version\":{VERSION}}}\n")
}

/// The format version that a header line names.
pub(super) fn read_header(line: &[u8]) -> Option<u64> {
    let header: serde_json::Value = serde_json::from_slice(line).ok()?;
    if header["format"] != FORMAT {
        return None;
    }
    header["version"].as_u64()
}

pub(super) fn encode(session_id: &SessionId, events: &[Event]) -> serde_json::Result<Vec<u8>> {
    let json = serde_json::to_vec(&Record {
        session_id: session_id.clone(),
        events,
    })?;
    // The prefix brings its own opening brace.
    let covered = &json[1..];
    Ok([prefix(covered).as_bytes(), covered, b"\n"].concat())
}

fn is_intact(line: &[u8]) -> bool {
    let parts = line.trim_ascii_end().split_at_checked(PREFIX_BYTES);
    parts.is_some_and(|(found, covered)| found == prefix(covered).as_bytes())
}

pub(super) fn decode(line: &[u8]) -> Result<Record, BadLine> {
    if is_intact(line) {
        serde_json::from_slice(line.trim_ascii_end()).map_err(BadLine::Unknown)
    } else {
        Err(BadLine::Damaged)
    }
}

/// The sessions that some lines name, even if they are damaged. An agent's data can add false ones.
pub(super) fn session_ids(text: &[u8]) -> impl Iterator<Item = SessionId> {
    const KEY: &[u8] = b"\"sessionId\":";
    memchr::memmem::find_iter(text, KEY).filter_map(|position| {
        let mut value = serde_json::Deserializer::from_slice(&text[position + KEY.len()..]);
        SessionId::deserialize(&mut value).ok()
    })
}

fn prefix(covered: &[u8]) -> String {
    format!("{{\"crc\":\"{:08x}\",", crc32fast::hash(covered))
}
