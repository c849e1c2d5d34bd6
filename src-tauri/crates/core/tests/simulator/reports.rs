//! What a job says next: a sign of life, or how it ended.

use std::time::Duration;

use fastrand::Rng;
use reprise_core::FailureKind::*;
use reprise_core::*;

use crate::answers::{anomaly, answer};
use crate::host::Run;
use crate::plans::{PROTECTED, one_in, pick};
use crate::weather::{Fault, Weather};

pub const ERROR_TEXT: &str = "no route to port";
/// A power of two, so that sums are exact.
const COIN_USD: f64 = 1.0 / 16.0;

pub struct Moment<'a> {
    pub dice: &'a mut Rng,
    pub wall: Time,
    pub weather: &'a Weather,
    /// What the CLI has counted for this conversation in earlier launches.
    pub earlier_usd: f64,
}

/// The report of a job that has nothing to tell but how it ended.
pub fn completed(work: &Work, how: Completion) -> JobReport {
    JobReport::Finished(match work {
        Work::Prepare(_) => JobResult::Prepare(how),
        Work::Recover => JobResult::Recover(how),
        Work::Setup => JobResult::Setup(how),
        Work::Gate => JobResult::Gate(how),
        Work::Land(_) => JobResult::Land(LandResult::Landed),
        Work::Tidy(_) => JobResult::Tidy(()),
        Work::Open(base) => {
            JobResult::Open(Opened { base_name: base.clone(), base_commit: "base".into() })
        }
        Work::RemoveCheckout => JobResult::RemoveCheckout(()),
        _ => panic!("{work:?} has more to report."),
    })
}

/// A shutdown cut its process short, or a pause kept it from starting.
pub fn is_interrupted(report: &JobReport) -> bool {
    use JobResult::*;
    let JobReport::Finished(result) = report else { return false };
    matches!(
        result,
        Launch(LaunchResult::HeldBack)
            | Prepare(Completion::Interrupted)
            | Recover(Completion::Interrupted)
            | Setup(Completion::Interrupted)
            | Gate(Completion::Interrupted)
    )
}

impl Run {
    /// `None` when it has nothing more to say but its end.
    pub fn next_update(&mut self, moment: &mut Moment) -> Option<JobUpdate> {
        let never_spawns =
            matches!(self.fault, Some(Fault::CliMissing | Fault::AccountChanged | Fault::HeldBack));
        if !self.has_process || self.killed || (!self.spawned && (never_spawns || self.stop_asked))
        {
            return None;
        }
        let spawned = JobUpdate::Spawned { pid: Some(1000 + self.job.id.0) };
        if !std::mem::replace(&mut self.spawned, true) {
            return Some(spawned);
        }
        if self.stop_asked && self.is_stubborn {
            self.is_stubborn = moment.dice.bool();
            return Some(JobUpdate::IgnoresStop);
        }
        let talks = self.may_be_answered(moment.weather);
        if talks && self.fault == Some(Fault::Of(Looping)) && !self.looped {
            (self.looped, self.answered) = (true, true);
            return Some(JobUpdate::Looping { seen: "The same call, 4 times.".into() });
        }
        self.updates_left = self.updates_left.checked_sub(1)?;
        let dice = &mut *moment.dice;
        Some(match dice.u8(..8) {
            0..3 if let Some(topic) =
                moment.weather.topic.filter(|_| self.is_launch() && !self.duty.only_reads()) =>
            {
                JobUpdate::Reported(anomaly(dice, topic))
            }
            _ if !talks => spawned,
            _ if !std::mem::replace(&mut self.answered, true) => JobUpdate::Answered,
            0..5 if let Some(note) = self.posted.pop() => {
                self.received.push(note.clone());
                JobUpdate::Received(note.id)
            }
            0..4 => {
                self.spent_usd += COIN_USD * f64::from(dice.u8(1..6));
                JobUpdate::Spent { usd: self.spent_usd }
            }
            4 | 5 => JobUpdate::Silent { since: dice.bool().then_some(moment.wall) },
            _ if dice.bool() => {
                JobUpdate::RunnerWait(dice.bool().then(|| reprise_core::RunnerWait {
                    trouble: reprise_core::RunnerTrouble::Unschedulable,
                    detail: "No node has room".into(),
                    needs_person: dice.bool(),
                }))
            }
            _ => JobUpdate::Warning(dice.bool().then(|| "Nothing new is found.".into())),
        })
    }

    fn may_be_answered(&self, weather: &Weather) -> bool {
        self.is_launch()
            && self.agent.is_some()
            && match self.fault {
                Some(Fault::ConversationUnknown | Fault::Of(NeverStarted | TurnAuth)) => false,
                Some(Fault::Of(RateLimited | UsageLimit)) => !weather.is_relentless,
                _ => true,
            }
    }

