//! A user's repository in a sealed environment.

use std::fmt::Debug;
use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use reprise_core::flow::Leftovers;
use reprise_core::{ChangedPath, Environment, Failure, FailureKind};
use reprise_git::{Concern, Landing, Repo, Worktree};
use tempfile::TempDir;

pub const PIECE: &str = "reprise/piece";
pub const SNAPSHOT: &str = "refs/reprise/piece/task/1";
pub const RECEIPT: &str = "refs/reprise/landed/piece/task";

const PLAIN_CONFIG: &str = r#"
[user]
    name = Tester
    email = tester@example.com
[protocol "file"]
    allow = always
"#;

/// What the crate runs under in every test. The tests' own scripts get the plain config.
const AWKWARD_CONFIG: &str = r#"
[color]
    ui = always
    status = always
    diff = always
[core]
    editor = false
    splitIndex = true
    untrackedCache = true
    safecrlf = true
    abbrev = 5
    checkStat = minimal
    trustctime = false
    ignoreStat = true
    fsmonitor = false-monitor
    logAllRefUpdates = false
    commentChar = L
    pager = false
    quotePath = true
[i18n]
    commitEncoding = ISO-8859-1
    logOutputEncoding = UTF-16
[alias]
    status = !false
    submodule = !false
[sparse]
    expectFilesOutsideOfPatterns = true
[pull]
    twohead = ours
[clone]
    defaultRemoteName = upstream
[fetch]
    prune = true
[protocol]
    version = 0
[protocol "file"]
    allow = never
[diff]
    external = false
    noprefix = true
    orderFile = missing
    renames = copies
    ignoreSubmodules = all
[status]
    showUntrackedFiles = no
    showStash = true
    short = true
[log]
    showSignature = true
    decorate = full
[format]
    pretty = oneline
[commit]
    cleanup = strip
    verbose = true
    template = missing
[rebase]
    autoStash = true
    autoSquash = true
    updateRefs = true
    backend = apply
    forkPoint = true
    rebaseMerges = true
    missingCommitsCheck = error
    instructionFormat = %an
[merge]
    conflictStyle = diff3
    ff = only
    default = union
    autoStash = true
    verifySignatures = true
[rerere]
    enabled = true
    autoUpdate = true
[branch]
    autoSetupMerge = always
[submodule]
    recurse = true
[worktree]
    useRelativePaths = true
[gc]
    auto = 1
"#;

pub struct Project {
    pub repo: Repo,
    pub env: Environment,
    pub root: PathBuf,
    pub home: PathBuf,
    _folder: TempDir,
}

impl Project {
    /// A folder with nothing in it.
    pub fn blank() -> Self {
        let folder = TempDir::new().unwrap();
        let home = fs::canonicalize(folder.path()).unwrap();
        let root = home.join("my 'project' $(x) é");
        fs::create_dir(&root).unwrap();
        fs::write(home.join("plain"), PLAIN_CONFIG).unwrap();
        fs::write(home.join(".gitconfig"), [PLAIN_CONFIG, AWKWARD_CONFIG].concat()).unwrap();
        let mut env = Environment::default();
        env.set("PATH", std::env::var("PATH").unwrap());
        env.set("HOME", home.to_str().unwrap());
        env.set("GIT_CONFIG_NOSYSTEM", "1");
        env.set("GIT_CEILING_DIRECTORIES", home.to_str().unwrap());
        Self { repo: Repo::at(&root, env.clone()), env, root, home, _folder: folder }
    }

    /// A repository with one commit on `main`.
    pub fn unopened() -> Self {
        let project = Self::blank();
        project.sh("git init -qb main");
        project.first_commit();
        project
    }

