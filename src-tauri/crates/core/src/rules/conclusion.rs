//! What a person does from Review: follow up, update from the base, send it on, or close it.

use super::Transition;
use crate::CommentedLine;
use crate::PullRequestState;
use crate::job::Work;
use crate::piece::Piece;
use crate::spec::{TaskSpec, check_tasks};
use crate::task::{LandedBy, Next};
use crate::text::headline;
use crate::{
    Addition, Code, Comment, Concluded, Conclusion, Cue, Event, MergeOrder, Origin, PieceState,
    Refusal, Role, SprintPhase, TaskKey,
};

const TITLE_CHARS: usize = 60;

impl Piece {
    /// `verb` completes "cannot be …": "merged".
    pub fn check_reviewed(&self, verb: &str) -> Result<(), Refusal> {
        let hint = match self.record.state {
            PieceState::Review | PieceState::Done => return Ok(()),
            PieceState::Draft => return Err(self.draft_refusal()),
            PieceState::Running => "Wait until it reaches Review, or go there with `advance`.",
            PieceState::Halted => "Settle its tasks, or go on to Review with `advance`.",
            PieceState::Paused | PieceState::Checkpoint => {
                "Resume it, or go on to Review with `advance`."
            }
        };
        let (name, state) = (&self.record.name, self.record.state.name());
        let message = format!("The piece `{name}` cannot be {verb} yet: its state is `{state}`.");
        Err(Refusal::new(Code::NotOffered, message).hint(hint))
    }

    /// A red tip is often fixed on the base, so a piece that is halted by one may update before
    /// Review.
    pub fn check_may_sync(&self) -> Result<(), Refusal> {
        if self.awaits_green() && self.is_at_rest() && self.record.state == PieceState::Halted {
            return Ok(());
        }
        self.check_reviewed("updated from its base")
    }

    /// Whether the piece was merged or pushed without a required run of the gate.
    pub fn was_gate_skipped(&self) -> bool {
        self.record.lifecycle.conclusion.as_ref().is_some_and(|concluded| concluded.skipped_gate)
    }

    /// The commit of the base that the piece's branch was made from, or last updated to.
    pub fn base_commit(&self) -> Option<&str> {
        let start = self.record.start.as_ref()?;
        Some(self.record.lifecycle.synced.as_deref().unwrap_or(&start.base_commit))
    }

    /// The task that was made of this comment, if one was.
    pub fn follow_up_of(&self, comment: &Comment) -> Option<&crate::Task> {
        // A later verdict may repeat a finding, for a newer version of its file.
        let plain = |comment: &Comment| Comment { version: None, ..comment.trimmed() };
        let wanted = Some(plain(comment));
        let is_its =
            |task: &&crate::Task| task.progress.origin.comment.as_ref().map(plain) == wanted;
        self.tasks().iter().rfind(is_its)
    }

    pub(super) fn sync_task(&self, base: &str, commit: &str) -> TaskSpec {
        self.merge_task("sync", format!("Update from {base}"), &format!("`{base}`"), commit)
    }

    pub(super) fn merge_task(
        &self,
        id: &str,
        title: String,
        source: &str,
        commit: &str,
    ) -> TaskSpec {
        let brief = format!(
            "Reprise merges {source}, at commit {commit}, into this worktree. If `git status` shows \
             conflicts, resolve each so that the intent of both sides is kept, and commit the merge. \
             Then mend whatever the merge has broken, but do not bring back what {source} has \
             dropped. Keep the merge commit: where you would rebase, merge instead."
        );
        let id = self.free_id(id, |_| false);
        TaskSpec {
            id,
            title: Some(title),
            brief: Some(brief),
            may_be_empty: Some(true),
            ..TaskSpec::default()
        }
    }

    /// What the verdict and the tasks' reviewers have found.
    pub fn findings(&self) -> impl Iterator<Item = &Comment> {
        let reviews = self.tasks().iter().flat_map(|task| &task.progress.reviews);
        let of_reviewers = reviews.flat_map(|review| &review.opinion).flat_map(|it| &it.findings);
        self.record
            .lifecycle
            .verdict
            .iter()
            .flat_map(|verdict| &verdict.findings)
            .chain(of_reviewers)
    }

    /// Whether a person closed the piece. Its unfinished tasks offer no actions until it is
    /// reopened.
    pub(super) fn is_closed(&self) -> bool {
        self.record.state == PieceState::Done
            && self
                .record
                .lifecycle
                .conclusion
                .as_ref()
                .is_some_and(|it| it.how == Conclusion::Closed)
    }

    pub(super) fn closed_refusal(&self) -> Refusal {
        Refusal::new(Code::NotOffered, format!("The piece `{}` is closed.", self.record.name))
            .hint("A new task reopens it: use `follow-up` or `add`.")
    }

    /// Whether the piece is done, and has no pull request that may still want something.
    pub fn is_over(&self) -> bool {
        self.record.state == PieceState::Done
            && self.followed().is_none()
            && self.pull_request_problem().is_none()
    }

    pub(super) fn is_closable(&self) -> bool {
        let state = self.record.state;
        state != PieceState::Draft && !self.is_over() && (self.is_at_rest() || state.is_finished())
    }
}

impl Comment {
    /// The comment in the form that is compared: trimmed, and with no line unless it has a file.
    fn trimmed(&self) -> Self {
        let line = self.line.filter(|_| self.path.is_some());
        Self {
            text: self.text.trim().to_owned(),
            path: self.path.clone(),
            line,
            version: self.version.clone().filter(|_| line.is_some()),
        }
    }
}

