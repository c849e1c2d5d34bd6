//! The socket server. Each connection carries one request and one reply, of one line each. A slow
//! client delays only itself, and keeps the engine from exiting as idle only while it is being
//! answered or is watching.

use std::io;
use std::time::Duration;

use interprocess::local_socket::tokio::Stream;
use interprocess::local_socket::tokio::prelude::*;
use reprise_api::{Change, Envelope, EnvelopeError, Request};
use reprise_api::{MAX_REQUEST_BYTES, parse_fault};
use reprise_core::{Code, Refusal};
use reprise_host::{DataFolder, peer_is_this_user, peer_process};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::runtime::Runtime;
use tokio::sync::broadcast::{self, error::RecvError};
use tokio::task::{JoinError, spawn_blocking};
use tokio::time::timeout;

use crate::handle::{Caller, Handle};
use crate::message::{ExitReason, Message};
use crate::{concealing, requests};

/// How long a whole request may take to arrive, and how long a client may pause in reading its
/// reply.
const IO_TIMEOUT: Duration = Duration::from_secs(30);
/// A request waits for a thread if none can be started, so those that exist are kept.
const THREAD_KEEP_ALIVE: Duration = Duration::from_secs(24 * 60 * 60);

pub struct Server(Runtime);

/// Starts the server. The caller must hold the engine's lock.
pub fn listen(
    folder: &DataFolder,
    handle: Handle,
    feed: broadcast::Sender<Change>,
) -> io::Result<Server> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .thread_keep_alive(THREAD_KEEP_ALIVE)
        .enable_all()
        .build()?;
    let _context = runtime.enter();
    let interrupted = interruption()?;
    let listener = folder.listener()?.create_tokio()?;
    let on_signal = handle.clone();
    runtime.spawn(async move {
        interrupted.await;
        on_signal.send(Message::Exit(ExitReason::Interrupted));
    });
    runtime.spawn(async move {
        loop {
            match listener.accept().await {
                Ok(stream) => {
                    drop(tokio::spawn(serve_client(stream, handle.clone(), feed.clone())))
                }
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
fn interruption() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_shutdown};
    let (mut interrupt, mut stop) = (ctrl_c()?, ctrl_break()?);
    let (mut close, mut shutdown) = (ctrl_close()?, ctrl_shutdown()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = stop.recv() => {}
            _ = close.recv() => {}
            _ = shutdown.recv() => {}
        }
    })
}

/// Counts as a client until it is dropped, which keeps the engine from exiting as idle.
struct ClientGuard(Handle);

impl ClientGuard {
    fn begin(handle: &Handle) -> Self {
        handle.send(Message::ClientConnected);
        Self(handle.clone())
    }
}

impl Drop for ClientGuard {
    fn drop(&mut self) {
        self.0.send(Message::ClientLeft);
    }
}

async fn serve_client(stream: Stream, handle: Handle, feed: broadcast::Sender<Change>) {
    if let Err(error) = exchange(&stream, &handle, &feed).await {
        tracing::debug!(%error, "a client went away");
    }
}

async fn exchange(
    stream: &Stream,
    handle: &Handle,
    feed: &broadcast::Sender<Change>,
) -> io::Result<()> {
    let envelope = match receive(stream).await? {
        Ok(envelope) => envelope,
        Err(refusal) => return refuse(stream, refusal).await,
    };
    let (engine, peer) =
        (handle.clone(), peer_process(stream).filter(|_| envelope.request.writes()));
    if let Some(pid) = peer
        && spawn_blocking(move || is_within_launch(&engine, pid)).await?
    {
        return refuse(stream, Refusal::within_launch()).await;
    }
    let guard = ClientGuard::begin(handle);
    concealing::learn_from(&envelope.environment);
    // The subscription is made before the reply is sent, so that the client misses no later change.
    let watch = matches!(envelope.request, Request::Watch(_)).then(|| feed.subscribe());
    let stops = matches!(envelope.request, Request::StopEngine(_));
    let Ok(answer) = answer(stream, handle, envelope).await else {
        let fault = Refusal::new(Code::Internal, "A fault in Reprise ended this request.");
        return refuse(stream, fault.hint("The engine's log has the details.")).await;
    };
    let watch = watch.zip(Some(guard));
    let sent = send(stream, answer?).await;
    if stops {
        handle.send(Message::Exit(ExitReason::Asked));
    }
    match watch {
        Some((changes, _guard)) if sent.is_ok() => forward_changes(stream, changes).await,
        _ => sent,
    }
}

fn is_within_launch(handle: &Handle, pid: u32) -> bool {
    let live = handle
        .read(|state| Ok(Vec::from_iter(state.running.iter().filter_map(|job| state.launch(job)))));
    live.is_ok_and(|launches| handle.folder.is_within_launch(pid, &launches))
}

/// Runs the handler. It runs to its end even if the client hangs up, but `Caller` lets it find that
/// out.
async fn answer(
    mut stream: &Stream,
    handle: &Handle,
    envelope: Envelope,
) -> Result<serde_json::Result<Vec<u8>>, JoinError> {
    let caller = Caller::default();
    let (engine, asker) = (handle.clone(), caller.clone());
    let mut answer = spawn_blocking(move || requests::answer(engine, asker, envelope));
    tokio::select! {
        answer = &mut answer => return answer,
        _ = stream.read_u8() => caller.leave(handle),
    }
    answer.await
}

async fn receive(stream: &Stream) -> io::Result<Result<Envelope, Refusal>> {
    let unreadable = |cause: String| {
        Refusal::new(Code::BadUsage, format!("The engine cannot read this request: {cause}."))
            .hint("If Reprise was updated, run `reprise engine stop` and try again. Agents go on meanwhile.")
    };
    if !peer_is_this_user(stream)? {
        let refusal = Refusal::new(Code::BadUsage, "This engine belongs to another user.");
        return Ok(Err(
            refusal.hint("Run Reprise as that user, or set REPRISE_HOME to a folder of your own.")
        ));
    }
    let mut line = Vec::new();
    let mut reader = BufReader::new(stream.take(MAX_REQUEST_BYTES as u64 + 1));
    let Ok(length) = timeout(IO_TIMEOUT, reader.read_until(b'\n', &mut line)).await else {
        return Ok(Err(unreadable(format!("it did not arrive within {} s", IO_TIMEOUT.as_secs()))));
    };
    if length? > MAX_REQUEST_BYTES {
        let message = format!("The request is larger than {} MiB.", MAX_REQUEST_BYTES >> 20);
        return Ok(Err(
            Refusal::new(Code::BadUsage, message).hint("Split the piece, or shorten its briefs.")
        ));
    }
    // Parsing runs on another thread, since a request of megabytes would block every other client.
    let parsed = spawn_blocking(move || Envelope::parse(&line)).await?;
    Ok(parsed.map_err(|error| match error {
        EnvelopeError::OtherVersion(refusal) => refusal,
        EnvelopeError::Malformed(error) => unreadable(parse_fault(&error)),
    }))
}

async fn refuse(mut stream: &Stream, refusal: Refusal) -> io::Result<()> {
    send(stream, serde_json::to_vec(&Err::<(), _>(refusal))?).await?;
    // The rest of the request is drained. A client that is still writing would otherwise get a
    // broken pipe, and never read the refusal.
    timeout(IO_TIMEOUT, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await?.map(drop)
}

async fn forward_changes(
    mut stream: &Stream,
    mut changes: broadcast::Receiver<Change>,
) -> io::Result<()> {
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
    for part in line.chunks(64 << 10) {
        timeout(IO_TIMEOUT, stream.write_all(part)).await??;
    }
    Ok(())
}
