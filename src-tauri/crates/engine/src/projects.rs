//! Adds a repository as a project, and recognises a project whose repository has moved.

use std::path::Path;

use reprise_api::ProjectView;
use reprise_core::{Code, Environment, Input, Observation, Refusal};
use reprise_git::Repo;

use crate::handle::Handle;
use crate::places::Places;

pub fn open(
    handle: &Handle,
    folder: &Path,
    environment: Environment,
) -> Result<ProjectView, Refusal> {
    let repo = Repo::discover(folder, environment.clone())?;
    let path = repo.root().to_str().map(str::to_owned).ok_or_else(|| {
        Refusal::new(
            Code::NotARepository,
            format!("The path {} is not valid Unicode.", repo.root().display()),
        )
        .hint("Rename that folder.")
    })?;
    follow_move(handle, &repo, &path)?;
    handle.apply(Input::AddProject { path: path.clone() })?;
    let (view, may_lack_secrets) = handle.read(|state| {
        let project = state.world.projects().find(|project| project.path == path);
        let view = crate::views::project_view(state, project.expect("the project was just added"));
        let was_restored = |id| {
            state.restored_environments.contains_key(id) && !state.environments.contains_key(id)
        };
        let may_lack_secrets = view.pieces.iter().any(|piece| was_restored(&piece.id));
        Ok((view, may_lack_secrets))
    })?;
    if may_lack_secrets {
        handle.send(crate::message::Message::ClientInProject { project: view.id, environment });
        // This returns once the loop has dealt with that, so that the client's next request sees the effect.
        handle.apply(Input::Tick)?;
    }
    Ok(view)
}

/// Moves a project to `path` if its old folder is gone and this repository has the refs that mark
/// its pieces' branches.
fn follow_move(handle: &Handle, repo: &Repo, path: &str) -> Result<(), Refusal> {
    let started = handle.read(|state| {
        let world = &state.world;
        let is_new = world.projects().all(|project| project.path != path);
        let pieces = world.pieces().filter(|piece| is_new && piece.record().start.is_some());
        let pieces = pieces.map(|piece| {
            let (record, places) = (piece.record(), Places::of(piece, &state.folder));
            Ok((world.project(record.project)?.path.clone(), record.clone(), places))
        });
        pieces.collect::<Result<Vec<_>, Refusal>>()
    })?;
    let moved = started.iter().find(|(old_path, record, _)| {
        let base = record.start.as_ref().map(|start| start.base_commit.clone());
        !Path::new(old_path).join(".git").exists() && repo.opened_at(&record.branch) == Ok(base)
    });
    let Some(project) = moved.map(|(_, record, _)| record.project) else { return Ok(()) };
    let mut inputs = vec![Input::MoveProject { project, path: path.to_owned() }];
    for (old_path, record, places) in started.iter().filter(|(_, r, _)| r.project == project) {
        for worktree in std::fs::read_dir(places.worktrees()).into_iter().flatten().flatten() {
            if let Err(failure) = repo.repair(&worktree.path()) {
                tracing::warn!(%failure, "a worktree is left for Recover to repair");
            }
        }
        let text = format!("Its repository was moved from {old_path} to {path}.");
        let observation = Observation::AutoFixed { task: None, text };
        inputs.push(Input::Observe { piece: record.id, observation });
    }
    handle.apply_all(inputs, None).map(drop)
}
