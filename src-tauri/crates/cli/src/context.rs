//! What every command needs: the global options, the engine, and the project and piece it means.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use reprise_api::{
    Call, Commands, Configure, FindPiece, OpenProject, PieceView, ProjectView, SettingsOf, TaskView,
};
use reprise_core::flow::Value;
use reprise_core::{Code, PieceId, ProjectId, Refusal, SettingChange};
use serde::Serialize;

use crate::connection::Connection;
use crate::exit::CommandResult;
use crate::output;

pub struct Context {
    pub engine: Connection,
    pub json: bool,
    pub yes: bool,
    /// The value of `--repo`. `None` means the current folder.
    pub repo: Option<PathBuf>,
}

impl Context {
    pub fn project(&self) -> Result<ProjectView, Refusal> {
        let unusable = |cause: String| {
            Refusal::new(Code::NotARepository, format!("The folder cannot be used: {cause}."))
                .hint("Go to a git repository, or name one with --repo.")
        };
        let path = absolute(self.repo.as_deref().unwrap_or(Path::new("."))).map_err(unusable)?;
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

    /// Sends a request that starts a piece. Windows has no sandbox, so the first start there asks
    /// whether to run without one. The user must answer; `--yes` does not count.
    pub fn start<C: Call + Clone>(&self, call: C) -> Result<C::Reply, Refusal> {
        match self.engine.call(call.clone()) {
            Err(refusal) if cfg!(windows) && refusal.code == Code::NoSandbox => {
                output::confirm(&refusal.message, "Run tasks that way, from now on?")
                    .or(Err(refusal))?;
                let off =
                    SettingChange { key: "sandbox".into(), value: Some(Value::Text("off".into())) };
                self.engine.call(Configure { of: SettingsOf::App, changes: vec![off] })?;
                self.engine.call(call)
            }
            reply => reply,
        }
    }

    /// Prints a command's result, for scripts or for people.
    pub fn print(
        &self,
        json: &impl Serialize,
        lines: impl FnOnce() -> Vec<String>,
    ) -> CommandResult {
        if self.json { output::json(json) } else { output::lines(lines()) }?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Makes a path absolute, since the engine runs in another working directory. The error is a clause
/// to put in a sentence.
pub fn absolute(path: &Path) -> Result<String, String> {
    let path = std::path::absolute(path).map_err(|error| error.to_string())?.into_os_string();
    path.into_string().map_err(|path| format!("its path {} is not UTF-8", path.display()))
}

pub fn task_of<'a>(piece: &'a PieceView, id: &str) -> Result<&'a TaskView, Refusal> {
    let ids = piece.tasks.iter().map(|task| task.id.as_str());
    let judge = piece.judge.as_ref().filter(|judge| judge.id == id || id == "verdict");
    piece
        .tasks
        .iter()
        .find(|task| task.id == id)
        .or(judge)
        .ok_or_else(|| unknown_task(&piece.name, id, ids))
}

pub fn unknown_task<'a>(piece: &str, id: &str, known: impl Iterator<Item = &'a str>) -> Refusal {
    or_unknown_option(Refusal::unknown_task(piece, id, known), id)
}

/// Turns the refusal of an unknown name that starts with `--` into one about an unknown option.
/// Names may start with dashes, so clap cannot catch a mistyped option.
pub fn or_unknown_option(refusal: Refusal, name: &str) -> Refusal {
    if !name.starts_with("--") || !matches!(refusal.code, Code::UnknownPiece | Code::UnknownTask) {
        return refusal;
    }
    Refusal::new(Code::BadUsage, format!("`{name}` is no option of this command, and no name."))
        .hint("Add --help to see the options.")
}
