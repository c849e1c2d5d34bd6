//! The time from a task's exit to its dependent's start, by the tasks' own clocks.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reprise_testkit::{Run, Sandbox};

use crate::table::{Figure, Row, Target, median};

/// Holds up the commit of one task, and of no other.
const SLOW_HOOK: &str = "#!/bin/sh\n[ ! -e slow-to-commit ] || hold hook\n";

pub fn in_small_repository() -> Vec<Row> {
    let sandbox = repository_of(50);
    let chains = |name: &str, rounds| {
        let chain = |round| Chain::new(&sandbox, format!("{name}-{round}"), 16, "0.1");
        Vec::from_iter((0..rounds).map(chain))
    };
    let (mut alone, mut plain) = (Vec::new(), Vec::new());
    for (ours, theirs) in chains("alone", 4).iter().zip(chains("plain", 4)) {
        alone.extend(ours.by_reprise(""));
        plain.extend(theirs.by_plain_git());
    }
    let hook = sandbox.write(".git/hooks/pre-commit", SLOW_HOOK);
    Run::of(sandbox.command("chmod").arg("+x").arg(hook)).success();
    let hooked = Chain::new(&sandbox, "hooked".into(), 31, "0.1").by_reprise("");
    let beside = Chain::new(&sandbox, "beside".into(), 31, "0.1").beside_slow_work();
    let [alone, plain, hooked, beside] =
        [alone, plain, hooked, beside].map(|handoffs| Figure::time(median(handoffs)));
    let limit = Target::More(Figure::time(Duration::from_millis(50)));
    vec![
        Row::new("Handoff, 50 files", alone, Target::Times(7.0)).beside("plain git", plain),
        Row::new("Handoff beside a backoff, a slow hook and a slow gate", beside, limit)
            .beside("alone, with a quick hook", hooked),
    ]
}

pub fn in_large_repository() -> Vec<Row> {
    let sandbox = repository_of(20_000);
    let ours = Chain::new(&sandbox, "ours".into(), 8, "3").by_reprise("");
    let plain = Chain::new(&sandbox, "plain".into(), 8, "3").by_plain_git();
    let [ours, plain] = [ours, plain].map(|handoffs| Figure::time(median(handoffs)));
    vec![Row::new("Handoff, 20,000 files", ours, Target::Times(0.45)).beside("plain git", plain)]
}

/// Files of about 2 kB, 25 to a folder, packed as in a clone.
pub fn repository_of(files: usize) -> Sandbox {
    let sandbox = Sandbox::new().with_pasta();
    for number in 1..files {
        let line = |line| format!("let value_{number}_{line} = compute({line}, {number});\n");
        let path = format!("src/{}/{}/{number}.rs", number / 500, number / 25);
        sandbox.write(path, &String::from_iter((0..50).map(line)));
    }
    sandbox.git(&["add", "--all"]);
    sandbox.git(&["commit", "--quiet", "--message", "Start"]);
    sandbox.git(&["repack", "-adq"]);
    // Back to git's own defaults.
    sandbox.git(&["config", "--global", "--unset", "maintenance.auto"]);
    sandbox
}

/// Tasks that each need the one before, sleep, and leave a new file uncommitted.
struct Chain<'a> {
    sandbox: &'a Sandbox,
    name: String,
    commands: Vec<String>,
    /// Each task adds the time at which it starts, and the time at which it ends.
    clock: PathBuf,
}

impl<'a> Chain<'a> {
    fn new(sandbox: &'a Sandbox, name: String, length: usize, seconds: &str) -> Self {
        let clock = sandbox.shared().join(format!("{name}.clock"));
        let stamp = format!("date +%s%N >> '{}'", clock.display());
        let command =
            |at| format!("{stamp}; sleep {seconds}; echo {name} {at} > {at}.txt; exec {stamp}");
        Self { sandbox, commands: (0..length).map(command).collect(), name, clock }
    }

    fn piece(&self, more: &str) -> String {
        let mut toml = more.to_owned();
        for (at, command) in self.commands.iter().enumerate() {
            let needs = Vec::from_iter(at.checked_sub(1).map(|need| format!("t{need}")));
            let _ =
                writeln!(toml, "[[task]]\nid = 't{at}'\nneeds = {needs:?}\ncommand = {command:?}");
        }
        toml
    }

    fn by_reprise(&self, more: &str) -> Vec<Duration> {
        self.sandbox.run(&self.name, &self.piece(more)).success();
        self.handoffs()
    }

    fn by_plain_git(&self) -> Vec<Duration> {
        let run = |folder: &Path, program: &str, args: &[&str]| {
            let mut command = self.sandbox.command(self.sandbox.bin().join(program));
            assert!(command.current_dir(folder).args(args).status().unwrap().success(), "{args:?}");
        };
        let (repo, branch) = (self.sandbox.repo(), format!("refs/heads/{}", self.name));
        run(&repo, "git", &["update-ref", &branch, "HEAD"]);
        let mut folders = Vec::new();
        for (at, command) in self.commands.iter().enumerate() {
            let name = format!("{}-{at}", self.name);
            let folder = self.sandbox.root().join(&name);
            let path = folder.to_str().unwrap().to_owned();
            run(&repo, "git", &["worktree", "add", "--quiet", "-b", &name, &path, &branch]);
            run(&folder, "sh", &["-c", command]);
            run(&folder, "git", &["add", "--all"]);
            run(&folder, "git", &["commit", "--quiet", "--message", &name]);
            run(&folder, "git", &["update-ref", &branch, "HEAD"]);
            folders.push(path);
        }
        folders.iter().for_each(|path| run(&repo, "git", &["worktree", "remove", path]));
        self.handoffs()
    }

    /// The chain begins only once the rest is stuck, and the rest stays so until it is over.
    fn beside_slow_work(&self) -> Vec<Duration> {
        let sandbox = self.sandbox;
        sandbox
            .start("gated", "[flow]\ngate = 'hold gate'\n[[task]]\nid = 'a'\ncommand = 'touch a'");
        let others = "[flow]\non_failure = 'auto-retry'\nbackoff = '10m'\n\
             [[task]]\nid = 'failing'\ncommand = 'exit 1'\n\
             [[task]]\nid = 'hooked'\ncommand = 'touch slow-to-commit'\n\
             [[task]]\nid = 'opener'\ncommand = 'hold opener; touch opened'\n";
        let piece = self.piece(others).replacen("needs = []", "needs = ['opener']", 1);
        sandbox.start(&self.name, &piece);
        sandbox.wait_for_mark("gate", 1);
        sandbox.wait_for_mark("hook", 1);
        let waits = || sandbox.task(&self.name, "failing")["state"] == "waiting";
        sandbox.wait_until("a task sits in a backoff", waits);
        sandbox.release("opener");
        sandbox.wait_until("the chain has run", || self.stamps().len() == 2 * self.commands.len());
        ["gate", "hook"].into_iter().for_each(|name| sandbox.release(name));
        self.handoffs()
    }

    fn stamps(&self) -> Vec<Duration> {
        let clock = fs::read_to_string(&self.clock).unwrap_or_default();
        clock.lines().map(|line| Duration::from_nanos(line.parse().unwrap())).collect()
    }

    fn handoffs(&self) -> Vec<Duration> {
        let stamps = self.stamps();
        assert_eq!(stamps.len(), 2 * self.commands.len(), "each task runs once");
        stamps[1..].chunks_exact(2).map(|pair| pair[1] - pair[0]).collect()
    }
}
