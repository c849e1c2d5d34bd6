//! The piece's branch: opening it, and moving it by compare-and-swap.

use std::path::PathBuf;

use bstr::ByteSlice;
use reprise_core::{Code, Failure, FailureKind, Refusal};

use crate::command::Git;
use crate::error::{GitError, unverifiable};
use crate::{Repo, layout};

/// What a piece's branch starts from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Base {
    /// As given, else the current branch, else the commit.
    pub name: String,
    pub commit: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landing {
    Landed,
    TipMoved,
}

pub(crate) struct Ref {
    pub name: String,
    pub commit: String,
    pub checked_out_in: Option<PathBuf>,
}

pub(crate) fn full_name(branch: &str) -> String {
    format!("refs/heads/{branch}")
}

impl Git {
    /// The refs with these full names, and any beneath them.
    pub(crate) fn refs(&self, names: &[&str]) -> Result<Vec<Ref>, GitError> {
        let format = "--format=%(refname) %(objectname) %(worktreepath)%00";
        let listing = self.call(&[&["for-each-ref", format], names].concat()).run()?;
        let parse = |record: &[u8]| {
            let mut fields = record.splitn_str(3, " ");
            Some(Ref {
                name: fields.next()?.to_str_lossy().into(),
                commit: fields.next()?.to_str_lossy().into(),
                checked_out_in: Some(fields.next()?)
                    .filter(|path| !path.is_empty())
                    .map(|path| path.to_path_lossy().into()),
            })
        };
        Ok(listing.split_str("\0\n").filter_map(parse).collect())
    }

    fn base_commit(&self, name: &str) -> Result<Option<String>, GitError> {
        match self.commit_of(&full_name(name)) {
            Ok(Some(commit)) => Ok(Some(commit)),
            _ => self.commit_of(name),
        }
    }

    pub(crate) fn find_ref(&self, name: &str) -> Result<Option<Ref>, GitError> {
        if let Some(commit) = self.read(|objects| objects.commit_of(name))
            && (commit.is_none() || !layout::may_be_checked_out(&self.folder, name))
        {
            return Ok(commit.map(|commit| Ref {
                name: name.into(),
                commit,
                checked_out_in: None,
            }));
        }
        Ok(self.refs(&[name])?.into_iter().find(|found| found.name == name))
    }
}

/// What Reprise notes of a piece's branch. No slug holds a `+`, so no other ref has such a name.
pub(crate) fn mark(kind: &str, branch: &str) -> String {
    format!("refs/reprise/+{kind}/{}", branch.trim_start_matches("reprise/"))
}

pub(crate) fn branch_is_gone(full_branch: &str) -> Failure {
    let branch = full_branch.trim_start_matches("refs/heads/");
    unverifiable(format!(
        "The piece's branch {branch} is gone. Bring it back with `git branch {branch} COMMIT`."
    ))
}

pub(crate) fn in_the_way(other: &str, wanted: &str) -> Refusal {
    let message = format!("Git cannot make {wanted} while a branch named {other} exists.");
    Refusal::new(Code::RepositoryNotReady, message)
        .hint(format!("Rename it with `git branch -m {other} NEW-NAME`."))
}

impl Repo {
    /// Creates a piece's branch. A branch that exists is taken
    /// only if Reprise made it and it is neither retired nor has anything been put on it.
    pub fn open_branch(&self, branch: &str, base: Option<&str>) -> Result<Base, Refusal> {
        let base = self.resolve_base(base)?;
        let full = full_name(branch);
        let (marker, retired) = (mark("base", branch), mark("retired", branch));
        let refs = self.git.refs(&["refs/heads/reprise", &full, &marker, &retired])?;
        let named = |name: &str| refs.iter().find(|found| found.name == name);

        let nested = |outer: &str, inner: &str| inner.starts_with(&format!("{outer}/"));
        if let Some(other) = refs.iter().find(|r| nested(&r.name, &full) || nested(&full, &r.name))
        {
            return Err(in_the_way(other.name.trim_start_matches("refs/heads/"), branch));
        }
        let taken = || {
            Refusal::new(Code::BranchTaken, format!("The branch {branch} exists already.")).hint(
                format!("Give the piece another name, or run `git branch -m {branch} NEW-NAME`."),
            )
        };
        let commit = &base.commit;
        let change = match named(&full) {
            None => format!("create {full} {commit}"),
            Some(own) if named(&marker).is_none_or(|m| m.commit != own.commit) => {
                return Err(taken());
            }
            Some(_) if named(&retired).is_some() => return Err(taken()),
            Some(own) if own.commit == *commit => return Ok(base),
            Some(own) if own.checked_out_in.is_some() => return Err(taken()),
            Some(own) => format!("update {full} {commit} {}", own.commit),
        };
        let transaction = format!("{change}\nupdate {marker} {commit}\ndelete {retired}\n");
        match self
            .git
            .call(&["update-ref", "-m", "reprise: open", "--stdin"])
            .input(transaction)
            .run()
        {
            Ok(_) => Ok(base),
            Err(error) if error.said("already exists") => Err(taken()),
            Err(error) => Err(error.into()),
        }
    }

