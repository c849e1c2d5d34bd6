//! The watchdog's own process.

use std::time::{Duration, Instant};
use std::{io, thread};

use reprise_host::{DataFolder, EngineLock, environment, spawn_with_pipe};

use super::{Handover, deaths};
use crate::{health, notices};

/// An engine that lived this long has not died as one of a row.
const HEALTHY_LIFE: Duration = Duration::from_secs(60);
/// A child that the engine had just forked holds its lock for a moment longer.
const LOCK_PATIENCE: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Returns once the engine has ended, and either needs no replacement or has one with a watchdog of
/// its own.
pub fn run_watchdog(folder: &DataFolder) {
    let began = Instant::now();
    let handover = Handover::last_in(io::stdin().lock());
    let was_healthy = handover.has_progressed || began.elapsed() > HEALTHY_LIFE;
    EngineLock::wait_until_free(folder, LOCK_PATIENCE);
    let is_on_duty = || EngineLock::watchdog(folder) == Some(std::process::id());
    let is_needed = || is_on_duty() && EngineLock::has_died(folder);
    if !is_needed() || !has_work(folder) {
        return;
    }
    // The count is kept here too, since a full disk has no room for its record.
    let mut count = if was_healthy { 0 } else { deaths::count(folder) };
    loop {
        count += 1;
        deaths::record(folder, count);
        if count == deaths::TOLD_AFTER {
            for (channel, target) in &handover.notice_targets {
                let _ = notices::deliver(
                    *channel,
                    target,
                    &[deaths::notice(folder, count)],
                    &environment::current(),
                    folder,
                );
            }
        }
        let due = Instant::now() + deaths::backoff(count);
        while is_needed() && Instant::now() < due {
            thread::sleep(POLL_INTERVAL.max(due.duration_since(Instant::now()) / 20));
        }
        if !is_needed() {
            return;
        }
        let Ok(mut engine) = start_engine(&handover) else { continue };
        while is_on_duty() && matches!(engine.try_wait(), Ok(None)) {
            thread::sleep(POLL_INTERVAL);
        }
        if is_on_duty() {
            EngineLock::wait_until_free(folder, LOCK_PATIENCE);
        }
        if !is_needed() {
            return;
        }
    }
}

/// A database that cannot be read counts as work, so that the user is told.
fn has_work(folder: &DataFolder) -> bool {
    health::stored_world(folder).map_or(true, |world| {
        world.has_work()
            || world.pieces().any(|it| it.followed().is_some())
            || notices::has_untold(folder, &world)
    })
}

fn start_engine(handover: &Handover) -> io::Result<std::process::Child> {
    let mut engine = spawn_with_pipe(
        &std::env::current_exe()?,
        &["engine", "serve", "--replacement"],
        &environment::current(),
    )?;
    let _ = engine.stdin.take().map(|mut pipe| handover.write_to(&mut pipe));
    Ok(engine)
}
