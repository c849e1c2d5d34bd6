//! The stdin and stdout of a program in a Pod, which the API server passes through.

use std::io;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use kube::api::{AttachParams, Request};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::{Message, Role, WebSocketConfig};

use crate::RUNTIME;
use crate::client::{Cluster, Trouble};
use crate::manifest::CONTAINER;

/// A connection on which nothing moves for this long counts as lost.
const SILENCE_LIMIT: Duration = Duration::from_secs(40);
const WRITE_BYTES: usize = 64 << 10;
const READ_BYTES: usize = 8 << 10;
/// Each message begins with the number of its stream. The last has the program's exit status.
const STDIN: u8 = 0;
const STDOUT: u8 = 1;
const STATUS: u8 = 3;

/// Dropping it closes the connection, and so the program's stdin.
pub struct Exec(WebSocketStream<Box<dyn Socket>>);

trait Socket: AsyncRead + AsyncWrite + Unpin + Send {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send> Socket for T {}

/// Wakes every thread that waits with a [`Wakeup`].
#[derive(Default)]
pub struct Wakeups(watch::Sender<()>);

#[derive(Clone)]
pub struct Wakeup(watch::Receiver<()>);

impl Wakeups {
    pub fn subscribe(&self) -> Wakeup {
        Wakeup(self.0.subscribe())
    }

    pub fn wake_all(&self) {
        self.0.send_replace(());
    }
}

impl Wakeup {
    pub fn sleep(&mut self, duration: Duration) {
        let _ = RUNTIME.block_on(async { timeout(duration, self.0.changed()).await });
    }
}

impl Cluster {
    /// `kube`'s own `exec` gives each connection over 128 kB of buffers, which 500 tasks cannot afford.
    pub fn exec(&self, pod: &str, command: &[&str]) -> Result<Exec, Trouble> {
        let params = AttachParams::default().container(CONTAINER).stdin(true).stderr(false);
        let pods = Request::new(format!("/api/v1/namespaces/{}/pods", self.namespace));
        let request =
            pods.exec(pod, command.iter().copied(), &params).map_err(kube::Error::BuildRequest);
        self.call(async {
            let socket: Box<dyn Socket> =
                Box::new(self.client.connect(request?).await?.into_stream().into_inner());
            let config = WebSocketConfig::default().read_buffer_size(READ_BYTES);
            Ok(Exec(WebSocketStream::from_raw_socket(socket, Role::Client, Some(config)).await))
        })
    }
}

impl Exec {
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        RUNTIME.block_on(async {
            for chunk in bytes.chunks(WRITE_BYTES) {
                let message = Message::binary([&[STDIN], chunk].concat());
                timeout(SILENCE_LIMIT, self.0.send(message))
                    .await
                    .map_err(|_| silent())?
                    .map_err(|_| closed())?;
            }
            Ok(())
        })
    }

    /// Adds what the program has written to `buffer`. Returns false if `wakeup` came first.
    pub fn read(&mut self, buffer: &mut Vec<u8>, wakeup: &mut Wakeup) -> io::Result<bool> {
        let next_output = async {
            loop {
                let Some(Ok(message)) = self.0.next().await else { return Err(closed()) };
                match (message.is_binary(), &*message.into_data()) {
                    (true, [STDOUT, bytes @ ..]) if !bytes.is_empty() => {
                        break buffer.extend(bytes);
                    }
                    (true, [STATUS, _, ..]) => return Err(closed()),
                    _ => {}
                }
            }
            Ok(true)
        };
        RUNTIME.block_on(async {
            tokio::select! {
                read = timeout(SILENCE_LIMIT, next_output) => read.map_err(|_| silent())?,
                Ok(()) = wakeup.0.changed() => Ok(false),
            }
        })
    }
}

fn closed() -> io::Error {
    io::Error::new(io::ErrorKind::ConnectionAborted, "The connection to the Pod was closed")
}

fn silent() -> io::Error {
    io::Error::new(io::ErrorKind::TimedOut, "The Pod does not answer")
}
