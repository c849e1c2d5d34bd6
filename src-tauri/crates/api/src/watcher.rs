//! Keeps a feed open to the engine, for a window or a browser.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use reprise_core::Refusal;
use serde::Serialize;
use specta::Type;

use crate::{Change, Client, Feed, GetEngine};

const BATCH_INTERVAL: Duration = Duration::from_millis(60);
const FIRST_RETRY_DELAY: Duration = Duration::from_millis(500);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(8);

#[derive(Clone, Debug, Default, Serialize, Type)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum EngineConnection {
    #[default]
    Connecting,
    Connected {
        /// This client had to start the engine, and the previous engine had ended without recording
        /// a shutdown.
        predecessor_died: bool,
    },
    /// The last attempt to connect failed. Another follows automatically.
    Unreachable { refusal: Refusal },
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FeedEvent {
    Connection(EngineConnection),
    Changes(Vec<Change>),
}

impl Client {
    /// Opens a feed once `start` has started an engine, and says whether the last one had died.
    pub fn watch_after(
        &self,
        start: impl FnOnce() -> Result<(), Refusal>,
    ) -> Result<(Feed, bool), Refusal> {
        let was_up = self.call(GetEngine).is_ok();
        // Starting also replaces an older engine. If that fails, the running one is used.
        if let Err(refusal) = start()
            && !was_up
        {
            return Err(refusal);
        }
        Ok((self.watch()?, !was_up && self.call(GetEngine)?.predecessor_died))
    }
}

/// Connects again whenever the feed ends. Unpark the thread to make it try at once.
pub fn keep_watching(
    connect: impl Fn() -> Result<(Feed, bool), Refusal>,
    emit: impl Fn(FeedEvent),
) -> ! {
    let set = |connection| emit(FeedEvent::Connection(connection));
    let mut delay = FIRST_RETRY_DELAY;
    loop {
        match connect() {
            Ok((feed, predecessor_died)) => {
                set(EngineConnection::Connected { predecessor_died });
                forward(feed, &emit);
                set(EngineConnection::Connecting);
                delay = FIRST_RETRY_DELAY;
            }
            Err(refusal) => {
                set(EngineConnection::Unreachable { refusal });
                delay = MAX_RETRY_DELAY.min(delay * 2);
            }
        }
        thread::park_timeout(delay);
    }
}

/// Passes the feed's changes on in batches, until the engine ends.
fn forward(mut feed: Feed, emit: impl Fn(FeedEvent)) {
    let (sender, changes) = mpsc::channel();
    thread::spawn(move || feed.try_for_each(|change| sender.send(change)));
    while let Ok(first) = changes.recv() {
        emit(FeedEvent::Changes([first].into_iter().chain(changes.try_iter()).collect()));
        thread::sleep(BATCH_INTERVAL);
    }
}
