//! Gets a Pod, copies the worktree to it, and starts the launch there. Until the launch is marked as
//! started, every step may be repeated.

use std::io::Seek;
use std::time::Instant;

use reprise_cluster::{Cluster, Trouble};
use reprise_core::{Failure, FailureKind, RunnerTrouble, Work};
use reprise_host::LaunchSpec;

use super::connection::{Connection, push};
use super::job::{JobMaker, pod_folder, release};
use super::plan::Plan;
use super::waiting::Setback;
use super::{Place, PodLaunch};
use crate::job::LaunchKind;
use crate::order::JobOwner;
use crate::pod::message::{Link, Message, Welcome, unexpected};
use crate::pod::transfer::send_content;
use crate::update::Update;
use crate::workspace::lock;

impl<'a> PodLaunch<'a> {
    /// Returns once the launch has started, or has been called off by a stop or a pause.
    pub fn start(mut self, spec: LaunchSpec, kind: LaunchKind) -> Result<(), Failure> {
        let (runner, order) = (self.runner, self.runner.order);
        let plan = Plan::new(runner, spec, kind).map_err(|error| {
            Failure::unexplained(format!("Its folders cannot be made: {error}."))
        })?;
        let environment = &order.sandbox.environment;
        let mut maker = JobMaker::new(
            &runner.workspace.data,
            environment,
            &order.sandbox.checkout,
            &order.names.token,
            runner.own_folder(),
        );
        maker.folders = plan
            .git
            .iter()
            .map(|git| git.common_folder().to_owned())
            .chain([runner.places.worktrees().to_owned()])
            .collect();
        maker.takes_secret = matches!(order.owner, JobOwner::Task(_));
        let outcome = loop {
            if runner.launch.is_started() || !runner.may_launch() {
                break Ok(());
            }
            match self.try_start(&plan, &mut maker) {
                // Whatever became of the start, following the launch finds out.
                _ if runner.launch.is_remote() => return Ok(()),
                Ok(()) => break Ok(()),
                Err(Setback::Failed(failure)) => break Err(failure),
                Err(Setback::Trouble(trouble)) => self.waiting.pause(Some(trouble)),
                Err(Setback::NotYet) => self.waiting.pause(None),
            }
        };
        release(&runner.own_folder(), environment);
        outcome
    }

    fn try_start(&mut self, plan: &Plan, maker: &mut JobMaker) -> Result<(), Setback> {
        let runner = self.runner;
        let settings =
            lock(&runner.workspace.pods.settings).get(&runner.order.reference.piece).cloned();
        let settings = settings.ok_or_else(crate::internal_fault)?;
        settings.check().map_err(|refusal| Trouble(RunnerTrouble::Refused, refusal.message))?;
        let cluster = Cluster::open(
            &settings.context,
            &settings.namespace,
            &runner.order.sandbox.environment,
        )?;
        let (job, pod) = maker.running_pod(&cluster, &settings)?;
        let prepared = self.connect(&cluster, &pod).and_then(|(mut connection, welcome)| {
            if welcome.holds_work {
                // No job knows of that launch any more, as after a restore from a backup.
                connection.say_collected();
                return Err(maker.replace(&cluster, &job.name, &job.uid));
            }
            connection.check_version()?;
            self.prepare(&mut connection, plan, &welcome).map(|()| connection)
        });
        let mut connection = prepared.inspect_err(|setback| {
            if matches!(setback, Setback::Trouble(Trouble(RunnerTrouble::ImageUnfit, _)))
                && !maker.is_new()
            {
                maker.replace(&cluster, &job.name, &job.uid);
            }
        })?;
        let place = Place { job, pod, roots: plan.returned(), end: None };
        let spec = LaunchSpec { stdin: plan.start.stdin.clone(), ..plan.start.spec.clone() };
        if runner.may_launch() && runner.launch.start_remote(&spec, &place)? {
            connection.send(&Message::Start(Box::new(plan.start.clone())))?;
            connection.await_done()?;
        }
        Ok(())
    }

    pub(super) fn connect(
        &self,
        cluster: &Cluster,
        pod: &str,
    ) -> Result<(Connection<'a>, Welcome), Setback> {
        let (workspace, piece) = (self.runner.workspace, self.runner.order.reference.piece);
        let (mut connection, welcome) = Connection::open(
            cluster,
            pod,
            &pod_folder(&workspace.data),
            self.waiting.wakeup.clone(),
        )?;
        crate::concealing::learn_from(&welcome.secrets);
        connection.serve(&self.runner.launch, move || {
            _ = lock(&workspace.pods.last_heard).insert(piece, Instant::now())
        })?;
        Ok((connection, welcome))
    }

    fn prepare(
        &mut self,
        connection: &mut Connection,
        plan: &Plan,
        welcome: &Welcome,
    ) -> Result<(), Setback> {
        let upload = self.runner.workspace.pods.uploads.wait_for_turn();
        if let Some(git) = &plan.git {
            git.create()?;
            let mut export = git.export(&self.runner.order.names.branch, &welcome.commits)?;
            push(connection, &plan.git_folders)?;
            export.pack.rewind()?;
            send_content(
                connection,
                Message::Export { worktree: self.runner.folder.clone(), facts: export.facts },
                export.pack,
            )?;
            connection.send(&Message::End)?;
            connection.await_done()?;
        }
        push(connection, &[&plan.worktree[..], &plan.conversations, &plan.given].concat())?;
        drop(upload);
        self.waiting.got_through();
        let Some(setup) = plan.setup.clone().filter(|_| !welcome.is_set_up) else { return Ok(()) };
        connection.send(&Message::SetUp(Box::new(setup)))?;
        match connection.receive()?.0 {
            Message::SetUpEnded(None) => {}
            Message::SetUpEnded(Some(failure)) if self.runner.order.job.work == Work::Gate => {
                return Err(failure.with_kind(FailureKind::GateFailed).into());
            }
            // The task's work may be what breaks `setup`, and only a launch can repair that.
            Message::SetUpEnded(Some(failure)) => {
                self.runner.workspace.outbox.send(Update::WorktreeRemark {
                    job: self.runner.order.reference.clone(),
                    text: format!("It goes on although `setup` failed. {}", failure.reason()),
                })
            }
            other => return Err(unexpected(&other).into()),
        }
        // This undoes whatever `setup` did to the task's files, and leaves what it installed.
        Ok(push(connection, &plan.returned())?)
    }
}
