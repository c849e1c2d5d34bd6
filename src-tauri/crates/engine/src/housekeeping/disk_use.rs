//! Measures all that Reprise holds, for one project or for all.

use std::fs;
use std::path::{Path, PathBuf};

use reprise_api::{DiskUse, WorktreeUse};
use reprise_core::{ProjectId, Refusal};
use reprise_git::Repo;
use reprise_host::DiskSpace;

use super::inventory::{Folder, Inventory, Owner};
use crate::handle::Handle;

pub fn disk_use(handle: &Handle, project: Option<ProjectId>) -> Result<DiskUse, Refusal> {
    let is_asked = |id: ProjectId| project.is_none_or(|asked| asked == id);
    let (environment, repos, tokens) = handle.read(|state| {
        let repos =
            state.world.projects().filter(|it| is_asked(it.id)).map(|it| PathBuf::from(&it.path));
        let records = state.world.pieces().map(|piece| piece.record());
        let tokens = records.map(|record| (record.token.clone(), is_asked(record.project)));
        Ok((state.own_environment.clone(), Vec::from_iter(repos), Vec::from_iter(tokens)))
    })?;
    let (data, Inventory { folders }) = (&handle.folder, Inventory::take(handle, &environment)?);
    // A folder of a deleted piece belongs to no project, so it counts for each.
    let of_pieces = |root: PathBuf| {
        let is_others =
            |name: &str| tokens.iter().any(|(token, is_asked)| token == name && !is_asked);
        let own = fs::read_dir(root)
            .into_iter()
            .flatten()
            .flatten()
            .filter(|it| !is_others(&it.file_name().to_string_lossy()));
        own.map(|entry| size_in_bytes(&entry.path())).sum::<u64>()
    };
    let caches = project.map_or(data.caches(), |id| data.caches().join(id.0.to_string()));
    let other = [
        data.spares(),
        data.logs(),
        data.root().join("backups"),
        data.root().join("programs"),
        data.samples(),
    ]
    .map(|it| size_in_bytes(&it));
    let shown =
        folders.into_iter().filter(|it| it.project.as_ref().is_none_or(|(id, _)| is_asked(*id)));
    Ok(DiskUse {
        worktrees: shown.map(view).collect(),
        transcript_bytes: of_pieces(data.launches()),
        cache_bytes: size_in_bytes(&caches) + of_pieces(data.sandboxes()),
        snapshot_bytes: repos
            .iter()
            .filter_map(|root| Repo::at(root, environment.clone()).snapshot_bytes().ok())
            .sum(),
        large_file_bytes: of_pieces(data.large_files()),
        other_bytes: other.iter().sum::<u64>()
            + data.database().metadata().map_or(0, |it| it.len()),
        free_bytes: DiskSpace::at(data.root()).map_or(0, |room| room.free_bytes),
    })
}

fn view(folder: Folder) -> WorktreeUse {
    let (task, note) = match folder.owner {
        Owner::Task { id, state, .. } => (Some(id), state),
        Owner::Gate => (None, "the gate's checkout"),
        Owner::Tryout => (None, "where the result is tried"),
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
