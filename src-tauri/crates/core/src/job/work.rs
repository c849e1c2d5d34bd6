//! The kinds of job, each with its order and its own type of result.

use serde::{Deserialize, Serialize};

use super::report::*;
use crate::task::Next;
use crate::{Cue, Failure, Note, Time};

/// Each row is `method: Variant(order) -> result`. The four types below follow from the rows, so a
/// job cannot be given a result of another job's type.
macro_rules! jobs {
    ($($(#[$doc:meta])* $method:ident: $Job:ident $(($order:ident: $Order:ty))? -> $Result:ty;)*) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Work {
            $($(#[$doc])* $Job $(($Order))?,)*
        }

        /// Something that carries out jobs: a workspace, or a stand-in for one.
        pub trait Worker {
            $($(#[$doc])* fn $method(&mut self $(, $order: $Order)?) -> Result<$Result, Failure>;)*
        }

        /// The result of a job, as it travels back to the engine.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[expect(clippy::large_enum_variant, reason = "one passes for each job, and none is kept")]
        pub enum JobResult {
            $($Job($Result),)*
        }

        /// An order together with what came of it.
        #[expect(clippy::large_enum_variant, reason = "one passes for each job, and none is kept")]
        #[expect(dead_code, reason = "the rules do not need every order back")]
        pub(crate) enum Finished {
            $($Job($($Order,)? Result<$Result, Failure>),)*
        }

        impl Work {
            pub fn perform(self, worker: &mut impl Worker) -> JobReport {
                let result = match self {
                    $(Self::$Job $(($order))? => worker.$method($($order)?).map(JobResult::$Job),)*
                };
                result.map_or_else(JobReport::Failed, JobReport::Finished)
            }

            /// A result of another job's type can only come from a corrupt message.
            pub(crate) fn paired_with(self, result: Result<JobResult, Failure>) -> Finished {
                let corrupt = || Failure::unexplained("The report of this step could not be read.");
                match self {
                    $(Self::$Job $(($order))? => Finished::$Job($($order,)? match result {
                        Ok(JobResult::$Job(result)) => Ok(result),
                        Ok(_) => Err(corrupt()),
                        Err(failure) => Err(failure),
                    }),)*
                }
            }
        }
    };
}

jobs! {
    /// Makes or rebuilds the worktree and runs `setup`, unless that is done.
    prepare: Prepare(next: Next) -> Completion;
    /// Merges a commit into the worktree, unless that is done or under way.
    merge: Merge(order: MergeOrder) -> Merged;
    /// Runs the agent or the command, and then takes a snapshot of the worktree.
    launch: Launch(order: LaunchOrder) -> LaunchResult;
    /// Looks at what the conversation left, and writes the note for the next one.
    hand_off: Handoff(order: HandoffOrder) -> HandedOff;
    /// Commits the leftovers, and finds out whether there is work to land.
    seal: Seal(order: SealOrder) -> Sealed;
    /// Puts the task's commits on the tip of the piece's branch.
    rebase: Rebase -> RebaseResult;
    /// Moves the piece's branch. The first task of a batch does so for all of it.
    land: Land(order: LandOrder) -> LandResult;
    /// Removes the worktree if it is clean and landed, and fails if it is not.
    tidy: Tidy(landed_as: Option<Stacked>) -> ();
    /// Takes a snapshot of the worktree and removes it.
    clean: Clean -> Cleaned;
    /// Makes the worktree sound, rebuilding it if it is lost.
    recover: Recover -> Completion;
    /// Asks a read-only agent what to do about the task.
    diagnose: Diagnose -> Diagnosed;
    /// Brings the gate's checkout to the commit of the piece's [`crate::Run`], and stacks its batch.
    check_out: CheckOut -> CheckedOut;
    /// Runs `setup` in the gate's checkout.
    set_up: Setup -> Completion;
    /// Runs the gate, and fails if that does.
    gate: Gate -> Completion;
    /// Removes the gate's checkout.
    remove_checkout: RemoveCheckout -> ();
    /// Moves the untouched branch of a queued piece to this base.
    open: Open(base: String) -> Opened;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MergeOrder {
    pub commit: String,
    /// The cue for the launch that follows if the merge leaves something to fix.
    pub cue: Cue,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SealOrder {
    /// The tool calls that were denied, which may explain why nothing changed.
    pub denied: Vec<String>,
}

/// The branch moves to `commit` only if it still stands on `tip`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LandOrder {
    pub tip: String,
    pub commit: String,
}

/// The commits `before..commit` are copies of a task's own, which were made in the gate's checkout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stacked {
    pub before: String,
    pub commit: String,
}

impl Work {
    /// Whether it may start a process under a keeper. The other jobs only run git.
    pub fn may_launch(&self) -> bool {
        use Work::*;
        match self {
            Prepare(_) | Launch(_) | Setup | Gate | Recover | Diagnose => true,
            Handoff(_) | Merge(_) | Seal(_) | Rebase | Land(_) | Tidy(_) | Clean | CheckOut
            | RemoveCheckout | Open(_) => false,
        }
    }

    /// Whether the job runs while its task is idle. The task cannot start until the job is over.
    pub fn is_side_job(&self) -> bool {
        matches!(self, Self::Tidy(_) | Self::Clean | Self::Recover | Self::Diagnose)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LaunchOrder {
    pub cue: Cue,
    pub resume: Option<String>,
    /// The notes that go into the prompt. Later ones are sent to the live launch.
    pub notes: Vec<Note>,
    pub allowance: Option<Allowance>,
    /// The tokens that the launch may use if its CLI reports no cost. The core stops it at that
    /// number.
    pub tokens: Option<u64>,
    /// The fingerprint of the account that pays. `None` for a command.
    pub account: Option<String>,
}

/// What one launch may spend.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Allowance {
    pub usd: f64,
    /// The amount is what was left of the piece's cap, rather than the task's.
    pub of_piece: bool,
    /// The cap that it was taken from, which may change while the launch runs.
    pub cap_usd: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HandoffOrder {
    pub cause: Failure,
    /// For a wrap-up, the time after which the agent must have made a real commit.
    pub commit_since: Option<Time>,
    /// The agent's own closing note, if it got to write one.
    pub words: Option<String>,
    /// The task is then stopped, and no new conversation starts.
    pub by_operator: bool,
}
