//! Running out of processes or file descriptors. That is the host's trouble, so the job is repeated,
//! no task is blamed, and fewer run at once.

use super::Transition;
use crate::job::Finished;
use crate::provider::{Shortage, Throttle};
use crate::{
    Completion, Event, Interruption, Job, JobReport, JobResult, LaunchResult, TaskKey, Work, World,
};

/// After this many failures in a row at the lowest limit, a job's failure stands and a person is asked.
const MOST_FAILURES: u32 = 20;

impl World {
    /// How many tasks may work at once, if the machine allows fewer than `max_agents`.
    pub fn host_limit(&self) -> Option<usize> {
        let lowered = self.providers.shortage.map_or(usize::MAX, |it| it.throttle.limit as usize);
        Some(lowered.min(self.host_capacity)).filter(|limit| *limit < self.max_agents)
    }
}

impl Transition<'_> {
    /// Keeps count of a shortage, and returns whether the job is to be repeated because of one.
    pub(super) fn weigh_shortage(&mut self, job: &Job, report: &JobReport) -> bool {
        if !report.is_shortage() {
            let got_through = matches!(
                report,
                JobReport::Finished(
                    JobResult::Launch(LaunchResult::Ended { .. })
                        | JobResult::Land(_)
                        | JobResult::Gate(Completion::Done)
                )
            );
            if let Some(shortage) = self.providers.shortage.as_mut().filter(|_| got_through) {
                shortage.failures = 0;
            }
            return false;
        }
        let earlier = self.providers.shortage;
        let most = earlier.map_or(self.max_agents as u32, |it| it.throttle.limit);
        let limit = (most.min(self.piece.flow().parallel) / 2).max(1);
        let failures = earlier.map_or(0, |it| it.failures) + u32::from(most == 1);
        self.providers.shortage =
            Some(Shortage { throttle: Throttle::at(limit, self.now.wall), failures });
        if earlier.is_none() || limit < most {
            self.log(Event::HostThrottled { limit });
        }
        job.stop.is_none() && failures <= MOST_FAILURES
    }

    pub(super) fn repeat_after_shortage(
        &mut self,
        at: Option<TaskKey>,
        job: &Job,
        finished: Finished,
    ) {
        match (at, finished) {
            (Some(at), Finished::Launch(_, Ok(LaunchResult::Ended { ending, snapshot }))) => {
                self.record_ending(at, job, &ending, &snapshot);
                self.requeue(at, Interruption::Shortage);
            }
            // These two give up their slot, which is what makes fewer run at once.
            (Some(at), Finished::Prepare(..) | Finished::Launch(..)) => {
                self.requeue(at, Interruption::Shortage)
            }
            (Some(at), _) => self.piece.assign_job(at, job.work.clone()),
            (None, Finished::RemoveCheckout(_)) => self.start_gate_job(Work::RemoveCheckout),
            (None, Finished::CheckOut(_)) => self.start_gate_job(Work::CheckOut),
            (None, _) => self.repeat_run(),
        }
    }
}
