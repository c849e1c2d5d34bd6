//! Checks for files that a task's worktree would lack, or that git could not check out.

use std::collections::BTreeSet;

use bstr::ByteSlice;

use super::{CheckResult, Concern};
use crate::command::Git;
use crate::config::Config;
use crate::error::name_paths;
use crate::submodules::Submodule;
use crate::worktree::diff::records;

/// Files that a project commonly needs in order to run, and does not track.
const NEEDED: [&str; 3] = [".env", ".env.local", "node_modules"];

/// Runs each filter that is in use on one of its files.
pub fn filters(git: &Git, config: &Config) -> CheckResult {
    let set_up: BTreeSet<_> =
        config.names("filter", "smudge").chain(config.names("filter", "process")).collect();
    // A pathspec accepts no other characters in an attribute's value.
    let is_plain =
        |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let mut concerns = Vec::new();
    for name in set_up.union(&["lfs"].into()).copied().filter(is_plain) {
        let files = git.call(&["ls-files", "-z", &format!(":(attr:filter={name})")]).run()?;
        let Some(path) = records(&files).next().map(|path| path.to_str_lossy()) else { continue };
        if !set_up.contains(name) {
            concerns.push(Concern::warning(
                "lfs",
                format!("Git LFS is not set up, so tasks get only a pointer for {path} and its like, and new large files land outside LFS."),
                "Install git-lfs, and run `git lfs install`.",
            ));
            continue;
        }
        let trial = git.call(&["cat-file", "--filters", &format!(":0:{path}")]);
        match trial.env("GIT_LFS_SKIP_SMUDGE", "1").run() {
            Err(error)
                if error.stderr_has("filter")
                    && !error.stderr_has("in the index, but not at stage") =>
            {
                let program = if name == "lfs" { "git-lfs" } else { "its program" };
                concerns.push(Concern::error(
                    "filter",
                    format!("No worktree can be made, since the filter `{name}` fails on {path}. {error}"),
                    format!("Install {program}, or put it on the PATH."),
                ));
            }
            _ => {}
        }
    }
    Ok(concerns)
}

/// Warns of submodule commits that the checkout lacks, since tasks clone submodules from there.
pub fn submodules(git: &Git, base: &str) -> CheckResult {
    let mut lacking = Vec::new();
    for submodule in Submodule::all(git)? {
        let wanted = format!("{base}:{}", submodule.path);
        let Some(commit) =
            git.call(&["rev-parse", "--quiet", "--verify", &wanted]).optional_text()?
        else {
            continue;
        };
        let is_there = |clone: Git| clone.commit_of(&commit).is_ok_and(|found| found.is_some());
        if !submodule.git_in(git).is_some_and(is_there) {
            lacking.push(submodule.path);
        }
    }
    Ok(concern_about(&lacking, |paths| {
        Concern::warning(
            "submodules",
            format!(
                "Your checkout lacks the base's version of the submodule {paths}, so tasks may lack it too."
            ),
            "If they need it, run `git submodule update --init --recursive`.",
        )
    }))
}

/// Warns of committed line endings that contradict `.gitattributes`. Git sees such a file as
/// changed however often it is reset, and then refuses to rebase.
pub fn line_endings(git: &Git) -> CheckResult {
    let as_text = [":(attr:text)", ":(attr:!text eol=lf)", ":(attr:!text eol=crlf)"];
    let listing = git.call(&[&["ls-files", "-z", "--eol"], &as_text[..]].concat()).run()?;
    let wrong = records(&listing)
        .filter(|record| record.starts_with(b"i/crlf") || record.starts_with(b"i/mixed"));
    let paths: Vec<_> = wrong.filter_map(|r| Some(r.split_once_str("\t")?.1)).collect();
    Ok(concern_about(&paths, |paths| {
        Concern::warning(
            "line_endings",
            format!(
                "The line endings committed in {paths} go against .gitattributes. Git takes that for an edit, and may refuse to rebase a task."
            ),
            "Run `git add --renormalize .` and commit.",
        )
    }))
}

/// Warns if a partial clone lacks files of the base. A sparse checkout is exempt, since it needs
/// only some of them.
pub fn not_downloaded(git: &Git, config: &Config, base: &str) -> CheckResult {
    let is_partial = config.names("remote", "promisor").next().is_some()
        || config.get("extensions.partialclone").is_some();
    if !is_partial || config.is_on("core.sparsecheckout") == Some(true) {
        return Ok(Vec::new());
    }
    let list = ["rev-list", "--objects", "--no-walk", "--quiet", "--missing=print", base, "--"];
    let lacks_some = !git.call(&list).run()?.is_empty();
    Ok(Vec::from_iter(lacks_some.then(|| {
        Concern::warning(
            "partial_clone",
            "This partial clone lacks files of the base, so the first task needs the remote, without a password prompt.",
            "To download them now, check the base out once.",
        )
    })))
}

pub fn uncommitted(git: &Git, base: &str) -> CheckResult {
    if git.commit_of("HEAD")?.as_deref() != Some(base) {
        return Ok(Vec::new());
    }
    let status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=no"];
    let listing = git.call(&status).arg("--ignore-submodules=dirty").run()?;
    let paths: Vec<_> = records(&listing).filter_map(|entry| entry.get(3..)).collect();
    Ok(concern_about(&paths, |paths| {
        Concern::warning(
            "uncommitted",
            format!("Tasks start from the last commit, and do not see your changes to {paths}."),
            "If they need those, commit them before you start.",
        )
    }))
}

pub fn not_included(git: &Git) -> CheckResult {
    let mut paths = Vec::new();
    if !git.folder.join(".worktreeinclude").exists() {
        for name in NEEDED.into_iter().filter(|name| git.folder.join(name).exists()) {
            if git.call(&["ls-files", "--", name]).run()?.is_empty() {
                paths.push(name);
            }
        }
    }
    Ok(concern_about(&paths, |paths| {
        Concern::warning(
            Concern::NOT_INCLUDED,
            format!("A task's worktree will lack {paths}, which git does not track."),
            "List what should be copied in `.worktreeinclude`, or give the piece a `setup` command.",
        )
    }))
}

/// Warns of a `.venv` that is not active. An active one is fine, since each worktree gets its own
/// environment on top of it.
pub fn inactive_environment(git: &Git) -> CheckResult {
    let is_inactive =
        git.folder.join(".venv/pyvenv.cfg").is_file() && git.env.get("VIRTUAL_ENV").is_none();
    let is_included = || git.folder.join(".worktreeinclude").exists();
    Ok(Vec::from_iter((is_inactive && !is_included()).then(|| {
        Concern::warning(
            Concern::NOT_INCLUDED,
            "A task's worktree will lack .venv, which is not active here.",
            "Give the piece a `setup` command that makes one, or activate it before you start.",
        )
    })))
}

fn concern_about(
    paths: &[impl AsRef<[u8]>],
    concern: impl FnOnce(String) -> Concern,
) -> Vec<Concern> {
    Vec::from_iter((!paths.is_empty()).then(|| concern(name_paths(paths))))
}
