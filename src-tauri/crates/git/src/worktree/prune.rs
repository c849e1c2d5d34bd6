//! Lists, measures and removes the refs that Reprise keeps in a repository.

use std::collections::{BTreeMap, HashSet};

use reprise_core::{Failure, Refusal, Snapshot, Time};

use super::diff;
use super::snapshot::SnapshotCommit;
use crate::Repo;
use crate::branch::{full_name, marker_ref};

/// The versions of files that a piece has landed.
struct LandedVersions<'a> {
    repo: &'a Repo,
    tip: &'a str,
    objects: HashSet<(Vec<u8>, String)>,
}

impl Repo {
    /// The snapshots beneath these prefixes, each with when it was taken.
    pub fn snapshots_under(&self, prefixes: &[&str]) -> Result<Vec<(Snapshot, Time)>, Refusal> {
        let format = "--format=%(committerdate:unix) %(refname)";
        let listing = self.git.call(&[&["for-each-ref", format], prefixes].concat()).text()?;
        let parse = |line: &str| {
            let (seconds, name) = line.split_once(' ')?;
            Some((
                self.stored_snapshot(name)?,
                Time::from_unix_ms(seconds.parse::<i64>().ok()? * 1000),
            ))
        };
        Ok(listing.lines().filter_map(parse).collect())
    }

    /// The room that snapshots and tasks' branches take, beyond what other branches and tags hold.
    pub fn snapshot_bytes(&self) -> Result<u64, Failure> {
        let ours = ["--glob=refs/reprise/*", "--branches=reprise-task/*"];
        let others = ["--not", "--exclude=reprise-task/*", "--branches", "--remotes", "--tags"];
        let args = [&["rev-list", "--objects", "--disk-usage"][..], &ours, &others].concat();
        Ok(self.git.call(&args).text()?.parse().unwrap_or(0))
    }

    /// The refs beneath these prefixes whose work is all in `start..tip`, with their commits.
    pub fn landed_refs(
        &self,
        prefixes: &[&str],
        start: &str,
        tip: &str,
    ) -> Result<BTreeMap<String, String>, Failure> {
        let commits = self.git.call(&["rev-list", tip, "--not", start, "--"]).run()?;
        let args = [&["diff-tree", "--stdin", "--no-commit-id"], &diff::RAW[..]].concat();
        let changes = diff::parse(&self.git.call(&args).input(commits).run()?);
        let objects = changes.into_iter().map(|change| (change.path, change.new.object)).collect();
        let (landed, mut refs) = (LandedVersions { repo: self, tip, objects }, BTreeMap::new());
        for found in self.git.refs(prefixes)? {
            if found.checked_out_in.is_none() && landed.holds_all_of(&found.commit)? {
                refs.insert(found.name, found.commit);
            }
        }
        Ok(refs)
    }

    /// A piece's branch, and the refs that record facts about it.
    pub fn refs_of_branch(branch: &str) -> Vec<String> {
        let markers = ["base", "owner", "retired"].map(|kind| marker_ref(kind, branch));
        [full_name(branch)].into_iter().chain(markers).collect()
    }

    /// Refuses if a branch with one of these names, or beneath one, is checked out outside `ours`.
    pub fn check_deletable(&self, names: &[&str], ours: &std::path::Path) -> Result<(), Refusal> {
        for found in self.git.refs(names)? {
            if let Some(folder) = found.checked_out_in.filter(|folder| !folder.starts_with(ours)) {
                let branch = found.name.trim_start_matches("refs/heads/");
                let message = format!(
                    "{branch} is checked out in {}, so nothing was removed.",
                    folder.display()
                );
                return Err(Refusal::new(reprise_core::Code::RepositoryNotReady, message)
                    .hint("Switch to another branch there, and try again."));
            }
        }
        Ok(())
    }

    /// Deletes them all, or none if one has moved from its commit.
    pub fn delete_refs(&self, refs: &BTreeMap<String, String>) -> Result<(), Failure> {
        let transaction: String =
            refs.iter().map(|(name, commit)| format!("delete {name} {commit}\n")).collect();
        self.git.call(&["update-ref", "--stdin"]).input(transaction).run()?;
        Ok(())
    }
}

impl LandedVersions<'_> {
    /// A snapshot also holds its further parents and its large files.
    fn holds_all_of(&self, commit: &str) -> Result<bool, Failure> {
        let git = &self.repo.git;
        let mut parts = vec![commit.to_owned()];
        if let Some(snapshot) = SnapshotCommit::read(git, commit) {
            if !snapshot.large_files.is_empty() {
                return Ok(false);
            }
            parts.extend(
                git.call(&["rev-parse", &format!("{commit}^@")]).text()?.lines().map(str::to_owned),
            );
        }
        for part in parts {
            let Some(base) = git.merge_base(&part, self.tip)? else { return Ok(false) };
            let changes = diff::between(git, &base, &part)?;
            let has_each_file =
                changes.into_iter().all(|it| self.objects.contains(&(it.path, it.new.object)));
            if !has_each_file && !self.repo.has_merged(self.tip, &base, &part)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
