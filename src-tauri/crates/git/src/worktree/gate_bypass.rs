//! Detects and undoes commits that a launch made straight on the piece's branch, bypassing the
//! gate.
//!
//! The user may commit there too. The worktree's own reflog shows which commits the launch made.

use std::collections::HashSet;

use reprise_core::Failure;

use super::snapshot::SnapshotContents;
use super::{OpenWorktree, Worktree};
use crate::error::unverifiable;

/// The reflog messages that show that a commit was created, and not merely checked out.
const CREATION_PREFIXES: [&str; 5] = ["commit", "cherry-pick", "revert", "am:", "reprise: seal"];
const CREATION_WORDS: [&str; 6] =
    ["(pick):", "(continue):", "(squash):", "(fixup):", "(reword):", ": Merge made by"];

impl Worktree {
    /// Whether the task's work is on the piece's branch without having passed the gate or a
    /// person's merge.
    pub fn bypassed_gate(&self) -> bool {
        self.open().is_ok_and(|open| open.state.bypassed_gate)
    }
}

impl OpenWorktree<'_> {
    /// Checks once after each launch. If the gate was bypassed, it fails until the commits are
    /// taken back.
    pub fn check_gate_bypass(&mut self) -> Result<(), Failure> {
        let branch = self.handle.piece_branch();
        if !self.state.bypassed_gate
            && let Some(earlier) = &self.state.tip_at_launch
        {
            if self.leave_piece_branch()?.is_some_and(|tip| tip != *earlier)
                && self.has_committed_to_piece(earlier)?
            {
                self.handle.remark(format!("It committed straight to {branch}, around the gate."));
                self.state.bypassed_gate = true;
            } else {
                self.state.tip_at_launch = None;
            }
            self.save()?;
        }
        if !self.state.bypassed_gate {
            return Ok(());
        }
        Err(unverifiable(format!(
            "It committed straight to {branch}, around the gate. Recover moves those commits to \
             the task's branch, from where they can land."
        )))
    }

    /// Whether a commit that was made here has reached the piece's branch since `earlier`, other than by a
    /// landing. Two tasks that commit the same change in the same second make one commit.
    fn has_committed_to_piece(&self, earlier: &str) -> Result<bool, Failure> {
        let mut own = &self.commits(&self.handle.piece_ref, earlier)? & &self.created_here()?;
        if !own.is_empty() {
            let log = self.reflog_of(&self.handle.piece_ref)?;
            for moved in log.windows(2).take_while(|moved| moved[0].0 != earlier) {
                if moved[0].1 == crate::branch::LANDING_MESSAGE {
                    own = &own - &self.commits(&moved[0].0, &moved[1].0)?;
                }
            }
        }
        Ok(!own.is_empty())
    }

    /// Detaches HEAD from the piece's branch, since nothing can land while a worktree has it
    /// checked out. Returns the branch's tip.
    fn leave_piece_branch(&self) -> Result<Option<String>, Failure> {
        let Some(piece) = self.git.find_ref(&self.handle.piece_ref)? else { return Ok(None) };
        if piece.checked_out_in.is_some()
            && self.git.call(&["symbolic-ref", "--quiet", "HEAD"]).optional_text()?
                == Some(piece.name)
        {
            self.git.call(&["update-ref", "--no-deref", "HEAD", &piece.commit]).run()?;
        }
        Ok(Some(piece.commit))
    }

    /// Moves the piece's branch back, unless somebody else has built on those commits.
    pub fn undo_gate_bypass(&mut self) -> Result<(), Failure> {
        let (true, Some(earlier)) = (self.state.bypassed_gate, &self.state.tip_at_launch) else {
            return Ok(());
        };
        let piece_ref = &self.handle.piece_ref;
        let branch = self.handle.piece_branch();
        let Some(piece) = self.git.find_ref(piece_ref)? else { return Ok(()) };
        let (tip, own) = (piece.commit.clone(), self.created_here()?);
        let before = self.tip_without(&own, earlier)?;
        if !self.commits(&tip, &before)?.is_subset(&own) {
            self.handle.remark(format!(
                "What it committed straight to {branch} stays there, since later work builds on it."
            ));
        } else if before != tip {
            self.handle.repo.check_not_in_use(branch, piece)?;
            let kept = SnapshotContents::of_commit(&self.git, &tip, &before)?.commit(&self.git)?;
            let kept = kept.keep(&self.git, &self.handle.path)?;
            let place = if self.merge_into_head(&tip)? { "its worktree" } else { &kept };
            let swap = ["update-ref", "-m", "reprise: take back", piece_ref, &before, &tip];
            self.git.call(&swap).run()?;
            self.handle
                .remark(format!("What it committed straight to {branch} is now in {place}."));
        }
        (self.state.bypassed_gate, self.state.tip_at_launch) = (false, None);
        self.save()
    }

    /// The latest tip of the piece's branch that held none of these commits.
    fn tip_without(&self, own: &HashSet<String>, earlier: &str) -> Result<String, Failure> {
        let log = self.git.call(&["rev-list", "--walk-reflogs", &self.handle.piece_ref, "--"]);
        for tip in log.text()?.lines() {
            if self.commits(tip, earlier)?.is_disjoint(own) {
                return Ok(tip.to_owned());
            }
        }
        Ok(earlier.to_owned())
    }

    /// Merges the commit into HEAD, and returns whether that succeeded.
    fn merge_into_head(&self, commit: &str) -> Result<bool, Failure> {
        if self.half_done()?.is_some() {
            return Ok(false);
        }
        let merge = ["merge", "--quiet", "--ff", "--no-edit", "--no-autostash", commit];
        let merged = self.git.call(&merge).no_retry().run().is_ok();
        if self.half_done()?.is_some() {
            self.git.with_long_grace().call(&["merge", "--abort"]).run()?;
        }
        Ok(merged)
    }

    fn commits(&self, to: &str, after: &str) -> Result<HashSet<String>, Failure> {
        let listing = self.git.call(&["rev-list", to, "--not", after, "--"]).text()?;
        Ok(listing.lines().map(str::to_owned).collect())
    }

    /// Returns HEAD's reflog as pairs of a commit and a message, the latest first.
    pub fn reflog(&self) -> Result<Vec<(String, String)>, Failure> {
        self.reflog_of("HEAD")
    }

    fn reflog_of(&self, reference: &str) -> Result<Vec<(String, String)>, Failure> {
        let options = ["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs"];
        let log = self.git.call(&options).arg(reference).arg("--").text()?;
        let entries = log.lines().filter_map(|line| line.split_once(' '));
        Ok(entries.map(|(commit, words)| (commit.to_owned(), words.to_owned())).collect())
    }

    pub fn created_here(&self) -> Result<HashSet<String>, Failure> {
        self.created_in(&self.reflog()?)
    }

    pub fn created_in(&self, log: &[(String, String)]) -> Result<HashSet<String>, Failure> {
        let is_creation = |words: &str| {
            !words.ends_with("fast-forward")
                && (CREATION_PREFIXES.iter().any(|start| words.starts_with(start))
                    || CREATION_WORDS.iter().any(|word| words.contains(word)))
        };
        let made = log.iter().filter(|(_, words)| is_creation(words));
        let mut own: HashSet<_> = made.map(|(commit, _)| commit.clone()).collect();
        // A rebuilt worktree began with commits of the task's.
        own.extend(self.commits(&self.state.start, &self.state.base)?);
        Ok(own)
    }
}
