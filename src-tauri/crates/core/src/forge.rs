//! A pull request on GitHub or GitLab: what the forge says of it, and what has been done about that.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{PullRequest, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, specta::Type)]
#[serde(rename_all = "lowercase")]
pub enum Forge {
    GitHub,
    GitLab,
}

impl Forge {
    pub const ALL: [Self; 2] = [Self::GitHub, Self::GitLab];

    pub fn program(self) -> &'static str {
        match self {
            Self::GitHub => "gh",
            Self::GitLab => "glab",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::GitHub => "GitHub",
            Self::GitLab => "GitLab",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ForgeRepo {
    pub forge: Forge,
    pub host: String,
    /// The owner and the name, as in `o/r`.
    pub path: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PullRequestId {
    /// The repository that it asks to be merged into, which for a fork is upstream.
    pub repository: ForgeRepo,
    pub number: u32,
}

/// What a piece keeps about the pull request that it follows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Following {
    pub id: PullRequestId,
    /// The commit of the piece's that the remote's branch was last known to be at.
    pub pushed: String,
    /// The tasks with a greater serial were added after the last push.
    pub pushed_serial: u32,
    /// The ids of the tasks that `follow_pr` has added since the last push.
    pub unpushed: BTreeSet<String>,
    pub handled: BTreeSet<Matter>,
    /// The automatic fixes since the checks were last green, and the checks that they were for.
    pub fixes: u32,
    pub fixed_checks: BTreeSet<String>,
    /// The tasks that `follow_pr` has added since a person last acted on the pull request.
    pub responses: u32,
    /// `None` until the forge has answered.
    pub status: Option<ForgeStatus>,
    pub trouble: Option<Trouble>,
}

/// Something on the forge that is acted on at most once.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Matter {
    Push { commit: String },
    Conflict { head: String },
    Check { head: String, name: String },
    Comment { id: String },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ForgeStatus {
    pub state: PullRequestState,
    pub target: String,
    /// The commit that the checks and the mergeability are about.
    pub head: String,
    pub mergeability: Mergeability,
    pub checks: Vec<ForgeCheck>,
    pub reviews: Vec<ForgeReview>,
    /// The unresolved comments, and the texts of the reviews that request changes.
    pub comments: Vec<ForgeComment>,
    pub foreign: Option<ForeignPush>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, specta::Type)]
#[serde(rename_all = "snake_case")]
pub enum PullRequestState {
    #[default]
    Open,
    Merged,
    Closed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, specta::Type)]
#[serde(rename_all = "snake_case")]
pub enum Mergeability {
    /// The forge has not worked it out yet, which is no conflict.
    #[default]
    Unknown,
    Clean,
    Conflict,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, specta::Type)]
pub struct ForgeCheck {
    pub name: String,
    pub state: CheckState,
    pub url: Option<String>,
    /// What the forge says of the result, which may be nothing.
    pub summary: String,
    /// The path of its log in the forge's API, if the forge has the log.
    pub log: Option<String>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, specta::Type,
)]
#[serde(rename_all = "snake_case")]
pub enum CheckState {
    Failed,
    Running,
    /// It has no result and may never get one: it was cancelled, or waits for a person or another service.
    Undecided,
    Passed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, specta::Type)]
pub struct ForgeReview {
    pub author: String,
    /// False if the review requests changes.
    pub approves: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, specta::Type)]
pub struct ForgeComment {
    pub id: String,
    pub author: String,
    /// The forge has confirmed that the author can write to the repository.
    pub can_write: bool,
    pub text: String,
    pub path: Option<String>,
    pub line: Option<u32>,
    /// The commit in whose files `line` counts.
    pub commit: Option<String>,
    pub url: Option<String>,
}

/// The remote's branch is at a commit that Reprise did not push.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ForeignPush {
    pub commit: String,
    /// The push was forced, and left out commits that Reprise had pushed.
    pub is_rewrite: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ForgeError {
    pub kind: ForgeErrorKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ForgeErrorKind {
    Login,
    RateLimit { until: Time },
    Unreachable,
    NotFound,
    Refused,
}

/// Why the pull request cannot be followed at present.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trouble {
    pub error: ForgeError,
    pub since: Time,
}

impl Trouble {
    /// A rate limit and an outage pass by themselves.
    pub fn needs_a_person(&self) -> bool {
        !matches!(self.error.kind, ForgeErrorKind::RateLimit { .. } | ForgeErrorKind::Unreachable)
    }
}

