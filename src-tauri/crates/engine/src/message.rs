//! What the loop's inbox holds. Every change to the engine's state begins as one of these.

use std::sync::mpsc::Sender;

use reprise_core::{ClientAccounts, Environment, Input, JobRef, JobReport, Refusal};
use reprise_workspace::Update;

pub enum Message {
    /// Inputs that the core gets in a row, with no other in between. The reply names the jobs that
    /// they ordered.
    Apply {
        inputs: Vec<Input>,
        client: Option<Client>,
        reply: Sender<Result<Vec<JobRef>, Refusal>>,
    },
    Workspace(Update),
    /// A job's final report, once the checks that must come before it are done.
    JobFinished {
        job: JobRef,
        report: Box<JobReport>,
    },
    /// A client works in this project, and may have secrets that its pieces lost in a restart.
    ClientInProject {
        project: reprise_core::ProjectId,
        environment: Environment,
    },
    /// Starts each stored job that is not running. The reply says which, and whether each started.
    RestartDroppedJobs {
        reply: Sender<Vec<(JobRef, bool)>>,
    },
    /// A thread has stopped following a pull request, so the engine may be idle.
    FollowingEnded,
    ClientConnected,
    ClientLeft,
    Exit(ExitReason),
}

/// The client that sent an input, whose environment its piece may take.
pub struct Client {
    pub environment: Environment,
    pub accounts: ClientAccounts,
}

#[derive(Clone, Copy, Debug)]
pub enum ExitReason {
    Idle,
    Asked,
    Interrupted,
}

/// Only names are logged, since the contents may hold secrets that are not concealed yet.
impl std::fmt::Display for Message {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Apply { inputs, .. } => {
                write!(f, "Apply {:?}", Vec::from_iter(inputs.iter().map(<&str>::from)))
            }
            Self::Workspace(update) => write!(f, "Workspace {}", <&str>::from(update)),
            Self::JobFinished { job, .. } => write!(f, "JobFinished {job:?}"),
            Self::ClientInProject { project, .. } => write!(f, "ClientInProject {project:?}"),
            Self::RestartDroppedJobs { .. } => f.write_str("RestartDroppedJobs"),
            Self::FollowingEnded => f.write_str("FollowingEnded"),
            Self::ClientConnected => f.write_str("ClientConnected"),
            Self::ClientLeft => f.write_str("ClientLeft"),
            Self::Exit(reason) => write!(f, "Exit {reason:?}"),
        }
    }
}
