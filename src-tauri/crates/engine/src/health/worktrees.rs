//! Finds worktrees that are missing, stale or foreign. This module never removes one.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use reprise_api::Remedy;
use reprise_core::transcript::Level;
use reprise_core::{Action, PieceState, TaskStatus, Work};
use reprise_host::DataFolder;

use super::entries;
use super::finding::{Problem, quote_path};
use super::world_info::{PieceInfo, TaskInfo, WorldInfo};

pub fn list(folder: &DataFolder) -> Vec<PathBuf> {
    folder
        .worktree_roots()
        .iter()
        .flat_map(|root| entries(root))
        .flat_map(|piece| entries(&piece))
        .collect()
}

/// Reports the `paths` that belong to no task and still exist.
pub fn orphans(folder: &DataFolder, paths: Vec<PathBuf>, info: &WorldInfo) -> Vec<Problem> {
    let of_tasks = info.0.iter().flat_map(|piece| &piece.tasks).map(|task| task.path.clone());
    let checking = info.0.iter().filter(|piece| piece.record.gating.has_checkout);
    let owned: HashSet<_> = of_tasks
        .chain(checking.map(|piece| piece.places.gate_checkout()))
        .chain(info.0.iter().map(|piece| piece.places.try_checkout()))
        .collect();
    let classify = |path: PathBuf| {
        let problem = if reprise_git::is_linked_worktree(&path) {
            let text = format!("The worktree at {} belongs to no task.", path.display());
            Problem::new("worktree_stale", Level::Warning, text).clean_path(&path)
        } else if path.file_name()?.to_string_lossy().starts_with(reprise_git::SET_ASIDE_PREFIX) {
            let text = format!("{} holds what no snapshot could. Look it over.", path.display());
            Problem::new("folder_kept", Level::Info, text)
                .resolved_by(set_aside(folder, &path), None)
        } else {
            let text = format!("{} is among the worktrees, and is none.", path.display());
            Problem::new("worktree_foreign", Level::Warning, text)
                .resolved_by(set_aside(folder, &path), None)
        };
        path.is_dir().then_some(problem)
    };
    paths.into_iter().filter(|path| !owned.contains(path)).filter_map(classify).collect()
}

pub fn check(folder: &DataFolder, piece: &PieceInfo) -> Vec<Problem> {
    let with_worktree = piece.tasks.iter().filter(|task| task.progress.has_worktree);
    with_worktree.filter_map(|task| check_task(folder, piece, task)).collect()
}

fn check_task(folder: &DataFolder, piece: &PieceInfo, task: &TaskInfo) -> Option<Problem> {
    let (subject, path, status) = (&piece.subject, task.path.display(), &task.progress.status);
    // A job other than a launch may be making or removing the worktree, so its task is skipped.
    let is_running = match &task.progress.job {
        Some(job) if matches!(job.work, Work::Launch(_)) => true,
        None if !matches!(status, TaskStatus::Working { .. } | TaskStatus::Landing { .. }) => false,
        _ => return None,
    };
    if task.is_verdict() {
        let is_left =
            !is_running && !matches!(status, TaskStatus::Pending(_) | TaskStatus::Backoff { .. });
        let text = format!("The verdict's worktree at {path} is no longer needed.");
        let problem = Problem::new("worktree_stale", Level::Info, text).about(subject, None);
        return (is_left && task.worktree.exists()).then(|| problem.clean_path(&task.path));
    }
    if matches!(status, TaskStatus::Done { .. }) || piece.record.state == PieceState::Done {
        let text = format!(
            "Its worktree at {path} is no longer needed, and may hold work that has not landed."
        );
        let problem =
            Problem::new("worktree_stale", Level::Info, text).about(subject, Some(&task.id));
        let clean = subject.command("clean", &[&task.id]);
        return task.worktree.exists().then(|| problem.resolved_by(clean, Some(Remedy::Clean)));
    }
    if task.progress.is_parked() && task.worktree.is_emptied() {
        let problem = Problem::new(
            "worktree_emptied",
            Level::Error,
            format!("The files in its worktree at {path} have been deleted."),
        );
        return Some(problem.task_action(subject, &task.id, Action::Recover));
    }
    if task.worktree.exists() || matches!(status, TaskStatus::Skipped { .. }) {
        return None;
    }
    let is_in_the_way = task.path.is_file() || entries(&task.path).next().is_some();
    let problem = if is_in_the_way {
        Problem::new(
            "worktree_foreign",
            Level::Error,
            format!("{path} is no longer a worktree of its repository."),
        )
    } else {
        Problem::new("worktree_missing", Level::Error, format!("Its worktree at {path} is gone."))
    };
    let problem = problem.task_action(subject, &task.id, Action::Recover);
    if !is_running && !is_in_the_way {
        return Some(problem);
    }
    let steps = [
        is_running.then(|| subject.command("stop", &[&task.id])),
        is_in_the_way.then(|| set_aside(folder, &task.path)),
        Some(problem.finding.command.clone()),
    ];
    let remedy = is_running.then_some(Remedy::Task { action: Action::Stop });
    Some(problem.resolved_by(steps.into_iter().flatten().collect::<Vec<_>>().join(" && "), remedy))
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
