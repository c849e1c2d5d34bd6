//! Who pays for a launch, and whether a restart of the engine has changed that.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use reprise_agents::Payer;
use reprise_core::flow::{Agent, Billing, Flow};
use reprise_core::{Account, Environment};
use reprise_host::environment;

use crate::workspace::lock;

const ASKING_PATIENCE: Duration = Duration::from_secs(15);
/// How long a CLI's answer is reused, so that tasks which start together ask only once.
const ANSWER_HOLDS_FOR: Duration = Duration::from_secs(10);

/// What each CLI last said, by the fingerprint of the account that its files and variables suggest.
static ANSWERS: Mutex<BTreeMap<(Agent, String), Answer>> = Mutex::new(BTreeMap::new());
type Answer = (Instant, Option<Payer>);

fn key(agent: Agent, flow: &Flow, environment: &Environment) -> Option<(Agent, String)> {
    Some((agent, reprise_agents::account(agent, flow, environment)?.fingerprint))
}

fn last_answer(agent: Agent, flow: &Flow, environment: &Environment) -> Option<Payer> {
    let key = key(agent, flow, environment)?;
    lock(&ANSWERS).get(&key)?.1.clone()
}

/// Asks the agent's CLI who pays, and keeps the answer for [`account`]. It starts a process, so it
/// must not be called on the engine's loop.
pub fn ask_who_pays(agent: Agent, flow: &Flow, environment: &Environment) -> Option<Payer> {
    let key = key(agent, flow, environment).filter(|_| flow.cluster().is_none())?;
    let known = lock(&ANSWERS).get(&key).cloned();
    if let Some((_, payer)) = known.filter(|(at, _)| at.elapsed() < ANSWER_HOLDS_FOR) {
        return payer;
    }
    let program = environment::find_program(&reprise_agents::program(agent, flow), environment)?;
    let ask = |arguments: &[&str], environment: &Environment| {
        reprise_host::output_of(&program, arguments, environment, ASKING_PATIENCE)
    };
    let payer = reprise_agents::payer(agent, flow, environment, &ask);
    lock(&ANSWERS).insert(key, (Instant::now(), payer.clone()));
    payer
}

/// Checks that a piece which asks for a subscription would not be charged by use. The error says
/// why no task of this agent may start.
pub fn check_billing(agent: Agent, flow: &Flow, environment: &Environment) -> Result<(), String> {
    let payer = (flow.billing_of(agent) == Billing::Subscription)
        .then(|| ask_who_pays(agent, flow, environment));
    match payer.flatten().filter(|payer| payer.pays_by_use) {
        None => Ok(()),
        Some(Payer { label, .. }) => Err(format!(
            "`billing` is `subscription`, but {} says that it is paid by use ({label}). Log in with the \
             subscription, or set `billing` to `auto`.",
            agent.label()
        )),
    }
}

/// Returns the account that would pay. If the CLI is not installed, the label says so, since it
/// would mislead to say that a login is missing.
pub fn account(agent: Agent, flow: &Flow, environment: &Environment) -> Option<Account> {
    if let Some(cluster) = flow.cluster() {
        return reprise_agents::uses_model(agent).then(|| cluster.account());
    }
    let mut account = reprise_agents::account(agent, flow, environment)?;
    if let Some(payer) = last_answer(agent, flow, environment) {
        account.label = payer.label;
    }
    if environment::find_program(&reprise_agents::program(agent, flow), environment).is_none() {
        account.label = format!("None, since {} was not found", agent.label());
        account.withheld = None;
    }
    Some(account)
}

/// Returns the reason to refuse a launch, if another account than `earlier` would pay for it.
pub fn change_since(
    earlier: &Account,
    agent: Agent,
    flow: &Flow,
    environment: &Environment,
) -> Option<String> {
    earlier.objection_to(&account(agent, flow, environment)?)
}
