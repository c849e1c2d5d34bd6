//! Runs `setup` or the gate: a shell command with a timeout, which passes or fails.

use std::time::Duration;

use reprise_core::flow::Flow;
use reprise_core::{Completion, ExitStatus, Failure, FailureKind, Span, StopReason};
use reprise_host::LaunchSpec;

use super::runner::{LaunchKind, Runner};
use crate::monitor::Monitored;
use crate::pod::pod_end;
use crate::update::Update;

pub struct Check<'a> {
    name: &'static str,
    kind: FailureKind,
    pub command: &'a str,
    timeout: Duration,
    timeout_key: &'static str,
}

impl<'a> Check<'a> {
    pub fn setup(flow: &'a Flow) -> Option<Self> {
        Some(Self {
            name: "Setup",
            kind: FailureKind::SetupFailed,
            command: flow.setup.as_deref()?,
            timeout: flow.setup_timeout.0,
            timeout_key: "setup_timeout",
        })
    }

    pub fn gate(command: &'a str, flow: &Flow) -> Self {
        Self {
            name: "The gate",
            kind: FailureKind::GateFailed,
            command,
            timeout: flow.gate_timeout.0,
            timeout_key: "gate_timeout",
        }
    }

    /// `command` is this check's own, with its paths relocated.
    pub fn spec(&self, runner: &Runner, command: &str) -> LaunchSpec {
        LaunchSpec {
            label: self.command.to_owned(),
            merge_output: true,
            timeout: Some(self.timeout),
            may_kill: true,
            ..runner.shell(command, &runner.folder)
        }
    }

    pub fn run(&self, runner: &Runner) -> Result<Completion, Failure> {
        let is_gate = self.kind == FailureKind::GateFailed;
        let command = match runner.relocation(&runner.folder) {
            Some(relocation) => {
                if is_gate {
                    relocation.check_own_environment()?;
                }
                relocation.command(self.command)?
            }
            None => self.command.to_owned(),
        };
        runner.start(
            self.spec(runner, &command),
            if is_gate { LaunchKind::Command } else { LaunchKind::Setup },
        )?;
        let exit = runner.wait(Monitored::Check)?;
        match pod_end(&runner.launch).map(|end| end.failure()) {
            Some(failure) if failure.is(FailureKind::OutOfMemory) => {
                return Err(failure
                    .with_kind(self.kind)
                    .after(&format!("{} was killed.", self.name)));
            }
            Some(failure) => runner.workspace.outbox.send(Update::WorktreeRemark {
                job: runner.order.reference.clone(),
                text: format!("{} was cut short. {}", self.name, failure.reason()),
            }),
            None => {}
        }
        let (name, key, limit) = (self.name, self.timeout_key, Span(self.timeout).in_words());
        let subject = match exit.stopped_for {
            Some(StopReason::Timeout) => format!("{name}, which `{key}` limits to {limit},"),
            _ => name.to_owned(),
        };
        match reprise_agents::check_failure(
            self.kind,
            &subject,
            &exit,
            &runner.launch.stdout_path(),
        ) {
            _ if exit.status == ExitStatus::Unknown => Ok(Completion::Interrupted),
            Some(failure) => Err(failure),
            None => Ok(Completion::Done),
        }
    }
}
