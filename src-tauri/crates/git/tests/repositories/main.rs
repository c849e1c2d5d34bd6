//! The crate against real repositories. The agents and gates are shell scripts.
#![cfg(unix)]

mod branches;
mod catching_up;
mod changes;
mod configuration;
mod filters;
mod fixture;
mod gate_checkout;
mod hidden_work;
mod hooks;
mod landing;
mod layouts;
mod making;
mod names;
mod preflight;
mod rebuilding;
mod removal;
mod review;
mod sealing;
mod setup_edits;
mod setup_output;
mod setup_rerun;
mod shortcuts;
mod signing;
mod snapshots;
mod spares;
mod submodules;
mod summaries;
