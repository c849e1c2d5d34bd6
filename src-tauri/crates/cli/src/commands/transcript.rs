//! `transcript` and `transcripts`.

use std::path::Path;
use std::process::ExitCode;
use std::thread;
use std::time::Duration;

use reprise_api::{
    ExportTranscript, GetPiece, GetTranscript, ListTranscripts, SearchTranscript, TranscriptSource,
};
use reprise_core::transcript::{Entry, EntryBody, Filter, Level, Seek};
use reprise_core::{Code, PieceId, Refusal, TaskState};
use serde_json::json;

use crate::args::{TranscriptArgs, TranscriptsArgs};
use crate::context::{Context, absolute, or_unknown_option};
use crate::exit::CommandResult;
use crate::follow::Changes;
use crate::{output, safe_text, show};

/// How often a followed file is read again. The engine reports no changes for a file that Reprise
/// did not launch.
const POLL_INTERVAL: Duration = Duration::from_millis(500);

pub fn print(context: &Context, args: TranscriptArgs) -> CommandResult {
    let (engine, filter) = (&context.engine, args.only.unwrap_or_default());
    let mut changes = None;
    let source = match &args.file {
        Some(file) => TranscriptSource::File { path: absolute_file(file)? },
        None => {
            let piece = context.piece(args.piece.as_deref().unwrap_or_default())?;
            let task = args.task.unwrap_or_default();
            changes = args.follow.then(|| Changes::open(engine)).transpose()?;
            // The attempt is chosen once, because a cursor would be invalid in a new attempt that a
            // retry starts.
            let attempt = match args.attempt {
                None => latest_attempt(context, piece, &task, changes.as_mut())?,
                chosen => chosen,
            };
            TranscriptSource::Attempt { piece, task, attempt }
        }
    };
    let wait = || {
        match (&mut changes, &source) {
            (Some(changes), TranscriptSource::Attempt { piece, .. }) => {
                while !changes.next(engine, Some(*piece), None)?.is_any() {}
            }
            _ => thread::sleep(POLL_INTERVAL),
        }
        Ok(())
    };
    match (args.search, args.export) {
        (Some(text), _) => search(context, &source, filter, text),
        (_, Some(to)) => export(context, &source, filter, &to),
        _ => pages(context, &source, filter, args.follow.then_some(wait)),
    }
}

fn absolute_file(path: &Path) -> Result<String, Refusal> {
    absolute(path).map_err(|cause| {
        Refusal::new(Code::BadUsage, format!("That file cannot be used: {cause}."))
            .hint("Name another.")
    })
}

fn explain_refusal(refusal: Refusal, source: &TranscriptSource) -> Refusal {
    match source {
        TranscriptSource::Attempt { task, .. } => or_unknown_option(refusal, task),
        TranscriptSource::File { .. } => refusal,
    }
}

/// Prints the transcript page by page. If `wait` is given, it follows until the transcript has
/// ended.
fn pages(
    context: &Context,
    source: &TranscriptSource,
    filter: Filter,
    mut wait: Option<impl FnMut() -> CommandResult<()>>,
) -> CommandResult {
    // A follower needs every entry, to tell which is the first that may still change.
    let asked = if wait.is_some() { Filter::All } else { filter };
    let mut request = GetTranscript { filter: asked, ..GetTranscript::of(source.clone()) };
    let mut is_found = false;
    loop {
        let page = context.engine.call(request.clone());
        let mut page = page.map_err(|refusal| explain_refusal(refusal, source))?;
        let wait = wait.as_mut().filter(|_| page.live && (!page.more || page.unsettled.is_some()));
        let unsettled = page.unsettled.filter(|_| wait.is_some());
        request.seek = Seek::After(unsettled.clone().unwrap_or(page.next));
        // Printed text cannot be replaced, so entries that may still change are held back.
        if unsettled.is_some()
            && let Some(first) = context.engine.call(request.clone())?.entries.first()
            && let Some(settled) = page.entries.iter().position(|entry| entry.id == first.id)
        {
            page.entries.truncate(settled);
        }
        page.entries.retain(|entry| filter.admits(&entry.body));
        print_entries(context, &page.entries)?;
        is_found |= !page.entries.is_empty();
        match wait {
            Some(wait) => wait()?,
            None if page.more => {}
            None => break,
        }
    }
    if !is_found {
        output::notice(&format!("The transcript has no {}.", filter_noun(filter)), context.json);
    }
    Ok(ExitCode::SUCCESS)
}

