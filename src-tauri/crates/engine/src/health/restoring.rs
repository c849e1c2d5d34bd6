//! Replaces a damaged database with a backup, and brings that up to date from git and the launch
//! folders.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use reprise_api::Finding;
use reprise_core::transcript::Level;
use reprise_core::{Environment, Input, JobId, Observation, Piece, PieceId, Refusal, Task, World};
use reprise_git::Repo;
use reprise_host::DataFolder;
use reprise_store::Restoration;

use super::finding::{Problem, Subject};
use super::offline::OfflineWorld;
use super::{entries, job_of, processes};
use crate::places::Places;

/// A piece's token is this many random digits, and then its id.
const RANDOM_DIGITS: usize = 6;

pub fn restore(
    folder: &DataFolder,
    environment: &Environment,
    cause: &str,
) -> Result<Finding, Refusal> {
    let mut restoration = Restoration::begin(&folder.database())?;
    restoration.reserve_ids_up_to(last_piece_on_disk(folder))?;
    // The backup's jobs are not resumed, so every live launch would be unknown and is stopped.
    let live = processes::live_launches(folder);
    let stopped = live.len() - processes::stop_all(live).len();

    let world = restoration.store.load()?;
    let inputs: Vec<_> =
        world.pieces().filter_map(|piece| catch_up(&world, piece, folder, environment)).collect();
    let mut offline =
        OfflineWorld { folder, environment, store: Some(&mut restoration.store), world };
    inputs.into_iter().try_for_each(|input| offline.apply(input))?;

    let mut outcome = match &restoration.backup {
        Some(backup) => {
            format!("The backup {} was restored, and caught up with git.", backup.display())
        }
        None => {
            "There was no sound backup, so Reprise starts empty. Branches and worktrees are kept."
                .to_owned()
        }
    };
    if stopped > 0 {
        outcome
            .push_str(&format!(" Launches that were stopped, so that none is doubled: {stopped}."));
    }
    let aside = restoration.finish()?;
    let text = format!(
        "The database was damaged: {cause}. It is set aside in {}. {outcome}",
        aside.display()
    );
    Ok(Finding { fixed: true, ..Problem::new("database_damaged", Level::Warning, text).finding })
}

fn last_piece_on_disk(folder: &DataFolder) -> PieceId {
    let id = |path: std::path::PathBuf| {
        u32::from_str_radix(path.file_name()?.to_str()?.get(RANDOM_DIGITS..)?, 16).ok()
    };
    let roots = folder.worktree_roots();
    let folders = entries(&folder.launches()).chain(roots.iter().flat_map(|root| entries(root)));
    PieceId(folders.filter_map(id).max().unwrap_or_default())
}

fn catch_up(
    world: &World,
    piece: &Piece,
    folder: &DataFolder,
    environment: &Environment,
) -> Option<Input> {
    let (record, places) = (piece.record(), Places::of(piece, folder));
    if record.start.is_none() {
        // A draft that has folders was started after the backup. Saving it again gives it new
        // folders, so that it does not reuse those.
        return (places.launches().exists() || places.worktrees().exists()).then(|| {
            Input::SaveDraft {
                project: record.project,
                spec: piece.spec(),
                branch: record.branch.clone(),
                replace: Some(record.id),
            }
        });
    }
    let repo = Repo::at(Path::new(&Subject::of(world, piece).repo), environment.clone());
    let branches = format!("refs/heads/{}", places.task_branch_prefix());
    let refs =
        repo.commits_by_ref(&[&places.landed_prefix(), &places.snapshot_prefix(), &branches]);
    let refs = refs.unwrap_or_default();

    let (mut landed, mut begun) = (BTreeMap::new(), BTreeSet::new());
    for task in piece.tasks() {
        let id = task.spec.id.clone();
        let has_traces = places.worktree(task).exists()
            || refs.contains_key(&format!("refs/heads/{}", places.task_branch(task)));
        // After Run Again, the ref is still that of the earlier landing.
        let commit =
            refs.get(&places.landed(task)).filter(|commit| !has_landed_before(task, commit));
        landed.extend(commit.map(|commit| (id.clone(), commit.clone())));
        if has_traces {
            begun.insert(id);
        }
    }
    let snapshots = refs.keys().filter(|name| name.starts_with(&places.snapshot_prefix()));
    let of_snapshots = snapshots.filter_map(|name| job_of(Path::new(name)));
    let of_launches = entries(places.launches()).filter_map(|launch| job_of(&launch));
    let last_job = of_snapshots.chain(of_launches).max().unwrap_or(JobId(0));
    Some(Input::Observe {
        piece: record.id,
        observation: Observation::Restored { last_job, landed, begun },
    })
}

fn has_landed_before(task: &Task, commit: &str) -> bool {
    task.attempts.iter().any(|attempt| attempt.landed.as_deref() == Some(commit))
}
