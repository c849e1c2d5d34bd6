//! The crate against real repositories. The agents and gates are shell scripts.
#![cfg(unix)]

mod branches;
mod changes;
mod fixture;
mod hooks;
mod landing;
mod layouts;
mod making;
mod names;
mod removal;
mod residue;
mod sealing;
mod snapshots;
