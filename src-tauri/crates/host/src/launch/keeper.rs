//! The keeper: the parent of a launch's process, which outlives any engine.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::{ExitCode, Stdio};
use std::thread::Thread;
use std::time::Duration;

use reprise_core::{Exit, ExitStatus};

use super::child::{Child, Streams};
use super::ports::Ports;
use super::posts::Feed;
use super::stall::{self, Examination};
use super::watch::{Limits, watch};
use super::{CHILD, CLAIM_LOCK, KEEPER, KEEPER_LOCK, Launch, LaunchSpec};
use crate::files::{self, Lock};
use crate::identity::Identity;
use crate::os::{self, Nursery};
use crate::sandbox::Login;

/// The line that tells the starter that the launch's folder now has the answer.
pub const READY: &str = "ready";

/// Only a parent is told of an exit, so a stand-in has to look.
const STAND_IN_INTERVAL: Duration = Duration::from_millis(100);

/// The whole life of a keeper process. Call it before any thread is started or file is opened.
pub fn run_keeper(folder: &Path) -> ExitCode {
    match os::run_errand().unwrap_or_else(|| keep(&Launch::at(folder.to_owned()))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "{}: {error}", folder.display());
            ExitCode::FAILURE
        }
    }
}

fn keep(launch: &Launch) -> io::Result<()> {
    os::leave_starter()?;
    let claim = Lock::wait_for(&launch.file(CLAIM_LOCK))?;
    if launch.is_started() {
        return Ok(());
    }
    let spec = launch.plan()?.spec;
    let (stdout, stderr) = launch.create_logs()?;
    let stderr = if spec.merge_output { stdout.try_clone()? } else { stderr };
    let (stdin, feed) = open_stdin(launch, &spec)?;
    let nursery = Nursery::prepare(&launch.folder)?;
    let _life = Lock::wait_for(&launch.file(KEEPER_LOCK))?;
    files::write_record(&launch.file(KEEPER), &Identity::of_this_process()?)?;

    let ports = spec.port_locks.as_ref().and_then(|locks| Ports::take(locks, &spec.cwd));
    let login = spec.sandbox.as_ref().and_then(|sandbox| sandbox.login.as_ref());
    login.into_iter().for_each(Login::begin);
    let (streams, port) = (Streams { stdin, stdout, stderr }, ports.as_ref().map(|it| it.first));
    let mut child = match Child::start(launch, &spec, nursery, streams, port) {
        Ok(child) => child,
        Err(status) => {
            let _ = fs::remove_file(launch.file(CHILD));
            login.into_iter().for_each(Login::end);
            return launch.record_exit(&Exit { status, stopped_for: None });
        }
    };
    login.cloned().into_iter().for_each(Login::follow);
    drop(claim);
    // The engine that asked may be gone already.
    let _ = writeln!(io::stdout(), "{READY}");

    let limits = Limits { timeout: spec.timeout, may_kill: spec.may_kill };
    let feeder = feed.map(Feed::start);
    let mut examination = None;
    let exit = watch(launch, limits, |patience| {
        // It was kept until now, so that a stalled child has its signal before it thaws.
        drop(examination.take());
        feeder.iter().for_each(Thread::unpark);
        let status = child.ward.wait(patience).map(|status| child.ending(status));
        if status.is_none() {
            examination = Examination::if_asked(launch, &child.ward);
        }
        status
    });
    child.ward.end_leftovers(&launch.folder);
    login.into_iter().for_each(Login::end);
    // The record vouches for the output, so that must reach the disk first.
    for log in launch.create_logs().into_iter().flat_map(<[File; 2]>::from) {
        if log.metadata().is_ok_and(|written| written.len() > 0) {
            let _ = log.sync_data();
        }
    }
    launch.record_exit(&exit)
}

fn open_stdin(launch: &Launch, spec: &LaunchSpec) -> io::Result<(Stdio, Option<Feed>)> {
    let Some(until) = &spec.open_until else {
        return Ok((File::open(launch.stdin_path())?.into(), None));
    };
    let (feed, pipe) = Feed::open(launch, until)?;
    Ok((pipe.into(), Some(feed)))
}

/// Does the rest of the work of a keeper that died. The caller holds the keeper's lock.
pub fn stand_in(launch: &Launch) -> Exit {
    let limits = launch.plan().map_or(Limits::default(), |plan| {
        let spent = plan.requested_at.elapsed().unwrap_or_default();
        let timeout = plan.spec.timeout.map(|timeout| timeout.saturating_sub(spent));
        Limits { timeout, may_kill: plan.spec.may_kill }
    });
    let child = launch.child();
    child.iter().for_each(|child| stall::thaw_if_left_frozen(launch, child));
    let exit = match &child {
        Some(child) if child.is_alive() => watch(launch, limits, |_| {
            std::thread::sleep(STAND_IN_INTERVAL);
            (!child.is_alive()).then_some(ExitStatus::Unknown)
        }),
        _ => Exit { status: ExitStatus::Unknown, stopped_for: launch.stop_reason() },
    };
    if let Some(child) = &child
        && let Err(error) = os::end_strays(child, &launch.folder)
    {
        tracing::warn!(%error, folder = ?launch.folder, "a launch may have left processes behind");
    }
    launch.sandbox().and_then(|sandbox| sandbox.login).iter().for_each(Login::end);
    if let Err(error) = launch.record_exit(&exit) {
        tracing::warn!(%error, folder = ?launch.folder, "a launch's end could not be recorded");
    }
    exit
}
