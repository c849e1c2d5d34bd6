//! What a task is there for, and what its reviewers and the verdict say.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::SprintPhase;
use crate::flow::Agent;

/// The id of the task that gives the verdict. No other task may have it.
pub const VERDICT_TASK: &str = "(verdict)";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Doer(SprintPhase),
    /// Merges this commit of the base. Its agent starts only if there is something to fix.
    Sync {
        commit: String,
    },
    /// Merges this commit, which holds landed work that has left the piece's branch.
    Restore {
        commit: String,
    },
    /// Merges this commit, which someone pushed to the piece's branch on its remote.
    TakeIn {
        commit: String,
    },
    /// Repairs a result that fails the final check. Its own failure does not hold up Review.
    Repair,
    /// Gives the verdict.
    Verdict,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub role: Role,
    /// The task that proposed it.
    pub parent: Option<String>,
    /// The piece's author did not write it, so the piece's file need not name it.
    pub generated: bool,
    /// The finding or comment that it was made from.
    pub comment: Option<Comment>,
}

impl Default for Origin {
    fn default() -> Self {
        Self { role: Role::Doer(SprintPhase::Build), parent: None, generated: false, comment: None }
    }
}

impl Origin {
    pub(crate) fn generated(role: Role) -> Self {
        Self { role, parent: None, generated: true, comment: None }
    }
}

/// What a task's next or present launch is asked to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Duty {
    /// Do the work of this phase, and propose the tasks of another if there is one.
    Work {
        phase: SprintPhase,
        proposes: Option<SprintPhase>,
    },
    Review {
        phase: SprintPhase,
    },
    Verdict,
}

impl Duty {
    pub const BUILD: Self = Self::Work { phase: SprintPhase::Build, proposes: None };

    pub fn only_reads(self) -> bool {
        !matches!(self, Self::Work { .. })
    }
}

/// One reviewer's conversation about one change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Review {
    /// The attempt whose transcript holds it, from 1.
    pub attempt: u32,
    pub agent: Agent,
    pub model: Option<String>,
    pub stand_in: Option<crate::StandIn>,
    pub conversation: Option<String>,
    /// The conversation's cost, as the CLI reports it.
    pub reported_usd: f64,
    /// An estimate for launches that died before the CLI counted them.
    pub unreported_usd: f64,
    pub opinion: Option<Opinion>,
}

impl Review {
    pub fn cost_usd(&self) -> f64 {
        self.reported_usd + self.unreported_usd
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Opinion {
    pub outcome: ReviewOutcome,
    /// The reviewer's words, or why the review is degraded.
    pub summary: String,
    pub findings: Vec<Comment>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ReviewOutcome {
    Approved,
    Bounced,
    /// No answer came in time, and the work went on without one.
    Degraded,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Verdict {
    pub outcome: VerdictOutcome,
    /// The agent's words, or why the verdict is degraded.
    pub summary: String,
    pub findings: Vec<Comment>,
    /// More work has been added since. The verdict is kept until that is done, for its other
    /// findings.
    pub outdated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum VerdictOutcome {
    Ready,
    ReadyWithGaps,
    NotReady,
    /// No verdict was given.
    Degraded,
}

impl VerdictOutcome {
    pub fn label(self) -> &'static str {
        match self {
            Self::Ready => "Ready",
            Self::ReadyWithGaps => "Ready with gaps",
            Self::NotReady => "Not ready",
            Self::Degraded => "No verdict",
        }
    }
}

/// An agent's finding, or a person's comment on the diff.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Comment {
    pub text: String,
    pub path: Option<String>,
    pub line: Option<u32>,
    /// The version of the file that `line` counts in, as git names a blob. `None` is the tip's.
    pub version: Option<String>,
}

/// The line that a comment is about, as the engine found it.
#[derive(Clone, Debug, PartialEq)]
pub struct CommentedLine {
    pub text: String,
    /// Its number at the piece's tip. `None` if it has been changed or removed since.
    pub at_tip: Option<u32>,
}

impl Comment {
    /// Each comment on a line of its own, to follow a sentence.
    pub(crate) fn list(comments: &[Self]) -> String {
        comments.iter().map(|comment| format!("\n- {comment}")).collect()
    }
}

impl std::fmt::Display for Comment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.path, self.line) {
            (Some(path), Some(line)) => write!(f, "{path}:{line}: {}", self.text),
            (Some(path), None) => write!(f, "{path}: {}", self.text),
            (None, _) => f.write_str(&self.text),
        }
    }
}
