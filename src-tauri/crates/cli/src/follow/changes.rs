//! Waiting for something to read again, across engine restarts.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

use reprise_api::Change;
use reprise_core::{Code, PieceId, Refusal};

use super::signals;
use crate::connection::Connection;

/// Changes come in bursts, and one reading serves a whole burst.
const BURST: Duration = Duration::from_millis(20);

enum Wake {
    Changed(Change),
    EngineGone,
    Signalled { exit_code: u8 },
}

/// What happened since the last look.
#[derive(Default)]
pub struct News {
    pub events: bool,
    pub transcript: bool,
    pub may_rest: bool,
    pub signal_exit_code: Option<u8>,
}

impl News {
    pub fn is_any(&self) -> bool {
        self.events || self.transcript
    }
}

pub struct Changes {
    sender: Sender<Wake>,
    wakes: Receiver<Wake>,
}

impl Changes {
    pub fn open(engine: &Connection) -> Result<Self, Refusal> {
        let (sender, wakes) = channel();
        let changes = Self { sender, wakes };
        changes.watch(engine)?;
        Ok(changes)
    }

    /// Makes Ctrl-C news, and with `termination` also the signals that ask a process to end.
    pub fn hear_signals(&self, termination: bool) -> Result<(), Refusal> {
        let sender = self.sender.clone();
        let tell = move |exit_code| drop(sender.send(Wake::Signalled { exit_code }));
        signals::on_first(termination, tell).map_err(|error| {
            Refusal::new(Code::Internal, format!("Signals cannot be handled: {error}."))
                .hint("Check the limit on open files, and try again.")
        })
    }

    /// Waits for any change, or until `deadline`, and keeps what concerns `piece`. `None` is all.
    pub fn next(
        &mut self,
        engine: &Connection,
        piece: Option<PieceId>,
        deadline: Option<Instant>,
    ) -> Result<News, Refusal> {
        let patience = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let mut news = News::default();
        let Ok(first) = self.wakes.recv_timeout(patience.unwrap_or(Duration::MAX)) else {
            return Ok(news);
        };
        thread::sleep(BURST);
        let concerns = |changed| piece.is_none_or(|piece| piece == changed);
        for wake in [first].into_iter().chain(self.wakes.try_iter()) {
            match wake {
                Wake::Changed(Change::Piece { piece, at_rest }) if concerns(piece) => {
                    news.events = true;
                    news.may_rest |= at_rest;
                }
                Wake::Changed(Change::Transcript { piece, .. }) if concerns(piece) => {
                    news.transcript = true;
                }
                Wake::Changed(Change::Piece { .. } | Change::Transcript { .. }) => {}
                Wake::Changed(Change::Everything) => (news.events, news.may_rest) = (true, true),
                Wake::EngineGone => {
                    self.watch(engine)?;
                    (news.events, news.may_rest) = (true, true);
                }
                Wake::Signalled { exit_code } => news.signal_exit_code = Some(exit_code),
            }
        }
        Ok(news)
    }

    fn watch(&self, engine: &Connection) -> Result<(), Refusal> {
        let feed = engine.watch()?;
        let sender = self.sender.clone();
        thread::spawn(move || {
            feed.map(Wake::Changed).chain([Wake::EngineGone]).all(|wake| sender.send(wake).is_ok())
        });
        Ok(())
    }
}
