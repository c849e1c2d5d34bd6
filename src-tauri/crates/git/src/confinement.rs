//! Keeps what a task wrote from running outside its sandbox when Reprise runs git in a worktree.
//!
//! A hook, a filter or a merge driver may be a script in the worktree, and a repository within the
//! worktree has settings that the task can write.

use std::ffi::OsString;
use std::fmt::Debug;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use reprise_core::relocation::shell_word;

use crate::Repo;
use crate::command::{Call, Git};
use crate::config::Config;
use crate::error::{Cause, GitError};
use crate::worktree::PrivateGit;

/// These filters run outside the sandbox. They are the user's own programs, run no code from the
/// repository, and need the user's keys.
const TRUSTED_FILTERS: [&str; 2] = ["git-lfs", "git-crypt"];
/// The variable that holds the sandbox's long command line. It is kept out of the driver's command,
/// since git quotes that command in its errors.
const PREFIX_VARIABLE: &str = "REPRISE_CONFINE";
/// The placeholders that git fills in for a filter or a merge driver.
const PLACEHOLDERS: [&str; 9] = ["%f", "%O", "%A", "%B", "%L", "%P", "%S", "%X", "%Y"];

/// Supplies the sandbox in which a worktree's hooks and drivers run.
pub trait Confine: Debug + Send + Sync {
    /// Returns the words to put before a command so that it runs in the worktree's sandbox. With
    /// `git`, the sandbox is the same as a launch's. Without it, git's folder and the home folder
    /// are read-only.
    fn prefix(&self, worktree: &Path, git: Option<&PrivateGit>) -> io::Result<Vec<OsString>>;

    /// The drivers to confine, as [`Repo::drivers`] listed them.
    fn drivers(&self) -> &[Driver];
}

/// A setting that names a command for git to run on a worktree's files.
#[derive(Clone, Debug)]
pub struct Driver {
    key: String,
    command: String,
}

/// The sandbox that a [`Git`] has to use, and how much runs inside it.
#[derive(Clone, Debug)]
pub struct Confinement {
    pub sandbox: Arc<dyn Confine>,
    pub scope: Scope,
}

#[derive(Clone, Debug)]
pub enum Scope {
    /// The user's own checkout, where nothing is confined.
    Checkout,
    /// Git runs outside this worktree's sandbox, and its drivers run inside.
    Worktree(PathBuf),
    /// Git itself runs inside the sandbox of that worktree.
    Within(PathBuf, Option<PrivateGit>),
}

impl Repo {
    #[must_use]
    pub fn confined_by(self, sandbox: Option<Arc<dyn Confine>>) -> Self {
        let confinement = sandbox.map(|sandbox| Confinement { sandbox, scope: Scope::Checkout });
        Self { git: Git { confinement, ..self.git } }
    }

    /// Lists the configured filters and merge drivers that have to run in a sandbox.
    pub fn drivers(&self) -> Vec<Driver> {
        let is_driver = |key: &str| {
            matches!(
                (key.split('.').next(), key.rsplit('.').next()),
                (Some("filter"), Some("clean" | "smudge" | "process"))
                    | (Some("merge"), Some("driver"))
            )
        };
        let is_trusted = |command: &str| {
            let program = command.split(' ').next().unwrap_or_default().trim_matches('"');
            let is_installed = !program.contains('/') || program.starts_with('/');
            command.is_empty()
                || (is_installed && TRUSTED_FILTERS.iter().any(|it| program.ends_with(it)))
        };
        let config = Config::read(&self.git).unwrap_or(Config(Vec::new()));
        let drivers = config
            .0
            .iter()
            .filter(|it| is_driver(&it.key) && config.get(&it.key) == Some(&it.value));
        let drivers = drivers.filter(|it| !is_trusted(&it.value));
        drivers.map(|it| Driver { key: it.key.clone(), command: it.value.clone() }).collect()
    }
}

impl Git {
    pub fn in_worktree(&self, path: &Path) -> Self {
        self.in_folder(path).scoped(Scope::Worktree(path.to_owned()))
    }

    /// Runs git in the sandbox, in a submodule or in a repository that was made in this work tree.
    pub fn in_nested(&self, folder: &Path) -> Self {
        self.sandboxed().in_folder(folder)
    }

