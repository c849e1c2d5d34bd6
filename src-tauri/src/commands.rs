//! One command for each request that the window sends to the engine.

use std::path::Path;

use reprise_api::{
    ActOnPiece, ActOnTask, Configure, EventView, GetChanges, GetDependents, GetEvents, GetOverview,
    GetPiece, GetSpec, GetTranscript, OpenProject, Overview, PieceView, PreviewFailure,
    ProjectView, ReadPieceFile, SaveDraft, SettingsView, StartSample,
};
use reprise_core::spec::PieceSpec;
use reprise_core::transcript::Page;
use reprise_core::{FileChange, Preview, Refusal};
use tauri::{AppHandle, State};

use crate::desktop::resolve;
use crate::link::call;
use crate::watcher::{Connection, LatestConnection};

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
pub async fn read_piece_file(
    app: AppHandle,
    path: String,
    folder: String,
) -> Result<PieceSpec, Refusal> {
    call(app, ReadPieceFile { path: resolve(&path, Some(Path::new(&folder))) }).await
}

#[tauri::command]
#[specta::specta]
pub async fn start_sample(app: AppHandle) -> Result<PieceView, Refusal> {
    call(app, StartSample).await
}

#[tauri::command]
#[specta::specta]
pub async fn get_piece(app: AppHandle, request: GetPiece) -> Result<PieceView, Refusal> {
    call(app, request).await
}

#[tauri::command]
#[specta::specta]
pub async fn save_draft(app: AppHandle, request: SaveDraft) -> Result<PieceView, Refusal> {
    call(app, request).await
}

#[tauri::command]
#[specta::specta]
pub async fn get_spec(app: AppHandle, request: GetSpec) -> Result<PieceSpec, Refusal> {
    call(app, request).await
}

#[tauri::command]
#[specta::specta]
pub async fn act_on_piece(app: AppHandle, request: ActOnPiece) -> Result<PieceView, Refusal> {
    call(app, request).await
}

#[tauri::command]
#[specta::specta]
pub async fn act_on_task(app: AppHandle, request: ActOnTask) -> Result<PieceView, Refusal> {
    call(app, request).await
}

#[tauri::command]
#[specta::specta]
pub async fn get_dependents(
    app: AppHandle,
    request: GetDependents,
) -> Result<Vec<String>, Refusal> {
    call(app, request).await
}

#[tauri::command]
#[specta::specta]
pub async fn configure(app: AppHandle, request: Configure) -> Result<SettingsView, Refusal> {
    call(app, request).await
}

#[tauri::command]
#[specta::specta]
pub async fn preview_failure(app: AppHandle, request: PreviewFailure) -> Result<Preview, Refusal> {
    call(app, request).await
}

#[tauri::command]
#[specta::specta]
pub async fn get_transcript(app: AppHandle, request: GetTranscript) -> Result<Page, Refusal> {
    call(app, request).await
}

#[tauri::command]
#[specta::specta]
pub async fn get_changes(app: AppHandle, request: GetChanges) -> Result<Vec<FileChange>, Refusal> {
    call(app, request).await
}

#[tauri::command]
#[specta::specta]
pub async fn get_events(app: AppHandle, request: GetEvents) -> Result<Vec<EventView>, Refusal> {
    call(app, request).await
}
