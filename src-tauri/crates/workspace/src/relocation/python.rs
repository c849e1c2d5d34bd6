//! Gives a launch its own Python: first the worktree's `.venv`, then an overlay of the user's environment.

use std::fs;
use std::path::{Path, PathBuf};

use reprise_core::relocation::Moves;
use reprise_core::{Environment, Failure, FailureKind};
use reprise_git::Confine;
use reprise_host::environment::python::{
    Overlays, environment_of, installs_from, is_overlay, scripts,
};
use reprise_host::environment::{find_program, prepend_path};

use super::{Relocation, not_separated};

/// These variables are removed, because each sends installs to a fixed place, whichever environment
/// is active.
const INSTALL_TARGETS: [&str; 6] = [
    "PIP_PREFIX",
    "PIP_PYTHON",
    "PIP_TARGET",
    "UV_PROJECT_ENVIRONMENT",
    "UV_SYSTEM_PYTHON",
    "VIRTUAL_ENV",
];

impl Relocation<'_> {
    pub(super) fn separate_python(
        &self,
        command: &str,
        environment: &mut Environment,
    ) -> Result<(), Failure> {
        let active = self.given.get("VIRTUAL_ENV").map(Path::new);
        let mut pythons =
            ["python3", "python"].iter().filter_map(|it| find_program(it, self.given)).peekable();
        let is_used = || command.contains("pip") || self.repo.tracks_python(self.worktree);
        if active.is_none() && (pythons.peek().is_none() || !is_used()) {
            return Ok(());
        }
        let overlay = pythons.find_map(|python| self.overlay(&python).transpose()).transpose()?;
        let counterpart = active.and_then(|active| self.moved(active, Moves::All));
        let own =
            counterpart.clone().filter(|it| it.exists()).unwrap_or(self.worktree.join(".venv"));

        let is_relative = |name: &str| {
            self.given
                .get(name)
                .is_some_and(|it| name.ends_with("_ENVIRONMENT") && Path::new(it).is_relative())
        };
        INSTALL_TARGETS.iter().filter(|it| !is_relative(it)).for_each(|it| environment.remove(it));
        // These make a pip outside any virtual environment refuse, so the user's packages stay as they are.
        environment.set("PIP_USER", "0");
        if environment.get("PIP_REQUIRE_VIRTUALENV").is_none() {
            environment.set("PIP_REQUIRE_VIRTUALENV", "1");
        }
        let mut activate = |folder: &Path, is_announced: bool| {
            prepend_path(environment, &scripts(folder));
            if is_announced {
                environment.set("VIRTUAL_ENV", folder.to_string_lossy());
            }
        };
        if let Some(overlay) = &overlay {
            // uv and Poetry install into `VIRTUAL_ENV` if it is set, and else where the project says.
            let is_conda = self.given.get("CONDA_DEFAULT_ENV").is_some_and(|name| name != "base");
            activate(overlay, is_conda || (active.is_some() && counterpart.is_none()));
        }
        if self.is_shared(&own) {
            self.in_overlay(&own)?.inspect(|overlay| activate(overlay, true));
        } else {
            // It goes on PATH even if it is missing, since `setup` may be about to make it.
            activate(&own, own.join("pyvenv.cfg").is_file());
        }
        Ok(())
    }

    /// Refuses a `.venv` that `setup` copied or linked from the user's. A gate may name it by a
    /// relative path, and would then test the checkout.
    pub fn check_own_environment(&self) -> Result<(), Failure> {
        let leads_back = |name: &&str| self.installs_from_checkout(&self.worktree.join(name));
        let Some(name) = [".venv", "venv"].into_iter().find(leads_back) else { return Ok(()) };
        let reason = format!(
            "The gate would test your checkout, since the worktree's {name} has the project installed \
             from there. Have `setup` make a new one, with `python3 -m venv {name}`."
        );
        Err(Failure::new(FailureKind::SetupFailed, reason))
    }

    /// Maps a path in a Python environment to the same path in that environment's overlay.
    pub(super) fn in_overlay(&self, path: &Path) -> Result<Option<PathBuf>, Failure> {
        let Some(environment) = environment_of(path) else { return Ok(None) };
        let rest = path.strip_prefix(environment).unwrap_or(path);
        let overlay = self.overlay(&scripts(environment).join("python"))?;
        let found = overlay.map(|it| it.components().chain(rest.components()).collect::<PathBuf>());
        // A conda environment also holds programs that are not Python's, which the overlay lacks.
        Ok(found.filter(|found| found.exists()))
    }

    pub(super) fn installs_from_checkout(&self, environment: &Path) -> bool {
        let checkout = self.repo.root();
        !is_overlay(environment)
            && !self.worktree.starts_with(checkout)
            && installs_from(environment, checkout)
    }

    /// Whether an environment in the worktree is a link to one of the user's, or a plain copy.
    fn is_shared(&self, environment: &Path) -> bool {
        let is_linked = environment.is_symlink() && !is_overlay(environment);
        (is_linked && fs::exists(environment).unwrap_or(false))
            || self.installs_from_checkout(environment)
    }

    fn overlay(&self, python: &Path) -> Result<Option<PathBuf>, Failure> {
        let Self { repo, worktree, folder, given, .. } = self;
        let folder = &folder.join(super::OVERLAYS);
        fs::create_dir_all(folder).map_err(not_separated)?;
        let prefix = self.sandboxes.confines().then(|| self.sandboxes.prefix(worktree, None));
        let prefix = &prefix.transpose().map_err(not_separated)?.unwrap_or_default();
        let overlays =
            Overlays { checkout: repo.root(), worktree, folder, variables: given, prefix };
        overlays.over(python).map_err(not_separated)
    }
}
