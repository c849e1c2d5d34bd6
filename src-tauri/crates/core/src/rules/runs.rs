//! One run in the gate's checkout, from checking out to its result.

use super::Transition;
use crate::job::{CheckedOut, Completion, Finished, Job, JobUpdate, Work};
use crate::{BaseCheck, Event, Failure, FailureKind, GateResult, GateSubject, Purpose};

const MOST_INTERRUPTIONS: u32 = 3;

impl Transition<'_> {
    pub(super) fn run_job_updated(&mut self, job: &Job, update: JobUpdate) {
        let refused = match update {
            JobUpdate::Spawned { pid } => {
                self.piece.edit().gating.job.iter_mut().for_each(|job| job.pid = pid);
                self.record_batch_step(job);
                None
            }
            JobUpdate::Refused(item) => Some(item),
            _ => return,
        };
        for at in self.batch_members() {
            if self.task(at).progress.refused != refused {
                self.piece.update(at, |task| task.progress.refused = refused.clone());
            }
        }
    }

    pub(super) fn run_job_finished(&mut self, job: &Job, finished: Finished) {
        let gating = &mut self.piece.edit().gating;
        gating.job = None;
        if let Finished::Open(_, result) = finished {
            return self.opened(result);
        }
        let Some(run) = &mut gating.run else {
            gating.has_checkout = false;
            return;
        };
        use Completion::{Done, Interrupted};
        match finished {
            _ if job.stop.is_some() => self.abandon_run(),
            Finished::CheckOut(Ok(CheckedOut { commit, stacked, needs_setup, is_fresh })) => {
                run.is_fresh = is_fresh;
                run.tip.get_or_insert(commit.clone());
                run.commit = Some(commit);
                self.record_stack(stacked);
                self.log_run_start();
                if needs_setup { self.start_gate_job(Work::Setup) } else { self.run_gate(job) }
            }
            Finished::Setup(Ok(Done)) => self.run_gate(job),
            Finished::Gate(Ok(Done)) => self.conclude_run(job, None),
            Finished::Setup(Ok(Interrupted)) | Finished::Gate(Ok(Interrupted)) => {
                if run.interruptions < MOST_INTERRUPTIONS {
                    run.interruptions += 1;
                    return self.repeat_run();
                }
                let failure = Failure::new(FailureKind::Lost, "Its setup or gate was cut short.");
                self.conclude_run(job, Some(failure));
            }
            Finished::CheckOut(Err(failure))
            | Finished::Setup(Err(failure))
            | Finished::Gate(Err(failure)) => self.conclude_run(job, Some(failure)),
            // A run orders no other kind of job.
            _ => self.abandon_run(),
        }
    }

    fn run_gate(&mut self, last: &Job) {
        match self.piece.record.gating.run.as_ref().and_then(|run| run.gate.as_ref()) {
            Some(_) => self.start_gate_job(Work::Gate),
            None => self.conclude_run(last, None),
        }
    }

    /// Repeats the run from checking out, since the interrupted process may have left the files in
    /// any state.
    pub(super) fn repeat_run(&mut self) {
        for at in self.batch_members() {
            self.log_and_note(at, Event::JobRepeated { in_gate: true });
        }
        let gating = &mut self.piece.edit().gating;
        let first = gating.batch().and_then(|batch| batch.members[0].commit.clone());
        if let Some(run) = gating.run.as_mut().filter(|_| first.is_some()) {
            run.commit = first;
        }
        self.start_gate_job(Work::CheckOut);
    }

    fn log_run_start(&mut self) {
        let Some(run) = &self.piece.record.gating.run else { return };
        let subject = match &run.purpose {
            Purpose::Batch(_) => return self.log_batch_start(),
            Purpose::Base => GateSubject::Base,
            Purpose::Tip => GateSubject::Tip,
            Purpose::Final => GateSubject::FreshClone,
            Purpose::Request => GateSubject::Request,
        };
        self.log(Event::GateStarted(subject));
    }

    fn abandon_run(&mut self) {
        let Some(run) = self.piece.edit().gating.run.take() else { return };
        if run.purpose == Purpose::Base {
            self.piece.edit().base_check = Some(BaseCheck::Abandoned);
        }
        self.log(Event::GateStopped);
    }

    fn conclude_run(&mut self, job: &Job, failure: Option<Failure>) {
        if failure.is_some() && self.piece.is_disk_full() {
            return self.abandon_run();
        }
        let members =
            self.batch_members().into_iter().map(|at| self.task(at).spec.id.clone()).collect();
        let Some(run) = self.piece.record.gating.run.clone() else { return };
        let result = GateResult {
            commit: run.commit.clone().unwrap_or_default(),
            gate: run.gate.clone().unwrap_or_default(),
            job: job.id,
            failure: failure.as_ref().map(Failure::reason),
            is_fresh: run.is_fresh,
            tasks: members,
        };
        let gating = &mut self.piece.edit().gating;
        gating.last = Some(result.clone()).filter(|_| run.gate.is_some());
        if let (Purpose::Batch(_), None) = (&run.purpose, &failure) {
            return self.batch_passed();
        }
        gating.run = None;
        match (run.purpose, failure) {
            (Purpose::Batch(batch), Some(failure)) => {
                self.batch_failed(&batch, run.tip.unwrap_or_default(), &result.gate, failure)
            }
            (Purpose::Base, _) => self.base_checked(result),
            (Purpose::Final, _) => self.final_checked(result),
            (Purpose::Tip, _) => {
                self.log_gate_result(&result, GateSubject::Tip);
                self.record_tip(result);
            }
            _ => {
                self.log_gate_result(&result, GateSubject::Request);
                self.piece.edit().gating.requested = Some(result);
            }
        }
    }

    pub(super) fn log_gate_result(&mut self, result: &GateResult, subject: GateSubject) {
        self.log(match result.failure.clone() {
            None => Event::GatePassed(subject),
            Some(reason) => Event::GateFailed { subject, reason },
        });
    }

    /// An unfinished piece keeps its checkout, so that its builds stay warm.
    pub(super) fn remove_checkout_when_finished(&mut self) {
        let gating = &self.piece.record.gating;
        if gating.has_checkout && gating.is_idle() && self.piece.is_finished() {
            self.start_gate_job(Work::RemoveCheckout);
        }
    }
}
