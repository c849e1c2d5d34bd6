//! A session's end of the connection.

use std::io::{self, Read, Write};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use reprise_host::Launch;

use crate::pod::message::{CHUNK_BYTES, Link, Message, decode, encode};
use crate::workspace::lock;

/// The engine takes a longer silence for a lost connection.
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(15);
const QUEUED_FRAMES: usize = 16;

static UNSENT: Mutex<Vec<u8>> = Mutex::new(Vec::new());

type Frame = (Message, Vec<u8>);

#[derive(Clone)]
pub struct Stdio(Arc<Mutex<Receiver<Frame>>>);

impl Stdio {
    /// The process exits when stdin ends. The next session carries on from what is on disk.
    pub fn open() -> io::Result<Self> {
        let (sender, frames) = mpsc::sync_channel(QUEUED_FRAMES);
        thread::Builder::new()
            .spawn(move || std::process::exit(read_frames(&sender).is_err().into()))?;
        thread::Builder::new().spawn(|| -> io::Result<()> {
            loop {
                thread::sleep(HEARTBEAT_INTERVAL);
                write_frame(&Message::Heartbeat, &[])?;
            }
        })?;
        Ok(Self(Arc::new(Mutex::new(frames))))
    }
}

impl Link for Stdio {
    fn send_with(&mut self, message: &Message, bytes: &[u8]) -> io::Result<()> {
        write_frame(message, bytes)
    }

    fn receive(&mut self) -> io::Result<Frame> {
        lock(&self.0).recv().map_err(io::Error::other)
    }
}

/// Output waits for the update that announces it or for [`flush`], and a copy for its end. The engine
/// then wakes once for all of it.
fn write_frame(message: &Message, bytes: &[u8]) -> io::Result<()> {
    let frame = encode(message, bytes)?;
    let mut unsent = lock(&UNSENT);
    unsent.extend(frame);
    let may_wait = matches!(
        message,
        Message::Output { .. } | Message::Copy | Message::Put { .. } | Message::Remove { .. }
    ) && unsent.len() < CHUNK_BYTES;
    drop(unsent);
    if may_wait { Ok(()) } else { flush() }
}

pub fn flush() -> io::Result<()> {
    let (mut unsent, mut stdout) = (lock(&UNSENT), io::stdout().lock());
    stdout.write_all(&std::mem::take(&mut *unsent)).and_then(|()| stdout.flush())
}

/// Stops and notes are obeyed here, so that they do not wait for a copy.
fn read_frames(frames: &SyncSender<Frame>) -> io::Result<()> {
    let (mut buffer, mut chunk) = (Vec::new(), vec![0; 64 << 10]);
    while let length @ 1.. = io::stdin().read(&mut chunk)? {
        buffer.extend(&chunk[..length]);
        while let Some(frame) = decode(&mut buffer)? {
            match frame {
                (Message::Requests { launch, requests }, _) => {
                    Launch::at(launch).obey(&requests)?
                }
                frame => frames.send(frame).map_err(io::Error::other)?,
            }
        }
    }
    Ok(())
}
