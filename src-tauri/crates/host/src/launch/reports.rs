//! The reports that an agent makes with `reprise report`. They are files, so no engine is needed.

use std::fs::Metadata;
use std::mem::discriminant;
use std::path::PathBuf;
use std::time::SystemTime;

use reprise_core::{AgentReport, Code, Refusal};

use super::{EXIT, LAUNCH_FILE, LAUNCH_VARIABLE, Launch, REPORTS, REPORTS_LOCK};
use crate::files::{self, Lock};

const LARGEST_BYTES: u64 = 32 << 20;
const MAX_CHARACTERS: usize = 4000;
/// The limit applies to each kind, so that a flood of decisions cannot crowd out a question.
const MAX_OF_A_KIND: usize = 100;

/// Records a report with the launch that this process belongs to.
pub fn report(report: &AgentReport) -> Result<(), Refusal> {
    match std::env::var_os(LAUNCH_VARIABLE).filter(|folder| !folder.is_empty()) {
        Some(folder) => Launch::at(folder.into()).report(report),
        None => Err(outside_a_launch(&format!("{LAUNCH_VARIABLE} is not set"))),
    }
}

impl Launch {
    /// The launch's reports, oldest first. Only the latest stage and the latest closing report are
    /// kept, and a repeated report counts once.
    pub fn reports(&self) -> Vec<AgentReport> {
        self.reports_file().and_then(|(file, _)| files::read_list(&file).ok()).unwrap_or_default()
    }

    /// Finds the file of reports. A task can replace it, so only a plain file of a sane size
    /// counts.
    fn reports_file(&self) -> Option<(PathBuf, Metadata)> {
        [self.task_folder().join(REPORTS), self.file(REPORTS)].into_iter().find_map(|file| {
            let found = file.symlink_metadata().ok();
            Some((file, found.filter(|it| it.is_file() && it.len() < LARGEST_BYTES)?))
        })
    }

    /// When the last report was made. It changes even if a report repeats the one before.
    pub(super) fn reported_at(&self) -> Option<SystemTime> {
        self.reports_file()?.1.modified().ok()
    }

    pub fn report(&self, report: &AgentReport) -> Result<(), Refusal> {
        check_text(report)?;
        if !self.file(LAUNCH_FILE).is_file() {
            let folder = self.folder.display();
            return Err(outside_a_launch(&format!("{LAUNCH_VARIABLE} names {folder}")));
        }
        let unsaved = |error| {
            let folder = self.folder.display();
            Refusal::new(Code::Storage, format!("The report was not saved in {folder}: {error}."))
                .hint("Try again, or say it in your closing message.")
        };
        // Reports have their own lock. A frozen reporter that held the claim would block every stop
        // of the launch.
        let _guard = Lock::wait_for(&self.file(REPORTS_LOCK)).map_err(unsaved)?;
        if self.file(EXIT).exists() {
            let message = "The launch that this report belongs to has ended, so it was ignored.";
            return Err(Refusal::new(Code::StaleView, message)
                .hint("Only a task's running agent or command can report."));
        }
        let mut reports = self.reports();
        add(&mut reports, report)?;
        files::write_record(&self.file(REPORTS), &reports).map_err(unsaved)
    }
}

fn add(reports: &mut Vec<AgentReport>, report: &AgentReport) -> Result<(), Refusal> {
    let is_alike = |other: &AgentReport| discriminant(other) == discriminant(report);
    if matches!(report, AgentReport::Stage { .. }) {
        reports.retain(|other| !is_alike(other));
    }
    if report.is_closing() {
        reports.retain(|other| !other.is_closing());
    }
    if reports.contains(report) {
        return Ok(());
    }
    if reports.iter().filter(|other| is_alike(other)).count() >= MAX_OF_A_KIND {
        let message = format!("A launch may make at most {MAX_OF_A_KIND} reports of one kind.");
        return Err(Refusal::new(Code::BadUsage, message)
            .hint("Carry on, and put the rest in your closing message."));
    }
    reports.push(report.clone());
    Ok(())
}

fn check_text(report: &AgentReport) -> Result<(), Refusal> {
    let parts = match report {
        AgentReport::Stage { text }
        | AgentReport::Question { text }
        | AgentReport::Host { text }
        | AgentReport::Decision { text } => vec![("text", text)],
        AgentReport::Unchanged { text } | AgentReport::Unfinished { text } => {
            vec![("reason", text)]
        }
        AgentReport::Anomaly { kind, key, text } => {
            vec![("type", kind), ("key", key), ("text", text)]
        }
    };
    for (name, part) in parts {
        if part.trim().is_empty() {
            return Err(Refusal::new(Code::BadUsage, format!("The report's {name} is empty."))
                .hint("Say it in a few words, and report again."));
        }
        if part.chars().count() > MAX_CHARACTERS {
            let message = format!("The report's {name} has over {MAX_CHARACTERS} characters.");
            return Err(Refusal::new(Code::BadUsage, message).hint("Shorten it, and report again."));
        }
    }
    Ok(())
}

fn outside_a_launch(evidence: &str) -> Refusal {
    Refusal::new(Code::BadUsage, format!("This is not inside a running task: {evidence}."))
        .hint("`reprise report` is for the agents and commands that Reprise starts.")
}
