//! The connection to an API server, and the requests that Reprise makes of it.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::{Event, Pod};
use kube::api::{DeleteParams, ListParams, Preconditions};
use kube::config::{ExecInteractiveMode, KubeConfigOptions, Kubeconfig};
use kube::{Api, Client, Config, Resource};
use reprise_core::{Environment, RunnerTrouble, reach};

use crate::RUNTIME;
use crate::manifest::{DIGEST, HOME, JobManifest, PIECE};
use crate::pod::PodFacts;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(20);

/// The clients, by their kubeconfig files and context. Making one may run a login plugin, so all
/// jobs share it.
static CLIENTS: Mutex<BTreeMap<ClientKey, Client>> = Mutex::new(BTreeMap::new());
type ClientKey = (Vec<PathBuf>, String);

/// What is in the way, and what the cluster said of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trouble(pub RunnerTrouble, pub String);

/// One namespace of one cluster.
pub struct Cluster {
    pub(crate) client: Client,
    pub(crate) namespace: String,
    key: ClientKey,
}

pub struct JobFacts {
    pub name: String,
    pub uid: String,
    /// The token of its piece.
    pub piece: Option<String>,
    /// The [digest](JobManifest::digest) of the manifest that it was made from.
    pub digest: Option<String>,
    pub is_being_deleted: bool,
    /// It will make no further Pod.
    pub is_over: bool,
}

impl Cluster {
    /// Reads the kubeconfig that `environment` leads to. It sends no request.
    pub fn open(
        context: &str,
        namespace: &str,
        environment: &Environment,
    ) -> Result<Self, Trouble> {
        let named = environment.get("KUBECONFIG").filter(|it| !it.is_empty());
        let files = match named {
            Some(paths) => std::env::split_paths(paths).collect(),
            None => Vec::from_iter(reach::expand("~/.kube/config", environment)),
        };
        let (key, mut clients) = ((files, context.to_owned()), clients());
        let client = match clients.get(&key) {
            Some(client) => client.clone(),
            None => new_client(&key, environment)
                .map_err(|cause| Trouble(RunnerTrouble::Refused, cause))?,
        };
        clients.insert(key.clone(), client.clone());
        Ok(Self { client, namespace: namespace.to_owned(), key })
    }

    pub fn version(&self) -> Result<String, Trouble> {
        Ok(self.call(self.client.apiserver_version())?.git_version)
    }

    pub fn job(&self, name: &str) -> Result<Option<JobFacts>, Trouble> {
        Ok(self.call(self.api::<Job>().get_opt(name))?.map(JobFacts::from))
    }

    /// Lists the Jobs of the data folder with this short name.
    pub fn jobs(&self, home: &str) -> Result<Vec<JobFacts>, Trouble> {
        let own = ListParams::default().labels(&format!("{HOME}={home}"));
        Ok(self.call(self.api::<Job>().list(&own))?.into_iter().map(JobFacts::from).collect())
    }

    /// The manifest is sent as it is and checked strictly, so that a misspelt field of the Pod
    /// template is named and not dropped.
    pub fn create_job(&self, manifest: &JobManifest) -> Result<JobFacts, Trouble> {
        let path =
            format!("/apis/batch/v1/namespaces/{}/jobs?fieldValidation=Strict", self.namespace);
        let request = http::Request::post(path).header("content-type", "application/json");
        let request = request.body(manifest.json().into_bytes()).map_err(kube::Error::HttpError);
        Ok(self.call(async { self.client.request::<Job>(request?).await })?.into())
    }

    /// With `waits_for_pod`, the Job stays until its Pod is gone, and so keeps a second from being
    /// made under its name.
    pub fn delete_job(&self, name: &str, uid: &str, waits_for_pod: bool) -> Result<(), Trouble> {
        let params =
            if waits_for_pod { DeleteParams::foreground() } else { DeleteParams::background() };
        let params = params
            .preconditions(Preconditions { uid: Some(uid.to_owned()), resource_version: None });
        self.call(async {
            match self.api::<Job>().delete(name, &params).await {
                Err(kube::Error::Api(status)) if matches!(status.code, 404 | 409) => Ok(()),
                result => result.map(drop),
            }
        })
    }

    /// Lists the Pods of the Job with this uid.
    pub fn pods(&self, job_uid: &str) -> Result<Vec<PodFacts>, Trouble> {
        let own =
            ListParams::default().labels(&format!("batch.kubernetes.io/controller-uid={job_uid}"));
        self.call(async {
            Ok(self.api::<Pod>().list(&own).await?.into_iter().map(PodFacts::from).collect())
        })
    }

    /// Only events say why a Job has no Pod, or why a Pod's volume cannot be mounted.
    pub fn last_warning(&self, uid: &str) -> Result<Option<String>, Trouble> {
        let own = ListParams::default().fields(&format!("involvedObject.uid={uid},type=Warning"));
        let events = self.call(self.api::<Event>().list(&own))?.into_iter();
        let events = events.filter(|it| it.reason.as_deref() != Some("FailedScheduling"));
        Ok(events.max_by_key(|it| it.last_timestamp.clone()).and_then(|it| it.message))
    }

    pub(crate) fn api<K: Resource<Scope = NamespaceResourceScope, DynamicType = ()>>(
        &self,
    ) -> Api<K> {
        Api::namespaced(self.client.clone(), &self.namespace)
    }

