//! A queued piece starts nothing before its time, nor before the piece that it follows has succeeded.

use reprise_core::PieceCommand;
use reprise_core::{Input, JobReport, PieceId, Time, Work};

use super::{Ledger, Step};
use crate::coverage::Coverage;

#[derive(Clone, Default)]
pub struct Turn {
    at: Option<Time>,
    after: Option<PieceId>,
    /// Its branch has yet to be moved to the base.
    is_awaited: bool,
}

impl Ledger {
    pub(super) fn check_turns(&mut self, step: &Step, coverage: &mut Coverage) {
        if let Input::Queue { piece, turn } = step.input {
            let record = step.world.piece(*piece).unwrap().record();
            let at = turn
                .at
                .as_ref()
                .map(|delay| step.wall.plus(delay.parse::<reprise_core::Span>().unwrap().0));
            let after = turn
                .after
                .as_ref()
                .map(|name| step.world.piece_named(record.project, name).unwrap().record().id);
            let own = &mut self.piece(*piece).turn;
            let is_awaited =
                at.is_some() || after.is_some() || (own.is_awaited && record.start.is_some());
            *own = Turn { at, after, is_awaited };
        }
        if let Input::Steer { piece, command: PieceCommand::Advance | PieceCommand::Close } =
            step.input
        {
            self.piece(*piece).turn = Turn::default();
        }
        if let Some((run, JobReport::Finished(_))) = step.last_report()
            && matches!(run.work, Work::Open(_))
        {
            self.piece(run.job.piece).turn.is_awaited = false;
        }
        for account in self.pieces.values_mut() {
            account.turn.at.take_if(|at| *at <= step.wall);
        }
        for run in step.new_runs() {
            let Turn { at, after, is_awaited } = self.piece(run.job.piece).turn;
            if matches!(run.work, Work::Open(_)) {
                assert!(at.is_none(), "A piece starts before its time.");
                let has_succeeded =
                    |other| step.world.piece(other).is_ok_and(|it| it.has_succeeded());
                assert!(
                    after.is_none_or(has_succeeded),
                    "A piece starts before the one that it follows has succeeded."
                );
                coverage.count("turn", if after.is_some() { "after a piece" } else { "at a time" });
            }
            assert!(
                !is_awaited || !run.holds_slot() || step.is_restorer(&run.job),
                "A task starts in a queued piece."
            );
        }
    }
}
