//! Black-box tests of `reprise` on real repositories, with shell commands as the agents.
#![cfg(unix)]

mod actions;
mod blocks;
mod breaker;
mod endings;
mod engine;
mod environment;
mod field;
mod gate;
mod hangs;
mod interruptions;
mod landing;
mod piece;
mod policies;
mod rebuilding;
mod repository;
mod review;
mod review_targets;
mod scheduling;
mod settings;
mod spares;
mod steering;
mod upkeep;
mod worktree_files;
mod worktrees;
