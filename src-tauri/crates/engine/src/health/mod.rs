//! Keeps the data folder healthy: the patrol, `doctor`, backups, and handling a full disk.
//!
//! The patrol and `doctor` run the same checks, in `checks`. These read a
//! [`WorldInfo`](world_info::WorldInfo) and never the world itself, so they neither need an engine
//! nor block one.

mod attention;
mod backups;
mod branches;
mod checks;
mod clusters;
mod doctor;
mod finding;
mod full_disk;
mod mode;
mod night;
mod offline;
mod patrol;
mod processes;
pub mod readiness;
mod repositories;
mod restoring;
mod takeover;
mod trial;
mod worktrees;
mod world_info;

use std::path::{Path, PathBuf};

pub use self::backups::RoutineBackups;
pub use self::doctor::{doctor, doctor_trial, trial_of};
pub use self::full_disk::{check_room, full_disk_pauses, pause_if_disk_is_to_blame};
pub use self::offline::read as stored_world;
pub use self::patrol::{patrol_now, start_patrol};
pub use self::processes::{live_launches, stop_all};
pub use self::takeover::takeover_remarks;

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Returns the id of the job that a launch's folder is named after.
fn job_of(launch: &Path) -> Option<reprise_core::JobId> {
    launch.file_name()?.to_str()?.split('-').next()?.parse().ok().map(reprise_core::JobId)
}
