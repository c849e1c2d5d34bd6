//! Which run of the gate comes next in a project, and starting or cancelling it.

use std::collections::BTreeSet;

use super::Transition;
use crate::input::Now;
use crate::job::{AfterStop, Work};
use crate::piece::Piece;
use crate::provider::Holds;
use crate::{BaseCheck, GateActivity, Preparation, Purpose, Run, World};

impl World {
    /// Starts a run in each project that has none, for the piece that has waited longest.
    pub(super) fn assign_gate_turns(&mut self, now: Now) {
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
                let suspects = tickets.filter_map(|ticket| self.task_with_ticket(*ticket));
                GateActivity::Batch {
                    tasks: batch.members.iter().map(|member| member.task.clone()).collect(),
                    suspects: suspects.map(|at| self.task(at).spec.id.clone()).collect(),
                }
            }
        })
    }

    /// Whether a run other than the base check is under way or waiting for its turn.
    pub(crate) fn is_gating(&self) -> bool {
        let gating = &self.record.gating;
        (gating.run.is_some() || gating.waiting_since.is_some())
            && self.record.base_check != Some(BaseCheck::Running)
    }
}

impl Transition<'_> {
    /// Cancels a run whose result is no longer needed.
    pub(super) fn cancel_obsolete_run(&mut self) {
        self.forget_stale_suspects();
        let is_obsolete = match self.piece.record.gating.run.as_ref().map(|run| &run.purpose) {
            Some(Purpose::Batch(batch)) => !self.is_intact(batch),
            Some(Purpose::Tip) => !self.piece.record.gating.tip_is_due,
            Some(Purpose::Final) => !self.piece.awaits_final_check(),
            _ => false,
        };
        if is_obsolete {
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
        self.start_gate_job(Work::CheckOut);
    }

    pub(super) fn start_gate_job(&mut self, work: Work) {
        let job = self.piece.new_job(work);
        let gating = &mut self.piece.edit().gating;
        (gating.job, gating.has_checkout) = (Some(job), true);
    }

    /// The run ends only when its job reports, so that its processes never overlap the next run's.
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

    /// Cancels every run but a batch, which ends by itself once its tasks are stopped.
    pub(super) fn stop_checks(&mut self) {
        self.stop_base_check();
        let gating = &mut self.piece.edit().gating;
        (gating.request, gating.tip_is_due) = (None, false);
        if gating.batch().is_none() {
            self.cancel_run();
        }
    }

    pub(crate) fn request_check(&mut self, commit: Option<String>) {
        self.refresh_settings();
        if self.piece.record.gating.runs_for(&Purpose::Request) {
            self.cancel_run();
        }
        let gating = &mut self.piece.edit().gating;
        (gating.request, gating.requested) = (commit, None);
    }
}