    pub fn last_report(&mut self, moment: &mut Moment) -> JobReport {
        let dice = &mut *moment.dice;
        let is_cut_short = self.has_process && self.stop_asked && (!self.spawned || dice.bool());
        let failure_of = |kind| match moment.weather.is_loud {
            true => {
                let error = Quote::Message(format!("{ERROR_TEXT} {}", self.job.id.0));
                Failure::quoting(kind, "It failed", Some(error))
            }
            false => Failure::quoting(kind, "It went wrong", None),
        };
        let failure = match self.fault {
            Some(Fault::Of(kind)) => Some(failure_of(Some(kind))),
            Some(Fault::Unexplained) => Some(failure_of(None)),
            _ => None,
        };
        let path = |path: &str, version: u8| ChangedPath {
            path: path.into(),
            object: Some(version.to_string()),
        };
        match (&self.work, self.fault) {
            (Work::Launch(_), Some(Fault::AccountChanged)) => {
                JobReport::Finished(JobResult::Launch(LaunchResult::AccountChanged {
                    reason: "Another account would pay.".into(),
                }))
            }
            (_, Some(Fault::HeldBack)) => {
                JobReport::Finished(JobResult::Launch(LaunchResult::HeldBack))
            }
            (Work::Launch(order), _) => {
                let ending = self.ending(&order.clone(), failure, is_cut_short, moment);
                let snapshot = (!one_in(moment.dice, 10)).then(|| Snapshot {
                    reference: format!("refs/reprise/{}", self.job.id.0),
                    base: "base".into(),
                    commits: 1,
                    edits: 0,
                });
                JobReport::Finished(JobResult::Launch(LaunchResult::Ended { ending, snapshot }))
            }
            (Work::Diagnose, _) => {
                let advice = Diagnosis { action: Action::Retry, explanation: "A blip.".into() };
                let advice = failure.map_or(Ok(advice), |failure| Err(failure.reason()));
                JobReport::Finished(JobResult::Diagnose(Diagnosed { advice, cost_usd: COIN_USD }))
            }
            (_, Some(Fault::Of(Lost))) if self.spawned => {
                completed(&self.work, Completion::Interrupted)
            }
            (Work::Gate | Work::Setup, _) if is_cut_short => {
                JobReport::Failed(Failure::new(GateFailed, "It was stopped."))
            }
            _ if is_cut_short => JobReport::Failed(Failure::new(SetupFailed, "It was stopped.")),
            (Work::Seal(_), Some(Fault::Of(NoChanges | Permission))) => {
                JobReport::Finished(JobResult::Seal(Sealed {
                    changed: vec![],
                    setup_overlaps: vec![],
                    suspects: Vec::new(),
                }))
            }
            (Work::Seal(_), Some(Fault::Of(SuspectFiles))) => {
                let file = path(".env", dice.u8(..2));
                JobReport::Finished(JobResult::Seal(Sealed {
                    changed: vec![path("a.rs", 0), file.clone()],
                    setup_overlaps: vec![],
                    suspects: vec![screening::Suspect { file, finding: "holds a key".into() }],
                }))
            }
            (Work::Seal(_), Some(Fault::Of(ProtectedPath))) => {
                JobReport::Finished(JobResult::Seal(Sealed {
                    changed: vec![path("a.rs", 0), path(PROTECTED, dice.u8(..2))],
                    setup_overlaps: vec![],
                    suspects: Vec::new(),
                }))
            }
            (Work::Merge(_), Some(Fault::Of(Conflict))) => {
                JobReport::Finished(JobResult::Merge(Merged { conflicts: vec!["a.rs".into()] }))
            }
            (Work::Rebase, Some(Fault::Of(Conflict))) => {
                JobReport::Finished(JobResult::Rebase(RebaseResult::Conflicted {
                    failure: failure_of(Some(Conflict)),
                    base: "base".into(),
                    paths: vec!["a.rs".into()],
                }))
            }
            (_, Some(Fault::TipMoved)) => {
                JobReport::Finished(JobResult::Land(LandResult::TipMoved))
            }
            _ if let Some(failure) = failure.filter(|failure| !failure.is(Lost)) => {
                JobReport::Failed(failure)
            }
            // Now and then a person has changed the worktree meanwhile.
            (Work::Seal(_), _) => JobReport::Finished(JobResult::Seal(Sealed {
                changed: vec![path("a.rs", u8::from(one_in(dice, 12)))],
                setup_overlaps: vec![],
                suspects: Vec::new(),
            })),
            (Work::Merge(_), _) => {
                JobReport::Finished(JobResult::Merge(Merged { conflicts: vec![] }))
            }
            (Work::Rebase, _) => {
                JobReport::Finished(JobResult::Rebase(RebaseResult::Rebased(LandOrder {
                    tip: "tip".into(),
                    commit: format!("c{}", self.job.id.0),
                })))
            }
            (Work::CheckOut, _) => {
                let run = self.gating.as_ref().expect("A checkout is ordered for no run.");
                let on_top =
                    |task: &&str| (!one_in(dice, 6)).then(|| format!("{task}{}", self.job.id.0));
                let stacked = self.members().iter().skip(1).map(on_top).collect();
                JobReport::Finished(JobResult::CheckOut(CheckedOut {
                    commit: run.commit.clone().unwrap_or("tip".into()),
                    stacked,
                    needs_setup: run.gate.is_none() || one_in(dice, 4),
                    is_fresh: run.preparation == Preparation::FromNothing || one_in(dice, 3),
                }))
            }
            (Work::Handoff(_), _) => JobReport::Finished(JobResult::Handoff(HandedOff {
                note: "Half done.".into(),
                shortfall: one_in(dice, 3).then(|| "No commit came.".into()),
            })),
            (Work::Clean, _) => JobReport::Finished(JobResult::Clean(Cleaned {
                snapshot: dice.bool().then(|| "refs/reprise/cleaned".into()),
            })),
            _ => completed(&self.work, Completion::Done),
        }
    }

