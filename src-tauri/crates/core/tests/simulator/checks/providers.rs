//! Holds, waits, their single probe, and the governor.

use std::time::Duration;

use reprise_core::FailureKind::*;
use reprise_core::Hold;
use reprise_core::Provider;
use reprise_core::*;
use reprise_core::{Piece, PieceState};

use super::{Ledger, Step, goes_on};
use crate::coverage::Coverage;
use crate::host::Run;

const MINUTE: Duration = Duration::from_secs(60);

#[derive(Clone, Default)]
pub struct ProviderAccount {
    /// The live launch that went past the present hold.
    probe: Option<JobRef>,
    /// The job that has just ended was that launch.
    probe_ended: bool,
    /// No probe goes by itself before this.
    quiet_until: Option<Time>,
    /// The tasks that met a temporary error since the last success.
    troubled: Vec<(PieceId, Option<String>)>,
    slowed_at: Option<Time>,
}

impl Ledger {
    pub(super) fn was_probe(&self, run: &Run) -> bool {
        run.providers()
            .iter()
            .flatten()
            .filter_map(|it| self.providers.get(it))
            .any(|own| own.probe_ended)
    }

    pub(super) fn check_providers(&mut self, step: &Step, coverage: &mut Coverage) {
        let reporting = step
            .ended
            .into_iter()
            .filter(|run| run.is_launch())
            .filter_map(Run::providers)
            .flatten();
        for provider in reporting.chain(step.world.holds().keys().cloned()) {
            self.providers.entry(provider).or_default();
        }
        for (provider, account) in &mut self.providers {
            account.check_lifting(step, provider);
            account.note_report(step, provider, coverage);
            account.check_governor(step, provider, coverage);
            self.probes += account.check_probes(step, provider, coverage);
        }
    }
}

impl ProviderAccount {
    pub fn forget_probe(&mut self) {
        self.probe = None;
    }

    fn check_lifting(&mut self, step: &Step, provider: &Provider) {
        self.probe_ended = step.ended.is_some_and(|run| self.probe.as_ref() == Some(&run.job));
        let Some(hold) = step.before.providers.holds.get(provider) else { return };
        let got_through = match step.input {
            Input::Report { job, report } if self.probe.as_ref() == Some(job) => match report {
                JobReport::Update(update) => *update == JobUpdate::Answered,
                JobReport::Finished(JobResult::Launch(LaunchResult::Ended { ending, .. })) => {
                    matches!(&ending.outcome, Outcome::Failed(it) if it.limits_one_model() && provider.model.is_none())
                        || ending.answered
                        || (hold.cause.is(NeverStarted) && ending.conversation.is_some())
                }
                _ => false,
            },
            _ => false,
        };
        if !step.world.holds().contains_key(provider) {
            let is_paid_by = |piece: &Piece| {
                piece.account_of(provider.agent).account == provider.account
                    && !matches!(piece.record().state, PieceState::Review | PieceState::Done)
            };
            let is_unused = hold.until.is_none() && !step.world.pieces().any(is_paid_by);
            assert!(got_through || is_unused, "A hold lifted though no probe got through.");
            (self.probe, self.quiet_until) = (None, None);
        }
        if self.probe_ended {
            self.probe = None;
        }
    }

