//! From a finished launch to the landing queue: whether there is work, and whether it may land.

use super::Transition;
use crate::event::NOT_ITS_WORK;
use crate::flow::Leftovers;
use crate::job::{SealOrder, Sealed, Work};
use crate::piece::Piece;
use crate::task::{LandedBy, Task, TaskStatus};
use crate::{Attempt, ChangedPath, Event, Failure, FailureKind, Role, TaskKey};

/// A question comes last in an agent's closing words, so a card quotes their end.
const QUOTED_CHARS: usize = 1200;

impl Piece {
    /// A person who lands work takes it as it is, so its leftovers are committed whatever the setting says.
    pub fn leftovers(&self, at: TaskKey) -> Leftovers {
        match self.task(at).status() {
            TaskStatus::Landing { by: LandedBy::Agent, .. } => self.flow().leftovers,
            _ => Leftovers::Commit,
        }
    }
}

impl Task {
    /// Whether its worktree may hold something that `by` means to land.
    fn has_work_to_seal(&self, by: LandedBy) -> bool {
        let progress = &self.progress;
        match by {
            LandedBy::Agent => progress.has_work() && !self.wrote_nothing(),
            LandedBy::Operator | LandedBy::Hand => progress.has_work() || progress.has_worktree,
        }
    }

    /// Whether the attempts show that no agent wrote anything. A merge of the base needs no agent,
    /// and a task that was restored from a backup may have work but no attempt.
    fn wrote_nothing(&self) -> bool {
        !matches!(self.progress.origin.role, Role::Sync { .. } | Role::TakeIn { .. })
            && !self.attempts.is_empty()
            && !self.attempts.iter().any(Attempt::may_have_written)
    }

    /// Whether the worktree was changed only by a hook, the agent's CLI or a person.
    fn holds_others_changes(&self) -> bool {
        let snapshot = self.attempts.last().and_then(|attempt| attempt.snapshot.as_ref());
        self.wrote_nothing() && snapshot.is_some_and(|it| it.commits + it.edits > 0)
    }

    fn why_unchanged(&self) -> Option<&str> {
        self.attempts.last()?.why_unchanged()
    }

    fn failure_without_changes(&self, denied: &[String]) -> Failure {
        let (kind, mut reason) = match denied {
            [] => (FailureKind::NoChanges, "It finished, but it changed nothing.".to_owned()),
            _ => (
                FailureKind::Permission,
                format!("It changed nothing, and these calls were denied: {}.", denied.join("; ")),
            ),
        };
        if self.holds_others_changes() {
            reason += &format!(" {NOT_ITS_WORK} Land takes them as they are.");
        }
        if !self.closing_words().is_empty() {
            let words = self.closing_words();
            let start = words.char_indices().rev().nth(QUOTED_CHARS).map_or(0, |(at, _)| at);
            let cut = if start > 0 { "…" } else { "" };
            reason += &format!(" Its closing words:\n{cut}{}", &words[start..]);
        }
        Failure::new(kind, reason)
    }
}

impl Transition<'_> {
    pub(super) fn begin_landing(&mut self, at: TaskKey, denied: Vec<String>, by: LandedBy) {
        self.piece.update(at, |task| {
            task.progress.leave_review();
            task.progress.status = TaskStatus::Landing { place: None, by };
            task.progress.revision += 1;
            if by != LandedBy::Agent {
                task.with_attempt(|attempt| attempt.handed_back = true);
                // What a person made there must be rebuilt if the worktree goes before it has landed.
                if task.progress.has_worktree {
                    task.progress.mark_worked_in();
                }
            }
        });
        if self.task(at).has_work_to_seal(by) && !self.piece.leaves_out_work_of(at) {
            self.piece.assign_job(at, Work::Seal(SealOrder { denied }));
        } else {
            self.sealed(at, Vec::new(), &denied);
        }
    }

    pub(super) fn seal_finished(&mut self, at: TaskKey, denied: &[String], sealed: Sealed) {
        let Sealed { changed, setup_overlaps, suspects } = sealed;
        self.piece.update(at, |task| task.progress.cautions.setup_overlaps = setup_overlaps);
        // With no net change nothing lands, so suspect files in the commits do not matter.
        let lands_nothing = changed.is_empty() && self.task(at).merges().is_none();
        if lands_nothing || !self.stop_for_suspects(at, suspects) {
            self.sealed(at, changed, denied)
        }
    }

    fn sealed(&mut self, at: TaskKey, changed: Vec<ChangedPath>, denied: &[String]) {
        let (by, empty) = (self.landed_by(at).unwrap_or(LandedBy::Agent), changed.is_empty());
        if !empty {
            self.piece.update(at, |task| {
                task.progress.mark_worked_in();
                task.with_attempt(|attempt| attempt.closing_report = None);
            });
        }
        let task = self.task(at);
        let may_be_empty = task.spec.may_be_empty()
            || task.why_unchanged().is_some()
            || self.piece.leaves_out_work_of(at);
        let owes_change = empty && by != LandedBy::Hand && !may_be_empty;
        let protected = self.piece.unapproved(at, changed.clone());
        if owes_change && self.deliver_late_wrap_up(at) {
            return;
        }
        self.drop_wrap_up(at);
        if owes_change {
            self.fail(at, self.task(at).failure_without_changes(denied));
        } else if !protected.is_empty() {
            self.block_for_approval(at, protected);
        } else if !self.send_to_reviewer(at, &changed) {
            self.log_why_nothing_lands(at);
            self.join_queue(at, by, changed);
        }
    }

    fn log_why_nothing_lands(&mut self, at: TaskKey) {
        if let Some(why) = self.task(at).why_unchanged().filter(|_| !self.is_by_hand(at)) {
            self.log_and_note(at, Event::TaskUnchanged { why: why.to_owned() });
        }
        if self.task(at).holds_others_changes() {
            self.log_and_note(at, Event::ChangesLeftOut);
        }
    }
}
