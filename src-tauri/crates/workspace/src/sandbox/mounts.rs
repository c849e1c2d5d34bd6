//! Plans the mounts of one sandbox: which paths it hides, shows or lets a program write to.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use reprise_agents::SandboxNeeds;
use reprise_core::{Environment, reach};
use reprise_git::{GitFolders, PrivateGit};
use reprise_host::sandbox::{Access, Layer, Login, Mount, Sandbox};
use reprise_host::{Launch, short_name};

use super::self_test::Tools;
use super::{Sandboxes, Workload};

/// These folders and `RUNTIME` are replaced, because they hold other programs' sockets and files.
const TEMPORARY: [&str; 2] = ["/tmp", "/var/tmp"];
const RUNTIME: &str = "/run";
/// These stay visible within `RUNTIME`, because NixOS keeps its programs and drivers there.
const SYSTEM_LINKS: [&str; 2] = ["/run/current-system", "/run/opengl-driver"];
/// This variable names a folder that every sandbox can write to. Tests use it to keep in step with
/// their tasks.
const TEST_FOLDER: &str = "REPRISE_TEST_FOLDER";

/// The folders that belong to the program in a sandbox.
#[derive(Clone, Copy)]
pub struct Location<'a> {
    /// The program runs here. It is a worktree, or else the user's checkout, which is read-only.
    pub folder: &'a Path,
    /// Holds the program's private home and temporary folder. Without it, the home is read-only.
    pub own: Option<&'a Path>,
    pub git: Option<&'a PrivateGit>,
    pub launch: Option<&'a Launch>,
}

#[derive(Default)]
struct Mounts(Vec<Mount>);

impl Sandboxes {
    pub(super) fn plan(
        &self,
        location: Location,
        workload: Workload,
        environment: &mut Environment,
    ) -> io::Result<Sandbox> {
        self.plan_with(self.tools().map_err(io::Error::other)?, location, workload, environment)
    }

    pub(super) fn plan_with(
        &self,
        tools: Tools,
        location: Location,
        workload: Workload,
        environment: &mut Environment,
    ) -> io::Result<Sandbox> {
        let mut mounts = Mounts::default();
        let (allowed, hidden) = (self.allowed(environment), self.hidden(workload, environment));
        let needs = if let Workload::Agent(needs) = workload { Some(needs) } else { None };
        needs
            .iter()
            .flat_map(|needs| &needs.conversations)
            .try_for_each(|it| fs::create_dir_all(&it.kept_in))?;

        mounts.temporary(location.own)?;
        let is_taken = |home: &Path| {
            hidden.iter().any(|it| it == home) || allowed.iter().any(|it| home.starts_with(it))
        };
        mounts.homes(environment, location, is_taken);
        mounts
            .caches(&self.data.caches().join(self.settings.project.0.to_string()), environment)?;
        self.project_mounts(&mut mounts, location)?;
        allowed.iter().for_each(|path| mounts.add(path, Access::Write));
        let settings = [
            reach::OTHER_SETTINGS,
            if matches!(workload, Workload::Setup) { "" } else { reach::REGISTRY_SETTINGS },
        ];
        let settings = settings
            .iter()
            .flat_map(|list| reach::paths(list, environment))
            .flat_map(fs::canonicalize);
        let covers = hidden
            .into_iter()
            .map(|it| (it, Access::Hidden))
            .chain(settings.map(|it| (it, Access::Redacted)));
        covers
            .filter(|(path, _)| !allowed.contains(path))
            .for_each(|(path, access)| mounts.add(path, access));
        self.data_mounts(&mut mounts, location);
        mounts.programs(environment);

        let login = needs
            .map(|needs| self.agent_mounts(&mut mounts, needs, environment))
            .transpose()?
            .flatten();
        if location.folder.join("pnpm-lock.yaml").exists() {
            // Left to choose, pnpm would put its store in the worktree, the only place it can link from.
            let store = reach::expand("$XDG_DATA_HOME/pnpm/store", environment).unwrap_or_default();
            ["npm_config_store_dir", "pnpm_config_store_dir"]
                .iter()
                .for_each(|it| environment.set(it, store.to_string_lossy()));
        }
        Ok(Sandbox {
            bwrap: tools.bwrap,
            pasta: tools.pasta.filter(|_| location.own.is_some()),
            mounts: mounts.0,
            withheld: self.withheld(environment, workload),
            login,
        })
    }

    fn allowed(&self, environment: &Environment) -> Vec<PathBuf> {
        let named = reach::allowed_paths(&self.settings.allow, environment)
            .into_iter()
            .chain(environment.get(TEST_FOLDER).map(Into::into));
        named
            .flat_map(fs::canonicalize)
            .filter(|path| !path.starts_with(self.data.root()) && path.parent().is_some())
            .collect()
    }

