//! One command for each request that the window sends to the engine.

use reprise_api::*;
use reprise_core::spec::{PieceSpec, SpecFile};
use reprise_core::transcript::Page;
use reprise_core::{FileChange, ModelAdvice, Preview, Refusal};
use tauri::{AppHandle, Manager, State};

use crate::link::{call, doctor};
use crate::paths::resolve;
use crate::watcher::{Connection, LatestConnection, Watcher};

#[tauri::command]
#[specta::specta]
pub fn get_connection(latest: State<LatestConnection>) -> Connection {
    latest.get()
}

#[tauri::command]
#[specta::specta]
pub async fn get_overview(app: AppHandle) -> Result<Overview, Refusal> {
    call(app, GetOverview).await
}

#[tauri::command]
#[specta::specta]
pub async fn open_project(app: AppHandle, path: String) -> Result<ProjectView, Refusal> {
    call(app, OpenProject { path: resolve(&path, None) }).await
}

#[tauri::command]
#[specta::specta]
pub async fn start_sample(app: AppHandle) -> Result<PieceView, Refusal> {
    call(app, StartSample).await
}

/// Gives the folder's absolute path.
#[tauri::command]
#[specta::specta]
pub async fn restore_snapshot(app: AppHandle, request: RestoreSnapshot) -> Result<String, Refusal> {
    let folder = resolve(&request.folder, None);
    call(app, RestoreSnapshot { folder: folder.clone(), ..request }).await.map(|()| folder)
}

#[tauri::command]
#[specta::specta]
pub async fn get_agents(app: AppHandle) -> Result<Vec<LiveAgent>, Refusal> {
    call(app, GetAgents).await
}

#[tauri::command]
#[specta::specta]
pub async fn get_health(app: AppHandle, fix: bool) -> Result<Health, Refusal> {
    let health = doctor(app.clone(), fix).await;
    if fix {
        app.state::<Watcher>().try_now();
    }
    health
}

/// Commands that pass their request on as it is.
macro_rules! forwarded {
    ($($name:ident: $request:ty => $reply:ty,)*) => {$(
        #[tauri::command]
        #[specta::specta]
        pub async fn $name(app: AppHandle, request: $request) -> Result<$reply, Refusal> {
            call(app, request).await
        }
    )*};
}

forwarded! {
    get_piece: GetPiece => PieceView,
    save_draft: SaveDraft => PieceView,
    get_spec: GetSpec => PieceSpec,
    act_on_piece: ActOnPiece => PieceView,
    act_on_task: ActOnTask => PieceView,
    get_dependents: GetDependents => Vec<String>,
    configure: Configure => SettingsView,
    preview_failure: PreviewFailure => Preview,
    get_transcript: GetTranscript => Page,
    get_changes: GetChanges => Vec<FileChange>,
    get_events: GetEvents => Vec<EventView>,
    edit_tasks: EditTasks => PieceView,
    delete_piece: DeletePiece => (),
    get_model_advice: GetModelAdvice => Vec<ModelAdvice>,
    get_disk_use: GetDiskUse => DiskUse,
    clean: Clean => Vec<Cleaned>,
    replan: Replan => PieceView,
    analyze: Analyze => Analysis,
    export_piece: ExportPiece => String,
    search_transcript: SearchTranscript => Matches,
    get_raw_entry: GetRawEntry => RawEntry,
    export_transcript: ExportTranscript => Exported,
    list_transcripts: ListTranscripts => SavedTranscripts,
    get_review: GetReview => ReviewView,
    get_patch: GetPatch => Patch,
    add_follow_up: AddFollowUp => PieceView,
    sync_piece: SyncPiece => Synced,
    merge_piece: MergePiece => Merged,
    draft_pull_request: DraftPullRequest => PullRequestDraft,
    open_pull_request: OpenPullRequest => Sent,
    read_plan_file: ReadPlanFile => PlanPreview,
    read_spec_file: ReadSpecFile => SpecFile,
    check_spec: CheckSpec => SpecCheck,
    get_needs_you: GetNeedsYou => NeedsYou,
    get_while_away: GetWhileAway => WhileAway,
    get_readiness: GetReadiness => ProjectReadiness,
    get_timeline: GetTimeline => Timeline,
}
