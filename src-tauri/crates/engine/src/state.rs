//! What the engine knows. Only the loop changes it, and queries get it read-only.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use reprise_api::EngineView;
use reprise_core::flow::{Flow, Runner};
use reprise_core::{Environment, JobRef, Piece, PieceId, ProjectId, Refusal, World};
use reprise_git::Repo;
use reprise_host::{DataFolder, Launch};
use reprise_workspace::{LaunchRef, Order, SandboxSettings, Sandboxes, Workspace};

use crate::live_output::LiveOutput;

pub struct State {
    /// Outside a turn of the loop, this is exactly what is stored.
    pub world: World,
    pub folder: DataFolder,
    pub about: EngineView,
    pub workspace: Arc<Workspace>,
    /// The environment of the client that started this engine. It serves pieces that have no other.
    pub own_environment: Environment,
    /// Each piece's environment, as a client gave it to this engine.
    pub environments: HashMap<PieceId, Environment>,
    /// Each piece's environment as an earlier engine stored it, with the secrets that could be
    /// recovered.
    pub restored_environments: HashMap<PieceId, Environment>,
    /// The jobs that have been started, and whose final report is not stored yet.
    pub running: HashSet<JobRef>,
    pub output: LiveOutput,
}

impl State {
    pub fn environment(&self, piece: PieceId) -> &Environment {
        self.environments
            .get(&piece)
            .or(self.restored_environments.get(&piece))
            .unwrap_or(&self.own_environment)
    }

    /// Returns `None` for a job that only runs git, and for one that is over.
    pub fn launch_ref(&self, job: &JobRef) -> Option<LaunchRef> {
        let token = self.world.piece(job.piece).ok()?.record().token.clone();
        self.world.job(job)?.work.may_launch().then_some(LaunchRef { token, job: job.id })
    }

    pub fn sandbox_of(&self, piece: &Piece) -> Result<SandboxSettings, Refusal> {
        let environment = self.environment(piece.record().id).clone();
        self.sandbox_settings(piece.record().project, piece.flow(), environment)
    }

    pub fn sandbox_settings(
        &self,
        project: ProjectId,
        flow: &Flow,
        environment: Environment,
    ) -> Result<SandboxSettings, Refusal> {
        let others = self.world.projects().filter(|other| other.id != project);
        Ok(SandboxSettings {
            is_on: flow.is_sandboxed(),
            allow: flow.allow.clone(),
            config_folders: self
                .world
                .app_flow()
                .profiles
                .values()
                .filter_map(|it| it.folder(&environment))
                .collect(),
            environment,
            project,
            checkout: self.world.project(project)?.path.clone().into(),
            other_projects: others.map(|other| other.path.clone().into()).collect(),
        })
    }

    /// Passes on the piece's settings, in which a person may have put right what its jobs wait for.
    pub fn configure_cluster(&self, piece: PieceId) {
        if let Some(settings) = self.world.piece(piece).ok().and_then(|it| it.flow().cluster()) {
            self.workspace.send(Order::ConfigureCluster(piece, settings));
        }
    }

    pub fn release_pods_at_rest(&self, id: PieceId) {
        if let Ok(piece) = self.world.piece(id)
            && piece.flow().runner == Runner::Kubernetes
            && piece.record().rested_at.is_some()
        {
            let (token, environment) = (piece.record().token.clone(), self.environment(id).clone());
            self.workspace.send(Order::ReleasePods { piece: id, token, environment });
        }
    }

    // These three use the workspace's files directly, so they need it to be on the engine's own disk.

    pub fn launch(&self, job: &JobRef) -> Option<Launch> {
        Some(self.launch_ref(job)?.locate(&self.folder))
    }

    pub fn sandboxes(&self, piece: &Piece) -> Result<Arc<Sandboxes>, Refusal> {
        Ok(self.workspace.sandboxes(Some(piece.record().id), self.sandbox_of(piece)?))
    }

    pub fn repo(&self, piece: &Piece) -> Result<Repo, Refusal> {
        Ok(self.sandboxes(piece)?.repo())
    }
}
