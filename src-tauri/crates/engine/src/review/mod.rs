//! Review: the diff, and what is done with the branch.

use reprise_core::{Environment, Refusal};

use crate::handle::Handle;

pub fn changes(
    handle: &Handle,
    call: reprise_api::GetChanges,
) -> Result<Vec<reprise_core::FileChange>, Refusal> {
    let (repo, range) = handle.ask(move |engine| {
        let piece = engine.world.piece(call.piece)?;
        let record = piece.record();
        let range = match call.task {
            None => record
                .start
                .as_ref()
                .and(piece.base_commit())
                .map(|base| (base.to_owned(), format!("refs/heads/{}", record.branch))),
            Some(id) => {
                let task = &piece.tasks()[piece.find(&id)?];
                let snapshot = match call.attempt {
                    Some(_) => task.attempt(call.attempt)?.snapshot.as_ref(),
                    None => {
                        task.attempts.iter().rev().find_map(|attempt| attempt.snapshot.as_ref())
                    }
                };
                snapshot.map(|snapshot| (snapshot.base.clone(), snapshot.reference.clone()))
            }
        };
        Ok((engine.repo(piece)?, range))
    })?;
    range.map_or(Ok(Vec::new()), |(from, to)| repo.changes(&from, &to))
}

pub fn get_review(
    _: &Handle,
    _: reprise_api::GetReview,
    _: Environment,
) -> Result<reprise_api::ReviewView, Refusal> {
    Err(Refusal::new(reprise_core::Code::Internal, "PLACEHOLDER"))
}

pub fn get_patch(
    _: &Handle,
    _: reprise_api::GetPatch,
    _: Environment,
) -> Result<reprise_api::Patch, Refusal> {
    Err(Refusal::new(reprise_core::Code::Internal, "PLACEHOLDER"))
}

pub fn add_follow_up(
    _: &Handle,
    _: reprise_api::AddFollowUp,
    _: Environment,
) -> Result<reprise_api::PieceView, Refusal> {
    Err(Refusal::new(reprise_core::Code::Internal, "PLACEHOLDER"))
}

pub fn sync_piece(
    _: &Handle,
    _: reprise_api::SyncPiece,
    _: Environment,
) -> Result<reprise_api::Synced, Refusal> {
    Err(Refusal::new(reprise_core::Code::Internal, "PLACEHOLDER"))
}

pub fn merge_piece(
    _: &Handle,
    _: reprise_api::MergePiece,
    _: Environment,
) -> Result<reprise_api::Merged, Refusal> {
    Err(Refusal::new(reprise_core::Code::Internal, "PLACEHOLDER"))
}

pub fn draft_pull_request(
    _: &Handle,
    _: reprise_api::DraftPullRequest,
    _: Environment,
) -> Result<reprise_api::PullRequestDraft, Refusal> {
    Err(Refusal::new(reprise_core::Code::Internal, "PLACEHOLDER"))
}

pub fn open_pull_request(
    _: &Handle,
    _: reprise_api::OpenPullRequest,
    _: Environment,
) -> Result<reprise_api::Sent, Refusal> {
    Err(Refusal::new(reprise_core::Code::Internal, "PLACEHOLDER"))
}
