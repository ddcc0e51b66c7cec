//! Writes past questions straight into a journal, which is far quicker than asking them.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::Result;
use serde_json::Value;

/// The latest questions share the session `s0`. Each of the rest has its own, which costs the most
/// memory.
pub const IN_LONG_SESSION: usize = 2_000;
/// Only the oldest question has this word.
pub const OLDEST_WORD: &str = "zanzibar";

const QUESTION: &str = include_str!("../../../examples/deploy.json");
const INTERVAL: Duration = Duration::from_secs(30);

/// Answered and delivered questions, numbered from the oldest, whose last was asked just now.
pub struct History {
    pub data_folder: PathBuf,
    pub questions: usize,
    started_at: SystemTime,
}

impl History {
    pub fn create(data_folder: PathBuf, questions: usize) -> Result<Self> {
        fs::create_dir_all(&data_folder)?;
        let history = Self {
            data_folder,
            questions,
            started_at: SystemTime::now() - INTERVAL * questions as u32,
        };
        let header = "{\"format\":\"ask-user-journal\",\"version\":1}\n";
        fs::write(history.journal(), header)?;
        Ok(history)
    }

    pub fn journal(&self) -> PathBuf {
        self.data_folder.join("journal.jsonl")
    }

    pub fn asked_at(&self, number: usize) -> SystemTime {
        self.started_at + INTERVAL * number as u32
    }

    /// The id of a question's session, unless that is the long one.
    pub fn session_id(&self, number: usize) -> String {
        self.uuid(number, 1)
    }

    pub fn append(&self, numbers: Range<usize>) -> Result<()> {
        let mut out = BufWriter::new(File::options().append(true).open(self.journal())?);
        let example: Value = serde_json::from_str(QUESTION)?;
        let form = format!(
            r#""context":{},"schema":{}"#,
            example["context"], example["schema"]
        );
        for number in numbers {
            let (session, earlier_events) =
                match number.checked_sub(self.questions - IN_LONG_SESSION) {
                    Some(position) => ("s0".into(), 3 * position),
                    None => (self.session_id(number), 0),
                };
            let at = humantime::format_rfc3339_millis(self.asked_at(number));
            let id = self.uuid(number, 2);
            for (seq, event) in (earlier_events + 1..).zip(events(number, &form)) {
                let event = format!(r#"{{"seq":{seq},"at":"{at}","questionId":"{id}",{event}}}"#);
                let covered = format!(r#""sessionId":"{session}","events":[{event}]}}"#);
                let crc = crc32fast::hash(covered.as_bytes());
                writeln!(out, r#"{{"crc":"{crc:08x}",{covered}"#)?;
            }
        }
        Ok(out.into_inner()?.sync_all()?)
    }

    /// Like the server's own ids, it begins with the time.
    fn uuid(&self, number: usize, kind: u8) -> String {
        let since_epoch = self.asked_at(number).duration_since(UNIX_EPOCH);
        let millis = since_epoch.unwrap_or_default().as_millis();
        let high = millis >> 16;
        let low = millis & 0xffff;
        format!("{high:08x}-{low:04x}-7000-800{kind}-{number:012x}")
    }
}

/// The fields of a question's three events, as the server writes them.
fn events(number: usize, form: &str) -> [String; 3] {
    let release = match number {
        0 => OLDEST_WORD.into(),
        _ => number.to_string(),
    };
    let project = number % 20;
    [
        format!(
            r#""type":"question/asked","title":"Where should release {release} go?",{form},"answerToken":"{number:064x}","ownerPrincipalId":"anonymous","fingerprint":"{number:064x}","agent":"Deployer","workspace":"/home/dana/work/project-{project}""#
        ),
        r#""type":"question/settled","outcome":{"status":"answered","values":{"env":"staging","announce":false}},"by":"operator","via":"pane""#.into(),
        format!(r#""type":"question/delivered","callId":"{number:032x}""#),
    ]
}
