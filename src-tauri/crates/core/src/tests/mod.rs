//! The rules as tables. A [`Scene`] plays the engine: git and the gate go well unless a test says otherwise.

mod actions;
mod attention;
mod batches;
mod blocks;
mod breaker;
mod budgets;
mod conflicts;
mod controls;
mod fallback;
mod final_check;
mod finishing;
mod first_steps;
mod following;
mod holds;
mod landing;
mod missing_work;
mod notes;
mod observations;
mod policies;
mod red_tip;
mod regressions;
mod reviews;
mod runner_waits;
mod scheduling;
mod settings;
mod specs;
mod sprints;
mod turns;
mod waits;

use std::collections::BTreeSet;
use std::time::Duration;

use crate::flow::{Layer, Value};
use crate::spec::{PieceSpec, TaskSpec};
use crate::*;

const PROJECT: ProjectId = ProjectId(1);

struct Scene {
    world: World,
    now: Now,
    /// The piece that the scene's verbs address.
    id: PieceId,
    spec: PieceSpec,
    /// Kinds of job that wait for the test, besides launches.
    manual: BTreeSet<&'static str>,
    events: Vec<LogEntry>,
    took_environment: bool,
}

/// `"a -> b -> c, d"`. A name that starts with `$` is a command.
fn piece(graph: &str) -> Scene {
    let mut world = World::default();
    let now = Now { wall: Time::from_unix_ms(1_000_000), entropy: 0 };
    world.apply(now, Input::AddProject { path: "/repo".into() }).unwrap();
    let spec = spec("night", graph);
    Scene {
        world,
        now,
        id: PieceId(1),
        spec,
        manual: BTreeSet::new(),
        events: vec![],
        took_environment: false,
    }
}

fn spec(name: &str, graph: &str) -> PieceSpec {
    let mut tasks: Vec<TaskSpec> = Vec::new();
    for chain in graph.split(',') {
        let mut need = None;
        for id in chain.split("->").map(str::trim) {
            if tasks.iter().all(|task| task.id != id) {
                let (brief, command) =
                    (Some("Do it.".into()), id.starts_with('$').then(|| "true".into()));
                tasks.push(TaskSpec { id: id.into(), brief, command, ..TaskSpec::default() });
            }
            tasks.iter_mut().find(|task| task.id == id).unwrap().needs.extend(need);
            need = Some(id.to_owned());
        }
    }
    let flow = Layer([("verdict".into(), Value::Flag(false))].into());
    PieceSpec { name: name.into(), tasks, flow, ..PieceSpec::default() }
}

fn work_name(work: &Work) -> &'static str {
    match work {
        Work::Prepare(_) => "prepare",
        Work::Launch(_) => "launch",
        Work::Seal(_) => "seal",
        Work::Merge(_) => "merge",
        Work::Rebase => "rebase",
        Work::Gate => "gate",
        Work::CheckOut => "checkout",
        Work::Setup => "setup",
        Work::RemoveCheckout => "remove",
        Work::Land(_) => "land",
        Work::Tidy(_) => "tidy",
        Work::Handoff(_) => "handoff",
        Work::Clean => "clean",
        Work::Recover => "recover",
        Work::Diagnose => "diagnose",
        Work::Open(_) => "open",
    }
}

fn changes(pairs: &[(&str, &str)]) -> Vec<SettingChange> {
    let change = |&(key, value): &(&str, &str)| SettingChange {
        key: key.into(),
        value: (!value.is_empty()).then(|| Value::Text(value.into())),
    };
    pairs.iter().map(change).collect()
}

fn finished() -> Outcome {
    Outcome::Finished { summary: "Done.".into(), denied: vec![] }
}

fn failed(kind: FailureKind) -> Outcome {
    Outcome::Failed(Failure::new(kind, "It went wrong."))
}

fn failure_saying(kind: Option<FailureKind>, error: &str) -> Failure {
    Failure::quoting(kind, "It failed", Some(Quote::Message(error.into())))
}

const RETRY: TaskCommand = TaskCommand::Retry { fresh: false, agent: None, model: None };
const CONTINUE: TaskCommand = TaskCommand::Continue { message: None };

impl Scene {
    fn set(mut self, key: &str, value: &str) -> Self {
        self.spec.flow.0.insert(key.into(), Value::Text(value.into()));
        self
    }

    /// Every failure goes straight to the policy.
    fn plain(self) -> Self {
        self.set("ride_out", "false").set("repair_rounds", "0")
    }

    fn with(mut self, id: &str, change: impl FnOnce(&mut TaskSpec)) -> Self {
        change(self.spec.tasks.iter_mut().find(|task| task.id == id).unwrap());
        self
    }

    fn manual(mut self, work: &'static str) -> Self {
        self.manual.insert(work);
        self
    }

