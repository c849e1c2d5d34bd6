//! Makes a private git folder fit to be used on another machine, which has none of the user's objects.
//!
//! The copy is shallow, since a whole history would cross the network for every launch.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use reprise_core::{Failure, reach};
use serde::{Deserialize, Serialize};

use super::{
    GIT_STATE_FILES, LAUNCH_START, LaunchStart, PrivateGit, TASK_STATE, TaskState, files, refs,
};
use crate::branch::full_name;
use crate::config::Config;
use crate::error::could_not;

/// How many commits are sent from before the one that the task's work and the piece's tip share.
const DEPTH: &str = "--max-count=50";
/// The most that are sent from after it. A merge of a base that has moved far may bring more.
const MOST_RECENT: &str = "--max-count=2000";
/// These settings decide what a commit holds. The others stay here, as they may hold credentials.
const SETTINGS: [&str; 6] =
    ["user.name", "user.email", "core.autocrlf", "core.eol", "core.hookspath", "filter."];

pub struct GitExport {
    pub facts: ExportFacts,
    pub pack: File,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ExportFacts {
    /// Where the private folder goes, as in a sandbox.
    pub admin: PathBuf,
    /// Where the pack and the settings go.
    pub common: PathBuf,
    pub commits: BTreeSet<String>,
    pub(super) settings: Vec<(String, String)>,
}

impl PrivateGit {
    /// Call this after [`create`](Self::create). `sent` are the commits of the last export to the
    /// same machine, whose objects are left out of the pack.
    pub fn export(
        &self,
        piece_branch: &str,
        sent: &BTreeSet<String>,
    ) -> Result<GitExport, Failure> {
        let (folder, config) = (self.folder(), Config::read(&self.git)?);
        let history = self.recent_history(&self.tips(piece_branch)?)?;
        let commits = BTreeSet::from_iter(history.iter().map(|line| line[0].clone()));
        let mut objects = self.objects_of(&commits, &["--single-worktree", "--indexed-objects"])?;
        let format = "--format=%(*objectname) %(objectname)";
        let tags = self.git.call(&["for-each-ref", format, "refs/tags"]).text()?;
        let tags = tags.lines().filter_map(|line| line.split_once(' '));
        objects
            .extend(tags.filter(|(commit, _)| commits.contains(*commit)).map(|it| it.1.to_owned()));

        let mut refs = refs::read(&folder);
        refs.retain(|_, id| objects.contains(id));
        let is_cut = |line: &&Vec<String>| line.iter().any(|parent| !commits.contains(parent));
        let cut_here = files::text(&folder, "shallow").unwrap_or_default();
        let cut_here = cut_here.lines().filter(|it| commits.contains(*it));
        let shallow = as_lines(history.iter().filter(is_cut).map(|line| &*line[0]).chain(cut_here));
        let excludes = self.users_excludes(&config)
            + "\n"
            + &files::text(&folder, "info/exclude").unwrap_or_default();
        // Git takes a repository with an empty `shallow` file for a shallow one.
        for (name, text) in
            [("shallow", shallow), ("info/exclude", excludes)].iter().filter(|it| !it.1.is_empty())
        {
            files::write(&folder, name, text.as_bytes()).map_err(could_not("write in", &folder))?;
        }
        files::write(&folder, "packed-refs", refs::packed(&refs).as_bytes())
            .map_err(could_not("write in", &folder))?;

        let pack = tempfile::tempfile_in(&folder).map_err(could_not("write in", &folder))?;
        let there = self.objects_of(sent, &[])?;
        self.git
            .call(&["pack-objects", "--quiet", "--stdout", "--delta-base-offset"])
            .input(as_lines(objects.difference(&there)))
            .output_to(pack.try_clone().map_err(could_not("write in", &folder))?)
            .run()?;
        let settings =
            config.0.into_iter().filter(|it| SETTINGS.iter().any(|key| it.key.starts_with(key)));
        let facts = ExportFacts {
            admin: self.exported_folder(),
            common: self.common.clone(),
            commits,
            settings: settings.map(|it| (it.key, it.value)).collect(),
        };
        Ok(GitExport { facts, pack })
    }

