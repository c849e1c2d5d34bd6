//! Finds worktrees that are missing, stale or foreign. This module never removes one.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use reprise_api::Remedy;
use reprise_core::transcript::Level;
use reprise_core::{Action, PieceState, TaskStatus, Work};
use reprise_host::DataFolder;

use super::entries;
use super::finding::{Seen, quote_path};
use super::sketch::{PieceSketch, Sketch, TaskSketch};

pub fn list(folder: &DataFolder) -> Vec<PathBuf> {
    folder
        .worktree_roots()
        .iter()
        .flat_map(|root| entries(root))
        .flat_map(|piece| entries(&piece))
        .collect()
}

/// Reports the `paths` that belong to no task and still exist.
pub fn unclaimed(folder: &DataFolder, paths: Vec<PathBuf>, sketch: &Sketch) -> Vec<Seen> {
    let of_tasks = sketch.0.iter().flat_map(|piece| &piece.tasks).map(|task| task.path.clone());
    let checking = sketch.0.iter().filter(|piece| piece.record.gating.has_checkout);
    let claimed: HashSet<_> =
        of_tasks.chain(checking.map(|piece| piece.places.gate_checkout())).collect();
    let judge = |path: PathBuf| {
        let seen = if reprise_git::is_linked_worktree(&path) {
            let text = format!("The worktree at {} belongs to no task.", path.display());
            Seen::new("worktree_stale", Level::Warning, text).resolved_by(
                format!("reprise clean --path {}", quote_path(&path)),
                Some(Remedy::Clean),
            )
        } else if path.file_name()?.to_string_lossy().starts_with(reprise_git::SET_ASIDE_PREFIX) {
            let text = format!("{} holds what no snapshot could. Look it over.", path.display());
            Seen::new("folder_kept", Level::Info, text).resolved_by(set_aside(folder, &path), None)
        } else {
            let text = format!("{} is among the worktrees, and is none.", path.display());
            Seen::new("worktree_foreign", Level::Warning, text)
                .resolved_by(set_aside(folder, &path), None)
        };
        path.is_dir().then_some(seen)
    };
    paths.into_iter().filter(|path| !claimed.contains(path)).filter_map(judge).collect()
}

pub fn check(folder: &DataFolder, piece: &PieceSketch) -> Vec<Seen> {
    let with_worktree = piece.tasks.iter().filter(|task| task.progress.has_worktree);
    with_worktree.filter_map(|task| check_task(folder, piece, task)).collect()
}

fn check_task(folder: &DataFolder, piece: &PieceSketch, task: &TaskSketch) -> Option<Seen> {
    let (subject, path, phase) = (&piece.subject, task.path.display(), &task.progress.status);
    // A job other than a launch may be making or removing the worktree, so its task is skipped.
    let is_running = match &task.progress.job {
        Some(job) if matches!(job.work, Work::Launch(_)) => true,
        None if !matches!(phase, TaskStatus::Working { .. } | TaskStatus::Landing { .. }) => false,
        _ => return None,
    };
    if task.is_verdict() {
        let is_left =
            !is_running && !matches!(phase, TaskStatus::Pending(_) | TaskStatus::Backoff { .. });
        let text = format!("The verdict's worktree at {path} is no longer needed.");
        let clean = format!("reprise clean --path {}", quote_path(&task.path));
        let seen = Seen::new("worktree_stale", Level::Info, text).about(subject, None);
        return (is_left && task.worktree.exists())
            .then(|| seen.resolved_by(clean, Some(Remedy::Clean)));
    }
    if matches!(phase, TaskStatus::Done { .. }) || piece.record.state == PieceState::Done {
        let text = format!(
            "Its worktree at {path} is no longer needed, and may hold work that has not landed."
        );
        let seen = Seen::new("worktree_stale", Level::Info, text).about(subject, Some(&task.id));
        let clean = subject.command("clean", &[&task.id]);
        return task.worktree.exists().then(|| seen.resolved_by(clean, Some(Remedy::Clean)));
    }
    if task.worktree.exists() || matches!(phase, TaskStatus::Skipped { .. }) {
        return None;
    }
    let is_in_the_way = task.path.is_file() || entries(&task.path).next().is_some();
    let seen = if is_in_the_way {
        Seen::new(
            "worktree_foreign",
            Level::Error,
            format!("{path} is no longer a worktree of its repository."),
        )
    } else {
        Seen::new("worktree_missing", Level::Error, format!("Its worktree at {path} is gone."))
    };
    let seen = seen.task_action(subject, &task.id, Action::Recover);
    if !is_running && !is_in_the_way {
        return Some(seen);
    }
    let steps = [
        is_running.then(|| subject.command("stop", &[&task.id])),
        is_in_the_way.then(|| set_aside(folder, &task.path)),
        Some(seen.finding.command.clone()),
    ];
    let remedy = is_running.then_some(Remedy::Task { action: Action::Stop });
    Some(seen.resolved_by(steps.into_iter().flatten().collect::<Vec<_>>().join(" && "), remedy))
}

fn set_aside(folder: &DataFolder, path: &Path) -> String {
    let place = |number: u32| {
        folder
            .root()
            .join(format!("set-aside-{}-{number}", path.file_name().unwrap_or_default().display()))
    };
    let free = (1..).map(place).find(|place| !place.exists()).unwrap_or_default();
    format!("mv {} {}", quote_path(path), quote_path(&free))
}
