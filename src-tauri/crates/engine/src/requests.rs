//! Answers each request, on the client's own thread.

use std::path::Path;
use std::time::Duration;

use reprise_api::{
    ActOnPiece, ActOnTask, Call, Configure, Envelope, EventView, GetChanges, GetEvents, PieceView,
    Request, SettingsView,
};
use reprise_core::{
    Action, Code, Environment, FileChange, Input, PieceAction, PieceCommand, PieceId, Refusal,
    TaskState,
};

use crate::handle::Handle;
use crate::{starting, transcripts};

/// How long a reply waits to show the effect of a stop. The stop itself is stored at once.
const STOP_PATIENCE: Duration = Duration::from_secs(3);
/// How long Mark Completed waits to say whether the work landed.
const LANDING_PATIENCE: Duration = Duration::from_secs(60);

pub fn answer(
    handle: &Handle,
    Envelope { request, environment }: Envelope,
) -> serde_json::Result<Vec<u8>> {
    match request {
        Request::GetEngine(call) => reply(call, |_| handle.ask(|engine| Ok(engine.about.clone()))),
        Request::StopEngine(call) => reply(call, |_| Ok(())),
        Request::Watch(call) => reply(call, |_| Ok(())),
        Request::GetOverview(call) => reply(call, |_| handle.ask(|engine| Ok(engine.overview()))),
        Request::OpenProject(call) => {
            reply(call, |call| starting::open_project(handle, Path::new(&call.path), environment))
        }
        Request::FindPiece(call) => reply(call, |call| {
            handle.ask(move |engine| {
                Ok(engine.world.piece_named(call.project, &call.name)?.record().id)
            })
        }),
        Request::GetPiece(call) => reply(call, |call| view(handle, call.piece)),
        Request::ReadPieceFile(call) => {
            reply(call, |call| reprise_plans::read(Path::new(&call.path)))
        }
        Request::SaveDraft(call) => reply(call, |call| {
            view(handle, starting::save_draft(handle, call.project, call.spec, call.replace)?)
        }),
        Request::RunPiece(call) => reply(call, |call| {
            view(handle, starting::run(handle, call.project, call.spec, environment)?)
        }),
        Request::StartSample(call) => {
            reply(call, |_| view(handle, starting::sample(handle, environment)?))
        }
        Request::GetSpec(call) => {
            reply(call, |call| handle.ask(move |engine| Ok(engine.world.piece(call.piece)?.spec())))
        }
        Request::ExportPiece(call) => reply(call, |call| {
            Ok(reprise_plans::export(
                &handle.ask(move |engine| Ok(engine.world.piece(call.piece)?.spec()))?,
            ))
        }),
        Request::ActOnPiece(call) => reply(call, |call| act_on_piece(handle, call, environment)),
        Request::ActOnTask(call) => reply(call, |call| act_on_task(handle, call, environment)),
        Request::GetDependents(call) => reply(call, |call| {
            handle.ask(move |engine| {
                let piece = engine.world.piece(call.piece)?;
                let dependents = piece.dependents_to_skip(piece.find(&call.task)?);
                Ok(dependents.into_iter().map(|at| piece.tasks()[at].spec.id.clone()).collect())
            })
        }),
        Request::Configure(call) => reply(call, |call| configure(handle, call)),
        Request::PreviewFailure(call) => reply(call, |call| {
            let rehearsal = handle
                .ask(move |engine| engine.world.rehearsal(call.piece, &call.task, &call.changes))?;
            rehearsal.preview(call.kind)
        }),
        Request::GetTranscript(call) => reply(call, |call| transcripts::page(handle, call)),
        Request::GetChanges(call) => reply(call, |call| changes(handle, call)),
        Request::GetEvents(call) => reply(call, |call| events(handle, call)),
    }
}

/// Holds each answer to the type that its request names.
fn reply<C: Call>(
    call: C,
    answer: impl FnOnce(C) -> Result<C::Reply, Refusal>,
) -> serde_json::Result<Vec<u8>> {
    serde_json::to_vec(&answer(call))
}

fn view(handle: &Handle, piece: PieceId) -> Result<PieceView, Refusal> {
    handle.ask(move |engine| engine.piece_view(piece))
}

