//! What only a person can resolve: questions, the host, permissions and protected paths.

use globset::{GlobBuilder, GlobSetBuilder};

use super::Transition;
use crate::piece::Piece;
use crate::screening::Suspect;
use crate::task::{Block, LandedBy, Next, TaskStatus};
use crate::{ChangedPath, Event, Failure, FailureKind, TaskKey};

const PATHS_NAMED: usize = 5;
const SUSPECTS_NAMED: usize = 20;

impl Piece {
    /// The protected paths in `changed` that lack approval. An approval covers exact content, so a
    /// later change needs a new one.
    pub(super) fn unapproved(
        &self,
        at: TaskKey,
        mut changed: Vec<ChangedPath>,
    ) -> Vec<ChangedPath> {
        let mut globs = GlobSetBuilder::new();
        for glob in &self.flow().protected {
            // As in .gitignore, a folder covers all that is in it.
            let glob = glob.trim_start_matches("./").trim_matches('/');
            for pattern in [glob.to_owned(), format!("{glob}/**")] {
                if let Ok(pattern) = GlobBuilder::new(&pattern).build() {
                    globs.add(pattern);
                }
            }
        }
        let (protected, approved) =
            (globs.build().unwrap_or_default(), &self.task(at).progress.approved);
        changed.retain(|change| protected.is_match(&change.path) && !approved.contains(change));
        changed
    }
}

impl Transition<'_> {
    pub(super) fn block(&mut self, at: TaskKey, failure: Failure, protected: Vec<ChangedPath>) {
        self.drop_wrap_up(at);
        self.record_failure(at, Event::TaskBlocked, &failure);
        // Denied calls kept the work from being done, so there is no landing to resume.
        let landing = self.landed_by(at).filter(|_| !failure.is(FailureKind::Permission));
        let block = Block { failure, landing, protected, acknowledged: false, diagnosis: None };
        self.set_status(at, TaskStatus::Blocked(block));
    }

    pub(super) fn block_for_approval(&mut self, at: TaskKey, protected: Vec<ChangedPath>) {
        let mut paths: Vec<_> =
            protected.iter().take(PATHS_NAMED).map(|change| change.path.clone()).collect();
        paths.extend(
            (protected.len() > PATHS_NAMED)
                .then(|| format!("and {} more", protected.len() - PATHS_NAMED)),
        );
        let reason = format!("It changes {}, which needs your approval.", paths.join(", "));
        self.block(at, Failure::new(FailureKind::ProtectedPath, reason), protected);
    }

    /// Returns whether suspect files keep the work from landing. The agent gets a chance to remove
    /// them before a person is asked.
    pub(super) fn stop_for_suspects(&mut self, at: TaskKey, mut suspects: Vec<Suspect>) -> bool {
        suspects.retain(|suspect| !self.task(at).progress.approved.contains(&suspect.file));
        if suspects.is_empty() {
            return false;
        }
        let named = suspects
            .iter()
            .take(SUSPECTS_NAMED)
            .map(|it| format!("`{}` {}.", it.file.path, it.finding));
        let more = (suspects.len() > SUSPECTS_NAMED)
            .then(|| format!("There are {} more.", suspects.len() - SUSPECTS_NAMED));
        let failure =
            Failure::new(FailureKind::SuspectFiles, Vec::from_iter(named.chain(more)).join("\n"));
        if self.landed_by(at) != Some(LandedBy::Agent) || !self.first_step(at, &failure) {
            self.block(at, failure, suspects.into_iter().map(|suspect| suspect.file).collect());
        }
        true
    }

    pub(super) fn approve(&mut self, at: TaskKey) {
        let TaskStatus::Blocked(block) = self.task(at).status().clone() else { return };
        let suspect_files = block.failure.is(FailureKind::SuspectFiles);
        self.log_and_note(at, Event::TaskApproved { suspect_files });
        self.piece.update(at, |task| task.progress.approved.extend(block.protected));
        // Approving does not carry out a blocked Mark Completed. The work goes through the gate.
        let by = block.landing.filter(|by| *by != LandedBy::Hand).unwrap_or(LandedBy::Operator);
        self.resume_landing(at, by);
    }

    pub(super) fn unblock(&mut self, at: TaskKey, message: Option<String>, rebase: bool) {
        let TaskStatus::Blocked(block) = self.task(at).status().clone() else { return };
        self.log_task(at, Event::TaskUnblocked);
        match block.landing {
            Some(by)
                if message.is_none()
                    && matches!(
                        block.failure.kind,
                        Some(FailureKind::HostBlock | FailureKind::OutOfResources)
                    ) =>
            {
                self.resume_landing(at, by)
            }
            _ => self.restart_task(
                at,
                Next { rebase, ..self.task(at).next_launch(Some(block.failure), message) },
            ),
        }
    }

    pub(super) fn resume_landing(&mut self, at: TaskKey, by: LandedBy) {
        self.activate_piece();
        if by != LandedBy::Hand {
            self.piece.update_attempt(at, |attempt| attempt.reopen(self.now.wall));
        }
        self.begin_landing(at, Vec::new(), by);
    }
}
