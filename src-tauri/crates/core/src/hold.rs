//! Holds: a provider that no new agent may use until a probe gets through.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::flow::Agent;
use crate::piece::Piece;
use crate::{Failure, PieceId};

pub type Holds = BTreeMap<Agent, Hold>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    /// It has no kind where the account changed after a restart.
    pub cause: Failure,
    /// The one task that may start.
    pub probe: Option<Probe>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Probe {
    pub piece: PieceId,
    pub task: String,
}

impl Hold {
    pub fn title(&self, provider: Agent) -> String {
        let cause = self.cause.kind.map_or("The account changed", |kind| kind.label());
        format!("{} is on hold: {cause}", provider.label())
    }

    pub(crate) fn probe_in(&self, piece: &Piece) -> Option<usize> {
        let probe = self.probe.as_ref().filter(|probe| probe.piece == piece.record.id)?;
        piece.index.position(&probe.task)
    }
}

impl Piece {
    /// The hold that keeps this task from starting.
    pub fn hold_on<'a>(&self, at: usize, holds: &'a Holds) -> Option<&'a Hold> {
        let hold = holds.get(&self.tasks()[at].agent(self.flow())?)?;
        (hold.probe_in(self) != Some(at)).then_some(hold)
    }

    /// The holds that matter to its unfinished tasks.
    pub fn holds<'a>(&self, holds: &'a Holds) -> Vec<(Agent, &'a Hold)> {
        let uses = |provider: Agent| {
            let mut involved = self.index.caught.iter().chain(&self.index.active);
            self.index.ready.get(&Some(provider)).is_some_and(|lane| !lane.is_empty())
                || involved.any(|at| self.tasks()[*at].agent(self.flow()) == Some(provider))
        };
        holds.iter().map(|(agent, hold)| (*agent, hold)).filter(|(agent, _)| uses(*agent)).collect()
    }
}
