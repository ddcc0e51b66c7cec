//! `journal.search`: the searchable text of every question and message, and nothing else.
//!
//! It is a sixth of the journal's size and needs no parsing, so a search can read all of it. It is
//! only a cache: the checkpoint says how long it is, and holds its checksum.
//!
//! Each entry is a kind (1 byte), the number of a question or session in the index (4 bytes), the
//! length of the text (4 bytes), and the text.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::sync::Arc;

use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};

use super::checksum::{self, ChecksumWriter};
use super::disk::{DiskFile, Stream};
use super::folder::{BUFFER_BYTES, Folder, Staged};
use super::index::{Number, Reduced, Subject};
use crate::store::{Event, SessionId, search_text};

/// New entries are written once there are this many bytes of them.
const WRITE_BYTES: usize = 16 << 10;
const HEADER_BYTES: usize = 9;

const QUESTION_TEXT: u8 = b'q';
/// The question's text is not known, so it may contain any term.
const UNKNOWN_QUESTION_TEXT: u8 = b'?';
const MESSAGE_TEXT: u8 = b'm';

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct SearchFile {
    /// `None` until something is written.
    #[serde(skip)]
    file: Option<Arc<dyn DiskFile>>,
    /// How many of the file's bytes count.
    length: u64,
    checksum: u32,
    /// The entries that follow those bytes.
    unwritten: Vec<u8>,
}

/// The questions or the sessions whose text has every term of a search.
pub(super) struct Matches {
    /// For each term, one bit for each number.
    bits: Vec<Vec<u64>>,
}

impl SearchFile {
    /// Opens the file that a checkpoint describes. `None` if it is missing or differs.
    pub fn reopen(mut self, folder: &Folder) -> Option<Self> {
        if self.length > 0 {
            let file = folder.disk.open(&folder.search_file()).ok()?;
            if checksum::of_start(&*file, self.length)? != self.checksum {
                return None;
            }
            self.file = Some(file);
        }
        Some(self)
    }

    pub fn add(&mut self, subject: Subject, session_id: &SessionId, event: &Event) {
        let (kind, number) = match subject {
            Subject::Question(number) => (QUESTION_TEXT, number),
            Subject::Session(number) => (MESSAGE_TEXT, number),
        };
        if search_text::is_changed_by(event) {
            self.unwritten
                .extend(header(UNKNOWN_QUESTION_TEXT, number, &[]));
        }
        if let Some(text) = search_text::of_event(session_id, event) {
            self.unwritten.extend(header(kind, number, text.as_bytes()));
            self.unwritten.extend(text.as_bytes());
        }
    }

    /// If this fails, as on a full disk, the entries stay in memory until the next attempt.
    pub fn write_if_due(&mut self, folder: &Folder) {
        if self.unwritten.len() >= WRITE_BYTES {
            let _ = self.write(folder);
        }
    }

    fn write(&mut self, folder: &Folder) -> io::Result<()> {
        let file = match &self.file {
            Some(file) => file,
            None => self.file.insert(folder.disk.create(&folder.search_file())?),
        };
        file.write_at(self.length, &self.unwritten)?;
        let written = std::mem::take(&mut self.unwritten);
        self.length += written.len() as u64;
        self.checksum = checksum::extend(self.checksum, &written);
        Ok(())
    }

    pub fn sync(&self) -> io::Result<()> {
        self.file.as_ref().map_or(Ok(()), |file| file.sync())
    }

    pub fn into_file(self) -> Option<Arc<dyn DiskFile>> {
        self.file
    }

    pub fn questions_with(&self, terms: &[String]) -> io::Result<Matches> {
        self.search(terms, |kind| kind != MESSAGE_TEXT)
    }

    /// The terms may be in different messages of a session.
    pub fn sessions_with(&self, terms: &[String]) -> io::Result<Matches> {
        self.search(terms, |kind| kind == MESSAGE_TEXT)
    }