    /// A request runs on a thread of its own. Parsing a Pod takes much stack, whose pages the caller's
    /// thread would keep for as long as its task runs.
    pub(crate) fn call<T: Send>(
        &self,
        request: impl Future<Output = kube::Result<T>> + Send,
    ) -> Result<T, Trouble> {
        let run =
            || RUNTIME.block_on(async { tokio::time::timeout(REQUEST_TIMEOUT, request).await });
        let answer = thread::scope(|scope| {
            thread::Builder::new().spawn_scoped(scope, run).ok()?.join().ok()
        });
        let trouble = match answer {
            Some(Ok(Ok(answer))) => return Ok(answer),
            Some(Ok(Err(error))) => trouble_of(&error),
            Some(Err(_)) => {
                Trouble(RunnerTrouble::Unreachable, "The API server does not answer".into())
            }
            None => Trouble(
                RunnerTrouble::Unreachable,
                "No request could be made on this machine".into(),
            ),
        };
        // The next client reads the kubeconfig again, in which the user may have logged in anew.
        clients().remove(&self.key);
        Err(trouble)
    }
}

impl From<Job> for JobFacts {
    fn from(Job { metadata, status, .. }: Job) -> Self {
        let status = status.unwrap_or_default();
        Self {
            name: metadata.name.unwrap_or_default(),
            uid: metadata.uid.unwrap_or_default(),
            piece: metadata.labels.and_then(|mut it| it.remove(PIECE)),
            digest: metadata.annotations.and_then(|mut it| it.remove(DIGEST)),
            is_being_deleted: metadata.deletion_timestamp.is_some(),
            is_over: status.failed > Some(0) || status.succeeded > Some(0),
        }
    }
}

fn clients() -> MutexGuard<'static, BTreeMap<ClientKey, Client>> {
    CLIENTS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn new_client((files, context): &ClientKey, environment: &Environment) -> Result<Client, String> {
    let faulty = |error: &dyn std::error::Error| {
        format!("The kubeconfig cannot be used: {}", with_causes(error))
    };
    let mut kubeconfig = Kubeconfig::default();
    for file in files.iter().filter(|file| file.exists()) {
        kubeconfig = Kubeconfig::read_from(file)
            .and_then(|it| kubeconfig.merge(it))
            .map_err(|it| faulty(&it))?;
    }
    let names = Vec::from_iter(kubeconfig.contexts.iter().map(|it| &*it.name));
    if !names.contains(&&**context) {
        let files = Vec::from_iter(files.iter().map(|it| it.display().to_string())).join(" or ");
        let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        return Err(format!("There is no context `{context}` in {files}, which has {known}"));
    }
    let options =
        KubeConfigOptions { context: Some(context.clone()), ..KubeConfigOptions::default() };
    let config = RUNTIME.block_on(Config::from_custom_kubeconfig(kubeconfig, &options));
    let mut config = config.map_err(|it| faulty(&it))?;
    config.default_retry = false;
    // A login plugin gets the piece's variables, since the engine's may be those of any other client.
    if let Some(plugin) = &mut config.auth_info.exec {
        let pair = |(name, value): (&String, &String)| {
            HashMap::from([("name".into(), name.clone()), ("value".into(), value.clone())])
        };
        plugin.env = Some(
            environment.0.iter().map(pair).chain(plugin.env.take().into_iter().flatten()).collect(),
        );
        plugin.interactive_mode = Some(ExecInteractiveMode::Never);
    }
    let _runtime = RUNTIME.enter();
    Client::try_from(config).map_err(|error| trouble_of(&error).1)
}

fn trouble_of(error: &kube::Error) -> Trouble {
    use RunnerTrouble::{BadTemplate, Refused, Unreachable, Unschedulable};
    use kube::client::AuthError;
    let (trouble, said) = match error {
        kube::Error::Api(status) => match status.code {
            403 if status.message.contains("exceeded quota") => {
                (Unschedulable, status.message.clone())
            }
            401 | 403 => (Refused, status.message.clone()),
            404 if status.details.as_ref().is_some_and(|it| it.kind == "namespaces") => {
                (Refused, status.message.clone())
            }
            400 | 422 => (BadTemplate, status.message.clone()),
            _ => (Unreachable, status.message.clone()),
        },
        // The error's own text would quote the plugin's command with every variable.
        kube::Error::Auth(AuthError::AuthExecRun { out, .. }) => (
            Refused,
            format!(
                "The kubeconfig's login plugin failed: {}",
                String::from_utf8_lossy(&out.stderr)
            ),
        ),
        kube::Error::Service(cause)
            if let Some(AuthError::AuthExecRun { out, .. }) = cause.downcast_ref() =>
        {
            (
                Refused,
                format!(
                    "The kubeconfig's login plugin failed: {}",
                    String::from_utf8_lossy(&out.stderr)
                ),
            )
        }
        kube::Error::Auth(error) => (Refused, with_causes(error)),
        error => {
            (Unreachable, format!("The connection to the API server failed: {}", last_cause(error)))
        }
    };
    Trouble(trouble, said)
}

fn last_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), last_cause)
}

/// The errors of `kube` mostly quote their cause already.
fn with_causes(error: &dyn std::error::Error) -> String {
    let (text, cause) = (error.to_string(), last_cause(error));
    if text.contains(&cause) { text } else { format!("{text}: {cause}") }
}
