//! The gate's own checkout. It holds nobody's work: only a commit, the included files, what
//! `setup` made, and what earlier gates left in ignored folders.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use reprise_core::{Failure, Preparation, affects_setup};
use serde::{Deserialize, Serialize};

use super::admin::{Admin, INDEX_LOCK};
use super::create::check_out;
use super::restore::delete;
use super::{Worktree, absolute, diff, include};
use crate::Repo;
use crate::branch::{branch_is_gone, full_name};
use crate::command::{Call, Git};
use crate::config::Config;
use crate::error::{could_not, unverifiable};
use crate::submodules::Submodule;

const NOTES: &str = "gate.json";
/// Ignore rules for what the included files and `setup` put outside the ignored folders.
const KEPT: &str = "kept";
/// What a git command that was cut short here may have left.
const HALF_DONE: [&str; 6] =
    [INDEX_LOCK, "HEAD.lock", "rebase-merge", "rebase-apply", "sequencer", "MERGE_AUTOSTASH"];

#[derive(Clone, Debug)]
pub struct GateCheckout {
    repo: Repo,
    path: PathBuf,
}

pub struct CheckoutOrder<'a> {
    pub commit: &'a str,
    /// The sealed work to put on top, in order. `None` for a task that has none.
    pub stack: &'a [Option<Worktree>],
    pub setup: Option<&'a str>,
    pub preparation: Preparation,
}

#[derive(Debug, PartialEq, Eq)]
pub struct CheckedOut {
    /// Where each part of the stack ends. `None` for one that did not go on cleanly.
    pub stacked: Vec<Option<String>>,
    pub needs_setup: bool,
    /// It holds nothing that a fresh clone with the included files would lack.
    pub is_fresh: bool,
}

/// Written once the checkout is whole.
#[derive(Default, Serialize, Deserialize)]
struct Notes {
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
    /// Only files that differ are written, so that build tools keep what they can.
    pub fn bring_to(&self, order: &CheckoutOrder) -> Result<CheckedOut, Failure> {
        let notes = Admin::of(&self.repo, &self.path).and_then(|it| it.read_json(NOTES).ok()?);
        let notes: Option<Notes> = notes.filter(|_| order.preparation != Preparation::FromNothing);
        let (admin, git) = if notes.is_some() { self.claim()? } else { self.make(order.commit)? };
        if notes.is_some() {
            move_to(&git, &admin, order.commit)?;
            sweep(&git, &admin)?;
        }
        let mut top = order.commit.to_owned();
        let mut stacked = Vec::new();
        for work in order.stack {
            let end =
                work.as_ref().map_or(Ok(Some(top.clone())), |it| stack(&git, &admin, it, &top))?;
            top = end.clone().unwrap_or(top);
            stacked.push(end);
        }
        let has_submodules = Submodule::check_out_all(&self.repo.git, &git)?;

        let is_prepared = notes.as_ref().is_some_and(|notes| {
            order.preparation == Preparation::Warm && notes.still_hold(&git, order.setup, &top)
        });
        if !is_prepared {
            admin.forget(NOTES);
            admin.forget(KEPT);
            sweep(&git, &admin)?;
        }
        let needs_setup = order.setup.is_some() && !is_prepared;
        let is_fresh = notes.is_none()
            || (needs_setup == order.setup.is_some() && !has_submodules && is_bare(&git)?);
        if !is_prepared {
            include::copy(&self.repo.git, &Config::read(&self.repo.git)?, &git)?;
            keep_untracked(&git, &admin)?;
            admin.write_json(NOTES, &Notes::default())?;
        }
        Ok(CheckedOut { stacked, needs_setup, is_fresh })
    }

    /// A `setup` that edits tracked files is owed after every move, since a move undoes those edits.
    pub fn record_setup(&self, command: &str, commit: &str) -> Result<(), Failure> {
        let (admin, git) = self.claim()?;
        let edits = ["status", "--porcelain", "--untracked-files=no", "--ignore-submodules=dirty"];
        if git.call(&edits).run()?.is_empty() {
            keep_untracked(&git, &admin)?;
            admin.write_json(NOTES, &Notes { setup: Some((command.into(), commit.into())) })?;
        }
        Ok(())
    }