    pub fn first_commit(&self) {
        self.sh("echo one > a.txt; echo one > b.txt; echo v1 > deps.lock; echo build/ > .gitignore
                 mkdir src; echo lib > src/lib; git add -A; git commit -qm Start");
    }

    /// The same, with the piece's branch.
    pub fn new() -> Self {
        Self::with("")
    }

    /// Runs the script in the checkout before the piece's branch is opened.
    pub fn with(script: &str) -> Self {
        let project = Self::unopened();
        project.sh(script);
        project.repo.open_branch(PIECE, None, "here").unwrap();
        project
    }

    pub fn sh(&self, script: &str) -> String {
        self.sh_in(&self.root, script)
    }

    pub fn sh_in(&self, folder: &Path, script: &str) -> String {
        let output = Command::new("sh")
            .args(["-ec", script])
            .current_dir(folder)
            .env_clear()
            .envs(&self.env.0)
            .env("GIT_CONFIG_GLOBAL", self.home.join("plain"))
            .env("GIT_EDITOR", ":")
            .env("CHECKOUT", &self.root)
            .output()
            .unwrap();
        assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
    }

    /// The codes of what the check before the start finds, with a `!` after each error.
    pub fn concerns(&self) -> String {
        let word = |found: Concern| [found.code, found.refusal().map_or("", |_| "!")].concat();
        Vec::from_iter(self.repo.preflight(None).into_iter().map(word)).join(" ")
    }

    /// Changes a variable for the crate and for the tests' scripts.
    pub fn set_var(&mut self, name: &str, value: &str) {
        self.env.set(name, value);
        self.repo = Repo::at(self.repo.root(), self.env.clone());
    }

    pub fn hook(&self, name: &str, script: &str) {
        self.sh(&format!(
            "mkdir -p .git/hooks; cat > .git/hooks/{name} <<'END'\n#!/bin/sh\n{script}\nEND\n\
             chmod +x .git/hooks/{name}"
        ));
    }

    pub fn commit_of(&self, revision: &str) -> String {
        self.sh(&format!("git rev-parse {revision}"))
    }

    pub fn show(&self, object: &str) -> String {
        self.sh(&format!("git cat-file -p '{object}'"))
    }

    /// Every path that some commit between `main` and the revision changes.
    pub fn paths_in_history(&self, revision: &str) -> String {
        self.sh(&format!("git log -m --format= --name-only main..{revision} | sort -u | xargs"))
    }

    /// A task whose worktree is not made yet.
    pub fn handle(&self, id: &str) -> Task<'_> {
        let path = self.home.join("work trees").join(format!("-{id}"));
        let branch = format!("reprise-task/{id}");
        Task { worktree: self.repo.worktree(&path, &branch, PIECE), project: self, path, branch }
    }

    pub fn task(&self, id: &str) -> Task<'_> {
        self.task_after(id, "")
    }

    pub fn task_after(&self, id: &str, setup: &str) -> Task<'_> {
        let task = self.handle(id);
        assert_eq!(task.ensure(), Ok(true));
        task.sh(setup);
        task.record_setup().unwrap();
        task
    }

    /// Lets another task move the piece's tip.
    pub fn land_other(&self, script: &str) {
        let other = self.task("other");
        other.sh(script);
        other.land();
        assert_eq!(other.remove_if_landed(), Ok(true));
    }
}

pub struct Task<'a> {
    project: &'a Project,
    worktree: Worktree,
    pub path: PathBuf,
    pub branch: String,
}

impl Deref for Task<'_> {
    type Target = Worktree;

    fn deref(&self) -> &Worktree {
        &self.worktree
    }
}

impl Task<'_> {
    pub fn sh(&self, script: &str) -> String {
        self.project.sh_in(&self.path, script)
    }

    pub fn status(&self) -> String {
        self.sh("git --no-optional-locks status --porcelain -uall")
    }

    #[track_caller]
    pub fn assert_remarked(&self, words: &str) -> String {
        let remarks = self.take_remarks().join("\n");
        assert!(remarks.contains(words), "`{words}` is not among the remarks: {remarks}");
        remarks
    }

    /// Whether there is work to land.
    pub fn finish(&self) -> Result<bool, Failure> {
        has_work(self.seal("Leftovers", Leftovers::Commit, None))
    }

    /// Seals, rebases and lands, as the engine does.
    #[track_caller]
    pub fn land(&self) {
        assert_eq!(self.finish(), Ok(true));
        loop {
            let rebased = self.rebase().unwrap();
            let landing = self.project.repo.land(
                PIECE,
                &rebased.tip,
                &rebased.commit,
                &[(RECEIPT.into(), rebased.commit.clone())],
            );
            if landing.unwrap() == Landing::Landed {
                return;
            }
        }
    }
}

pub fn has_work(sealed: Result<Vec<ChangedPath>, Failure>) -> Result<bool, Failure> {
    sealed.map(|changed| !changed.is_empty())
}

#[track_caller]
pub fn assert_fails<T: Debug>(result: Result<T, Failure>, kind: FailureKind, words: &str) {
    let failure = result.unwrap_err();
    assert!(failure.is(kind) && failure.reason().contains(words), "{failure}");
}

#[track_caller]
pub fn wait_until(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(60), "the condition never held");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A script that waits for the file `release` in the home folder, or for that folder to go.
pub const AWAIT_RELEASE: &str =
    r#"while [ -e "$HOME/plain" ] && [ ! -e "$HOME/release" ]; do sleep 0.05; done"#;
