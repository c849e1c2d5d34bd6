//! Passes the engine's changes and the connection's state to the UI.

use std::sync::{Mutex, PoisonError};
use std::thread::{self, Thread};

use reprise_api::{Change, EngineConnection, FeedEvent, keep_watching};
use serde::Serialize;
use specta::Type;
use tauri::{AppHandle, Manager};
use tauri_specta::Event;

use crate::{engine, notifier};

#[derive(Clone, Debug, Serialize, Type, Event)]
pub struct Changes(Vec<Change>);

#[derive(Clone, Debug, Serialize, Type, Event)]
pub struct ConnectionChange(EngineConnection);

/// The current state, for a page that starts listening after the event was sent.
#[derive(Default)]
pub struct LatestConnection(Mutex<EngineConnection>);

impl LatestConnection {
    pub fn get(&self) -> EngineConnection {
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
        let connect = || engine::client(&app)?.watch_after(|| engine::start_engine(&app));
        keep_watching(connect, |event| pass_on(&app, event))
    });
    Watcher(watching.thread().clone())
}

fn pass_on(app: &AppHandle, event: FeedEvent) {
    let may_be_news = match event {
        FeedEvent::Connection(connection) => {
            let latest = app.state::<LatestConnection>();
            *latest.0.lock().unwrap_or_else(PoisonError::into_inner) = connection.clone();
            let is_connected = matches!(connection, EngineConnection::Connected { .. });
            emit(app, &ConnectionChange(connection));
            is_connected
        }
        FeedEvent::Changes(batch) => {
            let is_only_output = batch.iter().all(|it| matches!(it, Change::Transcript { .. }));
            emit(app, &Changes(batch));
            !is_only_output
        }
    };
    if may_be_news {
        notifier::refresh(app);
    }
}

pub fn emit(app: &AppHandle, event: &(impl Event + Serialize + Clone)) {
    if let Err(error) = event.emit(app) {
        eprintln!("The window missed an update: {error}");
    }
}
