//! The checks on the agents that settings and tasks name.

use crate::flow::{Agent, AgentChoice, AgentKind, Layer, Resolved, Scope};
use crate::spec::{PieceSpec, TaskSpec};
use crate::{Code, ProjectId, Refusal, TaskEdit, World};

impl Agent {
    /// The refusal of a profile that has not been added, or has been removed.
    pub fn unknown(self) -> Refusal {
        let setting =
            if self.kind() == AgentKind::Acp { "command=COMMAND" } else { "config_dir=FOLDER" };
        Refusal::new(Code::BadSetting, format!("There is no agent profile `{self}`."))
            .hint(format!("Add it in Settings, or with `reprise config --app {self}.{setting}`."))
    }
}

fn check_known(app: &Layer, agents: impl IntoIterator<Item = Agent>) -> Result<(), Refusal> {
    agents.into_iter().find(|agent| !app.has_profile(*agent)).map_or(Ok(()), |it| Err(it.unknown()))
}

/// A fallback that is inherited is not checked: a piece may well choose the agent that the app falls back on.
fn check_fallback(own: &Layer, resolve: impl FnOnce() -> Resolved) -> Result<(), Refusal> {
    let Some(flow) = own.0.contains_key("fallback").then(|| resolve().flow()) else {
        return Ok(());
    };
    let first = AgentChoice { agent: flow.agent, model: flow.model };
    if !flow.fallback.contains(&first) {
        return Ok(());
    }
    Err(Refusal::new(Code::BadSetting, format!("`fallback` repeats the first choice, `{first}`."))
        .hint("Take it out of the list, or give it another model, as in `claude:sonnet`."))
}

impl World {
    pub(crate) fn check_agents(
        &self,
        agents: impl IntoIterator<Item = Agent>,
    ) -> Result<(), Refusal> {
        check_known(&self.app, agents)
    }

    pub fn check_agents_of(&self, project: ProjectId, spec: &PieceSpec) -> Result<(), Refusal> {
        self.check_agents(
            spec.tasks.iter().filter_map(|task| task.agent).chain(spec.flow.agents()),
        )?;
        let above = &self.project(project)?.overrides;
        let layers = [(Scope::Piece, &spec.flow), (Scope::Project, above), (Scope::App, &self.app)];
        check_fallback(&spec.flow, || Resolved::from_layers(&layers))
    }

    pub(crate) fn check_agents_in(&self, edit: &TaskEdit) -> Result<(), Refusal> {
        let tasks: &[TaskSpec] = match edit {
            TaskEdit::Add { task } | TaskEdit::Replace { task } => std::slice::from_ref(task),
            TaskEdit::Plan { tasks } => tasks,
            TaskEdit::Remove { .. } => &[],
        };
        self.check_agents(tasks.iter().filter_map(|task| task.agent))
    }

    /// Checks a layer that is about to replace that of its scope.
    pub(super) fn check_layer(
        &self,
        scope: Scope,
        layer: &Layer,
        resolved: &Resolved,
    ) -> Result<(), Refusal> {
        check_fallback(layer, || resolved.clone())?;
        if scope != Scope::App {
            return self.check_agents(layer.agents());
        }
        let above = self.projects().flat_map(|project| project.overrides.agents());
        let is_removed = |agent: &Agent| self.app.has_profile(*agent) && !layer.has_profile(*agent);
        if let Some(agent) = layer.agents().chain(above).find(is_removed) {
            let message =
                format!("The profile `{agent}` cannot be removed while a setting names it.");
            return Err(
                Refusal::new(Code::BadSetting, message).hint("Choose another agent there first.")
            );
        }
        check_known(layer, layer.agents())?;
        let mut profiles = resolved.flow().profiles.into_iter();
        match profiles.find(|(agent, it)| agent.kind() == AgentKind::Acp && it.command.is_none()) {
            Some((agent, _)) => Err(Refusal::new(
                Code::BadSetting,
                format!("The profile `{agent}` has no command."),
            )
            .hint(format!(
                "Set `{agent}.command` to what starts it as an ACP agent, such as `goose acp`."
            ))),
            None => Ok(()),
        }
    }
}
