//! Follow-ups, Update from Base, and the merge into the base.

use reprise_api::{AddFollowUp, MergePiece, Merged, PieceView, SyncPiece, Synced};
use reprise_core::{Code, Conclusion, Environment, Input, Refusal};
use reprise_git::review::MergeOrder;

use super::branch::{Branch, Claim, conclude};
use super::wording;
use crate::handle::Handle;

pub fn add_follow_up(
    handle: &Handle,
    AddFollowUp { piece, comment }: AddFollowUp,
    environment: Environment,
) -> Result<PieceView, Refusal> {
    if let Some(path) = &comment.path {
        let (comment, for_git) = (comment.clone(), environment.clone());
        let (branch, is_finding) = handle.ask(move |engine| {
            let piece = engine.world.piece(piece)?;
            let verdict = piece.record().course.verdict.as_ref();
            let is_finding = verdict.is_some_and(|verdict| verdict.findings.contains(&comment));
            Ok((Branch::of(engine, piece, for_git)?, is_finding))
        })?;
        // A finding may be that a file is missing.
        if !is_finding {
            branch.check_path(path)?;
        }
    }
    handle.ask(move |engine| {
        engine.apply(Input::FollowUp { piece, comment }, Some(&environment))?;
        engine.piece_view(piece)
    })
}

pub fn sync_piece(
    handle: &Handle,
    SyncPiece { piece, from }: SyncPiece,
    environment: Environment,
) -> Result<Synced, Refusal> {
    let for_git = environment.clone();
    let branch = handle.ask(move |engine| {
        let piece = engine.world.piece(piece)?;
        piece.check_reviewed("updated from its base")?;
        Branch::of(engine, piece, for_git)
    })?;
    let base = from.unwrap_or_else(|| branch.base_name.clone());
    let commit = branch.commit_named(&base)?.ok_or_else(|| {
        Refusal::new(Code::RepositoryNotReady, format!("`{base}` is no branch or commit here."))
            .hint("Fetch it first, or name another with `reprise sync --from BRANCH`.")
    })?;
    branch.check_is_base(&base, &commit)?;
    let has_moved = branch.repo.commits_behind(&branch.tip()?, &commit)? > 0;
    handle.ask(move |engine| {
        if has_moved {
            engine.apply(Input::Sync { piece, base: base.clone(), commit }, Some(&environment))?;
        }
        let piece = engine.piece_view(piece)?;
        let task = piece.tasks.last().filter(|_| has_moved).map(|task| task.id.clone());
        Ok(Synced { base, task, piece })
    })
}

pub fn merge_piece(
    handle: &Handle,
    MergePiece { piece, method, into, message, seen }: MergePiece,
    environment: Environment,
) -> Result<Merged, Refusal> {
    let (branch, drafted) = handle.ask(move |engine| {
        let piece = engine.world.piece(piece)?;
        piece.check_reviewed("merged")?;
        Ok((Branch::of(engine, piece, environment)?, wording::commit_message(piece, method)))
    })?;
    let _claim = Claim::on(&branch)?;
    let tip = branch.reviewed_tip(seen.as_deref())?;
    branch.check_target(into.as_deref())?;
    let into = into.or(branch.repo.branch_of_base(&branch.base_name)?);
    let into = into.ok_or_else(|| branch.needs_target())?;
    let message = message.filter(|message| !message.trim().is_empty()).unwrap_or(drafted);
    let order =
        MergeOrder { branch: &branch.name, tip: &tip, into: &into, method, message: &message };
    let commit = branch.repo.merge(&order)?;
    let piece = conclude(handle, piece, Conclusion::Merged { into: into.clone() })?;
    Ok(Merged { into, commit, piece })
}
