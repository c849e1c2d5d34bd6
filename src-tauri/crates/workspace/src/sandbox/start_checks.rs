//! What the start of a piece checks of the sandbox, and what it tells the user about it.

use reprise_core::flow::Agent;
use reprise_core::flow::Flow;
use reprise_core::{ClusterSettings, Code, Refusal, reach};

use super::{HAS_OWN, Sandboxes, Workload, self_test};
use crate::order::SandboxSettings;

const NONE_ON_WINDOWS: &str = "Reprise has no sandbox on Windows yet. Tasks would be able to read, change \
                               and delete whatever you can, your keys and your other projects included.";
const OFF: &str = "The sandbox is off, so its tasks can read and change whatever you can.";
const SHARED_NETWORK: &str = "Tasks share this machine's network, since pasta is missing or does not work here. Two \
                              that bind one port clash, unless they use `$REPRISE_PORT`.";
const AGENTS_ALONE: &str = "On macOS only the agents' own sandboxes confine. Commands, `setup`, the gate and hooks \
                            can reach whatever you can.";

impl Sandboxes {
    /// Refuses if no sandbox can be made, so that a piece never starts without the one it asks for.
    pub fn check_start(&self) -> Result<(), Refusal> {
        if cfg!(windows) {
            let hint = "To accept that, once for all pieces: `reprise config --app sandbox=off`.";
            return Err(Refusal::new(Code::NoSandbox, NONE_ON_WINDOWS).hint(hint));
        }
        match HAS_OWN.then(|| self.try_tools()) {
            Some(Err(cause)) => {
                let message =
                    format!("Nothing was started, since tasks can have no sandbox here: {cause}");
                Err(Refusal::new(Code::NoSandbox, message).hint(self_test::fix(&cause)))
            }
            _ => Ok(()),
        }
    }

    /// Returns what the user should know of the sandboxes of a piece that uses these agents.
    pub fn notices(&self, flow: &Flow, agents: impl IntoIterator<Item = Agent>) -> Vec<String> {
        let SandboxSettings { is_on, allow, environment, checkout, .. } = &self.settings;
        if let Some(ClusterSettings { context, namespace, .. }) = flow.cluster() {
            return vec![format!(
                "Its tasks run in Pods, in the namespace {namespace} of {context}. Of your variables they get only those that `allow` names."
            )];
        }
        if !is_on {
            return vec![OFF.to_owned()];
        }
        let needs = Vec::from_iter(
            agents
                .into_iter()
                .map(|agent| reprise_agents::needs(agent, flow, environment, checkout, None)),
        );
        let is_a_profiles = |name: &str| {
            flow.profiles
                .values()
                .flat_map(|it| &it.env)
                .any(|it| it.ends_with(&format!("=${name}")))
        };
        let mut withheld = self.withheld(environment, Workload::Other);
        withheld.retain(|name| {
            !reach::is_session_variable(name)
                && !is_a_profiles(name)
                && !needs.iter().any(|it| it.claims(name))
        });
        let opened = Vec::from_iter(reach::openings(allow));
        let notices = [
        (!opened.is_empty())
            .then(|| format!("`allow` opens its sandbox to: {}.", opened.join(", "))),
        withheld.first().map(|first| {
            format!(
                "Its tasks lack these variables: {}. To pass one on, add `${first}` to `allow`.",
                withheld.join(", ")
            )
        }),
        (!HAS_OWN).then(|| AGENTS_ALONE.to_owned()),
        (HAS_OWN && self.tools().is_ok_and(|tools| tools.pasta.is_none()))
            .then(|| SHARED_NETWORK.to_owned()),
    ];
        notices.into_iter().flatten().collect()
    }
}
