//! Reading and searching the transcript of an attempt or of any file.

mod export;
mod saved;

use std::io;
use std::path::Path;
use std::time::Duration;

pub use export::export_transcript;
use reprise_agents::transcript::{self, Part};
use reprise_api::{
    GetRawEntry, GetTranscript, Matches, RawEntry, SearchTranscript, TranscriptSource,
};
use reprise_core::transcript::Page;
use reprise_core::{Code, Refusal};
pub use saved::list_transcripts;

use crate::handle::Handle;
use crate::places::Places;

/// A file counts as live for this long after it was last written.
const LIVE_FOR: Duration = Duration::from_secs(5 * 60);

struct Transcript {
    title: String,
    parts: Vec<Part>,
    live: bool,
}

fn open(handle: &Handle, source: TranscriptSource) -> Result<Transcript, Refusal> {
    let (piece, task, attempt) = match source {
        TranscriptSource::Attempt { piece, task, attempt } => (piece, task, attempt),
        TranscriptSource::File { path } => return open_file(absolute(&path)?),
    };
    let (title, attempt, places, under_way, sandboxes) = handle.read(|state| {
        let piece = state.world.piece(piece)?;
        let task = piece.task(piece.find(&task)?);
        let jobs = [&task.progress.job, &piece.record().gating.job];
        let under_way = Vec::from_iter(jobs.into_iter().flatten().map(|job| job.id));
        let number = attempt.map_or(task.attempts.len(), |number| number as usize);
        let title = format!("{}, attempt {number}", task.spec.title());
        let attempt = task.attempt(attempt)?.clone();
        Ok((title, attempt, Places::of(piece, &state.folder), under_way, state.sandboxes(piece)?))
    })?;
    // After a restart, the secrets in the piece's included files have yet to be learned.
    sandboxes.secrets();
    let parts = reprise_workspace::transcript_parts(&attempt, &places, &under_way);
    Ok(Transcript { title, parts, live: attempt.ended_at.is_none() })
}

fn open_file(path: &Path) -> Result<Transcript, Refusal> {
    let agent = transcript::recognise(path)?;
    let modified = path.metadata().and_then(|found| found.modified()).map_err(unreadable)?;
    Ok(Transcript {
        title: format!("{}: {}", agent.label(), path.file_name().unwrap_or_default().display()),
        parts: vec![Part::File { agent, path: path.into() }],
        live: modified.elapsed().is_ok_and(|quiet| quiet < LIVE_FOR),
    })
}

/// Refuses a relative path, since the engine does not run in its client's folder.
fn absolute(path: &str) -> Result<&Path, Refusal> {
    Some(Path::new(path)).filter(|path| path.is_absolute()).ok_or_else(|| {
        Refusal::new(Code::BadUsage, format!("`{path}` is not a full path."))
            .hint("Give the whole path of the file, from the top folder down.")
    })
}

fn unreadable(error: io::Error) -> Refusal {
    let cause = format!("The transcript cannot be read: {error}.");
    match error.kind() {
        io::ErrorKind::InvalidInput => Refusal::new(Code::BadUsage, cause).hint("Try again."),
        _ => Refusal::new(Code::Storage, cause).hint("Check that its files can be read."),
    }
}

pub fn page(handle: &Handle, call: GetTranscript) -> Result<Page, Refusal> {
    let Transcript { parts, live, .. } = open(handle, call.source)?;
    transcript::read(&parts, &call.seek, call.filter, live).map_err(unreadable)
}

pub fn search_transcript(
    handle: &Handle,
    SearchTranscript { source, seek, filter, text, most }: SearchTranscript,
) -> Result<Matches, Refusal> {
    let Transcript { parts, live, .. } = open(handle, source)?;
    let found = transcript::search(&parts, &text, filter, &seek, most as usize, live);
    found.map_err(|error| match error.kind() {
        io::ErrorKind::InvalidInput => {
            Refusal::new(Code::BadUsage, format!("That cannot be searched for: {error}."))
                .hint("Search for a part of it.")
        }
        _ => unreadable(error),
    })
}

pub fn get_raw_entry(
    handle: &Handle,
    GetRawEntry { source, entry, json, part }: GetRawEntry,
) -> Result<RawEntry, Refusal> {
    let read = if json { transcript::raw_lines } else { transcript::whole_text };
    read(&open(handle, source)?.parts, &entry, part).map_err(unreadable)
}
