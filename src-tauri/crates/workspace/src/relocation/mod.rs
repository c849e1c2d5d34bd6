//! Rewrites the variables and commands that point into the user's checkout, so that they point into
//! a launch's worktree instead.
//!
//! Otherwise a gate would test the checkout and not the commit, and a `setup` would repoint the
//! user's own environment.

mod links;
mod python;
mod refusals;

use std::path::{Path, PathBuf};

use reprise_core::relocation::{Moves, Spelling};
use reprise_core::{Environment, Failure, FailureKind};
use reprise_git::{Repo, Sources};
use reprise_host::environment::python::environment_of;

pub use self::refusals::check_command;

use crate::sandbox::Sandboxes;

/// The name of the folder of Python overlays. Of the folders that are made beside a worktree, a task
/// can write to this one alone.
pub const OVERLAYS: &str = "python";

pub struct Relocation<'a> {
    repo: &'a Repo,
    sources: Sources<'a>,
    worktree: &'a Path,
    /// The folder beside the worktree, which holds the links and overlays that are made for it.
    folder: PathBuf,
    data_folder: &'a Path,
    /// The variables before any is rewritten.
    given: &'a Environment,
    sandboxes: &'a Sandboxes,
}

impl<'a> Relocation<'a> {
    pub fn new(
        repo: &'a Repo,
        worktree: &'a Path,
        data_folder: &'a Path,
        given: &'a Environment,
        sandboxes: &'a Sandboxes,
    ) -> Option<Self> {
        let folder = repo.environment_folder(worktree)?;
        Some(Self {
            repo,
            sources: repo.sources(),
            worktree,
            folder,
            data_folder,
            given,
            sandboxes,
        })
    }

    /// Returns the variables for a launch of `command`.
    pub fn environment(&self, command: &str) -> Result<Environment, Failure> {
        let root = self.repo.root().to_string_lossy();
        let spelling = Spelling { root: &root, is_shell: false, home: None };
        let mut environment = self.given.clone();
        for (name, value) in &mut environment.0 {
            let moves = Moves::of_variable(name);
            *value = spelling.replace(value, |path| self.moved(path, moves));
        }
        self.shadow_links(&mut environment)?;
        self.separate_python(command, &mut environment)?;
        Ok(environment)
    }

    /// Rewrites a `setup` or gate command, so that each source path and Python environment that it
    /// names is the worktree's own.
    pub fn command(&self, command: &str) -> Result<String, Failure> {
        let root = self.repo.root().to_string_lossy();
        let spelling = Spelling { root: &root, is_shell: true, home: self.given.get("HOME") };
        let mut failure = None;
        let relocated = spelling.replace(command, |path| match environment_of(path) {
            Some(_) => self.in_overlay(path).unwrap_or_else(|it| failure.replace(it).and(None)),
            None => self.moved(path, Moves::Sources),
        });
        failure.map_or(Ok(relocated), Err)
    }

    fn moved(&self, path: &Path, moves: Moves) -> Option<PathBuf> {
        // The data folder may be inside the checkout, and paths into it must stay as they are.
        let place = self.sources.path_to_relocate(path, moves).filter(|_| !self.is_ours(path))?;
        Some(self.worktree.components().chain(place.components()).collect())
    }

    fn is_ours(&self, path: &Path) -> bool {
        // The sample's checkout is inside the data folder, and paths into it must still be rewritten.
        let holds_checkout = self.repo.root().starts_with(self.data_folder);
        path.starts_with(self.worktree) || (path.starts_with(self.data_folder) && !holds_checkout)
    }
}

fn not_separated(error: std::io::Error) -> Failure {
    let reason = format!("The worktree could not be given an environment of its own: {error}.");
    Failure::new(FailureKind::HostBlock, reason)
}
