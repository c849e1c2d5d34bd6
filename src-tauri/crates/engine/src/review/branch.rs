//! A piece's branch and its base, as they stand in the repository.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use reprise_api::PieceView;
use reprise_core::{Code, Conclusion, Environment, Input, Piece, PieceId, Refusal};
use reprise_git::Repo;
use reprise_git::review::is_reprise_branch;

use crate::engine::Engine;
use crate::handle::Handle;

pub struct Branch {
    pub repo: Repo,
    pub name: String,
    pub base_name: String,
    /// The commit of the base that it was made from, or last updated to.
    pub base_commit: String,
    pub start_commit: String,
    pub landed: Vec<String>,
}

impl Branch {
    /// Git gets the asking client's environment, whose keys and agents are the fresh ones.
    pub fn of(engine: &Engine, piece: &Piece, environment: Environment) -> Result<Self, Refusal> {
        let record = piece.record();
        let (Some(start), Some(base_commit)) = (&record.start, piece.base_commit()) else {
            let message = format!("The piece `{}` is a draft, so it has no branch.", record.name);
            return Err(Refusal::new(Code::NotOffered, message).hint("Start it first."));
        };
        Ok(Self {
            repo: Repo::at(engine.repo(piece)?.root(), environment),
            name: record.branch.clone(),
            base_name: start.base_name.clone(),
            base_commit: base_commit.to_owned(),
            start_commit: start.base_commit.clone(),
            landed: piece.listed().iter().filter_map(|task| task.progress.landed.clone()).collect(),
        })
    }

    pub fn commit_named(&self, name: &str) -> Result<Option<String>, Refusal> {
        let found = self.repo.base_commit(name);
        found.map_err(|failure| Refusal::new(Code::RepositoryNotReady, failure.reason))
    }

    pub fn tip(&self) -> Result<String, Refusal> {
        self.commit_named(&self.name)?.ok_or_else(|| {
            Refusal::new(Code::RepositoryNotReady, format!("The branch {} is gone.", self.name))
                .hint("`reprise doctor` says how to bring it back.")
        })
    }

    /// Merging a branch and deleting it often go together, and its diff is still worth showing.
    pub fn last_tip(&self) -> Result<String, Refusal> {
        self.tip().or_else(|gone| {
            self.repo.newest_of(self.landed.iter().map(String::as_str)).ok().flatten().ok_or(gone)
        })
    }

    /// The tip, if it has something to send on and is the one that a person has `seen`.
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
        let base = self.commit_named(&self.base_name)?;
        self.repo.fork_point(&self.base_commit, base.as_deref(), tip)
    }

    /// The diff leaves out what Update from Base brings, so that must be the base's, here or on a remote.
    pub fn check_is_base(&self, name: &str, commit: &str) -> Result<(), Refusal> {
        let Some(base) = self.repo.branch_of_base(&self.base_name)? else { return Ok(()) };
        let is_in_base =
            |tip: String| self.repo.commits_behind(&tip, commit).is_ok_and(|it| it == 0);
        if name == self.base_name
            || self.repo.branch_of_base(name)?.as_ref() == Some(&base)
            || self.commit_named(&base)?.is_some_and(is_in_base)
        {
            return Ok(());
        }
        let message =
            format!("`{name}` holds work that is not in {base}, which Review would not show.");
        Err(Refusal::new(Code::BadUsage, message)
            .hint(format!("Merge it into {base} first, or name that base on a remote.")))
    }

    /// Only its own tasks land on a piece's branch, unless this piece was built on that one.
    pub fn check_target(&self, into: Option<&str>) -> Result<(), Refusal> {
        let Some(into) = into.filter(|into| is_reprise_branch(into) && *into != self.base_name)
        else {
            return Ok(());
        };
        Err(Refusal::new(Code::BadUsage, format!("{into} is a branch of Reprise's own."))
            .hint("Name a branch of yours with `--into`."))
    }

    /// A comment may be on any file of the piece, also one that it has deleted.
    pub fn check_path(&self, path: &str) -> Result<(), Refusal> {
        let tip = self.last_tip()?;
        if self.repo.knows_path(&self.start_commit, &tip, path) {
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

/// A piece that was reopened meanwhile goes on, since its new work is not in what was sent.
pub fn conclude(
    handle: &Handle,
    piece: PieceId,
    conclusion: Conclusion,
) -> Result<PieceView, Refusal> {
    handle.ask(move |engine| {
        if engine.world.piece(piece)?.check_reviewed("concluded").is_ok() {
            engine.apply(Input::Conclude { piece, conclusion }, None)?;
        }
        engine.piece_view(piece)
    })
}

/// While it is held, no second client merges or pushes the same branch.
pub struct Claim((PathBuf, String));

static CLAIMED: Mutex<Vec<(PathBuf, String)>> = Mutex::new(Vec::new());

impl Claim {
    pub fn on(branch: &Branch) -> Result<Self, Refusal> {
        let key = (branch.repo.root().to_owned(), branch.name.clone());
        let mut claimed = CLAIMED.lock().unwrap_or_else(PoisonError::into_inner);
        if claimed.contains(&key) {
            let message = format!("{} is being merged or pushed already.", branch.name);
            return Err(Refusal::new(Code::NotAtRest, message).hint("Wait until that is over."));
        }
        claimed.push(key.clone());
        Ok(Self(key))
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        CLAIMED.lock().unwrap_or_else(PoisonError::into_inner).retain(|key| *key != self.0);
    }
}
