//! Makes the private git folder from the worktree as it stands.

use std::path::Path;
use std::{fs, io};

use reprise_core::Failure;

use super::refs::{self, Head, Refs};
use super::{GIVEN, Given, OWN, Own, PrivateGit, STATE, files};
use crate::error::could_not;
use crate::os;

/// These come after the user's settings. Keys are hidden, so commits are signed later, outside.
const OVERRIDES: &str = "[core]\n\tbare = false\n\tfsmonitor = false\n\tlogAllRefUpdates = true\n\
    \tsplitIndex = false\n[commit]\n\tgpgSign = false\n[tag]\n\tgpgSign = false\n\
    \tforceSignAnnotated = false\n[gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n";
const CHECKOUT_CONFIG: &str = "config.checkout";
const TASK_BRANCHES: &str = "refs/heads/reprise-task/";

impl PrivateGit {
    /// One that an earlier launch left is collected first.
    pub fn create(&self) -> Result<(), Failure> {
        self.collect()?;
        let own: Own = self.admin.read_json(OWN)?.unwrap_or_default();
        let given = self.look(&own)?;
        let draft = self.admin.temporary_folder()?;
        self.fill(draft.path(), &given, &own).map_err(could_not("write in", draft.path()))?;
        self.admin.write_json(GIVEN, &given)?;
        fs::rename(draft.path(), self.folder()).map_err(could_not("create", &self.folder()))
    }

    /// The user's branches and tags as they are now, so that `git diff main` and `git describe` work.
    fn look(&self, own: &Own) -> Result<Given, Failure> {
        let format = "--format=%(objectname) %(refname)%(if)%(HEAD)%(then)%0aHEAD %(refname)%(end)";
        let listing = self
            .git
            .call(&["for-each-ref", format, "refs/heads", "refs/tags", "refs/remotes"])
            .line()?;
        let mut refs = refs::parse(&listing);
        refs.retain(|name, _| {
            !name.starts_with(TASK_BRANCHES) || Some(name) == self.branch.as_ref()
        });
        let head = match listing.lines().find_map(|line| line.strip_prefix("HEAD ")) {
            Some(branch) => Head::On(branch.to_owned()),
            None => match self.git.commit_of("HEAD")? {
                Some(commit) => Head::Detached(commit),
                None => Head::On(self.git.call(&["symbolic-ref", "HEAD"]).line()?),
            },
        };
        let commit = head.commit(&refs).cloned();
        let is_still_there = |branch: &&String| {
            matches!(head, Head::Detached(_))
                && own.refs.get(*branch) == commit.as_ref()
                && !refs.contains_key(*branch)
        };
        let head = own.branch.as_ref().filter(is_still_there).cloned().map_or(head, Head::On);
        Ok(Given { refs, head, commit })
    }

    /// Its paths are relative to the worktree's own git folder, over which it is mounted.
    fn fill(&self, folder: &Path, given: &Given, own: &Own) -> io::Result<()> {
        let (admin, write) =
            (self.admin.folder(), |name, text: &str| files::write(folder, name, text.as_bytes()));
        let all: Refs = own.refs.clone().into_iter().chain(given.refs.clone()).collect();
        write("HEAD", &given.head.text())?;
        write("packed-refs", &refs::packed(&all))?;
        write("objects/info/alternates", "../../../objects\n")?;
        write("config", &own.config.clone().unwrap_or_else(|| first_config(given)))?;
        write(CHECKOUT_CONFIG, &files::text(admin, "config.worktree").unwrap_or_default())?;
        own.worktree_config.iter().try_for_each(|text| write("config.worktree", text))?;
        if let Some(stash) = own.refs.get("refs/stash") {
            write("refs/stash", &format!("{stash}\n"))?;
            write("logs/refs/stash", &own.stash_log)?;
        }
        for name in ["info/attributes", "info/exclude", "shallow"] {
            fs::read(self.common.join(name))
                .iter()
                .try_for_each(|bytes| files::write(folder, name, bytes))?;
        }
        STATE.iter().try_for_each(|name| files::mirror(admin, folder, name))?;
        files::copy_index(admin, folder)?;
        ["refs", "hooks"].iter().try_for_each(|name| fs::create_dir_all(folder.join(name)))?;
        // With `core.hooksPath` instead, tools that install a hook would refuse.
        for hook in fs::read_dir(self.common.join("hooks")).into_iter().flatten().flatten() {
            if hook.path().extension().is_none_or(|ending| ending != "sample") {
                os::link(&hook.path(), &folder.join("hooks").join(hook.file_name()), &hook.path())?;
            }
        }
        let keys = self.common.join("git-crypt");
        if keys.is_dir() { os::link(&keys, &folder.join("git-crypt"), &keys) } else { Ok(()) }
    }
}

fn first_config(given: &Given) -> String {
    config_for(given.commit.iter().chain(given.refs.values()).any(|id| id.len() == 64))
}

pub fn is_first_config(text: &str) -> bool {
    [false, true].map(config_for).iter().any(|first| first == text)
}

/// Git adds a key to the last section of its name, so the include comes before them all.
fn config_for(is_sha256: bool) -> String {
    let format = match is_sha256 {
        true => "[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n",
        false => "[core]\n\trepositoryformatversion = 0\n",
    };
    format!("[include]\n\tpath = ../../config\n\tpath = {CHECKOUT_CONFIG}\n{format}{OVERRIDES}")
}
