//! A namespace for one test, with the shipped RBAC, and a sealed Reprise that has only those rights.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufReader, Write};
use std::ops::Deref;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::{env, fs, thread};

use reprise_testkit::claude::{Model, bash};
use reprise_testkit::{Run, Sandbox};
use serde_json::{Value, json};

use crate::forwarder::Forwarder;

pub const KEY: &str = "made-up-key-of-the-secret";
/// This blocks until the test [releases](Namespace::release) the Pod.
pub const HOLD: &str = "touch /tmp/held; until [ -e /tmp/go ]; do sleep 0.1; done";

pub struct Namespace {
    pub sandbox: Sandbox,
    pub model: Model,
    /// All that Reprise sends to the API server goes through this.
    pub api: Forwarder,
    pub name: String,
    pub image: String,
    seen: Arc<Mutex<Seen>>,
    watch: Child,
}

/// What a watch of the Pods has shown.
#[derive(Default)]
pub struct Seen {
    pub nodes: BTreeSet<String>,
    pub pods: BTreeSet<String>,
    /// The Job of each Pod whose container runs now.
    running: BTreeMap<String, String>,
    doubled: Vec<String>,
}

impl Deref for Namespace {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

fn given(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("{name} is not set: run scripts/check-kubernetes"))
}

/// This has the rights of an administrator, which Reprise never gets.
fn kubectl(namespace: &str, args: &[&str]) -> Command {
    let mut command = Command::new("kubectl");
    command
        .args(["--kubeconfig", &given("REPRISE_TEST_KUBECONFIG"), "--namespace", namespace])
        .args(args);
    command
}

impl Namespace {
    pub fn new() -> Self {
        let name = format!("reprise-test-{}", fastrand::u32(..));
        let (sandbox, model) = Sandbox::new().with_model();
        let rbac = include_str!("../../packaging/kubernetes/rbac.yaml")
            .replace(": reprise\n", &format!(": {name}\n"));
        let rbac = sandbox.write(sandbox.root().join("rbac.yaml"), &rbac);
        let admin = |args: &[&str]| Run::of(&mut kubectl(&name, args)).success();
        admin(&["apply", "-f", rbac.to_str().unwrap()]);
        let literals = [
            format!("ANTHROPIC_API_KEY={KEY}"),
            format!("ANTHROPIC_BASE_URL={}", url_for_pods(&model)),
        ];
        admin(&[
            "create",
            "secret",
            "generic",
            "agent",
            "--from-literal",
            &literals[0],
            "--from-literal",
            &literals[1],
        ]);

        let mut cluster = admin(&["config", "view", "--minify", "--flatten", "-o", "json"]).json()
            ["clusters"][0]["cluster"]
            .take();
        let server = cluster["server"].as_str().unwrap().trim_start_matches("https://").to_owned();
        let (host, port) = server.rsplit_once(':').unwrap_or((&server, "443"));
        let api = Forwarder::start("127.0.0.1", &format!("{host}:{port}"));
        (cluster["server"], cluster["tls-server-name"]) =
            (format!("https://{}", api.address).into(), host.into());
        let kubeconfig = json!({
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "engine", "user": {"token": admin(&["create", "token", "reprise-engine"]).stdout.trim()}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "engine"}}],
        });
        sandbox.write(sandbox.home().join(".kube/config"), &kubeconfig.to_string());

        let mut watch =
            kubectl(&name, &["get", "pods", "--watch", "--output-watch-events", "-o", "json"])
                .stdout(Stdio::piped())
                .spawn()
                .unwrap();
        let (events, seen) =
            (BufReader::new(watch.stdout.take().unwrap()), Arc::<Mutex<Seen>>::default());
        let own = seen.clone();
        thread::spawn(move || {
            serde_json::Deserializer::from_reader(events)
                .into_iter()
                .map_while(Result::ok)
                .for_each(|it| own.lock().unwrap().note(&it))
        });
        let namespace =
            Self { sandbox, model, api, name, image: given("REPRISE_TEST_IMAGE"), seen, watch };
        let template = namespace.template("pod", |_| {});
        let settings = [
            ("context", "test"),
            ("namespace", &namespace.name),
            ("image", &namespace.image),
            ("secret", "agent"),
            ("template", &template),
        ];
        let settings = settings.map(|(key, value)| format!("kubernetes_{key}={value}"));
        let fixed = ["config", "--app", "runner=kubernetes", "verdict=false", "backoff=0s"];
        namespace
            .reprise(&Vec::from_iter(fixed.into_iter().chain(settings.iter().map(String::as_str))))
            .success();
        namespace
    }

    /// Writes a Pod template in which `change` has edited the task's container, and returns its path.
    pub fn template(&self, name: &str, change: impl FnOnce(&mut Value)) -> String {
        let base = env::var("REPRISE_TEST_TEMPLATE")
            .map(|file| serde_json::from_slice(&fs::read(file).unwrap()).unwrap());
        let mut pod: Value = base.unwrap_or(json!({"spec": {"containers": [{"env": []}]}}));
        let container = &mut pod["spec"]["containers"][0];
        for name in ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER"] {
            container["env"].as_array_mut().unwrap().push(json!({"name": name, "value": "1"}));
        }
        change(container);
        self.write(self.root().join(format!("{name}.yaml")), &pod.to_string()).display().to_string()
    }

    #[track_caller]
    pub fn kubectl(&self, args: &[&str]) -> Run {
        Run::of(&mut kubectl(&self.name, args))
    }

    /// Waits for a Pod of this worktree in which `HOLD` has been reached.
    #[track_caller]
    pub fn held_pod(&self, worktree: &str) -> String {
        self.wait_for(&format!("a Pod of {worktree} is held"), || {
            let running = self.seen.lock().unwrap().running.clone();
            let mut pods = running
                .into_iter()
                .filter(|(_, job)| job.ends_with(&format!("-{worktree}")))
                .map(|it| it.0);
            pods.find(|pod| self.kubectl(&["exec", pod, "--", "test", "-e", "/tmp/held"]).code == 0)
        })
    }

    #[track_caller]
    pub fn release(&self, pod: &str) {
        // The Pod may be gone before kubectl has heard that this worked.
        self.kubectl(&["exec", pod, "--", "touch", "/tmp/go"]);
    }

    pub fn evict(&self, pod: &str) {
        let path = format!("/api/v1/namespaces/{}/pods/{pod}/eviction", self.name);
        let mut kubectl = kubectl(&self.name, &["create", "--raw", &path, "-f", "-"])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let eviction =
            json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}});
        kubectl.stdin.take().unwrap().write_all(eviction.to_string().as_bytes()).unwrap();
        assert!(kubectl.wait().unwrap().success());
    }

    pub fn seen<T>(&self, look: impl FnOnce(&Seen) -> T) -> T {
        look(&self.seen.lock().unwrap())
    }

    /// The texts of the piece's events of this kind.
    pub fn events(&self, piece: &str, kind: &str) -> Vec<String> {
        let events = self.reprise(&["events", piece, "--json"]).success().json_lines();
        events
            .iter()
            .filter(|it| it["kind"] == kind)
            .map(|it| it["text"].as_str().unwrap().to_owned())
            .collect()
    }

    /// Checks that no Job or Pod is left, and that no worktree ever had two Pods running.
    #[track_caller]
    pub fn expect_clean(&self) {
        self.wait_until("no Job or Pod is left", || {
            self.kubectl(&["get", "jobs,pods", "-o", "name"]).success().stdout.is_empty()
        });
        assert_eq!(self.seen(|it| it.doubled.clone()), [""; 0]);
    }
}

