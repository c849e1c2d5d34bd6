//! Builds a Job from the user's Pod template and what Reprise has to set itself.

use std::path::{Path, PathBuf};

use k8s_openapi::DeepMerge;
use reprise_core::RunnerTrouble;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::client::Trouble;

pub(crate) const CONTAINER: &str = "workspace";
pub(crate) const HOME: &str = "reprise/home";
pub(crate) const PIECE: &str = "reprise/piece";
pub(crate) const DIGEST: &str = "reprise/digest";
/// The Secret's keys have this before their names, so that only an agent gets them as they are.
pub const SECRET_PREFIX: &str = "REPRISE_SECRET_";
/// A failed Pod says why it failed, which an engine that was away for a night still has to read.
const KEPT_SECONDS: u32 = 24 * 60 * 60;

pub struct JobParams<'a> {
    pub name: &'a str,
    /// The short name of the data folder.
    pub home: &'a str,
    /// The piece's token.
    pub piece: &'a str,
    pub image: &'a str,
    pub secret: Option<&'a str>,
    pub template: Option<&'a Path>,
    pub command: &'a [&'a str],
    /// Each becomes an empty folder that the Pod can write to.
    pub folders: &'a [PathBuf],
}

pub struct JobManifest(Value);

impl JobManifest {
    pub fn new(params: &JobParams) -> Result<Self, Trouble> {
        let template = params.template.map_or(Ok(json!({"spec": {}})), |file| {
            read_template(file).map_err(|cause| {
                Trouble(RunnerTrouble::BadTemplate, format!("{}: {cause}", file.display()))
            })
        })?;
        let labels = json!({"app.kubernetes.io/managed-by": "reprise", HOME: params.home, PIECE: params.piece});
        let mut pod = json!({
            "metadata": {"annotations": {"cluster-autoscaler.kubernetes.io/safe-to-evict": "false"}},
            "spec": {"enableServiceLinks": false, "containers": [{}]},
        });
        pod.merge_from(template);
        pod.merge_from(json!({
            "metadata": {"labels": labels},
            "spec": {"restartPolicy": "Never", "automountServiceAccountToken": false},
        }));
        let mut container = json!({"securityContext": {"allowPrivilegeEscalation": false}});
        container.merge_from(pod["spec"]["containers"][0].take());
        container.merge_from(json!({
            "name": CONTAINER,
            "image": params.image,
            "command": params.command,
            "args": [],
            "terminationMessagePolicy": "FallbackToLogsOnError",
        }));
        if let Some(name) = params.secret {
            append(
                &mut container["envFrom"],
                json!({"prefix": SECRET_PREFIX, "secretRef": {"name": name}}),
            );
        }
        for (index, folder) in params.folders.iter().enumerate() {
            let name = format!("reprise-{index}");
            append(&mut pod["spec"]["volumes"], json!({"name": name, "emptyDir": {}}));
            append(
                &mut container["volumeMounts"],
                json!({"name": name, "mountPath": folder.to_string_lossy()}),
            );
        }
        pod["spec"]["containers"][0] = container;
        let digest = reprise_core::text::hex(&Sha256::digest(pod.to_string())[..8]);
        Ok(Self(json!({
            "apiVersion": "batch/v1",
            "kind": "Job",
            "metadata": {"name": params.name, "labels": labels, "annotations": {DIGEST: digest}},
            "spec": {"backoffLimit": 0, "ttlSecondsAfterFinished": KEPT_SECONDS, "template": pod},
        })))
    }

    pub fn name(&self) -> &str {
        self.0["metadata"]["name"].as_str().unwrap_or_default()
    }

    /// A value that changes with the image, the Secret's name and the template.
    pub fn digest(&self) -> Option<&str> {
        self.0["metadata"]["annotations"][DIGEST].as_str()
    }

    pub(crate) fn json(&self) -> String {
        self.0.to_string()
    }
}

