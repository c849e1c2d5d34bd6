//! Running launches on Kubernetes: the settings, what a task may wait for there, and how a Pod ends.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::flow::{Flow, Runner};
use crate::{Account, Code, Failure, FailureKind, Refusal};

/// An autoscaler often finds room for a Pod within this time.
const SCHEDULING_PATIENCE: Duration = Duration::from_secs(60);
const OUTAGE_PATIENCE: Duration = Duration::from_secs(10 * 60);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ClusterSettings {
    pub context: String,
    pub namespace: String,
    pub image: String,
    pub secret: Option<String>,
    pub template: Option<String>,
}

impl Flow {
    /// Returns `None` if launches run on this machine.
    pub fn cluster(&self) -> Option<ClusterSettings> {
        let trimmed = |text: &Option<String>| text.as_ref().map(|it| it.trim().to_owned());
        (self.runner == Runner::Kubernetes).then(|| ClusterSettings {
            context: trimmed(&self.kubernetes_context).unwrap_or_default(),
            namespace: trimmed(&self.kubernetes_namespace).unwrap_or_default(),
            image: trimmed(&self.kubernetes_image).unwrap_or_default(),
            secret: trimmed(&self.kubernetes_secret),
            template: trimmed(&self.kubernetes_template),
        })
    }
}

impl ClusterSettings {
    pub fn check(&self) -> Result<(), Refusal> {
        let refuse =
            |message: &str, hint: &str| Err(Refusal::new(Code::BadSetting, message).hint(hint));
        let is_name_part = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        // The kubeconfig's current context is no default, because people switch it while a piece runs.
        if self.context.is_empty() {
            let hint = "Set it to one of the names that `kubectl config get-contexts` lists.";
            return refuse("`runner` is `kubernetes`, but `kubernetes_context` is not set.", hint);
        }
        if self.image.is_empty() {
            let hint = "Set it to an image that has Reprise, git, the agent's CLI and your project's tools.";
            return refuse("`runner` is `kubernetes`, but `kubernetes_image` is not set.", hint);
        }
        if self.namespace.is_empty() || !self.namespace.chars().all(is_name_part) {
            let message = format!("`{}` cannot be a namespace.", self.namespace);
            return refuse(
                &message,
                "Set `kubernetes_namespace` to small letters, digits and hyphens.",
            );
        }
        Ok(())
    }

    /// Who pays. The logins and keys on this machine play no part in a Pod.
    pub fn account(&self) -> Account {
        let Self { context, namespace, secret, .. } = self;
        let name = secret.as_deref().unwrap_or_default();
        Account {
            label: match secret {
                Some(_) => format!("The Secret `{name}` in Kubernetes"),
                None => "Whatever its Pods are given, since `kubernetes_secret` is not set".into(),
            },
            withheld: None,
            fingerprint: format!("kubernetes {context} {namespace} {name}").replace('/', " "),
        }
    }
}

/// What keeps a launch from its Pod. None of these is a failure: the launch waits, and goes on by
/// itself when the cause is gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunnerTrouble {
    Unreachable,
    Unschedulable,
    ImageMissing,
    ImageUnfit,
    SecretMissing,
    BadTemplate,
    Refused,
}

impl RunnerTrouble {
    /// The title, the setting that is most likely at fault, and the fix.
    #[rustfmt::skip]
    fn row(self) -> (&'static str, Option<&'static str>, &'static str) {
        match self {
            Self::Unreachable   => ("The cluster cannot be reached", None,                        "Check the network, and your login to the cluster."),
            Self::Unschedulable => ("A Pod cannot be scheduled",     Some("kubernetes_template"), "Ask for less in the Pod template, or make room in the cluster."),
            Self::ImageMissing  => ("The image is missing",          Some("kubernetes_image"),    "Push the image, or name another."),
            Self::ImageUnfit    => ("The image cannot run tasks",    Some("kubernetes_image"),    "Name an image that has git, and this version of Reprise on its PATH."),
            Self::SecretMissing => ("The Secret is missing",         Some("kubernetes_secret"),   "Create it in the namespace, or name another."),
            Self::BadTemplate   => ("The Pod template is faulty",    Some("kubernetes_template"), "Correct the file."),
            Self::Refused       => ("The cluster refuses Reprise",   None,                        "`reprise doctor` checks your login and your rights."),
        }
    }

    pub fn title(self) -> &'static str {
        self.row().0
    }

    pub fn setting(self) -> Option<&'static str> {
        self.row().1
    }

    pub fn fix(self) -> &'static str {
        self.row().2
    }

    /// Whether waiting longer is unlikely to help. A Pod that finds no room gets some when one of
    /// the piece's other Pods ends.
    pub fn needs_person(self, waited: Duration, has_other_pods: bool) -> bool {
        match self {
            Self::Unreachable => waited >= OUTAGE_PATIENCE,
            Self::Unschedulable => waited >= SCHEDULING_PATIENCE && !has_other_pods,
            _ => true,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunnerWait {
    pub trouble: RunnerTrouble,
    /// What the cluster said.
    pub detail: String,
    pub needs_person: bool,
}

impl RunnerWait {
    /// Whether the piece starts no further task. Pods that only queue for room hold nothing up,
    /// since an autoscaler has to see them all.
    pub(crate) fn holds_runner(&self) -> bool {
        self.needs_person || self.trouble == RunnerTrouble::Unreachable
    }

    pub fn reason(&self) -> String {
        let (detail, fix) = (self.detail.trim().trim_end_matches('.'), self.trouble.fix());
        match self.needs_person {
            true => format!("{detail}. {fix} The work then goes on by itself."),
            false => format!("{detail}. Nothing has failed, and the work goes on by itself."),
        }
    }
}

/// How Kubernetes ended a launch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PodEnd {
    Deleted,
    Evicted(String),
    OutOfMemory,
    /// Its container ended for another cause, such as a restart of the node.
    Exited(String),
    /// The engine or the connection was lost just before the launch would have begun.
    NeverBegan,
    /// A person forced a quit while the cluster could not be reached.
    Abandoned,
}

impl PodEnd {
    pub fn failure(&self) -> Failure {
        let lost = |what: &str| {
            Failure::new(FailureKind::Lost, format!("{}.", what.trim().trim_end_matches('.')))
        };
        match self {
            Self::Deleted => lost("Its Pod was deleted"),
            Self::Evicted(message) => lost(&format!("Its Pod was evicted. {message}")),
            Self::Exited(message) => lost(&format!("Its Pod ended. {message}")),
            Self::NeverBegan => lost("The connection to its Pod was lost before it began"),
            Self::Abandoned => lost("It was given up while its Pod could not be reached"),
            Self::OutOfMemory => Failure::new(
                FailureKind::OutOfMemory,
                "Its Pod ran out of memory. The limit is `resources.limits.memory` in the Pod template.",
            ),
        }
    }
}
