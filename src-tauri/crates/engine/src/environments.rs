//! Keeps a piece's variables through a restart of the engine, which any client may cause.
//!
//! No secret is stored. One comes back only if the new engine's environment has the same value.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use reprise_core::secrets::is_secret;
use reprise_core::{Environment, Input, Observation, PieceRecord, PieceState, reach};
use reprise_host::DataFolder;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::engine::Engine;

#[derive(Serialize, Deserialize)]
struct Stored {
    plain: Environment,
    checksums: BTreeMap<String, u32>,
}

pub fn store(folder: &DataFolder, record: &PieceRecord, environment: &Environment) {
    let (secret, plain) = environment
        .0
        .clone()
        .into_iter()
        .partition::<BTreeMap<_, _>, _>(|(name, value)| is_secret(name, value));
    let checksums =
        secret.into_iter().map(|(name, value)| (name, checksum(record, &value))).collect();
    let stored = Stored { plain: Environment(plain), checksums };
    if let Err(error) = reprise_host::write_record(&file(folder, record), &stored) {
        tracing::warn!(%error, "a piece's variables could not be stored");
    }
}

pub fn forget(folder: &DataFolder, record: &PieceRecord) {
    let _ = fs::remove_file(file(folder, record));
}

impl Engine {
    pub fn restore_environments(&mut self) {
        let mut remarks = Vec::new();
        for piece in self.world.pieces().filter(|piece| piece.record().state != PieceState::Done) {
            let record = piece.record();
            let stored = fs::read(file(&self.folder, record))
                .ok()
                .and_then(|it| serde_json::from_slice(&it).ok());
            let Some(Stored { mut plain, checksums }) = stored else { continue };
            // The sockets of the desktop and of the key agents are new after a login.
            let is_current = |(name, value): &(&String, &String)| {
                reach::is_session_variable(name)
                    || checksums.get(*name) == Some(&checksum(record, value))
            };
            self.own_environment
                .0
                .iter()
                .filter(is_current)
                .for_each(|(name, value)| plain.set(name, value));
            let is_allowed = |name: &&String| piece.flow().allow.contains(&format!("${name}"));
            let lacking =
                checksums.keys().filter(|name| plain.get(name).is_none() && !piece.is_at_rest());
            remarks.extend(lacking.filter(is_allowed).map(|name| (record.id, name.clone())));
            self.restored_environments.insert(record.id, plain);
        }
        for (piece, name) in remarks {
            let text = format!(
                "The engine was restarted without this piece's `{name}`. Resume it from a shell that has it."
            );
            let observation = Observation::Remark { kind: "variable_missing", text };
            self.handle.tell(move |engine| {
                drop(engine.apply(Input::Observe { piece, observation }, None))
            });
        }
    }
}

fn file(folder: &DataFolder, record: &PieceRecord) -> PathBuf {
    folder.environments().join(format!("{}.json", record.token))
}

/// It is long enough to tell two values apart, and too short to confirm a guess at one.
fn checksum(record: &PieceRecord, value: &str) -> u32 {
    let hash = Sha256::digest(format!("{} {value}", record.token));
    u32::from_be_bytes([0, hash[0], hash[1], hash[2]])
}