fn act_on_piece(
    handle: &Handle,
    ActOnPiece { piece, action }: ActOnPiece,
    environment: Environment,
) -> Result<PieceView, Refusal> {
    let command = match action {
        PieceAction::Start => {
            return starting::start(handle, piece, environment).and_then(|()| view(handle, piece));
        }
        PieceAction::RetryAllFailed => PieceCommand::RetryAllFailed,
        PieceAction::Advance => PieceCommand::Advance,
        PieceAction::Pause => PieceCommand::Pause,
        PieceAction::Resume => PieceCommand::Resume,
        PieceAction::Stop => PieceCommand::Stop,
    };
    handle.ask(move |engine| engine.apply(Input::Steer { piece, command }, Some(&environment)))?;
    if matches!(command, PieceCommand::Stop | PieceCommand::Advance) {
        handle.wait_until(STOP_PATIENCE, move |world| {
            world.piece(piece).is_ok_and(|piece| piece.is_at_rest())
        });
    }
    view(handle, piece)
}

fn act_on_task(
    handle: &Handle,
    call: ActOnTask,
    environment: Environment,
) -> Result<PieceView, Refusal> {
    let ActOnTask { piece, task, command, seen } = call;
    let (action, id) = (command.action(), task.clone());
    handle.ask(move |engine| {
        engine.apply(Input::Act { piece, task, command, seen }, Some(&environment))
    })?;
    let patience = match action {
        Action::Stop => STOP_PATIENCE,
        Action::Complete => LANDING_PATIENCE,
        _ => return view(handle, piece),
    };
    let awaited = id.clone();
    handle.wait_until(patience, move |world| {
        let has_job = |piece: &reprise_core::Piece| {
            piece.find(&awaited).is_ok_and(|at| piece.tasks()[at].progress.job.is_some())
        };
        !world.piece(piece).is_ok_and(has_job)
    });
    let view = view(handle, piece)?;
    let refused = view
        .tasks
        .iter()
        .find(|task| task.id == id && matches!(task.state, TaskState::Failed | TaskState::Blocked));
    match refused.and_then(|task| task.failure.as_ref()).filter(|_| action == Action::Complete) {
        Some(failure) => Err(Refusal::new(
            Code::Conflict,
            format!("Task `{id}` cannot be marked completed. {}", failure.reason),
        )
        .hint("Its work is kept. Put that right in its worktree, or retry the task.")),
        None => Ok(view),
    }
}

fn configure(
    handle: &Handle,
    Configure { of, changes }: Configure,
) -> Result<SettingsView, Refusal> {
    handle.ask(move |engine| {
        engine.apply(Input::Configure { of, changes }, None)?;
        engine.settings_view(of)
    })
}

fn changes(handle: &Handle, call: GetChanges) -> Result<Vec<FileChange>, Refusal> {
    let (repo, range) = handle.ask(move |engine| {
        let piece = engine.world.piece(call.piece)?;
        let record = piece.record();
        let range = match call.task {
            None => record
                .start
                .as_ref()
                .map(|start| (start.base_commit.clone(), format!("refs/heads/{}", record.branch))),
            Some(id) => {
                let task = &piece.tasks()[piece.find(&id)?];
                let snapshot = match call.attempt {
                    Some(_) => task.attempt(call.attempt)?.snapshot.as_ref(),
                    None => {
                        task.attempts.iter().rev().find_map(|attempt| attempt.snapshot.as_ref())
                    }
                };
                snapshot.map(|snapshot| (snapshot.base.clone(), snapshot.reference.clone()))
            }
        };
        Ok((engine.repo(piece)?, range))
    })?;
    range.map_or(Ok(Vec::new()), |(from, to)| repo.changes(&from, &to))
}

fn events(handle: &Handle, call: GetEvents) -> Result<Vec<EventView>, Refusal> {
    let events = handle.ask(move |engine| {
        Ok(engine.store.events(call.project, call.piece, call.after, GetEvents::LIMIT)?)
    })?;
    let view = |event: reprise_store::StoredEvent| EventView {
        seq: event.seq,
        at: event.at,
        piece_id: event.piece,
        piece: event.piece_name,
        task: event.task,
        kind: event.kind,
        level: event.level,
        text: event.text,
    };
    Ok(events.into_iter().map(view).collect())
}
