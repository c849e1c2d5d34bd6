//! An attempt's transcript: its launches' files and the core's notes, in order.

use reprise_agents::transcript::Part;
use reprise_core::transcript::Level;
use reprise_core::{Attempt, Exit, ExitStatus, JobId, Step};

use crate::places::Places;

/// `under_way` lists the jobs that still run. Any other launch without an exit record counts as lost.
pub fn transcript_parts(attempt: &Attempt, places: &Places, under_way: &[JobId]) -> Vec<Part> {
    attempt.steps.iter().flat_map(|step| of_step(step, attempt, places, under_way)).collect()
}

fn of_step(step: &Step, attempt: &Attempt, places: &Places, under_way: &[JobId]) -> Vec<Part> {
    let exit = |job: JobId| {
        let unrecorded = Exit { status: ExitStatus::Unknown, stopped_for: None };
        places.launch(job).exit().or((!under_way.contains(&job)).then_some(unrecorded))
    };
    let shell = |name, job| {
        let launch = places.launch(job);
        let command = launch.label().unwrap_or_default();
        vec![Part::Shell {
            name,
            command,
            stdout: launch.stdout_path(),
            stderr: launch.stderr_path(),
            exit: exit(job),
        }]
    };
    let launch = |job, agent, resumed: bool| {
        let launch = places.launch(job);
        let (stdout, stderr) = (launch.stdout_path(), launch.stderr_path());
        [
            Part::Prompt { agent, path: launch.stdin_path(), brief: !resumed },
            Part::Stream { agent, stdout, stderr, ended: exit(job).is_some() },
        ]
    };
    let notice = |text| Part::Notice { level: Level::Info, text };
    match (step, attempt.agent) {
        (Step::Note { level, text }, _) => vec![Part::Notice { level: *level, text: text.clone() }],
        (Step::Setup(job), _) => shell("Setup", *job),
        (Step::GateSetup(job), _) => shell("Setup for the gate", *job),
        (Step::Gate(job), _) => shell("Gate", *job),
        (Step::Launch { job, .. }, None) => shell("Command", *job),
        (&Step::Launch { job, resumed }, Some(agent)) => {
            let boundary = resumed.then(|| notice("The conversation is resumed.".into()));
            boundary.into_iter().chain(launch(job, agent, resumed)).collect()
        }
        (&Step::Review { job, agent, resumed }, _) => {
            let verb = if resumed { "goes on with its review" } else { "reviews the work" };
            let boundary = notice(format!("{} {verb}.", agent.label()));
            let parts = [boundary].into_iter().chain(launch(job, agent, resumed));
            parts.map(|part| Part::Review(part.into())).collect()
        }
    }
}
