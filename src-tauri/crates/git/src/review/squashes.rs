//! Finds the work of a piece that a target branch holds as a squash. Git does not record what a
//! squash contained, so a later merge would conflict with it, or bring back what the piece has
//! deleted since.

use std::collections::HashSet;

use reprise_core::{Code, Refusal};

use super::{MergeParams, PieceHistory};
use crate::Repo;
use crate::branch::marker_ref;
use crate::error::GitError;

/// How many of the latest landings are searched for a squash that Reprise did not make.
const MAX_CANDIDATES: usize = 16;

/// How much of a piece's work a target branch holds as a squash.
#[derive(PartialEq)]
pub(super) enum Squashed {
    Nothing,
    /// The piece's branch has since merged the squash, so git needs no help.
    AndMergedBack,
    /// The squash holds the piece's branch up to this commit.
    UpTo(String),
}

impl Squashed {
    pub fn unknown_to_git(self) -> Option<String> {
        if let Self::UpTo(commit) = self { Some(commit) } else { None }
    }
}

impl Repo {
    pub(super) fn remember_squash(
        &self,
        params: &MergeParams<'_>,
        commit: &str,
    ) -> Result<(), GitError> {
        let (of, squash) =
            (marker_ref("squashed", params.branch), marker_ref("squash", params.branch));
        let transaction = format!("update {of} {}\nupdate {squash} {commit}\n", params.tip);
        self.git.call(&["update-ref", "--stdin"]).input(transaction).run().map(drop)
    }

    pub(super) fn squashed_into(
        &self,
        piece: &PieceHistory<'_>,
        target: &str,
    ) -> Result<Squashed, Refusal> {
        let Some(latest) = self.latest_squashed(piece, target)? else {
            return Ok(Squashed::Nothing);
        };
        let shared = self.git.merge_base(target, piece.tip)?;
        let known =
            shared.map(|shared| self.latest_squashed(piece, &shared)).transpose()?.flatten();
        Ok(if known.as_ref() == Some(&latest) {
            Squashed::AndMergedBack
        } else {
            Squashed::UpTo(latest)
        })
    }

    fn latest_squashed(
        &self,
        piece: &PieceHistory<'_>,
        target: &str,
    ) -> Result<Option<String>, Refusal> {
        let mut squashed = self.remembered_squash(piece, target)?;
        while let Some(later) = self.equal_squash(piece, target, squashed.as_deref())? {
            squashed = Some(later);
        }
        Ok(squashed)
    }

    /// Returns a commit with the files of `target`, whose history is as if the squash had been a
    /// merge.
    pub(super) fn with_squashed(
        &self,
        squashed: Option<&str>,
        target: &str,
    ) -> Result<String, GitError> {
        let Some(squashed) = squashed else { return Ok(target.to_owned()) };
        self.git.synthetic_commit(&self.git.tree_of(target)?, &[target, squashed])
    }

    fn remembered_squash(
        &self,
        piece: &PieceHistory<'_>,
        target: &str,
    ) -> Result<Option<String>, GitError> {
        let git = &self.git;
        let marked = |kind| git.commit_of(&marker_ref(kind, piece.branch));
        let Some((of, squash)) = marked("squashed")?.zip(marked("squash")?) else {
            return Ok(None);
        };
        let holds = git.is_ancestor(&squash, target)?
            && git.is_ancestor(&of, piece.tip)?
            && !git.is_ancestor(&of, target)?;
        Ok(holds.then_some(of))
    }

    /// Recognises a squash by its patch. That finds one made by hand or on a forge, or amended
    /// since.
    fn equal_squash(
        &self,
        piece: &PieceHistory<'_>,
        target: &str,
        after: Option<&str>,
    ) -> Result<Option<String>, Refusal> {
        let git = &self.git;
        if target == piece.start {
            return Ok(None);
        }
        let list = ["rev-list", "--first-parent", piece.tip, "--not", target, piece.start];
        let listing = git.call(&list).arg(after.unwrap_or(target)).arg("--").text()?;
        let landed: HashSet<_> = piece.landed.iter().map(String::as_str).collect();
        let known = self.with_squashed(after, target)?;
        for commit in listing.lines().filter(|it| landed.contains(it)).take(MAX_CANDIDATES) {
            let from = &git.merge_bases(&known, commit)?[0];
            let paths = git.changed_paths(from, commit)?;
            if paths.is_empty() || paths.is_disjoint(&git.changed_paths(from, target)?) {
                continue;
            }
            let is_held = self.has_merged(target, from, commit);
            if is_held.map_err(|it| Refusal::new(Code::RepositoryNotReady, it.reason()))? {
                return Ok(Some(commit.to_owned()));
            }
        }
        Ok(None)
    }
}
