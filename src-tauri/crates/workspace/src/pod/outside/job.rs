//! A worktree's Job. Its name follows from the worktree, so a second cannot be made while the first
//! or its Pod exists.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use reprise_cluster::{Cluster, JobFacts, JobManifest, JobParams, PodState, Trouble};
use reprise_core::{ClusterSettings, Environment, PodEnd, RunnerTrouble, reach};
use reprise_host::{DataFolder, read_record, short_name, write_record};
use serde::{Deserialize, Serialize};

use super::waiting::Setback;
use crate::pod::COMMAND;

const RECORD: &str = "job.json";
/// Kubernetes takes a label's value, and so a Job's name, up to this length.
const NAME_CHARS: usize = 63;
/// A Job that has no running Pod after this long may have an event that says why.
const USUAL_START: Duration = Duration::from_secs(10);
/// A Job whose Pod was of no use is made again after this long, since its image may have been pushed anew.
const REMAKE_AFTER: Duration = Duration::from_secs(60);
/// A Pod that is still there this long after its Job's deletion is on a node that no longer answers.
/// It can deliver no work, so its Job's name is freed.
const DELETION_PATIENCE: Duration = Duration::from_secs(3 * 60);

/// It is kept in the worktree's own folder, and so is forgotten when the worktree starts over.
#[derive(Clone, Serialize, Deserialize)]
pub struct JobRecord {
    pub context: String,
    pub namespace: String,
    pub name: String,
    pub uid: String,
}

impl JobRecord {
    pub fn cluster(&self, environment: &Environment) -> Result<Cluster, Trouble> {
        Cluster::open(&self.context, &self.namespace, environment)
    }
}

pub fn has_job(own_folder: &Path) -> bool {
    own_folder.join(RECORD).exists()
}

/// Deletes the worktree's Job, if it has one. If that fails, its Pod ends by itself once it is idle.
pub fn release(own_folder: &Path, environment: &Environment) {
    let Ok(job) = read_record::<JobRecord>(&own_folder.join(RECORD)) else { return };
    match job.cluster(environment).and_then(|cluster| cluster.delete_job(&job.name, &job.uid, true))
    {
        Ok(()) => drop(fs::remove_file(own_folder.join(RECORD))),
        Err(Trouble(_, cause)) => tracing::warn!(cause, job.name, "a Job could not be deleted"),
    }
}

/// Where a Pod keeps its own files.
pub fn pod_folder(data: &DataFolder) -> PathBuf {
    data.root().join("pod")
}

pub struct JobMaker<'a> {
    data: &'a DataFolder,
    environment: &'a Environment,
    /// A relative path of a template starts here.
    checkout: &'a Path,
    piece: &'a str,
    own_folder: PathBuf,
    /// The folders that the Pod needs beside the data folder.
    pub folders: Vec<PathBuf>,
    pub takes_secret: bool,
    /// When this made the present Job.
    made_at: Option<Instant>,
    deleted_at: Option<Instant>,
}

impl<'a> JobMaker<'a> {
    pub fn new(
        data: &'a DataFolder,
        environment: &'a Environment,
        checkout: &'a Path,
        piece: &'a str,
        own_folder: PathBuf,
    ) -> Self {
        Self {
            data,
            environment,
            checkout,
            piece,
            own_folder,
            folders: Vec::new(),
            takes_secret: true,
            made_at: None,
            deleted_at: None,
        }
    }

    pub fn manifest(&self, settings: &ClusterSettings) -> Result<JobManifest, Trouble> {
        let folder = self.own_folder.file_name().unwrap_or_default().to_string_lossy();
        let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' };
        let name = String::from_iter(
            format!("reprise-{}-{folder}", self.piece).chars().map(plain).take(NAME_CHARS),
        );
        let locate = |path: &String| {
            reach::expand(path, self.environment).unwrap_or_else(|| self.checkout.join(path))
        };
        let outside = self.folders.iter().filter(|it| !it.starts_with(self.data.root())).cloned();
        JobManifest::new(&JobParams {
            name: name.trim_end_matches('-'),
            home: &short_name(self.data.root()),
            piece: self.piece,
            image: &settings.image,
            secret: settings.secret.as_deref().filter(|_| self.takes_secret),
            template: settings.template.as_ref().map(locate).as_deref(),
            command: &["reprise", COMMAND, "init", &pod_folder(self.data).to_string_lossy()],
            folders: &Vec::from_iter([self.data.root().to_owned()].into_iter().chain(outside)),
        })
    }

