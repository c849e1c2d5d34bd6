//! Gives each program that runs a task's code its sandbox. `core::reach` says what that hides.

mod mounts;
mod refused;
mod start;
mod trial;

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use reprise_agents::Needs;
use reprise_core::flow::Flow;
use reprise_core::secrets::{Secrets, assignments};
use reprise_core::{Environment, Failure, FailureKind, Piece, PieceId, ProjectId, Refusal, reach};
use reprise_git::{Confine, Driver, PrivateGit, Repo, delete_all};
use reprise_host::sandbox::Sandbox;
use reprise_host::{DataFolder, Launch};

pub use self::refused::refused_in;
pub use self::start::{check_start, notices};
use crate::concealing;
use crate::engine::Engine;

/// Other systems have only the agents' own sandboxes, or none.
pub const HAS_OWN: bool = cfg!(target_os = "linux");

/// Who is to run, which decides what it may keep.
#[derive(Clone, Copy)]
pub enum Guest<'a> {
    Agent(&'a Needs),
    Setup,
    /// A command, the gate, a hook or a filter.
    Other,
}

/// What the sandboxes of one piece have in common.
#[derive(Debug)]
pub struct Sandboxes {
    is_on: bool,
    allow: Vec<String>,
    environment: Environment,
    checkout: PathBuf,
    project: ProjectId,
    other_projects: Vec<PathBuf>,
    data: DataFolder,
    program: PathBuf,
    learned: Arc<Learned>,
}

/// What takes a process to find out. It is kept until a person sets the piece going again.
#[derive(Debug, Default)]
struct Learned {
    drivers: OnceLock<Vec<Driver>>,
    secrets: OnceLock<Secrets>,
    others_settings: OnceLock<Vec<PathBuf>>,
}

#[derive(Default)]
pub struct SandboxCache(Mutex<HashMap<PieceId, Arc<Learned>>>);

impl SandboxCache {
    fn of(&self, piece: PieceId) -> Arc<Learned> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(piece).or_default().clone()
    }

    pub fn forget(&self, piece: PieceId) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).remove(&piece);
    }
}

impl Engine {
    pub fn sandboxes(&self, piece: &Piece) -> Result<Arc<Sandboxes>, Refusal> {
        let record = piece.record();
        let fresh =
            self.sandboxes_for(record.project, piece.flow(), self.environment(record.id))?;
        Ok(Arc::new(Sandboxes { learned: self.sandbox_cache.of(record.id), ..fresh }))
    }

    fn sandboxes_for(
        &self,
        project: ProjectId,
        flow: &Flow,
        environment: &Environment,
    ) -> Result<Sandboxes, Refusal> {
        let others = self.world.projects().filter(|other| other.id != project);
        Ok(Sandboxes {
            is_on: flow.is_sandboxed(),
            allow: flow.allow.clone(),
            environment: environment.clone(),
            checkout: self.world.project(project)?.path.clone().into(),
            project,
            other_projects: others.map(|other| other.path.clone().into()).collect(),
            data: self.folder.clone(),
            program: self.binary.clone(),
            learned: Arc::default(),
        })
    }
}

impl Sandboxes {
    pub fn confines(&self) -> bool {
        self.is_on && HAS_OWN
    }

    /// The project's repository, whose git keeps to these sandboxes in every worktree.
    pub fn repo(self: &Arc<Self>) -> Repo {
        self.plain_repo(&self.checkout).confined_by(self.confines().then(|| self.clone() as _))
    }

    fn plain_repo(&self, root: &Path) -> Repo {
        Repo::at(root, self.environment.clone())
    }

    /// Those of the piece's environment and of its included files. From now on they are concealed.
    pub fn secrets(&self) -> &Secrets {
        self.learned.secrets.get_or_init(|| {
            let mut secrets = Secrets::new();
            secrets.learn(self.environment.0.iter().map(|(name, value)| (&**name, &**value)));
            let files = self.plain_repo(&self.checkout).included_settings();
            secrets.learn(files.iter().flat_map(|text| assignments(text)));
            concealing::learn(&secrets);
            secrets
        })
    }

    pub fn withheld(&self, environment: &Environment, guest: Guest) -> Vec<String> {
        let npm = [reach::expand("~/.npmrc", environment), Some(self.checkout.join(".npmrc"))];
        let named_for_npm = |name: &str| {
            npm.iter()
                .flatten()
                .flat_map(std::fs::read_to_string)
                .any(|text| reach::mentions(&text, name))
        };
        let is_kept = |name: &&str| match guest {
            Guest::Agent(needs) => needs.claims(name),
            Guest::Setup => reach::is_registry_variable(name) || named_for_npm(name),
            Guest::Other => false,
        };
        let withheld =
            reach::withheld(environment, &self.allow).filter(|name| self.is_on && !is_kept(name));
        withheld.map(str::to_owned).collect()
    }

    /// It also takes out of `environment` what the launch is not to have.
    pub fn for_launch(
        &self,
        place: mounts::Place,
        launch: &Launch,
        guest: Guest,
        environment: &mut Environment,
    ) -> Result<Option<Sandbox>, Failure> {
        let place = mounts::Place { launch: Some(launch), ..place };
        let sandbox = self.confines().then(|| self.plan(place, guest, environment)).transpose();
        self.withheld(environment, guest).iter().for_each(|name| environment.remove(name));
        sandbox.map_err(|error| unavailable(&error.to_string()))
    }

    /// Holds the worktree's own home and temporary folder.
    pub fn own_folder(&self, worktree: &Path) -> PathBuf {
        own_folder(&self.data, worktree)
    }

    pub fn forget(&self, worktree: &Path) {
        forget(&self.data, worktree);
    }
}

pub use self::mounts::Place;

impl Confine for Sandboxes {
    fn prefix(&self, worktree: &Path, git: Option<&PrivateGit>) -> io::Result<Vec<OsString>> {
        let own = git.map(|_| self.own_folder(worktree));
        let place = Place { folder: worktree, own: own.as_deref(), git, launch: None };
        self.plan(place, Guest::Other, &mut self.environment.clone())?.prefix(&self.program)
    }

    fn drivers(&self) -> &[Driver] {
        self.learned.drivers.get_or_init(|| self.plain_repo(&self.checkout).drivers())
    }
}

fn own_folder(data: &DataFolder, worktree: &Path) -> PathBuf {
    let piece = worktree.parent().and_then(Path::file_name).unwrap_or_default();
    data.sandboxes().join(piece).join(worktree.file_name().unwrap_or_default())
}

/// Deletes what the worktree's launches wrote outside it.
pub fn forget(data: &DataFolder, worktree: &Path) {
    let folder = own_folder(data, worktree);
    if let Err(error) = delete_all(&folder) {
        tracing::warn!(%error, folder = %folder.display(), "a task's own home stays");
    }
}

pub fn unavailable(cause: &str) -> Failure {
    let reason =
        format!("Its sandbox could not be made, so nothing ran. {cause}\n{}", trial::fix(cause));
    Failure::new(FailureKind::HostBlock, reason)
}
