//! A run in the gate's checkout, from its turn in the project to its result.

use std::collections::BTreeSet;
use std::time::Duration;

use super::Transition;
use crate::input::Now;
use crate::job::{AfterStop, CheckedOut, Completion, Finished, Job, JobUpdate, Work};
use crate::piece::Piece;
use crate::provider::Holds;
use crate::{
    BaseCheck, Event, Failure, FailureKind, GateActivity, GateResult, GateSubject, PieceState,
    Preparation, Purpose, Run, World,
};

/// How long the check of the base may hold up a landing, or outlast the rest of its piece.
const BASE_CHECK_GRACE: Duration = Duration::from_secs(5);
const MOST_INTERRUPTIONS: u32 = 3;

impl World {
    /// In each project with no run, the piece that has waited longest gets one.
    pub(super) fn share_gates(&mut self, now: Now) {
        let records = || self.live_pieces().map(Piece::record);
        let mut taken: BTreeSet<_> =
            records().filter(|it| it.gating.run.is_some()).map(|it| it.project).collect();
        let ready = records().filter(|it| it.gating.job.is_none());
        let waiting: BTreeSet<_> =
            ready.filter_map(|it| Some((it.gating.waiting_since?, it.id, it.project))).collect();
        for (_, piece, project) in waiting {
            if taken.insert(project)
                && let Ok(mut transition) = self.transition(piece, now)
            {
                transition.begin_run();
            }
        }
    }
}

impl Piece {
    fn next_run(&self, holds: &Holds) -> Option<Run> {
        let gating = &self.record.gating;
        let run = |purpose, preparation, commit: Option<&String>| {
            let run = Run::new(purpose, self.flow().gate.clone(), preparation);
            Some(Run { commit: commit.cloned(), ..run })
        };
        if self.record.base_check == Some(BaseCheck::Running) {
            run(Purpose::Base, Preparation::Warm, Some(&self.record.start.as_ref()?.base_commit))
        } else if gating.request.is_some() {
            run(Purpose::Request, Preparation::FromNothing, gating.request.as_ref())
        } else if self.is_disk_full() {
            None
        } else if gating.tip_is_due {
            run(Purpose::Tip, Preparation::SetUpAgain, None)
        } else if self.awaits_final_check() {
            run(Purpose::Final, Preparation::FromNothing, None)
        } else {
            self.next_batch(holds)
        }
    }

    pub fn gate_activity(&self) -> Option<GateActivity> {
        let gating = &self.record.gating;
        Some(match &gating.run.as_ref()?.purpose {
            Purpose::Base => GateActivity::Base,
            Purpose::Tip => GateActivity::Tip,
            Purpose::Final => GateActivity::Final,
            Purpose::Request => GateActivity::Request,
            Purpose::Batch(batch) => {
                let tickets = gating.suspects.iter().flat_map(|suspects| &suspects.tickets);
                let suspects = tickets.filter_map(|ticket| self.ticket_holder(*ticket));
                GateActivity::Batch {
                    tasks: batch.members.iter().map(|member| member.task.clone()).collect(),
                    suspects: suspects.map(|at| self.task(at).spec.id.clone()).collect(),
                }
            }
        })
    }

    /// The gate is at work on the piece's tasks or its tip, or waits its turn for that.
    pub(crate) fn is_gating(&self) -> bool {
        let gating = &self.record.gating;
        (gating.run.is_some() || gating.waiting_since.is_some())
            && self.record.base_check != Some(BaseCheck::Running)
    }
}

