//! What passes between the engine and its clients: requests, views and events, and the client.

mod client;
mod request;
pub mod socket;
mod view;

pub use client::{Client, Feed};
pub use request::*;
pub use view::*;
