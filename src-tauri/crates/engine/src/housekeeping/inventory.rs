//! Lists the worktrees in the data folder, with their owners.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use reprise_core::{Environment, PieceId, ProjectId, Refusal};
use reprise_git::{Repo, SET_ASIDE_PREFIX};
use reprise_host::{DataFolder, Launch, Liveness};
use reprise_workspace::Tryout;

use crate::handle::Handle;
use crate::places::{GATE_CHECKOUT, Places};
use crate::state::State;

pub struct Inventory {
    pub folders: Vec<Folder>,
}

pub struct Folder {
    pub path: PathBuf,
    pub owner: Owner,
    /// `None` if it belongs to no repository that Reprise knows.
    pub project: Option<(ProjectId, Repo)>,
    /// The name of its piece.
    pub piece: Option<String>,
    pub in_use: bool,
}

pub enum Owner {
    Task {
        piece: PieceId,
        id: String,
        state: &'static str,
    },
    Gate,
    /// A person tries the result there.
    Tryout,
    /// Files that were set aside because no snapshot could hold them.
    SetAside,
    Orphan,
}

impl Inventory {
    pub fn take(handle: &Handle, environment: &Environment) -> Result<Self, Refusal> {
        // The disk is read before the world, so that a worktree that is made in between is never
        // taken for an orphan.
        let data = &handle.folder;
        let mut paths: Vec<_> = data
            .worktree_roots()
            .iter()
            .flat_map(|root| folders_in(root))
            .flat_map(|f| folders_in(&f))
            .collect();
        paths.sort();
        let (mut known, projects, tryouts) = handle.read(|state| {
            let open = |path: &str| Repo::at(Path::new(path), environment.clone());
            let projects: Vec<_> = state.world.projects().map(|p| (p.id, open(&p.path))).collect();
            let tryouts = Vec::from_iter(
                state.world.pieces().map(|piece| Tryout::of(&Places::of(piece, data))),
            );
            Ok((known_folders(state, &projects), projects, tryouts))
        })?;
        let folder = |path: PathBuf| {
            let found =
                known.remove(&path).unwrap_or_else(|| unknown_folder(path, data, &projects));
            let is_tried =
                tryouts.iter().any(|it| it.folder == found.path && it.running().is_some());
            Folder { in_use: found.in_use || is_tried, ..found }
        };
        Ok(Self { folders: paths.into_iter().map(folder).collect() })
    }
}

fn known_folders(state: &State, projects: &[(ProjectId, Repo)]) -> HashMap<PathBuf, Folder> {
    let mut known = HashMap::new();
    for piece in state.world.pieces() {
        let (record, places) = (piece.record(), Places::of(piece, &state.folder));
        let mut add = |path: PathBuf, owner, in_use| {
            let project = projects.iter().find(|(id, _)| *id == record.project).cloned();
            let piece = Some(record.name.clone());
            known.insert(path.clone(), Folder { path, owner, project, piece, in_use });
        };
        add(places.gate_checkout(), Owner::Gate, !record.gating.is_idle());
        add(places.try_checkout(), Owner::Tryout, false);
        for at in piece.keys().chain(piece.verdict_key()) {
            let task = piece.task(at);
            let note = match task.is_verdict() {
                true => "what the verdict was given on",
                false => piece.task_state(at, state.world.holds()).name(),
            };
            let owner = Owner::Task { piece: record.id, id: task.spec.id.clone(), state: note };
            add(places.worktree(task), owner, !piece.is_cleanable(at));
        }
    }
    known
}

fn unknown_folder(path: PathBuf, data: &DataFolder, projects: &[(ProjectId, Repo)]) -> Folder {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let token = path.parent().and_then(Path::file_name).unwrap_or_default();
    let owner = match &*name {
        GATE_CHECKOUT => Owner::Gate,
        name if name.starts_with(SET_ASIDE_PREFIX) => Owner::SetAside,
        _ => Owner::Orphan,
    };
    // A database from a backup may not know a piece whose agents still run.
    let is_alive = |launch| matches!(Launch::at(launch).liveness(), Liveness::Alive { .. });
    Folder {
        owner,
        project: projects.iter().find(|(_, repo)| repo.owns(&path)).cloned(),
        piece: None,
        in_use: folders_in(&data.launches().join(token)).any(is_alive),
        path,
    }
}

/// Lists the subfolders, without symbolic links.
fn folders_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|e| e.path())
}
