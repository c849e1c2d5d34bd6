//! What the operator stopped stays stopped, and what they paused stays paused.

use reprise_core::*;

use super::{Ledger, Step, goes_on, sets_going};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Intent {
    #[default]
    None,
    /// It may hand off, and then it is stopped.
    WrapUp,
    Stop,
    /// A stop of the piece caught it before it had begun, so Resume frees it.
    StopUntilResume,
}

impl Intent {
    pub fn take_stock(&mut self, task: &Task) {
        if task.is_done() {
            *self = Self::None;
        }
    }
}

impl Ledger {
    pub(super) fn note_intent(&mut self, step: &Step) {
        for run in step.host.runs.iter().filter(|run| run.job.task.is_none()) {
            let is_asked = match step.input {
                Input::Steer { piece, command: PieceCommand::ForceQuit } => *piece == run.job.piece,
                _ => run
                    .members()
                    .iter()
                    .any(|id| step.action_on(run.job.piece, id) == Some(Action::ForceQuit)),
            };
            self.force_quit.extend(is_asked.then(|| run.job.clone()));
        }
        match step.input {
            Input::Act { piece, task, command, .. } => {
                self.note_action(step, *piece, task, command.action())
            }
            Input::Steer { piece, command } => self.note_steering(step, *piece, *command),
            Input::Reassign { piece, all_failed: true, .. } => {
                self.note_steering(step, *piece, PieceCommand::RetryAllFailed)
            }
            Input::Replan { piece, .. } => {
                let tasks = step.world.piece(*piece).unwrap().tasks();
                self.piece(*piece).is_stopped &=
                    tasks.iter().all(|task| step.action_on(*piece, &task.spec.id).is_none());
            }
            Input::Edit { piece, .. }
            | Input::Amend { piece, .. }
            | Input::FollowUp { piece, .. }
            | Input::Sync { piece, .. } => {
                let (account, tasks) = (self.piece(*piece), step.world.piece(*piece).unwrap());
                let is_edited = |changed: &PieceChanges| {
                    use EventKind::{PieceAmended, TaskAdded, TaskEdited, TaskRemoved};
                    let mut kinds = changed.events.iter().map(|event| event.kind);
                    kinds
                        .any(|it| matches!(it, PieceAmended | TaskAdded | TaskEdited | TaskRemoved))
                };
                account.is_stopped &= !step.changes.pieces.values().any(is_edited);
                account.tasks.retain(|id, _| tasks.find(id).is_ok());
            }
            _ => {}
        }
    }

    fn note_action(&mut self, step: &Step, piece: PieceId, id: &str, action: Action) {
        let run = step.host.run_of(piece, id).filter(|run| !run.is_new);
        // While it is being diagnosed, recovered or cleaned, a stop is meant for that.
        let is_side_job = run.is_some_and(|run| !run.is_progress());
        let intent = &mut self.task(piece, id).intent;
        match action {
            _ if sets_going(action) => *intent = Intent::None,
            Action::TakeOver if *intent == Intent::StopUntilResume => {}
            Action::Stop | Action::ForceQuit | Action::TakeOver | Action::Skip if !is_side_job => {
                *intent = Intent::Stop
            }
            Action::TryAgain => *intent = Intent::Stop,
            Action::WrapUp => *intent = Intent::WrapUp,
            _ => {}
        }
        self.piece(piece).is_stopped &= !sets_going(action);
        let Some(run) = run else { return };
        if matches!(action, Action::Stop | Action::ForceQuit | Action::TakeOver) {
            assert!(run.stop_asked, "A stop did not reach the job.");
        }
        if action == Action::ForceQuit {
            assert!(run.killed, "Force Quit did not reach the job.");
            self.force_quit.push(run.job.clone());
        }
    }

