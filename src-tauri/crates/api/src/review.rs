//! Review: the diff, and what is done with the branch.

pub use reprise_core::diff::Patch;
use reprise_core::diff::{DiffFile, MergeMethod};
use reprise_core::{Extras, FinalCheck, Hole, PieceState, PullRequest, TaskLine, Verdict};
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::PieceView;

/// Selects the changes that `ReviewView::files` lists.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(tag = "of", rename_all = "snake_case")]
pub enum DiffScope {
    Piece,
    /// What the task landed.
    Task {
        task: String,
    },
    /// What the attempt landed, or else what its snapshot holds. `None` means the latest attempt that has a snapshot.
    Attempt {
        task: String,
        attempt: Option<u32>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct ReviewView {
    pub name: String,
    pub state: PieceState,
    pub branch: String,
    pub base: String,
    /// The commit that the branch is at.
    pub tip: String,
    /// The branch that the base refers to. `None` if the base is a tag or a commit.
    pub target: Option<String>,
    /// The user's local branches, the latest first.
    pub branches: Vec<String>,
    /// The base's branch as it was last fetched from each remote: `origin/main`.
    pub remote_branches: Vec<String>,
    /// What a merge would do. `None` unless the whole piece was asked for.
    pub merge: Option<MergeView>,
    /// How many commits of the base the branch lacks.
    pub behind: u32,
    /// The commits that `files` compares. `None` if the task has nothing to show.
    pub range: Option<[String; 2]>,
    pub files: Vec<DiffFile>,
    /// `None` if no gate has run.
    pub gate: Option<GateRun>,
    /// The result of gating a fresh clone of the tip. `None` if it is not known.
    pub final_check: Option<FinalCheck>,
    /// The gate that a pull request would run first.
    pub gate_before_push: Option<String>,
    /// The piece was merged or pushed with `--no-gate`.
    pub gate_skipped: bool,
    /// Some task has run with the sandbox off.
    pub ran_unsandboxed: bool,
    /// Gates that passed only on a second run, and lines that both a task and `setup` edited.
    pub cautions: Vec<TaskLine>,
    /// Who worked in place of a task's first choice, and why.
    pub stand_ins: Vec<TaskLine>,
    /// The calls that agents were denied, each with what would permit it.
    pub denied: Vec<TaskLine>,
    /// Tasks that are done with no change, each with its agent's reason.
    pub unchanged: Vec<TaskLine>,
    #[specta(type = u32)]
    pub cost_usd: f64,
    pub holes: Vec<Hole>,
    pub decisions: Vec<TaskLine>,
    pub anomalies: Vec<TaskLine>,
    pub verdict: Option<Verdict>,
    pub being_judged: bool,
    /// For each of the verdict's findings, the id of its follow-up task, if it has one.
    pub follow_ups: Vec<Option<String>>,
    pub pull_request: Option<PullRequest>,
}

/// What a merge would do. `ReviewView::files` then lists what the merge would add to its target.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct MergeView {
    pub into: String,
    /// The method that is used if the request names none.
    pub method: MergeMethod,
    /// The target holds earlier work of the piece as a squash, and `files` is what is new since.
    pub since_squash: bool,
    /// The piece is merged, so `files` is what it has added.
    pub is_merged: bool,
    /// The paths that conflict. For these, `files` shows the piece's side.
    pub conflicts: Vec<String>,
    pub extras: Option<Extras>,
    /// The gate that the merge would run first, because the merged files have not passed it.
    pub gate: Option<String>,
}

/// The last run of a gate on a task's work.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct GateRun {
    pub command: String,
    pub outcome: GateOutcome,
    /// The task and attempt whose transcript holds the gate's output.
    pub task: String,
    pub attempt: u32,
    /// The gate passed on exactly the commit that the branch is at.
    pub covers_tip: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum GateOutcome {
    Running,
    Passed,
    Failed,
    /// The run was stopped, or its result was lost.
    Unfinished,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Synced {
    pub base: String,
    /// The task that merges the base. `None` if the branch already has all of it.
    pub task: Option<String>,
    pub piece: PieceView,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Merged {
    pub into: String,
    pub method: MergeMethod,
    /// The target's new tip. `None` if the target already had the work.
    pub commit: Option<String>,
    pub piece: PieceView,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct PullRequestDraft {
    pub title: String,
    pub body: String,
    /// The target branch. `None` if the user has to name one.
    pub target: Option<String>,
    /// The default comes first.
    pub remotes: Vec<RemoteView>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct RemoteView {
    pub name: String,
    /// The address of the repository's web page.
    pub url: Option<String>,
    /// `gh` or `glab`, if one is installed that may work with this remote.
    pub program: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct PullRequestResult {
    pub pull_request: PullRequest,
    /// The pull request was already open.
    pub updated: bool,
    /// The compare page, with the title and body filled in, if the pull request still has to be
    /// opened there.
    pub page: Option<String>,
    /// What `gh` or `glab` could not do. The branch has been pushed even so.
    pub problem: Option<String>,
    pub piece: PieceView,
}
