//! The checkout in which gates run. Nobody works in it, so it holds only a commit, the included
//! files, what `setup` made, and what earlier gates left in ignored folders.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use reprise_core::{Failure, Preparation, affects_setup};
use serde::{Deserialize, Serialize};

use super::admin::{AdminFolder, INDEX_LOCK};
use super::create::check_out;
use super::reset::delete;
use super::{Worktree, absolute, diff, include};
use crate::Repo;
use crate::branch::{branch_is_gone, full_name};
use crate::command::{Call, Git};
use crate::config::Config;
use crate::error::{could_not, unverifiable};
use crate::submodules::Submodule;

const RECORD: &str = "gate.json";
/// The file of ignore rules that protects included files and setup output outside ignored folders.
const KEPT: &str = "kept";
/// The files that an interrupted git command may have left in the admin folder.
const HALF_DONE: [&str; 6] =
    [INDEX_LOCK, "HEAD.lock", "rebase-merge", "rebase-apply", "sequencer", "MERGE_AUTOSTASH"];

#[derive(Clone, Debug)]
pub struct GateCheckout {
    repo: Repo,
    path: PathBuf,
}

pub struct CheckoutParams<'a> {
    pub commit: &'a str,
    /// The sealed work to put on top, in order. `None` for a task that has none.
    pub stack: &'a [Option<Worktree>],
    pub setup: Option<&'a str>,
    pub preparation: Preparation,
}

#[derive(Debug, PartialEq, Eq)]
pub struct CheckedOut {
    /// The last commit of each task in the stack. `None` for a task that did not rebase cleanly.
    pub stacked: Vec<Option<String>>,
    pub needs_setup: bool,
    /// The checkout holds nothing that a fresh clone with the included files would lack.
    pub is_fresh: bool,
}

/// What Reprise records about the checkout. It is written once the checkout is complete.
#[derive(Default, Serialize, Deserialize)]
struct GateRecord {
    /// The command and the commit of the last `setup`, while what that made is still there.
    setup: Option<(String, String)>,
}

impl Repo {
    pub fn gate_checkout(&self, path: &Path) -> GateCheckout {
        GateCheckout { repo: self.clone(), path: absolute(path) }
    }

    pub fn tip_of(&self, branch: &str) -> Result<String, Failure> {
        let full = full_name(branch);
        self.git.commit_of(&full)?.ok_or_else(|| branch_is_gone(&full))
    }
}

impl GateCheckout {
    /// Checks out a commit and stacks work on it. Only files that differ are written, so that build
    /// tools can reuse their output.
    pub fn check_out(&self, params: &CheckoutParams) -> Result<CheckedOut, Failure> {
        let record =
            AdminFolder::of(&self.repo, &self.path).and_then(|it| it.read_json(RECORD).ok()?);
        let record: Option<GateRecord> =
            record.filter(|_| params.preparation != Preparation::FromNothing);
        let (admin, git) = if record.is_some() { self.lock()? } else { self.make(params.commit)? };
        if record.is_some() {
            move_to(&git, &admin, params.commit)?;
            delete_untracked(&git, &admin)?;
        }
        let mut top = params.commit.to_owned();
        let mut stacked = Vec::new();
        for work in params.stack {
            let end =
                work.as_ref().map_or(Ok(Some(top.clone())), |it| stack(&git, &admin, it, &top))?;
            top = end.clone().unwrap_or(top);
            stacked.push(end);
        }
        let has_submodules = Submodule::check_out_all(&self.repo.git, &git)?;

        let is_prepared = record.as_ref().is_some_and(|record| {
            params.preparation == Preparation::Warm && record.is_current(&git, params.setup, &top)
        });
        if !is_prepared {
            admin.remove_file(RECORD);
            admin.remove_file(KEPT);
            delete_untracked(&git, &admin)?;
        }
        let needs_setup = params.setup.is_some() && !is_prepared;
        let is_fresh = record.is_none()
            || (needs_setup == params.setup.is_some()
                && !has_submodules
                && has_no_untracked(&git)?);
        if !is_prepared {
            include::copy(&self.repo.git, &Config::read(&self.repo.git)?, &git, &[])?;
            keep_untracked(&git, &admin)?;
            admin.write_json(RECORD, &GateRecord::default())?;
        }
        Ok(CheckedOut { stacked, needs_setup, is_fresh })
    }

    /// Records that `setup` has passed. One that edits tracked files is not recorded, and so runs
    /// after every checkout, since a checkout undoes those edits.
    pub fn record_setup(&self, command: &str, commit: &str) -> Result<(), Failure> {
        let (admin, git) = self.lock()?;
        let edits = ["status", "--porcelain", "--untracked-files=no", "--ignore-submodules=dirty"];
        if git.call(&edits).run()?.is_empty() {
            keep_untracked(&git, &admin)?;
            admin
                .write_json(RECORD, &GateRecord { setup: Some((command.into(), commit.into())) })?;
        }
        Ok(())
    }

