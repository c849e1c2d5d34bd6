//! Each cause gets its first step as often as the table of kinds says, and then the policy its retries.

use std::collections::BTreeMap;

use reprise_core::FailureKind::*;
use reprise_core::flow::{Flow, Policy};
use reprise_core::*;

use super::{Ledger, Step, TaskAccount, goes_on, sets_going};
use crate::coverage::Coverage;
use crate::host::Run;
use crate::reports::is_interrupted;
use crate::weather::Fault;

/// Since a person last set the task going.
#[derive(Clone, Default)]
pub struct Counts {
    retries: u32,
    first_steps: BTreeMap<FailureKind, u32>,
    /// Those that were no probe, and that did not end at a limit after doing some work.
    launches: u32,
}

impl Counts {
    fn begin_attempt(&mut self) {
        self.first_steps.retain(|kind, _| matches!(kind, Looping | TurnCeiling));
    }

    fn spend(&mut self, kind: FailureKind, flow: &Flow) {
        let spent = self.first_steps.entry(kind).or_default();
        *spent += 1;
        assert!(*spent <= limit(kind, flow), "The first step for {kind:?} is taken too often.");
    }
}

fn limit(kind: FailureKind, flow: &Flow) -> u32 {
    match (kind, flow.ride_out) {
        (Lost, _) => 3,
        (GateFailed | Conflict | ReviewRejected | InvalidProposal | SuspectFiles, _) => {
            flow.repair_rounds
        }
        (TurnTemporary, true) => 5,
        (Stalled | Looping | TurnCeiling, true) => 2,
        (Budget | NoChanges, true) => 1,
        _ => 0,
    }
}

/// Every counter spent in every attempt, with each resume refused once, is still fewer.
const MOST_LAUNCHES: u32 = 400;

impl Ledger {
    pub(super) fn check_counters(&mut self, step: &Step, coverage: &mut Coverage) {
        for (piece, task) in step.changed_tasks() {
            let (id, name) = (piece.record().id, &task.spec.id);
            let before = step.before.task(id, name);
            // Ending a wait, or sending work on to land, is no new beginning. Retry with another agent is one.
            // Resume retries the task that lands missing work, without an action on that task.
            let begins_anew = step.action_on(id, name).is_some_and(sets_going)
                && !before.is_some_and(goes_on)
                && !step.told(id, name, "task_handed_back");
            if (begins_anew || step.told(id, name, "task_retried"))
                && !matches!(task.status(), TaskStatus::Landing { .. } | TaskStatus::Done { .. })
            {
                self.task(id, name).counts = Counts::default();
            }
            if let Some(kind) = task.failure().and_then(|failure| failure.kind)
                && !goes_on(task)
            {
                coverage.count("came to a person", kind.label());
            }
        }
        self.count_blame(step, coverage);
        let Some((run, report)) = step.last_report() else { return };
        let Some((piece, task)) =
            step.subject(&run.job).filter(|_| run.is_progress() && !run.is_verdict())
        else {
            return;
        };
        let was_probe = self.was_probe(run);
        let account = self.task(run.job.piece, &task.spec.id);
        let cause = cause(step, run, report, piece, task);
        let made_headway = run.answered && matches!(cause, Some(Some(RateLimited | UsageLimit)));
        account.counts.launches += u32::from(run.is_launch() && !was_probe && !made_headway);
        assert!(account.counts.launches <= MOST_LAUNCHES, "A task is launched without bound.");

        let (counts, flow) = (&mut account.counts, piece.flow());
        let is_retried = step.told(run.job.piece, &task.spec.id, "retry_scheduled");
        if let (Work::Handoff(order), JobReport::Finished(JobResult::Handoff(HandedOff { .. }))) =
            (&run.work, report)
            && goes_on(task)
            && !is_retried
            && !step.told(run.job.piece, &task.spec.id, "task_interrupted")
        {
            counts.spend(order.cause.kind.unwrap(), flow);
            return counts.begin_attempt();
        }
        match cause {
            _ if step.told(run.job.piece, &task.spec.id, "review_degraded") => {}
            Some(Some(RateLimited | UsageLimit)) if flow.ride_out => {
                assert!(goes_on(task) && !is_retried, "A limit was not waited out.")
            }
            // A stand-in takes the task, which `check_choices` bounds.
            Some(Some(TurnAuth | Billing | UsageLimit | NeverStarted))
                if step.told(run.job.piece, &task.spec.id, "task_failed")
                    && goes_on(task)
                    && !is_retried => {}
            // `MOST_LAUNCHES` bounds a shortage, which is counted for the host and not the task.
            Some(Some(OutOfResources)) if !is_retried => {}
            Some(Some(TurnCeiling)) if goes_on(task) && !is_retried => {}
            Some(kind) if goes_on(task) && !is_retried => {
                counts.spend(kind.expect("A failure of no kind had a first step."), flow)
            }
            Some(Some(kind)) => check_first_steps_spent(account, kind, run, flow, task, coverage),
            _ => {}
        }
        let counts = &mut account.counts;
        if is_retried {
            counts.retries += 1;
            assert!(counts.retries <= flow.max_retries, "A task is retried too often.");
            assert!(flow.on_failure == Policy::AutoRetry, "A retry came under another policy.");
            assert!(piece.record().pause != Some(Pause::Drain), "A retry came in a drain.");
            let is_futile = matches!(cause, Some(Some(NeverStarted | SetupFailed | Budget)));
            assert!(!is_futile, "Auto-retry repeats what cannot work.");
            if cause != Some(Some(TurnContentFilter)) || task.conversation().is_none() {
                counts.begin_attempt();
            }
        } else if cause.is_some() && !goes_on(task) && counts.retries == flow.max_retries {
            coverage.count("event", "retries ran out");
        }
    }
}