/// What can be done about a pull request. An earlier one makes the later ones out of date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, specta::Type)]
#[serde(rename_all = "kebab-case")]
pub enum Response {
    TakeIn,
    Update,
    Fix,
    Address,
}

impl Response {
    pub fn label(self) -> &'static str {
        match self {
            Self::TakeIn => "Take In",
            Self::Update => "Update from Base",
            Self::Fix => "Fix",
            Self::Address => "Address",
        }
    }

    /// The option of `reprise pr` that asks for it.
    pub fn option(self) -> &'static str {
        match self {
            Self::TakeIn => "--take-in",
            Self::Update => "--update",
            Self::Fix => "--fix",
            Self::Address => "--address",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, specta::Type)]
pub struct Offer {
    pub response: Response,
    pub title: String,
    pub reason: String,
    pub button: String,
    /// `follow_pr` will do it, so it asks nothing of a person.
    pub is_automatic: bool,
}

/// What `follow_pr` does next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FollowStep {
    Respond(Response),
    Push,
}

/// A response, with what the engine has gathered for its task.
#[derive(Clone, Debug, PartialEq)]
pub enum Material {
    /// `is_new` is false if the piece's branch has the commit already.
    TakeIn { commit: String, is_new: bool },
    /// `commit` is `None` if the piece's branch has all of the base already.
    Update { base: String, commit: Option<String> },
    /// The name of each failed check, and the end of its log.
    Fix { logs: Vec<(String, String)> },
    /// Each comment, and the line of code that it is on.
    Address { comments: Vec<(ForgeComment, Option<String>)> },
}

#[derive(Clone, Debug, PartialEq)]
pub enum PullRequestInput {
    /// The branch was pushed at `commit`. `id` is that of its open pull request.
    Pushed {
        pull_request: PullRequest,
        id: Option<PullRequestId>,
        commit: String,
        skipped_gate: bool,
        by_itself: bool,
    },
    /// The forge was asked for the open pull request of a branch that had been pushed at `commit`.
    Found {
        open: Option<(PullRequestId, String)>,
        commit: String,
    },
    /// `asked_at` is [`Following::pushed`] as it was when the forge was asked, and `pushed` is what git has shown it to be.
    Seen {
        asked_at: String,
        pushed: String,
        status: ForgeStatus,
    },
    /// `None` ends the trouble.
    Trouble(Option<ForgeError>),
    Respond {
        material: Material,
        by_itself: bool,
    },
}

impl Following {
    pub(crate) fn new(id: PullRequestId) -> Self {
        Self {
            id,
            pushed: String::new(),
            pushed_serial: 0,
            unpushed: BTreeSet::new(),
            handled: BTreeSet::new(),
            fixes: 0,
            fixed_checks: BTreeSet::new(),
            responses: 0,
            status: None,
            trouble: None,
        }
    }

    /// A person's action gives `follow_pr` its tries back.
    pub(crate) fn reset_limits(&mut self) {
        (self.fixes, self.fixed_checks, self.responses) = (0, BTreeSet::new(), 0);
    }

    pub fn state(&self) -> PullRequestState {
        self.status.as_ref().map(|status| status.state).unwrap_or_default()
    }

    /// The checks and the mergeability say nothing of the piece while they are about another commit.
    pub fn current_status(&self) -> Option<&ForgeStatus> {
        self.status.as_ref().filter(|status| status.head == self.pushed && status.foreign.is_none())
    }

    pub fn is_handled(&self, comment: &ForgeComment) -> bool {
        self.handled.contains(&Matter::Comment { id: comment.id.clone() })
    }

    /// How long it is until the forge's rate limit lets it be asked again.
    pub fn rate_limit_left(&self, now: Time) -> Duration {
        match self.trouble.as_ref().map(|trouble| trouble.error.kind) {
            Some(ForgeErrorKind::RateLimit { until }) => until.since(now),
            _ => Duration::ZERO,
        }
    }

    /// How long to wait after `quiet` polls in a row that brought no news. It doubles from `shortest`.
    pub fn pause(&self, shortest: Duration, quiet: u32) -> Duration {
        let most = match &self.status {
            _ if self.trouble.is_some() => 30,
            Some(status) if status.has_check(CheckState::Running) => 2,
            _ => 10,
        };
        shortest * 2_u32.saturating_pow(quiet).min(most)
    }
}

impl ForgeStatus {
    pub fn has_check(&self, state: CheckState) -> bool {
        self.checks.iter().any(|check| check.state == state)
    }

    pub fn failed_checks(&self) -> impl Iterator<Item = &ForgeCheck> {
        self.checks.iter().filter(|check| check.state == CheckState::Failed)
    }
}