    fn hidden(&self, workload: Workload, environment: &Environment) -> Vec<PathBuf> {
        let mut unclaimed = environment.clone();
        let (mut listed, mut kept) = (reach::paths(reach::CREDENTIALS, environment), vec![]);
        match workload {
            Workload::Agent(needs) => {
                unclaimed.0.retain(|name, _| !needs.claims(name));
                listed.extend(needs.hidden.clone());
                kept.clone_from(&needs.reads);
            }
            Workload::Setup => kept = reach::paths(reach::REGISTRY_CREDENTIALS, environment),
            Workload::Other => {}
        }
        listed.extend(reach::paths(reach::REGISTRY_CREDENTIALS, environment));
        // A profile may have moved a folder, which must not uncover the first account's.
        listed.extend(reach::paths(reach::CREDENTIALS, &self.settings.environment));
        let is_foreign = |folder: &&PathBuf| !kept.iter().any(|it| it.starts_with(folder));
        listed.extend(self.settings.config_folders.iter().filter(is_foreign).cloned());
        listed.extend(reach::named_credentials(&unclaimed).filter(|path| !path.is_dir()));
        listed.extend(self.other_env_files().iter().cloned());
        listed.extend(self.data.browsers().files_with_codes());
        let kept = Vec::from_iter(
            kept.into_iter().chain(reach::expand("~", environment)).flat_map(fs::canonicalize),
        );
        listed.sort();
        listed.dedup();
        listed.into_iter().flat_map(fs::canonicalize).filter(|path| !kept.contains(path)).collect()
    }

    fn other_env_files(&self) -> &[PathBuf] {
        let of = |root: &PathBuf| self.plain_repo(root).untracked_env_files();
        self.cache
            .other_env_files
            .get_or_init(|| self.settings.other_projects.iter().flat_map(of).collect())
    }

    fn project_mounts(&self, mounts: &mut Mounts, location: Location) -> io::Result<()> {
        // If the checkout is the home folder, it is mounted already, in a way that protects it too.
        if mounts.0.iter().all(|mount| mount.at != self.settings.checkout) {
            mounts.add(&self.settings.checkout, Access::Read);
        }
        if location.folder != self.settings.checkout {
            mounts.add(location.folder, Access::Write);
        }
        let Some(GitFolders { common, admin }) = GitFolders::of(location.folder) else {
            mounts.0.extend(
                GitFolders::of(&self.settings.checkout)
                    .map(|it| Mount { at: it.common, access: Access::Read }),
            );
            return Ok(());
        };
        mounts.add(&common, Access::Read);
        mounts.add(common.join("config"), Access::Redacted);
        borrowed_objects(&common).into_iter().for_each(|folder| mounts.add(folder, Access::Read));
        mounts.add(common.join("worktrees"), Access::Hidden);
        let Some(admin) = admin else { return Ok(()) };
        mounts.add(location.folder.join(".git"), Access::Read);
        mounts
            .add(&admin, location.git.map_or(Access::Read, |git| Access::WriteFrom(git.folder())));
        // No other worktree uses these submodule repositories, so they need no private copy.
        mounts.add(admin.join("modules"), Access::Write);
        if let Some(beside) = self
            .plain_repo(&self.settings.checkout)
            .environment_folder(location.folder)
            .filter(|it| it.exists())
        {
            mounts.add(&beside, Access::Read);
            mounts.add(beside.join(crate::relocation::OVERLAYS), Access::Write);
        }
        Ok(())
    }

    fn data_mounts(&self, mounts: &mut Mounts, location: Location) {
        mounts.add(self.data.root(), Access::Hidden);
        // The engine's socket is outside the data folder if that folder's path is too long.
        mounts.0.extend(
            self.data
                .socket()
                .ok()
                .filter(|it| !it.starts_with(self.data.root()))
                .map(|at| Mount { at, access: Access::Hidden }),
        );
        [self.data.programs()]
            .into_iter()
            .chain(self.program.parent().map(Into::into))
            .for_each(|it| mounts.add(it, Access::Read));
        if let Some(launch) = location.launch {
            mounts.add(launch.folder(), Access::WriteFrom(launch.task_folder()));
        }
    }

    fn agent_mounts(
        &self,
        mounts: &mut Mounts,
        needs: &SandboxNeeds,
        environment: &mut Environment,
    ) -> io::Result<Option<Login>> {
        for path in needs.reads.iter().filter(|path| path.exists()) {
            mounts.show(path);
            // A CLI on PATH is often a link into a package, which may lie in a temporary folder too.
            if let Some(real) = fs::canonicalize(path).ok().filter(|real| real != path) {
                let packages = real.ancestors().filter(|it| it.ends_with("node_modules")).last();
                mounts.show(packages.unwrap_or(&real));
            }
        }
        for conversations in &needs.conversations {
            mounts
                .add(resolved(&conversations.at), Access::WriteFrom(conversations.kept_in.clone()));
        }
        needs
            .reread
            .iter()
            .filter_map(|file| mounts.in_layer(file))
            .for_each(|(layer, file)| layer.forget(&file));
        needs.variables.iter().for_each(|(name, value)| environment.set(name, *value));

        let Some(stored) = &needs.login else { return Ok(None) };
        let Some((layer, file)) = mounts.in_layer(&stored.file) else { return Ok(None) };
        let (token, stamp, copy) =
            (stored.token.into(), stored.stamp.into(), layer.changes().join(file));
        let mut login = Login { file: stored.file.clone(), copy, shared: None, token, stamp };
        if let Some(variable) = stored.moved_by.filter(|_| login.is_refreshable()) {
            let folder = self.data.logins().join(short_name(&stored.file));
            fs::create_dir_all(&folder)?;
            environment.set(variable, folder.to_string_lossy());
            login.shared = stored.file.file_name().map(|name| folder.join(name));
            mounts.add(folder, Access::Write);
        }
        Ok(Some(login).filter(Login::is_refreshable))
    }
}

