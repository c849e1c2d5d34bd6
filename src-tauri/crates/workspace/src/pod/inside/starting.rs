//! Starts a launch in the Pod, under a keeper.

use std::path::PathBuf;
use std::{env, fs, io};

use reprise_agents::LaunchFolders;
use reprise_cluster::SECRET_PREFIX;
use reprise_core::{Environment, Failure, FailureKind};
use reprise_git::delete_all;
use reprise_host::{Launch, LaunchSpec, environment, out_of_memory_kills, write_record};
use serde::{Deserialize, Serialize};

use super::{AT_START, SET_UP, Session};
use crate::pod::message::{AgentStart, Role, Start};
use crate::pod::transfer::make_link;

const SETUP_LAUNCH: &str = "setup";

/// The container's variables.
pub struct Variables {
    pub plain: Environment,
    /// These come from the Secret, and only an agent gets them.
    pub secrets: Environment,
}

/// What the end of a launch is compared with.
#[derive(Default, Serialize, Deserialize)]
pub struct AtStart {
    pub out_of_memory_kills: u64,
    /// The worktree's fingerprint, if the task had not touched it.
    pub untouched: Option<u64>,
    pub is_setup: bool,
}

impl Variables {
    pub fn of_container() -> io::Result<Self> {
        let (mut plain, mut secrets) = (Environment::default(), Environment::default());
        for (name, value) in environment::current().0 {
            match name.strip_prefix(SECRET_PREFIX) {
                // A Secret that was made from a file, or with `echo`, ends in a line break.
                Some(name) => secrets.set(name, value.trim_end_matches(['\r', '\n'])),
                None => plain.set(&name, value),
            }
        }
        env::current_exe()?
            .parent()
            .inspect(|programs| environment::prepend_path(&mut plain, programs));
        Ok(Self { plain, secrets })
    }
}

impl Session {
    pub(super) fn start(&self, start: Start) -> io::Result<()> {
        let worktree = self.worktree(&start.spec.cwd);
        worktree.refresh_index();
        let is_untouched = matches!(&start.role, Role::Agent(agent) if agent.is_untouched);
        let at_start = AtStart {
            out_of_memory_kills: out_of_memory_kills(),
            untouched: is_untouched.then(|| worktree.fingerprint()).flatten(),
            is_setup: matches!(start.role, Role::Setup),
        };
        write_record(&self.folder.file(AT_START), &at_start)?;
        self.folder.set_holds_work(true)?;
        self.spawn(start).map(drop)
    }

    /// Runs `setup` to its end, and returns why it did not pass.
    pub(super) fn set_up(&self, start: Start) -> io::Result<Option<Failure>> {
        let launch = self.spawn(Start { launch: self.folder.file(SETUP_LAUNCH), ..start })?;
        let subject = "Setup, which had to run again in a new Pod,";
        let failure = reprise_agents::check_failure(
            FailureKind::SetupFailed,
            subject,
            &launch.wait()?,
            &launch.stdout_path(),
        );
        if failure.is_none() {
            fs::write(self.folder.file(SET_UP), "")?;
        }
        delete_all(launch.folder()).map(|()| failure)
    }

    /// Ends a `setup` whose session was lost, since the files are about to be sent again.
    pub(super) fn end_earlier_setup(&self) -> io::Result<()> {
        let launch = Launch::at(self.folder.file(SETUP_LAUNCH));
        if launch.is_started() {
            launch.force_quit()?;
            launch.wait()?;
        }
        delete_all(launch.folder())
    }

    fn spawn(&self, Start { launch, spec, stdin, variables, role }: Start) -> io::Result<Launch> {
        let (launch, mut environment) = (Launch::at(launch), self.variables.plain.clone());
        if matches!(role, Role::Agent(_)) {
            environment.0.extend(self.variables.secrets.0.clone());
        }
        environment.0.extend(variables.0);
        fs::create_dir_all(&spec.cwd)?;
        // The worktree's own Python environment is active, as on a laptop, even if `setup` has yet to make it.
        environment::prepend_path(&mut environment, &spec.cwd.join(".venv/bin"));
        if spec.cwd.join(".venv/pyvenv.cfg").exists() {
            environment.set("VIRTUAL_ENV", spec.cwd.join(".venv").to_string_lossy());
        }
        if let Role::Agent(agent) = role {
            link_conversations(&agent, &spec, &launch, &environment)?;
        }
        let spec = LaunchSpec { stdin, port_locks: Some(self.folder.file("ports")), ..spec };
        launch.start(&spec, &environment, &env::current_exe()?).map(|()| launch)
    }
}

/// Points the CLI's folders of conversations, which depend on the image's home, at the copied ones.
fn link_conversations(
    start: &AgentStart,
    spec: &LaunchSpec,
    launch: &Launch,
    environment: &Environment,
) -> io::Result<()> {
    let folders = LaunchFolders {
        folder: &spec.cwd,
        launch_folder: launch.folder(),
        own_folder: &start.own_folder,
    };
    let needs =
        reprise_agents::needs(start.agent, &start.flow, environment, &spec.cwd, Some(folders));
    for (conversations, copied) in needs.conversations.iter().zip(&start.conversations) {
        let at: PathBuf = conversations.at.components().collect();
        let link = || {
            fs::create_dir_all(at.parent().unwrap_or(&at))?;
            delete_all(&at).and_then(|()| make_link(copied, &at))
        };
        link().map_err(|error| {
            io::Error::other(format!(
                "The agent's home cannot be written to, at {}: {error}",
                at.display()
            ))
        })?;
    }
    Ok(())
}
