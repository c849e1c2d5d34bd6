//! `reprise doctor` runs the patrol's checks and more. It works with or without an engine, and
//! never starts one.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use reprise_api::{Client, Finding, Health, Patrol, StopEngine};
use reprise_core::transcript::Level;
use reprise_core::{Code, Environment, Refusal, World, counted};
use reprise_host::{DataFolder, EngineLock};
use reprise_store::{Backups, Error, Store};

use super::branches::REPOSITORY_MISSING;
use super::finding::Seen;
use super::mode::Round;
use super::offline::{Stored, read};
use super::readiness::{self, check};
use super::sketch::Sketch;
use super::survey::{Records, survey};
use super::{attention, processes, repositories, restoring};

/// How long to wait for an engine that is starting or exiting.
const PATIENCE: Duration = Duration::from_secs(60);
const LOOK_AGAIN: Duration = Duration::from_millis(100);

/// Runs every check. It changes nothing unless `fix` is set.
pub fn doctor(
    folder: &DataFolder,
    environment: &Environment,
    fix: bool,
) -> Result<Health, Refusal> {
    let had_engine = EngineLock::is_held(folder);
    let mut reader = Stored { folder, environment, store: None, world: World::default() };
    let surveyed = if fix {
        mend(folder, environment).and_then(|findings| reader.sketch().map(|_| findings))
    } else {
        survey(folder, &mut reader, Round::Look)
    };
    let (mut findings, database) = match surveyed {
        Ok(findings) => {
            let backups = Backups::of(&folder.database()).newest_first().len();

            (
                findings,
                check(
                    "Database",
                    Level::Success,
                    format!("Sound, with {}", counted(backups, "backup")),
                ),
            )
        }
        Err(damage) if damage.code == Code::DatabaseDamaged => {
            let seen = Seen::new("database_damaged", Level::Error, &damage.message);
            (vec![seen.finding], check("Database", Level::Error, damage.message))
        }
        Err(refusal) => return Err(refusal),
    };
    let (world, engine) = (reader.world, EngineLock::holder(folder));
    if engine.is_none() && (fix || !had_engine) {
        let sketch = Sketch::of(&world, folder, |_| environment);
        findings.extend(sketch.0.iter().flat_map(processes::unattended).map(|seen| seen.finding));
    }
    findings.extend(not_overshadowed(attention::awaiting_a_person(&world), &findings));
    findings.sort_by_key(|found| {
        (found.fixed, found.level != Level::Error, found.level != Level::Warning)
    });

    let mut checks = readiness::of_machine(folder, &world.app_flow(), environment);
    checks.extend(repositories::in_use(&world, environment));
    checks.push(database);
    checks.push(match engine {
        Some(pid) => check("Engine", Level::Success, format!("Running, with pid {pid}")),
        None => check("Engine", Level::Info, "Not running. Any command that needs one starts it."),
    });
    Ok(Health { checks, findings })
}

/// Drops each waiting item whose task or repository has a fault, because the fault must be resolved
/// before the usual action helps.
fn not_overshadowed(waiting: Vec<Seen>, faults: &[Finding]) -> Vec<Finding> {
    let overshadows = |fault: &&Finding| {
        !fault.fixed && (fault.task.is_some() || fault.code == REPOSITORY_MISSING)
    };
    let troubled: HashSet<_> = faults
        .iter()
        .filter(overshadows)
        .map(|fault| (fault.piece_id, fault.task.clone()))
        .collect();
    let is_clear = |found: &Finding| {
        [None, found.task.clone()]
            .into_iter()
            .all(|task| !troubled.contains(&(found.piece_id, task)))
    };
    waiting.into_iter().map(|seen| seen.finding).filter(is_clear).collect()
}

fn mend(folder: &DataFolder, environment: &Environment) -> Result<Vec<Finding>, Refusal> {
    let is_damaged = match read(folder) {
        Err(Error::Damaged(_)) => true,
        other => other.map(|_| false)?,
    };
    if folder.is_full() {
        folder.free_reserved_space();
    }
    let (socket, began) = (folder.clone(), Instant::now());
    let client = Client::new(move || socket.connect(), environment.clone());
    loop {
        if let Some(lock) =
            EngineLock::acquire(folder).map_err(crate::cannot("lock its data folder"))?
        {
            let findings = mend_alone(folder, environment);
            lock.release_unused();
            return findings;
        }
        // An engine must not go on writing to a file that is about to be set aside.
        let answer = if is_damaged {
            client.call(StopEngine).map(|()| None)
        } else {
            client.call(Patrol).map(Some)
        };
        match answer {
            Ok(Some(findings)) => return Ok(findings),
            Err(refusal)
                if refusal.code != Code::EngineUnavailable || began.elapsed() > PATIENCE =>
            {
                return Err(refusal);
            }
            _ => std::thread::sleep(LOOK_AGAIN),
        }
    }
}

/// Repairs the data folder when no engine runs. The caller must hold the engine's lock.
fn mend_alone(folder: &DataFolder, environment: &Environment) -> Result<Vec<Finding>, Refusal> {
    let open = || Store::open(&folder.database()).and_then(|store| Ok((store.load()?, store)));
    let mut findings = Vec::new();
    let (world, mut store) = match open() {
        Err(Error::Damaged(cause)) => {
            findings.push(restoring::restore(folder, environment, &cause)?);
            open()?
        }
        opened => opened?,
    };
    let mut records = Stored { folder, environment, store: Some(&mut store), world };
    findings.extend(survey(folder, &mut records, Round::Fix)?);
    Ok(findings)
}
