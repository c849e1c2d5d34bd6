//! Derives dependencies for formats that only give an order.

use super::plan::Plan;
use crate::error::FileError;

impl Plan<'_> {
    /// Makes each task wait for the one before it.
    pub(super) fn chain(&mut self) -> Result<(), FileError> {
        self.order_in_steps((0..self.len()).map(|index| vec![index]))
    }

    /// Makes the tasks of each step run side by side, after the whole step before.
    pub(super) fn order_in_steps(
        &mut self,
        steps: impl IntoIterator<Item = Vec<usize>>,
    ) -> Result<(), FileError> {
        let mut before = Vec::new();
        // A step that is done blocks nothing, so the next must also wait for the last unfinished
        // one.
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