    /// Runs git itself in the sandbox, for a command that enters submodules.
    pub fn sandboxed(&self) -> Self {
        match self.confinement.as_ref().map(|it| &it.scope) {
            Some(Scope::Worktree(path)) => self.clone().scoped(Scope::Within(path.clone(), None)),
            _ => self.clone(),
        }
    }

    /// Runs git outside the sandbox, to clone a submodule. A new clone has no settings that a task
    /// wrote, and may need the user's keys for its large files.
    pub fn for_clone(&self) -> Self {
        match self.confinement.as_ref().map(|it| &it.scope) {
            Some(Scope::Within(path, _)) => self.clone().scoped(Scope::Worktree(path.clone())),
            _ => self.clone(),
        }
    }

    /// Runs git with no sandbox, for commands that touch only refs and objects.
    pub fn unconfined(&self) -> Self {
        self.clone().scoped(Scope::Checkout)
    }

    pub fn scoped(mut self, scope: Scope) -> Self {
        self.confinement.iter_mut().for_each(|it| it.scope = scope.clone());
        self
    }

    /// Builds the command that runs `program` as the scope demands, and the settings that git needs
    /// for it.
    pub(crate) fn confined_command(&self, program: &Path) -> io::Result<(Command, Vec<OsString>)> {
        let command = |words: &[OsString]| {
            let mut words = words.iter().map(Path::new).chain([program]);
            let mut command = Command::new(words.next().unwrap_or(program));
            command.args(words).current_dir(&self.folder).env_clear().envs(&self.env.0);
            command
        };
        Ok(match self.confinement.as_ref().map(|it| (&it.sandbox, &it.scope)) {
            Some((sandbox, Scope::Within(worktree, git))) => {
                (command(&sandbox.prefix(worktree, git.as_ref())?), Vec::new())
            }
            Some((sandbox, Scope::Worktree(worktree))) if !sandbox.drivers().is_empty() => {
                let (prefix, mut command) = (sandbox.prefix(worktree, None)?, command(&[]));
                let words = prefix.iter().map(|word| shell_word(&word.to_string_lossy()));
                command.env(PREFIX_VARIABLE, Vec::from_iter(words).join(" "));
                (command, sandbox.drivers().iter().map(Driver::confined).collect())
            }
            _ => (command(&[]), Vec::new()),
        })
    }

    /// Runs a command with the user's hooks. In a sandbox it gets the task's own git folder, whose
    /// commits are unsigned until they are sealed.
    pub fn run_with_hooks(
        &self,
        own_branch: &str,
        command: impl FnOnce(&Self) -> Call<'_>,
    ) -> Result<Vec<u8>, GitError> {
        let Some(private) =
            PrivateGit::of(self, Some(own_branch)).filter(|_| self.confinement.is_some())
        else {
            return command(self).with_hooks().run();
        };
        let failed = |failure: reprise_core::Failure| GitError {
            command: "git commit".into(),
            cause: Cause::Io(io::Error::other(failure.reason())),
        };
        private.create().map_err(failed)?;
        let inside = self.clone().scoped(Scope::Within(self.folder.clone(), Some(private.clone())));
        let outcome = command(&inside).with_hooks().run();
        private.collect().map_err(failed)?;
        outcome
    }
}

impl Driver {
    /// Returns the setting that runs this driver in the sandbox. Git shell-quotes the values that
    /// it fills in, so each placeholder is passed on as an argument.
    fn confined(&self) -> OsString {
        let is_filled_in =
            |it: &&&str| self.command.contains(**it) && !self.key.ends_with(".process");
        let (mut script, mut arguments) = (self.command.clone(), String::new());
        for (placeholder, number) in PLACEHOLDERS.iter().filter(is_filled_in).zip(1..) {
            script = script.replace(placeholder, &format!("\"${number}\""));
            arguments += &format!(" {placeholder}");
        }
        let (key, script) = (&self.key, shell_word(&script));
        format!(r#"{key}=set -- {script} sh{arguments}; eval exec "${PREFIX_VARIABLE}"' /bin/sh -c "$@"'"#).into()
    }
}
