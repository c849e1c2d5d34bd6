//! Creates a piece's branch, and moves it by compare-and-swap.

use std::path::PathBuf;

use bstr::ByteSlice;
use reprise_core::{Code, Failure, FailureKind, Refusal};

use crate::command::Git;
use crate::error::{GitError, unverifiable};
use crate::{Repo, layout};

/// What the reflog says of a landing.
pub(crate) const LANDING_MESSAGE: &str = "reprise: land";

/// What a piece's branch starts from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Base {
    /// The name that was given, or else the current branch, or else the commit's id.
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
    /// Lists the refs that have these full names, and the refs beneath them.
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
        if let Some(commit) = self.ask_libgit2(|objects| objects.commit_of(name))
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

/// Names a ref in which Reprise records a fact about a piece's branch. No slug contains a `+`, so
/// the name cannot clash with another ref.
pub(crate) fn marker_ref(kind: &str, branch: &str) -> String {
    format!("refs/reprise/+{kind}/{}", branch.trim_start_matches("reprise/"))
}

pub(crate) fn branch_is_gone(full_branch: &str) -> Failure {
    let branch = full_branch.trim_start_matches("refs/heads/");
    unverifiable(format!(
        "The piece's branch {branch} is gone. Bring it back with `git branch {branch} COMMIT`."
    ))
}

pub(crate) fn name_clash(other: &str, wanted: &str) -> Refusal {
    let message = format!("Git cannot make {wanted} while a branch named {other} exists.");
    Refusal::new(Code::RepositoryNotReady, message)
        .hint(format!("Rename it with `git branch -m {other} NEW-NAME`."))
}

impl Repo {
    /// Creates a piece's branch. An existing branch is reused only if it was made for the same
    /// `owner`, which names a data folder, it is not retired, and nothing has been committed to it.
    pub fn open_branch(
        &self,
        branch: &str,
        base: Option<&str>,
        owner: &str,
    ) -> Result<Base, Refusal> {
        let base = self.resolve_base(base)?;
        let full = full_name(branch);
        let (marker, retired) = (marker_ref("base", branch), marker_ref("retired", branch));
        let owners = marker_ref("owner", branch);
        let own = format!("{owners}/{owner}");
        let refs = self.git.refs(&["refs/heads/reprise", &full, &marker, &retired, &owners])?;
        let named = |name: &str| refs.iter().find(|found| found.name == name);

        let nested = |outer: &str, inner: &str| inner.starts_with(&format!("{outer}/"));
        if let Some(other) = refs.iter().find(|r| nested(&r.name, &full) || nested(&full, &r.name))
        {
            return Err(name_clash(other.name.trim_start_matches("refs/heads/"), branch));
        }
        let taken = || {
            Refusal::new(Code::BranchTaken, format!("The branch {branch} exists already.")).hint(
                format!("Give the piece another name, or run `git branch -m {branch} NEW-NAME`."),
            )
        };
        let commit = &base.commit;
        let change = match named(&full) {
            None => format!("create {full} {commit}"),
            Some(existing) if named(&marker).is_none_or(|m| m.commit != existing.commit) => {
                return Err(taken());
            }
            Some(_) if named(&retired).is_some() || named(&own).is_none() => return Err(taken()),
            Some(existing) if existing.commit == *commit => return Ok(base),
            Some(existing) if existing.checked_out_in.is_some() => return Err(taken()),
            Some(existing) => format!("update {full} {commit} {}", existing.commit),
        };
        let others = refs.iter().filter(|it| nested(&owners, &it.name) && it.name != own);
        let others: String = others.map(|other| format!("delete {}\n", other.name)).collect();
        let transaction = format!(
            "{change}\nupdate {marker} {commit}\nupdate {own} {commit}\ndelete {retired}\n{others}"
        );
        let open = self.git.call(&["update-ref", "-m", "reprise: open", "--stdin"]);
        match open.input(transaction).run() {
            Ok(_) => Ok(base),
            Err(error) if error.stderr_has("already exists") => Err(taken()),
            Err(error) => Err(error.into()),
        }
    }

    /// The commit that Reprise opened the branch at. `None` if Reprise did not make it.
    pub fn opened_at(&self, branch: &str) -> Result<Option<String>, Refusal> {
        Ok(self.git.find_ref(&marker_ref("base", branch))?.map(|marker| marker.commit))
    }

    pub fn has_branch(&self, branch: &str) -> Result<bool, Refusal> {
        Ok(self.git.find_ref(&full_name(branch))?.is_some())
    }

    /// Marks the branch of a deleted or reset piece, so that no other piece reuses it, even if
    /// nothing has landed on it.
    pub fn retire_branch(&self, branch: &str) -> Result<(), Refusal> {
        self.git
            .call(&["update-ref", &marker_ref("retired", branch), &marker_ref("base", branch)])
            .run()?;
        Ok(())
    }

    /// Moves the branch from `tip` to `commit`, unless something else moved it first. `receipts`
    /// are pairs of a ref and a commit. They are set in the same transaction, so that the
    /// repository alone shows which tasks have landed.
    pub fn land(
        &self,
        branch: &str,
        tip: &str,
        commit: &str,
        receipts: &[(String, String)],
    ) -> Result<Landing, Failure> {
        let (git, full) = (self.git.sharing_objects(), full_name(branch));
        let receipts: String =
            receipts.iter().map(|(name, end)| format!("update {name} {end}\n")).collect();
        let landed_before = || {
            git.call(&["update-ref", "--stdin"]).input(&*receipts).run()?;
            Ok(Landing::Landed)
        };
        let current_ref = || git.find_ref(&full)?.ok_or_else(|| branch_is_gone(&full));
        let now = current_ref()?;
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
        let uninterruptible = git.uninterruptible();
        let swap = uninterruptible.call(&["update-ref", "-m", LANDING_MESSAGE, "--stdin"]);
        match swap.input(format!("update {full} {commit} {tip}\n{receipts}")).run() {
            Ok(_) => Ok(Landing::Landed),
            Err(error) => match current_ref()?.commit {
                now if now == tip => Err(error.into()),
                now if git.is_ancestor(commit, &now)? => landed_before(),
                _ => Ok(Landing::TipMoved),
            },
        }
    }

    pub(crate) fn check_not_in_use(&self, branch: &str, found: Ref) -> Result<(), Failure> {
        let (state, folder, fix) = match found.checked_out_in {
            Some(folder) if folder.exists() => (
                "checked out",
                folder,
                "Switch to another branch there, or run `git switch --detach`",
            ),
            Some(folder) => {
                ("checked out", folder, "That folder is gone: run `git worktree prune`")
            }
            None => match layout::rebasing(self.root(), &found.name) {
                Some(folder) => {
                    ("being rebased", folder, "Finish that and switch to another branch")
                }
                None => return Ok(()),
            },
        };
        let folder = folder.display();
        let reason = format!("Nothing can land while {branch} is {state} in {folder}. {fix}.");
        Err(Failure::new(FailureKind::HostBlock, reason))
    }

    /// Resolves a base to its commit. A branch wins over a tag of the same name, unlike in git.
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
                self.git.call(&["rev-list", "-1", "--branches", "--remotes"]).text()?;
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
            None => self.git.call(&["branch", "--show-current"]).text()?,
        };
        Ok(Base { name: if name.is_empty() { commit.clone() } else { name }, commit })
    }
}
