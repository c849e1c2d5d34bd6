//! Routine backups, made off the loop.

use std::collections::HashSet;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use reprise_core::{Changes, PieceId, World};
use reprise_host::DataFolder;
use reprise_store::Backups;

/// A backup waits this long, so that one backup covers a whole burst of changes.
const DELAY: Duration = Duration::from_secs(1);
const MIN_INTERVAL: Duration = Duration::from_secs(10);
const WHILE_RUNNING: Duration = Duration::from_secs(15 * 60);

/// The thread that makes backups. Dropping this waits for any backup that is due.
pub struct RoutineBackups {
    at_work: HashSet<PieceId>,
    last_request: Instant,
    worker: Option<(Sender<()>, JoinHandle<()>)>,
}

impl RoutineBackups {
    pub fn start(folder: DataFolder, world: &World) -> std::io::Result<Self> {
        let (sender, requests) = mpsc::channel();
        let at_work = world.pieces().filter(|piece| !piece.is_at_rest());
        let worker = std::thread::Builder::new().spawn(move || work(&folder, &requests))?;
        Ok(Self {
            at_work: at_work.map(|piece| piece.record().id).collect(),
            last_request: Instant::now(),
            worker: Some((sender, worker)),
        })
    }

    /// Requests a backup when a piece starts, comes to rest or is deleted, and at intervals in
    /// between.
    pub fn note(&mut self, world: &World, changes: &Changes) {
        let mut is_due = !changes.deleted.is_empty() || self.last_request.elapsed() > WHILE_RUNNING;
        for id in changes.pieces.keys().copied() {
            let is_at_work = world.piece(id).is_ok_and(|piece| !piece.is_at_rest());
            is_due |= if is_at_work { self.at_work.insert(id) } else { self.at_work.remove(&id) };
        }
        if let Some((requests, _)) = self.worker.as_ref().filter(|_| is_due) {
            self.last_request = Instant::now();
            let _ = requests.send(());
        }
    }
}

impl Drop for RoutineBackups {
    fn drop(&mut self) {
        if let Some((requests, worker)) = self.worker.take() {
            drop(requests);
            let _ = worker.join();
        }
    }
}

fn work(folder: &DataFolder, requests: &Receiver<()>) {
    let mut earliest = Instant::now();
    while requests.recv().is_ok() {
        let due = earliest.max(Instant::now() + DELAY);
        while due
            .checked_duration_since(Instant::now())
            .is_some_and(|left| requests.recv_timeout(left).is_ok())
        {}
        folder.reserve_space();
        let size = std::fs::metadata(folder.database()).map_or(0, |file| file.len());
        if !folder.has_room_for(size) {
            tracing::warn!("there is no room for a backup");
        } else if let Err(error) = Backups::of(&folder.database()).add_routine() {
            tracing::error!(%error, "no backup could be made");
        }
        earliest = Instant::now() + MIN_INTERVAL;
    }
}
