//! What passes between the engine and its clients: requests, views and events, and the client.
//!
//! A view holds all that a client needs to show, so that the client decides nothing itself. The
//! JSON of a view is a contract with scripts.

mod browsers;
mod client;
mod command_line;
mod events;
mod following;
mod health;
mod import;
mod morning;
mod piece;
mod protocol;
mod request;
mod review;
mod settings;
mod sprints;
mod task;
mod transcripts;
mod tryout;
mod watcher;

pub use browsers::*;
pub use client::{Client, Feed};
pub use command_line::{Commands, quote};
pub use events::*;
pub use following::*;
pub use health::*;
pub use import::*;
pub use morning::*;
pub use piece::*;
pub use protocol::{
    Call, Envelope, EnvelopeError, MAX_REQUEST_BYTES, PROTOCOL_VERSION, parse_fault,
};
pub use reprise_core::timeline::{Lane, Stretch, StretchKind, Timeline};
pub use request::*;
pub use review::*;
pub use settings::*;
pub use sprints::*;
pub use task::*;
pub use transcripts::*;
pub use tryout::*;
pub use watcher::{EngineConnection, FeedEvent, keep_watching};
