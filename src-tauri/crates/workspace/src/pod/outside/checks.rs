//! What the start of a piece and `reprise doctor` check of a cluster.

use std::path::Path;
use std::time::{Duration, Instant};

use reprise_cluster::{Cluster, JobFacts, Trouble, Wakeups};
use reprise_core::transcript::Level;
use reprise_core::{ClusterSettings, Code, Environment, Refusal, RunnerTrouble};
use reprise_git::delete_all;
use reprise_host::{DataFolder, short_name};

use super::connection::Connection;
use super::job::{JobMaker, pod_folder, release};
use super::waiting::Setback;
use crate::pod::message::{Link, Message, VERSION, unexpected};

/// This allows for the first pull of a large image.
const TRIAL_PATIENCE: Duration = Duration::from_secs(120);
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// The Job of the trial has this in place of a piece's token.
const TRIAL: &str = "doctor";

pub struct ClusterCheck {
    pub name: &'static str,
    pub level: Level,
    pub detail: String,
}

/// Refuses a start that could only wait. It sends no request, since an outage is waited out.
pub fn check_start(
    settings: &ClusterSettings,
    data: &DataFolder,
    checkout: &Path,
    environment: &Environment,
) -> Result<(), Refusal> {
    if cfg!(windows) {
        let refusal = Refusal::new(
            Code::BadSetting,
            "An engine on Windows cannot run tasks on Kubernetes, since a Pod takes over its paths.",
        );
        return Err(refusal.hint("Run Reprise in WSL, or set `runner` to `local`."));
    }
    settings.check()?;
    let refuse = |Trouble(_, cause), hint| {
        Refusal::new(
            Code::BadSetting,
            format!("Nothing was started. {}.", cause.trim_end_matches('.')),
        )
        .hint(hint)
    };
    JobMaker::new(data, environment, checkout, TRIAL, data.sandboxes())
        .manifest(settings)
        .map_err(|it| refuse(it, "Correct the file, or `kubernetes_template`."))?;
    let cluster = Cluster::open(&settings.context, &settings.namespace, environment);
    cluster.map(drop).map_err(|it| refuse(it, "Correct `kubernetes_context`, or set KUBECONFIG."))
}

/// Checks the cluster and the rights. With `programs`, which must be in the image, it then starts one
/// Pod, since only that shows what the image and the Secret hold.
pub fn check_cluster(
    settings: &ClusterSettings,
    data: &DataFolder,
    checkout: &Path,
    environment: &Environment,
    programs: Option<Vec<String>>,
) -> Vec<ClusterCheck> {
    let mut checks = Vec::new();
    if let Err(refusal) = check_start(settings, data, checkout, environment) {
        return vec![check(
            "Kubernetes",
            Level::Error,
            format!(
                "{} {}",
                refusal.message.trim_start_matches("Nothing was started. "),
                refusal.hint.unwrap_or_default()
            ),
        )];
    }
    let own_folder = data.sandboxes().join(TRIAL).join(std::process::id().to_string());
    let maker = JobMaker::new(data, environment, checkout, TRIAL, own_folder.clone());
    let trial = Trial { settings, data, checks: &mut checks };
    if let Err(Trouble(trouble, cause)) = trial.run(environment, maker, programs) {
        let fix = if trouble == RunnerTrouble::Refused {
            "Log in to the cluster, and apply Reprise's rbac.yaml."
        } else {
            trouble.fix()
        };
        checks.push(check(
            "Kubernetes",
            Level::Error,
            format!("{}: {}. {fix}", trouble.title(), cause.trim().trim_end_matches('.')),
        ));
    }
    release(&own_folder, environment);
    let _ =
        delete_all(&own_folder).and_then(|()| std::fs::remove_dir(data.sandboxes().join(TRIAL)));
    checks
}

fn check(name: &'static str, level: Level, detail: String) -> ClusterCheck {
    ClusterCheck { name, level, detail }
}

struct Trial<'a> {
    settings: &'a ClusterSettings,
    data: &'a DataFolder,
    checks: &'a mut Vec<ClusterCheck>,
}

