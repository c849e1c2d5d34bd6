//! The pull request that a piece follows.

use reprise_api::{CommentView, ForgeView, TroubleView};
use reprise_core::{Piece, World};

pub fn forge_view(world: &World, piece: &Piece) -> Option<ForgeView> {
    let lifecycle = &piece.record().lifecycle;
    let (following, pull_request) =
        (lifecycle.following.as_ref()?, lifecycle.pull_request.as_ref()?);
    let (status, current) =
        (following.status.clone().unwrap_or_default(), following.current_status());
    let comment = |comment| CommentView { is_addressed: following.is_handled(&comment), comment };
    Some(ForgeView {
        name: following.id.repository.forge.label().to_owned(),
        number: following.id.number,
        state: following.state(),
        target: pull_request.target.clone(),
        is_current: current.is_some(),
        mergeability: current.map(|it| it.mergeability).unwrap_or_default(),
        checks: current.map(|it| it.checks.clone()).unwrap_or_default(),
        reviews: status.reviews,
        comments: status.comments.into_iter().map(comment).collect(),
        offers: world.offers(piece),
        follow_pr: world.flow_in_force(piece).follow_pr,
        trouble: following.trouble.as_ref().map(|it| TroubleView {
            text: it.error.text.clone(),
            since: it.since,
            needs_you: it.needs_a_person(),
        }),
    })
}
