//! Black-box tests of `reprise` on real repositories, with shell commands as the agents.
#![cfg(unix)]

mod actions;
mod endings;
mod engine;
mod environment;
mod gate;
mod interruptions;
mod landing;
mod piece;
mod policies;
mod repository;
mod scheduling;
mod settings;
mod steering;
mod worktrees;
