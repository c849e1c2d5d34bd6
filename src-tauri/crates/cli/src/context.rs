//! What every command needs: the global options, the engine, and the project and piece it means.

use std::path::PathBuf;

use reprise_api::{FindPiece, OpenProject, PieceView, ProjectView};
use reprise_core::{Code, PieceId, ProjectId, Refusal};

use crate::connection::Connection;
use crate::output;
use crate::shell::Commands;

pub struct Context {
    pub engine: Connection,
    pub json: bool,
    pub yes: bool,
    /// `None` is the current folder.
    pub repo: Option<PathBuf>,
}

impl Context {
    pub fn project(&self) -> Result<ProjectView, Refusal> {
        let unusable = |cause: String| {
            Refusal::new(Code::NotARepository, format!("The folder cannot be used: {cause}."))
                .hint("Go to a git repository, or name one with --repo.")
        };
        let folder = self.repo.as_ref().map_or_else(std::env::current_dir, std::path::absolute);
        let path = folder.map_err(|error| unusable(error.to_string()))?.into_os_string();
        let path = path
            .into_string()
            .map_err(|path| unusable(format!("its path {} is not UTF-8", path.display())))?;
        self.engine.call(OpenProject { path })
    }

    pub fn piece(&self, name: &str) -> Result<PieceId, Refusal> {
        self.piece_in(self.project()?.id, name)
    }

    pub fn piece_in(&self, project: ProjectId, name: &str) -> Result<PieceId, Refusal> {
        let found = self.engine.call(FindPiece { project, name: name.to_owned() });
        found.map_err(|refusal| or_unknown_option(refusal, name))
    }

    pub fn commands<'a>(&self, piece: &'a PieceView) -> Commands<'a> {
        Commands { piece: &piece.name, repo: self.repo.is_some().then_some(&piece.repo) }
    }

    pub fn confirm(&self, effect: &str, question: &str) -> Result<(), Refusal> {
        if self.yes { Ok(()) } else { output::confirm(effect, question) }
    }
}

/// A name may start with dashes, so a mistyped option shows only when nothing has that name.
pub fn or_unknown_option(refusal: Refusal, name: &str) -> Refusal {
    if !name.starts_with("--") || !matches!(refusal.code, Code::UnknownPiece | Code::UnknownTask) {
        return refusal;
    }
    Refusal::new(Code::BadUsage, format!("`{name}` is no option of this command, and no name."))
        .hint("Add --help to see the options.")
}
