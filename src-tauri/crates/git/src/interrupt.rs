//! How a stop reaches git.
//!
//! A stop does not cut git off. It gives each command only a short time more, so that the step at
//! hand ends whole, and only what hangs is ended.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// How long a command may go on after a stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patience {
    Short,
    /// For what keeps work or puts it back.
    Long,
    /// For the compare-and-swap.
    Endless,
}

impl Patience {
    pub fn duration(self) -> Duration {
        match self {
            Self::Short => Duration::from_secs(1),
            Self::Long => Duration::from_secs(30),
            Self::Endless => Duration::MAX,
        }
    }
}
