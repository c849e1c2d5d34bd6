//! Follows a launch in a Pod to its end, through any number of lost connections.

use std::io;

use reprise_cluster::{Cluster, PodState, Trouble};
use reprise_core::{AgentReport, Exit, ExitStatus, JobUpdate, PodEnd, RunnerTrouble, Work};
use reprise_host::Launch;

use super::job::release;
use super::waiting::Setback;
use super::{Place, PodLaunch};
use crate::monitor::{MonitorOrder, Monitored};
use crate::pod::message::{Ended, Follow, Link, Message, unexpected};
use crate::pod::transfer::Changes;
use crate::update::Update;

impl PodLaunch<'_> {
    /// Returns once the launch has ended, and all that it left is on this machine.
    pub fn wait(mut self, mut order: MonitorOrder) -> io::Result<Exit> {
        let (runner, launch) = (self.runner, &self.runner.launch);
        let mut place: Place = launch.remote_place()?;
        let exit = loop {
            if let Some(exit) = launch.exit() {
                break exit;
            }
            let trouble = match self.follow(&mut place, &mut order) {
                Ok(()) => continue,
                Err(Setback::NotYet) => None,
                Err(Setback::Trouble(trouble)) => Some(trouble),
                // The Pod has the work, so even a fault on this machine is waited out.
                Err(Setback::Failed(failure)) => {
                    Some(Trouble(RunnerTrouble::Unreachable, failure.reason()))
                }
            };
            let requests = launch.requests();
            if requests.is_forced {
                end_without_exit(launch, &mut place, PodEnd::Abandoned, &[])?;
                continue;
            }
            if requests.stop.is_some() && trouble.is_some() {
                runner.workspace.outbox.update(&order.job, JobUpdate::IgnoresStop);
            }
            self.waiting.pause(trouble);
        };
        // A Pod is kept for the launch that follows `setup`, and for the gate's next run.
        let is_of_use = match runner.order.job.work {
            Work::Prepare(_) => exit.status == ExitStatus::Code(0),
            Work::Setup | Work::Gate => true,
            _ => false,
        };
        if !is_of_use || place.end.is_some() || exit.stopped_for.is_some() {
            release(&runner.own_folder(), &runner.order.sandbox.environment);
        }
        Ok(exit)
    }

    /// Runs one session. It returns `Ok` once the launch's exit is recorded.
    fn follow(&mut self, place: &mut Place, order: &mut MonitorOrder) -> Result<(), Setback> {
        let (launch, outbox) = (&self.runner.launch, &self.runner.workspace.outbox);
        let cluster = place.job.cluster(&self.runner.order.sandbox.environment)?;
        if let PodState::Ended(end) = state_of(&cluster, place)? {
            return Ok(end_without_exit(launch, place, end, &[])?);
        }
        let (mut connection, _) = self.connect(&cluster, &place.pod)?;
        connection.send(&Message::Follow(Box::new(Follow {
            launch: launch.folder().to_owned(),
            order: order.clone(),
            offsets: [
                launch.stdout_path().metadata()?.len(),
                launch.stderr_path().metadata()?.len(),
            ],
            roots: place.roots.iter().map(|(_, root)| root.clone()).collect(),
        })))?;
        let ended = loop {
            match connection.receive()? {
                (Message::Running { pid }, _) => {
                    self.waiting.got_through();
                    pid.inspect(|_| outbox.update(&order.job, JobUpdate::Spawned { pid }));
                }
                (Message::Output { is_stderr }, bytes) => {
                    launch.append_output(is_stderr, &bytes)?
                }
                (Message::Stage(stage), _) => {
                    outbox.send(Update::Output { job: order.job.clone(), stage })
                }
                (Message::Update(update), _) => {
                    order.note(&update);
                    outbox.update(&order.job, update);
                }
                (Message::Copy, _) => {
                    Changes::receive(&mut connection, launch.folder())?
                        .apply(&place.roots, true)?;
                    connection.send(&Message::Done)?;
                }
                (Message::Ended(ended), _) => break ended,
                (other, _) => return Err(unexpected(&other).into()),
            }
        };
        record_end(&cluster, launch, place, ended, order.monitored)?;
        connection.say_collected();
        Ok(())
    }
}

/// A Job's Pods are found by its uid, so another Job of the same name is never taken for it.
fn state_of(cluster: &Cluster, place: &Place) -> Result<PodState, Trouble> {
    let pod = cluster.pods(&place.job.uid)?.into_iter().find(|pod| pod.name == place.pod);
    Ok(pod.map_or(PodState::Ended(PodEnd::Deleted), |pod| pod.state))
}

fn record_end(
    cluster: &Cluster,
    launch: &Launch,
    place: &mut Place,
    ended: Ended,
    monitored: Monitored,
) -> Result<(), Setback> {
    let Ended { exit, reports, ran_out_of_memory, was_cut_short } = ended;
    let Some(exit) = exit else {
        return Ok(end_without_exit(launch, place, PodEnd::NeverBegan, &[])?);
    };
    if was_cut_short {
        // The Pod stays for as long as the session lasts, so it can still say why it goes.
        let end = match state_of(cluster, place)? {
            PodState::Terminating(end) | PodState::Ended(end) => end,
            _ => PodEnd::Exited("Its container was told to stop.".into()),
        };
        return Ok(end_without_exit(launch, place, end, &reports)?);
    }
    // An agent outlives the kill of a tool that it ran, and may fail for another cause later. A
    // command fails because of it.
    let may_be_cause = match exit.status {
        ExitStatus::Signal(9) | ExitStatus::Code(137) | ExitStatus::Unknown => true,
        ExitStatus::Code(0) => false,
        _ => !matches!(monitored, Monitored::Agent { .. }),
    };
    place.end = (ran_out_of_memory && may_be_cause && exit.stopped_for.is_none())
        .then_some(PodEnd::OutOfMemory);
    Ok(launch.end_remote(place, &reports, &exit)?)
}

fn end_without_exit(
    launch: &Launch,
    place: &mut Place,
    end: PodEnd,
    reports: &[AgentReport],
) -> io::Result<()> {
    place.end = Some(end);
    launch.end_remote(
        place,
        reports,
        &Exit { status: ExitStatus::Unknown, stopped_for: launch.requests().stop },
    )
}