    /// The path that the private folder has on the other machine.
    pub fn exported_folder(&self) -> PathBuf {
        self.common.join("worktrees").join(self.admin.folder().file_name().unwrap_or_default())
    }

    pub fn common_folder(&self) -> &Path {
        &self.common
    }

    /// The repositories of the worktree's submodules.
    pub fn modules_folder(&self) -> PathBuf {
        self.admin.git_file("modules")
    }

    /// The commits that the task is on, has kept, or is in the middle of merging or rebasing.
    fn tips(&self, piece_branch: &str) -> Result<Vec<String>, Failure> {
        let (folder, mut ids) = (self.folder(), BTreeSet::new());
        if let Some(LaunchStart { refs, commit, .. }) = self.admin.read_json(LAUNCH_START)? {
            let branches = self.branch.iter().cloned().chain([full_name(piece_branch)]);
            ids.extend(branches.filter_map(|name| refs.get(&name).cloned()).chain(commit));
        }
        let state: TaskState = self.admin.read_json(TASK_STATE)?.unwrap_or_default();
        let state_files = GIT_STATE_FILES.iter().filter(|name| **name != "logs/HEAD");
        let state_files = state_files.flat_map(|name| files::beneath(&folder, Path::new(name)));
        for text in state_files
            .flat_map(|file| fs::read_to_string(folder.join(file)))
            .chain([state.stash_log])
        {
            ids.extend(text.split_whitespace().filter(|it| refs::is_id(it)).map(str::to_owned));
        }
        ids.extend(state.refs.into_values());
        self.rev_list(&["--no-walk"], &ids)
    }

    /// Each commit to send, followed by its parents.
    fn recent_history(&self, tips: &[String]) -> Result<Vec<Vec<String>>, Failure> {
        let words = ["merge-base", "--octopus"].into_iter().chain(tips.iter().map(String::as_str));
        let lines = match self.git.call(&Vec::from_iter(words)).optional_text()? {
            Some(shared) => {
                let range = tips.iter().cloned().chain([format!("^{shared}")]);
                let recent = self.rev_list(&["--parents", "--boundary", MOST_RECENT], range)?;
                [recent, self.rev_list(&["--parents", DEPTH], [shared])?].concat()
            }
            None => [
                self.rev_list(&["--parents", "--no-walk"], tips)?,
                self.rev_list(&["--parents", MOST_RECENT], tips)?,
            ]
            .concat(),
        };
        let ids =
            |line: &String| line.trim_start_matches('-').split(' ').map(str::to_owned).collect();
        Ok(lines.iter().map(ids).collect())
    }

    fn objects_of(
        &self,
        commits: &BTreeSet<String>,
        more: &[&str],
    ) -> Result<BTreeSet<String>, Failure> {
        if commits.is_empty() {
            return Ok(BTreeSet::new());
        }
        let options = ["--objects", "--no-object-names", "--no-walk", "--missing=allow-any"];
        Ok(self.rev_list(&[&options, more].concat(), commits)?.into_iter().collect())
    }

    fn rev_list(
        &self,
        options: &[&str],
        revisions: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Vec<String>, Failure> {
        let words = [&["rev-list", "--ignore-missing"], options, &["--stdin"]].concat();
        let listing = self.git.call(&words).input(as_lines(revisions)).text()?;
        Ok(listing.lines().map(str::to_owned).collect())
    }

    /// Without the user's own ignore file, `git add --all` would commit what they never commit.
    fn users_excludes(&self, config: &Config) -> String {
        let named = config.get("core.excludesfile").unwrap_or("$XDG_CONFIG_HOME/git/ignore");
        let path =
            reach::expand(named, &self.git.env).unwrap_or_else(|| self.git.folder.join(named));
        String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
    }
}

fn as_lines(items: impl IntoIterator<Item: AsRef<str>>) -> String {
    items.into_iter().map(|item| format!("{}\n", item.as_ref())).collect()
}
