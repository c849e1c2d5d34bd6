//! Open in Editor and Open in Terminal. PLACEHOLDER

use reprise_core::{Code, Refusal};

#[tauri::command]
#[specta::specta]
pub async fn open_in_editor() -> Result<(), Refusal> {
    Err(Refusal::new(Code::Internal, "PLACEHOLDER"))
}

#[tauri::command]
#[specta::specta]
pub async fn open_in_terminal() -> Result<(), Refusal> {
    Err(Refusal::new(Code::Internal, "PLACEHOLDER"))
}
