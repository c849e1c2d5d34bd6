//! Views of what needs the user, what happened while they were away, and whether a project is
//! ready.

use reprise_core::Time;
use reprise_core::attention::{Lead, NeedKind, News};
use reprise_core::suggestions::Suggestion;
use reprise_core::transcript::Level;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{HoldView, HostCheck, PieceSummary, TaskView};

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct NeedsYou {
    /// The number of needs, including those that are not listed.
    pub count: u32,
    /// Providers that are on hold. They are shown before any piece's own needs.
    pub holds: Vec<HeldProvider>,
    /// The most urgent first.
    pub pieces: Vec<PieceNeeds>,
    /// The value of the app's `notifications` setting.
    pub notifications: bool,
}

/// A piece's summary, with the project that it belongs to.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct PieceInProject {
    pub project: String,
    /// The project's folder.
    pub repo: String,
    #[serde(flatten)]
    pub summary: PieceSummary,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct HeldProvider {
    pub need: NeedView,
    /// The pieces that the hold delays, of which there is at least one. Taking the need's action on
    /// any of them lifts the hold for all.
    pub pieces: Vec<PieceInProject>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct PieceNeeds {
    pub piece: PieceInProject,
    /// The piece's most urgent needs, at most 20.
    pub needs: Vec<NeedView>,
    pub unlisted: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct NeedView {
    /// Identifies this need for as long as it lasts. A task that fails again gets a new key.
    pub key: String,
    pub kind: NeedKind,
    pub title: String,
    pub reason: String,
    pub lead: Lead,
    /// The label of the leading button.
    pub button: String,
    /// False if the user caused this themselves, so that it needs no notification.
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
pub enum ReportAccess {
    /// Only read the report. This changes nothing, since the user may not be there.
    Peek,
    /// The user is looking at the report. After their next absence, it will start from this moment.
    Look,
    /// Clear the report, so that it starts from this moment at once.
    Dismiss,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct WhileAway {
    /// When the report starts. `None` if the user has never looked at it.
    pub since: Option<Time>,
    /// Part of the report happened after the user last looked.
    pub unseen: bool,
    pub landed_count: u32,
    pub recovered_count: u32,
    /// The cost, as the agent CLIs estimate it.
    #[specta(type = u32)]
    pub cost_usd: f64,
    /// The newest first.
    pub pieces: Vec<PieceNews>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct PieceNews {
    pub piece: PieceInProject,
    #[serde(flatten)]
    pub news: News,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct ProjectReadiness {
    /// The checks of git, each agent CLI, who pays for it, and the disk.
    pub checks: Vec<HostCheck>,
    /// Who would pay for the default agent.
    pub payer: Option<String>,
    /// Problems with the repository. A piece cannot start while one of them is an error.
    pub concerns: Vec<ConcernView>,
    /// A suggested command. This and `gate` are `None` if there is no suggestion, or if the
    /// settings already give a command, even an empty one.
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
