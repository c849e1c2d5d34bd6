//! The rules, one file per topic. Each works on a [`Turn`]: one piece at one moment.

mod actions;
mod configure;
mod drafts;
mod holds;
mod landing;
mod offers;
mod policy;
mod reports;
mod schedule;
mod steering;
mod touches;

pub(crate) use policy::backoff;

use crate::flow::Resolved;
use crate::hold::Holds;
use crate::input::Now;
use crate::piece::Piece;
use crate::task::{Phase, Task};
use crate::transcript::Level;

pub(crate) struct Turn<'a> {
    pub piece: &'a mut Piece,
    pub holds: &'a mut Holds,
    pub now: Now,
    /// What the piece would freeze if the operator set it going again. `None` while it is locked.
    pub settings_on_resume: Option<Resolved>,
}

impl Turn<'_> {
    fn task(&self, at: usize) -> &Task {
        &self.piece.tasks()[at]
    }

    fn rest(&mut self, at: usize, phase: Phase) {
        let now = self.now.wall;
        self.piece.update(at, |task| task.rest(phase, now));
    }

    /// Says it in the events, and in its place in the task's transcript.
    fn announce(&mut self, at: usize, kind: &'static str, level: Level, text: impl Into<String>) {
        let text = text.into();
        self.piece.update(at, |task| task.note(level, &text));
        self.piece.tell(Some(at), kind, level, text);
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