    /// Removes it with whatever `setup` and the gates left there.
    pub fn remove(&self) -> Result<(), Failure> {
        let admin = Admin::of(&self.repo, &self.path);
        if let Some(admin) = &admin {
            // An earlier engine's git may still be at work in it.
            drop(admin.claim(self.git())?);
            admin.forget(NOTES);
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

    fn claim(&self) -> Result<(Admin, Git), Failure> {
        let admin = Admin::of(&self.repo, &self.path).ok_or_else(|| {
            unverifiable(format!("The gate's checkout at {} is gone.", self.path.display()))
        })?;
        let git = admin.claim(self.git().reading())?;
        Ok((admin, git))
    }

    fn make(&self, commit: &str) -> Result<(Admin, Git), Failure> {
        self.remove()?;
        self.repo.add_worktree(&self.path, &["--detach"], commit)?;
        let (admin, git) = self.claim()?;
        // Git copies the sparse patterns of the user's checkout, and a fresh clone has every file.
        let patterns = admin.git_file("info").join("sparse-checkout");
        delete(&patterns).map_err(could_not("delete", &patterns))?;
        check_out(&git, &admin, commit)?;
        Ok((admin, git))
    }
}

impl Notes {
    fn still_hold(&self, git: &Git, setup: Option<&str>, commit: &str) -> bool {
        let Some((command, set_up_at)) = &self.setup else { return setup.is_none() };
        let is_read = |change: &diff::Change| affects_setup(command, &change.path.to_str_lossy());
        setup == Some(command)
            && diff::between(git, set_up_at, commit).is_ok_and(|all| !all.iter().any(is_read))
    }
}

fn move_to(git: &Git, admin: &Admin, commit: &str) -> Result<(), Failure> {
    for path in HALF_DONE.map(|name| admin.git_file(name)) {
        delete(&path).map_err(could_not("delete", &path))?;
    }
    git.patient().call(&["checkout", "--quiet", "--force", "--detach", commit, "--"]).run()?;
    Ok(())
}

/// Work that cannot be read or replayed is left out. Its own rebase names the cause later.
fn stack(git: &Git, admin: &Admin, work: &Worktree, onto: &str) -> Result<Option<String>, Failure> {
    let Ok((base, head)) = work.sealed_line() else { return Ok(None) };
    match super::queue::replay(git, &base, onto).arg(head).run() {
        Ok(_) => Ok(Some(git.head_commit()?)),
        Err(_) => move_to(git, admin, onto).map(|()| None),
    }
}

/// The kept files take the place of the user's own ignore rules, which a fresh clone lacks.
fn sparing_kept<'a>(git: &'a Git, admin: &Admin, args: &[&str]) -> Call<'a> {
    let mut setting = std::ffi::OsString::from("core.excludesFile=");
    setting.push(admin.git_file("reprise").join(KEPT));
    git.call(args).setting(setting)
}

fn sweep(git: &Git, admin: &Admin) -> Result<(), Failure> {
    let clean = sparing_kept(git, admin, &["clean", "--quiet", "--force", "--force", "-d"]);
    Ok(clean.run().map(drop)?)
}

fn keep_untracked(git: &Git, admin: &Admin) -> Result<(), Failure> {
    admin.forget(KEPT);
    let list = ["ls-files", "-z", "--others", "--exclude-standard", "--directory"];
    let mut rules = Vec::new();
    for path in diff::records(&sparing_kept(git, admin, &list).run()?) {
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

/// It has no untracked file or folder, not even an ignored one.
fn is_bare(git: &Git) -> Result<bool, Failure> {
    Ok(git.call(&["ls-files", "-z", "--others", "--directory"]).run()?.is_empty())
}

/// Whatever a build has made of the folder's modes. It need not exist.
pub fn delete_all(folder: &Path) -> std::io::Result<()> {
    delete(folder).or_else(|_| make_writable(folder).and_then(|()| delete(folder)))
}

/// Go's module cache, for one, leaves folders whose files cannot be deleted.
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
