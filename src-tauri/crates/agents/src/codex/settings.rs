//! How a launch was started, as far as a reader of its output must know. It is stored in the
//! launch's folder, since another engine may be the reader.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::schema;

const SETTINGS: &str = "codex.json";
const SCHEMA: &str = "schema.json";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct LaunchSettings {
    /// The folder that will hold the rollout, if the launch keeps one.
    pub sessions: Option<PathBuf>,
    /// The user's folder to which the rollout is copied afterwards, if the launch has a folder of
    /// its own.
    pub users_sessions: Option<PathBuf>,
    /// How much of the rollout earlier launches wrote.
    pub earlier_bytes: u64,
    pub resumes: bool,
    pub only_reads: bool,
    pub max_turns: Option<u32>,
    /// Whether the prompt holds a wrap-up note.
    pub wraps_up: bool,
}

impl LaunchSettings {
    pub fn read(launch_folder: &Path) -> Self {
        let bytes = fs::read(launch_folder.join(SETTINGS)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn schema_file(launch_folder: &Path) -> PathBuf {
        launch_folder.join(SCHEMA)
    }

    /// Stores the settings. Codex takes a schema only as a file, so that is written too, and its
    /// path returned.
    pub fn write(&self, folder: &Path, schema: Option<Value>) -> Result<Option<PathBuf>, String> {
        let write = || -> io::Result<_> {
            fs::create_dir_all(folder)?;
            fs::write(folder.join(SETTINGS), serde_json::to_vec(self)?)?;
            let Some(schema) = schema else { return Ok(None) };
            fs::write(folder.join(SCHEMA), schema::strict(schema).to_string())?;
            Ok(Some(folder.join(SCHEMA)))
        };
        write()
            .map_err(|error| format!("Reprise could not write in {}: {error}.", folder.display()))
    }
}
