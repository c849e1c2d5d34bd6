//! A task starts only when its needs, the slots, the governor, a pause and the budget all let it.

use reprise_core::{Pause, Role, TaskStatus, Work};

use super::{Ledger, Step};
use crate::coverage::Coverage;
use crate::host::Run;
use crate::plans::overlap;
use crate::reports::is_interrupted;

const DEFAULT_MAX_AGENTS: usize = 8;

impl Ledger {
    pub(super) fn check_starts(&mut self, step: &Step, coverage: &mut Coverage) {
        for run in step.new_runs() {
            let Some((piece, task)) = step.subject(&run.job) else { continue };
            let (id, flow) = (run.job.piece, piece.flow());
            // A setup that a shutdown cut short keeps its slot.
            let is_repeat = step.last_report().is_some_and(|(ended, report)| {
                ended.is_of(id, &task.spec.id) && !ended.is_launch() && is_interrupted(report)
            });
            let takes_slot = matches!(run.work, Work::Prepare(_)) && !is_repeat;
            if !takes_slot && !run.is_launch() {
                continue;
            }
            // What is reviewed was built on its needs, whether or not they are being run again.
            for need in task.spec.needs.iter().filter(|_| !task.is_in_review()) {
                assert!(self.task(id, need).evidence.is_done, "A task starts before its needs.");
            }
            let paused_before = step.before.pieces[&id].record.pause.is_some();
            let is_paused = piece.record().pause.is_some() && (paused_before || takes_slot);
            let drains = piece.record().pause == Some(Pause::Drain) && task.is_in_review();
            let restores = matches!(task.progress.origin.role, Role::Restore { .. });
            assert!(!is_paused || drains || restores, "A task starts in a paused piece.");
            if let Work::Launch(order) = &run.work {
                let is_capped = flow.task_budget_usd.or(flow.piece_budget_usd).is_some();
                let has_allowance = order.allowance.is_some_and(|allowance| allowance.usd > 0.0);
                let may_spend = run.agent.is_none() || !is_capped || has_allowance;
                assert!(may_spend, "An agent starts with nothing left to spend.");
                continue;
            }
            let slots = || step.host.runs.iter().filter(|other| other.holds_slot());
            let account = run.providers().map(|[account, _]| account);
            let governor =
                account.as_ref().and_then(|account| step.world.providers().concurrency(account));
            // A task that has yet to launch will do so on the account that its piece has by then.
            let shares_account = |other: &&Run| match (other.is_launch(), other.agent) {
                (false, Some(agent)) => {
                    account == Some(step.world.piece(other.job.piece).unwrap().account_of(agent))
                }
                _ => account.as_ref().is_some_and(|it| other.is_under(it)),
            };
            for (taken, limit, name) in [
                (
                    slots().filter(|other| other.job.piece == id).count(),
                    flow.parallel as usize,
                    "in the last slot",
                ),
                (
                    slots().count(),
                    self.max_agents.unwrap_or(DEFAULT_MAX_AGENTS),
                    "in the app's last slot",
                ),
                (
                    slots().filter(shares_account).count(),
                    governor.map_or(usize::MAX, |limit| limit as usize),
                    "in the governor's last slot",
                ),
            ] {
                assert!(taken <= limit, "A task starts although another is {name}.");
                if taken == limit {
                    coverage.count("start", name);
                }
            }
            for other in piece.all_tasks().filter(|other| other.spec.id != task.spec.id) {
                let is_under_way = matches!(
                    other.status(),
                    TaskStatus::Working { .. } | TaskStatus::Landing { .. }
                );
                let clash =
                    is_under_way && !task.is_in_review() && overlap(&task.spec, &other.spec);
                assert!(!clash, "A task starts beside one that touches the same files.");
            }
        }
    }
}
