//! Tasks' worktrees, sandboxes, keepers and adapters.
//!
//! A [`Workspace`] takes [`Order`]s and sends back [`Update`]s. Both serialise, and an order holds
//! all that its job has to know of the piece. A workspace never sees the engine, the world or the
//! database, so it can run in the engine's process or at the other end of a pipe.
//!
//! The other exports are for an engine that shares a disk with its workspace. With them it finds
//! launch folders and worktrees, reads transcripts, and runs git in the same sandboxes.

mod accounts;
pub mod concealing;
mod job;
mod masking;
mod monitor;
mod order;
mod places;
pub mod pod;
mod relocation;
mod sandbox;
mod spares;
mod start_limiter;
mod transcript;
mod tryout;
mod update;
mod workspace;

pub use accounts::{account, ask_who_pays};
pub use job::{internal_fault, recognise_shortage};
pub use order::*;
pub use places::{GATE_CHECKOUT, LaunchRef, PieceNames, Places, SNAPSHOTS, TaskName};
pub use relocation::check_command;
pub use sandbox::{Sandboxes, delete_own_folder};
pub use transcript::transcript_parts;
pub use tryout::{TryStep, Tryout};
pub use update::Update;
pub use workspace::Workspace;
