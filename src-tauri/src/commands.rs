//! The commands through which the UI reaches the engine.

use reprise_api::{EngineConnection, Health, Request};
use reprise_core::Refusal;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use specta::Type;
use specta_typescript::Unknown;
use tauri::{AppHandle, Manager, State};

use crate::engine::{client, doctor, off_the_main_thread};
use crate::watcher::{LatestConnection, Watcher};

/// Any request. The UI's `call` gets the exact types from `Signatures`.
#[derive(Deserialize, Type)]
#[serde(transparent)]
pub struct AnyRequest(#[specta(type = Unknown)] Request);

/// Any reply, passed on as the engine wrote it.
#[derive(Serialize, Type)]
#[serde(transparent)]
pub struct AnyReply(#[specta(type = Unknown)] Box<RawValue>);

#[tauri::command]
#[specta::specta]
pub async fn call(app: AppHandle, request: AnyRequest) -> Result<AnyReply, Refusal> {
    off_the_main_thread(move || client(&app)?.relay(request.0).map(AnyReply)).await
}

#[tauri::command]
#[specta::specta]
pub fn get_connection(latest: State<LatestConnection>) -> EngineConnection {
    latest.get()
}

/// Runs `reprise doctor`. This is not a request, because it must work when no engine can start.
#[tauri::command]
#[specta::specta]
pub async fn get_health(app: AppHandle, fix: bool) -> Result<Health, Refusal> {
    let health = doctor(app.clone(), fix).await;
    if fix {
        app.state::<Watcher>().try_now();
    }
    health
}
