//! A running `git`, which is never waited for past a deadline and is killed when dropped.

use std::io::{self, Read, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

/// The most that one command may print: the names of about a million files.
const MAX_OUTPUT_BYTES: u64 = 64 * 1024 * 1024;

const MAX_ERROR_BYTES: u64 = 4096;

const CHUNK_BYTES: usize = 64 * 1024;

const EXIT_POLL_INTERVAL: Duration = Duration::from_micros(200);

/// Reading it reads its standard output, and fails with `TimedOut` at the deadline.
pub(super) struct Process {
    child: Child,
    stdin: Option<ChildStdin>,
    chunks: Receiver<Vec<u8>>,
    chunk: io::Cursor<Vec<u8>>,
    stderr: Receiver<String>,
    deadline: Instant,
}

pub(super) struct Output {
    pub is_success: bool,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Process {
    pub fn start(mut command: Command, deadline: Instant) -> io::Result<Self> {
        command.stdin(Stdio::piped());
        command.stdout(Stdio::piped());
        command.stderr(Stdio::piped());
        let mut child = command.spawn()?;
        let (chunk_sender, chunks) = mpsc::sync_channel(16);
        let (stderr_sender, stderr) = mpsc::channel();
        let mut process = Self {
            stdin: child.stdin.take(),
            child,
            chunks,
            chunk: io::Cursor::default(),
            stderr,
            deadline,
        };
        // Reading a pipe has no timeout, so threads do it.
        if let Some(pipe) = process.child.stdout.take() {
            thread::Builder::new().spawn(move || forward(pipe, &chunk_sender))?;
        }
        if let Some(pipe) = process.child.stderr.take() {
            thread::Builder::new().spawn(move || stderr_sender.send(read_start(pipe)))?;
        }
        Ok(process)
    }

    /// Sends a line that is short enough to fit in the pipe, so that this cannot block.
    pub fn send_line(&mut self, line: &str) -> io::Result<()> {
        let stdin = self.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        stdin.write_all(format!("{line}\n").as_bytes())
    }

    /// Sends all of `input`, and waits for the end. Too much output is `FileTooLarge`.
    pub fn finish(mut self, input: Vec<u8>) -> io::Result<Output> {
        if let Some(mut stdin) = self.stdin.take()
            && !input.is_empty()
        {
            thread::Builder::new().spawn(move || stdin.write_all(&input))?;
        }
        let mut stdout = Vec::new();
        let mut limited = self.by_ref().take(MAX_OUTPUT_BYTES);
        limited.read_to_end(&mut stdout)?;
        if limited.limit() == 0 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let stderr = self.stderr.recv_timeout(self.time_left()?);
        loop {
            if let Some(status) = self.child.try_wait()? {
                return Ok(Output {
                    is_success: status.success(),
                    stdout,
                    stderr: stderr.unwrap_or_default(),
                });
            }
            thread::sleep(self.time_left()?.min(EXIT_POLL_INTERVAL));
        }
    }

    fn time_left(&self) -> io::Result<Duration> {
        let left = self.deadline.checked_duration_since(Instant::now());
        left.ok_or_else(|| io::ErrorKind::TimedOut.into())
    }
}

impl Read for Process {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.chunk.read(buffer)?;
        if count > 0 || buffer.is_empty() {
            return Ok(count);
        }
        match self.chunks.recv_timeout(self.time_left()?) {
            Ok(chunk) => {
                self.chunk = io::Cursor::new(chunk);
                self.chunk.read(buffer)
            }
            Err(RecvTimeoutError::Disconnected) => Ok(0),
            Err(RecvTimeoutError::Timeout) => Err(io::ErrorKind::TimedOut.into()),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn forward(mut pipe: impl Read, sender: &mpsc::SyncSender<Vec<u8>>) -> Option<()> {
    let mut buffer = vec![0; CHUNK_BYTES];
    loop {
        match pipe.read(&mut buffer) {
            Ok(count) if count > 0 => sender.send(buffer[..count].to_vec()).ok()?,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            _ => return None,
        }
    }
}

/// Discards the rest, so that a full pipe does not stop the process.
fn read_start(mut pipe: impl Read) -> String {
    let mut start = Vec::new();
    let _ = pipe.by_ref().take(MAX_ERROR_BYTES).read_to_end(&mut start);
    let _ = io::copy(&mut pipe, &mut io::sink());
    String::from_utf8_lossy(&start).trim().into()
}
