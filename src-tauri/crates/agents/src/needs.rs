//! What an agent's CLI needs in a sandbox, so that it works as its user has set it up.

use std::path::PathBuf;

use reprise_core::reach::mentions;

#[derive(Debug, Default)]
pub struct SandboxNeeds {
    /// The prefixes of the CLI's own variables.
    pub(crate) prefixes: Vec<&'static str>,
    /// The text of the CLI's settings, which may name other variables.
    pub(crate) configuration: String,
    /// Files and folders that the CLI may read, although they are hidden from other programs.
    pub reads: Vec<PathBuf>,
    /// Paths within `reads` that stay hidden even from the CLI.
    pub hidden: Vec<PathBuf>,
    pub conversations: Vec<Conversations>,
    /// Files that each launch takes afresh from the user's home. The CLI rewrites them, and a copy
    /// from an earlier launch would hide a new login.
    pub reread: Vec<PathBuf>,
    pub login: Option<StoredLogin>,
    pub variables: Vec<(&'static str, &'static str)>,
}

/// A folder of conversations whose changes outlast the sandbox. The CLI sees it at `at`, and it is
/// stored in `kept_in`.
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

impl SandboxNeeds {
    /// Whether the CLI needs this variable.
    pub fn claims(&self, variable: &str) -> bool {
        self.prefixes.iter().any(|it| variable.starts_with(it))
            || mentions(&self.configuration, variable)
    }
}

/// The folders of a launch on which its CLI's needs depend.
#[derive(Clone, Copy)]
pub struct LaunchFolders<'a> {
    pub folder: &'a std::path::Path,
    pub launch_folder: &'a std::path::Path,
    /// A folder of the task's own, which outlasts the launch.
    pub own_folder: &'a std::path::Path,
}
