//! Finds where the diff of a piece or a task begins, and which branch a base names.

use reprise_core::{Code, Refusal};

use crate::Repo;
use crate::branch::full_name;

/// Whether the branch is a piece's or a task's.
pub fn is_reprise_branch(name: &str) -> bool {
    name.starts_with("reprise/") || name.starts_with("reprise-task/")
}

impl Repo {
    /// The branch that a base stands for: `main` for both `main` and `origin/main`. `None` for a
    /// tag or a commit.
    pub fn branch_of_base(&self, name: &str) -> Result<Option<String>, Refusal> {
        let local = name.trim_start_matches("refs/heads/");
        if self.has_branch(local)? {
            return Ok(Some(local.to_owned()));
        }
        let name = name.trim_start_matches("refs/").trim_start_matches("remotes/");
        let remotes = self.remotes()?;
        let branch = remotes.iter().find_map(|remote| name.strip_prefix(&format!("{remote}/")));
        Ok(branch.filter(|branch| *branch != "HEAD").map(str::to_owned))
    }

    /// Resolves a branch, a tag or a commit id to its commit.
    pub fn resolve(&self, name: &str) -> Result<Option<String>, Refusal> {
        self.base_commit(name)
            .map_err(|failure| Refusal::new(Code::RepositoryNotReady, failure.reason()))
    }

    /// Lists the names of a base's branch, locally and on each remote that has it.
    pub fn versions_of_base(&self, name: &str) -> Result<Vec<String>, Refusal> {
        let Some(branch) = self.branch_of_base(name)? else { return Ok(Vec::new()) };
        let on_remotes = self.remotes()?.into_iter().map(|remote| format!("{remote}/{branch}"));
        let mut versions = Vec::new();
        for name in std::iter::once(branch.clone()).chain(on_remotes) {
            if self.resolve(&name)?.is_some() {
                versions.push(name);
            }
        }
        Ok(versions)
    }

    /// Lists the user's own branches, the most recently committed first.
    pub fn branches(&self) -> Result<Vec<String>, Refusal> {
        let list = ["for-each-ref", "--sort=-committerdate", "--format=%(refname:lstrip=2)"];
        let listing = self.git.call(&list).arg("refs/heads").text()?;

        Ok(listing.lines().filter(|name| !is_reprise_branch(name)).map(str::to_owned).collect())
    }

    /// Returns the commit at which `tip` diverges from the base. A person may have merged the base
    /// by hand since `recorded`. If the base contains all of `tip`, the recorded point is used, so
    /// that there is still a diff to show.
    pub fn fork_point(
        &self,
        recorded: &str,
        base: Option<&str>,
        tip: &str,
    ) -> Result<String, Refusal> {
        let known = self.git.merge_base(recorded, tip)?.unwrap_or_else(|| recorded.to_owned());
        let shared = base.filter(|base| *base != recorded).map(|it| self.git.merge_base(it, tip));
        Ok(match shared.transpose()?.flatten() {
            Some(shared) if shared != tip && self.git.is_ancestor(&known, &shared)? => shared,
            _ => known,
        })
    }

    /// Whether this file or folder is in `base`, or in any commit from there to `tip`.
    pub fn ever_had_path(&self, base: &str, tip: &str, path: &str) -> bool {
        let lists = |arguments: &[&str]| {
            let call = self.git.call(arguments).arg("--").arg(path);
            // Git refuses a path that leads out of the repository.
            call.env("GIT_LITERAL_PATHSPECS", "1").text().is_ok_and(|found| !found.is_empty())
        };
        lists(&["ls-tree", base]) || lists(&["rev-list", "-1", tip, "--not", base])
    }

    /// How many commits of `base` are missing from `tip`.
    pub fn commits_behind(&self, tip: &str, base: &str) -> Result<u32, Refusal> {
        let count = self.git.call(&["rev-list", "--count", base, "--not", tip, "--"]).text()?;
        Ok(count.parse().unwrap_or_default())
    }

    /// Returns the tip that `commit` landed on. If the branch's reflog does not say, it is the
    /// nearest ancestor of `commit` among `others`.
    pub fn landed_on(
        &self,
        branch: &str,
        commit: &str,
        others: &[String],
    ) -> Result<Option<String>, Refusal> {
        let moves = ["rev-list", "--walk-reflogs", &full_name(branch), "--"];
        let moves = self.git.call(&moves).text().unwrap_or_default();
        let moves: Vec<_> = moves.lines().collect();
        let before = moves.iter().rposition(|tip| *tip == commit).and_then(|at| moves.get(at + 1));
        if let Some(before) = before
            && self.git.is_ancestor(before, commit)?
        {
            return Ok(Some((*before).to_owned()));
        }
        let beneath = ["rev-list", "--topo-order", "--skip=1", "-10000", commit, "--"];
        let beneath = self.git.call(&beneath).text()?;
        Ok(beneath.lines().find(|id| others.iter().any(|other| other == id)).map(str::to_owned))
    }
}