    fn draft(mut self) -> Self {
        let (spec, branch) = (self.spec.clone(), format!("reprise/{}", self.spec.name));
        self.send(Input::SaveDraft { project: PROJECT, spec, branch, replace: None }).unwrap();
        self.id = self.world.piece_named(PROJECT, &self.spec.name).unwrap().record().id;
        self
    }

    fn start(self) -> Self {
        let mut scene = self.draft();
        scene
            .send(Input::Start {
                piece: scene.id,
                branch: format!("reprise/{}", scene.spec.name),
                base_name: "main".into(),
                base_commit: "base".into(),
            })
            .unwrap();
        scene
    }

    /// Starts another piece beside this one, and turns to it.
    fn beside(mut self, name: &str, graph: &str) -> Self {
        self.spec = spec(name, graph);
        self.start()
    }

    fn turn_to(mut self, name: &str) -> Self {
        self.id = self.world.piece_named(PROJECT, name).unwrap().record().id;
        self
    }

    fn send(&mut self, input: Input) -> Result<(), Refusal> {
        self.apply(input)?;
        while let Some(input) =
            self.world.pending_effects().into_iter().find_map(|effect| self.answer(effect))
        {
            self.apply(input).unwrap();
        }
        Ok(())
    }

    fn apply(&mut self, input: Input) -> Result<(), Refusal> {
        for changed in self.world.apply(self.now, input)?.pieces.into_values() {
            self.took_environment |= changed.takes_environment;
            self.events.extend(changed.events);
        }
        Ok(())
    }

    fn answer(&self, effect: Effect) -> Option<Input> {
        let Effect::Run(job) = effect else { return None };
        let under_way = self.world.job(&job)?;
        let run = self.world.piece(job.piece).ok()?.gate_activity();
        let name = match (&under_way.work, run) {
            (Work::Gate, Some(GateActivity::Base)) => "base",
            (Work::Gate, Some(GateActivity::Tip)) => "tip",
            (Work::Gate, Some(GateActivity::Final)) => "final",
            (work, _) => work_name(work),
        };
        let report = match name {
            name if self.manual.contains(name) => return None,
            "launch" => under_way
                .pid
                .is_none()
                .then_some(JobReport::Update(JobUpdate::Spawned { pid: Some(7) }))?,
            _ => self.world.successful_report(&job, finished())?,
        };
        Some(Input::Report { job, report })
    }

    fn piece(&self) -> &Piece {
        self.world.piece(self.id).unwrap()
    }

    fn task(&self, id: &str) -> &Task {
        self.piece().task(self.piece().find(id).unwrap())
    }

    /// The tasks that are being gated.
    fn batch(&self) -> Vec<String> {
        match self.piece().gate_activity() {
            Some(GateActivity::Batch { tasks, .. }) => tasks,
            _ => vec![],
        }
    }

    /// The task's own job, or else that of its batch.
    fn job_for(&self, id: &str) -> Option<(Option<String>, &Job)> {
        let shared = self.piece().record().gating.job.as_ref();
        let shared = shared.filter(|_| self.batch().iter().any(|task| task == id));
        let own = self.task(id).progress.job.as_ref().map(|job| (Some(id.into()), job));
        own.or(shared.map(|job| (None, job)))
    }

    #[track_caller]
    fn job(&self, id: &str) -> &Job {
        self.job_for(id).unwrap_or_else(|| panic!("{id} has no job: {}", self.picture())).1
    }

    #[track_caller]
    fn report(mut self, id: &str, report: JobReport) -> Self {
        let job = JobRef { piece: self.id, id: self.job(id).id, task: self.job_for(id).unwrap().0 };
        self.send(Input::Report { job, report }).unwrap();
        self
    }

    /// Answers the job in the gate's checkout.
    #[track_caller]
    fn gate_says(mut self, report: JobReport) -> Self {
        let id = self.piece().record().gating.job.as_ref().expect("the gate has a job").id;
        self.send(Input::Report { job: JobRef { piece: self.id, task: None, id }, report })
            .unwrap();
        self
    }

    /// The task's job goes well.
    #[track_caller]
    fn succeed(self, id: &str) -> Self {
        let job = JobRef { piece: self.id, id: self.job(id).id, task: self.job_for(id).unwrap().0 };
        let report = self.world.successful_report(&job, finished()).unwrap();
        self.report(id, report)
    }

    #[track_caller]
    fn green(self) -> Self {
        let id = self.piece().record().gating.job.as_ref().expect("the gate has a job").id;
        let job = JobRef { piece: self.id, task: None, id };
        let report = self.world.successful_report(&job, finished()).unwrap();
        self.gate_says(report)
    }

    #[track_caller]
    fn red(self) -> Self {
        self.gate_says(JobReport::Failed(failure_saying(Some(FailureKind::GateFailed), "boom")))
    }

    #[track_caller]
    fn gating(self, tasks: &str) -> Self {
        assert_eq!(self.batch().join(" "), tasks, "{}", self.picture());
        self
    }

    fn finish_all(self, ids: &str) -> Self {
        ids.split(' ').fold(self, Self::finish)
    }

