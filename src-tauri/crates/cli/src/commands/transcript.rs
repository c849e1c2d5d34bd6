//! `transcript`.

use std::process::ExitCode;

use reprise_api::{GetPiece, GetTranscript};
use reprise_core::transcript::Entry;
use reprise_core::{PieceId, TaskState};

use crate::args::TranscriptArgs;
use crate::context::{Context, or_unknown_option};
use crate::exit::Outcome;
use crate::follow::Changes;
use crate::{output, show};

pub fn print(context: &Context, args: TranscriptArgs) -> Outcome {
    let engine = &context.engine;
    let piece = context.piece(&args.task.piece)?;
    let task = args.task.id;
    let mut changes = args.follow.then(|| Changes::open(engine)).transpose()?;
    // Fixed first, since a cursor means nothing in the attempt that a retry may start meanwhile.
    let attempt = match args.attempt {
        None => latest_attempt(context, piece, &task, changes.as_mut())?,
        chosen => chosen,
    };
    let mut request = GetTranscript { piece, task, attempt, from: None };
    loop {
        let page = engine.call(request.clone());
        let page = page.map_err(|refusal| or_unknown_option(refusal, &request.task))?;
        let at_the_tail =
            changes.as_mut().filter(|_| page.live && (!page.more || page.unsettled.is_some()));
        let Some(changes) = at_the_tail else {
            print_entries(context, &page.entries)?;
            if !page.more {
                return Ok(ExitCode::SUCCESS);
            }
            request.from = Some(page.next);
            continue;
        };
        // What is printed cannot be replaced, so entries that may still change wait their turn.
        let mut settled = page.entries.len();
        request.from = Some(page.unsettled.clone().unwrap_or(page.next));
        if page.unsettled.is_some() {
            let first = engine.call(request.clone())?.entries.into_iter().next().map(|e| e.id);
            let is_first = |entry: &Entry| Some(&entry.id) == first.as_ref();
            settled = page.entries.iter().position(is_first).unwrap_or(settled);
        }
        print_entries(context, &page.entries[..settled])?;
        while !changes.next(engine, Some(piece), None)?.is_any() {}
    }
}

/// With `changes`, it waits for the first attempt as long as one may come.
fn latest_attempt(
    context: &Context,
    piece: PieceId,
    id: &str,
    mut changes: Option<&mut Changes>,
) -> Outcome<Option<u32>> {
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

fn print_entries(context: &Context, entries: &[Entry]) -> Outcome<()> {
    if context.json {
        output::lines(entries.iter().map(output::json_line))
    } else {
        output::lines(entries.iter().flat_map(show::transcript::entry))
    }
}

pub fn list(_: &Context, _: crate::args::TranscriptsArgs) -> Outcome {
    Err(reprise_core::Refusal::new(reprise_core::Code::Internal, "PLACEHOLDER").into())
}