impl Mounts {
    fn add(&mut self, at: impl Into<PathBuf>, access: Access) {
        self.0.push(Mount { at: at.into(), access });
    }

    fn temporary(&mut self, own: Option<&Path>) -> io::Result<()> {
        let own = own.map(|own| own.join("tmp"));
        own.iter().try_for_each(fs::create_dir_all)?;
        for folder in TEMPORARY.iter().flat_map(fs::canonicalize) {
            self.add(folder, own.clone().map_or(Access::Hidden, Access::WriteFrom));
        }
        self.add(RUNTIME, Access::Hidden);
        Ok(())
    }

    fn homes(
        &mut self,
        environment: &Environment,
        location: Location,
        is_taken: impl Fn(&Path) -> bool,
    ) {
        let mut homes =
            Vec::from_iter(reach::homes(environment).into_iter().flat_map(fs::canonicalize));
        homes.sort();
        homes.retain(|home| {
            home.parent().is_some()
                && !home.starts_with(location.folder)
                && !TEMPORARY.iter().any(|it| home == Path::new(it))
        });
        homes.dedup_by(|later, earlier| later.starts_with(earlier));
        for home in homes.into_iter().filter(|home| !is_taken(home)) {
            let layer =
                location.own.map(|own| Layer(own.join(format!("home-{}", short_name(&home)))));
            self.add(home, layer.map_or(Access::Read, Access::Private));
        }
    }

    /// Keeps the folders on PATH visible. Version managers and NixOS put some of them within folders
    /// that a sandbox replaces.
    fn programs(&mut self, environment: &Environment) {
        let on_path = env::split_paths(environment.get("PATH").unwrap_or_default());
        on_path.chain(SYSTEM_LINKS.map(Into::into)).for_each(|folder| self.show(&folder));
    }

    /// Makes a path readable if another mount has replaced a folder above it.
    fn show(&mut self, path: &Path) {
        let is_replaced =
            |at: &Path| at == Path::new(RUNTIME) || TEMPORARY.iter().any(|it| at == Path::new(it));
        let is_covered = self.covering(path).is_some_and(|mount| {
            mount.at != path
                && (is_replaced(&mount.at) || matches!(mount.access, Access::WriteFrom(_)))
        });
        if let Some(real) = fs::canonicalize(path).ok().filter(|_| is_covered) {
            self.add(path, Access::ReadFrom(real));
        }
    }

    fn caches(&mut self, shared: &Path, environment: &Environment) -> io::Result<()> {
        for (list, is_folder) in [(reach::CACHES, true), (reach::CACHE_LOCKS, false)] {
            for name in list.split_whitespace() {
                let path = reach::expand(name, environment).map(|path| resolved(&path));
                let Some(path) = path.filter(|path| self.in_layer(path).is_some()) else {
                    continue;
                };
                let own = shared.join(
                    name.trim_start_matches(['$', '~', '/', '.']).replace('/', "-").to_lowercase(),
                );
                match is_folder {
                    true => fs::create_dir_all(&own)?,
                    false => drop(fs::File::options().create(true).append(true).open(&own)?),
                }
                self.add(path, Access::WriteFrom(own));
            }
        }
        Ok(())
    }

    fn covering(&self, path: &Path) -> Option<&Mount> {
        self.0
            .iter()
            .filter(|mount| path.starts_with(&mount.at))
            .max_by_key(|mount| mount.at.components().count())
    }

    /// Returns the layer that takes what is written to this file, and the file's path within it.
    fn in_layer(&self, file: &Path) -> Option<(Layer, PathBuf)> {
        let file = resolved(file.parent()?).join(file.file_name()?);
        let Mount { at, access: Access::Private(layer) } = self.covering(&file)? else {
            return None;
        };
        Some((layer.clone(), file.strip_prefix(at).ok()?.to_owned()))
    }
}

/// Resolves the links in the part of the path that exists.
fn resolved(path: &Path) -> PathBuf {
    let from = |start: &Path| {
        Some(
            fs::canonicalize(start)
                .ok()?
                .components()
                .chain(path.strip_prefix(start).ok()?.components())
                .collect(),
        )
    };
    path.ancestors().find_map(from).unwrap_or_else(|| path.to_owned())
}

/// Returns the object folders of other repositories that this one uses as alternates.
fn borrowed_objects(common: &Path) -> Vec<PathBuf> {
    let list = fs::read_to_string(common.join("objects/info/alternates")).unwrap_or_default();
    list.lines().flat_map(|line| fs::canonicalize(common.join("objects").join(line))).collect()
}
