//! Finds processes that have no stored job, and stored jobs that have no process.

use std::collections::BTreeMap;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use reprise_core::transcript::Level;
use reprise_core::{Action, Pause, TaskStatus};
use reprise_host::{DataFolder, Launch, LaunchProcesses, Liveness};

use super::finding::{Problem, Repair};
use super::mode::CheckMode;
use super::world_info::{PieceInfo, TaskInfo, WorldInfo};
use super::{entries, job_of};

/// This allows for every signal of a graceful stop.
const STOP_TIMEOUT: Duration = Duration::from_secs(15);

pub struct ProcessList {
    launches: Vec<Launch>,
    marked: Vec<LaunchProcesses>,
}

/// Lists the launches and their processes. A routine patrol finds launches by their processes
/// alone, since there may be 100,000 launch folders.
pub fn list(folder: &DataFolder, mode: CheckMode) -> ProcessList {
    let marked = folder.marked_processes();
    let launches = if mode == CheckMode::Routine {
        marked.iter().map(|marked| marked.launch.clone()).collect()
    } else {
        live_launches(folder)
    };
    ProcessList { launches, marked }
}

pub fn live_launches(folder: &DataFolder) -> Vec<Launch> {
    let all = entries(&folder.launches()).flat_map(|piece| entries(&piece)).map(Launch::at);
    all.filter(|launch| matches!(launch.liveness(), Liveness::Alive { .. })).collect()
}

/// Reports the launches and processes that belong to no job. This cannot race with a job, which is
/// stored from before its launch starts until after it has ended.
pub fn unaccounted(
    ProcessList { launches, marked }: ProcessList,
    info: &WorldInfo,
) -> Vec<Problem> {
    let is_known = |launch: &Launch| {
        let owned = info.owner(launch.path()).zip(job_of(launch.path()));
        owned.is_some_and(|(piece, job)| piece.has_job(job))
    };
    let with_owner = |problem: Problem, launch: &Launch| match info.owner(launch.path()) {
        Some(piece) => problem.about(&piece.subject, None),
        None => problem,
    };
    let mut problems = Vec::new();
    for launch in launches.into_iter().filter(|launch| !is_known(launch)) {
        if let Liveness::Alive { pid } = launch.liveness() {
            problems.push(with_owner(unknown_launch(launch.clone(), pid), &launch));
        }
    }
    for marked in marked {
        let (launch, pids) = (marked.launch.clone(), marked.live_pids());
        let repair = match launch.liveness() {
            _ if pids.is_empty() => continue,
            // The keeper kills leftover processes before it records the exit, so they are listed
            // again now that the exit has been read.
            Liveness::Ended if !marked.live_pids().is_empty() => Repair::EndLeftovers(marked),
            Liveness::Unstarted | Liveness::Vanished { .. } if !is_known(&launch) => {
                Repair::EndUnknown(marked)
            }
            _ => continue,
        };
        let pids: Vec<_> = pids.iter().map(u32::to_string).collect();
        let place = launch.path().display();
        let text = format!("The launch in {place} left processes behind: {}.", pids.join(", "));
        let leak = Problem::new("processes_leaked", Level::Warning, text).repaired_by(repair);
        problems.push(with_owner(leak, &launch));
    }
    problems
}

fn unknown_launch(launch: Launch, pid: u32) -> Problem {
    let place = launch.path().display();
    let text = format!("The launch in {place} is alive as process {pid}, and no task knows it.");
    if !launch.was_asked_to_stop() {
        return Problem::new("launch_unknown", Level::Error, text)
            .repaired_by(Repair::StopUnknown(launch));
    }
    let kill = if cfg!(windows) { "taskkill /F /T /PID" } else { "kill -KILL" };
    Problem::new("launch_unknown", Level::Error, format!("{text} It has been asked to stop."))
        .resolved_by(format!("{kill} {pid}"), None)
}

/// Stops the launches gracefully, and returns those that have not ended.
pub fn stop_all(launches: Vec<Launch>) -> Vec<Launch> {
    let (sender, ended) = mpsc::channel();
    let mut left: BTreeMap<_, _> = launches.into_iter().enumerate().collect();
    for (at, launch) in left.clone() {
        let sender = sender.clone();
        // If the keeper has died, `wait` sends the signals in its place.
        reprise_host::shortage::spawn_when_possible(move || {
            let exit = launch.stop(reprise_core::StopReason::Operator).and_then(|()| launch.wait());
            exit.map(|_| sender.send(at))
        });
    }
    drop(sender);
    let deadline = Instant::now() + STOP_TIMEOUT;
    while let Ok(at) = ended.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
        left.remove(&at);
    }
    left.into_values().collect()
}

/// Reports the tasks that are under way without a job, since nothing would ever move them on.
pub fn jobless_tasks(piece: &PieceInfo) -> Vec<Problem> {
    let waits_for_room = matches!(piece.record.pause, Some(Pause::DiskFull(_)));
    let needs_job = |task: &&TaskInfo| match task.progress.status {
        TaskStatus::Working { .. } => true,
        TaskStatus::Landing { place: None, .. } => !waits_for_room,
        _ => false,
    };
    let broken = |task: &TaskInfo| {
        let text = "The database has it as under way, but no work is on record for it.";
        let problem = Problem::new("invariant_broken", Level::Error, text);
        problem.task_action(&piece.subject, &task.id, Action::Stop)
    };
    piece.tasks.iter().filter(|task| task.job().is_none()).filter(needs_job).map(broken).collect()
}

/// Reports the work that nothing supervises while no engine runs. A running engine resolves all of
/// these at once.
pub fn unsupervised(piece: &PieceInfo) -> Vec<Problem> {
    let gone = |task: &TaskInfo| {
        let Liveness::Vanished { reused_pid } = piece.places.launch(task.job()?).liveness() else {
            return None;
        };
        let (code, text) = match reused_pid {
            None => {
                ("process_missing", "It is on record as running, but its process is gone.".into())
            }
            Some(pid) => (
                "pid_reused",
                format!(
                    "Its process is gone, and the pid {pid} is another's now. That one is left alone."
                ),
            ),
        };
        Some(Problem::new(code, Level::Error, text).about(&piece.subject, Some(&task.id)))
    };
    let absent = (!piece.is_at_rest).then(|| {
        let text = "It has work under way, and no engine runs. Nothing lands or starts meanwhile.";
        Problem::new("engine_absent", Level::Warning, text).about(&piece.subject, None)
    });
    let all = piece.tasks.iter().filter_map(gone).chain(absent);
    all.map(|problem| problem.resolved_by("reprise engine start", None)).collect()
}
