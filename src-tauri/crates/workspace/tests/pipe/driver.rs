//! Stands in for the engine. It has the pipe and the repository, and no data folder.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use reprise_core::flow::{Flow, Leftovers};
use reprise_core::spec::TaskSpec;
use reprise_core::*;
use reprise_testkit::{PATIENCE, Sandbox};
use reprise_workspace::{
    Briefing, JobOrder, JobOwner, LaunchBriefing, Order, PieceNames, PromptContext,
    SandboxSettings, TaskFacts, TaskName, Update,
};

pub const PIECE: PieceId = PieceId(1);
pub const TOKEN: &str = "abc123";
pub const PIECE_BRANCH: &str = "reprise/p";
pub const TASK_BRANCH: &str = "reprise-task/p-abc123/1-a";

/// Drives the one task `a` of the piece `p`.
pub struct Driver<'a> {
    sandbox: &'a Sandbox,
    process: Child,
    lines: Receiver<String>,
    /// Every update so far, as it crossed the pipe.
    pub received: Vec<String>,
    pub flow: Flow,
    /// The answer to `Update::MayLaunch`.
    pub may_launch: bool,
}

impl<'a> Driver<'a> {
    /// Starts a workspace, which finds its data folder by its own `REPRISE_HOME`.
    pub fn start(sandbox: &'a Sandbox) -> Self {
        sandbox.git(&["branch", "--force", PIECE_BRANCH]);
        let mut command = sandbox.command(std::env::current_exe().unwrap());
        command.arg("workspace").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let (output, (sender, lines)) = (process.stdout.take().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        let flow = Flow::default();
        Self { sandbox, process, lines, received: Vec::new(), flow, may_launch: true }
    }

    pub fn send(&mut self, order: &Order) {
        let line = serde_json::to_string(order).unwrap();
        assert!(!line.contains(self.sandbox.data().to_str().unwrap()), "it names the data folder");
        writeln!(self.process.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    /// Reads updates, and answers their questions, until `pick` accepts one.
    pub fn wait_for<T>(&mut self, pick: impl Fn(Update) -> Option<T>) -> T {
        loop {
            let Ok(line) = self.lines.recv_timeout(PATIENCE) else {
                panic!("the workspace said no more after {:#?}", self.received)
            };
            let update = serde_json::from_str(&line).unwrap();
            self.received.push(line);
            match update {
                Update::MayLaunch(job) => {
                    self.send(&Order::Answer { job, may_go_on: self.may_launch });
                }
                update => match pick(update) {
                    Some(picked) => return picked,
                    None => continue,
                },
            }
        }
    }

    /// Waits for the final report of the job that is running.
    pub fn result(&mut self) -> JobReport {
        self.wait_for(|update| match update {
            Update::Report { report, .. } if !matches!(*report, JobReport::Update(_)) => {
                Some(*report)
            }
            _ => None,
        })
    }

    pub fn run(&mut self, id: u32, work: Work) -> JobReport {
        self.order_job(id, work, None, Briefing::None);
        self.result()
    }

    pub fn prepare(&mut self, id: u32) {
        let next =
            Next { cue: Cue::Begin, same_attempt: false, fresh: false, rebase: false, undo: None };
        assert_eq!(
            self.run(id, Work::Prepare(next)),
            JobReport::Finished(JobResult::Prepare(Completion::Done))
        );
    }

    /// Orders the launch of a command, and does not wait for it.
    pub fn launch(&mut self, id: u32, command: &str) {
        let work = Work::Launch(LaunchOrder {
            account: None,
            cue: Cue::Begin,
            resume: None,
            notes: Vec::new(),
            allowance: None,
            tokens: None,
        });
        let briefing = LaunchBriefing {
            takes_over_from: None,
            timeout: std::time::Duration::from_secs(600),
            agent: None,
            model: None,
            duty: Duty::BUILD,
            earlier_account: None,
            gate: None,
            last_gate: None,
            context: PromptContext::default(),
        };
        self.order_job(id, work, Some(command.into()), Briefing::Launch(Box::new(briefing)));
    }

    pub fn sandbox_settings(&self) -> SandboxSettings {
        let mut environment = Environment(self.sandbox.env().clone());
        environment.set("REPRISE_HOME", self.sandbox.root().join("engine").to_str().unwrap());
        SandboxSettings {
            is_on: true,
            allow: Vec::new(),
            environment,
            project: ProjectId(1),
            checkout: self.sandbox.repo(),
            config_folders: Vec::new(),
            other_projects: Vec::new(),
        }
    }

    fn order_job(&mut self, id: u32, work: Work, command: Option<String>, briefing: Briefing) {
        let stats = LiveStats::default();
        let order = JobOrder {
            reference: job_ref(id),
            job: Job { id: JobId(id), work, pid: None, stop: None, force: false, stats },
            names: PieceNames {
                name: "p".into(),
                token: TOKEN.into(),
                branch: PIECE_BRANCH.into(),
            },
            flow: self.flow.clone(),
            sandbox: self.sandbox_settings(),
            owner: JobOwner::Task(TaskFacts {
                name: TaskName::new(1, "a"),
                spec: Arc::new(TaskSpec { id: "a".into(), command, ..TaskSpec::default() }),
                attempt_count: 1,
                saved: None,
                has_work: false,
                follows_at_once: false,
                is_verdict: false,
                leftovers: Leftovers::Commit,
                merges: None,
                briefing,
            }),
        };
        self.send(&Order::Run(Box::new(order)));
    }
}

/// Kills the workspace alone. Its keepers live on, until the sandbox is dropped.
impl Drop for Driver<'_> {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub fn job_ref(id: u32) -> JobRef {
    JobRef { piece: PIECE, task: Some("a".into()), id: JobId(id) }
}
