//! Runs the check that precedes a start on each repository that has work under way or planned.

use std::path::Path;

use reprise_api::HostCheck;
use reprise_core::{Environment, Piece, PieceState, Project, World};
use reprise_git::Repo;

use super::readiness::check;

pub fn in_use(world: &World, environment: &Environment) -> Vec<HostCheck> {
    let of_project = |project: &Project| {
        let is_open = |piece: &&Piece| piece.record().state != PieceState::Done;
        let piece = world.pieces_of(project.id).filter(is_open).last()?;
        let base = piece
            .record()
            .start
            .as_ref()
            .map(|start| &start.base_commit)
            .or(piece.definition().base.as_ref());
        // A missing repository is skipped, because another check reports it.
        let root = Path::new(&project.path);
        let repo = Some(Repo::at(root, environment.clone())).filter(Repo::is_present)?;
        let concerns = repo.persistent_concerns(base.map(String::as_str));
        let texts = concerns.iter().map(|concern| format!("{} {}", concern.cause, concern.fix));
        let name = root.file_name().unwrap_or(root.as_os_str()).display();
        let detail = Vec::from_iter(texts).join(" ");
        Some(check(&format!("Repository {name}"), concerns.first()?.level, detail))
    };
    world.projects().filter_map(of_project).collect()
}
