//! Seals a finished task's work: gathers it into commits on the task's branch that can land.

use bstr::ByteSlice;
use reprise_core::flow::Leftovers;
use reprise_core::{ChangedPath, Failure};
use serde::{Deserialize, Serialize};

use super::diff::{self, Change};
use super::history::History;
use super::rewrite::Committer;
use super::setup_output::SetupOutput;
use super::status::Status;
use super::{OpenWorktree, Worktree, markers, side_by_side};
use crate::config::Config;
use crate::error::{name_paths, unverifiable};

/// The finished work.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sealed {
    pub commit: String,
    pub changed: Vec<ChangedPath>,
}

impl Worktree {
    /// Finds the commits wherever HEAD is, puts the task's branch there, and commits the leftovers
    /// with `message`. Setup output that the agent committed is taken out again. Returns what
    /// differs from the task's base.
    ///
    /// `seen` is the status that [`after_launch`](Self::after_launch) has just read. A later edit is
    /// then treated like one after the seal: it does not land, and is not lost.
    pub fn seal(
        &self,
        message: &str,
        leftovers: Leftovers,
        seen: Option<Status>,
    ) -> Result<Vec<ChangedPath>, Failure> {
        self.check_not_emptied()?;
        Ok(self.lock()?.seal(message, leftovers, seen)?.changed)
    }
}

impl OpenWorktree<'_> {
    pub fn seal(
        &mut self,
        message: &str,
        leftovers: Leftovers,
        seen: Option<Status>,
    ) -> Result<Sealed, Failure> {
        self.apply_pending_snapshot()?;
        self.check_gate_bypass()?;
        // If setup was interrupted, no agent has run, so everything uncommitted is setup output.
        if !self.state.has_recorded_setup_output() {
            self.record_setup_output()?;
        }
        let gathered = self.gather(message, leftovers, seen);
        self.state.sealed = gathered.as_ref().ok().cloned();
        self.save()?;
        gathered
    }

    fn gather(
        &mut self,
        message: &str,
        leftovers: Leftovers,
        seen: Option<Status>,
    ) -> Result<Sealed, Failure> {
        // In a large repository each of these takes a while, and the next task waits for them.
        let (work, (masks, config)) =
            side_by_side(|| self.find_work(seen), || (self.masks(), Config::read(&self.git)));
        let ((status, history), config) = (work?, config?);
        let (user, has_hooks) =
            (Committer::under(&config), config.may_have_commit_hooks(&self.git.folder));
        self.check_submodules()?;
        let base = &history.base;
        let setup_output = self.setup_output(base)?;
        let hidden = self.hidden_work(&status, &masks?, &setup_output)?;
        let mut head = self.clean_up_commits(&history, &setup_output, user)?;

        let entries = setup_output.possible_work(&status);
        let nested = entries.iter().filter(|entry| entry.untracked && entry.repository);
        if let paths @ [_, ..] = &nested.map(|entry| &entry.path).collect::<Vec<_>>()[..] {
            return Err(nested_repository(paths));
        }
        let tree = match leftovers {
            _ if entries.is_empty() => head.clone(),
            Leftovers::Commit => self.own_index().build_tree(&entries, &setup_output)?,
            Leftovers::Park => self.copy_of_index()?.build_tree(&entries, &setup_output)?,
        };
        markers::check(&self.git, base, &tree)?;
        let edits = diff::paths(diff::between(&self.git, &head, &tree)?);
        if !edits.is_empty() {
            if leftovers == Leftovers::Park {
                return Err(unverifiable(format!(
                    "Changes to {} were left uncommitted, and `leftovers` is set to `park`.",
                    name_paths(&edits)
                )));
            }
            head = if has_hooks || user == Committer::SigningUser {
                // A hook may stage setup output, or amend the commit without signing it.
                let committed = self.commit_leftovers(message, &edits)?;
                self.clean_up_commits(&self.history(&committed)?, &setup_output, user)?
            } else {
                self.commit_without_hooks(message, &tree, &head)?
            };
        }

        let changes = diff::between(&self.git, base, &head)?;
        check_no_nested_repository(&changes)?;
        self.share_submodule_commits(&changes)?;
        self.report_hidden_work(&head, &hidden)?;
        let ignored = hidden.into_iter().filter(|hidden| hidden.mask.is_none());
        self.state.ignored = ignored.map(|hidden| hidden.change.path).collect();
        Ok(match &self.state.sealed {
            // Once the work has landed it no longer differs from the piece's branch.
            Some(earlier) if earlier.commit == head && changes.is_empty() => earlier.clone(),
            // Another task has landed the very same commit, which is this task's work too.
            _ if changes.is_empty()
                && head != self.state.base
                && head == *base
                && self.created_here()?.contains(&head) =>
            {
                let own = diff::between(&self.git, &format!("{head}^"), &head)?;
                Sealed { commit: head, changed: own.into_iter().map(changed_path).collect() }
            }
            _ => {
                self.state.overlaps = self.overlaps(&changes)?;
                Sealed { commit: head, changed: changes.into_iter().map(changed_path).collect() }
            }
        })
    }

    /// Takes setup output out of the commits, and signs any that the agent did not.
    fn clean_up_commits(
        &self,
        history: &History,
        setup_output: &SetupOutput,
        user: Committer,
    ) -> Result<String, Failure> {
        if history.commits.is_empty() {
            return Ok(history.head.clone());
        }
        let head = self.rewrite_history(history, setup_output, user)?;
        if head != history.head {
            self.move_branch(&head)?;
            self.own_index().strip(setup_output)?;
        }
        Ok(head)
    }

    pub fn move_branch(&self, commit: &str) -> Result<(), Failure> {
        let branch = &self.handle.task_ref;
        self.git.call(&["update-ref", "-m", "reprise: seal", branch, commit]).run()?;
        Ok(())
    }
}

/// Describes a change. An unusual mode is appended to the object, so that approving the file with
/// one mode does not approve it with another.
fn changed_path(Change { path, new, .. }: Change) -> ChangedPath {
    let object = match &*new.mode {
        _ if new.is_absent() => None,
        "100644" => Some(new.object),
        mode => Some(format!("{} {mode}", new.object)),
    };
    ChangedPath { path: path.to_str_lossy().into(), object }
}

/// Rejects a nested repository that is not a submodule. Only a pointer to it would land, and none
/// of its files.
fn check_no_nested_repository(changes: &[Change]) -> Result<(), Failure> {
    let added =
        changes.iter().filter(|change| change.old.is_absent() && change.new.is_repository());
    let nested: Vec<_> = added.map(|change| &change.path).collect();
    if nested.is_empty() || changes.iter().any(|change| change.path == b".gitmodules") {
        return Ok(());
    }
    Err(nested_repository(&nested))
}

fn nested_repository(paths: &[&Vec<u8>]) -> Failure {
    unverifiable(format!(
        "{} is a git repository of its own, so its files would not land. Delete its `.git`, and \
         `git rm --cached` it if it was added.",
        name_paths(paths)
    ))
}
