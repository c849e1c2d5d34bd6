//! What an agent's CLI has to keep in a sandbox, so that it works as its user has set it up.

use std::path::PathBuf;

use reprise_core::reach::mentions;

#[derive(Debug, Default)]
pub struct Needs {
    /// How the names of its own variables start.
    pub(crate) prefixes: Vec<&'static str>,
    /// The text of its settings, which may name others.
    pub(crate) configuration: String,
    /// Files and folders that are hidden from other programs.
    pub reads: Vec<PathBuf>,
    /// What it has no business with among those.
    pub hidden: Vec<PathBuf>,
    pub conversations: Vec<Conversations>,
    /// It rewrites these, and a copy from an earlier launch would hide a new login.
    pub reread: Vec<PathBuf>,
    pub login: Option<StoredLogin>,
    pub variables: Vec<(&'static str, &'static str)>,
}

/// A folder in which the CLI really writes.
#[derive(Debug)]
pub struct Conversations {
    pub at: PathBuf,
    pub kept_in: PathBuf,
}

/// A JSON file whose token is replaced at each refresh.
#[derive(Debug)]
pub struct StoredLogin {
    pub file: PathBuf,
    /// JSON pointers: to the refresh token, and to a value that grows with each refresh.
    pub token: &'static str,
    pub stamp: &'static str,
    /// The variable that names another folder for the file, and for the lock around a refresh.
    pub moved_by: Option<&'static str>,
}

impl Needs {
    pub fn claims(&self, variable: &str) -> bool {
        self.prefixes.iter().any(|it| variable.starts_with(it))
            || mentions(&self.configuration, variable)
    }
}

/// Where a launch runs, as far as its CLI's needs depend on that.
#[derive(Clone, Copy)]
pub struct Whereabouts<'a> {
    pub folder: &'a std::path::Path,
    pub launch_folder: &'a std::path::Path,
}
