//! Waits for a cluster, and tells the engine what for.

use std::io;
use std::time::{Duration, Instant};

use reprise_cluster::{Trouble, Wakeup};
use reprise_core::{Failure, JobRef, JobUpdate, RunnerTrouble, RunnerWait};

use crate::workspace::Workspace;

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// Connections break now and then, and a Pod's status lags behind its end. Neither is worth telling.
const QUIET_RETRIES: Duration = Duration::from_secs(5);

/// Why one try did not get through.
pub enum Setback {
    /// The cluster is at work on it.
    NotYet,
    Trouble(Trouble),
    Failed(Failure),
}

impl From<Trouble> for Setback {
    fn from(trouble: Trouble) -> Self {
        Self::Trouble(trouble)
    }
}

impl From<Failure> for Setback {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl From<io::Error> for Setback {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::{BrokenPipe, ConnectionAborted, Interrupted, InvalidData, TimedOut};
        match error.kind() {
            Interrupted => Self::NotYet,
            BrokenPipe | ConnectionAborted | TimedOut => {
                Trouble(RunnerTrouble::Unreachable, error.to_string()).into()
            }
            InvalidData => Trouble(RunnerTrouble::ImageUnfit, error.to_string()).into(),
            _ => Failure::unexplained(format!(
                "Its files could not be copied to or from its Pod: {error}."
            ))
            .into(),
        }
    }
}

pub struct Waiting<'a> {
    workspace: &'a Workspace,
    job: &'a JobRef,
    pub wakeup: Wakeup,
    began: Instant,
    /// The last trouble, and since when it has lasted.
    trouble: Option<(RunnerTrouble, Instant)>,
}

impl<'a> Waiting<'a> {
    pub fn new(workspace: &'a Workspace, job: &'a JobRef) -> Self {
        Self {
            workspace,
            job,
            wakeup: workspace.pods.wakeups.subscribe(),
            began: Instant::now(),
            trouble: None,
        }
    }

    /// Pauses before the next try, and longer as the wait goes on.
    pub fn pause(&mut self, trouble: Option<Trouble>) {
        if let Some(Trouble(trouble, detail)) = trouble {
            self.trouble.take_if(|(last, _)| *last != trouble);
            let waited = self.trouble.get_or_insert((trouble, Instant::now())).1.elapsed();
            if trouble != RunnerTrouble::Unreachable || waited >= QUIET_RETRIES {
                let needs_person =
                    trouble.needs_person(waited, self.workspace.pods.has_any(self.job.piece));
                self.tell(Some(RunnerWait { trouble, detail, needs_person }));
            }
        }
        self.wakeup.sleep((self.began.elapsed() / 8).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
    }

    /// This is told even if this job has not waited, since it may have under an earlier engine.
    pub fn got_through(&mut self) {
        (self.began, self.trouble) = (Instant::now(), None);
        self.tell(None);
    }

    fn tell(&self, wait: Option<RunnerWait>) {
        self.workspace.outbox.update(self.job, JobUpdate::RunnerWait(wait));
    }
}
