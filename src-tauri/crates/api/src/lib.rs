//! What passes between the engine and its clients: requests, views and events, and the client.

mod client;
mod health;
mod request;
pub mod socket;
mod view;

pub use client::{Client, Feed};
pub use health::*;
pub use request::*;
pub use view::*;
