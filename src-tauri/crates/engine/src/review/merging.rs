//! Update from Base, and the merge into the base.

use reprise_api::Answered;
use reprise_api::{MergePiece, Merged, SyncPiece, Synced};
use reprise_core::diff::MergeMethod;
use reprise_core::{Code, Conclusion, Environment, Input, Refusal};
use reprise_git::review::{DropExtras, MergeParams, MergePreview};

use super::branch::{Branch, BranchLock, Target, conclude};
use super::review_gate::ReviewGate;
use super::wording;
use crate::handle::{Caller, Handle};
use crate::views;

pub fn sync_piece(
    handle: &Handle,
    SyncPiece { piece, from, into, keep_extras }: SyncPiece,
    environment: Environment,
) -> Result<Synced, Refusal> {
    let branch = handle.read(|state| {
        let piece = state.world.piece(piece)?;
        piece.check_may_sync()?;
        Branch::of(state, piece, environment.clone())
    })?;
    if let Some(name) = from.as_ref().filter(|name| branch.is_own_on_remote(name)) {
        let Answered { task, piece } =
            crate::forge::take_in(handle, piece, &branch, resolve(&branch, name)?, &environment)?;
        return Ok(Synced { base: name.clone(), task, piece });
    }
    let dropping = match &into {
        _ if keep_extras => DropExtras::Nothing,
        Some(_) => DropExtras::All,
        None => DropExtras::Lost,
    };
    let Target { name: base, commit } = match into {
        Some(into) => branch.target(&into)?,
        None => sync_source(&branch, from)?,
    };
    let tip = branch.tip()?;
    let commit = branch.repo.prepare_sync(&branch.history(&tip), &base, &commit, dropping)?;
    let has_moved = commit.is_some();
    if let Some(commit) = commit {
        handle.apply_from(
            &environment,
            piece,
            Input::Sync { piece, base: base.clone(), commit },
        )?;
    }
    let piece = views::of_piece(handle, piece)?;
    let task = piece.tasks.last().filter(|_| has_moved).map(|task| task.id.clone());
    Ok(Synced { base, task, piece })
}

fn sync_source(branch: &Branch, from: Option<String>) -> Result<Target, Refusal> {
    let name = from.unwrap_or_else(|| branch.base_name.clone());
    let commit = resolve(branch, &name)?;
    branch.check_is_base(&name, &commit)?;
    Ok(Target { name, commit })
}

fn resolve(branch: &Branch, name: &str) -> Result<String, Refusal> {
    branch.repo.resolve(name)?.ok_or_else(|| {
        Refusal::new(Code::RepositoryNotReady, format!("`{name}` is no branch or commit here."))
            .hint("Fetch it first, or name another with `reprise sync --from BRANCH`.")
    })
}

pub fn merge_piece(
    handle: &Handle,
    caller: &Caller,
    call: MergePiece,
    environment: Environment,
) -> Result<Merged, Refusal> {
    let merge = Merge::prepare(handle, &call, &environment)?;
    let gate = ReviewGate {
        handle,
        caller,
        environment: &environment,
        piece: call.piece,
        may_skip: call.no_gate,
        subject: &format!("{} with the piece merged", merge.into.name),
        fix: "Update from Base (`reprise sync`) or a follow-up task can mend that.",
    };
    let (repo, mut skipped_gate) = (&merge.branch.repo, false);
    let commit =
        repo.merge(&merge.order(), |commit| gate.pass(repo, commit).map(|it| skipped_gate = it))?;
    let conclusion = Conclusion::Merged { into: merge.into.name.clone() };
    let piece = conclude(handle, call.piece, conclusion, skipped_gate)?;
    Ok(Merged { into: merge.into.name, method: merge.method, commit, piece })
}

/// A merge whose request has passed every check.
struct Merge {
    branch: Branch,
    _lock: BranchLock,
    tip: String,
    into: Target,
    method: MergeMethod,
    message: String,
    preview: MergePreview,
}

impl Merge {
    fn prepare(
        handle: &Handle,
        call: &MergePiece,
        environment: &Environment,
    ) -> Result<Self, Refusal> {
        let piece = call.piece;
        let branch = handle.read(|state| {
            let piece = state.world.piece(piece)?;
            piece.check_reviewed("merged")?;
            Branch::of(state, piece, environment.clone())
        })?;
        let (_lock, repo) = (BranchLock::acquire(&branch)?, &branch.repo);
        let tip = branch.reviewed_tip(call.seen.as_deref())?;
        branch.check_target(call.into.as_deref())?;
        let name = call.into.clone().or(repo.branch_of_base(&branch.base_name)?);
        let name = name.ok_or_else(|| branch.needs_target())?;
        let into = Target { commit: repo.merge_target(&branch.name, &name)?, name };
        let preview = repo.preview_merge(&branch.history(&tip), &into.commit)?;
        let method = call.method.unwrap_or_else(|| preview.default_method());
        let carried = preview.extras.as_ref().filter(|extras| extras.are_carried_by(method));
        if let Some(extras) = carried.filter(|_| !call.with_extras) {
            return Err(extras.unconfirmed(&into.name));
        }
        let message = match call.message.clone().filter(|message| !message.trim().is_empty()) {
            Some(message) => message,
            None => {
                handle.read(|it| Ok(wording::commit_message(it.world.piece(piece)?, method)))?
            }
        };
        Ok(Self { branch, _lock, tip, into, method, message, preview })
    }

    fn order(&self) -> MergeParams<'_> {
        MergeParams {
            branch: &self.branch.name,
            tip: &self.tip,
            into: &self.into.name,
            onto: &self.into.commit,
            squashed: self.preview.squashed.as_deref(),
            method: self.method,
            message: &self.message,
        }
    }
}
