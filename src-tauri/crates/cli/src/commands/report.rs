//! `report`, whose answers are written for the agent that calls it.

use std::process::ExitCode;

use clap::ValueEnum;
use reprise_core::AgentReport;
use serde_json::json;

use crate::args::ReportCommand;
use crate::exit::Outcome;
use crate::output;

const GO_ON: &str = "Recorded. Go on with your task.";
const ASKED: &str = "Recorded. End your turn now: the task then blocks until a person answers. \
                     Your work is kept, and the answer comes as your next message.";
const LACKING: &str = "Recorded. End your turn now: the task then blocks until a person has \
                       provided that. Your work is kept.";
const UNCHANGED: &str = "Recorded. Change nothing, and end your turn with your summary: the task \
                         is then done, if the gate passes.";
const UNFINISHED: &str = "Recorded. Commit what you have, and end your turn with your summary: the \
                          task then fails as unfinished. Your work is kept.";
const DECIDED: &str = "Recorded for a person to see later. Go on with what you chose.";

pub fn record(command: ReportCommand, json: bool) -> Outcome {
    let (reports, next) = match command {
        ReportCommand::Stage { text } => (vec![AgentReport::Stage { text }], GO_ON),
        ReportCommand::Blocked { host: Some(text), .. } => {
            (vec![AgentReport::Host { text }], LACKING)
        }
        ReportCommand::Blocked { question, host: None } => {
            (question.into_iter().map(|text| AgentReport::Question { text }).collect(), ASKED)
        }
        ReportCommand::Unchanged { why } => (vec![AgentReport::Unchanged { text: why }], UNCHANGED),
        ReportCommand::Unfinished { why } => {
            (vec![AgentReport::Unfinished { text: why }], UNFINISHED)
        }
        ReportCommand::Decision { text } => (vec![AgentReport::Decision { text }], DECIDED),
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
