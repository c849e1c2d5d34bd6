//! Who pays for a launch, and whether a restart of the engine has changed that.

use reprise_core::flow::{Agent, Flow};
use reprise_core::{Account, Environment, Piece};
use reprise_host::environment;

use crate::engine::Engine;

/// Who would pay. Without the CLI nobody does, and a login is not what is missing.
pub fn account(agent: Agent, flow: &Flow, environment: &Environment) -> Option<Account> {
    let mut account = reprise_agents::account(agent, flow.billing, environment)?;
    if environment::find_program(reprise_agents::program(agent, flow), environment).is_none() {
        account.label = format!("None, since {} was not found", agent.label());
    }
    Some(account)
}

/// Who paid under the environment that an earlier engine took with it.
pub struct EarlierAccount(Option<(Agent, Account)>);

impl EarlierAccount {
    pub fn of(engine: &Engine, piece: &Piece, agent: Option<Agent>) -> Self {
        let record = piece.record();
        let agent = agent.filter(|_| !engine.environments.contains_key(&record.id));
        Self(agent.and_then(|agent| Some((agent, record.accounts.get(&agent)?.clone()))))
    }

    pub fn change(&self, flow: &Flow, environment: &Environment) -> Option<String> {
        let (agent, earlier) = self.0.as_ref()?;
        let now = account(*agent, flow, environment)?;
        (now.fingerprint != earlier.fingerprint).then(|| {
            format!(
                "The engine was restarted in an environment where another account would pay. Before: {}. Now: {}.",
                earlier.label, now.label
            )
        })
    }
}
