//! Keeps a piece's environment across a restart of the engine. The next engine may be started by
//! any client, with other variables.
//!
//! Secrets are not stored. A secret is restored only if the new engine's environment has the same
//! value for it.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use reprise_core::secrets::is_secret;
use reprise_core::{
    Changes, Environment, Event, Input, Observation, PieceRecord, PieceState, reach,
};
use reprise_host::DataFolder;
use reprise_workspace::Order;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::state::State;

#[derive(Serialize, Deserialize)]
struct StoredEnvironment {
    plain: Environment,
    checksums: BTreeMap<String, u32>,
}

/// Gives a piece the client's environment where the core has said so, and drops those of deleted pieces.
pub fn update(state: &mut State, changes: &Changes, client: Option<&Environment>) {
    for id in &changes.deleted {
        state.environments.remove(id);
        state.workspace.send(Order::ClearCache(*id));
    }
    let Some(offered) = client else { return };
    for (&id, _) in changes.pieces.iter().filter(|(_, changed)| changed.takes_environment) {
        let is_new = state.environments.insert(id, offered.clone()).as_ref() != Some(offered);
        if is_new && let Ok(piece) = state.world.piece(id) {
            store(&state.folder, piece.record(), offered);
        }
        state.workspace.send(Order::ClearCache(id));
    }
}

fn store(folder: &DataFolder, record: &PieceRecord, environment: &Environment) {
    let (secret, plain) = environment
        .0
        .clone()
        .into_iter()
        .partition::<BTreeMap<_, _>, _>(|(name, value)| is_secret(name, value));
    let checksums =
        secret.into_iter().map(|(name, value)| (name, checksum(record, &value))).collect();
    let stored = StoredEnvironment { plain: Environment(plain), checksums };
    if let Err(error) = reprise_host::write_record(&file(folder, record), &stored) {
        tracing::warn!(%error, "a piece's variables could not be stored");
    }
}

pub fn forget(folder: &DataFolder, record: &PieceRecord) {
    let _ = fs::remove_file(file(folder, record));
}

/// Restores the stored environments. Returns a remark for each allowed variable that a working
/// piece now lacks.
pub fn restore(state: &mut State) -> Vec<Input> {
    let mut remarks = Vec::new();
    for piece in state.world.pieces().filter(|piece| piece.record().state != PieceState::Done) {
        let record = piece.record();
        let stored = fs::read(file(&state.folder, record))
            .ok()
            .and_then(|it| serde_json::from_slice(&it).ok());
        let Some(StoredEnvironment { mut plain, checksums }) = stored else { continue };
        // Session variables are taken from this engine, because the sockets of the desktop and of
        // the key agents change with each login.
        let is_current = |(name, value): &(&String, &String)| {
            reach::is_session_variable(name)
                || checksums.get(*name) == Some(&checksum(record, value))
        };
        state
            .own_environment
            .0
            .iter()
            .filter(is_current)
            .for_each(|(name, value)| plain.set(name, value));
        let is_allowed = |name: &&String| piece.flow().allow.contains(&format!("${name}"));
        let lacking =
            checksums.keys().filter(|name| plain.get(name).is_none() && !piece.is_at_rest());
        remarks.extend(lacking.filter(is_allowed).map(|name| (record.id, name.clone())));
        state.restored_environments.insert(record.id, plain);
    }
    let remark = |(piece, name)| Input::Observe {
        piece,
        observation: Observation::Remark(Event::VariableMissing { name }),
    };
    remarks.into_iter().map(remark).collect()
}

fn file(folder: &DataFolder, record: &PieceRecord) -> PathBuf {
    folder.environments().join(format!("{}.json", record.token))
}

/// The checksum is long enough to tell two values apart, but too short to confirm a guess at one.
fn checksum(record: &PieceRecord, value: &str) -> u32 {
    let hash = Sha256::digest(format!("{} {value}", record.token));
    u32::from_be_bytes([0, hash[0], hash[1], hash[2]])
}
