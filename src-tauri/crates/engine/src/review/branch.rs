//! A piece's branch and its base, as they stand in the repository.

use std::path::PathBuf;

use parking_lot::Mutex;
use reprise_api::PieceView;
use reprise_core::{Code, Conclusion, Environment, Input, Piece, PieceId, Refusal, Role};
use reprise_git::Repo;
use reprise_git::review::{PieceHistory, is_reprise_branch};

use crate::handle::Handle;
use crate::state::State;

pub struct Branch {
    pub repo: Repo,
    pub name: String,
    pub base_name: String,
    /// The commit of the base that the branch was made from, or last updated to.
    pub base_commit: String,
    pub start_commit: String,
    pub landed: Vec<String>,
    /// The commits that Update from Base has merged.
    synced: Vec<String>,
}

/// The branch or commit that a piece is compared with.
pub struct Target {
    pub name: String,
    pub commit: String,
}

impl Branch {
    /// Git gets the requesting client's environment, because its keys and key agents are current.
    pub fn of(state: &State, piece: &Piece, environment: Environment) -> Result<Self, Refusal> {
        let record = piece.record();
        let (Some(start), Some(base_commit)) = (&record.start, piece.base_commit()) else {
            let message = format!("The piece `{}` is a draft, so it has no branch.", record.name);
            return Err(Refusal::new(Code::NotOffered, message).hint("Start it first."));
        };
        let synced = piece.tasks().iter().filter_map(|task| match &task.progress.origin.role {
            Role::Sync { commit } if task.progress.landed.is_some() => Some(commit.clone()),
            _ => None,
        });
        Ok(Self {
            synced: synced.collect(),
            repo: Repo::at(state.repo(piece)?.root(), environment),
            name: record.branch.clone(),
            base_name: start.base_name.clone(),
            base_commit: base_commit.to_owned(),
            start_commit: start.base_commit.clone(),
            landed: piece
                .tasks()
                .iter()
                .filter_map(|task| Some(task.progress.landed.clone()?.commit))
                .collect(),
        })
    }

    pub fn history<'a>(&'a self, tip: &'a str) -> PieceHistory<'a> {
        PieceHistory {
            branch: &self.name,
            tip,
            base: &self.base_name,
            start: &self.start_commit,
            synced: &self.synced,
            landed: &self.landed,
        }
    }

    /// Returns the branch that `merge` would merge into, or the base itself if there is no such
    /// branch.
    pub fn default_target(&self) -> Result<Target, Refusal> {
        let names = self.repo.branch_of_base(&self.base_name)?;
        let found = self.first_of(names.into_iter().chain([self.base_name.clone()]))?;
        let recorded = || Target { name: self.base_name.clone(), commit: self.base_commit.clone() };
        Ok(found.unwrap_or_else(recorded))
    }

    pub fn target(&self, name: &str) -> Result<Target, Refusal> {
        self.check_target(Some(name))?;
        if let Some(target) = self.first_of([name.to_owned()])? {
            return Ok(target);
        }
        let known = self.repo.branches()?;
        let refusal = Refusal::new(Code::BadUsage, format!("There is no branch `{name}` here."));
        Err(refusal.suggest(name, known.iter().map(String::as_str), "Fetch it, or name another."))
    }

    /// Returns a pull request's target, which is the remote's branch. If that was never fetched, it
    /// falls back on the local branch, and then on the base.
    pub fn target_on(&self, remote: &str, name: &str) -> Result<Target, Refusal> {
        let found = self.first_of([format!("{remote}/{name}"), name.to_owned()])?;
        found.map_or_else(|| self.default_target(), Ok)
    }

    fn first_of(&self, names: impl IntoIterator<Item = String>) -> Result<Option<Target>, Refusal> {
        for name in names {
            if let Some(commit) = self.repo.resolve(&name)? {
                return Ok(Some(Target { name, commit }));
            }
        }
        Ok(None)
    }

    pub fn tip(&self) -> Result<String, Refusal> {
        self.repo.resolve(&self.name)?.ok_or_else(|| {
            Refusal::new(Code::RepositoryNotReady, format!("The branch {} is gone.", self.name))
                .hint("`reprise doctor` says how to bring it back.")
        })
    }

    /// Returns the tip, or the last landed commit if the branch is gone. A branch is often deleted
    /// after a merge, and its diff is still worth showing.
    pub fn last_tip(&self) -> Result<String, Refusal> {
        self.tip().or_else(|gone| {
            self.repo.newest_of(self.landed.iter().map(String::as_str)).ok().flatten().ok_or(gone)
        })
    }