/// Reads a Pod, or only its `metadata` and `spec`.
fn read_template(file: &Path) -> Result<Value, String> {
    let bytes = std::fs::read(file).map_err(|error| error.to_string())?;
    let pod: Value = serde_saphyr::from_str(&encoding_rs::UTF_8.decode(&bytes).0)
        .map_err(|error| error.to_string())?;
    let is_known = |key: &String| ["apiVersion", "kind", "metadata", "spec"].contains(&&**key);
    if !pod["spec"].is_object()
        || pod.get("kind").is_some_and(|kind| kind != "Pod")
        || !pod.as_object().is_some_and(|it| it.keys().all(is_known))
    {
        return Err("it must describe a Pod, with everything under `spec` or `metadata`".into());
    }
    if pod["spec"].get("containers").is_some_and(|list| !list[0].is_object()) {
        return Err(
            "`spec.containers` must be a list, whose first item is the task's container".into()
        );
    }
    // A Job names its Pod, and puts it in its own namespace.
    let kept = ["labels", "annotations"]
        .into_iter()
        .filter_map(|key| Some((key, pod["metadata"].get(key)?.clone())));
    Ok(json!({"metadata": Value::from_iter(kept), "spec": pod["spec"]}))
}

/// Anything else than a list is left for the API server to refuse.
fn append(list: &mut Value, item: Value) {
    match list {
        Value::Null => *list = json!([item]),
        Value::Array(items) => items.push(item),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEMPLATE: &str = "kind: Pod\nmetadata:\n  name: mine\n  labels: {team: a}\nspec:\n  restartPolicy: Always\n  \
        automountServiceAccountToken: true\n  volumes: [{name: cache, emptyDir: {}}]\n  containers:\n    - name: mine\n      \
        resources: {limits: {memory: 1Gi}}\n    - {name: db, image: postgres}\n";

    fn job(template: &[u8]) -> Result<Value, Trouble> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, template).unwrap();
        let params = JobParams {
            name: "job",
            home: "home",
            piece: "piece",
            image: "image",
            secret: Some("key"),
            template: Some(file.path()),
            command: &["reprise"],
            folders: &["/data".into()],
        };
        JobManifest::new(&params).map(|it| it.0)
    }

    #[test]
    fn a_template_adds_to_the_pod_but_cannot_turn_on_restarts_or_a_token() {
        let job = job(TEMPLATE.as_bytes()).unwrap();
        let (pod, spec) = (&job["spec"]["template"], &job["spec"]["template"]["spec"]);
        assert_eq!(job["spec"]["backoffLimit"], 0);
        assert_eq!(
            (&spec["restartPolicy"], &spec["automountServiceAccountToken"]),
            (&json!("Never"), &json!(false))
        );
        assert_eq!(
            (&pod["metadata"]["labels"]["team"], &pod["metadata"]["name"]),
            (&json!("a"), &Value::Null)
        );
        assert_eq!(spec["containers"][0]["name"], CONTAINER);
        assert_eq!(spec["containers"][0]["resources"]["limits"]["memory"], "1Gi");
        assert_eq!(spec["containers"][1], json!({"name": "db", "image": "postgres"}));
        assert_eq!(spec["volumes"].as_array().unwrap().len(), 2);
    }

    #[test]
    fn a_template_means_the_same_however_it_was_saved() {
        let windows = format!("\u{feff}{}", TEMPLATE.replace('\n', "\r\n"));
        let wide = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
        for saved in [windows.as_bytes(), &wide, format!("---\n{TEMPLATE}\n\n").as_bytes()] {
            assert_eq!(job(saved), job(TEMPLATE.as_bytes()));
        }
    }

    #[test]
    fn a_file_that_is_no_pod_is_refused_with_the_cause() {
        for (text, cause) in [
            ("", "must describe a Pod"),
            ("- a\n", "must describe a Pod"),
            ("resources: {}\n", "must describe a Pod"),
            ("kind: Job\nspec: {}\n", "must describe a Pod"),
            ("spec:\n  containers: {name: a}\n", "must be a list"),
            ("spec:\n  containers: []\n", "must be a list"),
            ("spec: {\n", "line"),
        ] {
            let Trouble(trouble, said) = job(text.as_bytes()).unwrap_err();
            assert!(
                trouble == RunnerTrouble::BadTemplate && said.contains(cause),
                "{text}: {said}"
            );
        }
    }
}
