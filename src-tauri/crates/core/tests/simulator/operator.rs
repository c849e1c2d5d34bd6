//! A person at the controls: mostly pressing what is offered, at times anything at all.

use reprise_core::TurnRequest;
use reprise_core::flow::Agent;
use reprise_core::*;

use crate::history::History;
use crate::plans::{self, one_in, pick, setting};

const PROJECT: ProjectId = ProjectId(1);

pub const ACTIONS: [Action; 17] = {
    use Action::*;
    [
        Continue, Retry, TryAgain, Skip, Complete, Again, Stop, ForceQuit, Nudge, WrapUp, Unblock,
        Approve, Recover, Ack, Land, TakeOver, Diagnose,
    ]
};

const PIECE_ACTIONS: [PieceAction; 17] = {
    use PieceAction::*;
    [
        Start,
        RetryAllFailed,
        Advance,
        Pause,
        Drain,
        Resume,
        Stop,
        ForceQuit,
        Reset,
        CheckAgain,
        Checkpoint,
        ApprovePlan,
        CompleteSprint,
        OpenNextPhase,
        Proceed,
        AskForVerdict,
        Close,
    ]
};

impl History<'_> {
    pub fn add_piece(&mut self) {
        let piece = PieceId(self.world.last_piece().0 + 1);
        self.save_draft(piece, None).unwrap();
        if !one_in(&mut self.dice, 15) {
            self.press_for_piece(piece, PieceAction::Start);
        }
    }

    fn save_draft(&mut self, id: PieceId, replace: Option<PieceId>) -> Result<Changes, Code> {
        // Compiling globs costs more than all the rest of a history.
        let has_protected =
            self.weather.has(FailureKind::ProtectedPath) && one_in(&mut self.dice, 3);
        let spec = plans::piece(&mut self.dice, format!("p{}", id.0), has_protected);
        self.send(Input::SaveDraft { project: PROJECT, branch: spec.name.clone(), spec, replace })
    }

    pub fn cap_agents(&mut self) {
        let cap = self.dice.usize(1..5);
        self.ledger.max_agents = Some(cap);
        let changes = vec![setting("max_agents", Some(&cap.to_string()))];
        self.send(Input::Configure { of: SettingsOf::App, changes }).unwrap();
    }

    pub fn some_task(&mut self) -> Option<(PieceId, TaskKey)> {
        let (id, rows) = self.dice.choice(&self.disk.pieces)?;
        let id = *id;
        match self.dice.choice(0..rows.tasks.len()) {
            Some(at) if rows.tasks[at].is_verdict() => Some((id, TaskKey::Verdict)),
            Some(at) => Some((id, TaskKey::Listed(at))),
            // Only a draft that is still to be planned has no task.
            None => self.steer(id, PieceAction::Start).ok().map(|()| (id, TaskKey::Listed(0))),
        }
    }

    pub fn meddle(&mut self) {
        let Some((id, at)) = self.some_task() else { return self.add_piece() };
        let (piece, holds) = (self.world.piece(id).unwrap(), self.world.holds());
        let awaits_review = piece.checkpoint().is_some() || piece.check_reviewed("").is_ok();
        match self.dice.u8(..100) {
            0..15 if !piece.holds(holds).is_empty() => self.reassign(id),
            0..10 if piece.is_queued() => drop(self.queue(id)),
            0..25 if awaits_review && self.dice.bool() => self.review(id),
            0..50
                if let Some(step) =
                    piece.checkpoint_action().filter(|_| piece.record().pause.is_none()) =>
            {
                self.press_for_piece(id, step)
            }
            0..45 if let Some(action) = self.dice.choice(piece.task_actions(at, holds)) => {
                self.press(id, at, action)
            }
            0..58 if let Some(action) = self.dice.choice(piece.further_actions(at, holds)) => {
                self.press(id, at, action)
            }
            0..66 => {
                let action = pick(&mut self.dice, &ACTIONS);
                let revision = piece.task(at).progress.revision;
                let seen = self.dice.bool().then(|| self.dice.u32(..=revision));
                let input = self.act(id, at, action, seen);
                let is_timeless =
                    matches!(action, Action::Stop | Action::ForceQuit | Action::Nudge);
                let is_stale = seen.is_some_and(|seen| seen != revision) && !is_timeless;
                assert!(self.send(input).is_err() || !is_stale, "A stale view's action was taken.");
            }
            66..84 => match self.dice.choice(piece.actions(holds)) {
                // Every piece at rest offers these, and they would end too many stories.
                Some(PieceAction::Reset | PieceAction::Close) if !one_in(&mut self.dice, 8) => {}
                Some(action) => self.press_for_piece(id, action),
                None => {}
            },
            84..88 => {
                let action = pick(&mut self.dice, &PIECE_ACTIONS);
                let _ = self.steer(id, action);
            }
            88..93 if let TaskKey::Listed(position) = at => self.edit(id, position),
            93 => self.review(id),
            _ => self.keep_house(id, at),
        }
    }

    /// Presses a button that is on offer, and now and then presses it twice.
    pub fn press(&mut self, piece: PieceId, at: TaskKey, action: Action) {
        let seen = self.world.piece(piece).unwrap().task(at).progress.revision;
        let input = self.act(piece, at, action, Some(seen));
        let outcome = self.send(input.clone()).map(drop);
        assert!(outcome.is_ok(), "A task offered {action:?}, and refused it: {outcome:?}.");
        self.coverage.count("action", action.command());
        if action != Action::Nudge && one_in(&mut self.dice, 6) {
            self.send_in_vain(input, "A repeated action had a second effect.");
        }
    }

    fn act(&mut self, piece: PieceId, at: TaskKey, action: Action, seen: Option<u32>) -> Input {
        let (dice, spec) = (&mut self.dice, &self.world.piece(piece).unwrap().task(at).spec);
        let is_agent_task = spec.command.is_none();
        let message = (is_agent_task && one_in(dice, 3)).then(|| "Go on.".to_owned());
        let command = match action {
            Action::Continue => TaskCommand::Continue { message },
            Action::Retry => TaskCommand::Retry {
                fresh: one_in(dice, 4),
                agent: (is_agent_task && one_in(dice, 8))
                    .then(|| pick(dice, &[Agent::CLAUDE, Agent::SCRIPTED])),
                model: (is_agent_task && one_in(dice, 3)).then(|| "large".into()),
            },
            Action::TryAgain => TaskCommand::TryAgain,
            Action::Skip => TaskCommand::Skip,
            Action::Complete => TaskCommand::Complete,
            Action::Again => TaskCommand::Again,
            Action::Stop => TaskCommand::Stop,
            Action::ForceQuit => TaskCommand::ForceQuit,
            Action::Nudge => TaskCommand::Nudge { text: "Mind the tests.".into() },
            Action::WrapUp => TaskCommand::WrapUp,
            Action::Unblock => TaskCommand::Unblock { message, rebase: dice.bool() },
            Action::Approve => TaskCommand::Approve,
            Action::Recover => TaskCommand::Recover,
            Action::Ack => TaskCommand::Ack,
            Action::Land => TaskCommand::Land,
            Action::TakeOver => TaskCommand::TakeOver,
            Action::Diagnose => TaskCommand::Diagnose,
        };
        Input::Act { piece, task: spec.id.clone(), command, seen }
    }

    pub fn steer(&mut self, piece: PieceId, action: PieceAction) -> Result<(), Code> {
        let branch = format!("p{}-{}", piece.0, self.disk.pieces[&piece].record.resets);
        if action == PieceAction::Start {
            let is_queued = self.world.piece(piece).unwrap().is_queued();
            if is_queued || !one_in(&mut self.dice, 8) || self.queue(piece).is_err() {
                self.send(Input::Queue { piece, turn: TurnRequest::default() })?;
            }
            if is_queued {
                return Ok(());
            }
        }
        self.send(match action.command() {
            Some(command) => Input::Steer { piece, command },
            None if action == PieceAction::Reset => Input::Reset { piece, branch },
            None => {
                Input::Start { piece, branch, base_name: "main".into(), base_commit: "base".into() }
            }
        })?;
        self.coverage.count_variant("piece action", &action);
        Ok(())
    }

    /// It may name the piece itself, or close a cycle. Those are refused.
    fn queue(&mut self, piece: PieceId) -> Result<Changes, Code> {
        let other =
            self.dice.choice(self.disk.pieces.keys()).filter(|_| !one_in(&mut self.dice, 4));
        let at = self.dice.bool().then(|| pick(&mut self.dice, &["2s", "1h"]).to_owned());
        self.send(Input::Queue {
            piece,
            turn: TurnRequest { at, after: other.map(|other| format!("p{}", other.0)) },
        })
    }

    fn reassign(&mut self, piece: PieceId) {
        let (agent, model) = pick(
            &mut self.dice,
            &[(Some(Agent::SCRIPTED), None), (Some(Agent::CLAUDE), None), (None, Some("large"))],
        );
        let all_failed = one_in(&mut self.dice, 4);
        let _ = self.send(Input::Reassign {
            piece,
            agent,
            model: model.map(str::to_owned),
            all_failed,
        });
    }

    /// A replaced task may close a cycle, and a removed one may be needed. Those are refused.
    fn edit(&mut self, piece: PieceId, at: usize) {
        let mut spec = self.world.piece(piece).unwrap().spec();
        let (id, new_id) = (spec.tasks[at].id.clone(), format!("t{}", self.dice.u8(..20)));
        let replaces = self.dice.bool();
        let task =
            plans::task(&mut self.dice, if replaces { id.clone() } else { new_id }, &spec.tasks);
        let input = match (self.dice.u8(..5), replaces) {
            (0, _) => Input::Edit { piece, edit: TaskEdit::Remove { id } },
            (1 | 2, true) => Input::Edit { piece, edit: TaskEdit::Replace { task } },
            (1 | 2, false) => Input::Edit { piece, edit: TaskEdit::Add { task } },
            (_, true) => {
                spec.tasks[at] = task;
                Input::Amend { piece, spec }
            }
            (_, false) => {
                spec.tasks.insert(at, task);
                Input::Amend { piece, spec }
            }
        };
        let _ = self.send(input);
    }

    fn keep_house(&mut self, piece: PieceId, at: TaskKey) {
        let input = match self.dice.u8(..24) {
            0 => return self.cap_agents(),
            1 if self.disk.pieces.len() < 3 => return self.add_piece(),
            2 => return drop(self.save_draft(piece, Some(piece))),
            3 => Input::Delete { piece },
            4 => Input::MoveProject { project: PROJECT, path: "/moved".into() },
            5 => Input::ApplyModelAdvice { project: PROJECT },
            6 => return self.payers.client += 1,
            7..13 => Input::Clean {
                piece,
                task: self.world.piece(piece).unwrap().task(at).spec.id.clone(),
            },
            _ => {
                let (own, project) = (SettingsOf::Piece(piece), SettingsOf::Project(PROJECT));
                let of = pick(&mut self.dice, &[own, own, own, project, SettingsOf::App]);
                Input::Configure { of, changes: vec![plans::setting_change(&mut self.dice)] }
            }
        };
        let _ = self.send(input);
    }
}
