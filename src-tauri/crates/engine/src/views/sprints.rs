//! The views of sprints, checkpoints, reviews and the circuit breaker.

use reprise_api::{Analysis, CheckpointView, PatternView, SprintView, TaskReview};
use reprise_core::{Lifecycle, Pattern, Piece, PieceId, Refusal, Review, Sprint, Trigger};

use crate::state::State;

pub fn analysis(state: &State, id: PieceId) -> Result<Analysis, Refusal> {
    let piece = state.world.piece(id)?;
    let clusters = piece.evidence_clusters();
    let view = |pattern: Pattern| PatternView {
        pattern,
        label: pattern.label().to_owned(),
        points_to: pattern.points_to().to_owned(),
        count: clusters
            .iter()
            .filter(|it| it.pattern == pattern)
            .map(|it| it.count)
            .max()
            .unwrap_or(0),
        threshold: pattern.threshold(),
    };
    Ok(Analysis {
        enabled: state.world.flow_in_force(piece).breaker,
        tripped: piece.record().lifecycle.waits_at(Trigger::CircuitBreaker),
        patterns: Pattern::ALL.map(view).into(),
        clusters,
    })
}

pub fn sprint_views(lifecycle: &Lifecycle) -> Vec<SprintView> {
    let view = |(at, sprint): (usize, &Sprint)| SprintView {
        phase: sprint.phase,
        state: lifecycle.state_of(sprint),
        started_at: sprint.started_at,
        ended_at: sprint.end.map(|end| end.at),
        archived: at + 1 < lifecycle.sprints.len(),
    };
    lifecycle.sprints.iter().enumerate().map(view).collect()
}

pub fn checkpoint_view(piece: &Piece) -> Option<CheckpointView> {
    let (first, behind) = piece.record().lifecycle.checkpoints.split_first()?;
    Some(CheckpointView {
        trigger: first.trigger,
        title: first.trigger.title().to_owned(),
        reason: piece.checkpoint_reason(first.trigger),
        at: first.at,
        action: piece.checkpoint_action()?,
        button: piece.checkpoint_button()?.to_owned(),
        leads_to_review: piece.checkpoint_leads_to_review(),
        stops_starts: first.trigger.stops_starts(),
        behind: behind.iter().map(|checkpoint| checkpoint.trigger).collect(),
        summary: piece.summary(),
        breaker: piece.evidence_clusters().into_iter().filter(|cluster| cluster.tripped).collect(),
    })
}

pub fn review_view(review: &Review) -> TaskReview {
    TaskReview {
        attempt: review.attempt,
        agent: review.agent,
        agent_label: review.agent.label(),
        model: review.model.clone(),
        opinion: review.opinion.clone(),
        cost_usd: review.cost_usd(),
    }
}
