//! Who pays for a launch, and whether a restart of the engine has changed that.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use reprise_agents::Payer;
use reprise_core::flow::{Agent, Billing, Flow};
use reprise_core::{Account, Environment, Piece};
use reprise_host::environment;

use crate::engine::Engine;

const ASKING_PATIENCE: Duration = Duration::from_secs(15);
/// Tasks that start together share one answer.
const ANSWER_HOLDS_FOR: Duration = Duration::from_secs(10);

/// What each CLI last said, by the fingerprint of the account that its files and variables suggest.
static ANSWERS: Mutex<BTreeMap<(Agent, String), Answer>> = Mutex::new(BTreeMap::new());
type Answer = (Instant, Option<Payer>);

fn key(agent: Agent, flow: &Flow, environment: &Environment) -> Option<(Agent, String)> {
    Some((agent, reprise_agents::account(agent, flow.billing, environment)?.fingerprint))
}

fn last_answer(agent: Agent, flow: &Flow, environment: &Environment) -> Option<Payer> {
    let key = key(agent, flow, environment)?;
    ANSWERS.lock().unwrap_or_else(PoisonError::into_inner).get(&key)?.1.clone()
}

/// It runs the CLI, so it is not for the engine's loop. [`account`] then uses the answer.
pub fn ask_who_pays(agent: Agent, flow: &Flow, environment: &Environment) -> Option<Payer> {
    let key = key(agent, flow, environment)?;
    let known = ANSWERS.lock().unwrap_or_else(PoisonError::into_inner).get(&key).cloned();
    if let Some((_, payer)) = known.filter(|(at, _)| at.elapsed() < ANSWER_HOLDS_FOR) {
        return payer;
    }
    let program = environment::find_program(reprise_agents::program(agent, flow), environment)?;
    let ask = |arguments: &[&str], environment: &Environment| {
        reprise_host::output_of(&program, arguments, environment, ASKING_PATIENCE)
    };
    let payer = reprise_agents::payer(agent, flow.billing, environment, &ask);
    ANSWERS
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .insert(key, (Instant::now(), payer.clone()));
    payer
}

/// The error says why no task of this agent may start.
pub fn check_billing(agent: Agent, flow: &Flow, environment: &Environment) -> Result<(), String> {
    let payer =
        (flow.billing == Billing::Subscription).then(|| ask_who_pays(agent, flow, environment));
    match payer.flatten().filter(|payer| payer.pays_by_use) {
        None => Ok(()),
        Some(Payer { label, .. }) => Err(format!(
            "`billing` is `subscription`, but {} says that it is paid by use ({label}). Log in with the \
             subscription, or set `billing` to `auto`.",
            agent.label()
        )),
    }
}

/// Who would pay. Without the CLI nobody does, and a login is not what is missing.
pub fn account(agent: Agent, flow: &Flow, environment: &Environment) -> Option<Account> {
    let mut account = reprise_agents::account(agent, flow.billing, environment)?;
    if let Some(payer) = last_answer(agent, flow, environment) {
        let remark = account.label.find(" (").map_or("", |at| &account.label[at..]);
        account.label = format!("{}{remark}", payer.label);
    }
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
