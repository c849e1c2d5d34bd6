//! Dependencies for formats that give an order only.

use super::plan::Plan;
use crate::fault::Fault;

impl Plan<'_> {
    /// Each task waits for the one before it.
    pub(super) fn chain(&mut self) -> Result<(), Fault> {
        self.in_steps((0..self.len()).map(|index| vec![index]))
    }

    /// The tasks of a step run side by side, and wait for the whole step before.
    pub(super) fn in_steps(
        &mut self,
        steps: impl IntoIterator<Item = Vec<usize>>,
    ) -> Result<(), Fault> {
        let mut before = Vec::new();
        // A step that is done holds nothing up, so the order must also reach over it.
        let mut unfinished: Vec<usize> = Vec::new();
        for step in steps {
            let is_hidden = before.iter().all(|&index| self.task(index).done);
            for &index in &step {
                if is_hidden && !self.task(index).done && !unfinished.is_empty() {
                    let cause = "These also wait for unfinished work that comes before a done task";
                    self.assumed.add(cause, self.task(index).id.clone());
                    self.link(index, &unfinished)?;
                }
                self.link(index, &before)?;
            }
            let open: Vec<_> = step.iter().copied().filter(|&at| !self.task(at).done).collect();
            if !open.is_empty() {
                unfinished = open;
            }
            before = step;
        }
        Ok(())
    }
}
