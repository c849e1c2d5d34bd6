//! Keeps starts of one agent CLI apart: each reads and rewrites the same settings and login.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use reprise_core::flow::Agent;

const GAP: Duration = Duration::from_millis(250);

/// When each agent may next start.
#[derive(Clone, Default)]
pub struct Stagger(Arc<Mutex<BTreeMap<Agent, Instant>>>);

impl Stagger {
    /// Blocks until it is the caller's turn, or until the start has been called off.
    pub fn wait(&self, agent: Agent, is_called_off: impl Fn() -> bool) {
        let turn = self.book(agent, Instant::now());
        while let Some(left) = turn.checked_duration_since(Instant::now())
            && !is_called_off()
        {
            std::thread::sleep(left.min(GAP));
        }
    }

    fn book(&self, agent: Agent, now: Instant) -> Instant {
        if agent == Agent::Scripted {
            return now;
        }
        let mut next = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let turn = next.get(&agent).map_or(now, |next| now.max(*next));
        next.insert(agent, turn + GAP);
        turn
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_starts_of_one_real_cli_that_coincide_wait_for_each_other() {
        use Agent::{Claude, Codex, Scripted};
        let (stagger, now) = (Stagger::default(), Instant::now());
        let waits = [Claude, Claude, Codex, Scripted, Scripted, Claude]
            .map(|agent| (stagger.book(agent, now) - now).as_millis());
        assert_eq!(waits, [0, 250, 0, 0, 0, 500]);
        assert_eq!(stagger.book(Claude, now + GAP * 10), now + GAP * 10);
    }
}