    fn note_report(&mut self, step: &Step, provider: &Provider, coverage: &mut Coverage) {
        let Input::Report { job, report } = step.input else { return };
        let run = step.ended.or_else(|| step.host.runs.iter().find(|run| run.job == *job));
        let Some(run) = run.filter(|run| run.is_under(provider)) else { return };
        let (failure, resets_at) = match report {
            JobReport::Update(JobUpdate::Answered) => return self.troubled.clear(),
            JobReport::Finished(JobResult::Launch(LaunchResult::Ended { ending, .. })) => {
                match &ending.outcome {
                    Outcome::Failed(failure) => (failure, ending.resets_at),
                    Outcome::Finished { .. } => return self.troubled.clear(),
                    _ => return,
                }
            }
            _ => return,
        };
        if failure.limits_one_model() != provider.model.is_some() {
            return;
        }
        let (piece, task) = step.subject(job).unwrap();
        let (was_held, hold) =
            (step.before.providers.holds.contains_key(provider), step.world.holds().get(provider));
        let own = (job.piece, job.task.clone());
        if failure.is(TurnTemporary) {
            if !was_held && hold.is_some() {
                let is_outage = self.troubled.iter().any(|other| *other != own);
                assert!(is_outage, "One task's errors were taken for an outage.");
                coverage.count("event", "outage");
            }
            self.troubled.push(own);
        }
        let wraps_up =
            step.before.task(job.piece, &task.spec.id).unwrap().progress.wrap_up.is_some();
        let is_blocked = matches!(task.status(), TaskStatus::Blocked(_));
        if run.stop_asked || wraps_up || is_blocked || step.was_disk_full(job.piece) {
            return;
        }
        let rides_out = piece.flow().ride_out;
        match failure.kind {
            Some(TurnAuth | Billing | UsageLimit) => {
                assert!(hold.is_some(), "An error of the account did not hold the provider.")
            }
            Some(RateLimited) if rides_out => assert!(
                hold.is_some() || step.world.providers().concurrency(provider).is_some(),
                "The governor did not hear of a rate limit."
            ),
            _ => {}
        }
        if hold.is_some() && (self.probe_ended || !was_held) && rides_out && goes_on(task) {
            let soonest = step.wall.plus(Duration::from_secs(1));
            self.quiet_until = match failure.kind {
                Some(TurnTemporary) => Some(soonest),
                Some(RateLimited) => Some(step.wall.plus(5 * MINUTE)),
                Some(UsageLimit) => {
                    Some(resets_at.unwrap_or(step.wall.plus(30 * MINUTE)).max(soonest))
                }
                _ => self.quiet_until,
            };
        }
    }

    fn check_governor(&mut self, step: &Step, provider: &Provider, coverage: &mut Coverage) {
        let limit = |providers: &Providers| providers.concurrency(provider).unwrap_or(u32::MAX);
        let (before, after) = (limit(&step.before.providers), limit(step.world.providers()));
        assert!(after > 0, "The governor allows no agent at all.");
        if after < before || self.slowed_at > Some(step.wall) {
            self.slowed_at = Some(step.wall);
        } else if after > before {
            let is_due = self.slowed_at.is_none_or(|at| at.plus(5 * MINUTE) <= step.wall);
            assert!(is_due, "The governor's limit grew before five quiet minutes.");
            coverage.count("event", "governor grew");
        }
    }

    /// Returns how many probes were launched.
    fn check_probes(&mut self, step: &Step, provider: &Provider, coverage: &mut Coverage) -> u32 {
        let Some(hold) = step.world.holds().get(provider) else { return 0 };
        let earlier =
            step.before.providers.holds.get(provider).and_then(|hold| hold.probe.as_ref());
        let is_sent = hold.probe.is_some() && (hold.probe.as_ref() != earlier || self.probe_ended);
        let quiet_until = self.quiet_until.take_if(|_| is_sent);
        if is_sent
            && !matches!(
                step.input,
                Input::Act { .. }
                    | Input::Steer { .. }
                    | Input::Replan { .. }
                    | Input::Reassign { .. }
            )
        {
            let is_allowed = hold.until.is_some() || hold.probe.as_ref() == earlier;
            assert!(is_allowed, "A probe went past a hold that waits for a person.");
            let is_due = quiet_until.is_none_or(|until| until <= step.wall);
            assert!(is_due, "A probe went before its time.");
        }
        let mut launched = 0;
        for run in step.new_runs().filter(|run| run.is_under(provider) && run.is_launch()) {
            let is_probe_of = |hold: &Hold| {
                hold.probe.as_ref().is_some_and(|probe| run.is_of(probe.piece, &probe.task))
            };
            // Whether an account works can be checked with a model that has its own limit.
            let account = Provider { model: None, ..provider.clone() };
            if !is_probe_of(hold) && step.world.holds().get(&account).is_some_and(is_probe_of) {
                continue;
            }
            assert!(is_probe_of(hold), "An agent starts while its provider is held.");
            assert!(self.probe.is_none(), "Two probes run at once.");
            self.probe = Some(run.job.clone());
            coverage.count("start", "as a probe");
            launched += 1;
        }
        launched
    }
}