fn filter_noun(filter: Filter) -> &'static str {
    match filter {
        Filter::All => "entries",
        Filter::Messages => "messages",
        Filter::Tools => "tool calls",
        Filter::Commands => "commands",
        Filter::Edits => "edits",
        Filter::Errors => "errors",
    }
}

fn search(
    context: &Context,
    source: &TranscriptSource,
    filter: Filter,
    text: String,
) -> CommandResult {
    let (mut next, mut is_found) = (Some(Seek::Start), false);
    while let Some(seek) = next {
        let request = SearchTranscript {
            source: source.clone(),
            seek,
            filter,
            text: text.clone(),
            most: 200,
        };
        let found =
            context.engine.call(request).map_err(|refusal| explain_refusal(refusal, source))?;
        if context.json {
            output::lines(found.hits.iter().map(|hit| json_line(&hit.entry)))?;
        } else {
            output::lines(found.hits.iter().flat_map(show::transcript::hit))?;
        }
        is_found |= !found.hits.is_empty();
        next = found.next;
    }
    if !is_found {
        let among = (filter != Filter::All).then(|| format!(" among the {}", filter_noun(filter)));
        let message = format!("No entry{} has `{text}`.", among.unwrap_or_default());
        output::notice(&message, context.json);
    }
    Ok(ExitCode::SUCCESS)
}

fn export(
    context: &Context,
    source: &TranscriptSource,
    filter: Filter,
    to: &Path,
) -> CommandResult {
    if to.is_file() {
        context.confirm(&format!("`{}` will be replaced.", to.display()), "Replace it?")?;
    }
    let request = ExportTranscript { source: source.clone(), filter, to: absolute_file(to)? };
    let exported =
        context.engine.call(request).map_err(|refusal| explain_refusal(refusal, source))?;
    let noun = if exported.entries == 1 { "entry" } else { "entries" };
    let message = format!("Wrote {} {noun} to {}", exported.entries, exported.path);
    context.print(&exported, || vec![safe_text::line(&message)])
}

pub fn list(context: &Context, args: TranscriptsArgs) -> CommandResult {
    let request = ListTranscripts { words: args.words.join(" "), most: args.limit, file: None };
    let saved = context.engine.call(request)?;
    context.print(&saved, || {
        let last = match (saved.conversations.is_empty(), saved.more) {
            (_, true) => {
                "There are older ones too. Add words to look for, or raise --limit.".into()
            }
            (true, _) => format!("No conversation was found in {}.", saved.folders.join(" or ")),
            (false, _) => "Read one with `reprise transcript --file FILE`.".into(),
        };
        let listed = saved.conversations.iter().flat_map(show::transcript::conversation);
        listed.chain([safe_text::line(&last)]).collect()
    })
}

/// Returns the number of the task's latest attempt. If `changes` is given, it waits for the first
/// attempt for as long as one may still start.
fn latest_attempt(
    context: &Context,
    piece: PieceId,
    id: &str,
    mut changes: Option<&mut Changes>,
) -> CommandResult<Option<u32>> {
    use TaskState::{Pending, Running, Waiting};

    loop {
        let view = context.engine.call(GetPiece { piece })?;
        let task = view.tasks.iter().find(|task| task.id == id);
        let latest = task.and_then(|task| task.attempts.last()).map(|attempt| attempt.number);
        let may_start = task.is_some_and(|task| matches!(task.state, Pending | Waiting | Running));
        match &mut changes {
            Some(changes) if latest.is_none() && may_start && !view.at_rest => {
                while !changes.next(&context.engine, Some(piece), None)?.events {}
            }
            _ => return Ok(latest),
        }
    }
}

fn print_entries(context: &Context, entries: &[Entry]) -> CommandResult<()> {
    if context.json {
        output::lines(entries.iter().map(json_line))
    } else {
        output::lines(entries.iter().flat_map(show::transcript::entry))
    }
}

/// The JSON for scripts has six kinds of entry and no `context`, so a context entry is printed as a
/// notice with a title.
fn json_line(entry: &Entry) -> String {
    let mut line = json!(entry);
    if matches!(entry.body, EntryBody::Context { .. }) {
        (line["kind"], line["level"]) = (json!("notice"), json!(Level::Info));
    }
    output::json_line(&line)
}
