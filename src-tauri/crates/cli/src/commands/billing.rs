//! Saying who pays, before any agent starts.

use reprise_api::SettingsOf;
use reprise_core::Refusal;
use reprise_core::spec::PieceSpec;
use reprise_host::environment;

use super::suggestions::settings_for;
use crate::context::Context;
use crate::output;

/// Says who will pay for a piece that is about to start in this environment. The piece inherits the
/// settings of the scope `of`.
pub fn announce_for(context: &Context, spec: &PieceSpec, of: SettingsOf) -> Result<(), Refusal> {
    let (flow, environment) = (settings_for(context, spec, of)?.flow(), environment::current());
    for agent in spec.agents(&flow) {
        reprise_engine::ask_who_pays(agent, &flow, &environment);
        let account = reprise_engine::account(agent, &flow, &environment);
        announce(context, account.map(|account| account.to_string()).as_deref());
    }
    Ok(())
}

pub fn announce(context: &Context, payer: Option<&str>) {
    if let Some(payer) = payer {
        output::notice(&format!("Billing: {payer}."), context.json);
    }
}
