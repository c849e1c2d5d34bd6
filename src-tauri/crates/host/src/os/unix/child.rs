//! How a keeper spawns, waits for and signals its child.
//!
//! The keeper does not catch SIGTERM. A shutdown thus leaves no exit record, and the launch counts
//! as lost instead of as crashed.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use nix::errno::Errno;
use nix::libc;
use nix::sys::signal::{Signal, kill, killpg};
use reprise_core::ExitStatus;
use signal_hook::iterator::Signals;

use super::{Frozen, leftovers, os_pid, sessions, system};
use crate::files;
use crate::identity::Identity;
use crate::os::StopSignal;

const WAKE: Signal = Signal::SIGUSR1;

/// The state of a keeper that can be woken and has not spawned its child yet.
pub struct Spawner(Signals);

impl Spawner {
    pub fn prepare(_launch_folder: &Path) -> io::Result<Self> {
        system::adopt_orphans()?;
        Ok(Self(Signals::new([libc::SIGCHLD, WAKE as libc::c_int])?))
    }

    /// The child gets a process group of its own, so that its `kill 0` spares the keeper.
    pub fn spawn(self, command: Command, identity_file: PathBuf) -> io::Result<ChildHandle> {
        self.spawn_with(command, identity_file, |_| {})
    }

    /// Like [`spawn`](Self::spawn). Hooks that `prepare` adds run after the inherited descriptors
    /// are set to close.
    pub fn spawn_with(
        mut self,
        mut command: Command,
        identity_file: PathBuf,
        prepare: impl FnOnce(&mut Command),
    ) -> io::Result<ChildHandle> {
        command.process_group(0);
        sessions::start_clean(&mut command);
        prepare(&mut command);
        // The child records itself before `exec`, so it never runs unknown, even if the keeper dies.
        // SAFETY: the keeper has one thread until the child is spawned, so the fork may allocate.
        unsafe {
            command.pre_exec(move || {
                files::write_volatile_record(&identity_file, &Identity::of_this_process()?)
            })
        };
        let pid = command.spawn()?.id();
        let (sender, events) = mpsc::channel();
        crate::shortage::spawn_when_possible(move || {
            self.0.forever().try_for_each(|_| sender.send(()))
        });
        Ok(ChildHandle { pid, events })
    }
}

pub struct ChildHandle {
    pid: u32,
    events: Receiver<()>,
}

impl ChildHandle {
    /// Sleeps until some child ends, the keeper is woken, or `timeout` runs out.
    pub fn wait(&mut self, timeout: Option<Duration>) -> Option<ExitStatus> {
        let _ = self.events.recv_timeout(timeout.unwrap_or(Duration::MAX));
        let mut exit_status = None;
        while let Ok(Some((pid, status))) = reap(false) {
            if pid == self.pid {
                exit_status = Some(status);
            }
        }
        exit_status
    }

    /// Freezes the child. Drop the result before the next [`wait`](Self::wait), which may reap the
    /// child and free its pid.
    pub fn freeze(&self) -> Option<Frozen> {
        Frozen::of(self.pid)
    }

    pub fn end_leftovers(self, launch_folder: &Path) {
        let is_childless = reap_all().is_err();
        if !(is_childless && system::ADOPTS_ORPHANS) {
            leftovers::end_own(launch_folder);
            let _ = reap_all();
        }
    }
}

/// Reaps every child that has ended. Fails if no child is left afterwards.
fn reap_all() -> nix::Result<()> {
    while reap(false)?.is_some() {}
    Ok(())
}

/// Collects one child that has ended. Fails if there is no child at all.
pub fn reap(waits: bool) -> nix::Result<Option<(u32, ExitStatus)>> {
    let mut raw = 0;
    // SAFETY: `raw` is valid to write to. nix's wrapper would fail on a real-time signal.
    let pid = Errno::result(unsafe {
        libc::waitpid(-1, &mut raw, if waits { 0 } else { libc::WNOHANG })
    })?;
    let status = if libc::WIFSIGNALED(raw) {
        ExitStatus::Signal(libc::WTERMSIG(raw))
    } else {
        ExitStatus::Code(libc::WEXITSTATUS(raw))
    };
    Ok((pid != 0).then_some((pid.cast_unsigned(), status)))
}

/// Makes a live keeper look at its folder.
pub fn wake(keeper: &Identity) -> io::Result<()> {
    unless_gone(kill(os_pid(keeper.pid), WAKE))
}

/// Detaches the keeper from the process that started it. It is the first thing that a keeper does.
pub fn detach() -> io::Result<()> {
    // SAFETY: the keeper has neither started a thread nor opened a file yet.
    unsafe { sessions::become_orphan() }
}

/// Returns `None`. Unix needs no helper to send an interrupt, since any process can signal a child.
pub fn run_interrupt_helper() -> Option<io::Result<()>> {
    None
}

/// Signals the child's whole group, as a terminal does, so that a shell's command gets the signal
/// too.
pub fn signal(child: &Identity, stop_signal: StopSignal) -> io::Result<()> {
    if !child.is_alive() {
        return Ok(());
    }
    let pid = os_pid(child.pid);
    let send = |signal| unless_gone(killpg(pid, signal).or_else(|_| kill(pid, signal)));
    send(match stop_signal {
        StopSignal::Interrupt => Signal::SIGINT,
        StopSignal::Terminate => Signal::SIGTERM,
        StopSignal::Kill => Signal::SIGKILL,
    })?;
    // A frozen process handles no signal until it is thawed.
    send(Signal::SIGCONT)
}

fn unless_gone(result: nix::Result<()>) -> io::Result<()> {
    match result {
        Err(Errno::ESRCH) => Ok(()),
        result => Ok(result?),
    }
}
