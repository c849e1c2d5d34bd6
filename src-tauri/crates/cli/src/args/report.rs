//! What an agent tells Reprise from within its task.

use clap::{ArgGroup, Subcommand, ValueEnum};

#[derive(Debug, Subcommand)]
pub enum AgentCommands {
    /// Tell Reprise how a task is going, from within that task
    ///
    /// It writes to the launch's folder, so it works with no engine running.
    #[command(subcommand)]
    Report(ReportCommand),
}

#[derive(Debug, Subcommand)]
pub enum ReportCommand {
    /// Say what you are doing now. It counts as a sign of life
    Stage {
        /// A few words, in quotes
        #[arg(allow_hyphen_values = true, value_parser = non_empty)]
        text: String,
    },
    /// Say that you cannot go on without a person, then end your turn
    ///
    /// The task blocks when the launch ends. Its work is kept.
    #[command(group = ArgGroup::new("cause").required(true))]
    Blocked {
        /// What you need answered, each question in quotes of its own
        #[arg(long, value_name = "TEXT", num_args = 1.., value_parser = non_empty, group = "cause")]
        question: Vec<String>,
        /// The credential, tool, file or network that this machine lacks
        #[arg(long, value_name = "WHAT", allow_hyphen_values = true)]
        #[arg(value_parser = non_empty, group = "cause")]
        host: Option<String>,
    },
    /// Say that the task needs no change, then end your turn
    ///
    /// The task is then done once the gate passes, and Review lists the reason. If you change
    /// something after all, that lands as usual.
    Unchanged {
        /// Why nothing was needed and how you know, in quotes
        #[arg(allow_hyphen_values = true, value_parser = non_empty)]
        why: String,
    },
    /// Say that you could not finish the task, then end your turn
    ///
    /// The task fails as `unfinished` when the launch ends. Its work is kept, and does not land.
    Unfinished {
        /// What is not done and why, in quotes
        #[arg(allow_hyphen_values = true, value_parser = non_empty)]
        why: String,
    },
    /// Record a default that you chose, for a person to see later
    Decision {
        /// What you chose and why, in quotes
        #[arg(allow_hyphen_values = true, value_parser = non_empty)]
        text: String,
    },
    /// Record trouble that other tasks may meet too
    Anomaly {
        /// One of workaround, debt, assumption, spec-gap and outage
        #[arg(value_name = "TYPE", ignore_case = true, hide_possible_values = true)]
        kind: Anomaly,
        /// A short name for the root cause, the same wherever it is met
        #[arg(long, value_parser = non_empty)]
        key: String,
        /// What you met, in quotes
        #[arg(allow_hyphen_values = true, value_parser = non_empty)]
        text: String,
    },
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Anomaly {
    Workaround,
    Debt,
    Assumption,
    SpecGap,
    Outage,
}

fn non_empty(text: &str) -> Result<String, &'static str> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty()).ok_or("it is empty")
}
