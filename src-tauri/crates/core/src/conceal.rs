//! Removes secrets from all that a process printed, before that is stored.

use crate::secrets::Secrets;
use crate::{
    AgentReport, Diagnosed, HandedOff, Input, JobReport, JobResult, JobUpdate, LaunchResult,
    Observation, Outcome, RebaseResult,
};
use crate::{Material, PullRequestInput};

impl Input {
    /// Text that a person typed is left as it is.
    pub fn conceal(&mut self, secrets: &Secrets) {
        let texts = match self {
            Self::Report { report, .. } => return report.conceal(secrets),
            Self::Observe { observation, .. } => match observation {
                Observation::Remark(event) => event.observed_text().into_iter().collect(),
                Observation::AutoFixed { text, .. } => vec![text],
                Observation::DiskFull { cause } => vec![cause],
                Observation::Findings(findings) => {
                    findings.iter_mut().map(|it| &mut it.text).collect()
                }
                _ => Vec::new(),
            },
            Self::PullRequest { input, .. } => input.texts(),
            _ => Vec::new(),
        };
        texts.into_iter().for_each(|text| secrets.conceal(text));
    }
}

impl PullRequestInput {
    fn texts(&mut self) -> Vec<&mut String> {
        match self {
            Self::Pushed { pull_request, .. } => pull_request.problem.iter_mut().collect(),
            Self::Seen { status, .. } => {
                let summaries = status.checks.iter_mut().map(|it| &mut it.summary);
                summaries.chain(status.comments.iter_mut().map(|it| &mut it.text)).collect()
            }
            Self::Trouble(error) => error.iter_mut().map(|it| &mut it.text).collect(),
            Self::Respond { material: Material::Fix { logs }, .. } => {
                logs.iter_mut().map(|it| &mut it.1).collect()
            }
            Self::Respond { material: Material::Address { comments }, .. } => {
                comments.iter_mut().map(|it| &mut it.0.text).collect()
            }
            Self::Respond { .. } | Self::Found { .. } => Vec::new(),
        }
    }
}

impl JobReport {
    pub fn conceal(&mut self, secrets: &Secrets) {
        if let Self::Finished(JobResult::Launch(LaunchResult::Ended { ending, .. })) = self {
            ending.answer.iter_mut().for_each(|answer| secrets.conceal_json(answer));
        }
        let texts = match self {
            Self::Update(update) => update.texts(),
            Self::Failed(failure) => failure.texts(),
            Self::Finished(result) => result.texts(),
        };
        texts.into_iter().for_each(|text| secrets.conceal(text));
    }
}

impl JobResult {
    /// This match has no wildcard, so that a new result cannot be overlooked.
    fn texts(&mut self) -> Vec<&mut String> {
        match self {
            Self::Launch(LaunchResult::Ended { ending, .. }) => {
                let reports = ending.reports.iter_mut().flat_map(AgentReport::texts);
                let denials = ending
                    .denials
                    .iter_mut()
                    .flat_map(|it| it.allow.iter_mut().chain([&mut it.call]));
                let others = reports.chain(denials).chain(&mut ending.other_permissions);
                ending.outcome.texts().into_iter().chain(others).collect()
            }
            Self::Rebase(RebaseResult::Conflicted { failure, .. }) => failure.texts(),
            Self::Launch(LaunchResult::AccountChanged { reason })
            | Self::Diagnose(Diagnosed { advice: Err(reason), .. }) => vec![reason],
            Self::Diagnose(Diagnosed { advice: Ok(advice), .. }) => vec![&mut advice.explanation],
            Self::Handoff(HandedOff { note, shortfall }) => {
                std::iter::once(note).chain(shortfall).collect()
            }
            Self::Seal(sealed) => sealed.suspects.iter_mut().map(|it| &mut it.finding).collect(),
            Self::Launch(LaunchResult::HeldBack)
            | Self::Rebase(RebaseResult::Rebased(_))
            | Self::Prepare(_)
            | Self::Merge(_)
            | Self::Land(_)
            | Self::Tidy(())
            | Self::Clean(_)
            | Self::Recover(_)
            | Self::CheckOut(_)
            | Self::Setup(_)
            | Self::Gate(_)
            | Self::Open(_)
            | Self::RemoveCheckout(()) => Vec::new(),
        }
    }
}

impl JobUpdate {
    fn texts(&mut self) -> Vec<&mut String> {
        match self {
            Self::Reported(report) => report.texts(),
            Self::Warning(warning) => warning.iter_mut().collect(),
            Self::RunnerWait(wait) => wait.iter_mut().map(|it| &mut it.detail).collect(),
            Self::Looping { seen: text } | Self::Refused(text) => vec![text],
            Self::Spawned { .. }
            | Self::Answered
            | Self::Received(_)
            | Self::Spent { .. }
            | Self::Counted { .. }
            | Self::Silent { .. }
            | Self::Unresponsive(_)
            | Self::IgnoresStop => Vec::new(),
        }
    }
}

impl Outcome {
    fn texts(&mut self) -> Vec<&mut String> {
        match self {
            Self::Finished { summary, denied } => std::iter::once(summary).chain(denied).collect(),
            Self::Failed(failure) => failure.texts(),
            Self::Unavailable { reason } => vec![reason],
            Self::ConversationUnknown | Self::Stopped | Self::TimedOut => Vec::new(),
        }
    }
}

impl AgentReport {
    fn texts(&mut self) -> Vec<&mut String> {
        match self {
            Self::Stage { text }
            | Self::Question { text }
            | Self::Host { text }
            | Self::Decision { text }
            | Self::Unchanged { text }
            | Self::Unfinished { text } => vec![text],
            Self::Anomaly { kind, key, text } => vec![kind, key, text],
        }
    }
}
