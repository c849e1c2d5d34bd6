//! The one door through which all that a process said enters the record.

use crate::job::{Report, Sign};
use crate::secrets::Secrets;
use crate::{AgentReport, Ending, Input, Observation, Outcome};

impl Input {
    /// What a person typed is left as it is.
    pub fn conceal(&mut self, secrets: &Secrets) {
        let texts = match self {
            Self::Report { report, .. } => {
                if let Report::Ended { ending: Ending { answer: Some(answer), .. }, .. } = report {
                    secrets.conceal_json(answer);
                }
                report.texts()
            }
            Self::Observe { observation, .. } => match observation {
                Observation::Remark { text, .. } | Observation::Mended { text, .. } => vec![text],
                Observation::DiskFull { cause } => vec![cause],
                Observation::Findings(sightings) => {
                    sightings.iter_mut().map(|it| &mut it.text).collect()
                }
                _ => Vec::new(),
            },
            _ => Vec::new(),
        };
        texts.into_iter().for_each(|text| secrets.conceal(text));
    }
}

impl Report {
    /// It has no wildcard, so that a new report cannot be overlooked.
    fn texts(&mut self) -> Vec<&mut String> {
        match self {
            Self::Sign(sign) => sign.texts(),
            Self::Failed(failure) | Self::Conflicted { failure, .. } => vec![&mut failure.reason],
            Self::Ended { ending: Ending { outcome, reports, .. }, .. } => outcome
                .texts()
                .into_iter()
                .chain(reports.iter_mut().flat_map(AgentReport::texts))
                .collect(),
            Self::AccountChanged { reason } | Self::Diagnosed { advice: Err(reason), .. } => {
                vec![reason]
            }
            Self::Diagnosed { advice: Ok(diagnosis), .. } => vec![&mut diagnosis.explanation],
            Self::HandedOff { note, shortfall } => std::iter::once(note).chain(shortfall).collect(),
            Self::Sealed { suspects, .. } => {
                suspects.iter_mut().map(|it| &mut it.finding).collect()
            }
            Self::Succeeded
            | Self::Interrupted
            | Self::Merged { .. }
            | Self::Rebased { .. }
            | Self::CheckedOut { .. }
            | Self::TipMoved
            | Self::Cleaned { .. } => Vec::new(),
        }
    }
}

impl Sign {
    fn texts(&mut self) -> Vec<&mut String> {
        match self {
            Self::Reported(report) => report.texts(),
            Self::Warning(warning) => warning.iter_mut().collect(),
            Self::Looping { seen: text } | Self::Refused(text) => vec![text],
            Self::Spawned { .. }
            | Self::Answered
            | Self::Received(_)
            | Self::Spent { .. }
            | Self::Counted { .. }
            | Self::Silent { .. }
            | Self::IgnoresStop => Vec::new(),
        }
    }
}

impl Outcome {
    fn texts(&mut self) -> Vec<&mut String> {
        match self {
            Self::Finished { summary, denied } => std::iter::once(summary).chain(denied).collect(),
            Self::Failed(failure) => vec![&mut failure.reason],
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
