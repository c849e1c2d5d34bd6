//! An attempt's transcript: its launches' files and the core's notes, in order.

use reprise_agents::transcript::{self, Part};
use reprise_api::GetTranscript;
use reprise_core::transcript::{Level, Page};
use reprise_core::{Attempt, Code, Environment, Exit, ExitStatus, JobId, Refusal, Step};

use crate::handle::Handle;
use crate::places::Places;

pub fn page(handle: &Handle, call: GetTranscript) -> Result<Page, Refusal> {
    let GetTranscript { piece, task, attempt, from } = call;
    let (attempt, places, under_way) = handle.ask(move |engine| {
        let piece = engine.world.piece(piece)?;
        let task = &piece.tasks()[piece.find(&task)?];
        let under_way = task.progress.job.as_ref().map(|job| job.id);
        Ok((task.attempt(attempt)?.clone(), Places::of(piece, &engine.folder), under_way))
    })?;
    let parts = parts(&attempt, &places, under_way);
    transcript::read_page(&parts, from.as_ref(), attempt.ended_at.is_none()).map_err(|error| {
        Refusal::new(Code::Storage, format!("The transcript cannot be read: {error}."))
            .hint("Check that the data folder's `launches` can be read.")
    })
}

pub fn parts(attempt: &Attempt, places: &Places, under_way: Option<JobId>) -> Vec<Part> {
    attempt.steps.iter().flat_map(|step| of_step(step, attempt, places, under_way)).collect()
}

fn of_step(step: &Step, attempt: &Attempt, places: &Places, under_way: Option<JobId>) -> Vec<Part> {
    let exit = |job: JobId| {
        let unrecorded = Exit { status: ExitStatus::Unknown, stopped_for: None };
        places.launch(job).exit().or((under_way != Some(job)).then_some(unrecorded))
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
    match (step, attempt.agent) {
        (Step::Note { level, text }, _) => vec![Part::Notice { level: *level, text: text.clone() }],
        (Step::Setup(job), _) => shell("Setup", *job),
        (Step::Gate(job), _) => shell("Gate", *job),
        (Step::Launch { job, .. }, None) => shell("Command", *job),
        (&Step::Launch { job, resumed }, Some(agent))
        | (&Step::Review { job, agent, resumed }, _) => {
            let launch = places.launch(job);
            let boundary = resumed.then(|| Part::Notice {
                level: Level::Info,
                text: "The conversation is resumed.".into(),
            });
            let prompt = Part::Prompt { agent, path: launch.stdin_path(), brief: !resumed };
            let stream = Part::Stream {
                agent,
                stdout: launch.stdout_path(),
                stderr: launch.stderr_path(),
                ended: exit(job).is_some(),
            };
            boundary.into_iter().chain([prompt, stream]).collect()
        }
    }
}

pub fn search_transcript(
    _: &Handle,
    _: reprise_api::SearchTranscript,
    _: Environment,
) -> Result<reprise_api::Matches, Refusal> {
    Err(Refusal::new(reprise_core::Code::Internal, "PLACEHOLDER"))
}

pub fn get_raw_entry(
    _: &Handle,
    _: reprise_api::GetRawEntry,
    _: Environment,
) -> Result<reprise_api::RawEntry, Refusal> {
    Err(Refusal::new(reprise_core::Code::Internal, "PLACEHOLDER"))
}

pub fn export_transcript(
    _: &Handle,
    _: reprise_api::ExportTranscript,
    _: Environment,
) -> Result<reprise_api::Exported, Refusal> {
    Err(Refusal::new(reprise_core::Code::Internal, "PLACEHOLDER"))
}

pub fn list_transcripts(
    _: &Handle,
    _: reprise_api::ListTranscripts,
    _: Environment,
) -> Result<reprise_api::SavedTranscripts, Refusal> {
    Err(Refusal::new(reprise_core::Code::Internal, "PLACEHOLDER"))
}
