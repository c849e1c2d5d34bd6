//! Decides what a Pod is given for a launch: which folders, and which of the client's variables.

use std::path::{Path, PathBuf};
use std::{fs, io};

use reprise_agents::LaunchFolders;
use reprise_core::flow::Agent;
use reprise_core::{Environment, reach};
use reprise_git::PrivateGit;
use reprise_host::LaunchSpec;

use crate::job::{Check, LaunchKind, Runner};
use crate::pod::listing::Root;
use crate::pod::message::{AgentStart, Role, Start};

/// These say who makes a commit, where git's settings do not.
const IDENTITY: [&str; 4] =
    ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"];
/// These hold paths of this machine.
const LOCAL: [&str; 2] = ["PATH", "REPRISE_HOME"];

/// Folders on this machine, each with how it is copied.
pub type Roots = Vec<(PathBuf, Root)>;

pub struct Plan {
    pub start: Start,
    /// The `setup` that a new Pod needs first.
    pub setup: Option<Start>,
    /// `None` for a diagnosis of a task that has no worktree.
    pub git: Option<PrivateGit>,
    pub worktree: Roots,
    pub git_folders: Roots,
    pub conversations: Roots,
    /// The folders that are only sent.
    pub given: Roots,
}

impl Plan {
    pub fn new(runner: &Runner, mut spec: LaunchSpec, kind: LaunchKind) -> io::Result<Self> {
        let (launch, own) = (runner.launch.folder(), runner.own_folder());
        let git = runner.private_git().filter(|_| spec.cwd == runner.folder);
        if git.is_none() {
            spec.cwd = own.join("empty");
        }
        let (mut conversations, mut agent) = (Roots::new(), None);
        let role = match kind {
            LaunchKind::Agent(chosen) => {
                conversations = conversation_roots(runner, chosen, &spec.cwd, &own)?;
                agent = Some(chosen);
                Role::Agent(Box::new(AgentStart {
                    agent: chosen,
                    flow: runner.order.flow.clone(),
                    conversations: conversations
                        .iter()
                        .map(|(_, root)| root.path.clone())
                        .collect(),
                    is_untouched: runner
                        .fingerprint()
                        .is_some_and(|(_, is_untouched)| is_untouched),
                    own_folder: own,
                }))
            }
            LaunchKind::Setup => Role::Setup,
            LaunchKind::Command => Role::Command,
        };
        let start = |spec: LaunchSpec, role, agent| Start {
            launch: launch.to_owned(),
            stdin: spec.stdin.clone(),
            spec,
            variables: variables(runner, agent),
            role,
        };
        let setup = Check::setup(&runner.order.flow).filter(|_| runner.relies_on_setup());
        let hooks = git.iter().map(|git| git.common_folder().join("hooks"));
        let worktree = Root { is_worktree: true, skips: vec![".git".into()], ..plain(&spec.cwd) };
        Ok(Self {
            setup: setup.map(|setup| start(setup.spec(runner, setup.command), Role::Setup, None)),
            worktree: git.iter().map(|_| (spec.cwd.clone(), worktree.clone())).collect(),
            git_folders: git.iter().flat_map(git_roots).collect(),
            given: hooks.chain([launch.to_owned()]).map(|it| (it.clone(), plain(&it))).collect(),
            start: start(spec, role, agent),
            conversations,
            git,
        })
    }

    /// The folders that come back, in the order in which they are read. A conversation must not tell
    /// of an edit that the files lack, nor a ref name an object that was not copied.
    pub fn returned(&self) -> Roots {
        [&self.conversations, &self.worktree, &self.git_folders]
            .into_iter()
            .flatten()
            .cloned()
            .collect()
    }
}

fn plain(path: &Path) -> Root {
    Root { path: path.to_owned(), skips: Vec::new(), is_worktree: false, only_grows: false }
}

fn git_roots(git: &PrivateGit) -> Roots {
    let (here, there) = (git.folder(), git.exported_folder());
    let modules = Some(git.modules_folder()).filter(|it| it.is_dir());
    let parts = Vec::from_iter(
        [(here.join("objects"), "objects")].into_iter().chain(modules.map(|it| (it, "modules"))),
    );
    let whole =
        Root { skips: parts.iter().map(|(_, name)| (*name).to_owned()).collect(), ..plain(&there) };
    [(here, whole)]
        .into_iter()
        .chain(parts.into_iter().map(|(folder, name)| (folder, plain(&there.join(name)))))
        .collect()
}

/// Conversations return to where a sandbox keeps them, so that a person can take one over. A folder
/// that holds the user's other conversations too is never sent.
fn conversation_roots(
    runner: &Runner,
    agent: Agent,
    folder: &Path,
    own: &Path,
) -> io::Result<Roots> {
    let folders = LaunchFolders { folder, launch_folder: runner.launch.folder(), own_folder: own };
    let order = runner.order;
    let needs = reprise_agents::needs(
        agent,
        &order.flow,
        &runner.environment,
        &order.sandbox.checkout,
        Some(folders),
    );
    let root = |(at, kept_in): (usize, &PathBuf)| {
        let there = if kept_in.starts_with(own) {
            kept_in.clone()
        } else {
            own.join(format!("conversations-{at}"))
        };
        let is_shared = needs.hidden.contains(kept_in) || folder != runner.folder;
        let here = if is_shared { there.clone() } else { kept_in.clone() };
        fs::create_dir_all(&here).map(|()| (here, Root { only_grows: true, ..plain(&there) }))
    };
    needs.conversations.iter().map(|it| &it.kept_in).enumerate().map(root).collect()
}

/// The variables that Reprise or the agent's profile has set, and those that `allow` names. The
/// client's others describe this machine, and stay here.
fn variables(runner: &Runner, agent: Option<Agent>) -> Environment {
    let (flow, client) = (&runner.order.flow, &runner.order.sandbox.environment);
    let profile = agent.and_then(|agent| flow.profiles.get(&agent));
    let config_folder = profile.and_then(|it| it.folder(client));
    let is_named = |name: &str| {
        IDENTITY.contains(&name)
            || reach::openings(&flow.allow).any(|item| item.strip_prefix('$') == Some(name))
            || profile.is_some_and(|it| it.variables(client).any(|(own, _)| own == name))
    };
    let is_set_here = |name: &str, value: &str| {
        client.get(name) != Some(value) && (agent.is_some() || name.starts_with("REPRISE_"))
    };
    let mut variables = runner.environment.clone();
    variables.0.retain(|name, value| {
        let is_local =
            LOCAL.contains(&&**name) || config_folder.as_deref() == Some(Path::new(value));
        !is_local && (is_named(name) || is_set_here(name, value))
    });
    variables
}
