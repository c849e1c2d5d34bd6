//! `reprise doctor` runs the patrol's checks and more. It works with or without an engine, and
//! never starts one.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use reprise_api::{Client, Finding, Health, Patrol, StopEngine};
use reprise_api::{HostCheck, SettingsOf};
use reprise_core::flow::Agent;
use reprise_core::transcript::Level;
use reprise_core::{Code, Environment, Refusal, World, counted};
use reprise_host::{DataFolder, EngineLock};
use reprise_store::{Backups, Error, Store};

use super::branches::REPOSITORY_MISSING;
use super::checks::{WorldSource, run_checks};
use super::finding::Problem;
use super::mode::CheckMode;
use super::offline::{OfflineWorld, read};
use super::readiness::{self, check};
use super::world_info::WorldInfo;
use super::{attention, clusters, processes, repositories, restoring};

/// How long to wait for an engine that is starting or exiting.
const TIMEOUT: Duration = Duration::from_secs(60);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Runs every check. It changes nothing unless `fix` is set. A window checks every few minutes, and so
/// leaves out the trial Pod that `starts_pod` asks for.
pub fn doctor(
    folder: &DataFolder,
    environment: &Environment,
    fix: bool,
    starts_pod: bool,
) -> Result<Health, Refusal> {
    let had_engine = EngineLock::is_held(folder);
    let mut reader = OfflineWorld { folder, environment, store: None, world: World::default() };
    let checked = if fix {
        repair_all(folder, environment).and_then(|findings| reader.info().map(|_| findings))
    } else {
        run_checks(folder, &mut reader, CheckMode::ReadOnly)
    };
    let (mut findings, database) = match checked {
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
            let problem = Problem::new("database_damaged", Level::Error, &damage.message);
            (vec![problem.finding], check("Database", Level::Error, damage.message))
        }
        Err(refusal) => return Err(refusal),
    };
    let (world, engine) = (reader.world, EngineLock::holder(folder));
    if engine.is_none() && (fix || !had_engine) {
        let info = WorldInfo::of(&world, folder, |_| environment);
        findings
            .extend(info.0.iter().flat_map(processes::unsupervised).map(|problem| problem.finding));
    }
    findings.extend(clusters::stray_jobs(&world, folder, environment, fix));
    findings.extend(without_faults(attention::awaiting_a_person(&world), &findings));
    findings.sort_by_key(|found| {
        (found.fixed, found.level != Level::Error, found.level != Level::Warning)
    });

    let mut checks = readiness::of_machine(folder, &world.app_flow(), environment);
    checks.extend(repositories::in_use(&world, environment));
    checks.extend(clusters::check_clusters(&world, folder, environment, starts_pod));
    checks.push(database);
    checks.push(match engine {
        Some(pid) => check("Engine", Level::Success, format!("Running, with pid {pid}")),
        None => check("Engine", Level::Info, "Not running. Any command that needs one starts it."),
    });
    Ok(Health { checks, findings })
}

/// Runs the trial with the settings that are stored in `folder`.
pub fn doctor_trial(
    folder: &DataFolder,
    agent: Option<Agent>,
    environment: &Environment,
) -> Result<Vec<HostCheck>, Refusal> {
    let program = std::env::current_exe().map_err(crate::cannot("find its own program"))?;
    trial_of(&program, folder, agent, environment)
}

/// `program` is Reprise's own command. A cluster that fails its checks would only keep the task waiting.
pub fn trial_of(
    program: &std::path::Path,
    folder: &DataFolder,
    agent: Option<Agent>,
    environment: &Environment,
) -> Result<Vec<HostCheck>, Refusal> {
    let world = read(folder)?;
    let mut checks = clusters::check_clusters(&world, folder, environment, true);
    if checks.iter().all(|check| check.level != Level::Error) {
        checks.extend(super::trial::trial(
            program,
            &world.settings(SettingsOf::App)?,
            agent,
            environment,
        )?);
    }
    Ok(checks)
}

/// Drops each waiting item whose task or repository has a fault, because the fault must be resolved
/// before the usual action helps.
fn without_faults(waiting: Vec<Problem>, faults: &[Finding]) -> Vec<Finding> {
    let takes_priority = |fault: &&Finding| {
        !fault.fixed && (fault.task.is_some() || fault.code == REPOSITORY_MISSING)
    };
    let faulty: HashSet<_> = faults
        .iter()
        .filter(takes_priority)
        .map(|fault| (fault.piece_id, fault.task.clone()))
        .collect();
    let is_clear = |found: &Finding| {
        [None, found.task.clone()].into_iter().all(|task| !faulty.contains(&(found.piece_id, task)))
    };
    waiting.into_iter().map(|problem| problem.finding).filter(is_clear).collect()
}

fn repair_all(folder: &DataFolder, environment: &Environment) -> Result<Vec<Finding>, Refusal> {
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
            let findings = repair_offline(folder, environment);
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
                if refusal.code != Code::EngineUnavailable || began.elapsed() > TIMEOUT =>
            {
                return Err(refusal);
            }
            _ => std::thread::sleep(POLL_INTERVAL),
        }
    }
}

/// Repairs the data folder when no engine runs. The caller must hold the engine's lock.
fn repair_offline(folder: &DataFolder, environment: &Environment) -> Result<Vec<Finding>, Refusal> {
    let open = || Store::open(&folder.database()).and_then(|store| Ok((store.load()?, store)));
    let mut findings = Vec::new();
    let (world, mut store) = match open() {
        Err(Error::Damaged(cause)) => {
            findings.push(restoring::restore(folder, environment, &cause)?);
            open()?
        }
        opened => opened?,
    };
    let mut offline = OfflineWorld { folder, environment, store: Some(&mut store), world };
    findings.extend(run_checks(folder, &mut offline, CheckMode::Fix)?);
    Ok(findings)
}
