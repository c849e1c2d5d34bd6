//! `report`, whose answers are written for the agent that calls it.

use std::process::ExitCode;

use clap::ValueEnum;
use reprise_core::AgentReport;
use serde_json::json;

use crate::args::ReportCommand;
use crate::exit::CommandResult;
use crate::output;

const GO_ON: &str = "Recorded. Go on with your task.";
const AFTER_QUESTION: &str = "Recorded. End your turn now: the task then blocks until a person answers. \
                     Your work is kept, and the answer comes as your next message.";
const AFTER_HOST_BLOCK: &str = "Recorded. End your turn now: the task then blocks until a person has \
                       provided that. Your work is kept.";
const AFTER_UNCHANGED: &str = "Recorded. Change nothing, and end your turn with your summary: the task \
                         is then done, if the gate passes.";
const AFTER_UNFINISHED: &str = "Recorded. Commit what you have, and end your turn with your summary: the \
                          task then fails as unfinished. Your work is kept.";
const AFTER_DECISION: &str = "Recorded for a person to see later. Go on with what you chose.";

pub fn record(command: ReportCommand, json: bool) -> CommandResult {
    let (reports, next) = match command {
        ReportCommand::Stage { text } => (vec![AgentReport::Stage { text }], GO_ON),
        ReportCommand::Blocked { host: Some(text), .. } => {
            (vec![AgentReport::Host { text }], AFTER_HOST_BLOCK)
        }
        ReportCommand::Blocked { question, host: None } => (
            question.into_iter().map(|text| AgentReport::Question { text }).collect(),
            AFTER_QUESTION,
        ),
        ReportCommand::Unchanged { why } => {
            (vec![AgentReport::Unchanged { text: why }], AFTER_UNCHANGED)
        }
        ReportCommand::Unfinished { why } => {
            (vec![AgentReport::Unfinished { text: why }], AFTER_UNFINISHED)
        }
        ReportCommand::Decision { text } => (vec![AgentReport::Decision { text }], AFTER_DECISION),
        ReportCommand::Anomaly { kind, key, text } => {
            let kind = kind.to_possible_value().expect("no type is hidden").get_name().to_owned();
            (vec![AgentReport::Anomaly { kind, key, text }], GO_ON)
        }
    };
    reports.iter().try_for_each(reprise_host::report)?;
    if json {
        output::json(&json!({ "recorded": reports, "next": next }))?;
    } else {
        output::lines([next.to_owned()])?;
    }
    Ok(ExitCode::SUCCESS)
}
