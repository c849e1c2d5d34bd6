//! Comments and findings. Each counts its line in one version of a file, which later work may have moved.

use reprise_api::{AddFollowUp, LocateComments, PieceView};
use reprise_core::{Comment, CommentedLine, Environment, Input, Refusal};

use super::branch::Branch;
use crate::handle::Handle;
use crate::views;

pub fn add_follow_up(
    handle: &Handle,
    AddFollowUp { piece, comment }: AddFollowUp,
    environment: Environment,
) -> Result<PieceView, Refusal> {
    let mut line = None;
    if let Some(path) = &comment.path {
        let (branch, is_finding) = handle.read(|state| {
            let piece = state.world.piece(piece)?;
            Ok((
                Branch::of(state, piece, environment.clone())?,
                piece.findings().any(|it| *it == comment),
            ))
        })?;
        // A finding is not checked, because it may be about a missing file.
        if !is_finding {
            branch.check_path(path)?;
        }
        let tip = branch.last_tip().unwrap_or_default();
        let text = comment
            .line
            .zip(version_of(&comment, &tip))
            .and_then(|(line, version)| branch.repo.line_of(&version, line));
        line =
            text.map(|text| CommentedLine { text, at_tip: locate(&branch, &comment, &tip, None) });
    }
    handle.apply_from(&environment, piece, Input::FollowUp { piece, comment, line })?;
    views::of_piece(handle, piece)
}

pub fn locate_comments(
    handle: &Handle,
    LocateComments { piece, comments, version }: LocateComments,
) -> Result<Vec<Option<u32>>, Refusal> {
    let branch = handle.read(|state| {
        Branch::of(state, state.world.piece(piece)?, state.environment(piece).clone())
    })?;
    let tip = branch.last_tip()?;
    Ok(comments.iter().map(|comment| locate(&branch, comment, &tip, version.as_deref())).collect())
}

fn version_of(comment: &Comment, tip: &str) -> Option<String> {
    comment.version.clone().or(Some(format!("{tip}:{}", comment.path.as_ref()?)))
}

fn locate(branch: &Branch, comment: &Comment, tip: &str, version: Option<&str>) -> Option<u32> {
    let at_tip = format!("{tip}:{}", comment.path.as_ref()?);
    branch.repo.follow_line(&version_of(comment, tip)?, comment.line?, version.unwrap_or(&at_tip))
}
