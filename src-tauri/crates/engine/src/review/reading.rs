//! What Review shows.

use reprise_api::{DiffScope, GateRun, GetChanges, GetPatch, GetReview, Patch, ReviewView};
use reprise_core::{Environment, FileChange, Piece, Refusal};

use super::branch::Branch;
use super::gate;
use crate::handle::Handle;
use crate::places::Places;

/// The commits to compare, as far as the record tells.
enum Extent {
    Branch,
    Landed(String),
    Between([String; 2]),
    Nothing,
}

impl Extent {
    fn of(piece: &Piece, scope: &DiffScope) -> Result<Self, Refusal> {
        Ok(match scope {
            DiffScope::Piece => Self::Branch,
            DiffScope::Task { task } => {
                let landed = piece.tasks()[piece.find(task)?].progress.landed.clone();
                landed.map_or(Self::Nothing, Self::Landed)
            }
            DiffScope::Attempt { task, attempt } => {
                let task = &piece.tasks()[piece.find(task)?];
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
    let (branch, extent) = handle.ask(move |engine| {
        let piece = engine.world.piece(id)?;
        let branch = || Branch::of(engine, piece, engine.environment(id).clone());
        let branch = piece.record().start.is_some().then(branch).transpose()?;
        Ok((branch, Extent::of(piece, &scope)?))
    })?;
    let Some(branch) = branch else { return Ok(Vec::new()) };
    extent.range(&branch)?.map_or(Ok(Vec::new()), |[from, to]| branch.repo.changes(&from, &to))
}

pub fn get_review(
    handle: &Handle,
    call: GetReview,
    environment: Environment,
) -> Result<ReviewView, Refusal> {
    let (branch, extent, gate, view) = handle.ask(move |engine| {
        let piece = engine.world.piece(call.piece)?;
        let branch = Branch::of(engine, piece, environment)?;
        let gate = gate::last_run(piece, &Places::of(piece, &engine.folder));
        let view = from_record(piece, &branch);
        Ok((branch, Extent::of(piece, &call.scope)?, gate, view))
    })?;
    let (repo, tip) = (&branch.repo, branch.last_tip());
    // An attempt's snapshot outlasts the branch.
    let tip = if matches!(extent, Extent::Branch) { tip? } else { tip.unwrap_or_default() };
    let base = branch.commit_named(&branch.base_name)?.filter(|_| !tip.is_empty());
    let range = extent.range(&branch)?;
    let files = range.as_ref().map(|[from, to]| repo.diff_files(from, to)).transpose()?;
    Ok(ReviewView {
        target: repo.branch_of_base(&branch.base_name)?,
        branches: repo.branches()?,
        behind: base.map_or(Ok(0), |base| repo.commits_behind(&tip, &base))?,
        range,
        files: files.unwrap_or_default(),
        gate: gate
            .map(|(run, landed)| GateRun { covers_tip: landed.as_ref() == Some(&tip), ..run }),
        tip,
        ..view
    })
}

/// Without what only git can tell.
fn from_record(piece: &Piece, branch: &Branch) -> ReviewView {
    let (record, course) = (piece.record(), &piece.record().course);
    let findings = course.verdict.iter().flat_map(|verdict| &verdict.findings);
    let follow_up = |finding| piece.follow_up_of(finding).map(|task| task.spec.id.clone());
    ReviewView {
        name: record.name.clone(),
        state: record.state,
        branch: branch.name.clone(),
        base: branch.base_name.clone(),
        tip: String::new(),
        target: None,
        branches: Vec::new(),
        behind: 0,
        range: None,
        files: Vec::new(),
        gate: None,
        cost_usd: piece.cost_usd(),
        holes: piece.holes(),
        decisions: piece.decisions().collect(),
        anomalies: piece.anomalies().collect(),
        verdict: course.verdict.clone(),
        being_judged: piece.is_being_judged(),
        follow_ups: findings.map(follow_up).collect(),
        pull_request: course.pull_request.clone(),
    }
}

pub fn get_patch(
    handle: &Handle,
    GetPatch { piece, old, new, whole }: GetPatch,
    environment: Environment,
) -> Result<Patch, Refusal> {
    let branch =
        handle.ask(move |engine| Branch::of(engine, engine.world.piece(piece)?, environment))?;
    branch.repo.patch(old.as_deref(), new.as_deref(), whole)
}
