//! Saying who pays, before any agent starts.

use reprise_api::{Configure, SettingsOf};
use reprise_core::Refusal;
use reprise_core::flow::{Layer, Resolved, Scope};
use reprise_core::spec::PieceSpec;
use reprise_host::environment;

use crate::context::Context;
use crate::output;

/// For a piece that is about to start in this environment, and falls back on the settings `of`.
pub fn announce_for(context: &Context, spec: &PieceSpec, of: SettingsOf) -> Result<(), Refusal> {
    let settings = context.engine.call(Configure { of, changes: Vec::new() })?.settings;
    let stored = settings.into_iter().filter_map(|setting| Some((setting.key, setting.value?)));
    let layers = [(Scope::Piece, &spec.flow), (Scope::Project, &Layer(stored.collect()))];
    let (flow, environment) = (Resolved::from_layers(&layers).flow(), environment::current());
    for agent in spec.agents(&flow) {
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
