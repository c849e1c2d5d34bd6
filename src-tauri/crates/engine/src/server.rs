//! The socket: one request a connection, one line each way. A slow client holds up only itself.

use std::io;
use std::time::Duration;

use interprocess::local_socket::ListenerOptions;
use interprocess::local_socket::tokio::Stream;
use interprocess::local_socket::tokio::prelude::*;
use reprise_api::{Change, Envelope, Request};
use reprise_core::{Code, Refusal};
use reprise_host::DataFolder;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::runtime::Runtime;
use tokio::sync::broadcast::{self, error::RecvError};

use crate::engine::Ending;
use crate::handle::Handle;
use crate::requests;

/// Room for the largest piece file, with its escapes.
const LARGEST_REQUEST_BYTES: u64 = 64 << 20;

pub struct Server(Runtime);

/// The caller holds the engine's lock, so a socket that is there already is a dead engine's.
pub fn listen(
    folder: &DataFolder,
    handle: Handle,
    feed: broadcast::Sender<Change>,
) -> io::Result<Server> {
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let _context = runtime.enter();
    let interrupted = interruption()?;
    let listener = ListenerOptions::new()
        .name(reprise_api::socket::name(folder)?)
        .try_overwrite(true)
        .create_tokio()?;
    let on_signal = handle.clone();
    runtime.spawn(async move {
        interrupted.await;
        on_signal.tell(|engine| engine.ending = Some(Ok(Ending::Interrupted)));
    });
    runtime.spawn(async move {
        loop {
            match listener.accept().await {
                Ok(stream) => drop(tokio::spawn(attend(stream, handle.clone(), feed.clone()))),
                Err(error) => {
                    tracing::warn!(%error, "a client could not be accepted");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
        }
    });
    Ok(Server(runtime))
}

impl Server {
    pub fn close(self) {
        self.0.shutdown_timeout(Duration::from_millis(200));
    }
}

#[cfg(unix)]
fn interruption() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn interruption() -> io::Result<impl Future<Output = Option<()>>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await })
}

async fn attend(stream: Stream, handle: Handle, feed: broadcast::Sender<Change>) {
    handle.tell(|engine| engine.clients += 1);
    if let Err(error) = converse(&stream, &handle, &feed).await {
        tracing::debug!(%error, "a client went away");
    }
    handle.tell(|engine| engine.clients -= 1);
}

async fn converse(
    stream: &Stream,
    handle: &Handle,
    feed: &broadcast::Sender<Change>,
) -> io::Result<()> {
    let mut line = Vec::new();
    BufReader::new(stream.take(LARGEST_REQUEST_BYTES)).read_until(b'\n', &mut line).await?;
    let envelope = match serde_json::from_slice::<Envelope>(&line) {
        Ok(envelope) => envelope,
        Err(error) => {
            let refusal = Refusal::new(Code::BadUsage, format!("The engine cannot read this request: {error}."))
                .hint("If Reprise was updated, run `reprise engine stop` and try again. Agents go on meanwhile.");
            return send(stream, serde_json::to_vec(&Err::<(), _>(refusal))?).await;
        }
    };
    // Before the reply, so that the client misses nothing after it.
    let changes = matches!(envelope.request, Request::Watch(_)).then(|| feed.subscribe());
    let stops = matches!(envelope.request, Request::StopEngine(_));
    let engine = handle.clone();
    let sent = send(
        stream,
        tokio::task::spawn_blocking(move || requests::answer(&engine, envelope)).await??,
    )
    .await;
    if stops {
        handle.tell(|engine| engine.ending = Some(Ok(Ending::Asked)));
    }
    match changes {
        Some(changes) if sent.is_ok() => relay(stream, changes).await,
        _ => sent,
    }
}

async fn relay(mut stream: &Stream, mut changes: broadcast::Receiver<Change>) -> io::Result<()> {
    loop {
        let change = tokio::select! {
            _ = stream.read_u8() => return Ok(()),
            change = changes.recv() => match change {
                Ok(change) => change,
                Err(RecvError::Lagged(_)) => Change::Everything,
                Err(RecvError::Closed) => return Ok(()),
            },
        };
        send(stream, serde_json::to_vec(&change)?).await?;
    }
}

async fn send(mut stream: &Stream, mut line: Vec<u8>) -> io::Result<()> {
    line.push(b'\n');
    stream.write_all(&line).await
}
