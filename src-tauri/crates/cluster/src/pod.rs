//! Reads a Pod's state, with its cause. A Job only ever says that its Pod failed.

use std::time::Duration;

use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::jiff::Timestamp;
use reprise_core::{PodEnd, RunnerTrouble};

use crate::client::Trouble;
use crate::manifest::CONTAINER;

/// A Pod that is still there this long after its grace period is on a node that no longer answers.
const OVERDUE: Duration = Duration::from_secs(60);

pub struct PodFacts {
    pub name: String,
    pub uid: String,
    pub state: PodState,
}

#[derive(Debug, PartialEq, Eq)]
pub enum PodState {
    Starting,
    Blocked(Trouble),
    Running,
    /// Its container is still there, so its files can be copied.
    Terminating(PodEnd),
    Ended(PodEnd),
}

impl From<Pod> for PodFacts {
    fn from(pod: Pod) -> Self {
        let state = state_of(&pod);
        Self {
            name: pod.metadata.name.unwrap_or_default(),
            uid: pod.metadata.uid.unwrap_or_default(),
            state,
        }
    }
}

fn state_of(pod: &Pod) -> PodState {
    let status = pod.status.clone().unwrap_or_default();
    let text = |text: &Option<String>| text.clone().unwrap_or_default();
    let condition = |name: &str, value: &str| {
        status.conditions.iter().flatten().find(|it| it.type_ == name && it.status == value)
    };
    let containers =
        || status.container_statuses.iter().chain(&status.init_container_statuses).flatten();
    let own = containers()
        .find(|it| it.name == CONTAINER)
        .and_then(|it| it.state.clone())
        .unwrap_or_default();
    let deleted_by = pod.metadata.deletion_timestamp.as_ref().map(|it| it.0);
    let disruption = match condition("DisruptionTarget", "True") {
        _ if status.reason.as_deref() == Some("Evicted") => {
            Some(PodEnd::Evicted(text(&status.message)))
        }
        Some(condition) => Some(PodEnd::Evicted(text(&condition.message))),
        None => deleted_by.map(|_| PodEnd::Deleted),
    };
    let is_over = own.terminated.is_some()
        || matches!(status.phase.as_deref(), Some("Failed" | "Succeeded"))
        || deleted_by.is_some_and(|at| own.running.is_none() || at + OVERDUE < Timestamp::now());
    if is_over {
        return PodState::Ended(disruption.unwrap_or_else(|| match own.terminated {
            Some(end) if end.reason.as_deref() == Some("OOMKilled") => PodEnd::OutOfMemory,
            Some(end) => PodEnd::Exited(format!(
                "Its container exited with status {}. {}",
                end.exit_code,
                text(&end.message).trim()
            )),
            // Only the node gives a message of its own, as when it shuts down or has no room after all.
            None => status.message.map_or(
                PodEnd::Exited("One of its other containers failed.".into()),
                PodEnd::Evicted,
            ),
        }));
    }
    if own.running.is_some() {
        return disruption.map_or(PodState::Running, PodState::Terminating);
    }
    if let Some(condition) = condition("PodScheduled", "False") {
        return PodState::Blocked(Trouble(RunnerTrouble::Unschedulable, text(&condition.message)));
    }
    let blocked =
        containers().filter_map(|it| it.state.as_ref()?.waiting.as_ref()).find_map(|waiting| {
            let trouble = match waiting.reason.as_deref()? {
                "ErrImagePull" | "ImagePullBackOff" | "ErrImageNeverPull" | "InvalidImageName" => {
                    RunnerTrouble::ImageMissing
                }
                "CreateContainerConfigError" if text(&waiting.message).starts_with("secret ") => {
                    RunnerTrouble::SecretMissing
                }
                "CreateContainerConfigError" | "CreateContainerError" => RunnerTrouble::BadTemplate,
                _ => return None,
            };
            Some(Trouble(trouble, text(&waiting.message)))
        });
    blocked.map_or(PodState::Starting, PodState::Blocked)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn state(deleted_by: Option<&str>, container: Value, mut status: Value) -> PodState {
        status["containerStatuses"] = json!([{"name": CONTAINER, "state": container}]);
        let pod = json!({"metadata": {"deletionTimestamp": deleted_by}, "status": status});
        state_of(&serde_json::from_value(pod).unwrap())
    }

    #[test]
    fn each_state_has_its_own_cause() {
        use {PodEnd::*, PodState::*, RunnerTrouble::*};
        let (soon, long_ago) = (Some("2999-01-01T00:00:00Z"), Some("2020-01-01T00:00:00Z"));
        let (running, none) = (|| json!({"running": {}}), || json!({}));
        let waiting = |reason, message| json!({"waiting": {"reason": reason, "message": message}});
        let killed = |reason| json!({"terminated": {"reason": reason, "exitCode": 137}});
        let condition = |name, value| json!({"conditions": [{"type": name, "status": value, "message": "why"}]});
        let blocked = |trouble, said: &str| Blocked(Trouble(trouble, said.into()));
        let pressure = json!({"phase": "Failed", "reason": "Evicted", "message": "low on disk"});
        for (found, expected) in [
            (state(None, running(), none()), Running),
            (state(None, waiting("ContainerCreating", ""), none()), Starting),
            (
                state(None, none(), condition("PodScheduled", "False")),
                blocked(Unschedulable, "why"),
            ),
            (state(None, waiting("ImagePullBackOff", "no"), none()), blocked(ImageMissing, "no")),
            (
                state(
                    None,
                    waiting("CreateContainerConfigError", "secret \"a\" not found"),
                    none(),
                ),
                blocked(SecretMissing, "secret \"a\" not found"),
            ),
            (state(soon, running(), none()), Terminating(Deleted)),
            (
                state(soon, running(), condition("DisruptionTarget", "True")),
                Terminating(Evicted("why".into())),
            ),
            (
                state(long_ago, running(), condition("DisruptionTarget", "True")),
                Ended(Evicted("why".into())),
            ),
            (state(None, killed("Error"), pressure), Ended(Evicted("low on disk".into()))),
            (state(None, killed("OOMKilled"), none()), Ended(OutOfMemory)),
            // The runtime keeps this reason from an earlier kill of any process in the container.
            (state(soon, killed("OOMKilled"), none()), Ended(Deleted)),
        ] {
            assert_eq!(found, expected);
        }
    }
}
