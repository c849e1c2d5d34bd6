//! Keeps a piece's environment across a restart of the engine. The next engine may be started by
//! any client, with other variables.
//!
//! Secrets are not stored. After a crash the watchdog has them. After a reboot or a stop, a secret
//! is restored only where the same value turns up: in the new engine's environment, in the login
//! shell's, or in that of a later client in the piece's project.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use reprise_core::secrets::is_secret;
use reprise_core::{
    Changes, Environment, Event, Input, Observation, Piece, PieceCommand, PieceRecord, ProjectId,
    reach,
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
        state.restored_environments.remove(id);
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
    let login_shell = std::cell::LazyCell::new(|| {
        reprise_host::environment::with_login_shell(state.own_environment.clone())
    });
    let is_unknown = |piece: &&Piece| {
        let id = &piece.record().id;
        !piece.is_over()
            && !state.environments.contains_key(id)
            && !state.restored_environments.contains_key(id)
    };
    for piece in Vec::from_iter(state.world.pieces().filter(is_unknown)) {
        let record = piece.record();
        let Some(mut stored) = StoredEnvironment::read(&state.folder, record) else { continue };
        // Session variables are taken from this engine, because the sockets of the desktop and of
        // the key agents change with each login.
        let session =
            state.own_environment.0.iter().filter(|(name, _)| reach::is_session_variable(name));
        session.for_each(|(name, value)| stored.plain.set(name, value));
        stored.take_secrets(record, &state.own_environment);
        if (!piece.is_at_rest() || piece.followed().is_some()) && stored.lacking().next().is_some()
        {
            stored.take_secrets(record, &login_shell);
            let is_allowed = |name: &&String| piece.flow().allow.contains(&format!("${name}"));
            remarks
                .extend(stored.lacking().filter(is_allowed).map(|name| (record.id, name.clone())));
        }
        crate::concealing::learn_from(&stored.plain);
        state.restored_environments.insert(record.id, stored.plain);
    }
    let remark = |(piece, name)| Input::Observe {
        piece,
        observation: Observation::Remark(Event::VariableMissing { name }),
    };
    remarks.into_iter().map(remark).collect()
}

/// Gives the project's pieces the secrets that they lost and this client has. Returns the inputs that
/// check again on each hold that their loss may have caused.
pub fn complete_from(state: &mut State, project: ProjectId, client: &Environment) -> Vec<Input> {
    let mut probes = Vec::new();
    for piece in state
        .world
        .pieces_of(project)
        .filter(|it| !state.environments.contains_key(&it.record().id))
    {
        let (record, holds) = (piece.record(), piece.holds(state.world.holds()));
        let Some(restored) = state.restored_environments.get_mut(&record.id) else { continue };
        let Some(stored) = StoredEnvironment::read(&state.folder, record) else { continue };
        let mut stored = StoredEnvironment { plain: restored.clone(), ..stored };
        stored.take_secrets(record, client);
        if stored.plain != *restored {
            *restored = stored.plain;
            state.workspace.send(Order::ClearCache(record.id));
            let is_held_for_account = holds.iter().any(|(_, hold)| hold.cause.kind.is_none());
            probes.extend(
                is_held_for_account.then_some(Input::Steer {
                    piece: record.id,
                    command: PieceCommand::CheckAgain,
                }),
            );
        }
    }
    probes
}

impl StoredEnvironment {
    fn read(folder: &DataFolder, record: &PieceRecord) -> Option<Self> {
        reprise_host::read_record(&file(folder, record)).ok()
    }

    fn take_secrets(&mut self, record: &PieceRecord, from: &Environment) {
        for (name, value) in &from.0 {
            if self.checksums.get(name) == Some(&checksum(record, value)) {
                self.plain.set(name, value);
            }
        }
    }

    fn lacking(&self) -> impl Iterator<Item = &String> {
        self.checksums.keys().filter(|name| self.plain.get(name).is_none())
    }
}

fn file(folder: &DataFolder, record: &PieceRecord) -> PathBuf {
    folder.environments().join(format!("{}.json", record.token))
}

/// The checksum is long enough to tell two values apart, but too short to confirm a guess at one.
fn checksum(record: &PieceRecord, value: &str) -> u32 {
    let hash = Sha256::digest(format!("{} {value}", record.token));
    u32::from_be_bytes([0, hash[0], hash[1], hash[2]])
}
