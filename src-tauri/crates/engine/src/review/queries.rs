//! The read-only requests of Review: its summary, changed files and patches.

use reprise_api::{DiffScope, GetChanges, GetPatch, GetReview, MergeView, Patch, ReviewView};
use reprise_core::diff::DiffFile;
use reprise_core::{Conclusion, Environment, FileChange, FinalCheck, Landed, Piece, Refusal};
use reprise_git::review::is_reprise_branch;

use super::branch::{Branch, Target};
use super::last_run::LastRun;
use super::review_gate::GatePasses;
use crate::handle::Handle;
use crate::places::Places;

/// The commits to compare, as far as the database knows them.
enum DiffRange {
    Branch,
    /// A landed commit whose predecessor is not stored, as after a restore from a backup.
    Landed(String),
    Between([String; 2]),
    Nothing,
}

impl DiffRange {
    fn of(piece: &Piece, scope: &DiffScope) -> Result<Self, Refusal> {
        Ok(match scope {
            DiffScope::Piece => Self::Branch,
            DiffScope::Task { task } => {
                match piece.task(piece.find(task)?).progress.landed.clone() {
                    Some(Landed { commit, before: Some(before), .. }) => {
                        Self::Between([before, commit])
                    }
                    Some(Landed { commit, before: None, .. }) => Self::Landed(commit),
                    None => Self::Nothing,
                }
            }
            DiffScope::Attempt { task: id, attempt } => {
                let task = piece.task(piece.find(id)?);
                // A person may have changed the work between its last snapshot and its landing.
                let has_landed = match attempt {
                    Some(_) => task.landed_attempt() == *attempt,
                    None => task.is_done() && task.progress.landed.is_some(),
                };
                if has_landed {
                    return Self::of(piece, &DiffScope::Task { task: id.clone() });
                }
                let snapshot = match attempt {
                    Some(_) => task.attempt(*attempt)?.snapshot.as_ref(),
                    None => task.attempts.iter().rev().find_map(|it| it.snapshot.as_ref()),
                };
                let range = snapshot.map(|it| [it.base.clone(), it.reference.clone()]);
                range.map_or(Self::Nothing, Self::Between)
            }
        })
    }

    fn range(self, branch: &Branch) -> Result<Option<[String; 2]>, Refusal> {
        Ok(match self {
            Self::Branch => {
                let tip = branch.last_tip()?;
                Some([branch.fork_point(&tip)?, tip])
            }
            Self::Landed(commit) => {
                let others = [&branch.landed[..], std::slice::from_ref(&branch.start_commit)];
                let before = branch.repo.landed_on(&branch.name, &commit, &others.concat())?;
                Some([before.unwrap_or_else(|| branch.start_commit.clone()), commit])
            }
            Self::Between(range) => Some(range),
            Self::Nothing => None,
        })
    }
}

pub fn changes(handle: &Handle, call: GetChanges) -> Result<Vec<FileChange>, Refusal> {
    let GetChanges { piece: id, task, attempt } = call;
    let scope = task.map_or(DiffScope::Piece, |task| DiffScope::Attempt { task, attempt });
    let (branch, diff_range) = handle.read(|state| {
        let piece = state.world.piece(id)?;
        let branch = || Branch::of(state, piece, state.environment(id).clone());
        let branch = piece.record().start.is_some().then(branch).transpose()?;
        Ok((branch, DiffRange::of(piece, &scope)?))
    })?;
    let Some(branch) = branch else { return Ok(Vec::new()) };
    diff_range.range(&branch)?.map_or(Ok(Vec::new()), |[from, to]| branch.repo.changes(&from, &to))
}