impl Ledger {
    /// A gate is the piece's job, so its failure reaches a task by no report of that task's own.
    fn count_blame(&mut self, step: &Step, coverage: &mut Coverage) {
        for (piece, task) in step.changed_tasks() {
            let (id, name, flow) = (piece.record().id, &task.spec.id, piece.flow());
            if step.ended.is_some_and(|run| run.is_of(id, name) && run.is_progress()) {
                continue;
            }
            let counts = &mut self.task(id, name).counts;
            let is_cut_short = step.last_report().is_some_and(|(_, report)| is_interrupted(report));
            let kind = if is_cut_short { Lost } else { GateFailed };
            if step.told(id, name, "retry_scheduled") {
                counts.retries += 1;
                assert!(counts.retries <= flow.max_retries, "A task is retried too often.");
                counts.begin_attempt();
            } else {
                if step.told(id, name, "task_recovering") {
                    counts.spend(kind, flow);
                } else if step.told(id, name, "task_failed")
                    && counts.first_steps.contains_key(&kind)
                {
                    coverage.count("counter ran out", kind.label());
                }
            }
        }
    }
}

/// The failure has gone to the policy or to a person.
fn check_first_steps_spent(
    account: &TaskAccount,
    kind: FailureKind,
    run: &Run,
    flow: &Flow,
    task: &Task,
    coverage: &mut Coverage,
) {
    let spent = account.counts.first_steps.get(&kind).copied().unwrap_or(0);
    let can_resume = run.agent.is_some() && task.conversation().is_some();
    if (can_resume || kind == Lost) && !account.evidence.by_hand {
        assert!(spent >= limit(kind, flow), "The first step for {kind:?} is given up too soon.");
    }
    if spent > 0 {
        coverage.count("counter ran out", kind.label());
    }
}

/// What the report holds against the task itself, if anything. The inner `None` is a failure of no kind.
fn cause(
    step: &Step,
    run: &Run,
    report: &JobReport,
    piece: &Piece,
    task: &Task,
) -> Option<Option<FailureKind>> {
    let (id, name, flow) = (run.job.piece, &task.spec.id, piece.flow());
    let next = step.host.run_of(id, name).map(|next| &next.work);
    let wraps_up = matches!(next, Some(Work::Handoff(order)) if order.commit_since.is_some());
    let is_repeated = is_interrupted(report) && next.is_some();
    if run.stop_asked {
        let is_for_looping = task.failure().is_some_and(|failure| failure.is(Looping));
        return is_for_looping.then_some(Some(Looping));
    }
    if wraps_up || (step.was_disk_full(id) && !is_repeated) {
        return None;
    }
    let is_held =
        |holds: &Holds| run.providers().is_some_and(|[account, _]| holds.contains_key(&account));
    let kind = match (&run.work, report) {
        (Work::Launch(_), _) if is_interrupted(report) => return None,
        _ if is_interrupted(report) => Some(Lost),
        (_, JobReport::Failed(failure)) => failure.kind,
        (_, JobReport::Finished(JobResult::Rebase(RebaseResult::Conflicted { .. })))
            if !matches!(task.status(), TaskStatus::Landing { .. }) =>
        {
            Some(Conflict)
        }
        (Work::Prepare(_), _) if step.told(id, name, "task_recovering") => Some(Budget),
        (
            Work::Seal(SealOrder { denied }),
            JobReport::Finished(JobResult::Seal(Sealed { changed, .. })),
        ) if changed.is_empty() => {
            let owes_wrap_up = step.before.task(id, name)?.progress.wrap_up.is_some();
            let is_accepted =
                matches!(task.status(), TaskStatus::Landing { .. } | TaskStatus::Done { .. })
                    || task.is_in_review();
            (!owes_wrap_up && !is_accepted && denied.is_empty()).then_some(Some(NoChanges))?
        }
        (_, JobReport::Finished(JobResult::Launch(LaunchResult::Ended { .. })))
            if matches!(task.status(), TaskStatus::Blocked(_)) =>
        {
            return None;
        }
        (
            Work::Launch(order),
            JobReport::Finished(JobResult::Launch(LaunchResult::Ended { ending, .. })),
        ) => match &ending.outcome {
            Outcome::Failed(failure) if failure.is(Budget) => {
                let allowance = order.allowance?;
                let is_own = !allowance.of_piece && flow.task_budget_usd == Some(allowance.cap_usd);
                is_own.then_some(failure.kind)?
            }
            Outcome::Failed(failure) if failure.is(TurnTemporary) && flow.ride_out => {
                (!is_held(step.world.holds())).then_some(failure.kind)?
            }
            Outcome::Failed(failure) => failure.kind,
            Outcome::Stopped => None,
            Outcome::Finished { .. } if step.told(id, name, "nudge_late") => return None,
            Outcome::Finished { .. } => match run.fault {
                Some(Fault::Of(kind @ (ReviewRejected | InvalidProposal))) => Some(kind),
                _ => return None,
            },
            _ => return None,
        },
        _ => return None,
    };
    Some(kind)
}
