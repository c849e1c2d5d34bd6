//! Lists the worktrees in the data folder, with their owners and sizes.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use reprise_api::{DiskUse, WorktreeUse};
use reprise_core::{Environment, PieceId, ProjectId, Refusal};
use reprise_git::{Repo, SET_ASIDE_PREFIX};
use reprise_host::{DataFolder, DiskSpace, Launch, Liveness};

use crate::handle::Handle;
use crate::places::{GATE_CHECKOUT, Places};
use crate::state::State;

pub struct Inventory {
    pub folders: Vec<Folder>,
    launches: Vec<(ProjectId, PathBuf)>,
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
        let (mut known, projects, launches) = handle.read(|state| {
            let open = |path: &str| Repo::at(Path::new(path), environment.clone());
            let projects: Vec<_> = state.world.projects().map(|p| (p.id, open(&p.path))).collect();
            let launches = state.world.pieces().map(|piece| {
                (piece.record().project, Places::of(piece, &state.folder).launches().to_owned())
            });
            Ok((known_folders(state, &projects), projects, launches.collect()))
        })?;
        let folder = |path: PathBuf| {
            known.remove(&path).unwrap_or_else(|| unknown_folder(path, data, &projects))
        };
        Ok(Self { folders: paths.into_iter().map(folder).collect(), launches })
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

pub fn disk_use(handle: &Handle, project: Option<ProjectId>) -> Result<DiskUse, Refusal> {
    // No git command runs, so an empty environment is enough.
    let Inventory { folders, launches } = Inventory::take(handle, &Environment::default())?;
    let is_asked_for = |folder: &Folder| {
        project.zip(folder.project.as_ref()).is_none_or(|(asked, (own, _))| asked == *own)
    };
    let transcript_bytes = match project {
        None => size_in_bytes(&handle.folder.launches()),
        Some(id) => {
            launches.iter().filter(|(own, _)| *own == id).map(|(_, f)| size_in_bytes(f)).sum()
        }
    };
    Ok(DiskUse {
        worktrees: folders.into_iter().filter(is_asked_for).map(view).collect(),
        transcript_bytes,
        free_bytes: DiskSpace::at(handle.folder.root()).map_or(0, |room| room.free_bytes),
    })
}

fn view(folder: Folder) -> WorktreeUse {
    let (task, note) = match folder.owner {
        Owner::Task { id, state, .. } => (Some(id), state),
        Owner::Gate => (None, "the gate's checkout"),
        Owner::SetAside => (None, "set aside, and in no snapshot"),
        Owner::Orphan if folder.project.is_none() => (None, "of no known repository"),
        Owner::Orphan => (None, "left by a reset piece or a removed task"),
    };
    WorktreeUse {
        path: folder.path.display().to_string(),
        piece: folder.piece,
        task,
        bytes: size_in_bytes(&folder.path),
        note: note.to_owned(),
        removable: !folder.in_use,
    }
}

/// Lists the subfolders, without symbolic links.
fn folders_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|e| e.path())
}

/// Returns the size of the files under `root`, without following symbolic links.
fn size_in_bytes(root: &Path) -> u64 {
    let (mut bytes, mut unvisited) = (0, vec![root.to_owned()]);
    while let Some(folder) = unvisited.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            match entry.metadata() {
                Ok(found) if found.is_dir() => unvisited.push(entry.path()),
                found => bytes += found.map_or(0, |found| found.len()),
            }
        }
    }
    bytes
}
