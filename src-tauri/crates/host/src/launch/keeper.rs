//! The keeper: the parent of a launch's process, which outlives any engine.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::{ExitCode, Stdio};
use std::thread::Thread;
use std::time::Duration;

use reprise_core::{Exit, ExitStatus};

use super::child::{Child, Streams};
use super::notes::StdinFeeder;
use super::ports::Ports;
use super::stall::{self, StallCheck};
use super::watch::{Limits, watch};
use super::{CHILD, CLAIM_LOCK, KEEPER, KEEPER_LOCK, Launch, LaunchSpec};
use crate::files::{self, Lock};
use crate::identity::Identity;
use crate::os::{self, Spawner};
use crate::sandbox::Login;

/// The line that the keeper prints once the launch's folder shows whether the child started.
pub const READY: &str = "ready";

/// How often a process that has taken over from a dead keeper polls the child. Only a parent is
/// told of an exit.
const TAKEOVER_INTERVAL: Duration = Duration::from_millis(100);

/// The main function of a keeper process. Call it before any thread is started or file is opened.
pub fn run_keeper(folder: &Path) -> ExitCode {
    match os::run_interrupt_helper().unwrap_or_else(|| keep(&Launch::at(folder.to_owned()))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "{}: {error}", folder.display());
            ExitCode::FAILURE
        }
    }
}

fn keep(launch: &Launch) -> io::Result<()> {
    os::detach()?;
    let claim = Lock::wait_for(&launch.file(CLAIM_LOCK))?;
    if launch.is_started() {
        return Ok(());
    }
    let spec = launch.launch_file()?.spec;
    let (stdout, stderr) = launch.create_logs()?;
    let stderr = if spec.merge_output { stdout.try_clone()? } else { stderr };
    let (stdin, feeder) = open_stdin(launch, &spec)?;
    let spawner = Spawner::prepare(&launch.folder)?;
    let _keeper_lock = Lock::wait_for(&launch.file(KEEPER_LOCK))?;
    files::write_record(&launch.file(KEEPER), &Identity::of_this_process()?)?;

    let ports = spec.port_locks.as_ref().and_then(|locks| Ports::take(locks, &spec.cwd));
    let login = spec.sandbox.as_ref().and_then(|sandbox| sandbox.login.as_ref());
    login.into_iter().for_each(Login::begin);
    let (streams, port) = (Streams { stdin, stdout, stderr }, ports.as_ref().map(|it| it.first));
    let mut child = match Child::start(launch, &spec, spawner, streams, port) {
        Ok(child) => child,
        Err(status) => {
            let _ = fs::remove_file(launch.file(CHILD));
            login.into_iter().for_each(Login::end);
            return launch.record_exit(&Exit { status, stopped_for: None });
        }
    };
    login.cloned().into_iter().for_each(Login::keep_in_step);
    drop(claim);
    // The engine that asked may be gone already.
    let _ = writeln!(io::stdout(), "{READY}");

    let limits = Limits { timeout: spec.timeout, may_kill: spec.may_kill };
    let feeder = feeder.map(StdinFeeder::start);
    let mut stall_check = None;
    let exit = watch(launch, limits, |timeout| {
        // The check is dropped only now, so that a stalled child gets its signal before it thaws.
        drop(stall_check.take());
        feeder.iter().for_each(Thread::unpark);
        let status = child.handle.wait(timeout).map(|status| child.exit_status(status));
        if status.is_none() {
            stall_check = StallCheck::if_asked(launch, &child.handle);
        }
        status
    });
    child.handle.end_leftovers(&launch.folder);
    login.into_iter().for_each(Login::end);
    // The exit record implies that the output is complete, so the output must reach the disk first.
    for log in launch.create_logs().into_iter().flat_map(<[File; 2]>::from) {
        if log.metadata().is_ok_and(|written| written.len() > 0) {
            let _ = log.sync_data();
        }
    }
    launch.record_exit(&exit)
}

fn open_stdin(launch: &Launch, spec: &LaunchSpec) -> io::Result<(Stdio, Option<StdinFeeder>)> {
    let Some(until) = &spec.open_until else {
        return Ok((File::open(launch.stdin_path())?.into(), None));
    };
    let (feeder, pipe) = StdinFeeder::open(launch, until)?;
    Ok((pipe.into(), Some(feeder)))
}

/// Finishes the work of a keeper that died. The caller holds the keeper's lock.
pub fn replace_dead_keeper(launch: &Launch) -> Exit {
    let limits = launch.launch_file().map_or(Limits::default(), |launch_file| {
        let spent = launch_file.requested_at.elapsed().unwrap_or_default();
        let timeout = launch_file.spec.timeout.map(|timeout| timeout.saturating_sub(spent));
        Limits { timeout, may_kill: launch_file.spec.may_kill }
    });
    let child = launch.child();
    child.iter().for_each(|child| stall::thaw_if_left_frozen(launch, child));
    let exit = match &child {
        Some(child) if child.is_alive() => watch(launch, limits, |_| {
            std::thread::sleep(TAKEOVER_INTERVAL);
            (!child.is_alive()).then_some(ExitStatus::Unknown)
        }),
        _ => Exit { status: ExitStatus::Unknown, stopped_for: launch.stop_reason() },
    };
    if let Some(child) = &child
        && let Err(error) = os::end_leftovers_without_keeper(child, &launch.folder)
    {
        tracing::warn!(%error, folder = ?launch.folder, "a launch may have left processes behind");
    }
    launch.sandbox().and_then(|sandbox| sandbox.login).iter().for_each(Login::end);
    if let Err(error) = launch.record_exit(&exit) {
        tracing::warn!(%error, folder = ?launch.folder, "a launch's end could not be recorded");
    }
    exit
}
