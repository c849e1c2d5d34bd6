//! Work beside a task that rests: tidying, cleaning, recovering and diagnosing.

use super::Turn;
use crate::job::{Job, Report, Sign, Work};
use crate::piece::Piece;
use crate::task::Phase;
use crate::transcript::Level;
use crate::{Code, Diagnosis, FailureKind, Refusal};

impl Piece {
    /// Nothing of the task is at work in its worktree.
    pub fn is_cleanable(&self, at: usize) -> bool {
        !self.index.active.contains(&at) && self.tasks()[at].progress.job.is_none()
    }
}

impl Turn<'_> {
    pub(super) fn begin_aside(&mut self, at: usize, work: Work) {
        self.piece.update(at, |task| task.progress.mishap = None);
        self.piece.assign(at, work);
    }

    pub(crate) fn clean(&mut self, id: &str) -> Result<(), Refusal> {
        let at = self.piece.find(id)?;
        if self.piece.record.start.is_none() {
            return Err(self.piece.still_a_draft());
        }
        if !self.piece.is_cleanable(at) {
            return Err(Refusal::new(
                Code::NotAtRest,
                format!("Task `{id}` is at work in its worktree."),
            )
            .hint("Stop it first."));
        }
        self.begin_aside(at, Work::Clean);
        Ok(())
    }

    pub(super) fn aside_report(&mut self, at: usize, job: Job, report: Report) {
        match (&job.work, report) {
            (_, Report::Sign(Sign::Spawned { pid })) => {
                return self.piece.update(at, |task| task.with_job(|job| job.pid = pid));
            }
            (_, Report::Sign(Sign::IgnoresStop)) => return self.flag_ignored_stop(at, &job),
            (_, Report::Sign(_)) => return,
            (Work::Tidy(_), Report::Succeeded) => {
                self.piece.update(at, |task| task.progress.has_worktree = false)
            }
            (Work::Tidy(_), Report::Failed(failure)) => {
                self.piece.tell(
                    Some(at),
                    "worktree_kept",
                    Level::Info,
                    format!("Its worktree is kept. {}", failure.reason),
                );
            }
            (_, Report::Cleaned { snapshot }) => self.cleaned(at, snapshot),
            (Work::Recover, Report::Succeeded) => self.recovered(at),
            (_, Report::Diagnosed { advice, cost_usd }) => {
                self.piece.update(at, |task| task.progress.diagnoses_usd += cost_usd);
                match advice {
                    Ok(diagnosis) => self.diagnosed(at, diagnosis),
                    Err(reason) => self.mishap(at, reason),
                }
            }
            (_, Report::Failed(failure)) => self.mishap(at, failure.reason),
            _ => self.mishap(at, "It was cut short.".into()),
        }
        self.piece.update(at, |task| task.progress.job = None);
    }

    fn mishap(&mut self, at: usize, reason: String) {
        let what = match self.task(at).progress.job.as_ref().map(|job| &job.work) {
            Some(Work::Diagnose) => "No diagnosis came.",
            Some(Work::Recover) => "It could not be recovered.",
            _ => "Its worktree is kept.",
        };
        let text = format!("{what} {reason}");
        self.piece.tell(Some(at), "task_mishap", Level::Warning, &text);
        self.piece.update(at, |task| task.progress.mishap = Some(text));
    }

    fn cleaned(&mut self, at: usize, snapshot: Option<String>) {
        let kept = snapshot
            .as_ref()
            .map_or(String::new(), |snapshot| format!(" What it held is in {snapshot}."));
        self.piece.tell(
            Some(at),
            "worktree_cleaned",
            Level::Info,
            format!("Its worktree was removed.{kept}"),
        );
        self.piece.update(at, |task| {
            task.progress.has_worktree = false;
            task.progress.saved =
                snapshot.filter(|_| task.progress.has_work).or(task.progress.saved.take());
        });
    }

    /// Whether what was recovered is whole is for a person to say, so nothing lands by itself.
    fn recovered(&mut self, at: usize) {
        self.announce(at, "task_recovered", Level::Success, "Its worktree is sound.");
        self.piece.update(at, |task| task.progress.has_worktree = true);
        if matches!(self.task(at).phase(), Phase::Blocked(block) if block.failure.is(FailureKind::Unverifiable))
        {
            self.rest(at, Phase::Stopped { unstarted: None });
        }
    }

    fn diagnosed(&mut self, at: usize, diagnosis: Diagnosis) {
        let text = format!(
            "Diagnosis: {} is recommended. {}",
            diagnosis.action.label(),
            diagnosis.explanation
        );
        self.announce(at, "task_diagnosed", Level::Info, text);
        self.piece.update(at, |task| task.progress.diagnosis = Some(diagnosis));
    }
}