    /// Removes the checkout, with whatever `setup` and the gates left there.
    pub fn remove(&self) -> Result<(), Failure> {
        let admin = AdminFolder::of(&self.repo, &self.path);
        if let Some(admin) = &admin {
            // An earlier engine's git may still be running in it.
            drop(admin.lock(self.git())?);
            admin.remove_file(RECORD);
        }
        delete_all(&self.path).map_err(could_not("delete", &self.path))?;
        match admin {
            Some(admin) => admin.delete(),
            None => self.repo.forget_missing_worktree(&self.path).map(drop),
        }
    }

    pub(super) fn git(&self) -> Git {
        self.repo.git.in_worktree(&self.path)
    }

    fn lock(&self) -> Result<(AdminFolder, Git), Failure> {
        let admin = AdminFolder::of(&self.repo, &self.path).ok_or_else(|| {
            unverifiable(format!("The gate's checkout at {} is gone.", self.path.display()))
        })?;
        let git = admin.lock(self.git().sharing_objects())?;
        Ok((admin, git))
    }

    fn make(&self, commit: &str) -> Result<(AdminFolder, Git), Failure> {
        self.remove()?;
        self.repo.add_worktree(&self.path, &["--detach"], commit)?;
        let (admin, git) = self.lock()?;
        // Git copies the sparse patterns of the user's checkout, and a fresh clone has every file.
        let patterns = admin.git_file("info").join("sparse-checkout");
        delete(&patterns).map_err(could_not("delete", &patterns))?;
        check_out(&git, &admin, commit)?;
        Ok((admin, git))
    }
}

impl GateRecord {
    fn is_current(&self, git: &Git, setup: Option<&str>, commit: &str) -> bool {
        let Some((command, set_up_at)) = &self.setup else { return setup.is_none() };
        let is_read = |change: &diff::Change| affects_setup(command, &change.path.to_str_lossy());
        setup == Some(command)
            && diff::between(git, set_up_at, commit).is_ok_and(|all| !all.iter().any(is_read))
    }
}

fn move_to(git: &Git, admin: &AdminFolder, commit: &str) -> Result<(), Failure> {
    for path in HALF_DONE.map(|name| admin.git_file(name)) {
        delete(&path).map_err(could_not("delete", &path))?;
    }
    git.with_long_grace()
        .call(&["checkout", "--quiet", "--force", "--detach", commit, "--"])
        .run()?;
    Ok(())
}

/// Rebases a task's sealed work onto `onto`. Work that cannot be read or rebased is left out, and
/// the task's own rebase reports the cause later.
fn stack(
    git: &Git,
    admin: &AdminFolder,
    work: &Worktree,
    onto: &str,
) -> Result<Option<String>, Failure> {
    let Ok((base, head)) = work.linear_sealed_work() else { return Ok(None) };
    match super::queue::replay(git, &base, onto).arg(head).run() {
        Ok(_) => Ok(Some(git.head_commit()?)),
        Err(_) => move_to(git, admin, onto).map(|()| None),
    }
}

/// Builds a command that ignores the kept files. Their rules replace the user's own ignore file,
/// which a fresh clone lacks.
fn ignoring_kept<'a>(git: &'a Git, admin: &AdminFolder, args: &[&str]) -> Call<'a> {
    let mut setting = std::ffi::OsString::from("core.excludesFile=");
    setting.push(admin.git_file("reprise").join(KEPT));
    git.call(args).setting(setting)
}

fn delete_untracked(git: &Git, admin: &AdminFolder) -> Result<(), Failure> {
    let clean = ignoring_kept(git, admin, &["clean", "--quiet", "--force", "--force", "-d"]);
    Ok(clean.run().map(drop)?)
}

fn keep_untracked(git: &Git, admin: &AdminFolder) -> Result<(), Failure> {
    admin.remove_file(KEPT);
    let list = ["ls-files", "-z", "--others", "--exclude-standard", "--directory"];
    let mut rules = Vec::new();
    for path in diff::records(&ignoring_kept(git, admin, &list).run()?) {
        rules.push(b'/');
        for &byte in path {
            match byte {
                b'\n' | b'\r' => rules.push(b'?'),
                b'\\' | b'*' | b'?' | b'[' | b' ' => rules.extend([b'\\', byte]),
                _ => rules.push(byte),
            }
        }
        rules.push(b'\n');
    }
    admin.write(KEPT, &rules)
}

/// Whether there is no untracked file or folder, not even an ignored one.
fn has_no_untracked(git: &Git) -> Result<bool, Failure> {
    Ok(git.call(&["ls-files", "-z", "--others", "--directory"]).run()?.is_empty())
}

/// Deletes a folder if it exists, even if a build has made parts of it read-only.
pub fn delete_all(folder: &Path) -> std::io::Result<()> {
    delete(folder).or_else(|_| make_writable(folder).and_then(|()| delete(folder)))
}

/// Makes a tree of folders writable. Go's module cache, for one, leaves read-only folders.
fn make_writable(folder: &Path) -> std::io::Result<()> {
    #[cfg(unix)]
    std::fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            make_writable(&entry.path())?;
        }
    }
    Ok(())
}
