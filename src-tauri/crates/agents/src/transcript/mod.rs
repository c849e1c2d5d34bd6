//! Transcripts, read a page at a time from any place and in either direction.
//!
//! What a line shows depends only on the few megabytes around it, so there is no index to build
//! and a cursor is no more than a byte offset.

pub(crate) mod answer;
pub(crate) mod calls;
mod conversations;
mod dialect;
pub(crate) mod diff;
mod export;
mod fit;
mod markdown;
mod page;
mod portion;
mod position;
mod query;
mod recap;
mod saved_files;
mod scan;
mod search;
mod shell;
mod single;
mod stream;
mod walk;

use std::path::PathBuf;

pub use conversations::{describe, recognise};
pub(crate) use dialect::{Dialect, Item};
pub use export::export;
pub use page::read;
pub use portion::{raw_lines, whole_text};
pub use recap::{Recap, recap};
use reprise_core::Exit;
use reprise_core::flow::Agent;
use reprise_core::transcript::Level;
pub use saved_files::SavedConversations;
pub use search::search;

/// One part of a transcript. A transcript is a list of parts that only grows.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Notice {
        level: Level,
        text: String,
    },
    Prompt {
        agent: Agent,
        path: PathBuf,
        brief: bool,
    },
    Stream {
        agent: Agent,
        stdout: PathBuf,
        stderr: PathBuf,
        ended: bool,
    },
    /// While `exit` is `None`, the entry's result is the output so far, with no exit code.
    Shell {
        name: &'static str,
        command: String,
        stdout: PathBuf,
        stderr: PathBuf,
        exit: Option<Exit>,
    },
    /// A conversation or a stream that was not written for Reprise. Nothing tells when it has ended.
    File {
        agent: Agent,
        path: PathBuf,
    },
    /// A part of a reviewer's launch.
    Review(Box<Part>),
}

impl Part {
    fn inner(&self) -> &Self {
        match self {
            Self::Review(part) => part.inner(),
            part => part,
        }
    }

    /// The file, if this part is a file of events.
    fn events(&self) -> Option<(Agent, &PathBuf)> {
        match self.inner() {
            Self::Stream { agent, stdout: path, .. } | Self::File { agent, path } => {
                Some((*agent, path))
            }
            _ => None,
        }
    }
}
