//! The rules: pieces, tasks, scheduling and the failure policy. No I/O, clock or async.
//!
//! [`World::apply`] takes one [`Input`] and returns the [`Changes`] to store and the effects to
//! carry out. Effects follow from stored state alone, and a report of a job that is over is dropped.

mod failure;
pub mod flow;
mod hold;
mod index;
mod input;
mod job;
mod launch;
mod piece;
mod preview;
mod refusal;
mod rules;
pub mod spec;
mod task;
mod time;
pub mod transcript;
mod words;
mod world;

pub use failure::{Failure, FailureKind};
pub use hold::{Hold, Holds};
pub use input::{
    Changes, Event, Input, Now, PieceChanges, PieceCommand, SettingChange, SettingsOf,
};
pub use job::{Effect, Job, JobId, JobRef, Report, Work};
pub use launch::{
    Account, Cue, Ending, Environment, Exit, ExitStatus, FileChange, Outcome, Snapshot, StopReason,
};
pub use piece::{Piece, PieceRecord, Start};
pub use preview::Rehearsal;
pub use refusal::{Code, Refusal};
pub use task::{Attempt, Phase, Progress, Step, Task};
pub use time::{Span, Time};
pub use words::{
    Action, BaseCheck, Notice, PieceAction, PieceId, PieceState, Preview, ProjectId, TaskCommand,
    TaskState,
};
pub use world::{Project, World};

#[cfg(test)]
mod tests;