fn follow_up_brief(
    Comment { text, path, line, .. }: &Comment,
    found: Option<&CommentedLine>,
) -> String {
    let place = match (path, found.map_or(*line, |found| found.at_tip)) {
        (Some(path), Some(line)) => format!(" on line {line} of `{path}`"),
        (Some(path), None) => format!(" on `{path}`"),
        (None, _) => String::new(),
    };
    let quote = match found {
        Some(CommentedLine { text, at_tip: Some(_) }) => {
            format!("\n\nThat line reads:\n\n    {text}")
        }
        Some(CommentedLine { text, at_tip: None }) => format!(
            "\n\nIt is about this line, which later work has changed or removed:\n\n    {text}"
        ),
        None => String::new(),
    };
    format!("Deal with this comment from the review of the piece{place}:\n\n{}{quote}", text.trim())
}

impl Transition<'_> {
    /// The same comment makes no second task while its first is unfinished.
    pub(crate) fn follow_up(
        &mut self,
        comment: &Comment,
        line: Option<&CommentedLine>,
    ) -> Result<(), Refusal> {
        if self.piece.record.start.is_none() {
            return Err(self.piece.draft_refusal());
        }
        if comment.text.trim().is_empty() {
            return Err(Refusal::new(Code::BadUsage, "The comment is empty.")
                .hint("Say what should change."));
        }
        if self.piece.follow_up_of(comment).is_some_and(|task| !task.is_settled()) {
            return Ok(());
        }
        let task = TaskSpec {
            id: self.piece.free_id("follow-up", |_| false),
            title: Some(headline(&comment.text, TITLE_CHARS)),
            brief: Some(follow_up_brief(comment, line)),
            ..TaskSpec::default()
        };
        check_tasks(std::slice::from_ref(&task), |_| false)?;
        let origin = Origin::generated(Role::Doer(SprintPhase::Build));
        self.add_requested(task, Origin { comment: Some(comment.trimmed()), ..origin });
        self.activate_piece();
        Ok(())
    }

    pub(crate) fn sync(&mut self, base: &str, commit: String) -> Result<(), Refusal> {
        self.piece.check_may_sync()?;
        let task = self.piece.sync_task(base, &commit);
        self.add_requested(task, Origin::generated(Role::Sync { commit }));
        self.activate_piece();
        Ok(())
    }

    /// Adds the task that Reprise makes for a button that a person pressed.
    pub(super) fn add_requested(&mut self, task: TaskSpec, origin: Origin) {
        let purpose = Addition::Requested { title: task.title().to_owned() };
        self.log(Event::TaskAdded { id: task.id.clone(), purpose });
        self.append_tasks(vec![(task, origin)]);
    }

    /// Orders the merge if the task exists to merge a commit, and returns whether it did. A task
    /// that resumes a conversation has merged already.
    pub(super) fn begin_merge(&mut self, at: TaskKey, next: &Next) -> bool {
        let task = self.task(at);
        let Some(commit) = task.merges().map(str::to_owned) else { return false };
        let merges = !task.is_in_review() && task.conversation().is_none();
        if merges {
            self.piece.update(at, |task| task.progress.mark_worked_in());
            self.piece.assign_job(at, Work::Merge(MergeOrder { commit, cue: next.cue.clone() }));
        }
        merges
    }

    /// A clean merge lands without an agent, except on a retry, which must fix what the gate found.
    pub(super) fn merged(&mut self, at: TaskKey, cue: Cue, conflicts: Vec<String>) {
        if conflicts.is_empty() && self.task(at).attempts.len() == 1 {
            return self.begin_landing(at, Vec::new(), LandedBy::Operator);
        }
        if !conflicts.is_empty() {
            self.log_and_note(at, Event::SyncConflict { paths: conflicts });
        }
        self.launch(at, cue);
    }

    /// A piece that was reopened meanwhile goes on, since its new work is not in what was sent.
    pub(crate) fn conclude_if_finished(&mut self, conclusion: Conclusion, skipped_gate: bool) {
        if self.piece.is_finished() {
            self.conclude(conclusion, skipped_gate);
        }
    }

    fn conclude(&mut self, conclusion: Conclusion, skipped_gate: bool) {
        if skipped_gate {
            self.log(Event::GateSkipped);
        }
        let event = match conclusion.clone() {
            Conclusion::Merged { into } => Some(Event::PieceMerged { into }),
            // The push has logged itself, and its pull request goes on being followed.
            Conclusion::Sent { .. } => None,
            Conclusion::Closed => Some(Event::PieceClosed),
        };
        if let Some(event) = event {
            self.piece
                .edit()
                .lifecycle
                .following
                .take_if(|it| it.state() == PullRequestState::Open);
            self.log(event);
        }
        if self.piece.is_verdict_pending() {
            self.log(Event::VerdictStopped);
        }
        self.piece.edit().lifecycle.conclusion =
            Some(Concluded::new(conclusion, skipped_gate, self.now.wall));
    }

    pub(super) fn close(&mut self) -> Result<(), Refusal> {
        if self.piece.is_over() {
            return Ok(());
        }
        if !self.piece.is_closable() {
            self.piece.check_at_rest("closed")?;
        }
        self.piece.edit().lifecycle.abort_sprint(self.now.wall);
        self.skip_remaining_work();
        self.conclude(Conclusion::Closed, false);
        Ok(())
    }
}
