//! What passes between the engine and its clients: requests, views and events, and the client.

mod client;
mod health;
mod import;
mod morning;
mod request;
mod review;
mod sprints;
mod timeline;
mod transcripts;
mod view;

pub use client::{Client, Feed};
pub use health::*;
pub use import::*;
pub use morning::*;
pub use request::*;
pub use review::*;
pub use sprints::*;
pub use timeline::*;
pub use transcripts::*;
pub use view::*;
