//! The engine's patrol: at start, on a timer and on request, each time off the loop.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use reprise_api::Finding;
use reprise_core::transcript::Level;
use reprise_core::{Action, Effect, Input, JobRef, Observation, PieceId, Refusal};

use super::finding::{Seen, Subject};
use super::sketch::Sketch;
use super::survey::{Records, Round, survey};
use crate::engine::Engine;
use crate::handle::Handle;
use crate::landed_work::BranchCheck;

const EVERY: Duration = Duration::from_secs(2 * 60);

/// Two rounds at once would mend, and tell of, the same thing twice.
static PATROLLING: Mutex<()> = Mutex::new(());

impl Records for Handle {
    fn sketch(&mut self) -> Result<Sketch, Refusal> {
        self.ask(|engine| {
            Ok(Sketch::of(&engine.world, &engine.folder, |piece| engine.environment(piece)))
        })
    }

    fn observe(&mut self, piece: PieceId, observation: Observation) -> Result<(), Refusal> {
        self.ask(move |engine| engine.apply(Input::Observe { piece, observation }, None))
    }
}

pub fn start_patrol(engine: &Engine) {
    let (handle, every) = (engine.handle.clone(), engine.span("REPRISE_PATROL_EVERY", EVERY));
    std::thread::spawn(move || {
        let mut logged = HashSet::new();
        loop {
            let findings = patrol(&handle, Round::Routine).unwrap_or_default();
            // What concerns no piece has no events to go into.
            let homeless = findings.into_iter().filter(|finding| finding.piece_id.is_none());
            for finding in homeless.filter(|finding| logged.insert(finding.code.clone())) {
                tracing::warn!(finding.text, finding.command, finding.fixed, "the patrol found");
            }
            std::thread::sleep(every);
        }
    });
}

pub fn patrol_now(handle: &Handle) -> Result<Vec<Finding>, Refusal> {
    patrol(handle, Round::Fix)
}

fn patrol(handle: &Handle, round: Round) -> Result<Vec<Finding>, Refusal> {
    let _alone = PATROLLING.lock().unwrap_or_else(PoisonError::into_inner);
    let (folder, mut findings) =
        handle.ask(|engine| Ok((engine.folder.clone(), engine.take_up_dropped_jobs())))?;
    folder.lay_ballast();
    let checks = handle.ask(|engine| {
        Ok(Vec::from_iter(engine.world.pieces().filter_map(|piece| BranchCheck::of(engine, piece))))
    })?;
    checks.into_iter().for_each(|check| check.run(handle));
    findings.extend(survey(&folder, &mut handle.clone(), round)?);
    Ok(findings)
}

impl Engine {
    /// A job that is stored and that no thread carries out would leave its task running for good.
    fn take_up_dropped_jobs(&mut self) -> Vec<Finding> {
        let dropped = |effect| match effect {
            Effect::Run(job) if !self.running.contains(&job) => Some(job),
            _ => None,
        };
        let jobs: Vec<_> = self.world.pending_effects().into_iter().filter_map(dropped).collect();
        jobs.into_iter().filter_map(|job| self.take_up(job)).collect()
    }

    fn take_up(&mut self, job: JobRef) -> Option<Finding> {
        let subject = Subject::of(&self.world, self.world.piece(job.piece).ok()?);
        crate::jobs::run(self, job.clone());
        let text = "It was on record as under way, and nothing was attending to it.";
        let seen = Seen::new("process_missing", Level::Error, text);
        if !self.running.contains(&job) {
            return Some(seen.task_action(&subject, job.task.as_ref()?, Action::Stop).finding);
        }
        let finding = seen.about(&subject, job.task.as_deref()).finding;
        let observation = Observation::Mended { task: job.task, text: text.to_owned() };
        let _ = self.apply(Input::Observe { piece: job.piece, observation }, None);
        Some(Finding { fixed: true, ..finding })
    }
}