    #[track_caller]
    fn end(self, id: &str, outcome: Outcome) -> Self {
        assert_eq!(work_name(&self.job(id).work), "launch");
        let has_conversation =
            !id.starts_with('$') && !matches!(outcome, Outcome::Unavailable { .. });
        let conversation =
            has_conversation.then(|| format!("talk-{}", self.task(id).attempts.len()));
        self.report(
            id,
            JobReport::Finished(JobResult::Launch(LaunchResult::Ended {
                ending: LaunchEnding { conversation, ..LaunchEnding::of(outcome) },
                snapshot: None,
            })),
        )
    }

    #[track_caller]
    fn finish(self, id: &str) -> Self {
        self.end(id, finished())
    }

    #[track_caller]
    fn fail(self, id: &str, kind: FailureKind) -> Self {
        let failure = Failure::new(kind, "It went wrong.");
        match self.job(id).work {
            Work::Launch(_) => self.end(id, Outcome::Failed(failure)),
            _ => self.report(id, JobReport::Failed(failure)),
        }
    }

    #[track_caller]
    fn crash(self, id: &str) -> Self {
        self.fail(id, FailureKind::Crashed)
    }

    #[track_caller]
    fn update(self, id: &str, update: JobUpdate) -> Self {
        self.report(id, JobReport::Update(update))
    }

    /// Ends the launch of a conversation with more to tell than its outcome.
    #[track_caller]
    fn end_with(self, id: &str, outcome: Outcome, more: impl FnOnce(&mut LaunchEnding)) -> Self {
        let conversation = Some(format!("talk-{}", self.task(id).attempts.len()));
        let mut ending = LaunchEnding { conversation, ..LaunchEnding::of(outcome) };
        more(&mut ending);
        self.report(
            id,
            JobReport::Finished(JobResult::Launch(LaunchResult::Ended { ending, snapshot: None })),
        )
    }

    fn observe(mut self, observation: Observation) -> Self {
        self.send(Input::Observe { piece: self.id, observation }).unwrap();
        self
    }

    fn count(&self, kind: &str) -> usize {
        self.events.iter().filter(|event| event.kind.name() == kind).count()
    }

    #[track_caller]
    fn order(&self, id: &str) -> &LaunchOrder {
        let Work::Launch(order) = &self.job(id).work else { panic!("{id} is not launched") };
        order
    }

    fn wait(mut self, seconds: u64) -> Self {
        self.now.wall = self.now.wall.plus(Duration::from_secs(seconds));
        self.send(Input::Tick).unwrap();
        self
    }

    fn try_act(&mut self, id: &str, command: TaskCommand, seen: Option<u32>) -> Result<(), Code> {
        self.send(Input::Act { piece: self.id, task: id.into(), command, seen })
            .map_err(|refusal| refusal.code)
    }

    #[track_caller]
    fn act(mut self, id: &str, command: TaskCommand) -> Self {
        self.try_act(id, command, None).unwrap();
        self
    }

    #[track_caller]
    fn steer(mut self, command: PieceCommand) -> Self {
        self.send(Input::Steer { piece: self.id, command }).unwrap();
        self
    }

    fn configure(&mut self, of: SettingsOf, pairs: &[(&str, &str)]) -> Result<(), Code> {
        self.send(Input::Configure { of, changes: changes(pairs) }).map_err(|refusal| refusal.code)
    }

    fn picture(&self) -> String {
        let piece = self.piece();
        let state = |(at, task): (TaskKey, &Task)| {
            format!("{} {}", task.spec.id, piece.task_state(at, self.world.holds()).name())
        };
        let tasks: Vec<_> = piece.keys().zip(piece.tasks()).map(state).collect();
        format!("{}: {}", piece.record().state.name(), tasks.join(", "))
    }

    #[track_caller]
    fn expect(self, picture: &str) -> Self {
        assert_eq!(self.picture(), picture);
        self
    }

    #[track_caller]
    fn offers(self, id: &str, actions: &str) -> Self {
        let offered = self.piece().task_actions(self.piece().find(id).unwrap(), self.world.holds());
        assert_eq!(
            offered.iter().map(|action| action.command()).collect::<Vec<_>>().join(" "),
            actions
        );
        self
    }

    /// The launches of each attempt so far.
    #[track_caller]
    fn launches(self, id: &str, expected: &[usize]) -> Self {
        assert_eq!(
            self.task(id).attempts.iter().map(Attempt::launches).collect::<Vec<_>>(),
            expected
        );
        self
    }

    #[track_caller]
    fn doing(self, id: &str, work: &str) -> Self {
        assert_eq!(self.job_for(id).map_or("nothing", |(_, job)| work_name(&job.work)), work);
        self
    }

    /// The live launch's cue, and the conversation that it resumes.
    #[track_caller]
    fn cue(&self, id: &str) -> (&Cue, Option<&str>) {
        (&self.order(id).cue, self.order(id).resume.as_deref())
    }
}
