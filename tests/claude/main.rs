//! The `reprise` binary with the real Claude Code CLI. Only the model API is a mock.
#![cfg(unix)]

mod billing;
mod blocks;
mod budgets;
mod diagnosis;
mod failures;
mod finishing;
mod holds;
mod landing;
mod limits;
mod loops;
mod permissions;
mod piece;
mod preview;
mod processes;
mod prompts;
mod queue;
mod recovery;
mod resuming;
mod reviewers;
mod sample;
mod sprints;
