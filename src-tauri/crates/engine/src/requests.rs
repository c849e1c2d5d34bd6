//! The handler of each request. Handlers run on the request's own thread, not on the engine's loop.

use std::path::Path;

use reprise_api::Reassign;
use reprise_api::{
    Configure, EditTasks, Envelope, GetModelAdvice, GetPiece, GetReview, Handlers, MergePiece,
    OpenPullRequest, Replan, Request, SettingsView,
};
use reprise_core::{Input, Refusal};

use crate::handle::{Caller, Handle};
use crate::{
    actions, browsers, events, health, housekeeping, import, landed_work, morning, notices,
    projects, review, service, starting, transcripts, views,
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
        Request::GetTranscript(_)
            | Request::GetRawEntry(_)
            | Request::SearchTranscript(_)
            | Request::GetTry(_)
            | Request::TryPiece(_)
            | Request::StopTry(_)
    );
    let reply = HANDLERS.dispatch(&Context { handle, caller }, envelope)?;
    if may_hold_secrets { crate::concealing::in_json(reply) } else { Ok(reply) }
}

const HANDLERS: Handlers<Context> = Handlers {
    GetEngine: |cx, _| cx.handle.read(|state| Ok(state.about.clone())),
    // The server carries out these two itself, after it has sent the reply.
    StopEngine: |_, _| Ok(()),
    Watch: |_, _| Ok(()),

    GetOverview: |cx, _| cx.handle.read(|state| Ok(views::overview(state))),
    OpenProject: |cx, call, env| projects::open(&cx.handle, Path::new(&call.path), env),
    FindPiece: |cx, call| {
        cx.handle.read(|state| Ok(state.world.piece_named(call.project, &call.name)?.record().id))
    },
    GetPiece: |cx, call, env| views::of_piece_for(&cx.handle, call.piece, &env),
    SaveDraft: |cx, call, env| {
        let draft = starting::save_draft(&cx.handle, call.project, call.spec, call.replace)?;
        views::of_piece_for(&cx.handle, draft, &env)
    },
    RunPiece: |cx, call, env| views::of_piece(&cx.handle, starting::run(&cx.handle, call, env)?),
    StartSample: |cx, _, env| views::of_piece(&cx.handle, starting::sample(&cx.handle, env)?),
    GetSpec: |cx, call| cx.handle.read(|state| Ok(state.world.piece(call.piece)?.spec())),
    ExportPiece: |cx, call| {
        let spec = cx.handle.read(|state| Ok(state.world.piece(call.piece)?.exported()))?;
        Ok(reprise_plans::export(&spec))
    },
    DeletePiece: |cx, call| housekeeping::delete(&cx.handle, call),
    GetPurge: |cx, call| housekeeping::describe_purge(&cx.handle, call.piece),
    GetEvents: |cx, call| events::page(&cx.handle, call),
    GetTimeline: |cx, call| events::timeline(&cx.handle, call.piece),

    ActOnPiece: |cx, call, env| actions::on_piece(&cx.handle, call, env),
    ActOnTask: |cx, call, env| actions::on_task(&cx.handle, call, env),
    QueuePiece: |cx, call, env| actions::queue(&cx.handle, call, env),
    Reassign: |cx, Reassign { piece, agent, model, all_failed }, env| {
        cx.handle.apply_from(&env, piece, Input::Reassign { piece, agent, model, all_failed })?;
        views::of_piece(&cx.handle, piece)
    },
    GetDependents: |cx, call| {
        cx.handle.read(|state| {
            let piece = state.world.piece(call.piece)?;
            let dependents = piece.dependents_to_skip(piece.find(&call.task)?);
            Ok(dependents.into_iter().map(|at| piece.task(at).spec.id.clone()).collect())
        })
    },
    EditTasks: |cx, EditTasks { piece, edit }, env| {
        cx.handle.apply_from(&env, piece, Input::Edit { piece, edit })?;
        views::of_piece(&cx.handle, piece)
    },
    Replan: |cx, Replan { piece, feedback }, env| {
        cx.handle.apply_from(&env, piece, Input::Replan { piece, feedback })?;
        views::of_piece(&cx.handle, piece)
    },
    Analyze: |cx, call| cx.handle.read(|state| views::analysis(state, call.piece)),

    Configure: |cx, call| configure(&cx.handle, call),
    PreviewFailure: |cx, call| {
        cx.handle
            .read(|state| state.world.preview_piece(call.piece, &call.task, &call.changes))?
            .preview(call.kind)
    },
    GetModelAdvice: |cx, GetModelAdvice { project, apply }| {
        let advice = cx.handle.read(|state| Ok(state.world.model_advice(project)))?;
        if apply {
            cx.handle.apply(Input::ApplyModelAdvice { project })?;
        }
        Ok(advice)
    },

    ReadPlanFile: |_, call| import::read_plan_file(call),
    ReadIssues: |cx, call, env| crate::forge::read_issues(&cx.handle, call, env),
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
    LocateComments: |cx, call| review::locate_comments(&cx.handle, call),
    AddFollowUp: |cx, call, env| review::add_follow_up(&cx.handle, call, env),
    SyncPiece: |cx, call, env| review::sync_piece(&cx.handle, call, env),
    MergePiece: |cx, call, env| review::merge_piece(&cx.handle, &cx.caller, call, env),
    DraftPullRequest: |cx, call, env| review::draft_pull_request(&cx.handle, call, env),
    OpenPullRequest: |cx, call, env| review::open_pull_request(&cx.handle, &cx.caller, call, env),

    CheckPullRequest: |cx, call, env| crate::forge::check_pull_request(&cx.handle, call, env),
    AnswerPullRequest: |cx, call, env| crate::forge::answer_pull_request(&cx.handle, call, env),
    TryPiece: |cx, call, env| crate::tryout::advance(&cx.handle, call.piece, env),
    GetTry: |cx, call| crate::tryout::view(&cx.handle, call.piece, call.after),
    StopTry: |cx, call| crate::tryout::stop(&cx.handle, call.piece),

    GetNeedsYou: |cx, _| cx.handle.read(morning::needs_you),
    GetWhileAway: |cx, call| morning::while_away(&cx.handle, call.reading),

    GetReadiness: |cx, call, env| morning::get_readiness(&cx.handle, call, env),
    RunTrial: |cx, call, env| {
        health::trial_of(&cx.handle.folder.binary(), &cx.handle.folder, call.agent, &env)
    },
    GetAgents: |cx, _| views::live_agents(&cx.handle),
    Patrol: |cx, _| health::patrol_now(&cx.handle),
    GetDiskUse: |cx, call| housekeeping::disk_use(&cx.handle, call.project),
    Clean: |cx, call, env| housekeeping::clean(&cx.handle, call.paths, env),
    GetSnapshots: |cx, call| housekeeping::snapshots(&cx.handle, call),
    SendTestNotice: |cx, _| notices::send_test(&cx.handle),
    SetUpService: |cx, call, env| service::set_up(&cx.handle, call, &env),
    RestoreSnapshot: |cx, call, env| housekeeping::restore(&cx.handle, call, env),

    GetBrowsers: |cx, _| browsers::list(&cx.handle.folder),
    PairBrowser: |cx, call| {
        browsers::pairing_link(&cx.handle.folder, call.printed_to.map(Into::into))
    },
    RevokeBrowser: |cx, call| browsers::revoke(&cx.handle.folder, call.id),
};

fn configure(
    handle: &Handle,
    Configure { of, changes }: Configure,
) -> Result<SettingsView, Refusal> {
    handle.apply(Input::Configure { of, changes })?;
    handle.read(|state| views::settings_view(state, of))
}
