//! The agent's process, and the JSON-RPC messages on its stdin and stdout.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use agent_client_protocol_schema::v1::Error;
use reprise_core::ExitStatus;
use serde::Serialize;
use serde_json::{Value, json};

use crate::lines::parse;

const LONGEST_LINE_BYTES: u64 = 64 << 20;
const KEPT_STDERR_BYTES: usize = 8 << 10;
/// How long the agent has to exit once its stdin is closed.
const EXIT_PATIENCE: Duration = Duration::from_millis(1500);
/// How often the agent is checked for an exit. Its stdout does not end while a child of it holds that.
const EXIT_CHECK: Duration = Duration::from_secs(2);

pub(super) enum Incoming {
    Request {
        id: Option<Value>,
        method: String,
        params: Value,
    },
    Response {
        id: Value,
        result: Result<Value, Error>,
    },
    /// A line that is no message of the protocol.
    Other(String),
    Closed,
    Stop,
}

/// All that the bridge waits for. It is bounded, so that an agent that floods its stdout is held up.
pub struct Inbox(SyncSender<Incoming>, Receiver<Incoming>);

/// Ends the conversation from another thread.
pub struct Stopper(SyncSender<Incoming>);

impl Inbox {
    pub fn with_stopper() -> (Self, Stopper) {
        let (sender, receiver) = sync_channel(16);
        (Self(sender.clone(), receiver), Stopper(sender))
    }
}

impl Stopper {
    pub fn stop(self) {
        let _ = self.0.send(Incoming::Stop);
    }
}

pub(super) struct Connection {
    child: Child,
    /// A thread does the writing, since an agent that reads nothing must not block a stop.
    outbox: Option<Sender<Value>>,
    inbox: Receiver<Incoming>,
    stderr: Arc<Mutex<VecDeque<u8>>>,
    stderr_reader: JoinHandle<()>,
    last_id: u32,
}

impl Connection {
    pub fn open(mut command: Command, Inbox(sender, inbox): Inbox) -> io::Result<Self> {
        // A stop signals the bridge's group. The agent is outside that, so that it can save its turn.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((mut stdin, stdout), errors) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        let (outbox, outgoing) = channel::<Value>();
        thread::Builder::new().spawn(move || {
            outgoing.iter().try_for_each(|it| stdin.write_all(format!("{it}\n").as_bytes()))
        })?;
        thread::Builder::new().spawn(move || read_messages(stdout, &sender))?;
        let stderr = Arc::<Mutex<VecDeque<u8>>>::default();
        let kept = stderr.clone();
        let stderr_reader = thread::Builder::new().spawn(move || keep_end(errors, &kept))?;
        Ok(Self { child, outbox: Some(outbox), inbox, stderr, stderr_reader, last_id: 0 })
    }

    /// Returns the id that the response will have.
    pub fn request(&mut self, method: &str, params: impl Serialize) -> Value {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        json!(self.last_id)
    }

    pub fn notify(&self, method: &str, params: impl Serialize) {
        self.send(json!({"method": method, "params": params}));
    }

    pub fn respond(&self, id: Value, answer: Result<Value, Error>) {
        self.send(match answer {
            Ok(result) => json!({"id": id, "result": result}),
            Err(error) => json!({"id": id, "error": error}),
        });
    }

    /// An agent that cannot be written to has exited, which its stdout shows.
    fn send(&self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        let _ = self.outbox.as_ref().map(|outbox| outbox.send(message));
    }

    /// Returns `None` at the deadline.
    pub fn receive(&mut self, deadline: Option<Instant>) -> Option<Incoming> {
        loop {
            let left = deadline
                .map_or(Some(EXIT_CHECK), |at| at.checked_duration_since(Instant::now()))?;
            let has_exited = self.child.try_wait().is_ok_and(|status| status.is_some());
            match self.inbox.recv_timeout(left.min(EXIT_CHECK)) {
                Ok(incoming) => return Some(incoming),
                Err(_) if has_exited => return Some(Incoming::Closed),
                Err(_) => {}
            }
        }
    }

    /// Ends the agent. Returns how it ended, and the end of its stderr.
    pub fn close(&mut self) -> (ExitStatus, String) {
        self.outbox = None;
        let deadline = Instant::now() + EXIT_PATIENCE;
        while Instant::now() < deadline && !(self.stderr_reader.is_finished() && self.has_exited())
        {
            let _ = self.inbox.recv_timeout(Duration::from_millis(10));
        }
        if !self.has_exited() {
            self.kill();
        }
        let status = self.child.wait().map_or(ExitStatus::Unknown, status_of);
        let stderr = self.stderr.lock().map(|kept| Vec::from(kept.clone())).unwrap_or_default();
        (status, String::from_utf8_lossy(&stderr).into_owned())
    }

    fn has_exited(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    fn kill(&mut self) {
        #[cfg(unix)]
        let _ = nix::sys::signal::killpg(
            nix::unistd::Pid::from_raw(self.child.id() as i32),
            nix::sys::signal::SIGKILL,
        );
        let _ = self.child.kill();
    }
}

fn status_of(status: std::process::ExitStatus) -> ExitStatus {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return ExitStatus::Signal(signal);
    }
    status.code().map_or(ExitStatus::Unknown, ExitStatus::Code)
}

fn read_messages(stdout: impl Read, inbox: &SyncSender<Incoming>) {
    let (mut stdout, mut line) = (BufReader::new(stdout), Vec::new());
    while (&mut stdout)
        .take(LONGEST_LINE_BYTES)
        .read_until(b'\n', &mut line)
        .is_ok_and(|bytes| bytes > 0)
    {
        let bytes = std::mem::take(&mut line);
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_start_matches('\u{FEFF}').trim();
        if !text.is_empty()
            && inbox
                .send(message(text).unwrap_or_else(|| Incoming::Other(text.to_owned())))
                .is_err()
        {
            return;
        }
    }
    let _ = inbox.send(Incoming::Closed);
}

fn message(line: &str) -> Option<Incoming> {
    let Value::Object(mut message) = parse(line)? else { return None };
    let mut take = |field: &str| message.remove(field);
    Some(
        match (
            take("id").filter(|id| !id.is_null()),
            take("method"),
            take("error").filter(|it| !it.is_null()),
        ) {
            (id, Some(Value::String(method)), _) => {
                Incoming::Request { id, method, params: take("params").unwrap_or_default() }
            }
            (Some(id), _, Some(error)) => {
                let error = serde_json::from_value(error.clone())
                    .unwrap_or_else(|_| Error::internal_error().data(error));
                Incoming::Response { id, result: Err(error) }
            }
            (Some(id), ..) => Incoming::Response { id, result: Ok(take("result")?) },
            (None, ..) => return None,
        },
    )
}

fn keep_end(mut stderr: impl Read, kept: &Mutex<VecDeque<u8>>) {
    let mut buffer = [0; 4096];
    while let Ok(count @ 1..) = stderr.read(&mut buffer)
        && let Ok(mut kept) = kept.lock()
    {
        kept.extend(&buffer[..count]);
        let excess = kept.len().saturating_sub(KEPT_STDERR_BYTES);
        kept.drain(..excess);
    }
}
