//! Copies the results of a launch's git commands into the real worktree. It is safe to repeat after
//! a kill.

use std::path::Path;
use std::{fs, io};

use reprise_core::Failure;

use super::objects::ImportError;
use super::refs::{self, Head, Refs};
use super::{
    GIT_STATE_FILES, LAUNCH_START, LaunchStart, PrivateGit, TASK_STATE, TaskState, files, objects,
};
use crate::error::could_not;
use crate::worktree::gate_checkout::delete_all;
use crate::worktree::snapshot::SnapshotContents;

const UNREADABLE: &str =
    "The commits of its last launch cannot be read, so only its files are kept.";

impl PrivateGit {
    /// Imports the launch's work and deletes the private folder. Returns remarks for the user.
    pub fn collect(&self) -> Result<Vec<String>, Failure> {
        let folder = self.folder();
        let start = if folder.exists() { self.admin.read_json(LAUNCH_START)? } else { None };
        let mut remarks = Vec::new();
        if let Some(start) = start {
            let mut task_state: TaskState = self.admin.read_json(TASK_STATE)?.unwrap_or_default();
            if let Some(branch) = &self.branch {
                match objects::import(&self.git, &folder, &self.common) {
                    Ok(()) => remarks.extend(self.import_work(branch, &start, &mut task_state)?),
                    // The launch's files are still in the worktree, and count as uncommitted.
                    Err(ImportError::Damaged(failure)) => {
                        remarks.push(format!("{UNREADABLE} {}", failure.reason()))
                    }
                    Err(ImportError::Other(failure)) => return Err(failure),
                }
            }
            task_state.config = files::text(&folder, "config").or(task_state.config);
            task_state.worktree_config = files::text(&folder, "config.worktree");
            if self.admin.read(TASK_STATE)?.is_some() || !task_state.is_empty() {
                self.admin.write_json(TASK_STATE, &task_state)?;
            }
        }
        self.admin.remove_file(LAUNCH_START);
        delete_all(&folder).map_err(could_not("delete", &folder))?;
        Ok(remarks)
    }

    fn import_work(
        &self,
        branch: &str,
        start: &LaunchStart,
        task_state: &mut TaskState,
    ) -> Result<Option<String>, Failure> {
        let (folder, refs) = (self.folder(), refs::read(&self.folder()));
        // A task that wrecked its git folder has left only files.
        let Some(head) = Head::read(&folder) else { return Ok(None) };
        let is_own = |(name, id): &(String, String)| {
            name != branch && !name.starts_with("refs/remotes/") && start.refs.get(name) != Some(id)
        };
        task_state.refs = refs.clone().into_iter().filter(is_own).collect::<Refs>();
        task_state.stash_log = files::text(&folder, "logs/refs/stash").unwrap_or_default();
        task_state.branch = match &head {
            Head::On(name) if task_state.refs.contains_key(name) => Some(name.clone()),
            _ => None,
        };
        let (tip, commit) = (refs.get(branch), head.commit(&refs));
        let mut remark = None;
        if head != start.head || commit != start.commit.as_ref() || tip != start.refs.get(branch) {
            remark = self.keep_user_commits(start, [commit, tip])?;
            self.move_head(branch, tip, &head, commit)?;
        } else if self.real_head(branch)? != start.commit {
            // Only a person has committed meanwhile, so the real index is the one to keep.
            return Ok(None);
        }
        self.import_state(&folder, branch).map_err(could_not("write in", self.admin.folder()))?;
        Ok(remark)
    }

    /// A branch is read without a git process, which HEAD is not.
    fn real_head(&self, branch: &str) -> Result<Option<String>, Failure> {
        let is_on_branch = Head::read(self.admin.folder()) == Some(Head::On(branch.to_owned()));
        Ok(self.git.sharing_objects().commit_of(if is_on_branch { branch } else { "HEAD" })?)
    }

    fn keep_user_commits(
        &self,
        start: &LaunchStart,
        tasks: [Option<&String>; 2],
    ) -> Result<Option<String>, Failure> {
        let now = self
            .git
            .commit_of("HEAD")?
            .filter(|now| Some(now) != start.commit.as_ref() && !tasks.contains(&Some(now)));
        let (Some(now), Some(before)) = (now, &start.commit) else { return Ok(None) };
        let kept = SnapshotContents::of_commit(&self.git, &now, before)?
            .commit(&self.git)?
            .keep(&self.git, &self.git.folder)?;
        Ok(Some(format!("What was committed in its worktree during its launch is in {kept}.")))
    }

    /// Moves the real branch and HEAD to match the private ones. Any other branch that the task
    /// made stays private, so the real HEAD is detached at its commit.
    fn move_head(
        &self,
        branch: &str,
        tip: Option<&String>,
        head: &Head,
        commit: Option<&String>,
    ) -> Result<(), Failure> {
        let update = |words: &[&str]| {
            self.git.call(&[&["update-ref", "-m", "reprise: collect"], words].concat()).run()
        };
        tip.map(|tip| update(&[branch, tip])).transpose()?;
        match (head, commit) {
            (Head::On(name), _) if name == branch => {
                if Head::read(self.admin.folder()).as_ref() != Some(head) {
                    self.git.call(&["symbolic-ref", "HEAD", branch]).run()?;
                }
            }
            (_, Some(commit)) => drop(update(&["--no-deref", "HEAD", commit])?),
            (_, None) => {}
        }
        Ok(())
    }

    fn import_state(&self, folder: &Path, branch: &str) -> io::Result<()> {
        let admin = self.admin.folder();
        files::copy_index(folder, admin)?;
        GIT_STATE_FILES.iter().try_for_each(|name| files::mirror(folder, admin, name))?;
        for rebase in ["rebase-merge", "rebase-apply"].map(|name| admin.join(name)) {
            // An abort would otherwise move whichever of the user's branches has that name.
            if files::text(&rebase, "head-name").is_some_and(|name| name.trim() != branch) {
                fs::write(rebase.join("head-name"), "detached HEAD\n")?;
            }
            let _ = fs::remove_file(rebase.join("update-refs"));
        }
        let modules = folder.join("modules");
        if modules.symlink_metadata().is_ok_and(|it| it.is_dir()) && !admin.join("modules").exists()
        {
            fs::rename(modules, admin.join("modules"))?;
        }
        Ok(())
    }
}

impl TaskState {
    /// Whether there is nothing to store. That holds for most launches, and saves a write.
    fn is_empty(&self) -> bool {
        let is_as_made = self.config.as_deref().is_none_or(super::create::is_first_config);
        self.refs.is_empty() && self.worktree_config.is_none() && is_as_made
    }
}
