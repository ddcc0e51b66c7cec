//! MCP's stdio transport: one message, or one batch, on each line.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};

use ask_user_shared::MAX_BODY_BYTES;
use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde::Deserialize;
use serde_json::Value;
use tokio::io::AsyncWriteExt;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::Remote;
use crate::mcp::framing::{self, Incoming};
use crate::tools::ToolResult;

/// rmcp's end of the transport.
pub(crate) struct Stdio {
    lines: mpsc::Receiver<Incoming>,
    /// The messages of the last line that rmcp has not taken yet.
    waiting: VecDeque<Value>,
    writer: mpsc::UnboundedSender<WriterEvent>,
    input_ended: CancellationToken,
}

/// Writes standard output, and holds back the responses of a batch until it has them all.
pub(crate) struct Writer {
    queue: mpsc::UnboundedReceiver<WriterEvent>,
    batches: Vec<Batch>,
}

enum WriterEvent {
    Message(Value),
    BatchStarted(Batch),
    /// A request with this id was cancelled, and may get no response.
    Cancelled(Value),
}

struct Batch {
    awaited_ids: Vec<Value>,
    responses: Vec<Value>,
}

/// Starts reading standard input. `input_ended` is cancelled once rmcp has had all of it.
pub(crate) fn open(input_ended: CancellationToken) -> (Stdio, Writer) {
    let (line_sender, lines) = mpsc::channel(1);
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        // Input that cannot be read has ended.
        while let Ok(Some(line)) = next_line(&mut input) {
            if line_sender.blocking_send(line).is_err() {
                break;
            }
        }
    });
    let (writer, queue) = mpsc::unbounded_channel();
    let stdio = Stdio {
        lines,
        waiting: VecDeque::new(),
        writer,
        input_ended,
    };
    let writer = Writer {
        queue,
        batches: Vec::new(),
    };
    (stdio, writer)
}

fn next_line(input: &mut impl BufRead) -> io::Result<Option<Incoming>> {
    let mut line = Vec::new();
    while line.trim_ascii().is_empty() {
        line.clear();
        let mut limited = input.take(MAX_BODY_BYTES as u64 + 1);
        if limited.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
    }
    if line.len() <= MAX_BODY_BYTES || line.ends_with(b"\n") {
        return Ok(Some(Incoming::read(&line)));
    }
    let mut rest = RestOfLine {
        input,
        has_ended: false,
    };
    let refusal = Incoming::too_large(BufReader::new(line.as_slice().chain(&mut rest)));
    io::copy(&mut rest, &mut io::sink())?;
    Ok(Some(refusal))
}

/// Reads up to the next line break, and no further.
struct RestOfLine<R> {
    input: R,
    has_ended: bool,
}

impl<R: BufRead> Read for RestOfLine<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.has_ended {
            return Ok(0);
        }
        let mut part = Vec::new();
        let length = self
            .input
            .by_ref()
            .take(buffer.len() as u64)
            .read_until(b'\n', &mut part)?;
        self.has_ended = part.ends_with(b"\n");
        buffer[..length].copy_from_slice(&part);
        Ok(length)
    }
}

impl Stdio {
    fn send_to_writer(&self, event: WriterEvent) -> io::Result<()> {
        self.writer
            .send(event)
            .map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn accept_line(&mut self, line: Incoming) -> io::Result<()> {
        if line.is_batch {
            let requests = line
                .messages
                .iter()
                .filter(|message| message["method"].is_string());
            let awaited_ids = requests
                .filter_map(|request| request.get("id").cloned())
                .collect();
            self.send_to_writer(WriterEvent::BatchStarted(Batch {
                awaited_ids,
                responses: line.refusals,
            }))?;
        } else {
            for refusal in line.refusals {
                self.send_to_writer(WriterEvent::Message(refusal))?;
            }
        }
        for id in line.messages.iter().filter_map(framing::cancelled_id) {
            self.send_to_writer(WriterEvent::Cancelled(id.clone()))?;
        }
        self.waiting.extend(line.messages);
        Ok(())
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let message = serde_json::to_value(message).map_err(io::Error::from);
        std::future::ready(
            message.and_then(|message| self.send_to_writer(WriterEvent::Message(message))),
        )
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            while let Some(message) = self.waiting.pop_front() {
                // `Incoming` has refused any that cannot be read.
                if let Ok(message) = serde_json::from_value(message) {
                    return Some(message);
                }
            }
            let Some(line) = self.lines.recv().await else {
                self.input_ended.cancel();
                return None;
            };
            self.accept_line(line).ok()?;
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Writer {
    /// Returns once rmcp's end has been dropped and everything is written.
    pub async fn run(mut self, remote: &Remote) -> io::Result<()> {
        while let Some(event) = self.queue.recv().await {
            match event {
                WriterEvent::BatchStarted(batch) => self.batches.push(batch),
                WriterEvent::Cancelled(id) => {
                    self.stop_awaiting(&id);
                }
                WriterEvent::Message(message) => match self.stop_awaiting(&message["id"]) {
                    Some(batch) => batch.responses.push(message),
                    None => write_line(&message, remote).await?,
                },
            }
            let complete: Vec<Batch> = self
                .batches
                .extract_if(.., |batch| batch.awaited_ids.is_empty())
                .collect();
            for batch in complete {
                if !batch.responses.is_empty() {
                    write_line(&batch.responses.into(), remote).await?;
                }
            }
        }
        Ok(())
    }

    /// The batch that awaited a response with this id, if one did.
    fn stop_awaiting(&mut self, id: &Value) -> Option<&mut Batch> {
        let batch = self
            .batches
            .iter_mut()
            .find(|batch| batch.awaited_ids.contains(id))?;
        batch.awaited_ids.retain(|awaited| awaited != id);
        Some(batch)
    }
}

/// Writes one line, and then confirms any of the person's messages that it holds.
async fn write_line(line: &Value, remote: &Remote) -> io::Result<()> {
    let responses = line
        .as_array()
        .map_or(std::slice::from_ref(line), Vec::as_slice);
    let results: Vec<ToolResult> = responses
        .iter()
        .map(|response| &response["result"]["structuredContent"])
        .filter(|data| data["status"] == "messages")
        .filter_map(|data| ToolResult::deserialize(data).ok())
        .collect();
    let text = framing::encode(line)? + "\n";
    let mut output = tokio::io::stdout();
    let write = async {
        output.write_all(text.as_bytes()).await?;
        output.flush().await
    };
    remote.print_then_confirm(&results, write).await
}
