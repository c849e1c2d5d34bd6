//! Needs You, as clients see it.

use reprise_api::{HeldProvider, NeedView, NeedsYou, NeedyPiece};
use reprise_core::attention::{Lead, Need};
use reprise_core::{Piece, PieceAction, Refusal};

use crate::engine::Engine;

use crate::places::Places;
use crate::views::hold_view;

const MOST_LISTED: usize = 20;

impl Engine {
    pub fn needs_you(&self) -> Result<NeedsYou, Refusal> {
        let (held, needy) = (self.world.hold_needs(), self.world.needs());
        let count = held.len() + needy.iter().map(|(_, needs)| needs.len()).sum::<usize>();
        let holds = held.into_iter().map(|(need, pieces)| {
            let need = self.need_view(pieces[0], need);
            let pieces = pieces.into_iter().map(|piece| self.placed(piece));
            Ok(HeldProvider { need, pieces: pieces.collect::<Result<_, _>>()? })
        });
        let pieces = needy.into_iter().map(|(piece, needs)| {
            let unlisted = needs.len().saturating_sub(MOST_LISTED) as u32;
            let listed = needs.into_iter().take(MOST_LISTED);
            let needs = listed.map(|need| self.need_view(piece, need)).collect();
            Ok(NeedyPiece { piece: self.placed(piece)?, needs, unlisted })
        });
        Ok(NeedsYou {
            count: count as u32,
            holds: holds.collect::<Result<_, Refusal>>()?,
            pieces: pieces.collect::<Result<_, Refusal>>()?,
            notifications: self.world.app_flow().notifications,
        })
    }

    fn need_view(&self, piece: &Piece, need: Need) -> NeedView {
        let task_view = |at| {
            let flow = self.world.flow_in_force(piece);
            self.task_view(piece, at, &flow, &Places::of(piece, &self.folder))
        };
        let hold = |provider| Some(hold_view((provider, self.world.holds().get(&provider)?)));
        let approves = need.lead == Lead::Piece { action: PieceAction::ApprovePlan };
        let plan = piece.record().course.open_plan().filter(|_| approves);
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
}