pub fn get_review(
    handle: &Handle,
    call: GetReview,
    environment: Environment,
) -> Result<ReviewView, Refusal> {
    let GetReview { piece, scope, into, remote } = call;
    let (branch, diff_range, gate, passes, view, conclusion) = handle.read(|state| {
        let piece = state.world.piece(piece)?;
        let branch = Branch::of(state, piece, environment)?;
        let gate = LastRun::of(piece, &Places::of(piece, &state.folder));
        let passes = GatePasses::of(&state.world, piece);
        let view = from_record(piece, &branch);
        let conclusion = piece.record().lifecycle.conclusion.clone().map(|it| it.how);
        Ok((branch, DiffRange::of(piece, &scope)?, gate, passes, view, conclusion))
    })?;
    let (repo, tip) = (&branch.repo, branch.last_tip());
    // Only the whole piece's diff needs the tip. An attempt's snapshot outlasts the branch.
    let tip = if matches!(diff_range, DiffRange::Branch) { tip? } else { tip.unwrap_or_default() };
    let base = repo.resolve(&branch.base_name)?.filter(|_| !tip.is_empty());
    let (merge, range, files) = if matches!(diff_range, DiffRange::Branch) {
        let target = match (into, remote) {
            (Some(into), Some(remote)) => branch.target_on(&remote, &into)?,
            (Some(into), None) => branch.target(&into)?,
            (None, _) => branch.default_target()?,
        };
        let (merge, range, files) = additions(&branch, &tip, target, conclusion.as_ref(), &passes)?;
        (Some(merge), Some(range), files)
    } else {
        let range = diff_range.range(&branch)?;
        let files = range.as_ref().map(|[from, to]| repo.diff_files(from, to)).transpose()?;
        (None, range, files.unwrap_or_default())
    };
    let (branches, mut remote_branches) =
        (repo.branches()?, repo.versions_of_base(&branch.base_name)?);
    remote_branches.retain(|name| !branches.contains(name) && !is_reprise_branch(name));
    let is_due = passes.gate_to_run(repo, &tip).is_some();
    Ok(ReviewView {
        target: repo.branch_of_base(&branch.base_name)?,
        branches,
        remote_branches,
        merge,
        behind: base.map_or(Ok(0), |base| repo.commits_behind(&tip, &base))?,
        range,
        files,
        gate: gate.map(|last| last.view_at(&tip, passes.gate.as_deref().filter(|_| !is_due))),
        // A person may have committed to the branch since the check.
        final_check: view.final_check.filter(|check| *check != FinalCheck::Passed || !is_due),
        gate_before_push: passes.gate.filter(|_| is_due),
        tip,
        ..view
    })
}

/// Returns what a merge would add to `target`, or what it did add if the piece is merged.
fn additions(
    branch: &Branch,
    tip: &str,
    target: Target,
    conclusion: Option<&Conclusion>,
    passes: &GatePasses,
) -> Result<(MergeView, [String; 2], Vec<DiffFile>), Refusal> {
    let repo = &branch.repo;
    let preview = repo.preview_merge(&branch.history(tip), &target.commit)?;
    let is_merged = preview.files.is_empty()
        && tip != branch.start_commit
        && (matches!(conclusion, Some(Conclusion::Merged { .. }))
            || repo.commits_behind(&target.commit, tip)? == 0);
    let merged = preview.tree.as_deref().filter(|_| !preview.files.is_empty());
    let merge = MergeView {
        gate: merged.and_then(|tree| passes.gate_to_run(repo, tree)).map(str::to_owned),
        into: target.name,
        method: preview.default_method(),
        since_squash: preview.was_squashed && !is_merged,
        is_merged,
        conflicts: preview.conflicts,
        extras: preview.extras.filter(|_| !is_merged),
    };
    if !is_merged {
        return Ok((merge, preview.range, preview.files));
    }
    let from = branch.fork_point(tip)?;
    let files = repo.diff_files(&from, tip)?;
    Ok((merge, [from, tip.to_owned()], files))
}

/// Builds the view from the database, and leaves empty the fields that need git.
fn from_record(piece: &Piece, branch: &Branch) -> ReviewView {
    let (record, lifecycle) = (piece.record(), &piece.record().lifecycle);
    let findings = lifecycle.verdict.iter().flat_map(|verdict| &verdict.findings);
    let follow_up = |finding| piece.follow_up_of(finding).map(|task| task.spec.id.clone());
    ReviewView {
        name: record.name.clone(),
        state: record.state,
        branch: branch.name.clone(),
        base: branch.base_name.clone(),
        tip: String::new(),
        target: None,
        branches: Vec::new(),
        remote_branches: Vec::new(),
        merge: None,
        behind: 0,
        range: None,
        files: Vec::new(),
        gate: None,
        final_check: piece.final_check().cloned(),
        gate_before_push: None,
        gate_skipped: piece.was_gate_skipped(),
        ran_unsandboxed: record.ran_unsandboxed,
        cautions: piece.cautions().collect(),
        stand_ins: piece.stand_ins().collect(),
        denied: piece.denials().collect(),
        unchanged: piece.unchanged().collect(),
        cost_usd: piece.cost_usd(),
        holes: piece.holes(),
        decisions: piece.decisions().collect(),
        anomalies: piece.anomalies().collect(),
        verdict: lifecycle.verdict.clone(),
        being_judged: piece.is_verdict_pending(),
        follow_ups: findings.map(follow_up).collect(),
        pull_request: lifecycle.pull_request.clone(),
    }
}

pub fn get_patch(
    handle: &Handle,
    GetPatch { piece, old, new, whole }: GetPatch,
    environment: Environment,
) -> Result<Patch, Refusal> {
    let branch = handle.read(|state| Branch::of(state, state.world.piece(piece)?, environment))?;
    branch.repo.patch(old.as_deref(), new.as_deref(), whole)
}
