//! The rules: pieces, tasks, scheduling and the failure policy. No I/O, clock or async.

mod failure;
pub mod flow;
mod launch;
mod refusal;
pub mod spec;
mod time;
pub mod transcript;
mod words;

pub use failure::{Failure, FailureKind};
pub use launch::{
    Account, Cue, Ending, Environment, Exit, ExitStatus, FileChange, Outcome, Snapshot, StopReason,
};
pub use refusal::{Code, Refusal};
pub use time::{Span, Time};
pub use words::{
    Action, BaseCheck, Notice, PieceAction, PieceId, PieceState, Preview, ProjectId, TaskCommand,
    TaskState,
};
