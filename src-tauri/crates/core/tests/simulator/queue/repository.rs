//! A model of a piece's branch, which knows the truth about each commit.

use std::collections::{BTreeMap, BTreeSet};

/// What one task does to the project.
#[derive(Clone, Debug, Default)]
pub struct Change {
    pub is_broken: bool,
    /// It fails the gate together with this task, though each passes alone.
    pub clashes_with: Option<String>,
    /// It adds a line to the one file that others edit too.
    pub edits_log: bool,
    pub mends_base: bool,
}

/// A commit's id is its position, and it holds the change of each task that is in it.
pub struct Repository {
    commits: Vec<BTreeMap<String, Change>>,
    pub is_base_red: bool,
    pub tip: usize,
}

impl Repository {
    pub fn new(is_base_red: bool) -> Self {
        Self { commits: vec![BTreeMap::new()], is_base_red, tip: 0 }
    }

    pub fn commit(&mut self, onto: usize, task: &str, change: &Change) -> usize {
        let mut tree = self.commits[onto].clone();
        assert!(tree.insert(task.to_owned(), change.clone()).is_none(), "A task lands twice.");
        self.commits.push(tree);
        self.commits.len() - 1
    }

    pub fn passes(&self, commit: usize) -> bool {
        let tree = &self.commits[commit];
        let clashes =
            |change: &Change| change.clashes_with.as_ref().is_some_and(|it| tree.contains_key(it));
        (!self.is_base_red || tree.values().any(|change| change.mends_base))
            && !tree.values().any(|change| change.is_broken || clashes(change))
    }

    pub fn conflicts(&self, change: &Change, base: usize, onto: usize) -> bool {
        change.edits_log && self.log(base) != self.log(onto)
    }

    pub fn holds(&self, task: &str) -> bool {
        self.commits[self.tip].contains_key(task)
    }

    fn log(&self, commit: usize) -> BTreeSet<&String> {
        self.commits[commit].iter().filter(|(_, it)| it.edits_log).map(|(task, _)| task).collect()
    }
}
