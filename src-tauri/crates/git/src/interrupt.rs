//! Stops running git commands.
//!
//! A stop does not kill git at once. Each command gets a short grace period, so that the current
//! step can finish, and only a command that hangs is killed.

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
pub enum StopGrace {
    Short,
    /// For commands that save work or restore it.
    Long,
    /// For the compare-and-swap that lands work.
    Unlimited,
}

impl StopGrace {
    pub fn duration(self) -> Duration {
        match self {
            Self::Short => Duration::from_secs(1),
            Self::Long => Duration::from_secs(30),
            Self::Unlimited => Duration::MAX,
        }
    }
}
