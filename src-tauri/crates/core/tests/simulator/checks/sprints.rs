//! No task is made unapproved or twice, and no checkpoint is passed but by whoever may pass it.

use reprise_core::*;

use super::{Ledger, Step};
use crate::coverage::Coverage;
use crate::disk::Rows;

impl Ledger {
    pub(super) fn check_sprints(&mut self, step: &Step, coverage: &mut Coverage) {
        for &id in step.changes.pieces.keys() {
            let piece = step.world.piece(id).unwrap();
            let before = step.before.pieces.get(&id);
            let Some(before) = before.filter(|_| piece.record().start.is_some()) else { continue };
            check_checkpoints(step, before, piece, coverage);
            check_children(before, piece);
            check_sprint_order(before, piece, coverage);
        }
        for run in step.new_runs() {
            let Some((piece, _)) = step.subject(&run.job) else { continue };
            let before = &step.before.pieces[&run.job.piece].record.lifecycle;
            let holds_back = |open: &Checkpoint| {
                open.trigger.stops_starts() && before.checkpoints.contains(open)
            };
            let is_held_back = piece.record().lifecycle.checkpoints.iter().any(holds_back)
                && !step.is_restorer(&run.job);
            assert!(
                !(run.is_launch() && is_held_back),
                "A launch starts at a checkpoint that stops them."
            );
            if let Work::Launch(order) = &run.work {
                assert!(
                    order.notes.is_empty() || !run.duty.only_reads(),
                    "A reviewer got the doer's notes."
                );
            }
        }
    }
}

fn check_checkpoints(step: &Step, before: &Rows, piece: &Piece, coverage: &mut Coverage) {
    use PieceCommand::{Advance, Close, Pass, Resume};
    let (record, id) = (piece.record(), piece.record().id);
    let was_paused = before.record.pause.is_some();
    let by_person = match step.input {
        Input::Steer { piece, command: Advance | Close } => *piece == id,
        Input::Steer { piece, command: Resume | Pass(_) } => *piece == id && !was_paused,
        _ => false,
    };
    // What it has just passed may be what the budget then pauses.
    let is_resumed = matches!(step.input, Input::Steer { command: Resume, .. });
    let is_paused_since = record.pause == Some(Pause::Budget) && (!was_paused || is_resumed);
    let is_unattended = piece.flow().auto_resume && (record.pause.is_none() || is_paused_since);
    let is_settled = piece.tasks().iter().all(Task::is_settled);
    let lifted = before
        .record
        .lifecycle
        .checkpoints
        .iter()
        .filter(|it| !record.lifecycle.waits_at(it.trigger));
    for trigger in lifted.map(|checkpoint| checkpoint.trigger) {
        let is_allowed = match trigger {
            _ if by_person => true,
            Trigger::Manual => false,
            Trigger::CircuitBreaker | Trigger::Deadline => {
                is_settled && piece.next_phase().is_none()
            }
            Trigger::PlanningComplete => {
                is_unattended || matches!(step.input, Input::Replan { .. })
            }
            _ => {
                is_unattended
                    || !is_settled
                    || piece.planning().open_plan().is_some()
                    || piece.next_phase() != Some(SprintPhase::Integrate)
            }
        };
        assert!(is_allowed, "The checkpoint {trigger:?} lifted by itself.");
    }
    let approved = |planning: &Planning| {
        planning.plans.iter().filter(|it| it.state == PlanState::Approved).count()
    };
    let is_approved = approved(piece.planning()) > approved(&before.planning);
    assert!(!is_approved || by_person || is_unattended, "A plan approved itself.");
    for open in &record.lifecycle.checkpoints {
        coverage.count_variant("checkpoint", &open.trigger);
    }
    let waits_for_plan = record.lifecycle.waits_at(Trigger::PlanningComplete);
    assert!(
        waits_for_plan == piece.planning().open_plan().is_some(),
        "A plan and its checkpoint have parted."
    );
    if record.pause.is_none() {
        let is_shown = record.state == PieceState::Checkpoint;
        assert!(
            is_shown != record.lifecycle.checkpoints.is_empty(),
            "A checkpoint is not the piece's state."
        );
    }
}

fn check_children(before: &Rows, piece: &Piece) {
    let (lifecycle, tasks) = (&piece.record().lifecycle, piece.tasks());
    for (at, task) in tasks.iter().enumerate() {
        let id = &task.spec.id;
        let mut earlier = tasks[..at]
            .iter()
            .map(|it| &it.spec.id)
            .chain(piece.planning().backlog.iter().map(|it| &it.task.id));
        assert!(earlier.all(|other| other != id), "A task is made twice.");
        assert!(
            task.spec.needs.iter().all(|need| piece.find(need).is_ok()),
            "A task needs one that is not there."
        );
        if task.progress.origin.parent.is_none() || before.tasks.iter().any(|it| it.spec.id == *id)
        {
            continue;
        }
        let approved =
            piece.planning().plans.iter().filter(|plan| plan.state == PlanState::Approved);
        let mut approved = approved.flat_map(|plan| &plan.tasks);
        assert!(
            approved.any(|it| it.task == *task.spec),
            "A task is made that no approved plan holds."
        );
        assert!(
            Some(task.sprint_phase()) <= lifecycle.sprint().map(|it| it.phase),
            "A task is made before its sprint."
        );
    }
    let is_kept = |waiting: &Proposed| {
        piece.planning().backlog.contains(waiting)
            || piece.find(&waiting.task.id).is_ok()
            || lifecycle.cut_short
    };
    assert!(before.planning.backlog.iter().all(is_kept), "An approved task was lost.");
}

fn check_sprint_order(before: &Rows, piece: &Piece, coverage: &mut Coverage) {
    let (earlier, lifecycle) = (&before.record.lifecycle, &piece.record().lifecycle);
    let (last, past) = lifecycle.sprints.split_last().expect("A started piece has no sprint.");
    assert!(past.iter().all(|it| it.end.is_some()), "Two sprints are open.");
    coverage.count("sprint", lifecycle.state_of(last).name());
    if lifecycle.sprints.len() > earlier.sprints.len() && before.record.start.is_some() {
        coverage.count("sprint", last.phase.name());
        assert!(
            earlier.sprint().is_some_and(|it| it.phase < last.phase),
            "A phase is opened again."
        );
        let is_old = |task: &&Task| before.tasks.iter().any(|it| it.spec.id == task.spec.id);
        assert!(
            piece.tasks().iter().filter(is_old).all(Task::is_settled),
            "A sprint opens before the last is over."
        );
    }
    let is_settled = piece.tasks().iter().all(Task::is_settled);
    assert!(
        is_settled || lifecycle.verdict.as_ref().is_none_or(|verdict| verdict.outdated),
        "A verdict outlives the work that it judged."
    );
    assert!(
        is_settled || lifecycle.conclusion.is_none() || lifecycle.cut_short,
        "A piece with work left is concluded."
    );
    if matches!(piece.record().state, PieceState::Review | PieceState::Done) {
        assert!(
            piece.planning().backlog.is_empty(),
            "A piece is in review with approved tasks unmade."
        );
    }
}