    /// Takes one step towards a running Pod that has these settings, and returns its name once there
    /// is one. No launch may be running in the worktree, since any other Job is deleted.
    pub fn running_pod(
        &mut self,
        cluster: &Cluster,
        settings: &ClusterSettings,
    ) -> Result<(JobRecord, String), Setback> {
        let manifest = self.manifest(settings)?;
        let Some(job) = cluster.job(manifest.name())? else {
            self.record(settings, cluster.create_job(&manifest)?)?;
            return Err(Setback::NotYet);
        };
        let record = read_record::<JobRecord>(&self.own_folder.join(RECORD)).ok();
        let is_current = !job.is_being_deleted && job.digest.as_deref() == manifest.digest();
        let Some(record) = record.filter(|record| record.uid == job.uid && is_current) else {
            return Err(self.replace(cluster, &job.name, &job.uid));
        };
        let Some(pod) = cluster.pods(&job.uid)?.into_iter().next() else {
            return Err(if job.is_over {
                self.replace(cluster, &job.name, &job.uid)
            } else {
                self.delay(cluster, &job.uid, RunnerTrouble::BadTemplate)
            });
        };
        Err(match pod.state {
            PodState::Running => return Ok((record, pod.name)),
            PodState::Starting => self.delay(cluster, &pod.uid, RunnerTrouble::Unschedulable),
            PodState::Blocked(trouble) => trouble.into(),
            PodState::Ended(PodEnd::Exited(cause)) if self.is_new() => {
                Trouble(RunnerTrouble::ImageUnfit, cause).into()
            }
            PodState::Ended(PodEnd::OutOfMemory) if self.is_new() => Trouble(
                RunnerTrouble::BadTemplate,
                "The Pod ran out of memory before anything was started in it".into(),
            )
            .into(),
            PodState::Ended(_) | PodState::Terminating(_) => {
                self.replace(cluster, &job.name, &job.uid)
            }
        })
    }

    /// Whether the present Job is too young for a second to fare better.
    pub fn is_new(&self) -> bool {
        self.made_at.is_some_and(|at| at.elapsed() < REMAKE_AFTER)
    }

    /// Deletes a Job. A later step makes the next, once this one is gone.
    pub fn replace(&mut self, cluster: &Cluster, name: &str, uid: &str) -> Setback {
        let waits_for_pod =
            self.deleted_at.get_or_insert_with(Instant::now).elapsed() < DELETION_PATIENCE;
        cluster
            .delete_job(name, uid, waits_for_pod)
            .map_or_else(Setback::from, |()| Setback::NotYet)
    }

    fn record(
        &mut self,
        settings: &ClusterSettings,
        JobFacts { name, uid, .. }: JobFacts,
    ) -> io::Result<()> {
        (self.made_at, self.deleted_at) = (Some(Instant::now()), None);
        let record = JobRecord {
            context: settings.context.clone(),
            namespace: settings.namespace.clone(),
            name,
            uid,
        };
        fs::create_dir_all(&self.own_folder)
            .and_then(|()| write_record(&self.own_folder.join(RECORD), &record))
    }

    /// Looks for an event that says what delays a Job or a Pod. A full quota frees up like a full node.
    fn delay(&self, cluster: &Cluster, uid: &str, trouble: RunnerTrouble) -> Setback {
        let is_late = self.made_at.is_none_or(|at| at.elapsed() > USUAL_START);
        match is_late.then(|| cluster.last_warning(uid)) {
            Some(Ok(Some(cause))) if cause.contains("exceeded quota") => {
                Trouble(RunnerTrouble::Unschedulable, cause).into()
            }
            Some(Ok(Some(cause))) => Trouble(trouble, cause).into(),
            Some(Err(trouble)) => trouble.into(),
            Some(Ok(None)) | None => Setback::NotYet,
        }
    }
}
