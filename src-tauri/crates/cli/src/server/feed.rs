//! Streams the engine's changes to each browser, as one JSON value a line.

use std::sync::Arc;
use std::thread::{self, Thread};
use std::time::Duration;

use axum::Extension;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::{CONTENT_TYPE, HeaderName};
use axum::response::IntoResponse;
use futures_util::stream::unfold;
use reprise_api::{Change, EngineConnection, FeedEvent, keep_watching};
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{broadcast, watch};

use super::Server;
use super::guard::Token;
use super::reply::{Reply, blocking};
use crate::connection::Connection;

/// A line goes out at least this often, so that a browser can tell a quiet night from a dead link.
const HEARTBEAT: Duration = Duration::from_secs(4);
const BACKLOG: usize = 64;

/// The server's one feed from the engine. Like an open window, it keeps an engine running.
pub struct SharedFeed {
    connection: watch::Receiver<EngineConnection>,
    changes: broadcast::Sender<Vec<Change>>,
    watcher: Thread,
}

impl SharedFeed {
    pub fn start(engine: Arc<Connection>) -> Self {
        let ((state, connection), changes) =
            (watch::channel(EngineConnection::default()), broadcast::Sender::new(BACKLOG));
        let sender = changes.clone();
        let watching = thread::spawn(move || {
            let connect = || engine.client().watch_after(|| engine.start().map(drop));
            keep_watching(connect, |event| match event {
                FeedEvent::Connection(connection) => drop(state.send(connection)),
                // This fails only if no browser is connected.
                FeedEvent::Changes(batch) => drop(sender.send(batch)),
            })
        });
        Self { connection, changes, watcher: watching.thread().clone() }
    }

    /// Tries to reach the engine now, without waiting for the retry delay.
    pub fn try_now(&self) {
        self.watcher.unpark();
    }
}

struct Subscription {
    server: Arc<Server>,
    token: String,
    connection: watch::Receiver<EngineConnection>,
    changes: broadcast::Receiver<Vec<Change>>,
}

impl Subscription {
    /// Returns `None` once the session is revoked.
    async fn next_line(mut self) -> Option<(serde_json::Result<String>, Self)> {
        let event = tokio::select! {
            biased;
            Ok(()) = self.connection.changed() => {
                Some(FeedEvent::Connection(self.connection.borrow_and_update().clone()))
            }
            changes = self.changes.recv() => Some(FeedEvent::Changes(match changes {
                Err(RecvError::Closed) => return None,
                Err(RecvError::Lagged(_)) => vec![Change::Everything],
                Ok(batch) => batch,
            })),
            () = tokio::time::sleep(HEARTBEAT) => None,
        };
        let is_paired = self.server.browsers.admits(&self.token).ok()?;
        is_paired.then(|| (serde_json::to_string(&event).map(|line| line + "\n"), self))
    }
}

/// The first line is the state of the connection to the engine, and a heartbeat is `null`.
pub async fn subscribe(
    State(server): State<Arc<Server>>,
    Extension(Token(token)): Extension<Token>,
) -> Reply<impl IntoResponse> {
    let (connection, changes) = (server.feed.connection.clone(), server.feed.changes.subscribe());
    let mut subscription = Subscription { server, token, connection, changes };
    subscription.connection.mark_changed();
    let subscription = blocking(move || {
        // A full disk must not keep a person from seeing that it is full.
        let _ = subscription.server.browsers.note_connection(&subscription.token);
        Ok(subscription)
    })
    .await?;
    // Proxies pass an event stream on as it comes, and nginx also needs the second header.
    let headers =
        [(CONTENT_TYPE, "text/event-stream"), (HeaderName::from_static("x-accel-buffering"), "no")];
    Ok((headers, Body::from_stream(unfold(subscription, Subscription::next_line))))
}
