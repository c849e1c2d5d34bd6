//! What an engine and a session say to each other, and how that is framed.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use reprise_core::flow::{Agent, Flow};
use reprise_core::{AgentReport, Environment, Exit, Failure, JobUpdate};
use reprise_git::ExportFacts;
use reprise_host::{LaunchRequests, LaunchSpec};
use serde::{Deserialize, Serialize};

use super::listing::{Kind, Listing, Root};
use crate::monitor::MonitorOrder;

/// Raise this if the last release would misread a message.
pub const PROTOCOL: u32 = 1;
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The most bytes that follow one message.
pub const CHUNK_BYTES: usize = 1 << 20;
/// This leaves room for the listing of a million files.
const MOST_FRAME_BYTES: usize = 128 << 20;
const HEADER_BYTES: usize = 5;
const FASTEST_COMPRESSION: u8 = 1;
/// Less than this is not worth setting up a compressor for.
const LEAST_COMPRESSED_BYTES: usize = 2 << 10;

#[derive(Debug, Serialize, Deserialize, strum::IntoStaticStr)]
pub enum Message {
    // The session sends these.
    /// Its first words. They must never change, so that any engine can tell whom it talks to.
    Hello {
        protocol: u32,
        version: String,
    },
    Welcome(Welcome),
    Heartbeat,
    Fault(String),
    /// For each listed folder, the positions of the entries that the Pod lacks.
    Wanted(Vec<Vec<usize>>),
    SetUpEnded(Option<Failure>),
    Running {
        pid: Option<u32>,
    },
    /// More of the launch's output follows.
    Output {
        is_stderr: bool,
    },
    Stage(Option<String>),
    Update(JobUpdate),
    /// The changes since the last copy follow.
    Copy,
    Ended(Ended),
    Missing(Vec<String>),

    // The engine sends these.
    /// The Pod's folders are to match these.
    Listings(Vec<(Root, Listing)>),
    /// A pack follows.
    Export {
        worktree: PathBuf,
        facts: ExportFacts,
    },
    /// Runs `setup` again, for a launch in a new Pod.
    SetUp(Box<Start>),
    Start(Box<Start>),
    Follow(Box<Follow>),
    Requests {
        launch: PathBuf,
        requests: LaunchRequests,
    },
    /// The Pod holds nothing that is still needed. This ends the session.
    Collected,
    /// Asks which of these programs are [missing](Self::Missing).
    Find(Vec<String>),

    // Both send these.
    /// An entry of the folder at position `root`. The start of its content follows.
    Put {
        root: usize,
        name: String,
        kind: Kind,
        mode: u32,
    },
    /// More content follows.
    Data,
    Remove {
        root: usize,
        name: String,
    },
    /// A pack or a run of changes is complete.
    End,
    Done,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Welcome {
    pub holds_work: bool,
    pub is_set_up: bool,
    /// The commits of the last export.
    pub commits: BTreeSet<String>,
    /// The Secret's variables, which no commit may hold.
    pub secrets: Environment,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Start {
    pub launch: PathBuf,
    pub spec: LaunchSpec,
    pub stdin: String,
    /// These are added to the container's own.
    pub variables: Environment,
    pub role: Role,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Role {
    Agent(Box<AgentStart>),
    Setup,
    Command,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AgentStart {
    pub agent: Agent,
    pub flow: Flow,
    pub own_folder: PathBuf,
    /// Where each of the CLI's folders of conversations is copied to.
    pub conversations: Vec<PathBuf>,
    /// The worktree has neither a commit nor an edit of the task's.
    pub is_untouched: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Follow {
    pub launch: PathBuf,
    pub order: MonitorOrder,
    /// How much of stdout and stderr the engine has.
    pub offsets: [u64; 2],
    /// The folders to copy back.
    pub roots: Vec<Root>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Ended {
    /// `None` if the launch never began.
    pub exit: Option<Exit>,
    pub reports: Vec<AgentReport>,
    pub ran_out_of_memory: bool,
    /// The session has ended the launch, because the Pod is about to go.
    pub was_cut_short: bool,
}

/// One end of a session.
pub trait Link {
    fn send_with(&mut self, message: &Message, bytes: &[u8]) -> io::Result<()>;

    fn receive(&mut self) -> io::Result<(Message, Vec<u8>)>;

    fn send(&mut self, message: &Message) -> io::Result<()> {
        self.send_with(message, &[])
    }

    fn await_done(&mut self) -> io::Result<()> {
        match self.receive()?.0 {
            Message::Done => Ok(()),
            other => Err(unexpected(&other)),
        }
    }
}

pub fn unexpected(message: &Message) -> io::Error {
    io::Error::new(
        io::ErrorKind::InvalidData,
        format!("`{}` came out of turn", <&str>::from(message)),
    )
}

/// A frame is a flag for compression, a length, and that many bytes. Those are the message as a line
/// of JSON, and whatever follows it.
pub fn encode(message: &Message, bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut content = [&serde_json::to_vec(message)?, &b"\n"[..], bytes].concat();
    let is_compressed = content.len() >= LEAST_COMPRESSED_BYTES;
    if is_compressed {
        content = compress_to_vec(&content, FASTEST_COMPRESSION);
    }
    let length = u32::try_from(content.len()).map_err(io::Error::other)?;
    Ok([&[u8::from(is_compressed)][..], &length.to_be_bytes(), &content].concat())
}

/// Takes the first frame out of `buffer`, if it is whole.
pub fn decode(buffer: &mut Vec<u8>) -> io::Result<Option<(Message, Vec<u8>)>> {
    let faulty = || io::Error::new(io::ErrorKind::InvalidData, "a message cannot be read");
    let Some(&[flag, ref length @ ..]) = buffer.first_chunk::<HEADER_BYTES>() else {
        return Ok(None);
    };
    let end = HEADER_BYTES + u32::from_be_bytes(*length) as usize;
    if flag > 1 || end > MOST_FRAME_BYTES {
        return Err(faulty());
    }
    let Some(framed) = buffer.get(HEADER_BYTES..end) else { return Ok(None) };
    let mut content = match flag {
        0 => framed.to_vec(),
        _ => decompress_to_vec_with_limit(framed, MOST_FRAME_BYTES).map_err(|_| faulty())?,
    };
    // What is left gets a buffer of its own size, so that one large frame is not paid for all night.
    *buffer = buffer[end..].to_vec();
    let line = content.iter().position(|byte| *byte == b'\n').ok_or_else(faulty)?;
    Ok(Some((serde_json::from_slice(&content[..line])?, content.split_off(line + 1))))
}
