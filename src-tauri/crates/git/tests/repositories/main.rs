//! The crate against real repositories. The agents and gates are shell scripts.
#![cfg(unix)]

mod branches;
mod catching_up;
mod changes;
mod fixture;
mod hooks;
mod landing;
mod layouts;
mod making;
mod names;
mod rebuilding;
mod removal;
mod residue;
mod review;
mod sealing;
mod snapshots;
mod surveys;