    /// The commit that Reprise opened the branch at. `None` if Reprise did not make it.
    pub fn opened_at(&self, branch: &str) -> Result<Option<String>, Refusal> {
        Ok(self.git.find_ref(&mark("base", branch))?.map(|marker| marker.commit))
    }

    pub fn has_branch(&self, branch: &str) -> Result<bool, Refusal> {
        Ok(self.git.find_ref(&full_name(branch))?.is_some())
    }

    /// Its piece was deleted or reset. No other takes it, even if nothing has landed on it.
    pub fn retire_branch(&self, branch: &str) -> Result<(), Refusal> {
        self.git.call(&["update-ref", &mark("retired", branch), &mark("base", branch)]).run()?;
        Ok(())
    }

    /// Moves the branch from `tip` to `commit`, unless something else moved it first. Each of the
    /// `receipts`, a ref with its commit, is set in the same transaction, so git alone can tell which task has landed.
    pub fn land(
        &self,
        branch: &str,
        tip: &str,
        commit: &str,
        receipts: &[(String, String)],
    ) -> Result<Landing, Failure> {
        let (git, full) = (self.git.reading(), full_name(branch));
        let receipts: String =
            receipts.iter().map(|(name, end)| format!("update {name} {end}\n")).collect();
        let landed_before = || {
            git.call(&["update-ref", "--stdin"]).input(&*receipts).run()?;
            Ok(Landing::Landed)
        };
        let look = || git.find_ref(&full)?.ok_or_else(|| branch_is_gone(&full));
        let now = look()?;
        let shared = git.merge_base(&now.commit, commit)?;
        if shared.as_deref() == Some(commit) {
            return landed_before();
        }
        if now.commit != tip {
            return Ok(Landing::TipMoved);
        }
        if shared.as_deref() != Some(tip) {
            return Err(unverifiable(format!("The work does not build on the tip of {branch}.")));
        }
        self.check_not_in_use(branch, now)?;
        let steadfast = git.unstoppable();
        let swap = steadfast.call(&["update-ref", "-m", "reprise: land", "--stdin"]);
        match swap.input(format!("update {full} {commit} {tip}\n{receipts}")).run() {
            Ok(_) => Ok(Landing::Landed),
            Err(error) => match look()?.commit {
                now if now == tip => Err(error.into()),
                now if git.is_ancestor(commit, &now)? => landed_before(),
                _ => Ok(Landing::TipMoved),
            },
        }
    }

    pub(crate) fn check_not_in_use(&self, branch: &str, found: Ref) -> Result<(), Failure> {
        let (state, place, fix) = match found.checked_out_in {
            Some(place) if place.exists() => (
                "checked out",
                place,
                "Switch to another branch there, or run `git switch --detach`",
            ),
            Some(place) => ("checked out", place, "That folder is gone: run `git worktree prune`"),
            None => match layout::rebasing(self.root(), &found.name) {
                Some(place) => ("being rebased", place, "Finish that and switch to another branch"),
                None => return Ok(()),
            },
        };
        let place = place.display();
        let reason = format!("Nothing can land while {branch} is {state} in {place}. {fix}.");
        Err(Failure::new(FailureKind::HostBlock, reason))
    }

    /// Where a base is now. Git itself would prefer a tag to a branch of the same name.
    pub fn base_commit(&self, name: &str) -> Result<Option<String>, Failure> {
        Ok(self.git.base_commit(name)?)
    }

    pub(crate) fn resolve_base(&self, given: Option<&str>) -> Result<Base, Refusal> {
        let not_ready = |message: String| Refusal::new(Code::RepositoryNotReady, message);
        let commit = match given {
            Some(name) => self.git.base_commit(name)?,
            None => self.git.commit_of("HEAD")?,
        };
        let Some(commit) = commit else {
            let any_commit =
                self.git.call(&["rev-list", "-1", "--branches", "--remotes"]).line()?;
            return Err(match given.filter(|_| !any_commit.is_empty()) {
                Some(name) => not_ready(format!("The base `{name}` is no branch or commit here."))
                    .hint("Set `base` to one that `git branch --all` lists, or fetch it first."),
                None => not_ready(format!("{} has no commit yet.", self.root().display())).hint(
                    "Make one first, for example with `git commit --allow-empty -m \"Start\"`.",
                ),
            });
        };
        let name = match given {
            Some(name) => name.to_owned(),
            None => self.git.call(&["branch", "--show-current"]).line()?,
        };
        Ok(Base { name: if name.is_empty() { commit.clone() } else { name }, commit })
    }
}