impl Transition<'_> {
    /// Ends a run that has lost its point.
    pub(super) fn follow_run(&mut self) {
        self.forget_stale_suspects();
        let is_pointless = match self.piece.record.gating.run.as_ref().map(|run| &run.purpose) {
            Some(Purpose::Batch(batch)) => !self.is_intact(batch),
            Some(Purpose::Tip) => !self.piece.record.gating.tip_is_due,
            Some(Purpose::Final) => !self.piece.awaits_final_check(),
            _ => false,
        };
        if is_pointless {
            self.cancel_run();
        }
    }

    pub(super) fn ask_for_turn(&mut self) {
        let gating = &self.piece.record.gating;
        let waits = gating.run.is_none() && self.piece.next_run(&self.providers.holds).is_some();
        if waits != gating.waiting_since.is_some() {
            self.piece.edit().gating.waiting_since = waits.then_some(self.now.wall);
        }
    }

    fn begin_run(&mut self) {
        let run = self.piece.next_run(&self.providers.holds);
        let gating = &mut self.piece.edit().gating;
        (gating.run, gating.waiting_since) = (run, None);
        match gating.run.as_ref().map(|run| &run.purpose) {
            Some(Purpose::Batch(_)) => return self.begin_batch(),
            Some(Purpose::Request) => gating.request = None,
            Some(_) => {}
            None => return,
        }
        self.order(Work::CheckOut);
    }

    pub(super) fn order(&mut self, work: Work) {
        let job = self.piece.new_job(work);
        let gating = &mut self.piece.edit().gating;
        (gating.job, gating.has_checkout) = (Some(job), true);
    }

    /// The run ends when its job reports, so that no process of it meets the next one.
    pub(super) fn cancel_run(&mut self) {
        let gating = &self.piece.record.gating;
        if gating.run.is_none() || gating.job.as_ref().is_some_and(|job| job.stop.is_some()) {
            return;
        }
        let gating = &mut self.piece.edit().gating;
        match &mut gating.job {
            Some(job) => job.stop = Some(AfterStop::Stopped),
            None => gating.run = None,
        }
    }

    pub(super) fn kill_gate(&mut self) {
        if self.piece.record.gating.job.as_ref().is_some_and(|job| !job.force)
            && let Some(job) = &mut self.piece.edit().gating.job
        {
            (job.stop, job.force) = (Some(AfterStop::Stopped), true);
        }
    }

    /// A batch ends by itself once its tasks are stopped.
    pub(super) fn stop_checks(&mut self) {
        self.stop_base_check();
        let gating = &mut self.piece.edit().gating;
        (gating.request, gating.tip_is_due) = (None, false);
        if gating.batch().is_none() {
            self.cancel_run();
        }
    }

    pub(crate) fn request_check(&mut self, commit: Option<String>) {
        self.take_settings();
        if self.piece.record.gating.runs_for(&Purpose::Request) {
            self.cancel_run();
        }
        let gating = &mut self.piece.edit().gating;
        (gating.request, gating.requested) = (commit, None);
    }

    pub(super) fn run_sign(&mut self, job: &Job, sign: JobUpdate) {
        let refused = match sign {
            JobUpdate::Spawned { pid } => {
                self.piece.edit().gating.job.iter_mut().for_each(|job| job.pid = pid);
                self.enter_batch_step(job);
                None
            }
            JobUpdate::Refused(item) => Some(item),
            _ => return,
        };
        for at in self.members() {
            if self.task(at).progress.refused != refused {
                self.piece.update(at, |task| task.progress.refused = refused.clone());
            }
        }
    }

    pub(super) fn run_job_finished(&mut self, job: &Job, finished: Finished) {
        let gating = &mut self.piece.edit().gating;
        gating.job = None;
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
                self.take_stack(stacked);
                self.announce_run();
                if needs_setup { self.order(Work::Setup) } else { self.run_gate(job) }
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
            Some(_) => self.order(Work::Gate),
            None => self.conclude_run(last, None),
        }
    }

    /// It starts from the checkout, which the interrupted process may have left in any state.
    fn repeat_run(&mut self) {
        for at in self.members() {
            self.announce(at, Event::JobRepeated { in_gate: true });
        }
        let gating = &mut self.piece.edit().gating;
        let first = gating.batch().and_then(|batch| batch.members[0].commit.clone());
        if let Some(run) = gating.run.as_mut().filter(|_| first.is_some()) {
            run.commit = first;
        }
        self.order(Work::CheckOut);
    }

    fn announce_run(&mut self) {
        let Some(run) = &self.piece.record.gating.run else { return };
        let subject = match &run.purpose {
            Purpose::Batch(_) => return self.announce_batch(),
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
        let members = self.members().into_iter().map(|at| self.task(at).spec.id.clone()).collect();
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
                self.announce_result(&result, GateSubject::Tip);
                self.record_tip(result);
            }
            _ => {
                self.announce_result(&result, GateSubject::Request);
                self.piece.edit().gating.requested = Some(result);
            }
        }
    }

    pub(super) fn announce_result(&mut self, result: &GateResult, subject: GateSubject) {
        self.log(match result.failure.clone() {
            None => Event::GatePassed(subject),
            Some(reason) => Event::GateFailed { subject, reason },
        });
    }

    fn base_checked(&mut self, result: GateResult) {
        let check = match result.failure.clone() {
            None => {
                self.log(Event::BasePassed);
                BaseCheck::Passed
            }
            Some(reason) => {
                self.log(Event::BaseFailed { reason: reason.clone() });
                BaseCheck::Failed { reason }
            }
        };
        self.piece.edit().base_check = Some(check);
        if self.piece.record.landed_tip.is_none() && self.piece.flow().gate.is_some() {
            self.record_tip(result);
        }
    }

    pub(super) fn bound_base_check(&mut self) {
        let (record, index) = (&self.piece.record, &self.piece.index);
        let is_stopping = record.gating.job.as_ref().is_some_and(|job| job.stop.is_some());
        let outlasts =
            record.state != PieceState::Running && !record.goes_on && index.busy.is_empty();
        let holds_up = || {
            self.piece.awaits_final_check()
                || self.piece.next_batch(&self.providers.holds).is_some()
        };
        let is_in_the_way = record.base_check == Some(BaseCheck::Running)
            && !is_stopping
            && (outlasts || holds_up());
        match record.gating.base_deadline {
            None if is_in_the_way => {
                self.piece.edit().gating.base_deadline = Some(self.now.wall.plus(BASE_CHECK_GRACE))
            }
            Some(_) if !is_in_the_way => self.piece.edit().gating.base_deadline = None,
            _ => {}
        }
    }

    pub(super) fn give_up_late_base_check(&mut self) {
        if self.piece.record.gating.base_deadline.is_some_and(|due| due <= self.now.wall) {
            self.stop_base_check();
        }
    }

    pub(super) fn stop_base_check(&mut self) {
        let record = self.piece.edit();
        record.gating.base_deadline = None;
        if record.gating.runs_for(&Purpose::Base) {
            self.cancel_run();
        } else if record.base_check == Some(BaseCheck::Running) {
            record.base_check = Some(BaseCheck::Abandoned);
        }
    }

    /// A piece that may go on keeps its checkout, so that its builds stay warm.
    pub(super) fn remove_checkout_when_finished(&mut self) {
        let gating = &self.piece.record.gating;
        if gating.has_checkout && gating.is_idle() && self.piece.is_finished() {
            self.order(Work::RemoveCheckout);
        }
    }
}
