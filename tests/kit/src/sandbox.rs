//! A temporary folder with a repository, a home, a data folder and a PATH of its own.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::{Run, binary};

const NOBODY: u32 = 65_534;

/// All that a sandbox's PATH has to begin with, so no agent CLI of the machine can be found.
const TOOLS: &str = "awk basename bash cat chmod cp cut date dirname env expr false find git grep \
                     head ln ls mkdir mktemp mv nohup printf readlink rm rmdir sed sh sleep sort tail tee \
                     test touch tr true uname wc xargs";

const GIT_CONFIG: &str = "[user]\nname = Test\nemail = test@example.invalid\n\
                          [init]\ndefaultBranch = main\n[maintenance]\nauto = false\n";

/// Dropping it ends the engine, keepers and launches of its data folder.
pub struct Sandbox {
    root: PathBuf,
    variables: BTreeMap<String, String>,
    /// The id that commands run under, if it is not the test's own.
    pub(crate) user: Option<u32>,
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
        let mut sandbox = Self { root, variables: BTreeMap::new(), user: None, _folder: folder };
        for name in ["bin", "home", "repo", "shared", "shared/marks", "tmp"] {
            fs::create_dir(sandbox.root.join(name)).unwrap();
        }
        for (name, folder) in
            [("HOME", "home"), ("PATH", "bin"), ("REPRISE_HOME", "data"), ("TMPDIR", "tmp")]
        {
            sandbox.set_var(name, text(&sandbox.root.join(folder)));
        }
        for name in ["REPRISE_TEST_FOLDER", "SHARED"] {
            sandbox.set_var(name, text(&sandbox.shared()));
        }
        sandbox.set_var("GIT_CEILING_DIRECTORIES", text(&sandbox.root));
        sandbox.set_var("GIT_CONFIG_NOSYSTEM", "1");
        sandbox.set_var("SHELL", "/bin/sh");
        // With a TERM the login shell is not read. If it is, the profile undoes the system's PATH.
        sandbox.set_var("TERM", "xterm");
        write(&sandbox.home().join(".profile"), &format!("PATH='{}'\n", text(&sandbox.bin())));
        write(&sandbox.home().join(".gitconfig"), GIT_CONFIG);

        let confining = ["bwrap"].into_iter().filter(|_| cfg!(target_os = "linux"));
        let tools = TOOLS.split_whitespace().chain(confining);
        let sandbox = tools.fold(sandbox, Self::with_tool).with_marks();
        sandbox.git(&["init", "--quiet", "--template="]);
        sandbox.commit("README.md", "A project\n");
        sandbox
    }

    pub fn with_var(mut self, name: &str, value: impl Into<String>) -> Self {
        self.set_var(name, value);
        self
    }

    pub fn without_var(mut self, name: &str) -> Self {
        self.variables.remove(name);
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

    /// Gives each task a network of its own. That is a sixth of a short test's time, so only the tests
    /// with an agent, and those of the sandbox and of processes, have it.
    pub fn with_pasta(self) -> Self {
        if cfg!(target_os = "linux") { self.with_tool("pasta") } else { self }
    }

    pub fn without_tool(self, name: &str) -> Self {
        let _ = fs::remove_file(self.bin().join(name));
        self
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

    /// Gives all that is here to `nobody`, who runs every later command. Only root can.
    pub fn for_nobody(mut self) -> Self {
        // That user may be unable to read the checkout.
        let programs =
            Vec::from_iter(fs::read_dir(self.bin()).unwrap().map(|it| it.unwrap().path()));
        let checkout = crate::claude::tests_folder();
        for link in
            programs.iter().filter(|it| it.read_link().is_ok_and(|to| to.starts_with(checkout)))
        {
            let program = link.read_link().unwrap();
            let is_package = |it: &&Path| it.join("package.json").exists();
            let package = program.ancestors().find(is_package).unwrap();
            let copy = self.shared().join(package.file_name().unwrap());
            Run::of(Command::new("cp").arg("-R").args([package, &copy])).success();
            let name = link.file_name().unwrap().to_str().unwrap();
            self = self.with_program(name, &copy.join(program.strip_prefix(package).unwrap()));
        }
        fs::copy(binary("reprise"), self.root.join("reprise")).unwrap();
        Run::of(Command::new("chown").args(["-hR", &format!("{NOBODY}:{NOBODY}")]).arg(&self.root))
            .success();
        self.user = Some(NOBODY);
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

    /// The one folder in which tasks and their test see each other's writes: `$SHARED`.
    pub fn shared(&self) -> PathBuf {
        self.root.join("shared")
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
        #[cfg(unix)]
        if let Some(id) = self.user {
            std::os::unix::process::CommandExt::uid(&mut command, id);
            std::os::unix::process::CommandExt::gid(&mut command, id);
        }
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
