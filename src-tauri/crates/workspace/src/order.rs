//! The orders that a workspace takes.

use std::path::PathBuf;
use std::sync::Arc;

use reprise_core::flow::{Agent, Flow, Leftovers};
use reprise_core::spec::{SpecFile, TaskSpec};
use reprise_core::{
    Account, Action, Attempt, ClusterSettings, Duty, Environment, Failure, Job, JobId, JobRef,
    Note, PieceId, ProjectId, Run,
};
use serde::{Deserialize, Serialize};

use crate::places::{LaunchRef, PieceNames, TaskName};

#[derive(Debug, Serialize, Deserialize)]
pub enum Order {
    /// Carries out a job, unless it is under way. It ends in one final [report](crate::Update::Report).
    Run(Box<JobOrder>),
    /// Interrupts the job's git commands. Its launch is asked to stop, or kept from starting.
    Stop { job: JobRef, launch: Option<LaunchRef> },
    /// Interrupts the job's git commands, and ends its launch at once.
    Kill { job: JobRef, launch: Option<LaunchRef> },
    /// Passes notes on to a live agent, in the words of the prompt templates in `checkout`.
    SendNotes { launch: LaunchRef, agent: Agent, notes: Vec<Note>, checkout: PathBuf },
    /// Answers the job's [`MayLaunch`](crate::Update::MayLaunch) or [`MayTidy`](crate::Update::MayTidy).
    Answer { job: JobRef, may_go_on: bool },
    /// Gives the piece's present settings to its jobs that wait for a Pod.
    ConfigureCluster(PieceId, ClusterSettings),
    /// Deletes the Jobs that a piece at rest has kept for a next launch.
    ReleasePods { piece: PieceId, token: String, environment: Environment },
    /// Drops what was cached for the piece's sandboxes, so that it is read again.
    ClearCache(PieceId),
    /// Makes one spare worktree at the tip of `branch`.
    MakeSpare { piece: PieceId, branch: String, sandbox: SandboxSettings },
    /// Interrupts the making of the piece's spare worktree.
    CancelSpare(PieceId),
    /// Removes the piece's oldest spare worktree.
    DiscardSpare { piece: PieceId, environment: Environment },
    /// Removes the spare worktrees that an earlier process left on disk.
    DiscardOldSpares { environment: Environment },
}

/// A job, with all that it has to know of its piece.
#[derive(Debug, Serialize, Deserialize)]
pub struct JobOrder {
    pub reference: JobRef,
    /// Its work is never `Work::Land` or `Work::Open`, since the engine moves the piece's branch itself.
    pub job: Job,
    pub names: PieceNames,
    /// Its `roles` are not serialised. A briefing names the agent and the model instead.
    pub flow: Flow,
    pub sandbox: SandboxSettings,
    pub owner: JobOwner,
}

/// What a piece's sandboxes are built from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SandboxSettings {
    pub is_on: bool,
    /// The flow's `allow`.
    pub allow: Vec<String>,
    /// The piece's variables as its client gave them, secrets included.
    pub environment: Environment,
    pub project: ProjectId,
    /// The user's checkout of the project.
    pub checkout: PathBuf,
    /// The checkouts of the other projects, whose `.env` files are hidden.
    pub other_projects: Vec<PathBuf>,
    /// The config folders of the agents' profiles, each of which only its own agent may read.
    pub config_folders: Vec<PathBuf>,
}

/// Whose job it is, which decides the worktree that it runs in.
#[derive(Debug, Serialize, Deserialize)]
pub enum JobOwner {
    Task(TaskFacts),
    Gate(GateFacts),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct TaskFacts {
    pub name: TaskName,
    pub spec: Arc<TaskSpec>,
    /// How many attempts the task has had, the present one included.
    pub attempt_count: usize,
    /// The snapshot that the worktree is rebuilt from if it is lost.
    pub saved: Option<String>,
    /// Whether earlier launches have left work.
    pub has_work: bool,
    /// The report of the task's last job has ordered this one, so nobody has been at the worktree since.
    pub follows_at_once: bool,
    pub is_verdict: bool,
    pub leftovers: Leftovers,
    /// The commit that the task merges, if it is there to merge one.
    pub merges: Option<String>,
    pub briefing: Briefing,
}

/// The further facts that three kinds of work need. They are too large to send with every job.
#[derive(Debug, Serialize, Deserialize)]
pub enum Briefing {
    None,
    Launch(Box<LaunchBriefing>),
    /// The task's latest attempt.
    Handoff(Option<Box<Attempt>>),
    Diagnosis(Box<DiagnosisBriefing>),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LaunchBriefing {
    /// `None` for a command task.
    pub agent: Option<Agent>,
    pub model: Option<String>,
    pub duty: Duty,
    pub timeout: std::time::Duration,
    /// Who paid before the engine was restarted. The launch is refused if another account would pay.
    pub earlier_account: Option<Account>,
    pub gate: Option<String>,
    /// The run of the gate whose output describes the task's work as it stands.
    pub last_gate: Option<JobId>,
    /// The attempt of another agent, if this launch takes over from it.
    pub takes_over_from: Option<Attempt>,
    pub context: PromptContext,
}

/// What an agent's prompt says of the piece. The workspace adds what has to be read from disk.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct PromptContext {
    pub goal: Option<String>,
    pub spec_file: Option<SpecFile>,
    /// Nothing that the task commits will land, since it only plans.
    pub leaves_out_work: bool,
    /// The title and the closing summary of each task that this one needs.
    pub needs: Vec<(String, String)>,
    /// The title and the output of the task that proposed this one, and so on up. Earliest first.
    pub ancestors: Vec<(String, String)>,
    /// The two revisions whose diff a reviewer or the verdict is shown.
    pub diff_range: Option<(String, String)>,
    /// For a reviewer: the closing summary of the work under review.
    pub closing_words: String,
    /// For a reviewer: the tasks that the work proposes.
    pub proposal: Vec<TaskSpec>,
    /// For a reviewer that has approved the task before: the paths of a conflict resolved since.
    pub resolution: Vec<String>,
    /// For the verdict: a line for each task.
    pub tasks: Vec<String>,
    /// For the verdict: a line for each thing that the piece has left undone.
    pub holes: Vec<String>,
    /// If the piece's tip fails the gate by itself: its name, and the job that showed it.
    pub red_tip: Option<(String, JobId)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct DiagnosisBriefing {
    pub agent: Agent,
    pub model: Option<String>,
    /// As [`LaunchBriefing::earlier_account`].
    pub earlier_account: Option<Account>,
    /// As [`LaunchBriefing::last_gate`].
    pub last_gate: Option<JobId>,
    pub failure: Option<Failure>,
    pub attempts: Vec<Attempt>,
    /// The actions that the agent may recommend.
    pub actions: Vec<Action>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct GateFacts {
    /// `None` when no run is left, and the gate's checkout is to be removed.
    pub run: Option<Run>,
    /// If one task is gated alone: its id, and how many attempts it has had.
    pub lone_task: Option<(String, usize)>,
    /// The tasks of the batch after the first, in order. `None` for one with no commits to land.
    pub stack: Vec<Option<TaskName>>,
}
