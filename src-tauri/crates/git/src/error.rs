//! Errors from git or the disk, and the messages that the user sees for them.

use std::path::Path;
use std::time::Duration;
use std::{fmt, io};

use bstr::ByteSlice;
use reprise_core::{Code, Failure, FailureKind, Quote, Refusal};

const SHOWN_LINES: usize = 8;
const SHOWN_BYTES: usize = 600;
const SHOWN_PATHS: usize = 5;

#[derive(Debug)]
pub struct GitError {
    /// The command as a message names it, such as `git commit`.
    pub command: String,
    pub cause: Cause,
}

#[derive(Debug)]
pub enum Cause {
    NotInstalled,
    Io(io::Error),
    Stopped,
    TimedOut { after: Duration, stderr: String },
    Failed { code: Option<i32>, stderr: String },
}

impl GitError {
    pub fn stderr_has(&self, words: &str) -> bool {
        matches!(&self.cause, Cause::Failed { stderr, .. } if stderr.contains(words))
    }

    /// Whether git exited with status 1, which is how it answers a question with "no".
    pub fn exited_with_1(&self) -> bool {
        matches!(self.cause, Cause::Failed { code: Some(1), .. })
    }

    /// Whether another git process was in the way: it held a lock, or was adding or removing a
    /// worktree.
    pub fn is_contention(&self) -> bool {
        self.lock_file().is_some()
            || self.stderr_has("cannot lock references")
            || self.stderr_has("/commondir")
            || (self.stderr_has("Invalid path") && self.stderr_has("/worktrees/"))
            || self.stderr_has("could not create directory of")
    }

    /// Whether git was not started because the host has no process to spare.
    pub fn found_no_process(&self) -> bool {
        matches!(&self.cause, Cause::Io(error) if error.kind() == io::ErrorKind::WouldBlock)
    }

    fn lock_file(&self) -> Option<&str> {
        let Cause::Failed { stderr, .. } = &self.cause else { return None };
        let (_, rest) = stderr.split_once("Unable to create '")?;
        rest.split_once("': File exists").map(|(path, _)| path)
    }

    /// Turns the error into a failure that starts with `what`, a sentence on what could not be
    /// done.
    pub fn context(self, what: &str) -> Failure {
        Failure::from(self).after(what)
    }
}

impl fmt::Display for GitError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let command = &self.command;
        if let Some(lock) = self.lock_file() {
            return write!(f, "Git is locked by {lock}. If no git command is running, delete it.");
        }
        let stderr = match &self.cause {
            Cause::NotInstalled => return f.write_str("Git was not found on the PATH."),
            Cause::Io(error) => return write!(f, "`{command}` could not be run: {error}."),
            Cause::Stopped => return write!(f, "`{command}` was stopped."),
            Cause::TimedOut { after, stderr } => {
                write!(f, "`{command}` was stopped after {} seconds", after.as_secs())?;
                stderr
            }
            Cause::Failed { stderr, .. } => {
                write!(f, "`{command}` failed")?;
                stderr
            }
        };
        match stderr_tail(stderr).as_str() {
            "" => f.write_str("."),
            stderr_tail => write!(f, ": {stderr_tail}"),
        }
    }
}

fn stderr_tail(output: &str) -> String {
    let lines: Vec<_> = output
        .lines()
        .map(|line| line.trim().trim_start_matches("fatal: "))
        .filter(|line| !line.is_empty() && !line.starts_with("hint:"))
        .collect();
    let text = lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n");
    text[text.ceil_char_boundary(text.len().saturating_sub(SHOWN_BYTES))..].to_owned()
}

impl From<GitError> for Failure {
    fn from(error: GitError) -> Self {
        match &error.cause {
            Cause::Failed { stderr, .. } if error.lock_file().is_none() => {
                let tail = Some(stderr_tail(stderr)).filter(|tail| !tail.is_empty());
                let lead = format!("`{}` failed", error.command);
                Self::quoting(Some(FailureKind::HostBlock), &lead, tail.map(Quote::Message))
            }
            _ => Self::new(FailureKind::HostBlock, error.to_string()),
        }
    }
}

impl From<GitError> for Refusal {
    fn from(error: GitError) -> Self {
        let refusal = Self::new(Code::RepositoryNotReady, error.to_string());
        match error.cause {
            Cause::NotInstalled => refusal.hint("Install git 2.34 or later, and try again."),
            _ => refusal,
        }
    }
}

/// Returns a function for `map_err` that reports "Could not {action} {path}".
pub fn could_not(action: &str, path: &Path) -> impl FnOnce(io::Error) -> Failure {
    move |error| {
        let lead = format!("Could not {action} {}", path.display());
        Failure::quoting(
            Some(FailureKind::HostBlock),
            &lead,
            Some(Quote::Message(format!("{error}."))),
        )
    }
}

pub fn stopped_waiting() -> Failure {
    Failure::new(FailureKind::HostBlock, "It was stopped while it waited for git.")
}

pub fn unverifiable(reason: impl Into<String>) -> Failure {
    Failure::new(FailureKind::Unverifiable, reason)
}

/// Lists the first few paths for a message, as in "a, b, c, d, e and 3 more".
pub fn name_paths(paths: &[impl AsRef<[u8]>]) -> String {
    let shown: Vec<_> = paths.iter().take(SHOWN_PATHS).map(|p| p.as_ref().to_str_lossy()).collect();
    match paths.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
