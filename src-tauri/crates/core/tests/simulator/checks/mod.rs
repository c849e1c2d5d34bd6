//! The invariants, and the simulator's own account that they are held against.

mod breaker;
mod choices;
mod counters;
mod intent;
mod landings;
mod processes;
mod providers;
mod sprints;
mod starts;
mod turns;

use std::collections::BTreeMap;

use reprise_core::*;

use crate::coverage::Coverage;
use crate::disk::Disk;
use crate::host::{Host, Run};

/// An input that the core has taken, and all that followed from it.
pub struct Step<'a> {
    pub input: &'a Input,
    /// The job whose last report the input is.
    pub ended: Option<&'a Run>,
    pub before: &'a Disk,
    pub world: &'a World,
    pub changes: &'a Changes,
    pub host: &'a Host,
    pub wall: Time,
}

#[derive(Clone, Default)]
pub struct Ledger {
    /// `None` for the default.
    pub max_agents: Option<usize>,
    /// The launches that went past a hold or a wait.
    pub probes: u32,
    pieces: BTreeMap<PieceId, PieceAccount>,
    providers: BTreeMap<reprise_core::Provider, providers::ProviderAccount>,
    force_quit: Vec<JobRef>,
}

#[derive(Clone, Default)]
struct PieceAccount {
    /// A person has stopped all of it, and has set nothing going since.
    is_stopped: bool,
    dossier: breaker::Dossier,
    turn: turns::Turn,
    /// Whom a person has chosen with Continue with.
    diversions: Vec<reprise_core::flow::AgentChoice>,
    tasks: BTreeMap<String, TaskAccount>,
}

#[derive(Clone, Default)]
struct TaskAccount {
    intent: intent::Intent,
    counts: counters::Counts,
    choices: choices::Choices,
    evidence: landings::Evidence,
}

impl Ledger {
    pub fn check(&mut self, step: &Step, coverage: &mut Coverage) {
        for event in step.changes.pieces.values().flat_map(|changed| &changed.events) {
            coverage.count("told", event.kind.name());
        }
        if let Input::Reset { piece, .. } | Input::SaveDraft { replace: Some(piece), .. } =
            step.input
        {
            self.pieces.remove(piece);
        }
        self.note_intent(step);
        self.check_processes(step, coverage);
        self.check_providers(step, coverage);
        self.check_intent(step);
        self.check_counters(step, coverage);
        self.check_landings(step);
        self.check_starts(step, coverage);
        self.check_choices(step, coverage);
        self.check_turns(step, coverage);
        self.check_sprints(step, coverage);
        self.check_breaker(step, coverage);
    }

    /// After a backup was restored, which no job outlives.
    pub fn take_stock(&mut self, world: &World) {
        self.providers.values_mut().for_each(providers::ProviderAccount::forget_probe);
        self.force_quit.clear();
        for piece in world.pieces() {
            self.piece(piece.record().id).dossier.take_stock(piece);
            if piece.record().turn.is_none() {
                self.piece(piece.record().id).turn = turns::Turn::default();
            }
            for task in piece.all_tasks() {
                let account = self.task(piece.record().id, &task.spec.id);
                account.evidence.take_stock(task);
                account.intent.take_stock(task);
            }
        }
    }

    fn piece(&mut self, piece: PieceId) -> &mut PieceAccount {
        self.pieces.entry(piece).or_default()
    }

    fn task(&mut self, piece: PieceId, id: &str) -> &mut TaskAccount {
        let tasks = &mut self.piece(piece).tasks;
        if !tasks.contains_key(id) {
            tasks.insert(id.to_owned(), TaskAccount::default());
        }
        tasks.get_mut(id).unwrap()
    }
}

impl<'a> Step<'a> {
    fn subject(&self, job: &JobRef) -> Option<(&'a Piece, &'a Task)> {
        let piece = self.world.piece(job.piece).ok()?;
        let id = job.task.as_ref()?;
        Some((piece, piece.all_tasks().find(|task| task.spec.id == *id)?))
    }

    /// A person has asked for missing work to land again. Its task passes every queue and
    /// checkpoint, since nothing else can go on before it.
    fn is_restorer(&self, job: &JobRef) -> bool {
        let missing = self.world.piece(job.piece).unwrap().record().missing.as_ref();
        job.task.is_some() && missing.is_some_and(|it| it.restorer == job.task)
    }

    fn last_report(&self) -> Option<(&'a Run, &'a JobReport)> {
        let Input::Report { report, .. } = self.input else { return None };
        Some((self.ended?, report))
    }

    fn new_runs(&self) -> impl Iterator<Item = &'a Run> + use<'a> {
        self.host.runs.iter().filter(|run| run.is_new)
    }

    fn changed_tasks(&self) -> impl Iterator<Item = (&'a Piece, &'a Task)> + use<'a> {
        let world = self.world;
        self.changes.pieces.iter().flat_map(move |(&id, changed)| {
            let piece = world.piece(id).unwrap();
            let tasks = changed.tasks.keys().map(move |at| (piece, piece.task(*at)));
            tasks.filter(|(_, task)| !task.is_verdict())
        })
    }

    /// What a person has just done to this very task.
    fn action_on(&self, id: PieceId, name: &str) -> Option<Action> {
        let is_author = || {
            let plan = self.before.pieces[&id].planning.open_plan();
            plan.is_some_and(|plan| plan.authors.iter().any(|author| author == name))
                && self.before.task(id, name).is_some_and(Task::is_done)
        };
        let has_failed = |task: &Task| matches!(task.status(), TaskStatus::Failed { .. });
        match self.input {
            Input::Act { piece, task, command, .. } if *piece == id && task == name => {
                Some(command.action())
            }
            Input::Steer { piece, command: PieceCommand::RetryAllFailed }
            | Input::Reassign { piece, all_failed: true, .. }
                if *piece == id =>
            {
                self.before.task(id, name).is_some_and(has_failed).then_some(Action::Retry)
            }
            Input::Replan { piece, .. } if *piece == id && is_author() => Some(Action::Again),
            _ => None,
        }
    }

    fn was_disk_full(&self, piece: PieceId) -> bool {
        matches!(self.before.pieces[&piece].record.pause, Some(Pause::DiskFull(_)))
    }

    fn told(&self, piece: PieceId, task: &str, kind: &str) -> bool {
        let of_piece = self.changes.pieces.get(&piece).into_iter();
        let mut events = of_piece.flat_map(|changed| &changed.events);
        events.any(|event| event.kind.name() == kind && event.task.as_deref() == Some(task))
    }
}

fn sets_going(action: Action) -> bool {
    use Action::*;
    matches!(action, Continue | Retry | Complete | Land | Again | Unblock | Approve)
}

/// It will move on with no one's help.
fn goes_on(task: &Task) -> bool {
    use TaskStatus::*;
    matches!(
        task.status(),
        Pending(_) | Backoff { .. } | Working { .. } | Landing { .. } | AwaitingGreen { .. }
    )
}