impl Trial<'_> {
    fn run(
        mut self,
        environment: &Environment,
        mut maker: JobMaker,
        programs: Option<Vec<String>>,
    ) -> Result<(), Trouble> {
        let ClusterSettings { context, namespace, .. } = self.settings;
        let cluster = Cluster::open(context, namespace, environment)?;
        self.checks.push(check(
            "Cluster",
            Level::Success,
            format!("Kubernetes {}, in the context {context}", cluster.version()?),
        ));
        let missing = cluster.missing_rights()?;
        if !missing.is_empty() {
            return Err(Trouble(
                RunnerTrouble::Refused,
                format!("In the namespace {namespace} you may not {}", missing.join(", ")),
            ));
        }
        self.checks.push(check(
            "Rights",
            Level::Success,
            format!("Enough, in the namespace {namespace}"),
        ));
        let Some(programs) = programs else { return Ok(()) };
        let began = Instant::now();
        loop {
            let trouble = match maker
                .running_pod(&cluster, self.settings)
                .and_then(|(_, pod)| self.look_into(&cluster, &pod, &programs))
            {
                Ok(()) => return Ok(()),
                Err(Setback::NotYet) => Trouble(
                    RunnerTrouble::Unschedulable,
                    "A trial Pod did not start in time".into(),
                ),
                Err(Setback::Trouble(trouble)) => trouble,
                Err(Setback::Failed(failure)) => {
                    return Err(Trouble(RunnerTrouble::Refused, failure.reason()));
                }
            };
            if trouble.0 != RunnerTrouble::Unschedulable || began.elapsed() > TRIAL_PATIENCE {
                return Err(trouble);
            }
            std::thread::sleep(POLL_INTERVAL);
        }
    }

    fn look_into(
        &mut self,
        cluster: &Cluster,
        pod: &str,
        programs: &[String],
    ) -> Result<(), Setback> {
        let (ClusterSettings { image, secret, .. }, wakeups) = (self.settings, Wakeups::default());
        let (mut connection, welcome) =
            Connection::open(cluster, pod, &pod_folder(self.data), wakeups.subscribe())?;
        connection.check_version()?;
        connection.send(&Message::Find(programs.to_vec()))?;
        self.checks.push(match connection.receive()?.0 {
            Message::Missing(missing) if missing.is_empty() => check(
                "Image",
                Level::Success,
                format!("{image} has Reprise {VERSION}, {}", programs.join(", ")),
            ),
            Message::Missing(missing) => check(
                "Image",
                Level::Error,
                format!("{image} lacks {}. Install that in the image.", missing.join(", ")),
            ),
            other => return Err(unexpected(&other).into()),
        });
        let keys = Vec::from_iter(welcome.secrets.0.into_keys()).join(", ");
        self.checks.push(match secret {
            Some(name) if keys.is_empty() => check("Secret", Level::Error, format!("{name} is empty. Put the agent's key in it, under the name of its variable.")),
            Some(name) => check("Secret", Level::Success, format!("{name} has {keys}")),
            None => check("Secret", Level::Warning, "`kubernetes_secret` is not set, so an agent has only the variables of the image and the template.".into()),
        });
        connection.say_collected();
        Ok(())
    }
}

/// A Job of this data folder that no piece needs.
pub struct Stray {
    cluster: Cluster,
    job: JobFacts,
}

impl Stray {
    pub fn name(&self) -> &str {
        &self.job.name
    }

    pub fn delete(&self) -> bool {
        self.cluster.delete_job(&self.job.name, &self.job.uid, true).is_ok()
    }
}

/// `is_needed` takes a piece's token. It is asked after the Jobs are listed, so none can be too new for it.
pub fn strays<Needed: Fn(&str) -> bool>(
    settings: &ClusterSettings,
    data: &DataFolder,
    environment: &Environment,
    needed: impl FnOnce() -> Needed,
) -> Vec<Stray> {
    let open = || Cluster::open(&settings.context, &settings.namespace, environment);
    let jobs =
        open().and_then(|cluster| cluster.jobs(&short_name(data.root()))).unwrap_or_default();
    let is_needed = needed();
    let is_stray =
        |job: &JobFacts| !job.is_being_deleted && !job.piece.as_deref().is_some_and(&is_needed);
    jobs.into_iter()
        .filter(is_stray)
        .filter_map(|job| Some(Stray { cluster: open().ok()?, job }))
        .collect()
}
