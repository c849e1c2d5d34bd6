//! From a good finish to the landing queue: whether there is work, and whether it may go on.

use super::Turn;
use crate::flow::Leftovers;
use crate::job::Work;
use crate::piece::Piece;
use crate::task::{Lander, Phase, Task};
use crate::transcript::Level;
use crate::{Attempt, ChangedPath, Failure, FailureKind, Role};

/// A question comes last in an agent's closing words, so a card quotes their end.
const QUOTED_CHARS: usize = 1200;
const NOT_ITS_WORK: &str = "It made no call that could write, so the changes in its worktree are \
                            not its own, and do not land by themselves.";

impl Piece {
    /// A person who lands work takes it as it is, so its leftovers are committed whatever the setting says.
    pub fn leftovers(&self, at: usize) -> Leftovers {
        match self.tasks()[at].phase() {
            Phase::Landing { by: Lander::Agent, .. } => self.flow().leftovers,
            _ => Leftovers::Commit,
        }
    }
}

impl Task {
    /// Whether its worktree may hold something that `by` means to land.
    fn has_work_to_seal(&self, by: Lander) -> bool {
        let progress = &self.progress;
        match by {
            Lander::Agent => progress.has_work && !self.wrote_nothing(),
            Lander::Operator | Lander::Hand => progress.has_work || progress.has_worktree,
        }
    }

    /// The merge of the base is the engine's own work, and needs no call of an agent's.
    fn wrote_nothing(&self) -> bool {
        !matches!(self.progress.origin.role, Role::Sync { .. })
            && !self.attempts.iter().any(Attempt::may_have_written)
    }

    /// A hook, the agent's CLI or a person has changed the worktree, and the agent has not.
    fn holds_others_changes(&self) -> bool {
        let snapshot = self.attempts.last().and_then(|attempt| attempt.snapshot.as_ref());
        self.wrote_nothing() && snapshot.is_some_and(|it| it.commits + it.edits > 0)
    }

    fn why_unchanged(&self) -> Option<&str> {
        self.attempts.last()?.why_unchanged()
    }

    fn failure_without_changes(&self, denied: &[String]) -> Failure {
        let mut failure = match denied {
            [] => Failure::new(FailureKind::NoChanges, "It finished, but it changed nothing."),
            _ => Failure::new(
                FailureKind::Permission,
                format!("It changed nothing, and these calls were denied: {}.", denied.join("; ")),
            ),
        };
        if self.holds_others_changes() {
            failure.reason += &format!(" {NOT_ITS_WORK} Land takes them as they are.");
        }
        if !self.closing_words().is_empty() {
            let words = self.closing_words();
            let start = words.char_indices().rev().nth(QUOTED_CHARS).map_or(0, |(at, _)| at);
            let cut = if start > 0 { "…" } else { "" };
            failure.reason += &format!(" Its closing words:\n{cut}{}", &words[start..]);
        }
        failure
    }
}

impl Turn<'_> {
    pub(super) fn begin_landing(&mut self, at: usize, denied: Vec<String>, by: Lander) {
        self.piece.update(at, |task| {
            task.progress.under_review = None;
            task.progress.phase = Phase::Landing { ticket: None, by };
            task.progress.revision += 1;
            if by != Lander::Agent {
                task.with_attempt(|attempt| attempt.handed_back = true);
            }
        });
        if self.task(at).has_work_to_seal(by) {
            self.piece.assign(at, Work::Seal { denied });
        } else {
            self.sealed(at, Vec::new(), &denied);
        }
    }

    pub(super) fn sealed(&mut self, at: usize, changed: Vec<ChangedPath>, denied: &[String]) {
        let (by, empty) = (self.lander(at).unwrap_or(Lander::Agent), changed.is_empty());
        if !empty {
            self.piece.update(at, |task| {
                task.progress.has_work = true;
                task.with_attempt(|attempt| attempt.closing_report = None);
            });
        }
        let task = self.task(at);
        let may_be_empty = task.spec.may_be_empty() || task.why_unchanged().is_some();
        let owes_change = empty && by != Lander::Hand && !may_be_empty;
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
            self.tell_why_nothing_lands(at);
            self.join_queue(at, by, changed);
        }
    }

    fn tell_why_nothing_lands(&mut self, at: usize) {
        if let Some(why) = self.task(at).why_unchanged().filter(|_| !self.is_by_hand(at)) {
            let text = format!("It reports that no change is needed: {why}");
            self.announce(at, "task_unchanged", Level::Info, text);
        }
        if self.task(at).holds_others_changes() {
            self.announce(at, "changes_left_out", Level::Warning, NOT_ITS_WORK);
        }
    }
}
