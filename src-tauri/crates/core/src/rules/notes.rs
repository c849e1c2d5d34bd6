//! Notes, which are nudges and wrap-ups. One reaches an agent within its turn, or waits for the
//! next launch.

use super::Transition;
use crate::failure::Source;
use crate::job::{AfterStop, HandoffOrder, Job, JobRef, Work};
use crate::piece::Piece;
use crate::task::WrapUp;
use crate::{Event, Failure, FailureKind, LaunchEnding, Note, NoteKind, Outcome, TaskKey};

impl Piece {
    pub fn notes_to_send(&self, reference: &JobRef) -> Vec<&Note> {
        let task =
            reference.task.as_ref().and_then(|id| self.index.key_of(id)).map(|at| self.task(at));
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

impl Transition<'_> {
    fn queue_note(&mut self, at: TaskKey, kind: NoteKind, text: String) -> Note {
        let note = Note { id: self.piece.new_id().0, kind, text };
        self.piece.update(at, |task| task.progress.inbox.push(note.clone()));
        note
    }

    pub(super) fn nudge(&mut self, at: TaskKey, text: String) {
        self.log_task(at, Event::NudgeSent);
        self.queue_note(at, NoteKind::Nudge, text);
    }

    pub(super) fn note_received(&mut self, at: TaskKey, id: u32) {
        let Some(place) = self.task(at).progress.inbox.iter().position(|note| note.id == id) else {
            return;
        };
        if self.piece.update(at, |task| task.progress.inbox.remove(place)).kind == NoteKind::Nudge {
            self.log_task(at, Event::NudgeReceived);
        }
    }

    pub(super) fn notes_received(&mut self, at: TaskKey, job: &Job, ending: &LaunchEnding) {
        let Work::Launch(order) = &job.work else { return };
        let was_read = ending.answered || matches!(ending.outcome, Outcome::Finished { .. });
        let in_prompt = order.notes.iter().filter(|_| was_read).map(|note| note.id);
        in_prompt.chain(ending.received.iter().copied()).for_each(|id| self.note_received(at, id));
    }

    pub(super) fn has_unread_nudge(&self, at: TaskKey) -> bool {
        self.task(at).progress.inbox.iter().any(|note| note.kind == NoteKind::Nudge)
    }

    pub(super) fn read_late_nudge(&mut self, at: TaskKey) {
        self.log_and_note(at, Event::NudgeLate);
        self.resume_task(at, None);
    }

    pub(super) fn looping(&mut self, at: TaskKey, seen: String) {
        let task = self.task(at);
        if task.progress.wrap_up.is_some()
            || task.live_launch().is_none_or(|job| job.stop.is_some())
        {
            return;
        }
        if self.has_first_step(at, FailureKind::Looping)
            && !task.only_reads()
            && self.agent(at).is_some_and(crate::flow::Agent::takes_notes)
        {
            self.wrap_up(at, seen, false);
        } else {
            self.stop(at, AfterStop::Failed(Failure::new(FailureKind::Looping, seen)));
        }
    }

    pub(super) fn wrap_up(&mut self, at: TaskKey, seen: String, by_operator: bool) {
        self.log_task(at, Event::WrapUpStarted { seen: seen.clone() });
        let wrap_up = WrapUp {
            note: self.queue_note(at, NoteKind::WrapUp, seen),
            at: self.now.wall,
            by_operator,
        };
        self.piece.update(at, |task| task.progress.wrap_up = Some(wrap_up));
    }

    /// Hands off if the launch ended in a wrap-up, and returns whether it did. A wrap-up never
    /// makes a task done.
    pub(super) fn end_wrap_up(&mut self, at: TaskKey, outcome: &Outcome) -> bool {
        let progress = &self.task(at).progress;
        let Some(WrapUp { note, at: since, by_operator }) = progress.wrap_up.clone() else {
            return false;
        };
        let was_read = !progress.inbox.contains(&note);
        let words = match outcome {
            // The agent finished before the note reached it. Sealing shows whether it did any work.
            Outcome::Finished { .. } if !was_read && !by_operator => return false,
            Outcome::Finished { summary, .. } => Some(summary.clone()).filter(|_| was_read),
            Outcome::Failed(failure)
                if !by_operator && (!was_read || failure.handling().source == Source::Provider) =>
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

    /// Resumes the conversation for a wrap-up that came too late in its turn, and returns whether
    /// one was due.
    pub(super) fn deliver_late_wrap_up(&mut self, at: TaskKey) -> bool {
        let is_owed = self.task(at).progress.wrap_up.is_some();
        if is_owed {
            self.resume_task(at, None);
        }
        is_owed
    }

    pub(super) fn drop_wrap_up(&mut self, at: TaskKey) {
        if self.task(at).progress.wrap_up.is_some() {
            self.piece.update(at, |task| {
                task.progress.wrap_up = None;
                task.progress.inbox.retain(|note| note.kind != NoteKind::WrapUp);
            });
        }
    }
}