    fn search(&self, terms: &[String], is_wanted: impl Fn(u8) -> bool) -> io::Result<Matches> {
        let finders: Vec<Finder<'_>> = terms.iter().map(Finder::new).collect();
        let mut bits = vec![Vec::new(); terms.len()];
        if terms.is_empty() {
            return Ok(Matches { bits });
        }
        self.read_entries(|kind, number, text| {
            if !is_wanted(kind) {
                return Ok(());
            }
            for (finder, bits) in finders.iter().zip(&mut bits) {
                if kind == UNKNOWN_QUESTION_TEXT || finder.find(text).is_some() {
                    set_bit(bits, number);
                }
            }
            Ok(())
        })?;
        Ok(Matches { bits })
    }

    /// Writes to `staged` the entries that `reduced` keeps, with their new numbers.
    pub fn copy(&self, reduced: &Reduced, staged: &mut Staged<'_>) -> io::Result<Self> {
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, ChecksumWriter::new(&mut *staged));
        let mut read_checksum = 0;
        self.read_entries(|kind, number, text| {
            read_checksum = checksum::extend(read_checksum, &header(kind, number, text));
            read_checksum = checksum::extend(read_checksum, text);
            let numbers = match kind {
                MESSAGE_TEXT => &reduced.sessions,
                _ => &reduced.questions,
            };
            if let Some(number) = numbers.get(number) {
                out.write_all(&header(kind, number, text))?;
                out.write_all(text)?;
            }
            Ok(())
        })?;
        // Otherwise the next checkpoint would vouch for damaged entries.
        if read_checksum != checksum::extend(self.checksum, &self.unwritten) {
            return Err(damaged());
        }
        let checksum = out.into_inner()?.checksum;
        Ok(Self {
            file: Some(staged.file()),
            length: staged.length(),
            checksum,
            unwritten: Vec::new(),
        })
    }

    /// Calls `visit` with each entry's kind, number and text.
    fn read_entries(
        &self,
        mut visit: impl FnMut(u8, Number, &[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        if let Some(file) = &self.file {
            let written = Stream::new(&**file, 0).take(self.length);
            let reader = BufReader::with_capacity(BUFFER_BYTES, written);
            read_entries(reader, self.length, &mut visit)?;
        }
        let length = self.unwritten.len() as u64;
        read_entries(self.unwritten.as_slice(), length, &mut visit)
    }
}

impl Matches {
    pub fn contains(&self, number: Number) -> bool {
        self.bits.iter().all(|bits| {
            let word = bits.get(number as usize / 64);
            word.is_some_and(|word| word & (1 << (number % 64)) != 0)
        })
    }
}

fn damaged() -> io::Error {
    io::Error::other("journal.search is damaged; a restart rebuilds it")
}

fn set_bit(bits: &mut Vec<u64>, number: Number) {
    let position = number as usize / 64;
    if bits.len() <= position {
        bits.resize(position + 1, 0);
    }
    bits[position] |= 1 << (number % 64);
}

fn header(kind: u8, number: Number, text: &[u8]) -> [u8; HEADER_BYTES] {
    let mut header = [kind; HEADER_BYTES];
    header[1..5].copy_from_slice(&number.to_le_bytes());
    header[5..].copy_from_slice(&(text.len() as u32).to_le_bytes());
    header
}

fn read_entries(
    mut reader: impl BufRead,
    mut bytes_left: u64,
    visit: &mut impl FnMut(u8, Number, &[u8]) -> io::Result<()>,
) -> io::Result<()> {
    while bytes_left > 0 {
        let mut header = [0; HEADER_BYTES];
        reader.read_exact(&mut header)?;
        let kind = header[0];
        let number = Number::from_le_bytes([header[1], header[2], header[3], header[4]]);
        let length = u32::from_le_bytes([header[5], header[6], header[7], header[8]]) as usize;
        bytes_left = bytes_left
            .checked_sub((HEADER_BYTES + length) as u64)
            .ok_or_else(damaged)?;
        if let Some(text) = reader.fill_buf()?.get(..length) {
            visit(kind, number, text)?;
            reader.consume(length);
        } else {
            let mut text = vec![0; length];
            reader.read_exact(&mut text)?;
            visit(kind, number, &text)?;
        }
    }
    Ok(())
}
