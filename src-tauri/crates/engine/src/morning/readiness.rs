//! What a first run needs to know: whether the machine and the repository are ready, and who pays.

use std::path::Path;

use reprise_api::{ConcernView, GetReadiness, ProjectReadiness};
use reprise_core::{Environment, Refusal, SettingsOf};
use reprise_git::{Concern, Repo};

use super::suggestions::suggested;
use crate::handle::Handle;
use crate::health;

pub fn get_readiness(
    handle: &Handle,
    GetReadiness { project }: GetReadiness,
    environment: Environment,
) -> Result<ProjectReadiness, Refusal> {
    let (settings, path) = handle.read(|state| {
        let path = project.map(|id| state.world.project(id).map(|project| project.path.clone()));
        let settings = state.world.settings(project.map_or(SettingsOf::App, SettingsOf::Project));
        Ok((settings?, path.transpose()?))
    })?;
    let flow = settings.flow();
    let repo =
        path.map(|path| Repo::discover(Path::new(&path), environment.clone())).transpose()?;
    let suggestions =
        repo.as_ref().map(|repo| suggested(repo.root(), None, &settings, &environment));
    let suggestions = suggestions.unwrap_or_default();
    // The full preflight check may open a signing key's dialog, so it runs only at the start.
    let concerns = repo.iter().flat_map(|repo| repo.persistent_concerns(None));
    let concerns = concerns.filter(|it| it.code != Concern::NOT_INCLUDED || flow.setup.is_none());
    Ok(ProjectReadiness {
        checks: health::readiness::of_machine(&handle.folder, &flow, &environment),
        payer: reprise_workspace::account(flow.agent, &flow, &environment)
            .map(|account| account.to_string()),
        concerns: concerns.map(concern_view).collect(),
        setup: suggestions.setup,
        gate: suggestions.gate,
    })
}

fn concern_view(Concern { code, level, cause, fix }: Concern) -> ConcernView {
    ConcernView { code: code.to_owned(), level, cause, fix }
}
