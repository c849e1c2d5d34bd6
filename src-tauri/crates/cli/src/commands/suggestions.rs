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
    let read = |of| context.engine.call(Configure { of, changes: Vec::new() });
    // Only the app's settings say where each CLI is.
    let (app, own) = (read(SettingsOf::App)?, read(of)?);
    let of_profiles = app.profiles.iter().flat_map(|it| {
        it.settings.fields().map(|(field, value)| (format!("{}.{field}", it.agent), value))
    });
    let paths = app.settings.into_iter().filter(|setting| setting.key.ends_with("_path"));
    let stored = paths
        .chain(own.settings)
        .filter_map(|setting| Some((setting.key, setting.value?)))
        .chain(of_profiles);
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
