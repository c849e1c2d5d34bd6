//! How a sandbox tells its keeper which process the command is, and how that ended.
//!
//! Bubblewrap reports a death by signal N as the status 128 + N, which a command may also exit with.

use std::io::{self, IoSliceMut};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::Command;

use nix::libc;
use nix::sys::socket::{
    AddressFamily, ControlMessageOwned, MsgFlags, SockFlag, SockType, UnixCredentials, recvmsg,
    send, setsockopt, socketpair, sockopt,
};
use nix::sys::time::TimeVal;
use reprise_core::ExitStatus;
use serde::{Deserialize, Serialize};

const VARIABLE: &str = "REPRISE_SANDBOX_CHANNEL";
const START_TIMEOUT: TimeVal = TimeVal::new(60, 0);

#[derive(Serialize, Deserialize)]
pub enum Message {
    /// The command's own process sends this, so the kernel adds its id as the keeper sees it.
    Forked,
    Started,
    Ended(ExitStatus),
}

pub enum Start {
    Running {
        pid: u32,
    },
    /// The sandbox is sound, but the program could not be run in it.
    NotSpawned(ExitStatus),
    SandboxFailed,
}

pub struct Channel(OwnedFd);

impl Channel {
    /// Returns the keeper's end, and the end that `command` inherits. The caller drops the second
    /// once the command is spawned.
    pub fn open(command: &mut Command) -> io::Result<(Self, OwnedFd)> {
        let (ours, theirs) =
            socketpair(AddressFamily::Unix, SockType::SeqPacket, None, SockFlag::SOCK_CLOEXEC)?;
        setsockopt(&ours, sockopt::PassCred, &true)?;
        setsockopt(&ours, sockopt::ReceiveTimeout, &START_TIMEOUT)?;
        command.env(VARIABLE, theirs.as_raw_fd().to_string());
        Ok((Self(ours), theirs))
    }

    /// Keeps `descriptor` open across `exec`. Call it after whatever closes the other descriptors.
    pub fn keep_open(command: &mut Command, descriptor: RawFd) {
        // SAFETY: `fcntl` is async-signal-safe.
        unsafe { command.pre_exec(move || Ok(_ = libc::fcntl(descriptor, libc::F_SETFD, 0))) };
    }

    /// The sandbox's end, if a keeper started it. The command does not inherit it.
    pub fn inherited(command: &mut Command) -> Option<Self> {
        let descriptor = std::env::var(VARIABLE).ok()?.parse().ok()?;
        command.env_remove(VARIABLE);
        // SAFETY: the keeper left this descriptor open for this process alone.
        unsafe {
            let is_open = libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) == 0;
            is_open.then(|| Self(OwnedFd::from_raw_fd(descriptor)))
        }
    }

    /// Returns a function that sends a message, and fails if the keeper has died.
    pub fn sender(&self) -> impl Fn(&Message) -> io::Result<()> + Send + Sync + 'static {
        let descriptor = self.0.as_raw_fd();
        move |message| {
            send(descriptor, &serde_json::to_vec(message)?, MsgFlags::MSG_NOSIGNAL)?;
            Ok(())
        }
    }

    pub fn await_start(&self) -> Start {
        let mut pid = 0;
        loop {
            match self.receive(MsgFlags::empty()) {
                Some((Message::Forked, sender)) => pid = sender,
                Some((Message::Started, _)) => return Start::Running { pid },
                Some((Message::Ended(status), _)) => return Start::NotSpawned(status),
                None => return Start::SandboxFailed,
            }
        }
    }

    /// The command's exit status. Returns `None` if the whole sandbox was killed.
    pub fn exit_status(&self) -> Option<ExitStatus> {
        let (Message::Ended(status), _) = self.receive(MsgFlags::MSG_DONTWAIT)? else {
            return None;
        };
        Some(status)
    }

    fn receive(&self, flags: MsgFlags) -> Option<(Message, u32)> {
        let (mut bytes, mut control) = ([0; 8192], nix::cmsg_space!(UnixCredentials));
        let (length, sender) = loop {
            let mut parts = [IoSliceMut::new(&mut bytes)];
            let received =
                match recvmsg::<()>(self.0.as_raw_fd(), &mut parts, Some(&mut control), flags) {
                    Err(nix::errno::Errno::EINTR) => continue,
                    received => received.ok()?,
                };
            let sender = received.cmsgs().ok()?.find_map(|message| match message {
                ControlMessageOwned::ScmCredentials(sender) => Some(sender.pid().cast_unsigned()),
                _ => None,
            });
            break (received.bytes, sender?);
        };
        Some((serde_json::from_slice(&bytes[..length]).ok()?, sender))
    }
}
