//! What needs a person, what happened meanwhile, and what is ready.

use reprise_core::Time;
use reprise_core::attention::{Lead, NeedKind, News};
use reprise_core::suggestions::Suggestion;
use reprise_core::transcript::Level;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{HoldView, HostCheck, PieceSummary, TaskView};

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct NeedsYou {
    /// With those that are not listed.
    pub count: u32,
    /// These come before any piece's own needs.
    pub holds: Vec<HeldProvider>,
    /// The most urgent first.
    pub pieces: Vec<NeedyPiece>,
    /// The app setting.
    pub notifications: bool,
}

/// A piece, and where it is.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct PlacedPiece {
    pub project: String,
    /// The project's folder.
    pub repo: String,
    #[serde(flatten)]
    pub summary: PieceSummary,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct HeldProvider {
    pub need: NeedView,
    /// Those that it holds up, at least one. The need's action on any of them lifts it for all.
    pub pieces: Vec<PlacedPiece>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct NeedyPiece {
    pub piece: PlacedPiece,
    /// The 20 most urgent at most.
    pub needs: Vec<NeedView>,
    pub unlisted: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct NeedView {
    /// The same for as long as this need lasts, and another if the task fails anew.
    pub key: String,
    pub kind: NeedKind,
    pub title: String,
    pub reason: String,
    pub lead: Lead,
    /// The words on the leading button.
    pub button: String,
    /// False for what a person brought about themselves.
    pub is_news: bool,
    pub task: Option<TaskView>,
    /// How many tasks cannot run until this one is done.
    pub holds_up: u32,
    pub hold: Option<HoldView>,
    /// The titles of the tasks that approving a plan would make.
    pub proposed: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Reading {
    /// No one need be there, so it changes nothing.
    Peek,
    /// A person has it before them. After their next absence, the report begins here.
    Look,
    /// The report begins here at once.
    Dismiss,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct WhileAway {
    /// `None` if no one had looked before.
    pub since: Option<Time>,
    /// Some of it happened after the latest look.
    pub unseen: bool,
    pub landed_count: u32,
    pub recovered_count: u32,
    /// The CLIs' own estimate.
    #[specta(type = u32)]
    pub cost_usd: f64,
    /// The newest first.
    pub pieces: Vec<PieceNews>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct PieceNews {
    pub piece: PlacedPiece,
    #[serde(flatten)]
    pub news: News,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct ProjectReadiness {
    /// Git, each agent CLI, who pays for it, and the disk.
    pub checks: Vec<HostCheck>,
    /// Who would pay for the default agent.
    pub payer: Option<String>,
    /// About the repository. An error refuses a start.
    pub concerns: Vec<ConcernView>,
    /// `None` also where the settings give one already, even an empty one.
    pub setup: Option<Suggestion>,
    pub gate: Option<Suggestion>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct ConcernView {
    pub code: String,
    pub level: Level,
    pub cause: String,
    pub fix: String,
}
