//! Tells the follower of each launch when its folder changes, through one watcher for all.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use reprise_host::Launch;

type Ropes = Mutex<HashMap<PathBuf, SyncSender<()>>>;

#[derive(Clone)]
pub struct Bells {
    files: Option<Arc<Mutex<RecommendedWatcher>>>,
    ropes: Arc<Ropes>,
}

/// Dropping it disconnects its [`Rings`].
pub struct Bell<'a> {
    bells: &'a Bells,
    folder: PathBuf,
}

pub struct Rings {
    pub receiver: Receiver<()>,
    /// False if a change may pass without a ring, as when the OS's watches are used up.
    pub are_complete: bool,
}

impl Bells {
    pub fn new() -> Self {
        let ropes = Arc::<Ropes>::default();
        let to_pull = Arc::clone(&ropes);
        let files = notify::recommended_watcher(move |event| ring(&to_pull, event))
            .inspect_err(|error| tracing::warn!(%error, "files cannot be watched"));
        Self { files: files.ok().map(|files| Arc::new(Mutex::new(files))), ropes }
    }

    pub fn hang(&self, folder: &Path) -> (Bell<'_>, Rings) {
        let (rope, receiver) = mpsc::sync_channel(1);
        lock(&self.ropes).insert(folder.to_owned(), rope);
        // In a sandbox, reports are written to a folder within the launch's.
        let inner = Launch::at(folder.to_owned()).task_folder();
        self.files
            .iter()
            .for_each(|files| _ = lock(files).watch(&inner, RecursiveMode::NonRecursive));
        let is_watched = self
            .files
            .as_ref()
            .is_some_and(|files| lock(files).watch(folder, RecursiveMode::NonRecursive).is_ok());
        // Other systems may not tell of a write until the file is closed.
        let are_complete = is_watched && cfg!(target_os = "linux");
        (Bell { bells: self, folder: folder.to_owned() }, Rings { receiver, are_complete })
    }
}

impl Drop for Bell<'_> {
    fn drop(&mut self) {
        lock(&self.bells.ropes).remove(&self.folder);
        if let Some(files) = &self.bells.files {
            let _ = lock(files).unwatch(&self.folder);
            let _ = lock(files).unwatch(&Launch::at(self.folder.clone()).task_folder());
        }
    }
}

fn ring(ropes: &Ropes, event: notify::Result<Event>) {
    // It fails only if a ring is waiting already.
    let pull = |rope: &SyncSender<()>| _ = rope.try_send(());
    match event {
        // Our own reads are events too.
        Ok(Event { kind: EventKind::Access(_), .. }) => {}
        Ok(event) if !event.need_rescan() => {
            let ropes = lock(ropes);
            event
                .paths
                .iter()
                .filter_map(|path| path.ancestors().skip(1).take(2).find_map(|it| ropes.get(it)))
                .for_each(pull);
        }
        _ => lock(ropes).values().for_each(pull),
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
