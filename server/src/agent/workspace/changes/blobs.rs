//! Reads the contents that the repository holds, all through one `git cat-file`.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read};

use super::ChangesError;
use super::git::Git;
use super::listing::{SUBMODULE_MODE, Stored};
use super::process::Process;
use super::working_file::MAX_READ_BYTES;

pub(super) struct Blobs<'a> {
    git: &'a Git,
    sizes: HashMap<String, u64>,
    /// Started when it is first needed.
    reader: Option<BufReader<Process>>,
}

impl<'a> Blobs<'a> {
    pub fn new(git: &'a Git) -> Self {
        Self {
            git,
            sizes: HashMap::new(),
            reader: None,
        }
    }

    /// Looks up their sizes. Only a version that was measured can be read.
    pub fn measure<'b>(
        &mut self,
        versions: impl Iterator<Item = &'b Stored>,
    ) -> Result<(), ChangesError> {
        let mut input = String::new();
        for version in versions {
            if version.mode != SUBMODULE_MODE && !self.sizes.contains_key(&version.id) {
                input.push_str(&version.id);
                input.push('\n');
            }
        }
        if input.is_empty() {
            return Ok(());
        }
        let arguments = ["cat-file", "--batch-check", "--buffer"];
        let output = self.git.run(&arguments, input.into())?;
        for line in String::from_utf8_lossy(&output).lines() {
            if let Some((id, size)) = parse_header(line) {
                self.sizes.insert(id.into(), size);
            }
        }
        Ok(())
    }

    /// `None` if the repository lacks it, as a partial clone may.
    pub fn size(&self, id: &str) -> Option<u64> {
        self.sizes.get(id).copied()
    }

    /// `None` if it is missing or too large.
    pub fn read(&mut self, id: &str) -> Result<Option<Vec<u8>>, ChangesError> {
        if self.size(id).is_none_or(|size| size > MAX_READ_BYTES) {
            return Ok(None);
        }
        let reader = match self.reader.take() {
            Some(reader) => reader,
            None => BufReader::new(self.git.start(&["cat-file", "--batch"])?),
        };
        request(self.reader.insert(reader), id).map_err(|error| self.git.explain(&error))
    }
}

fn request(reader: &mut BufReader<Process>, id: &str) -> io::Result<Option<Vec<u8>>> {
    reader.get_mut().send_line(id)?;
    let mut header = String::new();
    if reader.read_line(&mut header)? == 0 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let Some((_, size)) = parse_header(header.trim_end()) else {
        return Ok(None);
    };
    let mut bytes = vec![0; size as usize];
    reader.read_exact(&mut bytes)?;
    // A line break follows the content.
    reader.read_exact(&mut [0])?;
    Ok(Some(bytes))
}

/// The line is `ID TYPE SIZE`, or `ID missing`.
fn parse_header(line: &str) -> Option<(&str, u64)> {
    let mut words = line.split(' ');
    let id = words.next()?;
    let size = words.nth(1)?.parse().ok()?;
    Some((id, size))
}
