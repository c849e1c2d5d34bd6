//! The handler of each request. Handlers run on the request's own thread, not on the engine's loop.

use std::path::Path;

use reprise_api::{
    Configure, EditTasks, Envelope, EventView, GetEvents, GetModelAdvice, GetPiece, GetReview,
    Handlers, MergePiece, OpenPullRequest, PieceView, Replan, Request, SettingsView,
};
use reprise_core::{Environment, Input, PieceId, Refusal};

use crate::handle::{Caller, Handle};
use crate::{
    acting, health, housekeeping, import, landed_work, morning, projects, review, starting,
    timeline, transcripts, views,
};

/// What every handler gets besides its request.
struct Context {
    handle: Handle,
    caller: Caller,
}

/// Runs the request's handler, and returns the JSON of its result.
pub fn answer(handle: Handle, caller: Caller, envelope: Envelope) -> serde_json::Result<Vec<u8>> {
    if let Request::GetPiece(GetPiece { piece })
    | Request::GetReview(GetReview { piece, .. })
    | Request::MergePiece(MergePiece { piece, .. })
    | Request::OpenPullRequest(OpenPullRequest { piece, .. }) = &envelope.request
    {
        landed_work::check(&handle, *piece);
    }
    // These replies quote a launch's own files, in which no secret has been concealed yet.
    let may_hold_secrets = matches!(
        envelope.request,
        Request::GetTranscript(_) | Request::GetRawEntry(_) | Request::SearchTranscript(_)
    );
    let reply = HANDLERS.dispatch(&Context { handle, caller }, envelope)?;
    if may_hold_secrets { crate::concealing::in_json(reply) } else { Ok(reply) }
}

const HANDLERS: Handlers<Context> = Handlers {
    GetEngine: |cx, _| cx.handle.ask(|engine| Ok(engine.about.clone())),
    // The server carries out these two itself, after it has sent the reply.
    StopEngine: |_, _| Ok(()),
    Watch: |_, _| Ok(()),

    GetOverview: |cx, _| cx.handle.ask(|engine| Ok(engine.overview())),
    OpenProject: |cx, call, env| projects::open(&cx.handle, Path::new(&call.path), env),
    FindPiece: |cx, call| {
        cx.handle
            .ask(move |engine| Ok(engine.world.piece_named(call.project, &call.name)?.record().id))
    },
    GetPiece: |cx, call, env| view_for(&cx.handle, call.piece, &env),
    SaveDraft: |cx, call, env| {
        let draft = starting::save_draft(&cx.handle, call.project, call.spec, call.replace)?;
        view_for(&cx.handle, draft, &env)
    },
    RunPiece: |cx, call, env| {
        view(&cx.handle, starting::run(&cx.handle, call.project, call.spec, env)?)
    },
    StartSample: |cx, _, env| view(&cx.handle, starting::sample(&cx.handle, env)?),
    GetSpec: |cx, call| cx.handle.ask(move |engine| Ok(engine.world.piece(call.piece)?.spec())),
    ExportPiece: |cx, call| {
        let spec = cx.handle.ask(move |engine| Ok(engine.world.piece(call.piece)?.exported()))?;
        Ok(reprise_plans::export(&spec))
    },
    DeletePiece: |cx, call| housekeeping::delete(&cx.handle, call.piece),
    GetEvents: |cx, call| events(&cx.handle, call),
    GetTimeline: |cx, call| timeline::of(&cx.handle, call.piece),

    ActOnPiece: |cx, call, env| acting::on_piece(&cx.handle, call, env),
    ActOnTask: |cx, call, env| acting::on_task(&cx.handle, call, env),
    GetDependents: |cx, call| {
        cx.handle.ask(move |engine| {
            let piece = engine.world.piece(call.piece)?;
            let dependents = piece.dependents_to_skip(piece.find(&call.task)?);
            Ok(dependents.into_iter().map(|at| piece.tasks()[at].spec.id.clone()).collect())
        })
    },
    EditTasks: |cx, EditTasks { piece, edit }, env| {
        cx.handle.ask(move |engine| engine.apply(Input::Edit { piece, edit }, Some(&env)))?;
        view(&cx.handle, piece)
    },
    Replan: |cx, Replan { piece, feedback }, env| {
        cx.handle.ask(move |engine| engine.apply(Input::Replan { piece, feedback }, Some(&env)))?;
        view(&cx.handle, piece)
    },
    Analyze: |cx, call| cx.handle.ask(move |engine| engine.analysis(call.piece)),

    Configure: |cx, call| configure(&cx.handle, call),
    PreviewFailure: |cx, call| {
        cx.handle
            .ask(move |engine| engine.world.rehearsal(call.piece, &call.task, &call.changes))?
            .preview(call.kind)
    },
    GetModelAdvice: |cx, GetModelAdvice { project, apply }| {
        cx.handle.ask(move |engine| {
            let advice = engine.world.model_advice(project);
            if apply {
                engine.apply(Input::ApplyModelAdvice { project }, None)?;
            }
            Ok(advice)
        })
    },

    ReadPlanFile: |_, call| import::read_plan_file(call),
    ReadSpecFile: |_, call| reprise_plans::read_spec_file(call.path.as_ref()),
    CheckSpec: |_, call| Ok(import::check_spec(call)),

    // The first four need the environment only for its secrets, which the server has learned.
    GetTranscript: |cx, call, _| transcripts::page(&cx.handle, call),
    SearchTranscript: |cx, call, _| transcripts::search_transcript(&cx.handle, call),
    GetRawEntry: |cx, call, _| transcripts::get_raw_entry(&cx.handle, call),
    ExportTranscript: |cx, call, _| transcripts::export_transcript(&cx.handle, call),
    ListTranscripts: |_, call, env| transcripts::list_transcripts(call, &env),

    GetChanges: |cx, call| review::changes(&cx.handle, call),
    GetReview: |cx, call, env| review::get_review(&cx.handle, call, env),
    GetPatch: |cx, call, env| review::get_patch(&cx.handle, call, env),
    AddFollowUp: |cx, call, env| review::add_follow_up(&cx.handle, call, env),
    SyncPiece: |cx, call, env| review::sync_piece(&cx.handle, call, env),
    MergePiece: |cx, call, env| review::merge_piece(&cx.handle, &cx.caller, call, env),
    DraftPullRequest: |cx, call, env| review::draft_pull_request(&cx.handle, call, env),
    OpenPullRequest: |cx, call, env| review::open_pull_request(&cx.handle, &cx.caller, call, env),

    GetNeedsYou: |cx, _| cx.handle.ask(|engine| engine.needs_you()),
    GetWhileAway: |cx, call| cx.handle.ask(move |engine| engine.while_away(call.reading)),

    GetReadiness: |cx, call, env| morning::get_readiness(&cx.handle, call, env),
    GetAgents: |cx, _| cx.handle.ask(|engine| Ok(engine.live_agents())),
    Patrol: |cx, _| health::patrol_now(&cx.handle),
    GetDiskUse: |cx, call| housekeeping::disk_use(&cx.handle, call.project),
    Clean: |cx, call, env| housekeeping::clean(&cx.handle, call.paths, env),
    RestoreSnapshot: |cx, call, env| housekeeping::restore(&cx.handle, call, env),
};

pub fn view(handle: &Handle, piece: PieceId) -> Result<PieceView, Refusal> {
    handle.ask(move |engine| engine.piece_view(piece))
}

/// Returns the piece's view. For a draft, it adds who would pay if this client started it.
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