    fn note_steering(&mut self, step: &Step, id: PieceId, command: PieceCommand) {
        use PieceCommand::*;
        let piece = step.world.piece(id).unwrap();
        let stops = matches!(command, Stop | ForceQuit | Advance | Close);
        match command {
            Pause | Drain => assert!(piece.record().pause.is_some(), "A pause was not taken."),
            // A person who asks for the final check again also asks for the repair that may follow.
            CheckAgain
                if piece.final_check() == Some(&FinalCheck::Due)
                    && step.before.pieces[&id].record.gating.final_check
                        != Some(FinalCheck::Due) =>
            {
                self.piece(id).is_stopped &= piece.record().lifecycle.cut_short
            }
            CheckAgain | Checkpoint | AskForVerdict => {}
            Close if step.before.pieces[&id].record.state == PieceState::Done => return,
            Advance
                if matches!(
                    step.before.pieces[&id].record.state,
                    PieceState::Review | PieceState::Done
                ) =>
            {
                return;
            }
            _ => self.piece(id).is_stopped = stops,
        }
        for task in piece.all_tasks() {
            let run = step.host.run_of(id, &task.spec.id).filter(|run| !run.is_new);
            let intent = &mut self.task(id, &task.spec.id).intent;
            match (command, task.status()) {
                (Resume | Pass(_), _) if *intent == Intent::StopUntilResume => {
                    *intent = Intent::None
                }
                // Resume is Land Again.
                (Resume, _)
                    if matches!(task.progress.origin.role, Role::Restore { .. })
                        && goes_on(task) =>
                {
                    *intent = Intent::None
                }
                _ if step.action_on(id, &task.spec.id).is_some() => *intent = Intent::None,
                _ if stops
                    && let Some(run) = run.filter(|run| run.is_progress() && !run.is_verdict()) =>
                {
                    assert!(run.stop_asked, "A stop did not reach the job.");
                    *intent = Intent::Stop;
                }
                _ => {}
            }
            self.force_quit.extend(run.filter(|_| command == ForceQuit).map(|run| run.job.clone()));
        }
    }

    pub(super) fn check_intent(&mut self, step: &Step) {
        for run in step.new_runs().filter(|run| run.is_progress() && !run.is_verdict()) {
            let (piece, id) = (run.job.piece, run.job.task.as_deref().unwrap_or_default());
            assert!(!self.piece(piece).is_stopped, "A stopped piece went on by itself.");
            match self.task(piece, id).intent {
                Intent::None => {}
                Intent::WrapUp => assert!(
                    matches!(run.work, reprise_core::Work::Handoff(_)),
                    "A task went on after the operator's Wrap Up."
                ),
                _ => panic!("A stopped task went on by itself."),
            }
        }
        for (piece, task) in step.changed_tasks() {
            let (piece, id) = (piece.record().id, &task.spec.id);
            let is_stopping = step.host.run_of(piece, id).is_some_and(|run| run.is_progress());
            let intent = &mut self.task(piece, id).intent;
            match (*intent, task.status()) {
                (_, TaskStatus::Done { .. }) => *intent = Intent::None,
                (Intent::None, TaskStatus::Stopped { .. }) if task.attempts.is_empty() => {
                    *intent = Intent::StopUntilResume
                }
                (Intent::None, TaskStatus::Stopped { .. }) => *intent = Intent::Stop,
                (Intent::None, _) => {}
                (_, TaskStatus::Stopped { .. } | TaskStatus::Skipped { .. }) => {}
                _ if is_stopping => {}
                (Intent::WrapUp, _) => {
                    assert!(!goes_on(task), "A task went on after the operator's Wrap Up.");
                    *intent = Intent::None;
                }
                _ => panic!("A stopped task did not stay stopped."),
            }
        }
        for &id in step.changes.pieces.keys() {
            let before = step.before.pieces.get(&id);
            let was_paused = before.is_some_and(|rows| match &rows.record.missing {
                Some(missing) => missing.other_pause.is_some(),
                None => rows.record.pause.is_some(),
            });
            let is_paused = step.world.piece(id).unwrap().record().pause.is_some();
            let is_lifted = matches!(
                step.input,
                Input::Steer { piece, command: PieceCommand::Resume | PieceCommand::Advance | PieceCommand::Close }
                | Input::Reset { piece, .. } if *piece == id
            );
            assert!(is_paused || !was_paused || is_lifted, "A pause lifted by itself.");
        }
    }
}
