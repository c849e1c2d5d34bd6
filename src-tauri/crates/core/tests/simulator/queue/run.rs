//! One piece against the model of its repository. Jobs end in a random order, and tell the truth.

use std::collections::BTreeMap;

use fastrand::Rng;
use reprise_core::flow::{Layer, Value};
use reprise_core::spec::{PieceSpec, TaskSpec};
use reprise_core::*;

use super::repository::{Change, Repository};
use crate::disk::Disk;
use crate::plans::one_in;

const PIECE: PieceId = PieceId(1);
const MOST_STEPS: u32 = 20_000;

#[derive(Clone, Debug, Default)]
pub struct Worker {
    pub change: Change,
    /// A repair round mends whatever made its gate fail.
    pub can_repair: bool,
    pub launches: u32,
    /// The commit that its work builds on.
    pub base: usize,
}

pub struct Night {
    pub world: World,
    pub repository: Repository,
    pub workers: BTreeMap<String, Worker>,
    pub gate_runs: u32,
    pub largest_batch: usize,
    /// No gate ends until every first launch has, so that the queue is full.
    finish_together: bool,
    dice: Rng,
    disk: Disk,
    jobs: Vec<JobRef>,
    wall: Time,
}

impl Night {
    pub fn play(
        mut dice: Rng,
        workers: Vec<Worker>,
        is_base_red: bool,
        settings: &[(&str, &str)],
    ) -> Self {
        let workers: BTreeMap<_, _> = (0..).map(|at| format!("t{at}")).zip(workers).collect();
        let mut flow = Layer::default();
        let usual =
            [("gate", "make check"), ("verdict", "false"), ("breaker", "false"), ("protected", "")];
        for (key, value) in usual.iter().chain(settings) {
            flow.0.insert((*key).into(), Value::Text((*value).into()));
        }
        let task = |id: &String| TaskSpec {
            id: id.clone(),
            brief: Some("Do it.".into()),
            ..TaskSpec::default()
        };
        let tasks = workers.keys().map(task).collect();
        let spec = PieceSpec { name: "p".into(), flow, tasks, ..PieceSpec::default() };
        let mut night = Self {
            world: World::default(),
            repository: Repository::new(is_base_red),
            workers,
            gate_runs: 0,
            largest_batch: 0,
            finish_together: dice.bool(),
            dice,
            disk: Disk::default(),
            jobs: Vec::new(),
            wall: Time::from_unix_ms(1_800_000_000_000),
        };
        night.send(Input::AddProject { path: "/repo".into() });
        let changes = vec![crate::plans::setting("max_agents", Some("16"))];
        night.send(Input::Configure { of: SettingsOf::App, changes });
        night.send(Input::SaveDraft {
            project: ProjectId(1),
            branch: "p".into(),
            spec,
            replace: None,
        });
        let (branch, base_name, base_commit) = ("p".into(), "main".into(), "0".into());
        night.send(Input::Start { piece: PIECE, branch, base_name, base_commit });
        (0..MOST_STEPS).find(|_| !night.step()).expect("The queue never comes to rest.");
        night
    }

    pub fn piece(&self) -> &Piece {
        self.world.piece(PIECE).unwrap()
    }

    pub fn launches(&self) -> u32 {
        self.workers.values().map(|worker| worker.launches).sum()
    }

    fn step(&mut self) -> bool {
        if one_in(&mut self.dice, 200) {
            self.world = self.disk.load();
        }
        let is_first_launch =
            |job: &JobRef| job.task.as_ref().is_some_and(|id| self.workers[id].launches == 0);
        let first = self.jobs.iter().position(is_first_launch).filter(|_| self.finish_together);
        if let Some(at) = first.or(self.dice.choice(0..self.jobs.len())) {
            let job = self.jobs[at].clone();
            let work = self.world.job(&job).unwrap().work.clone();
            if matches!(work, Work::Launch(_) | Work::Gate) {
                let report = JobReport::Update(JobUpdate::Spawned { pid: Some(7) });
                self.send(Input::Report { job: job.clone(), report });
            }
            let report = self.report(&job, work);
            self.jobs.swap_remove(at);
            self.send(Input::Report { job, report });
        } else if let Some(deadline) = self.world.next_deadline() {
            self.wall = deadline;
            self.send(Input::Tick);
        } else {
            assert!(!self.world.has_work(), "A task is stranded in the queue.");
        }
        self.world.has_work()
    }

    fn send(&mut self, input: Input) {
        let changes = self.world.apply(Now { wall: self.wall, entropy: 0 }, input).unwrap();
        self.disk.store(&self.world, &changes);
        for effect in &changes.effects {
            if let Effect::Run(job) = effect
                && !self.jobs.contains(job)
            {
                self.jobs.push(job.clone());
            }
        }
        let events = changes.pieces.values().flat_map(|changed| &changed.events);
        let blamed = events.filter(|event| {
            matches!(event.kind, EventKind::TaskRecovering | EventKind::TaskFailed)
        });
        blamed.for_each(|event| self.check_blame(event.task.as_ref().unwrap(), &event.text));
    }

