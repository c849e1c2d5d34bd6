//! Keeps a feed open to the engine, and passes its changes and its comings and goings to the UI.

use std::sync::{Mutex, PoisonError, mpsc};
use std::thread::{self, Thread};
use std::time::Duration;

use reprise_api::{Change, Feed, GetEngine};
use reprise_core::Refusal;
use serde::Serialize;
use specta::Type;
use tauri::{AppHandle, Manager};
use tauri_specta::Event;

use crate::{link, notifier};

const BATCH_EVERY: Duration = Duration::from_millis(60);
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(8);

#[derive(Clone, Debug, Serialize, Type, Event)]
pub struct Changes(Vec<Change>);

#[derive(Clone, Debug, Default, Serialize, Type, Event)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Connection {
    #[default]
    Connecting,
    Connected {
        /// This window had to start the engine, and the one before it had ended without saying so.
        predecessor_died: bool,
    },
    /// The last try failed. Another follows by itself.
    Away { refusal: Refusal },
}

/// For a page that starts listening after the event.
#[derive(Default)]
pub struct LatestConnection(Mutex<Connection>);

impl LatestConnection {
    pub fn get(&self) -> Connection {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

pub struct Watcher(Thread);

impl Watcher {
    /// Ends the pause between two tries to reach the engine.
    pub fn try_now(&self) {
        self.0.unpark();
    }
}

pub fn spawn(app: AppHandle) -> Watcher {
    let watching = thread::spawn(move || {
        let mut pause = FIRST_PAUSE;
        loop {
            match connect(&app) {
                Ok((feed, predecessor_died)) => {
                    announce(&app, Connection::Connected { predecessor_died });
                    notifier::look_again(&app);
                    forward(&app, feed);
                    announce(&app, Connection::Connecting);
                    pause = FIRST_PAUSE;
                }
                Err(refusal) => {
                    announce(&app, Connection::Away { refusal });
                    pause = LONGEST_PAUSE.min(pause * 2);
                }
            }
            thread::park_timeout(pause);
        }
    });
    Watcher(watching.thread().clone())
}

fn connect(app: &AppHandle) -> Result<(Feed, bool), Refusal> {
    let client = link::client(app)?;
    let was_up = client.call(GetEngine).is_ok();
    // Starting also replaces an older engine. If that fails, one that answers will do.
    if let Err(refusal) = link::start_engine(app)
        && !was_up
    {
        return Err(refusal);
    }
    Ok((client.watch()?, !was_up && client.call(GetEngine)?.predecessor_died))
}

/// Returns when the engine ends.
fn forward(app: &AppHandle, mut feed: Feed) {
    let (sender, changes) = mpsc::channel();
    thread::spawn(move || feed.try_for_each(|change| sender.send(change)));
    while let Ok(first) = changes.recv() {
        let batch: Vec<_> = [first].into_iter().chain(changes.try_iter()).collect();
        if batch.iter().any(|change| !matches!(change, Change::Transcript { .. })) {
            notifier::look_again(app);
        }
        tell(app, &Changes(batch));
        thread::sleep(BATCH_EVERY);
    }
}

fn announce(app: &AppHandle, connection: Connection) {
    let latest = app.state::<LatestConnection>();
    *latest.0.lock().unwrap_or_else(PoisonError::into_inner) = connection.clone();
    tell(app, &connection);
}

pub fn tell(app: &AppHandle, event: &(impl Event + Serialize + Clone)) {
    if let Err(error) = event.emit(app) {
        eprintln!("The window missed an update: {error}");
    }
}
