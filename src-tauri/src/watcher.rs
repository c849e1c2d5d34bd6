//! Keeps a feed open to the engine, and passes its changes and the connection's state to the UI.

use std::sync::{Mutex, PoisonError, mpsc};
use std::thread::{self, Thread};
use std::time::Duration;

use reprise_api::{Change, Feed, GetEngine};
use reprise_core::Refusal;
use serde::Serialize;
use specta::Type;
use tauri::{AppHandle, Manager};
use tauri_specta::Event;

use crate::{engine, notifier};

const BATCH_INTERVAL: Duration = Duration::from_millis(60);
const FIRST_RETRY_DELAY: Duration = Duration::from_millis(500);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(8);

#[derive(Clone, Debug, Serialize, Type, Event)]
pub struct Changes(Vec<Change>);

#[derive(Clone, Debug, Default, Serialize, Type, Event)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Connection {
    #[default]
    Connecting,
    Connected {
        /// This window had to start the engine, and the previous engine had ended without recording
        /// a shutdown.
        predecessor_died: bool,
    },
    /// The last attempt to connect failed. Another follows automatically.
    Unreachable { refusal: Refusal },
}

/// The current state, for a page that starts listening after the event was sent.
#[derive(Default)]
pub struct LatestConnection(Mutex<Connection>);

impl LatestConnection {
    pub fn get(&self) -> Connection {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

pub struct Watcher(Thread);

impl Watcher {
    /// Tries to connect now, without waiting for the retry delay.
    pub fn try_now(&self) {
        self.0.unpark();
    }
}

pub fn spawn(app: AppHandle) -> Watcher {
    let watching = thread::spawn(move || {
        let mut delay = FIRST_RETRY_DELAY;
        loop {
            match connect(&app) {
                Ok((feed, predecessor_died)) => {
                    set_connection(&app, Connection::Connected { predecessor_died });
                    notifier::refresh(&app);
                    forward(&app, feed);
                    set_connection(&app, Connection::Connecting);
                    delay = FIRST_RETRY_DELAY;
                }
                Err(refusal) => {
                    set_connection(&app, Connection::Unreachable { refusal });
                    delay = MAX_RETRY_DELAY.min(delay * 2);
                }
            }
            thread::park_timeout(delay);
        }
    });
    Watcher(watching.thread().clone())
}

fn connect(app: &AppHandle) -> Result<(Feed, bool), Refusal> {
    let client = engine::client(app)?;
    let was_up = client.call(GetEngine).is_ok();
    // Starting also replaces an older engine. If that fails, the window uses the engine that was
    // already running.
    if let Err(refusal) = engine::start_engine(app)
        && !was_up
    {
        return Err(refusal);
    }
    Ok((client.watch()?, !was_up && client.call(GetEngine)?.predecessor_died))
}

/// Passes the feed's changes to the UI in batches, until the engine ends.
fn forward(app: &AppHandle, mut feed: Feed) {
    let (sender, changes) = mpsc::channel();
    thread::spawn(move || feed.try_for_each(|change| sender.send(change)));
    while let Ok(first) = changes.recv() {
        let batch: Vec<_> = [first].into_iter().chain(changes.try_iter()).collect();
        if batch.iter().any(|change| !matches!(change, Change::Transcript { .. })) {
            notifier::refresh(app);
        }
        emit(app, &Changes(batch));
        thread::sleep(BATCH_INTERVAL);
    }
}

fn set_connection(app: &AppHandle, connection: Connection) {
    let latest = app.state::<LatestConnection>();
    *latest.0.lock().unwrap_or_else(PoisonError::into_inner) = connection.clone();
    emit(app, &connection);
}

pub fn emit(app: &AppHandle, event: &(impl Event + Serialize + Clone)) {
    if let Err(error) = event.emit(app) {
        eprintln!("The window missed an update: {error}");
    }
}
