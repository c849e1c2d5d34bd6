//! The settings that a new piece would run with, and the commands that it adopts.

use reprise_api::{Configure, ProjectView, SettingsOf};
use reprise_core::Refusal;
use reprise_core::flow::{Layer, Resolved, Scope, Value};
use reprise_core::spec::PieceSpec;
use reprise_host::environment;

use crate::context::Context;

/// Resolves the piece's own settings on top of those of the scope `of`.
pub fn settings_for(
    context: &Context,
    spec: &PieceSpec,
    of: SettingsOf,
) -> Result<Resolved, Refusal> {
    let settings = context.engine.call(Configure { of, changes: Vec::new() })?.settings;
    let stored = settings.into_iter().filter_map(|setting| Some((setting.key, setting.value?)));
    let layers = [(Scope::Piece, &spec.flow), (Scope::Project, &Layer(stored.collect()))];
    Ok(Resolved::from_layers(&layers))
}

/// Gives the piece the suggested `setup` and `gate` where none is set. Returns lines that show both
/// commands.
pub fn adopt(
    context: &Context,
    project: &ProjectView,
    spec: &mut PieceSpec,
) -> Result<Vec<String>, Refusal> {
    let settings = settings_for(context, spec, SettingsOf::Project(project.id))?;
    let (root, base) = (project.path.as_ref(), spec.base.as_deref());
    let found = reprise_engine::suggested(root, base, &settings, &environment::current());
    let (flow, mut lines) = (settings.flow(), Vec::new());
    for (key, label, set, suggestion) in
        [("setup", "Setup", flow.setup, found.setup), ("gate", "Gate", flow.gate, found.gate)]
    {
        lines.extend(set.map(|command| format!("{label}: {command}")));
        if let Some(it) = suggestion {
            lines.push(format!("{label}, suggested from {}: {}", it.source, it.command));
            spec.flow.set(Scope::Piece, key, &Value::Text(it.command))?;
        }
    }
    Ok(lines)
}