    /// Returns the tip. It refuses if nothing has landed, or if the tip is not the one that the
    /// user has `seen`.
    pub fn reviewed_tip(&self, seen: Option<&str>) -> Result<String, Refusal> {
        let tip = self.tip()?;
        if seen.is_some_and(|seen| seen != tip) {
            let message = format!("{} has changed since it was shown.", self.name);
            return Err(Refusal::new(Code::StaleView, message).hint("Look it over again first."));
        }
        if tip == self.start_commit {
            let message = format!("Nothing has landed on {}.", self.name);
            return Err(Refusal::new(Code::NotOffered, message)
                .hint("Add a follow-up task, or close the piece."));
        }
        Ok(tip)
    }

    pub fn fork_point(&self, tip: &str) -> Result<String, Refusal> {
        let base = self.repo.resolve(&self.base_name)?;
        self.repo.fork_point(&self.base_commit, base.as_deref(), tip)
    }

    pub fn is_own_on_remote(&self, name: &str) -> bool {
        name != self.name
            && self.repo.branch_of_base(name).is_ok_and(|it| it.as_ref() == Some(&self.name))
    }

    /// Checks that Update from Base would bring only commits of the base, here or on a remote.
    pub fn check_is_base(&self, name: &str, commit: &str) -> Result<(), Refusal> {
        let Some(base) = self.repo.branch_of_base(&self.base_name)? else { return Ok(()) };
        let is_in_base =
            |tip: String| self.repo.commits_behind(&tip, commit).is_ok_and(|it| it == 0);
        if name == self.base_name
            || self.repo.branch_of_base(name)?.as_ref() == Some(&base)
            || self.repo.resolve(&base)?.is_some_and(is_in_base)
        {
            return Ok(());
        }
        let message = format!("`{name}` holds work that is not in {base}.");
        Err(Refusal::new(Code::BadUsage, message).hint(format!(
            "Name {base} on a remote, or use `--into {name}` to make it the target."
        )))
    }

    /// Refuses another piece's branch as the target, since only that piece's tasks may land on it.
    /// The exception is the branch that this piece was built on.
    pub fn check_target(&self, into: Option<&str>) -> Result<(), Refusal> {
        let Some(into) = into.filter(|into| is_reprise_branch(into) && *into != self.base_name)
        else {
            return Ok(());
        };
        Err(Refusal::new(Code::BadUsage, format!("{into} is a branch of Reprise's own."))
            .hint("Name a branch of yours with `--into`."))
    }

    /// Checks the path of a comment, which may be any file of the piece, including a deleted one.
    pub fn check_path(&self, path: &str) -> Result<(), Refusal> {
        let tip = self.last_tip()?;
        if self.repo.ever_had_path(&self.start_commit, &tip, path) {
            return Ok(());
        }
        let changed = self.repo.diff_files(&self.fork_point(&tip)?, &tip)?;
        let known = changed.iter().map(|file| file.path.as_str());
        let refusal = Refusal::new(Code::BadUsage, format!("{} has no file `{path}`.", self.name));
        Err(refusal.suggest(path, known, "Name it from the top of the repository."))
    }

    pub fn needs_target(&self) -> Refusal {
        let message = format!("The piece's base, {}, is no branch.", self.base_name);
        Refusal::new(Code::BadUsage, message).hint("Name the target with `--into BRANCH`.")
    }
}

pub fn conclude(
    handle: &Handle,
    piece: PieceId,
    conclusion: Conclusion,
    skipped_gate: bool,
) -> Result<PieceView, Refusal> {
    handle.apply(Input::Conclude { piece, conclusion, skipped_gate })?;
    crate::views::of_piece(handle, piece)
}

/// A lock that keeps a second client from merging or pushing the same branch.
pub struct BranchLock((PathBuf, String));

static LOCKED_BRANCHES: Mutex<Vec<(PathBuf, String)>> = Mutex::new(Vec::new());

impl BranchLock {
    pub fn acquire(branch: &Branch) -> Result<Self, Refusal> {
        let key = (branch.repo.root().to_owned(), branch.name.clone());
        let mut locked = LOCKED_BRANCHES.lock();
        if locked.contains(&key) {
            let message = format!("{} is being merged or pushed already.", branch.name);
            return Err(Refusal::new(Code::NotAtRest, message).hint("Wait until that is over."));
        }
        locked.push(key.clone());
        Ok(Self(key))
    }
}

impl Drop for BranchLock {
    fn drop(&mut self) {
        LOCKED_BRANCHES.lock().retain(|key| *key != self.0);
    }
}
