//! Whether a piece's branch still has the work that landed on it.

use std::collections::{HashMap, HashSet};

use reprise_core::Failure;

use crate::Repo;
use crate::worktree::diff;

/// The commits that a task landed, `before..commit`.
pub struct LandedWork {
    pub task: String,
    /// `None` stands for the parent of `commit`.
    pub before: Option<String>,
    pub commit: String,
}

impl Repo {
    /// Lists the tasks whose work `tip` lacks, in the order in which they landed. A person may
    /// rebase or squash the branch, so work also counts as present if its patches are, or if its
    /// files are the same as in `last`, the last commit that landed.
    pub fn missing_work(
        &self,
        tip: &str,
        last: &str,
        landed: &[LandedWork],
    ) -> Result<Vec<String>, Failure> {
        let git = self.git.sharing_objects();
        let commits = landed.iter().map(|work| format!("{}\n", work.commit));
        let input = commits.chain([format!("^{tip}\n")]).collect::<String>();
        let list = ["rev-list", "--topo-order", "--reverse", "--ignore-missing", "--stdin"];
        let unreached = git.call(&list).input(input).text()?;
        let by_commit: HashMap<_, _> = landed.iter().map(|work| (&*work.commit, work)).collect();
        let differing: HashSet<_> =
            diff::paths(diff::between(&git, last, tip)?).into_iter().collect();
        let mut missing = Vec::new();
        for work in unreached.lines().filter_map(|commit| by_commit.get(commit)) {
            let before = work.before.clone().unwrap_or_else(|| format!("{}^", work.commit));
            let changed = diff::paths(diff::between(&git, &before, &work.commit)?);
            if changed.iter().any(|path| differing.contains(path))
                && !self.has_merged(tip, &before, &work.commit)?
            {
                missing.push(work.task.clone());
            }
        }
        Ok(missing)
    }
}
