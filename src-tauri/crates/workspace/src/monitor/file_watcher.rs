//! Tells each launch's monitor when the launch's folder changes. All share one watcher of the OS.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use reprise_host::Launch;

use crate::workspace::lock;

/// The channel to each monitor, by its launch's folder.
type Subscribers = Mutex<HashMap<PathBuf, SyncSender<()>>>;

pub struct FileWatcher {
    /// `None` if the OS gave no watcher.
    watcher: Option<Mutex<RecommendedWatcher>>,
    subscribers: Arc<Subscribers>,
}

/// Keeps one launch's folder watched. Dropping it disconnects its [`FileChanges`].
pub struct Watch<'a> {
    owner: &'a FileWatcher,
    launch: &'a Launch,
}

pub struct FileChanges {
    pub receiver: Receiver<()>,
    /// False if a change may go unannounced, as when the OS's watches are used up.
    pub are_complete: bool,
}

impl FileWatcher {
    pub fn new() -> Self {
        let subscribers = Arc::<Subscribers>::default();
        let to_notify = Arc::clone(&subscribers);
        // Opening a file is no change, and the monitors and keepers do that all the time.
        let changes = Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher = RecommendedWatcher::new(move |event| announce(&to_notify, event), changes)
            .inspect_err(|error| tracing::warn!(%error, "files cannot be watched"));
        Self { watcher: watcher.ok().map(Mutex::new), subscribers }
    }

    pub fn watch<'a>(&'a self, launch: &'a Launch) -> (Watch<'a>, FileChanges) {
        let (sender, receiver) = mpsc::sync_channel(1);
        lock(&self.subscribers).insert(launch.folder().to_owned(), sender);
        let is_watched = self.watcher.as_ref().is_some_and(|watcher| {
            let mut watcher = lock(watcher);
            // In a sandbox, `reprise report` writes to this folder within the launch's.
            let _ = watcher.watch(&launch.task_folder(), RecursiveMode::NonRecursive);
            watcher.watch(launch.folder(), RecursiveMode::NonRecursive).is_ok()
        });
        // Other systems may not announce a write until the file is closed.
        let are_complete = is_watched && cfg!(target_os = "linux");
        (Watch { owner: self, launch }, FileChanges { receiver, are_complete })
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        lock(&self.owner.subscribers).remove(self.launch.folder());
        if let Some(watcher) = &self.owner.watcher {
            let _ = lock(watcher).unwatch(self.launch.folder());
            let _ = lock(watcher).unwatch(&self.launch.task_folder());
        }
    }
}

fn announce(subscribers: &Subscribers, event: notify::Result<Event>) {
    // Sending fails only if the monitor has an unread announcement, and one is enough.
    let wake = |sender: &SyncSender<()>| _ = sender.try_send(());
    match event {
        Ok(event) if !event.need_rescan() => {
            let subscribers = lock(subscribers);
            let of_path = |path: &PathBuf| {
                path.ancestors().skip(1).take(2).find_map(|folder| subscribers.get(folder))
            };
            event.paths.iter().filter_map(of_path).for_each(wake);
        }
        // Events may have been lost, so every monitor has to look.
        _ => lock(subscribers).values().for_each(wake),
    }
}
