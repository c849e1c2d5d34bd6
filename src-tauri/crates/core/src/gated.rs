//! Whether anything checks a piece's work.

use crate::Piece;

impl Piece {
    /// Tasks that are yet to be planned get the flow's gate.
    pub fn has_gate(&self) -> bool {
        let (flow, tasks) = (self.flow(), self.listed());
        let is_planned = self.record().course.planned;
        (is_planned && flow.gate.is_some()) || tasks.iter().any(|task| task.gate(flow).is_some())
    }
}
