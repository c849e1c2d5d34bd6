//! The engine's side of a launch in a Pod.

mod checks;
mod connection;
mod following;
mod job;
mod plan;
mod starting;
mod uploads;
mod waiting;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;

use reprise_cluster::Wakeups;
use reprise_core::{ClusterSettings, PieceId, PodEnd};
use reprise_host::{Launch, POD_IDLE_LIMIT};
use serde::{Deserialize, Serialize};

pub use self::checks::{ClusterCheck, Stray, check_cluster, check_start, strays};
#[cfg(all(test, unix))]
pub(super) use self::connection::push;
use self::job::JobRecord;
pub use self::job::{has_job, release};
use self::waiting::Waiting;
use super::listing::Root;
use crate::job::Runner;
use crate::workspace::lock;

/// What the launches in Pods share.
#[derive(Default)]
pub struct Pods {
    /// Wakes them all when a stop, a note or a setting has come.
    pub(crate) wakeups: Wakeups,
    uploads: uploads::Uploads,
    /// Each piece's latest settings, which may have changed since a waiting job was ordered.
    settings: Mutex<HashMap<PieceId, ClusterSettings>>,
    /// When one of the piece's Pods last said anything.
    last_heard: Mutex<HashMap<PieceId, Instant>>,
}

impl Pods {
    pub(crate) fn configure(&self, piece: PieceId, settings: ClusterSettings) {
        if lock(&self.settings)
            .insert(piece, settings.clone())
            .is_some_and(|earlier| earlier != settings)
        {
            self.wakeups.wake_all();
        }
    }

    /// Whether the piece may have a Pod that takes up room, even an idle one.
    fn has_any(&self, piece: PieceId) -> bool {
        lock(&self.last_heard).get(&piece).is_some_and(|at| at.elapsed() < POD_IDLE_LIMIT * 11 / 10)
    }
}

/// Where a launch runs. It is stored in the launch's folder, and is all that adopting it takes.
#[derive(Serialize, Deserialize)]
struct Place {
    job: JobRecord,
    pod: String,
    /// The folders that are copied back, each with its path on this machine.
    roots: Vec<(PathBuf, Root)>,
    end: Option<PodEnd>,
}

/// One job's launch in a Pod.
pub struct PodLaunch<'a> {
    runner: &'a Runner<'a>,
    waiting: Waiting<'a>,
}

impl<'a> PodLaunch<'a> {
    pub fn of(runner: &'a Runner<'a>) -> Self {
        Self { runner, waiting: Waiting::new(runner.workspace, &runner.order.reference) }
    }
}

/// Returns `None` for a launch on this machine.
pub fn pod_name(launch: &Launch) -> Option<String> {
    launch.remote_place().ok().map(|place: Place| place.pod)
}

/// How Kubernetes ended the launch, if it did.
pub fn pod_end(launch: &Launch) -> Option<PodEnd> {
    launch.remote_place::<Place>().ok()?.end
}
