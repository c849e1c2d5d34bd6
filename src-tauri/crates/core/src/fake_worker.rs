//! Reports of jobs that go well, for previews and tests.

use crate::Opened;
use crate::job::*;
use crate::{ChangedPath, Failure, LaunchEnding, Next, Outcome, PieceRecord, World};

impl World {
    /// What the job reports when git and the gate give no trouble.
    pub(crate) fn successful_report(&self, job: &JobRef, outcome: Outcome) -> Option<JobReport> {
        let record = &self.piece(job.piece).ok()?.record;
        let tip = record.landed_tip.as_ref().unwrap_or(&record.start.as_ref()?.base_commit);
        let mut worker = FakeWorker { record, tip, job: job.id, outcome };
        Some(self.job(job)?.work.clone().perform(&mut worker))
    }
}

/// A stand-in for a workspace, in which every job goes well and a launch ends with `outcome`.
struct FakeWorker<'a> {
    record: &'a PieceRecord,
    tip: &'a str,
    job: JobId,
    outcome: Outcome,
}

impl Worker for FakeWorker<'_> {
    fn prepare(&mut self, _: Next) -> Result<Completion, Failure> {
        Ok(Completion::Done)
    }

    fn merge(&mut self, _: MergeOrder) -> Result<Merged, Failure> {
        Ok(Merged { conflicts: Vec::new() })
    }

    fn launch(&mut self, _: LaunchOrder) -> Result<LaunchResult, Failure> {
        Ok(LaunchResult::Ended { ending: LaunchEnding::of(self.outcome.clone()), snapshot: None })
    }

    fn hand_off(&mut self, _: HandoffOrder) -> Result<HandedOff, Failure> {
        Ok(HandedOff { note: "A note.".into(), shortfall: None })
    }

    fn seal(&mut self, _: SealOrder) -> Result<Sealed, Failure> {
        let changed = vec![ChangedPath { path: String::new(), object: None }];
        Ok(Sealed { changed, ..Sealed::default() })
    }

    fn rebase(&mut self) -> Result<RebaseResult, Failure> {
        let commit = format!("commit {}", self.job.0);
        Ok(RebaseResult::Rebased(LandOrder { tip: self.tip.to_owned(), commit }))
    }

    fn land(&mut self, _: LandOrder) -> Result<LandResult, Failure> {
        Ok(LandResult::Landed)
    }

    fn tidy(&mut self, _: Option<Stacked>) -> Result<(), Failure> {
        Ok(())
    }

    fn clean(&mut self) -> Result<Cleaned, Failure> {
        Ok(Cleaned { snapshot: None })
    }

    fn recover(&mut self) -> Result<Completion, Failure> {
        Ok(Completion::Done)
    }

    fn diagnose(&mut self) -> Result<Diagnosed, Failure> {
        Ok(Diagnosed { advice: Err("No agent was asked.".into()), cost_usd: 0.0 })
    }

    fn check_out(&mut self) -> Result<CheckedOut, Failure> {
        let gating = &self.record.gating;
        let commit = gating.run.as_ref().and_then(|run| run.commit.as_deref());
        let others = 1..gating.batch().map_or(0, |batch| batch.members.len());
        Ok(CheckedOut {
            commit: commit.unwrap_or(self.tip).to_owned(),
            stacked: others.map(|at| Some(format!("commit {}.{at}", self.job.0))).collect(),
            needs_setup: false,
            is_fresh: true,
        })
    }

    fn set_up(&mut self) -> Result<Completion, Failure> {
        Ok(Completion::Done)
    }

    fn gate(&mut self) -> Result<Completion, Failure> {
        Ok(Completion::Done)
    }

    fn open(&mut self, base_name: String) -> Result<Opened, Failure> {
        Ok(Opened { base_name, base_commit: self.tip.to_owned() })
    }

    fn remove_checkout(&mut self) -> Result<(), Failure> {
        Ok(())
    }
}
