//! Brings what a launch did with git into the real worktree. It can be repeated after a kill.

use std::path::Path;
use std::{fs, io};

use reprise_core::Failure;

use super::objects::ImportError;
use super::refs::{self, Head, Refs};
use super::{GIVEN, Given, OWN, Own, PrivateGit, STATE, files, objects};
use crate::error::could_not;
use crate::worktree::gate_checkout::delete_all;
use crate::worktree::snapshot::Contents;

impl PrivateGit {
    /// Returns what a person should know of it.
    pub fn collect(&self) -> Result<Vec<String>, Failure> {
        let folder = self.folder();
        let given = folder.exists().then(|| self.admin.read_json::<Given>(GIVEN)).transpose()?;
        let mut remarks = Vec::new();
        if let Some(given) = given.flatten() {
            let mut own: Own = self.admin.read_json(OWN)?.unwrap_or_default();
            if let Some(branch) = &self.branch {
                match objects::import(&self.git, &folder, &self.common) {
                    Ok(()) => remarks.extend(self.take_work(branch, &given, &mut own)?),
                    // Its files are still in the worktree, and count as uncommitted.
Err(ImportError::Damaged(failure)) => remarks.push(format!(
                        "The commits of its last launch cannot be read, so only its files are kept. {}",
failure.reason
                    )),
Err(ImportError::Other(failure)) => return Err(failure),
                }
            }
            own.config = files::text(&folder, "config").or(own.config);
            own.worktree_config = files::text(&folder, "config.worktree");
            if self.admin.read(OWN)?.is_some() || !own.is_blank() {
                self.admin.write_json(OWN, &own)?;
            }
        }
        self.admin.forget(GIVEN);
        delete_all(&folder).map_err(could_not("delete", &folder))?;
        Ok(remarks)
    }

    fn take_work(
        &self,
        branch: &str,
        given: &Given,
        own: &mut Own,
    ) -> Result<Option<String>, Failure> {
        let (folder, refs) = (self.folder(), refs::read(&self.folder()));
        // A task that wrecked its git folder has left only files.
        let Some(head) = Head::read(&folder) else { return Ok(None) };
        let is_own = |(name, id): &(String, String)| {
            name != branch && !name.starts_with("refs/remotes/") && given.refs.get(name) != Some(id)
        };
        own.refs = refs.clone().into_iter().filter(is_own).collect::<Refs>();
        own.stash_log = files::text(&folder, "logs/refs/stash").unwrap_or_default();
        own.branch = match &head {
            Head::On(name) if own.refs.contains_key(name) => Some(name.clone()),
            _ => None,
        };
        let (tip, commit) = (refs.get(branch), head.commit(&refs));
        let mut remark = None;
        if head != given.head || commit != given.commit.as_ref() || tip != given.refs.get(branch) {
            remark = self.keep_persons_commits(given, [commit, tip])?;
            self.move_head(branch, tip, &head, commit)?;
        } else if self.git.reading().commit_of("HEAD")? != given.commit {
            // Only a person has committed meanwhile, and the real index goes with that.
            return Ok(None);
        }
        self.take_state(&folder, branch).map_err(could_not("write in", self.admin.folder()))?;
        Ok(remark)
    }

    fn keep_persons_commits(
        &self,
        given: &Given,
        tasks: [Option<&String>; 2],
    ) -> Result<Option<String>, Failure> {
        let now = self
            .git
            .commit_of("HEAD")?
            .filter(|now| Some(now) != given.commit.as_ref() && !tasks.contains(&Some(now)));
        let (Some(now), Some(before)) = (now, &given.commit) else { return Ok(None) };
        let kept =
            Contents::of_commit(&self.git, &now, before)?.commit(&self.git)?.keep(&self.git)?;
        Ok(Some(format!("What was committed in its worktree during its launch is in {kept}.")))
    }

    /// Any branch but the task's is the task's alone, so the real HEAD is detached for it.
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

    fn take_state(&self, folder: &Path, branch: &str) -> io::Result<()> {
        let admin = self.admin.folder();
        files::copy_index(folder, admin)?;
        STATE.iter().try_for_each(|name| files::mirror(folder, admin, name))?;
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

impl Own {
    /// Most launches set nothing, and then cost no write.
    fn is_blank(&self) -> bool {
        let is_as_made = self.config.as_deref().is_none_or(super::create::is_first_config);
        self.refs.is_empty() && self.worktree_config.is_none() && is_as_made
    }
}
