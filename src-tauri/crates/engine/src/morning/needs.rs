//! Needs You, as clients see it.

use reprise_api::{HeldProvider, NeedView, NeedsYou, PieceNeeds};
use reprise_core::attention::{Lead, Need};
use reprise_core::{Piece, PieceAction, Refusal};

use super::in_project;
use crate::places::Places;
use crate::state::State;
use crate::views::hold_view;

const MAX_LISTED: usize = 20;

pub fn needs_you(state: &State) -> Result<NeedsYou, Refusal> {
    let (held, by_piece) = (state.world.hold_needs(), state.world.needs());
    let count = held.len() + by_piece.iter().map(|(_, needs)| needs.len()).sum::<usize>();
    let holds = held.into_iter().map(|(need, pieces)| {
        let need = need_view(state, pieces[0], need);
        let pieces = pieces.into_iter().map(|piece| in_project(state, piece));
        Ok(HeldProvider { need, pieces: pieces.collect::<Result<_, _>>()? })
    });
    let pieces = by_piece.into_iter().map(|(piece, needs)| {
        let unlisted = needs.len().saturating_sub(MAX_LISTED) as u32;
        let listed = needs.into_iter().take(MAX_LISTED);
        let needs = listed.map(|need| need_view(state, piece, need)).collect();
        Ok(PieceNeeds { piece: in_project(state, piece)?, needs, unlisted })
    });
    Ok(NeedsYou {
        count: count as u32,
        holds: holds.collect::<Result<_, Refusal>>()?,
        pieces: pieces.collect::<Result<_, Refusal>>()?,
        notifications: state.world.app_flow().notifications,
    })
}

fn need_view(state: &State, piece: &Piece, need: Need) -> NeedView {
    let task_view = |at| {
        let flow = state.world.flow_in_force(piece);
        crate::views::task_view(state, piece, at, &flow, &Places::of(piece, &state.folder))
    };
    let hold = |provider| {
        Some(hold_view(piece, state.world.holds().get_key_value(&provider)?, state.world.holds()))
    };
    let approves = need.lead == Lead::Piece { action: PieceAction::ApprovePlan };
    let plan = piece.planning().open_plan().filter(|_| approves);
    let proposed = plan.into_iter().flat_map(|plan| &plan.tasks);
    NeedView {
        key: need.key,
        kind: need.kind,
        title: need.title,
        reason: need.reason,
        lead: need.lead,
        button: need.button.to_owned(),
        is_news: need.is_news,
        task: need.task.map(task_view),
        holds_up: need.task.map_or(0, |at| piece.dependents_to_skip(at).len() as u32),
        hold: need.provider.and_then(hold),
        proposed: proposed.map(|proposed| proposed.task.title().to_owned()).collect(),
    }
}
