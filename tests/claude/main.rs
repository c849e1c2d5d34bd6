//! The `reprise` binary with the real Claude Code CLI. Only the model API is a mock.
#![cfg(unix)]

mod billing;
mod failures;
mod holds;
mod landing;
mod permissions;
mod piece;
mod processes;
mod resuming;
mod sample;
