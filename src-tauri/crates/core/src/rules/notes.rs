//! Nudges and wrap-ups: words that reach an agent within its turn, or wait for its next launch.

use super::Turn;
use crate::job::{AfterStop, HandoffOrder, Job, JobRef, Work};
use crate::piece::Piece;
use crate::task::{Phase, WrapUp};
use crate::transcript::Level;
use crate::{Ending, Failure, FailureKind, Note, NoteKind, Outcome};

impl Piece {
    pub fn notes_to_post(&self, reference: &JobRef) -> Vec<&Note> {
        let task = reference
            .task
            .as_ref()
            .and_then(|id| self.index.position(id))
            .map(|at| &self.tasks()[at]);
        match (task, self.job(reference)) {
            (Some(task), Some(Job { work: Work::Launch(order), pid: Some(_), .. }))
                if !task.only_reads()
                    && task.agent(self.flow()).is_some_and(|agent| agent.takes_notes()) =>
            {
                task.progress.inbox.iter().filter(|note| !order.notes.contains(note)).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Turn<'_> {
    fn post(&mut self, at: usize, kind: NoteKind, text: String) -> Note {
        let note = Note { id: self.piece.new_id().0, kind, text };
        self.piece.update(at, |task| task.progress.inbox.push(note.clone()));
        note
    }

    pub(super) fn nudge(&mut self, at: usize, text: String) {
        self.piece.tell(Some(at), "nudge_sent", Level::Info, "You sent a nudge.");
        self.post(at, NoteKind::Nudge, text);
    }

    pub(super) fn take_receipt(&mut self, at: usize, id: u32) {
        let Some(place) = self.task(at).progress.inbox.iter().position(|note| note.id == id) else {
            return;
        };
        if self.piece.update(at, |task| task.progress.inbox.remove(place)).kind == NoteKind::Nudge {
            self.piece.tell(
                Some(at),
                "nudge_received",
                Level::Info,
                "Your nudge has reached the agent.",
            );
        }
    }

    pub(super) fn take_receipts(&mut self, at: usize, job: &Job, ending: &Ending) {
        let Work::Launch(order) = &job.work else { return };
        let was_read = ending.answered || matches!(ending.outcome, Outcome::Finished { .. });
        let in_prompt = order.notes.iter().filter(|_| was_read).map(|note| note.id);
        in_prompt.chain(ending.received.iter().copied()).for_each(|id| self.take_receipt(at, id));
    }

    pub(super) fn has_unread_nudge(&self, at: usize) -> bool {
        self.task(at).progress.inbox.iter().any(|note| note.kind == NoteKind::Nudge)
    }

    pub(super) fn read_late_nudge(&mut self, at: usize) {
        let text = "A nudge came as it finished, so it goes on to read it.";
        self.announce(at, "nudge_late", Level::Info, text);
        self.rest(at, Phase::Pending(self.task(at).next_launch(None, None)));
    }

    pub(super) fn looping(&mut self, at: usize, seen: String) {
        let task = self.task(at);
        if task.progress.wrap_up.is_some()
            || task.live_launch().is_none_or(|job| job.stop.is_some())
        {
            return;
        }
        if self.has_first_step(at, FailureKind::Looping)
            && !task.only_reads()
            && self.provider(at).is_some_and(crate::flow::Agent::takes_notes)
        {
            self.wrap_up(at, seen, false);
        } else {
            self.stop(at, AfterStop::Failed(Failure::new(FailureKind::Looping, seen)));
        }
    }

    pub(super) fn wrap_up(&mut self, at: usize, seen: String, by_operator: bool) {
        self.piece.tell(
            Some(at),
            "wrap_up_started",
            Level::Warning,
            format!("Asked to wrap up. {seen}"),
        );
        let wrap_up =
            WrapUp { note: self.post(at, NoteKind::WrapUp, seen), at: self.now.wall, by_operator };
        self.piece.update(at, |task| task.progress.wrap_up = Some(wrap_up));
    }

    /// Whether the launch's end was that of a wrap-up, which never makes a task done.
    pub(super) fn end_wrap_up(&mut self, at: usize, outcome: &Outcome) -> bool {
        let progress = &self.task(at).progress;
        let Some(WrapUp { note, at: since, by_operator }) = progress.wrap_up.clone() else {
            return false;
        };
        let was_read = !progress.inbox.contains(&note);
        let words = match outcome {
            // It finished before it was told. Whether that was a good finish shows at the seal.
            Outcome::Finished { .. } if !was_read && !by_operator => return false,
            Outcome::Finished { summary, .. } => Some(summary.clone()).filter(|_| was_read),
            Outcome::Failed(failure)
                if !by_operator
                    && (!was_read || failure.kind.is_some_and(FailureKind::is_providers)) =>
            {
                self.drop_wrap_up(at);
                return false;
            }
            _ => None,
        };
        self.drop_wrap_up(at);
        self.hand_off(
            at,
            HandoffOrder {
                cause: Failure::new(FailureKind::Looping, note.text),
                commit_since: Some(since),
                words,
                by_operator,
            },
        );
        true
    }

    /// A loop that showed only as the turn ended gets its wrap-up in a warm resume.
    pub(super) fn deliver_late_wrap_up(&mut self, at: usize) -> bool {
        let is_owed = self.task(at).progress.wrap_up.is_some();
        if is_owed {
            self.rest(at, Phase::Pending(self.task(at).next_launch(None, None)));
        }
        is_owed
    }

    pub(super) fn drop_wrap_up(&mut self, at: usize) {
        if self.task(at).progress.wrap_up.is_some() {
            self.piece.update(at, |task| {
                task.progress.wrap_up = None;
                task.progress.inbox.retain(|note| note.kind != NoteKind::WrapUp);
            });
        }
    }
}
