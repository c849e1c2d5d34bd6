//! Spaces out the starts of one agent CLI, because each reads and rewrites the same settings and login.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use reprise_core::flow::Agent;

use crate::workspace::lock;

const GAP: Duration = Duration::from_millis(250);

/// When each agent may next start.
#[derive(Default)]
pub struct StartLimiter(Mutex<BTreeMap<Agent, Instant>>);

impl StartLimiter {
    /// Blocks until it is the caller's turn, or until the start has been called off.
    pub fn wait(&self, agent: Agent, is_called_off: impl Fn() -> bool) {
        let turn = self.reserve(agent, Instant::now());
        while let Some(left) = turn.checked_duration_since(Instant::now())
            && !is_called_off()
        {
            std::thread::sleep(left.min(GAP));
        }
    }

    fn reserve(&self, agent: Agent, now: Instant) -> Instant {
        if !reprise_agents::uses_model(agent) {
            return now;
        }
        let mut next = lock(&self.0);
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
        let [claude, codex, scripted] = [Agent::CLAUDE, Agent::CODEX, Agent::SCRIPTED];
        let (limiter, now) = (StartLimiter::default(), Instant::now());
        let waits = [claude, claude, codex, scripted, scripted, claude]
            .map(|agent| (limiter.reserve(agent, now) - now).as_millis());
        assert_eq!(waits, [0, 250, 0, 0, 0, 500]);
        assert_eq!(limiter.reserve(claude, now + GAP * 10), now + GAP * 10);
    }
}
