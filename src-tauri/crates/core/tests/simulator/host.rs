//! The jobs that are really under way. They outlive the engine, as keepers do.

use fastrand::Rng;
use reprise_core::Provider;
use reprise_core::flow::Agent;
use reprise_core::flow::AgentChoice;
use reprise_core::*;

use crate::plans::one_in;
use crate::weather::{Fault, Weather};

#[derive(Default)]
pub struct Host {
    pub runs: Vec<Run>,
}

pub struct Run {
    pub job: JobRef,
    pub work: Work,
    /// `None` for a command's jobs and the piece's own.
    pub agent: Option<Agent>,
    pub model: Option<String>,
    /// The fingerprint of the account that pays.
    pub account: String,
    pub duty: Duty,
    /// For the piece's own jobs: the run of the gate that they are part of.
    pub gating: Option<reprise_core::Run>,
    /// For a move of the branch: the tasks that land by it.
    pub landing: Vec<String>,
    pub fault: Option<Fault>,
    /// It was ordered by the step that is being checked.
    pub is_new: bool,
    pub has_process: bool,
    pub spawned: bool,
    pub updates_left: u8,
    pub answered: bool,
    pub looped: bool,
    pub spent_usd: f64,
    pub posted: Vec<Note>,
    pub received: Vec<Note>,
    pub is_stubborn: bool,
    pub stop_asked: bool,
    pub killed: bool,
}

impl Host {
    pub fn carry_out(&mut self, effects: &[Effect], world: &World, sky: &Weather, dice: &mut Rng) {
        for effect in effects {
            let (Effect::Run(job) | Effect::Stop(job) | Effect::Kill(job) | Effect::SendNotes(job)) =
                effect;
            let at = self.runs.iter().position(|run| run.job == *job).unwrap_or_else(|| {
                self.runs.push(Run::new(job, world, sky, dice));
                self.runs.len() - 1
            });
            let run = &mut self.runs[at];
            match effect {
                Effect::Run(_) => {}
                Effect::Stop(_) => run.stop_asked = true,
                Effect::Kill(_) => run.killed = true,
                Effect::SendNotes(_) => {
                    assert!(run.spawned, "A note was posted to a launch with no process.");
                    let notes = world.piece(job.piece).unwrap().notes_to_send(job);
                    run.posted = notes.into_iter().cloned().collect();
                }
            }
        }
    }

    pub fn reboot(&mut self) {
        for run in self.runs.iter_mut().filter(|run| run.spawned) {
            (run.fault, run.updates_left) = (Some(Fault::Of(FailureKind::Lost)), 0);
            run.is_stubborn = false;
        }
    }

    pub fn run_of(&self, piece: PieceId, task: &str) -> Option<&Run> {
        self.runs.iter().find(|run| run.is_of(piece, task))
    }
}

impl Run {
    fn new(job: &JobRef, world: &World, weather: &Weather, dice: &mut Rng) -> Self {
        let work = world.job(job).expect("An effect names a job that is not stored.").work.clone();
        let piece = world.piece(job.piece).unwrap();
        let task = piece.all_tasks().find(|task| Some(&task.spec.id) == job.task.as_ref());
        let agents_task = task.filter(|task| task.spec.command.is_none());
        let reviewer =
            task.filter(|task| task.is_in_review()).and_then(|task| task.progress.reviews.last());
        let agent = reviewer
            .map(|review| review.agent)
            .or(agents_task.and_then(|task| task.attempts.last()?.agent));
        let model = reviewer.map_or_else(
            || agents_task?.attempts.last()?.model.clone(),
            |review| review.model.clone(),
        );
        let account = agent
            .and_then(|agent| piece.record().accounts.get(&agent))
            .map(|it| it.fingerprint.clone());
        let duty = task.map_or(Duty::BUILD, |task| piece.duty(piece.find(&task.spec.id).unwrap()));
        let has_process = match work {
            Work::Prepare(_) | Work::Recover => {
                piece.flow().setup.is_some() && duty != Duty::Verdict && dice.bool()
            }
            Work::Launch(_) | Work::Gate | Work::Diagnose | Work::Setup => true,
            _ => false,
        };
        let landing = match (&work, task) {
            (Work::Land(LandOrder { commit, .. }), Some(task)) => {
                piece.landing_with(piece.find(&task.spec.id).unwrap(), commit)
            }
            _ => Vec::new(),
        };
        Self {
            job: job.clone(),
            gating: piece.record().gating.run.clone().filter(|_| task.is_none()),
            landing: landing.iter().map(|(at, _)| piece.task(*at).spec.id.clone()).collect(),
            agent,
            model,
            account: account.unwrap_or_default(),
            duty,
            fault: weather.strike(dice, &work, duty, agent.is_some()),
            is_new: true,
            has_process,
            spawned: false,
            updates_left: if has_process && one_in(dice, 3) { dice.u8(1..5) } else { 0 },
            answered: false,
            looped: false,
            spent_usd: 0.0,
            posted: Vec::new(),
            received: Vec::new(),
            is_stubborn: one_in(dice, 4),
            stop_asked: false,
            killed: false,
            work,
        }
    }

    pub fn is_of(&self, piece: PieceId, task: &str) -> bool {
        self.job.piece == piece && self.job.task.as_deref() == Some(task)
    }

    /// The tasks of the batch that it is part of.
    pub fn members(&self) -> Vec<&str> {
        match self.gating.as_ref().map(|run| &run.purpose) {
            Some(Purpose::Batch(batch)) => batch.members.iter().map(|it| &*it.task).collect(),
            _ => Vec::new(),
        }
    }

    pub fn choice(&self) -> Option<AgentChoice> {
        Some(AgentChoice { agent: self.agent?, model: self.model.clone() })
    }

    /// Its account, and its model on that account.
    pub fn providers(&self) -> Option<[Provider; 2]> {
        let of = |agent| {
            [None, Some(self.model.clone().unwrap_or_default())].map(|model| Provider {
                agent,
                account: self.account.clone(),
                model,
            })
        };
        self.agent.map(of)
    }

    pub fn is_under(&self, provider: &Provider) -> bool {
        self.providers().is_some_and(|own| own.contains(provider))
    }

    pub fn is_launch(&self) -> bool {
        matches!(self.work, Work::Launch(_))
    }

    pub fn is_verdict(&self) -> bool {
        self.duty == Duty::Verdict
    }

    pub fn holds_slot(&self) -> bool {
        matches!(self.work, Work::Prepare(_) | Work::Merge(_) | Work::Launch(_) | Work::Handoff(_))
    }

    pub fn is_in_queue(&self) -> bool {
        matches!(self.work, Work::Rebase | Work::Land(_))
    }

    /// It moves a task on, unlike a diagnosis, a clean or the check of the base.
    pub fn is_progress(&self) -> bool {
        self.holds_slot() || self.is_in_queue() || matches!(self.work, Work::Seal(_))
    }
}
