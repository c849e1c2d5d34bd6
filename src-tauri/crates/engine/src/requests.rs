//! Answers each request, on the client's own thread.

use std::path::Path;

use reprise_api::{
    Call, Configure, EditTasks, Envelope, EventView, GetEvents, GetModelAdvice, GetPiece,
    GetReview, MergePiece, OpenPullRequest, PieceView, Replan, Request, SettingsView,
};
use reprise_core::{Environment, Input, PieceId, Refusal};

use crate::handle::{Caller, Handle};
use crate::{
    acting, health, housekeeping, import, landed_work, morning, projects, review, starting,
    timeline, transcripts, views,
};

pub fn answer(
    handle: &Handle,
    caller: &Caller,
    Envelope { request, environment }: Envelope,
) -> serde_json::Result<Vec<u8>> {
    if let Request::GetPiece(GetPiece { piece })
    | Request::GetReview(GetReview { piece, .. })
    | Request::MergePiece(MergePiece { piece, .. })
    | Request::OpenPullRequest(OpenPullRequest { piece, .. }) = &request
    {
        landed_work::check(handle, *piece);
    }
    let quotes_launch = matches!(
        request,
        Request::GetTranscript(_) | Request::GetRawEntry(_) | Request::SearchTranscript(_)
    );
    let reply = dispatch(handle, caller, request, environment)?;
    if quotes_launch { crate::concealing::in_json(reply) } else { Ok(reply) }
}

fn dispatch(
    handle: &Handle,
    caller: &Caller,
    request: Request,
    environment: Environment,
) -> serde_json::Result<Vec<u8>> {
    match request {
        Request::GetEngine(call) => reply(call, |_| handle.ask(|engine| Ok(engine.about.clone()))),
        Request::StopEngine(call) => reply(call, |_| Ok(())),
        Request::Watch(call) => reply(call, |_| Ok(())),
        Request::GetOverview(call) => reply(call, |_| handle.ask(|engine| Ok(engine.overview()))),
        Request::OpenProject(call) => {
            reply(call, |call| projects::open(handle, Path::new(&call.path), environment))
        }
        Request::FindPiece(call) => reply(call, |call| {
            handle.ask(move |engine| {
                Ok(engine.world.piece_named(call.project, &call.name)?.record().id)
            })
        }),
        Request::GetPiece(call) => reply(call, |call| view_for(handle, call.piece, &environment)),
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
                &handle.ask(move |engine| Ok(engine.world.piece(call.piece)?.exported()))?,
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
        Request::GetChanges(call) => reply(call, |call| review::changes(handle, call)),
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
        Request::Replan(call) => reply(call, |Replan { piece, feedback }| {
            let input = Input::Replan { piece, feedback };
            handle.ask(move |engine| engine.apply(input, Some(&environment)))?;
            view(handle, piece)
        }),
        Request::Analyze(call) => {
            reply(call, |call| handle.ask(move |engine| engine.analysis(call.piece)))
        }
        Request::SearchTranscript(call) => {
            reply(call, |call| transcripts::search_transcript(handle, call))
        }
        Request::GetRawEntry(call) => reply(call, |call| transcripts::get_raw_entry(handle, call)),
        Request::ExportTranscript(call) => {
            reply(call, |call| transcripts::export_transcript(handle, call))
        }
        Request::ListTranscripts(call) => {
            reply(call, |call| transcripts::list_transcripts(call, &environment))
        }
        Request::GetReview(call) => {
            reply(call, |call| review::get_review(handle, call, environment))
        }
        Request::GetPatch(call) => reply(call, |call| review::get_patch(handle, call, environment)),
        Request::AddFollowUp(call) => {
            reply(call, |call| review::add_follow_up(handle, call, environment))
        }
        Request::SyncPiece(call) => {
            reply(call, |call| review::sync_piece(handle, call, environment))
        }
        Request::MergePiece(call) => {
            reply(call, |call| review::merge_piece(handle, caller, call, environment))
        }
        Request::DraftPullRequest(call) => {
            reply(call, |call| review::draft_pull_request(handle, call, environment))
        }
        Request::OpenPullRequest(call) => {
            reply(call, |call| review::open_pull_request(handle, caller, call, environment))
        }
        Request::ReadPlanFile(call) => reply(call, import::read_plan_file),
        Request::ReadSpecFile(call) => {
            reply(call, |call| reprise_plans::read_spec_file(call.path.as_ref()))
        }
        Request::CheckSpec(call) => reply(call, |call| Ok(import::check_spec(call))),
        Request::GetNeedsYou(call) => reply(call, |_| handle.ask(|engine| engine.needs_you())),
        Request::GetWhileAway(call) => {
            reply(call, |call| handle.ask(move |engine| engine.while_away(call.reading)))
        }
        Request::GetReadiness(call) => {
            reply(call, |call| morning::get_readiness(handle, call, environment))
        }
        Request::GetTimeline(call) => reply(call, |call| timeline::of(handle, call.piece)),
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
    let (mut view, draft) = handle.ask(move |engine| {
        let (view, found) = (engine.piece_view(piece)?, engine.world.piece(piece)?);
        let flow = view.started_at.is_none().then(|| engine.world.flow_in_force(found));
        Ok((view, flow.map(|flow| (found.agents(&flow), flow))))
    })?;
    if let Some((agents, flow)) = draft {
        let account = |agent| crate::jobs::account(agent, &flow, environment);
        view.billing = views::payers(agents.into_iter().filter_map(account).map(|it| it.label));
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
