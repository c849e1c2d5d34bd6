//! The stdin and stdout of a program in a Pod, which the API server passes through.

use std::io;
use std::time::Duration;

use k8s_openapi::api::core::v1::Pod;
use kube::api::{AttachParams, AttachedProcess};
use tokio::io::{AsyncReadExt, AsyncWriteExt, ReadHalf, SimplexStream, WriteHalf};
use tokio::sync::watch;
use tokio::time::timeout;

use crate::RUNTIME;
use crate::client::{Cluster, Trouble};
use crate::manifest::CONTAINER;

/// A connection on which nothing moves for this long counts as lost.
const SILENCE_LIMIT: Duration = Duration::from_secs(40);
const BUFFER_BYTES: usize = 64 << 10;
const READ_BYTES: usize = 8 << 10;

/// Dropping it closes the connection, and so the program's stdin.
pub struct Exec {
    stdin: WriteHalf<SimplexStream>,
    stdout: ReadHalf<SimplexStream>,
    _process: AttachedProcess,
}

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
    pub fn exec(&self, pod: &str, command: &[&str]) -> Result<Exec, Trouble> {
        let params = AttachParams::default().container(CONTAINER).stdin(true).stderr(false);
        let params = params.max_stdin_buf_size(BUFFER_BYTES).max_stdout_buf_size(BUFFER_BYTES);
        let mut process =
            self.call(self.api::<Pod>().exec(pod, command.iter().copied(), &params))?;
        let (stdin, stdout) = process.stdin().zip(process.stdout()).expect("both were asked for");
        Ok(Exec { stdin, stdout, _process: process })
    }
}

impl Exec {
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        RUNTIME.block_on(async {
            for chunk in bytes.chunks(BUFFER_BYTES) {
                timeout(SILENCE_LIMIT, self.stdin.write_all(chunk))
                    .await
                    .map_err(|_| silent())??;
            }
            Ok(())
        })
    }

    /// Adds what the program has written to `buffer`. Returns false if `wakeup` came first.
    pub fn read(&mut self, buffer: &mut Vec<u8>, wakeup: &mut Wakeup) -> io::Result<bool> {
        buffer.reserve(READ_BYTES);
        RUNTIME.block_on(async {
            tokio::select! {
                read = timeout(SILENCE_LIMIT, self.stdout.read_buf(buffer)) => match read.map_err(|_| silent())?? {
                    0 => Err(io::Error::new(io::ErrorKind::ConnectionAborted, "The connection to the Pod was closed")),
                    _ => Ok(true),
                },
                Ok(()) = wakeup.0.changed() => Ok(false),
            }
        })
    }
}

fn silent() -> io::Error {
    io::Error::new(io::ErrorKind::TimedOut, "The Pod does not answer")
}