    fn ending(
        &mut self,
        order: &LaunchOrder,
        failure: Option<Failure>,
        is_cut_short: bool,
        moment: &mut Moment,
    ) -> LaunchEnding {
        let dice = &mut *moment.dice;
        let finished = |denied| Outcome::Finished { summary: "Done.".into(), denied };
        let outcome = match self.fault {
            _ if is_cut_short || self.killed => Outcome::Stopped,
            Some(Fault::CliMissing) => Outcome::Unavailable { reason: "No CLI.".into() },
            Some(Fault::ConversationUnknown) if order.resume.is_some() => {
                Outcome::ConversationUnknown
            }
            Some(Fault::Of(TimedOut)) => Outcome::TimedOut,
            Some(Fault::Lingers) => Outcome::Stopped,
            // The calls of its wrap-up ran out.
            Some(Fault::Of(Looping)) if !self.posted.is_empty() && dice.bool() => Outcome::Stopped,
            Some(Fault::Of(Permission)) => finished(vec!["Bash(make)".into()]),
            Some(Fault::Of(Looping | Question | HostBlock | ReviewRejected | InvalidProposal)) => {
                finished(vec![])
            }
            Some(Fault::Of(UsageLimit)) if let Some(limit) = failure.clone() => {
                Outcome::Failed(limit.of_model(one_in(dice, 3).then(|| "its own".into())))
            }
            _ => failure.map_or(finished(vec![]), Outcome::Failed),
        };
        let mut ending = LaunchEnding::of(outcome);
        if self.agent.is_none() || !self.spawned || ending.outcome == Outcome::ConversationUnknown {
            return ending;
        }
        let has_finished = matches!(ending.outcome, Outcome::Finished { .. });
        self.answered |= has_finished || (self.may_be_answered(moment.weather) && dice.bool());
        if self.answered && (moment.weather.is_relentless || !one_in(dice, 4)) {
            self.received.append(&mut self.posted);
        }
        ending.received = self.received.iter().map(|note| note.id).collect();
        if self.answered {
            self.received.extend(order.notes.iter().cloned());
            self.spent_usd += COIN_USD;
        }
        if let (Some(Fault::Of(Budget)), Some(allowance)) = (self.fault, order.allowance) {
            self.spent_usd = self.spent_usd.max(allowance.usd);
        }
        let left_no_result = matches!(self.fault, Some(Fault::Of(Crashed | Lost | NeverStarted)));
        let new_conversation = || format!("talk-{}", self.job.id.0);
        let text = || "Which one?".to_owned();
        let reset = |seconds: i64| Time::from_unix_ms(moment.wall.unix_ms() + seconds * 1000);
        let is_adverse = matches!(self.fault, Some(Fault::Of(ReviewRejected | InvalidProposal)));
        LaunchEnding {
            answer: answer(dice, self.duty, is_adverse).filter(|_| has_finished),
            answered: self.answered,
            conversation: (self.answered || !one_in(dice, 4))
                .then(|| order.resume.clone().unwrap_or_else(new_conversation)),
            cost_usd: (!left_no_result).then_some(moment.earlier_usd + self.spent_usd),
            estimated_usd: self.spent_usd,
            resets_at: (self.fault == Some(Fault::Of(UsageLimit)))
                .then(|| pick(dice, &[None, Some(-60), Some(0), Some(90), Some(18_000)]))
                .flatten()
                .map(reset),
            usage: one_in(dice, 10).then(|| UsageWindow {
                name: "5-hour".into(),
                used_percent: dice.u32(..=100),
                resets_at: Some(moment.wall.plus(Duration::from_secs(3600))),
            }),
            reports: match (self.fault, dice.u8(..30)) {
                _ if !self.answered || self.duty.only_reads() => vec![],
                (Some(Fault::Of(Question)), _) => vec![AgentReport::Question { text: text() }],
                (Some(Fault::Of(HostBlock)), _) | (Some(_), 0) => {
                    vec![AgentReport::Host { text: text() }]
                }
                (_, 1) => vec![AgentReport::Decision { text: text() }],
                (_, 2) => vec![AgentReport::Stage { text: text() }],
                (_, 3..25) if let Some(topic) = moment.weather.topic => vec![anomaly(dice, topic)],
                _ => vec![],
            },
            ..ending
        }
    }
}
