//! The patrol runs the health checks at start, on a timer and on request, always off the loop.

use std::collections::HashSet;
use std::time::Duration;

use parking_lot::Mutex;
use reprise_api::Finding;
use reprise_core::transcript::Level;
use reprise_core::{Action, JobRef, Observation, PieceId, Refusal};

use super::checks::{WorldSource, run_checks};
use super::finding::{Problem, Subject};
use super::mode::CheckMode;
use super::world_info::WorldInfo;
use crate::handle::Handle;
use crate::landed_work::BranchCheck;
use crate::message::Message;

/// Only one patrol runs at a time, since two would repair and report the same problem twice.
static PATROLLING: Mutex<()> = Mutex::new(());

impl WorldSource for &Handle {
    fn info(&mut self) -> Result<WorldInfo, Refusal> {
        self.read(|state| {
            Ok(WorldInfo::of(&state.world, &state.folder, |piece| state.environment(piece)))
        })
    }

    fn observe(&mut self, piece: PieceId, observation: Observation) -> Result<(), Refusal> {
        Handle::observe(self, piece, observation)
    }
}

pub fn start_patrol(handle: Handle, every: Duration) {
    reprise_host::shortage::spawn_when_possible(move || {
        let mut logged = HashSet::new();
        loop {
            let findings = patrol(&handle, CheckMode::Routine).unwrap_or_default();
            // Events belong to pieces, so a finding without a piece goes to the log.
            let without_piece = findings.into_iter().filter(|finding| finding.piece_id.is_none());
            for finding in without_piece.filter(|finding| logged.insert(finding.code.clone())) {
                tracing::warn!(finding.text, finding.command, finding.fixed, "the patrol found");
            }
            std::thread::sleep(every);
        }
    });
}

pub fn patrol_now(handle: &Handle) -> Result<Vec<Finding>, Refusal> {
    patrol(handle, CheckMode::Fix)
}

fn patrol(handle: &Handle, mode: CheckMode) -> Result<Vec<Finding>, Refusal> {
    let _guard = PATROLLING.lock();
    let (folder, dropped) =
        (&handle.folder, handle.ask(|reply| Message::RestartDroppedJobs { reply })?);
    let mut findings = Vec::from_iter(
        dropped.into_iter().filter_map(|(job, is_running)| dropped_job(handle, job, is_running)),
    );
    folder.reserve_space();
    let checks = handle.read(|state| {
        Ok(Vec::from_iter(state.world.pieces().filter_map(|piece| BranchCheck::of(state, piece))))
    })?;
    checks.into_iter().for_each(|check| check.run(handle));
    findings.extend(run_checks(folder, &mut &*handle, mode)?);
    crate::housekeeping::prune(handle);
    Ok(findings)
}

fn dropped_job(handle: &Handle, job: JobRef, is_running_now: bool) -> Option<Finding> {
    let subject =
        handle.read(|state| Ok(Subject::of(&state.world, state.world.piece(job.piece)?))).ok()?;
    let text = "It was on record as under way, and nothing was attending to it.";
    let problem = Problem::new("process_missing", Level::Error, text);
    if !is_running_now {
        return Some(problem.task_action(&subject, job.task.as_ref()?, Action::Stop).finding);
    }
    let finding = problem.about(&subject, job.task.as_deref()).finding;
    let _ =
        handle.observe(job.piece, Observation::AutoFixed { task: job.task, text: text.to_owned() });
    Some(Finding { fixed: true, ..finding })
}