impl Drop for Namespace {
    fn drop(&mut self) {
        if thread::panicking() {
            let events = self.reprise(&["events", "p"]).stdout + &self.evidence();
            eprintln!(
                "--- events\n{events}--- cluster\n{}",
                self.kubectl(&["get", "jobs,pods,events"]).stdout
            );
        }
        let _ = self.watch.kill().and_then(|()| self.watch.wait());
        self.kubectl(&["delete", "namespace", &self.name, "--wait=false"]);
    }
}

impl Seen {
    fn note(&mut self, event: &Value) {
        let (pod, text) =
            (&event["object"], |value: &Value| value.as_str().unwrap_or_default().to_owned());
        let (name, job) =
            (text(&pod["metadata"]["name"]), text(&pod["metadata"]["labels"]["job-name"]));
        self.running.remove(&name);
        if event["type"] != "DELETED"
            && pod["status"]["containerStatuses"][0]["state"]["running"].is_object()
        {
            self.doubled.extend(self.running.values().find(|it| **it == job).cloned());
            self.nodes.insert(text(&pod["spec"]["nodeName"]));
            self.pods.insert(name.clone());
            self.running.insert(name, job);
        }
    }
}

/// The mock itself listens on loopback alone.
pub fn url_for_pods(model: &Model) -> String {
    format!(
        "http://{}",
        Forwarder::start(&given("REPRISE_TEST_HOST"), model.url().trim_start_matches("http://"))
            .address
    )
}

pub fn hold() -> Value {
    bash(HOLD)
}

pub fn agent_task(id: &str, script: &str) -> String {
    format!("[[task]]\nid = '{id}'\nbrief = 'Do {id}. @script {script}'\n")
}

pub fn command_task(id: &str, command: &str) -> String {
    format!("[[task]]\nid = '{id}'\ncommand = {}\n", json!(command))
}
