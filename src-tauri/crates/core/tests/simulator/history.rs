//! The engine's loop, as the simulator plays it: apply, check, store, and carry out.

use fastrand::Rng;
use reprise_core::*;

use crate::checks::{Ledger, Step};
use crate::coverage::Coverage;
use crate::disk::Disk;
use crate::host::{Host, Run};
use crate::payers::Payers;
use crate::plans::pick;
use crate::reports::Moment;
use crate::weather::{Fault, Weather};

pub struct History<'a> {
    pub dice: Rng,
    pub world: World,
    pub disk: Disk,
    pub host: Host,
    pub weather: Weather,
    pub ledger: Ledger,
    pub payers: Payers,
    pub wall: Time,
    pub backup: Option<(Disk, Ledger)>,
    pub coverage: &'a mut Coverage,
    /// The last reports of jobs that are over.
    delivered: Vec<(JobRef, JobReport)>,
    /// When the core last took an input.
    decided_at: Option<Time>,
    is_traced: bool,
}

impl<'a> History<'a> {
    pub fn new(seed: u64, is_traced: bool, coverage: &'a mut Coverage) -> Self {
        thread_local!(static EMPTY: World = World::default());
        Self {
            dice: Rng::with_seed(seed),
            world: EMPTY.with(World::clone),
            disk: Disk::default(),
            host: Host::default(),
            weather: Weather::default(),
            ledger: Ledger::default(),
            payers: Payers::default(),
            wall: Time::from_unix_ms(1_800_000_000_000),
            backup: None,
            coverage,
            delivered: Vec::new(),
            decided_at: None,
            is_traced,
        }
    }

    pub fn trace(&self, line: impl FnOnce() -> String) {
        if self.is_traced {
            println!("{}", line());
        }
    }

    pub fn send(&mut self, input: Input) -> Result<Changes, Code> {
        self.step(input, None)
    }

    /// For an input that must have no effect of its own.
    pub fn send_in_vain(&mut self, input: Input, rule: &'static str) {
        if self.decided_at != Some(self.wall) {
            self.tick();
        }
        if let Ok(changes) = self.send(input) {
            assert!(changes.pieces.is_empty() && !changes.providers, "{rule}");
        }
    }

    pub fn tick(&mut self) {
        self.send(Input::Tick).unwrap();
        let is_due = self.world.next_deadline().is_some_and(|deadline| deadline <= self.wall);
        assert!(!is_due, "A deadline in the past is left standing, so the engine would spin.");
    }

    pub fn now(&mut self) -> Now {
        Now { wall: self.wall, entropy: self.dice.u64(..) }
    }

    fn step(&mut self, input: Input, ended: Option<&Run>) -> Result<Changes, Code> {
        self.coverage.steps += 1;
        self.trace(|| format!("{} {input:?}", self.wall));
        let now = self.now();
        let changes = match self.world.apply(now, self.payers.sent(input.clone())) {
            Ok(changes) => changes,
            Err(refusal) => {
                self.trace(|| format!("    refused: {refusal}"));
                let is_unchanged = self.disk.holds(&self.world, &Changes::default());
                assert!(is_unchanged, "A refused input changed something.");
                self.coverage.count("refusal", "any");
                return Err(refusal.code);
            }
        };
        self.decided_at = Some(self.wall);
        self.host.carry_out(&changes.effects, &self.world, &self.weather, &mut self.dice);
        self.trace(|| self.picture(&changes));
        let step = Step {
            input: &input,
            ended,
            before: &self.disk,
            world: &self.world,
            changes: &changes,
            host: &self.host,
            wall: self.wall,
        };
        self.payers.check(&step, self.coverage);
        self.ledger.check(&step, self.coverage);
        self.host.runs.iter_mut().for_each(|run| run.is_new = false);
        self.disk.store(&self.world, &changes);
        assert!(self.disk.holds(&self.world, &changes), "A change was not among those to store.");
        Ok(changes)
    }

    /// One of the jobs under way gives a sign of life, or ends.
    pub fn let_a_job_speak(&mut self) {
        let at = self.dice.usize(..self.host.runs.len());
        let run = &mut self.host.runs[at];
        let job = run.job.clone();
        let piece = self.world.piece(job.piece).unwrap();
        let is_held_back =
            job.task.as_ref().is_some_and(|id| !piece.may_start(piece.find(id).unwrap()));
        if is_held_back && run.is_launch() && !run.spawned && self.dice.bool() {
            run.fault = Some(Fault::HeldBack);
        }
        let resumes = matches!(&run.work, Work::Launch(order) if order.resume.is_some());
        let task = job.task.as_ref().and_then(|id| self.disk.task(job.piece, id));
        let earlier_usd = task.filter(|_| resumes).and_then(|task| match task.review() {
            Some(review) => Some(review.reported_usd),
            None => Some(task.attempts.last()?.reported_usd),
        });
        let mut moment = Moment {
            dice: &mut self.dice,
            wall: self.wall,
            weather: &self.weather,
            earlier_usd: earlier_usd.unwrap_or(0.0),
        };
        if let Some(update) = run.next_update(&mut moment) {
            self.coverage.count_variant("sign", &update);
            let input = Input::Report { job, report: JobReport::Update(update) };
            if self.dice.u8(..12) == 0 {
                self.send(input.clone()).unwrap();
            }
            self.send(input).unwrap();
            return;
        }
        let report = run.last_report(&mut moment);
        match &report {
            JobReport::Finished(result) => self.coverage.count_variant("result", result),
            _ => self.coverage.count_variant("report", &report),
        }
        match &report {
            JobReport::Finished(JobResult::Launch(it)) => self.coverage.count_variant("launch", it),
            JobReport::Finished(JobResult::Land(it)) => self.coverage.count_variant("land", it),
            JobReport::Finished(JobResult::Gate(it)) => self.coverage.count_variant("gate", it),
            _ => {}
        }
        let run = self.host.runs.swap_remove(at);
        self.step(Input::Report { job: job.clone(), report: report.clone() }, Some(&run)).unwrap();
        self.delivered.push((job, report));
    }

