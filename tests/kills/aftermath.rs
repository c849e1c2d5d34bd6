//! What became of a round, as the tasks' own diaries and git tell it.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::round::{PIECE, Round};

#[derive(Debug, Default)]
pub struct Harm {
    pub tasks: usize,
    pub starts: usize,
    pub attempts: usize,
    /// Runs of the gate whose result was not used.
    pub gates: usize,
    /// Tasks of which a second process began before the first had ended.
    pub doubled: usize,
    /// Tasks whose file changed in more than one move of the branch.
    pub landed_twice: usize,
    /// Lines of a task's last run that did not land, and of an earlier run that no snapshot has.
    pub lost_lines: usize,
}

impl Round {
    pub fn aftermath(&self) -> Harm {
        let sandbox = &self.sandbox;
        let all_done: Vec<_> = self.tasks.iter().map(|id| format!("{id} done")).collect();
        sandbox.wait_until("the last engine is replaced", || {
            sandbox.engine_pid().is_some() || !self.goes_on()
        });
        // On a loaded machine, all that is left may take longer than one wait allows.
        sandbox.reprise(&["wait", PIECE, "--timeout", "80s"]);
        let status = sandbox.expect_at_rest(PIECE, &format!("review: {}", all_done.join(", ")));
        let told = sandbox.reprise(&["events", PIECE]).stdout;
        let files = self.tasks.iter().map(|id| format!("{id}.txt")).chain(["README.md".into()]);
        let landed = BTreeSet::from_iter(sandbox.landed_files(PIECE));
        let wrong = &landed ^ &files.collect();
        assert!(wrong.is_empty(), "{wrong:?} is litter that landed, or work that did not.\n{told}");
        let worktrees = sandbox.git(&["worktree", "list"]);
        assert!(worktrees.lines().count() == 1 && !told.contains("is kept"), "{worktrees}\n{told}");
        let landings = self.landings();
        let events = sandbox.reprise(&["events", PIECE, "--json"]).success().json_lines();
        let results = ["gate_passed", "gate_failed", "base_passed", "base_failed"];
        let has_result = |event: &&Value| results.iter().any(|kind| event["kind"] == *kind);
        let gates =
            sandbox.marks("gate").len().saturating_sub(events.iter().filter(has_result).count());
        let mut harm = Harm { tasks: self.tasks.len(), gates, ..Harm::default() };
        for (id, task) in self.tasks.iter().zip(status["tasks"].as_array().unwrap()) {
            let diary = fs::read_to_string(sandbox.shared().join(format!("{id}.diary"))).unwrap();
            let (file, attempts) = (format!("{id}.txt"), task["attempts"].as_array().unwrap());
            let (starts, written): (Vec<_>, Vec<_>) =
                diary.lines().partition(|line| line.ends_with("start"));
            let mut writers: Vec<_> =
                diary.lines().map(|line| line.rsplit_once(' ').unwrap().0).collect();
            writers.dedup();
            harm.starts += starts.len();
            harm.attempts += attempts.len();
            harm.doubled += usize::from(writers.len() > BTreeSet::from_iter(&writers).len());
            let moves = landings.iter().filter(|files| files.contains(&file)).count();
            harm.landed_twice += usize::from(moves > 1);
            // A run that was cut short is undone before the next, so its lines are in a snapshot.
            let last_run = written.last().unwrap().rsplit_once(' ').unwrap().0;
            let (last, earlier): (Vec<&str>, Vec<&str>) =
                written.iter().partition(|line| line.starts_with(last_run));
            harm.lost_lines += self.lines_missing(&[format!("reprise/{PIECE}")], &file, &last);
            harm.lost_lines += self.lines_missing(&self.snapshots_of(id), &file, &earlier);
        }
        harm
    }

    /// The files that each move of the piece's branch changed.
    fn landings(&self) -> Vec<BTreeSet<String>> {
        let branch = format!("refs/heads/reprise/{PIECE}");
        let tips = self.sandbox.git(&["log", "--walk-reflogs", "--format=%H", &branch]);
        let tips: Vec<&str> = tips.lines().collect();
        let changed = |pair: &[&str]| self.sandbox.git(&["diff", "--name-only", pair[1], pair[0]]);
        assert_eq!(tips.last().copied(), Some(&*self.sandbox.git(&["rev-parse", "main"])));
        tips.windows(2).map(|pair| changed(pair).lines().map(str::to_owned).collect()).collect()
    }

    fn snapshots_of(&self, id: &str) -> Vec<String> {
        let refs = self.sandbox.git(&["for-each-ref", "--format=%(refname)", "refs/reprise"]);
        refs.lines().filter(|name| name.contains(&format!("-{id}/"))).map(str::to_owned).collect()
    }

    fn lines_missing(&self, revisions: &[String], file: &str, written: &[&str]) -> usize {
        let kept = Vec::from_iter(revisions.iter().filter_map(|it| self.sandbox.file_at(it, file)))
            .join("\n");
        written.iter().filter(|line| !kept.lines().any(|kept| kept == **line)).count()
    }
}
