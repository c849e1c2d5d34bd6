//! The setup and gate commands that a repository suggests. Nothing is run.

use std::path::Path;

use reprise_core::Environment;
use reprise_core::flow::Resolved;
use reprise_core::suggestions::{Repository, Suggestions};
use reprise_git::Repo;
use reprise_host::environment::find_program;

/// The suggestions come from the base's files, since a worktree lacks files that only the checkout
/// has.
pub fn suggested(
    root: &Path,
    base: Option<&str>,
    settings: &Resolved,
    environment: &Environment,
) -> Suggestions {
    let repo = Repo::at(root, environment.clone());
    // A base that cannot be read is refused at the start, with its cause.
    let (commit, paths) = repo.files_of_base(base).unwrap_or_default();
    let repository = Repository {
        paths: &paths,
        read: &|path| repo.text_at(&commit, path),
        has_program: &|name| find_program(name, environment).is_some(),
    };
    repository.suggestions(settings)
}
