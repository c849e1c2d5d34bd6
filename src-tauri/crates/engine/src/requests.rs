//! Answers each request, on the client's own thread.

use std::path::Path;

use reprise_api::{
    Call, Configure, EditTasks, Envelope, EventView, GetChanges, GetEvents, GetModelAdvice,
    PieceView, Request, SettingsView,
};
use reprise_core::{Environment, FileChange, Input, PieceId, Refusal};

use crate::handle::Handle;
use crate::{acting, health, housekeeping, starting, transcripts};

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
        Request::GetPiece(call) => reply(call, |call| view_for(handle, call.piece, &environment)),
        Request::ReadPieceFile(call) => {
            reply(call, |call| reprise_plans::read(Path::new(&call.path)))
        }
        Request::SaveDraft(call) => reply(call, |call| {
            view_for(
                handle,
                starting::save_draft(handle, call.project, call.spec, call.replace)?,
                &environment,
            )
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
        Request::ActOnPiece(call) => {
            reply(call, |call| acting::on_piece(handle, call, environment))
        }
        Request::ActOnTask(call) => reply(call, |call| acting::on_task(handle, call, environment)),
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
        Request::EditTasks(call) => reply(call, |EditTasks { piece, edit }| {
            handle
                .ask(move |engine| engine.apply(Input::Edit { piece, edit }, Some(&environment)))?;
            view(handle, piece)
        }),
        Request::GetModelAdvice(call) => reply(call, |GetModelAdvice { project, apply }| {
            handle.ask(move |engine| {
                let advice = engine.world.model_advice(project);
                if apply {
                    engine.apply(Input::ApplyModelAdvice { project }, None)?;
                }
                Ok(advice)
            })
        }),
        Request::DeletePiece(call) => reply(call, |call| housekeeping::delete(handle, call.piece)),
        Request::RestoreSnapshot(call) => {
            reply(call, |call| housekeeping::restore(handle, call, environment))
        }
        Request::GetDiskUse(call) => {
            reply(call, |call| housekeeping::disk_use(handle, call.project))
        }
        Request::Clean(call) => {
            reply(call, |call| housekeeping::clean(handle, call.paths, environment))
        }
        Request::GetAgents(call) => reply(call, |_| handle.ask(|engine| Ok(engine.live_agents()))),
        Request::Patrol(call) => reply(call, |_| health::patrol_now(handle)),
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

pub fn view(handle: &Handle, piece: PieceId) -> Result<PieceView, Refusal> {
    handle.ask(move |engine| engine.piece_view(piece))
}

/// A draft shows who would pay if this client started it.
fn view_for(
    handle: &Handle,
    piece: PieceId,
    environment: &Environment,
) -> Result<PieceView, Refusal> {
    let (mut view, flow) = handle.ask(move |engine| {
        let settings = engine.world.settings_in_force(engine.world.piece(piece)?);
        Ok((engine.piece_view(piece)?, settings.flow()))
    })?;
    if view.started_at.is_none() {
        let agent = view.tasks.iter().find_map(|task| task.agent);
        view.billing = agent
            .and_then(|agent| crate::jobs::account(agent, &flow, environment))
            .map(|account| account.label);
    }
    Ok(view)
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
