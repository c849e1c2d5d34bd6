//! Waits for the engine's changes, and reconnects if the engine restarts.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

use reprise_api::Change;
use reprise_core::{Code, PieceId, Refusal};

use super::signals;
use crate::connection::Connection;

/// Changes come in bursts. Waiting this long lets one read cover a whole burst.
const BATCH_DELAY: Duration = Duration::from_millis(20);

enum Wakeup {
    Changed(Change),
    EngineGone,
    Signalled { exit_code: u8 },
}

/// What changed since the last call of `Changes::next`.
#[derive(Default)]
pub struct Updates {
    pub events: bool,
    pub transcript: bool,
    pub may_be_at_rest: bool,
    pub signal_exit_code: Option<u8>,
}

impl Updates {
    pub fn is_any(&self) -> bool {
        self.events || self.transcript
    }
}

pub struct Changes {
    sender: Sender<Wakeup>,
    wakeups: Receiver<Wakeup>,
}

impl Changes {
    pub fn open(engine: &Connection) -> Result<Self, Refusal> {
        let (sender, wakeups) = channel();
        let changes = Self { sender, wakeups };
        changes.watch(engine)?;
        Ok(changes)
    }

    /// Reports Ctrl-C as an update. With `termination`, it also reports the signals that ask a
    /// process to end.
    pub fn catch_signals(&self, termination: bool) -> Result<(), Refusal> {
        let sender = self.sender.clone();
        let notify = move |exit_code| drop(sender.send(Wakeup::Signalled { exit_code }));
        signals::on_first(termination, notify).map_err(|error| {
            Refusal::new(Code::Internal, format!("Signals cannot be handled: {error}."))
                .hint("Check the limit on open files, and try again.")
        })
    }

    /// Waits for any change, or until `deadline`. Only changes to `piece` are reported, or to all
    /// pieces if it is `None`.
    pub fn next(
        &mut self,
        engine: &Connection,
        piece: Option<PieceId>,
        deadline: Option<Instant>,
    ) -> Result<Updates, Refusal> {
        let timeout = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let mut updates = Updates::default();
        let Ok(first) = self.wakeups.recv_timeout(timeout.unwrap_or(Duration::MAX)) else {
            return Ok(updates);
        };
        thread::sleep(BATCH_DELAY);
        let concerns = |changed| piece.is_none_or(|piece| piece == changed);
        for wakeup in [first].into_iter().chain(self.wakeups.try_iter()) {
            match wakeup {
                Wakeup::Changed(Change::Piece { piece, at_rest }) if concerns(piece) => {
                    updates.events = true;
                    updates.may_be_at_rest |= at_rest;
                }
                Wakeup::Changed(Change::Transcript { piece, .. }) if concerns(piece) => {
                    updates.transcript = true;
                }
                Wakeup::Changed(Change::Piece { .. } | Change::Transcript { .. }) => {}
                Wakeup::Changed(Change::Everything) => {
                    (updates.events, updates.may_be_at_rest) = (true, true)
                }
                Wakeup::EngineGone => {
                    self.watch(engine)?;
                    (updates.events, updates.may_be_at_rest) = (true, true);
                }
                Wakeup::Signalled { exit_code } => updates.signal_exit_code = Some(exit_code),
            }
        }
        Ok(updates)
    }

    fn watch(&self, engine: &Connection) -> Result<(), Refusal> {
        let feed = engine.watch()?;
        let sender = self.sender.clone();
        reprise_host::shortage::spawn_when_possible(move || {
            feed.map(Wakeup::Changed)
                .chain([Wakeup::EngineGone])
                .all(|wakeup| sender.send(wakeup).is_ok())
        });
        Ok(())
    }
}
