//! The sandbox on Linux. A command is reached in three stages, each a run of `reprise sandbox`:
//!
//! | Stage | Runs | Does |
//! |---|---|---|
//! | `enter` | Outside | Starts a bubblewrap that confines nothing, but may mount |
//! | `mount` | As root of that namespace | Mounts the overlays, starts pasta, and becomes the bubblewrap that confines |
//! | `init` | As process 1 inside | Runs the command, reports to the keeper, and ends what the command leaves |
//!
//! Bubblewrap makes both namespaces, since Ubuntu allows that only to programs with a profile.
//! Every stage ignores SIGINT and SIGTERM, so a signal to the process group stops only the command.

mod arguments;
pub mod channel;
mod homes;
mod init;
mod network;

use std::convert::Infallible;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};
use std::{env, io};

use nix::sys::signal::{SigHandler, Signal, signal};
use nix::unistd::{getgid, getuid};

use super::{Access, SANDBOX_VARIABLE, Sandbox};

pub fn run(arguments: &[OsString]) -> io::Result<ExitCode> {
    let parse = |text: &OsString| serde_json::from_slice::<Sandbox>(text.as_encoded_bytes());
    let never = match arguments {
        [stage, command @ ..] if stage == "init" => return init::run(command),
        [stage, text, command @ ..] if stage == "enter" => enter(parse(text)?, text, command)?,
        [stage, text, user, group, command @ ..] if stage == "mount" => {
            confine(parse(text)?, [user, group], command)?
        }
        _ => return Err(io::Error::other("only Reprise itself runs this command")),
    };
    match never {}
}

fn enter(sandbox: Sandbox, text: &OsString, command: &[OsString]) -> io::Result<Infallible> {
    for ignored in [Signal::SIGINT, Signal::SIGTERM] {
        // SAFETY: no handler is installed.
        unsafe { signal(ignored, SigHandler::SigIgn) }?;
    }
    let [user, group] = [getuid().as_raw(), getgid().as_raw()].map(|id| id.to_string().into());
    let has_overlay = sandbox.mounts.iter().any(|it| matches!(it.access, Access::Private(_)));
    if !has_overlay && sandbox.pasta.is_none() {
        return confine(sandbox, [&user, &group], command);
    }
    let mut outer = Command::new(&sandbox.bwrap);
    outer.args("--unshare-user --uid 0 --gid 0 --cap-add ALL --dev-bind / /".split(' '));
    if sandbox.pasta.is_some() {
        // Pasta dies with this PID namespace, however the launch ends.
        outer.args("--unshare-pid --as-pid-1".split(' '));
    }
    outer.arg("--").arg(env::current_exe()?).args(["sandbox", "mount"]);
    Err(outer.args([text, &user, &group]).args(command).exec())
}

fn confine(
    sandbox: Sandbox,
    [user, group]: [&OsString; 2],
    command: &[OsString],
) -> io::Result<Infallible> {
    let (program, is_root) = (env::current_exe()?, user == "0");
    let mut inner = Command::new(&sandbox.bwrap);
    let resolver = network::connect(sandbox.pasta.as_deref(), &mut inner)?;
    let mut mounts = Vec::new();
    for mount in sandbox.mounts {
        match &mount.access {
            Access::Private(layer) => mounts.extend(homes::mount(&mount.at, layer)?),
            _ => mounts.push(mount),
        }
    }
    mounts.extend(resolver);
    mounts.push(super::Mount { at: program.clone(), access: Access::Read });

    inner.args("--unshare-user --unshare-pid --unshare-ipc --as-pid-1 --cap-drop ALL".split(' '));
    inner.arg("--uid").arg(user).arg("--gid").arg(group);
    inner.args("--ro-bind / / --dev /dev --proc /proc".split(' '));
    if is_root {
        // Root can write the kernel's settings without any capability, so they are made read-only.
        // Codex's own sandbox needs CAP_SETFCAP.
        inner.args("--ro-bind /proc/sys /proc/sys --cap-add CAP_SETFCAP".split(' '));
    }
    inner.args(arguments::of(mounts)?).arg("--chdir").arg(env::current_dir()?);
    sandbox.withheld.iter().for_each(|name| _ = inner.env_remove(name));
    inner.env(SANDBOX_VARIABLE, "1").env("TMPDIR", "/tmp");
    Err(inner.arg("--").arg(program).args(["sandbox", "init"]).args(command).exec())
}
