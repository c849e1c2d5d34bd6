//! Every process that runs under a keeper now.

use reprise_api::LiveAgent;
use reprise_core::flow::Agent;
use reprise_core::{JobRef, Purpose, Work};

use crate::engine::Engine;

impl Engine {
    pub fn live_agents(&self) -> Vec<LiveAgent> {
        let mut jobs: Vec<_> = self.running.iter().collect();
        jobs.sort_by_key(|job| (job.piece, job.id));
        jobs.into_iter().filter_map(|job| self.live_agent(job)).collect()
    }

    fn live_agent(&self, reference: &JobRef) -> Option<LiveAgent> {
        let (piece, job) = (self.world.piece(reference.piece).ok()?, self.world.job(reference)?);
        let pid = self
            .launches(reference)
            .iter()
            .filter(|launch| launch.exit().is_none())
            .find_map(|launch| launch.pid())?;
        // The gate of a batch is listed under its first task.
        let first = || Some(piece.record().gating.batch()?.members[0].task.clone());
        let task = reference.task.clone().or_else(first);
        let at = task.as_ref().and_then(|id| piece.find(id).ok());
        let attempt = at.and_then(|at| piece.tasks()[at].attempts.last());
        let label = match job.work {
            Work::Launch(_) => {
                piece.tasks()[at?].agent(piece.flow()).map_or("Shell command", Agent::label)
            }
            Work::Setup | Work::Gate if piece.record().gating.runs_for(&Purpose::Base) => {
                "Check of the base"
            }
            Work::Gate => "Gate",
            Work::Diagnose => "Diagnosis",
            _ => "Setup",
        };
        Some(LiveAgent {
            piece_id: reference.piece,
            piece: piece.record().name.clone(),
            repo: self.world.project(piece.record().project).ok()?.path.clone(),
            task,
            label: label.to_owned(),
            pid,
            started_at: attempt.map(|attempt| attempt.started_at),
            stage: at
                .and_then(|at| self.world.stage(piece, at))
                .or_else(|| self.stages.get(reference).cloned()),
            stalled: job.signs.silent_since.is_some(),
        })
    }
}
