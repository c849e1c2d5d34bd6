//! Holds, waits, their single probe, and the governor.

use std::time::Duration;

use reprise_core::FailureKind::*;
use reprise_core::flow::Agent;
use reprise_core::*;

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
        run.agent.and_then(|agent| self.providers.get(&agent)).is_some_and(|own| own.probe_ended)
    }

    pub(super) fn check_providers(&mut self, step: &Step, coverage: &mut Coverage) {
        for agent in [Agent::Claude, Agent::Scripted] {
            let account = self.providers.entry(agent).or_default();
            account.check_lifting(step, agent);
            account.note_report(step, agent, coverage);
            account.check_governor(step, agent, coverage);
            self.probes += account.check_probes(step, agent, coverage);
        }
    }
}

impl ProviderAccount {
    pub fn forget_probe(&mut self) {
        self.probe = None;
    }

    fn check_lifting(&mut self, step: &Step, agent: Agent) {
        self.probe_ended = step.ended.is_some_and(|run| self.probe.as_ref() == Some(&run.job));
        let Some(hold) = step.before.providers.holds.get(&agent) else { return };
        let got_through = match step.input {
            Input::Report { job, report } if self.probe.as_ref() == Some(job) => match report {
                JobReport::Update(update) => *update == JobUpdate::Answered,
                JobReport::Finished(JobResult::Launch(LaunchResult::Ended { ending, .. })) => {
                    ending.answered
                        || (hold.cause.is(NeverStarted) && ending.conversation.is_some())
                }
                _ => false,
            },
            _ => false,
        };
        if !step.world.holds().contains_key(&agent) {
            assert!(got_through, "A hold lifted though no probe got through.");
            (self.probe, self.quiet_until) = (None, None);
        }
        if self.probe_ended {
            self.probe = None;
        }
    }

    fn note_report(&mut self, step: &Step, agent: Agent, coverage: &mut Coverage) {
        let Input::Report { job, report } = step.input else { return };
        let run = step.ended.or_else(|| step.host.runs.iter().find(|run| run.job == *job));
        let Some(run) = run.filter(|run| run.agent == Some(agent)) else { return };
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
        let (piece, task) = step.subject(job).unwrap();
        let (was_held, hold) =
            (step.before.providers.holds.contains_key(&agent), step.world.holds().get(&agent));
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
                hold.is_some() || step.world.providers().concurrency(agent).is_some(),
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

    fn check_governor(&mut self, step: &Step, agent: Agent, coverage: &mut Coverage) {
        let limit = |providers: &Providers| providers.concurrency(agent).unwrap_or(u32::MAX);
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
    fn check_probes(&mut self, step: &Step, agent: Agent, coverage: &mut Coverage) -> u32 {
        let Some(hold) = step.world.holds().get(&agent) else { return 0 };
        let earlier = step.before.providers.holds.get(&agent).and_then(|hold| hold.probe.as_ref());
        let is_sent = hold.probe.is_some() && (hold.probe.as_ref() != earlier || self.probe_ended);
        let quiet_until = self.quiet_until.take_if(|_| is_sent);
        if is_sent
            && !matches!(step.input, Input::Act { .. } | Input::Steer { .. } | Input::Replan { .. })
        {
            let is_allowed = hold.until.is_some() || hold.probe.as_ref() == earlier;
            assert!(is_allowed, "A probe went past a hold that waits for a person.");
            let is_due = quiet_until.is_none_or(|until| until <= step.wall);
            assert!(is_due, "A probe went before its time.");
        }
        let mut launched = 0;
        for run in step.new_runs().filter(|run| run.agent == Some(agent) && run.is_launch()) {
            let is_named =
                hold.probe.as_ref().is_some_and(|probe| run.is_of(probe.piece, &probe.task));
            assert!(is_named, "An agent starts while its provider is held.");
            assert!(self.probe.is_none(), "Two probes run at once.");
            self.probe = Some(run.job.clone());
            coverage.count("start", "as a probe");
            launched += 1;
        }
        launched
    }
}