    fn check_blame(&mut self, id: &str, reason: &str) {
        let (repository, worker) = (&mut self.repository, &self.workers[id]);
        if reason.contains("It conflicts") {
            let conflicts = repository.conflicts(&worker.change, worker.base, repository.tip);
            return assert!(
                conflicts,
                "A task is blamed for a conflict with work that did not land."
            );
        }
        let alone = repository.commit(repository.tip, id, &worker.change);
        assert!(!repository.passes(alone), "A task is blamed for another's failure.");
        let names_base = reason.contains("even without this task");
        assert!(
            names_base != repository.passes(repository.tip),
            "A red base is not told from a bad task."
        );
    }

    fn report(&mut self, job: &JobRef, work: Work) -> JobReport {
        let id = job.task.clone().unwrap_or_default();
        let run = self.piece().record().gating.run.clone();
        let number = |commit: &String| commit.parse::<usize>().unwrap();
        let (tip, repository) = (self.repository.tip, &mut self.repository);
        match work {
            Work::Launch(order) => self.launch(&id, &order),
            Work::Prepare(_) if self.workers[&id].launches == 0 => {
                self.workers.get_mut(&id).unwrap().base = tip;
                JobReport::Finished(JobResult::Prepare(Completion::Done))
            }
            Work::Seal(_) => {
                let paths = [Some(&*id), self.workers[&id].change.edits_log.then_some("log")];
                let changed =
                    |path: &str| ChangedPath { path: path.into(), object: Some("1".into()) };
                let changed = paths.into_iter().flatten().map(changed).collect();
                JobReport::Finished(JobResult::Seal(Sealed {
                    changed,
                    setup_overlaps: Vec::new(),
                    suspects: Vec::new(),
                }))
            }
            Work::Rebase => {
                let worker = self.workers.get_mut(&id).unwrap();
                if repository.conflicts(&worker.change, worker.base, tip) {
                    let failure = Failure::new(FailureKind::Conflict, "It conflicts in log.");
                    let (base, paths) = (worker.base.to_string(), vec!["log".into()]);
                    return JobReport::Finished(JobResult::Rebase(RebaseResult::Conflicted {
                        failure,
                        base,
                        paths,
                    }));
                }
                worker.base = tip;
                let commit = repository.commit(tip, &id, &worker.change).to_string();
                JobReport::Finished(JobResult::Rebase(RebaseResult::Rebased(LandOrder {
                    tip: tip.to_string(),
                    commit,
                })))
            }
            Work::CheckOut => {
                let run = run.unwrap();
                let commit = run.commit.as_ref().map_or(tip, number);
                let members =
                    if let Purpose::Batch(batch) = run.purpose { batch.members } else { vec![] };
                let mut top = commit;
                let on_top = |member: &Member| {
                    let worker = &self.workers[&member.task];
                    (!repository.conflicts(&worker.change, worker.base, top)).then(|| {
                        top = repository.commit(top, &member.task, &worker.change);
                        top.to_string()
                    })
                };
                let stacked: Vec<_> = members.iter().skip(1).map(on_top).collect();
                self.largest_batch = self.largest_batch.max(1 + stacked.iter().flatten().count());
                let is_fresh = run.preparation == Preparation::FromNothing;
                JobReport::Finished(JobResult::CheckOut(CheckedOut {
                    commit: commit.to_string(),
                    stacked,
                    needs_setup: false,
                    is_fresh,
                }))
            }
            Work::Gate => {
                self.gate_runs += 1;
                match repository.passes(number(&run.unwrap().commit.unwrap())) {
                    true => JobReport::Finished(JobResult::Gate(Completion::Done)),
                    false => JobReport::Failed(Failure::new(FailureKind::GateFailed, "It is red.")),
                }
            }
            Work::Land(LandOrder { tip: expected, commit }) => {
                assert!(number(&expected) == tip, "Work lands on a tip that has moved.");
                assert!(repository.passes(number(&commit)), "A commit lands that fails the gate.");
                repository.tip = number(&commit);
                JobReport::Finished(JobResult::Land(LandResult::Landed))
            }
            work => crate::reports::completed(&work, Completion::Done),
        }
    }

    /// An agent brings its work up to the tip in every launch but its first.
    fn launch(&mut self, id: &str, order: &LaunchOrder) -> JobReport {
        let (worker, repository) = (self.workers.get_mut(id).unwrap(), &self.repository);
        if worker.launches > 0 {
            worker.base = repository.tip;
        }
        worker.launches += 1;
        let is_repair = matches!(&order.cue, Cue::Continue { after: Some(failure), .. } if failure.is(FailureKind::GateFailed));
        if is_repair && worker.can_repair {
            let mends_base = !repository.passes(repository.tip);
            worker.change =
                Change { edits_log: worker.change.edits_log, mends_base, ..Change::default() };
        }
        let finished =
            LaunchEnding::of(Outcome::Finished { summary: "Done.".into(), denied: Vec::new() });
        let ending = LaunchEnding { answered: true, conversation: Some(id.into()), ..finished };
        let snapshot = Snapshot { reference: id.into(), base: "0".into(), commits: 1, edits: 0 };
        JobReport::Finished(JobResult::Launch(LaunchResult::Ended {
            ending,
            snapshot: Some(snapshot),
        }))
    }
}
