//! Creates the private git folder from the current state of the worktree.

use std::path::Path;
use std::{fs, io};

use reprise_core::Failure;

use super::refs::{self, Head, Refs};
use super::{GIT_STATE_FILES, LAUNCH_START, LaunchStart, PrivateGit, TASK_STATE, TaskState, files};
use crate::error::could_not;
use crate::os;

/// These settings override the user's. The sandbox hides keys, so commits are signed later, outside
/// it.
const OVERRIDES: &str = "[core]\n\tbare = false\n\tfsmonitor = false\n\tlogAllRefUpdates = true\n\
    \tsplitIndex = false\n[commit]\n\tgpgSign = false\n[tag]\n\tgpgSign = false\n\
    \tforceSignAnnotated = false\n[gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n";
const CHECKOUT_CONFIG: &str = "config.checkout";
const TASK_BRANCHES: &str = "refs/heads/reprise-task/";

impl PrivateGit {
    /// Creates the folder. One that an earlier launch left is collected first.
    pub fn create(&self) -> Result<(), Failure> {
        self.collect()?;
        let task_state: TaskState = self.admin.read_json(TASK_STATE)?.unwrap_or_default();
        let start = self.read_launch_start(&task_state)?;
        let draft = self.admin.temporary_folder()?;
        self.fill(draft.path(), &start, &task_state)
            .map_err(could_not("write in", draft.path()))?;
        self.admin.write_json(LAUNCH_START, &start)?;
        fs::rename(draft.path(), self.folder()).map_err(could_not("create", &self.folder()))
    }

    /// Reads HEAD, and the user's branches and tags, which `git diff main` and `git describe` need.
    fn read_launch_start(&self, task_state: &TaskState) -> Result<LaunchStart, Failure> {
        let format = "--format=%(objectname) %(refname)%(if)%(HEAD)%(then)%0aHEAD %(refname)%(end)";
        let listing = self
            .git
            .call(&["for-each-ref", format, "refs/heads", "refs/tags", "refs/remotes"])
            .text()?;
        let mut refs = refs::parse(&listing);
        refs.retain(|name, _| {
            !name.starts_with(TASK_BRANCHES) || Some(name) == self.branch.as_ref()
        });
        let head = match listing.lines().find_map(|line| line.strip_prefix("HEAD ")) {
            Some(branch) => Head::On(branch.to_owned()),
            None => match self.git.commit_of("HEAD")? {
                Some(commit) => Head::Detached(commit),
                None => Head::On(self.git.call(&["symbolic-ref", "HEAD"]).text()?),
            },
        };
        let commit = head.commit(&refs).cloned();
        let is_still_there = |branch: &&String| {
            matches!(head, Head::Detached(_))
                && task_state.refs.get(*branch) == commit.as_ref()
                && !refs.contains_key(*branch)
        };
        let head =
            task_state.branch.as_ref().filter(is_still_there).cloned().map_or(head, Head::On);
        Ok(LaunchStart { refs, head, commit })
    }

    /// Writes the folder's files. Paths in them are relative to the worktree's admin folder, over
    /// which this folder is mounted.
    fn fill(&self, folder: &Path, start: &LaunchStart, task_state: &TaskState) -> io::Result<()> {
        let (admin, write) =
            (self.admin.folder(), |name, text: &str| files::write(folder, name, text.as_bytes()));
        let all: Refs = task_state.refs.clone().into_iter().chain(start.refs.clone()).collect();
        write("HEAD", &start.head.text())?;
        write("packed-refs", &refs::packed(&all))?;
        write("objects/info/alternates", "../../../objects\n")?;
        write("config", &task_state.config.clone().unwrap_or_else(|| first_config(start)))?;
        write(CHECKOUT_CONFIG, &files::text(admin, "config.worktree").unwrap_or_default())?;
        task_state.worktree_config.iter().try_for_each(|text| write("config.worktree", text))?;
        if let Some(stash) = task_state.refs.get("refs/stash") {
            write("refs/stash", &format!("{stash}\n"))?;
            write("logs/refs/stash", &task_state.stash_log)?;
        }
        for name in ["info/attributes", "info/exclude", "shallow"] {
            fs::read(self.common.join(name))
                .iter()
                .try_for_each(|bytes| files::write(folder, name, bytes))?;
        }
        GIT_STATE_FILES.iter().try_for_each(|name| files::mirror(admin, folder, name))?;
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

fn first_config(start: &LaunchStart) -> String {
    config_for(start.commit.iter().chain(start.refs.values()).any(|id| id.len() == 64))
}

pub fn is_first_config(text: &str) -> bool {
    [false, true].map(config_for).iter().any(|first| first == text)
}

/// Returns the initial config. The include comes first, since git adds a new key to the last
/// section of its name, and that key has to override the included ones.
fn config_for(is_sha256: bool) -> String {
    let format = match is_sha256 {
        true => "[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n",
        false => "[core]\n\trepositoryformatversion = 0\n",
    };
    format!("[include]\n\tpath = ../../config\n\tpath = {CHECKOUT_CONFIG}\n{format}{OVERRIDES}")
}
