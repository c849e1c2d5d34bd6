//! A temporary folder with a repository, a home, a data folder and a PATH of its own.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// All that a sandbox's PATH has to begin with, so no agent CLI of the machine can be found.
const TOOLS: &str = "awk basename bash cat chmod cp cut date dirname env expr false find git grep \
                     head ln ls mkdir mktemp mv nohup printf rm rmdir sed sh sleep sort tail tee \
                     test touch tr true uname wc xargs";

const GIT_CONFIG: &str = "[user]\nname = Test\nemail = test@example.invalid\n\
                          [init]\ndefaultBranch = main\n[maintenance]\nauto = false\n";

/// Dropping it ends the engine, keepers and launches of its data folder.
pub struct Sandbox {
    root: PathBuf,
    variables: BTreeMap<String, String>,
    _folder: TempDir,
}

impl Sandbox {
    /// Its repository is on `main`, with one commit that holds `README.md`.
    #[expect(clippy::new_without_default, reason = "making one runs git and writes files")]
    pub fn new() -> Self {
        if cfg!(windows) {
            panic!("a sandbox needs Unix's tools and signals: mark the test `#[cfg(unix)]`");
        }
        let folder = tempfile::Builder::new().prefix("reprise-test-").tempdir().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        let mut sandbox = Self { root, variables: BTreeMap::new(), _folder: folder };
        for name in ["bin", "home", "marks", "repo", "tmp"] {
            fs::create_dir(sandbox.root.join(name)).unwrap();
        }
        for (name, folder) in
            [("HOME", "home"), ("PATH", "bin"), ("REPRISE_HOME", "data"), ("TMPDIR", "tmp")]
        {
            sandbox.set_var(name, text(&sandbox.root.join(folder)));
        }
        sandbox.set_var("GIT_CEILING_DIRECTORIES", text(&sandbox.root));
        sandbox.set_var("GIT_CONFIG_NOSYSTEM", "1");
        sandbox.set_var("SHELL", "/bin/sh");
        // With a TERM the login shell is not read. If it is, the profile undoes the system's PATH.
        sandbox.set_var("TERM", "xterm");
        write(&sandbox.home().join(".profile"), &format!("PATH='{}'\n", text(&sandbox.bin())));
        write(&sandbox.home().join(".gitconfig"), GIT_CONFIG);

        let sandbox = TOOLS.split_whitespace().fold(sandbox, Self::with_tool).with_marks();
        sandbox.git(&["init", "--quiet", "--template="]);
        sandbox.commit("README.md", "A project\n");
        sandbox
    }

    pub fn with_var(mut self, name: &str, value: impl Into<String>) -> Self {
        self.set_var(name, value);
        self
    }

    pub fn set_var(&mut self, name: &str, value: impl Into<String>) {
        self.variables.insert(name.to_owned(), value.into());
    }

    /// Adds a tool of the machine, such as `node`. Never an agent CLI.
    pub fn with_tool(self, name: &str) -> Self {
        let path = which::which(name).unwrap_or_else(|_| panic!("the tests need `{name}` on PATH"));
        self.with_program(name, &path)
    }

    pub fn with_program(self, name: &str, program: &Path) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::symlink;
        #[cfg(windows)]
        use std::os::windows::fs::symlink_file as symlink;

        let link = self.bin().join(name);
        let _ = fs::remove_file(&link);
        symlink(program, link).unwrap();
        self
    }

    /// Adds a program that runs `body` in `sh`.
    pub fn with_script(self, name: &str, body: &str) -> Self {
        let script = self.bin().join(name);
        // A write through a link would change the machine's own tool.
        let _ = fs::remove_file(&script);
        write(&script, &format!("#!/bin/sh\n{body}\n"));
        #[cfg(unix)]
        fs::set_permissions(&script, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        self
    }

    /// Holds all the other folders, and is no repository.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn repo(&self) -> PathBuf {
        self.root.join("repo")
    }

    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    pub fn bin(&self) -> PathBuf {
        self.root.join("bin")
    }

    /// `REPRISE_HOME`.
    pub fn data(&self) -> PathBuf {
        self.repo().join(&self.variables["REPRISE_HOME"])
    }

    /// The whole environment of a sealed process. Clear the inherited one first.
    pub fn env(&self) -> &BTreeMap<String, String> {
        &self.variables
    }

    /// A sealed command that runs in the repository.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.variables).current_dir(self.repo()).stdin(Stdio::null());
        command
    }

    /// Writes a file, by an absolute path or one within the repository.
    pub fn write(&self, path: impl AsRef<Path>, content: &str) -> PathBuf {
        let path = self.repo().join(path);
        write(&path, content);
        path
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        self.end_processes();
    }
}

fn write(path: &Path, content: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

pub(crate) fn text(path: &Path) -> String {
    path.to_str().expect("a temporary path is Unicode").to_owned()
}
