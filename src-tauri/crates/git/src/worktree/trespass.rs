//! Commits that a launch put straight on the piece's branch, around the gate.
//!
//! The user may commit there too. The worktree's own reflog tells whose a commit is.

use std::collections::HashSet;

use reprise_core::Failure;

use super::snapshot::Contents;
use super::{OpenWorktree, Worktree};
use crate::error::unverifiable;

/// How the reflog words the making of a commit, as opposed to a move to one.
const MAKING_STARTS: [&str; 5] = ["commit", "cherry-pick", "revert", "am:", "reprise: seal"];
const MAKING_WORDS: [&str; 6] =
    ["(pick):", "(continue):", "(squash):", "(fixup):", "(reword):", ": Merge made by"];

impl Worktree {
    /// Its work is on the piece's branch, but neither passed the gate nor was merged by a person.
    pub fn went_around_gate(&self) -> bool {
        self.open().is_ok_and(|open| open.state.trespassed)
    }
}

impl OpenWorktree<'_> {
    /// Looks once after each launch, and fails from then on until the commits are taken back.
    pub fn check_trespass(&mut self) -> Result<(), Failure> {
        let branch = self.handle.piece_branch();
        if !self.state.trespassed
            && let Some(earlier) = &self.state.tip_at_launch
        {
            if self.leave_piece_branch()?.is_some_and(|tip| tip != *earlier)
                && !self.commits(&self.handle.piece_ref, earlier)?.is_disjoint(&self.made_here()?)
            {
                self.handle.remark(format!("It committed straight to {branch}, around the gate."));
                self.state.trespassed = true;
            } else {
                self.state.tip_at_launch = None;
            }
            self.save()?;
        }
        if !self.state.trespassed {
            return Ok(());
        }
        Err(unverifiable(format!(
            "It committed straight to {branch}, around the gate. Recover moves those commits to \
             the task's branch, from where they can land."
        )))
    }

    /// Nothing can land while a worktree has the branch checked out. Returns its tip.
    fn leave_piece_branch(&self) -> Result<Option<String>, Failure> {
        let Some(piece) = self.git.find_ref(&self.handle.piece_ref)? else { return Ok(None) };
        if piece.checked_out_in.is_some()
            && self.git.call(&["symbolic-ref", "--quiet", "HEAD"]).answer()? == Some(piece.name)
        {
            self.git.call(&["update-ref", "--no-deref", "HEAD", &piece.commit]).run()?;
        }
        Ok(Some(piece.commit))
    }

    /// Moves the piece's branch back, unless somebody else has built on those commits.
    pub fn take_back_trespass(&mut self) -> Result<(), Failure> {
        let (true, Some(earlier)) = (self.state.trespassed, &self.state.tip_at_launch) else {
            return Ok(());
        };
        let piece_ref = &self.handle.piece_ref;
        let branch = self.handle.piece_branch();
        let Some(piece) = self.git.find_ref(piece_ref)? else { return Ok(()) };
        let (tip, own) = (piece.commit.clone(), self.made_here()?);
        let before = self.tip_without(&own, earlier)?;
        if !self.commits(&tip, &before)?.is_subset(&own) {
            self.handle.remark(format!(
                "What it committed straight to {branch} stays there, since later work builds on it."
            ));
        } else if before != tip {
            self.handle.repo.check_not_in_use(branch, piece)?;
            let kept = Contents::of_commit(&self.git, &tip, &before)?.commit(&self.git)?;
            let kept = kept.keep(&self.git)?;
            let place = if self.take_in(&tip)? { "its worktree" } else { &kept };
            let swap = ["update-ref", "-m", "reprise: take back", piece_ref, &before, &tip];
            self.git.call(&swap).run()?;
            self.handle
                .remark(format!("What it committed straight to {branch} is now in {place}."));
        }
        (self.state.trespassed, self.state.tip_at_launch) = (false, None);
        self.save()
    }

    /// The latest tip of the piece's branch that held none of these commits.
    fn tip_without(&self, own: &HashSet<String>, earlier: &str) -> Result<String, Failure> {
        let log = self.git.call(&["rev-list", "--walk-reflogs", &self.handle.piece_ref, "--"]);
        for tip in log.line()?.lines() {
            if self.commits(tip, earlier)?.is_disjoint(own) {
                return Ok(tip.to_owned());
            }
        }
        Ok(earlier.to_owned())
    }

    /// Whether HEAD now holds the commit.
    fn take_in(&self, commit: &str) -> Result<bool, Failure> {
        if self.half_done()?.is_some() {
            return Ok(false);
        }
        let merge = ["merge", "--quiet", "--ff", "--no-edit", "--no-autostash", commit];
        let merged = self.git.call(&merge).once().run().is_ok();
        if self.half_done()?.is_some() {
            self.git.patient().call(&["merge", "--abort"]).run()?;
        }
        Ok(merged)
    }

    fn commits(&self, to: &str, after: &str) -> Result<HashSet<String>, Failure> {
        let listing = self.git.call(&["rev-list", to, "--not", after, "--"]).line()?;
        Ok(listing.lines().map(str::to_owned).collect())
    }

    /// Where HEAD has been and why, the latest first.
    pub fn reflog(&self) -> Result<Vec<(String, String)>, Failure> {
        let options = ["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs"];
        let log = self.git.call(&options).arg("HEAD").arg("--").line()?;
        let entries = log.lines().filter_map(|line| line.split_once(' '));
        Ok(entries.map(|(commit, words)| (commit.to_owned(), words.to_owned())).collect())
    }

    fn made_here(&self) -> Result<HashSet<String>, Failure> {
        self.made_in(&self.reflog()?)
    }

    pub fn made_in(&self, log: &[(String, String)]) -> Result<HashSet<String>, Failure> {
        let is_making = |words: &str| {
            !words.ends_with("fast-forward")
                && (MAKING_STARTS.iter().any(|start| words.starts_with(start))
                    || MAKING_WORDS.iter().any(|word| words.contains(word)))
        };
        let made = log.iter().filter(|(_, words)| is_making(words));
        let mut own: HashSet<_> = made.map(|(commit, _)| commit.clone()).collect();
        // A rebuilt worktree began with commits of the task's.
        own.extend(self.commits(&self.state.start, &self.state.base)?);
        Ok(own)
    }
}
