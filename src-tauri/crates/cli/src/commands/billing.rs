//! Saying who pays, before any agent starts.

use std::collections::BTreeSet;

use reprise_api::{Configure, SettingsOf};
use reprise_core::Refusal;
use reprise_core::flow::{Layer, Resolved, Scope};
use reprise_core::spec::PieceSpec;
use reprise_host::environment;

use crate::context::Context;
use crate::output;

/// For a piece that is about to start in this environment, and falls back on the settings `of`.
pub fn announce_for(context: &Context, spec: &PieceSpec, of: SettingsOf) -> Result<(), Refusal> {
    let briefs = || spec.tasks.iter().filter(|task| task.command.is_none() && !task.done);
    if briefs().next().is_none() {
        return Ok(());
    }
    let settings = context.engine.call(Configure { of, changes: Vec::new() })?.settings;
    let stored = settings.into_iter().filter_map(|setting| Some((setting.key, setting.value?)));
    let layers = [(Scope::Piece, &spec.flow), (Scope::Project, &Layer(stored.collect()))];
    let (flow, environment) = (Resolved::from_layers(&layers).flow(), environment::current());
    let agents: BTreeSet<_> = briefs().map(|task| task.agent.unwrap_or(flow.agent)).collect();
    for agent in agents {
        let account = reprise_engine::account(agent, &flow, &environment);
        announce(context, account.as_ref().map(|account| account.label.as_str()));
    }
    Ok(())
}

pub fn announce(context: &Context, payer: Option<&str>) {
    if let Some(payer) = payer {
        output::notice(&format!("Billing: {payer}."), context.json);
    }
}
