//! Black-box tests of `reprise` on real repositories, with shell commands as the agents.
#![cfg(unix)]

mod actions;
mod batches;
mod blocks;
mod breaker;
mod endings;
mod engine;
mod environment;
mod field;
mod fresh_clone;
mod gate;
mod gated_merges;
mod hangs;
mod interruptions;
mod landing;
mod missing_work;
mod passed_is_true;
mod piece;
mod policies;
mod rebuilding;
mod red_base;
mod repository;
mod review;
mod review_targets;
mod scheduling;
mod settings;
mod spares;
mod steering;
mod true_reports;
mod tryout;
mod turns;
mod upkeep;
mod worktree_files;
mod worktrees;
