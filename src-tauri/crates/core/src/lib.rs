//! The rules: pieces, tasks, scheduling and the failure policy. No I/O, clock or async.
//!
//! [`World::apply`] takes one [`Input`] and returns the [`Changes`] to store and the effects to
//! carry out. Effects follow from stored state alone, and a report of a job that is over is dropped.

mod accounts;
mod action;
mod answer;
mod attempt;
pub mod attention;
mod breaker;
mod changes;
mod conceal;
pub mod diff;
mod event;
mod export;
mod extras;
mod failure;
mod fake_worker;
pub mod flow;
mod gating;
mod ids;
mod index;
mod input;
mod job;
mod launch;
pub mod loops;
mod manifests;
mod models;
mod piece;
mod preview;
mod provider;
pub mod reach;
mod refusal;
pub mod relocation;
mod role;
mod rules;
pub mod screening;
pub mod secrets;
pub mod spec;
mod sprint;
mod stall;
mod stand_in;
mod state;
pub mod suggestions;
mod summary;
mod task;
pub mod text;
mod time;
pub mod timeline;
pub mod transcript;
mod turn;
mod world;

pub use accounts::{Account, Accounts, ClientAccounts};
pub use action::*;
pub use attempt::{Attempt, Step};
pub use breaker::{Cluster, Evidence, EvidenceItem, Pattern, Signature};
pub use changes::{Changes, PieceChanges, TaskChange};
pub use event::*;
pub use extras::{ExtraCommit, Extras};
pub use failure::{Failure, FailureKind, Quote, Recovery, Remedy};
pub use gating::*;
pub use ids::*;
pub use input::*;
pub use job::*;
pub use launch::*;
pub use manifests::affects_setup;
pub use models::ModelAdvice;
pub use piece::{Definition, Pause, Piece, PieceRecord, PieceSettings, Start, StoredPiece};
pub use preview::{Preview, PreviewPiece};
pub use provider::{Held, Hold, Holds, Provider, ProviderState, Providers};
pub use refusal::{Code, Refusal};
pub use role::*;
pub use rules::MOST_MOVES;
pub use sprint::*;
pub use stall::{ActivitySample, StallDetector};
pub use stand_in::{Diversion, StandIn};
pub use state::*;
pub use summary::{Hole, HoleKind, Summary, TaskLine};
pub use task::*;
pub use text::counted;
pub use time::{Span, Time};
pub use turn::{Turn, TurnRequest};
pub use world::{Project, World};

#[cfg(test)]
mod tests;
