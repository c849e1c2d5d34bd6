//! Gives each program that runs a task's code its sandbox. `core::reach` says what that hides.

mod mounts;
mod refused;
mod self_test;
mod start_checks;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use reprise_agents::SandboxNeeds;
use reprise_core::secrets::{Secrets, assignments};
use reprise_core::{Environment, Failure, FailureKind, reach};
use reprise_git::{Confine, Driver, PrivateGit, Repo, delete_all};
use reprise_host::DataFolder;
use reprise_host::sandbox::Sandbox;

pub use self::mounts::Location;
pub use self::refused::refused_in;
use crate::concealing;
use crate::order::SandboxSettings;

/// Reprise has a sandbox of its own only on Linux. Other systems have the agents' own, or none.
const HAS_OWN: bool = cfg!(target_os = "linux");

/// What is to run in a sandbox, which decides the credentials that it keeps.
#[derive(Clone, Copy)]
pub enum Workload<'a> {
    Agent(&'a SandboxNeeds),
    Setup,
    /// A command, the gate, a hook or a filter.
    Other,
}

/// Builds the sandboxes of one piece.
#[derive(Debug)]
pub struct Sandboxes {
    settings: SandboxSettings,
    data: DataFolder,
    program: PathBuf,
    cache: Arc<SandboxCache>,
}

/// The facts that take a git process to find out. They are kept until a person sets the piece going
/// again.
#[derive(Debug, Default)]
pub struct SandboxCache {
    drivers: OnceLock<Vec<Driver>>,
    secrets: OnceLock<Secrets>,
    other_env_files: OnceLock<Vec<PathBuf>>,
}

impl Sandboxes {
    pub(crate) fn new(
        settings: SandboxSettings,
        data: DataFolder,
        program: PathBuf,
        cache: Arc<SandboxCache>,
    ) -> Self {
        Self { settings, data, program, cache }
    }

    pub(crate) fn confines(&self) -> bool {
        self.settings.is_on && HAS_OWN
    }

    /// Returns the project's repository. Its git commands keep to these sandboxes in every worktree.
    pub fn repo(self: &Arc<Self>) -> Repo {
        self.plain_repo(&self.settings.checkout)
            .confined_by(self.confines().then(|| self.clone() as _))
    }

    fn plain_repo(&self, root: &Path) -> Repo {
        Repo::at(root, self.settings.environment.clone())
    }

    /// Returns the secrets in the piece's environment and in its included files. From the first call
    /// on, this process conceals them.
    pub fn secrets(&self) -> &Secrets {
        self.cache.secrets.get_or_init(|| {
            let mut secrets = Secrets::new();
            secrets
                .learn(self.settings.environment.0.iter().map(|(name, value)| (&**name, &**value)));
            let files = self.plain_repo(&self.settings.checkout).included_settings();
            secrets.learn(files.iter().flat_map(|text| assignments(text)));
            concealing::learn(&secrets);
            secrets
        })
    }

    /// Returns the names of the variables that this workload must not see.
    fn withheld(&self, environment: &Environment, workload: Workload) -> Vec<String> {
        let npm =
            [reach::expand("~/.npmrc", environment), Some(self.settings.checkout.join(".npmrc"))];
        let named_for_npm = |name: &str| {
            npm.iter()
                .flatten()
                .flat_map(std::fs::read_to_string)
                .any(|text| reach::mentions(&text, name))
        };
        let is_kept = |name: &&str| match workload {
            Workload::Agent(needs) => needs.claims(name),
            Workload::Setup => reach::is_registry_variable(name) || named_for_npm(name),
            Workload::Other => false,
        };
        let withheld = reach::withheld(environment, &self.settings.allow)
            .filter(|name| self.settings.is_on && !is_kept(name));
        withheld.map(str::to_owned).collect()
    }

    /// Plans a launch's sandbox, and removes the withheld variables from `environment`.
    pub(crate) fn for_launch(
        &self,
        location: Location,
        workload: Workload,
        environment: &mut Environment,
    ) -> Result<Option<Sandbox>, Failure> {
        let sandbox =
            self.confines().then(|| self.plan(location, workload, environment)).transpose();
        self.withheld(environment, workload).iter().for_each(|name| environment.remove(name));
        sandbox.map_err(|error| unavailable(&error.to_string()))
    }

    pub(crate) fn program(&self) -> &Path {
        &self.program
    }

    pub(crate) fn data(&self) -> &DataFolder {
        &self.data
    }

    pub(crate) fn environment(&self) -> &Environment {
        &self.settings.environment
    }

    /// Returns the folder that holds the worktree's private home and temporary folder.
    pub(crate) fn own_folder(&self, worktree: &Path) -> PathBuf {
        own_folder(&self.data, worktree)
    }

    /// The worktree's Pod goes with it.
    pub(crate) fn delete_own_folder(&self, worktree: &Path) {
        crate::pod::release(&self.own_folder(worktree), &self.settings.environment);
        delete_own_folder(&self.data, worktree);
    }
}

impl Confine for Sandboxes {
    fn prefix(&self, worktree: &Path, git: Option<&PrivateGit>) -> io::Result<Vec<OsString>> {
        let own = git.map(|_| self.own_folder(worktree));
        let location = Location { folder: worktree, own: own.as_deref(), git, launch: None };
        self.plan(location, Workload::Other, &mut self.settings.environment.clone())?
            .prefix(&self.program)
    }

    fn drivers(&self) -> &[Driver] {
        self.cache.drivers.get_or_init(|| self.plain_repo(&self.settings.checkout).drivers())
    }
}

fn own_folder(data: &DataFolder, worktree: &Path) -> PathBuf {
    let piece = worktree.parent().and_then(Path::file_name).unwrap_or_default();
    data.sandboxes().join(piece).join(worktree.file_name().unwrap_or_default())
}

/// Deletes what the worktree's launches wrote to their private home and temporary folder.
pub fn delete_own_folder(data: &DataFolder, worktree: &Path) {
    let folder = own_folder(data, worktree);
    if let Err(error) = delete_all(&folder) {
        tracing::warn!(%error, folder = %folder.display(), "a task's own home stays");
    }
}

/// The failure of a launch whose sandbox could not be made.
pub fn unavailable(cause: &str) -> Failure {
    let reason = format!(
        "Its sandbox could not be made, so nothing ran. {cause}\n{}",
        self_test::fix(cause)
    );
    Failure::new(FailureKind::HostBlock, reason)
}