    /// A job that is over repeats itself, or gives a sign that was held up on its way.
    pub fn deliver_late(&mut self) {
        use reprise_core::JobUpdate::*;
        let Some((job, report)) = self.dice.choice(&self.delivered).cloned() else { return };
        let signs = [Spawned { pid: Some(7) }, Answered, Looping { seen: "Late.".into() }];
        let update = JobReport::Update(pick(&mut self.dice, &signs));
        let report = if self.dice.bool() { report } else { update };
        self.coverage.count("event", "late");
        self.send_in_vain(Input::Report { job, report }, "A late report changed something.");
    }

    pub fn forget_late_reports(&mut self) {
        self.delivered.clear();
    }

    pub fn restart(&mut self) {
        self.trace(|| "The engine restarts.".into());
        self.coverage.count("event", "restart");
        self.payers.forget_environments();
        let earlier = std::mem::replace(&mut self.world, self.disk.load());
        let is_whole = self.disk.holds(&self.world, &Changes::default());
        assert!(is_whole, "Stored state does not read back as it was.");
        assert!(outlook(&earlier) == outlook(&self.world), "A restart changed what is shown.");
        let effects = self.world.pending_effects();
        let is_adopted = |run: &Run| {
            effects.contains(&Effect::Run(run.job.clone()))
                && effects.contains(&Effect::Stop(run.job.clone())) == run.stop_asked
                && effects.contains(&Effect::Kill(run.job.clone())) == run.killed
        };
        assert!(self.host.runs.iter().all(is_adopted), "A restart lost a job or its stop.");
        self.host.carry_out(&effects, &self.world, &self.weather, &mut self.dice);
        assert!(self.host.runs.iter().all(|run| !run.is_new), "A restart began a job.");
    }

    /// The world has been replaced, and nothing that was under way is left.
    pub fn start_afresh(&mut self) {
        self.host.runs.clear();
        self.payers.forget_environments();
        self.decided_at = None;
        let effects = self.world.pending_effects();
        self.host.carry_out(&effects, &self.world, &self.weather, &mut self.dice);
        self.host.runs.iter_mut().for_each(|run| run.is_new = false);
    }

    fn picture(&self, changes: &Changes) -> String {
        let mut lines = Vec::new();
        for (&id, changed) in &changes.pieces {
            let piece = self.world.piece(id).unwrap();
            for event in &changed.events {
                let task = event.task.as_deref().unwrap_or_default();
                lines.push(format!(
                    "{task} {}: {}",
                    event.kind.name(),
                    event.text.replace('\n', " ")
                ));
            }
            let task = |(at, task): (TaskKey, &Task)| {
                let state = piece.task_state(at, self.world.holds()).name();
                let stage = self.world.stage(piece, at).unwrap_or_default();
                format!("{} {state} ({stage})", task.spec.id).replace(" ()", "")
            };
            let tasks: Vec<_> = all_keys(piece).zip(piece.all_tasks()).map(task).collect();
            let state = piece.record().state.name();
            lines.push(format!("piece {} is {state}: {}", id.0, tasks.join(", ")));
        }
        lines.extend(changes.providers.then(|| format!("{:?}", self.world.providers())));
        format!("    {}", lines.join("\n    "))
    }
}

pub fn all_keys(piece: &Piece) -> impl Iterator<Item = TaskKey> + use<> {
    piece.keys().chain(piece.verdict_key())
}

/// What is worked out from stored state, rather than stored.
fn outlook(world: &World) -> impl PartialEq + use<> {
    let of_piece = |piece: &Piece| {
        let of_task = |at| (piece.task_actions(at, world.holds()), world.frontier(piece, at));
        let counts = (
            piece.evidence_clusters(),
            piece.done_count(),
            piece.needs_you_count(),
            piece.cost_usd(),
        );
        let tasks: Vec<_> = all_keys(piece).map(of_task).collect();
        (counts, piece.actions(world.holds()), piece.flow().clone(), tasks)
    };
    (world.next_deadline(), world.pieces().map(of_piece).collect::<Vec<_>>())
}
