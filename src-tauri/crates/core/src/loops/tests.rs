use super::*;

const SUMMARY: &str = "The task is to add a CSV writer. So far the row model was read, and the \
    quoting rules were compared. Nothing is written yet. Next: write the writer.";

#[derive(Debug, PartialEq)]
enum Seen {
    Nothing,
    Warning,
    Loop,
}
use Seen::*;

/// Plays steps such as `read:a*4`, where `#` stands for a number that is new each time.
struct Run {
    detector: Detector,
    changes: u64,
    steps: u64,
    looks: u32,
    is_live: bool,
}

impl Run {
    fn new(expects_changes: bool, is_live: bool) -> Self {
        Self { detector: Detector::new(expects_changes), changes: 0, steps: 0, looks: 0, is_live }
    }

    fn play(&mut self, script: &str) -> Seen {
        for steps in script.split(' ') {
            let (steps, times) = steps.split_once('*').unwrap_or((steps, "1"));
            for step in (0..times.parse().unwrap()).flat_map(|_: u32| steps.split('+')) {
                self.steps += 1;
                self.take(&step.replace('#', &self.steps.to_string()));
                if self.is_live {
                    self.judge();
                }
            }
        }
        self.judge()
    }

    fn take(&mut self, step: &str) {
        let (verb, subject) = step.split_once(':').unwrap_or((step, ""));
        let sized = |unit: &str| unit.repeat(subject.parse().unwrap());
        let (purpose, may_write, output) = match verb {
            "compact" => {
                self.detector.take(Activity::Compaction);
                return self.detector.take(Activity::Summary(SUMMARY));
            }
            "say" => return self.detector.take(Activity::TurnEnded(&sized("word "))),
            "echo" => return self.detector.take(Activity::TurnEnded(&SUMMARY.to_uppercase())),
            "read" | "subagent-read" => (Purpose::Read, false, String::new()),
            "miss" => (Purpose::Search, false, String::new()),
            "find" => (Purpose::Search, false, subject.to_owned()),
            "write" | "rewrite" => (Purpose::Write, true, String::new()),
            "poll" => (Purpose::Wait, true, String::new()),
            "run" | "append" => (Purpose::Other, true, String::new()),
            "flake" => (Purpose::Other, true, self.steps.to_string()),
            "dump" => (Purpose::Other, true, sized("x")),
            _ => panic!("{step}"),
        };
        self.changes += u64::from(matches!(verb, "write" | "append"));
        let delegated = verb == "subagent-read";
        let call = Call { name: step.into(), key: digest(step), purpose, may_write, delegated };
        self.detector.take(Activity::Call(call, &output));
    }

    fn judge(&mut self) -> Seen {
        let tree = Tree { fingerprint: self.changes, untouched: self.changes == 0 };
        let tree = self.detector.needs_tree().then_some(tree);
        self.looks += u32::from(tree.is_some());
        match self.detector.judge(tree) {
            LoopSigns { looping: Some(_), .. } => Loop,
            LoopSigns { warning: Some(_), .. } => Warning,
            _ => Nothing,
        }
    }
}

#[track_caller]
fn check(expects_changes: bool, is_live: bool, table: &[(&str, Seen)]) {
    for (script, expected) in table {
        assert_eq!(Run::new(expects_changes, is_live).play(script), *expected, "{script}");
    }
}

#[test]
fn each_strong_signal_fires_at_its_threshold_and_not_below() {
    let table = [
        ("read:a*3", Nothing),
        ("read:a*4", Loop),
        ("run:a*3", Nothing),
        ("run:a*4", Loop),
        ("write:x run:a*3", Nothing),
        ("write:x run:a*4", Loop),
        ("write:x rewrite:x*4", Loop),
        ("read:a+run:b*3 read:a", Nothing),
        ("read:a+run:b*4", Loop),
        ("write:x read:a+run:b*4", Loop),
        ("compact", Nothing),
        ("compact read:a compact", Loop),
        ("write:x compact run:a compact", Loop),
        ("compact say:40", Nothing),
        ("compact echo", Loop),
        ("say:500", Nothing),
        ("say:501", Loop),
    ];
    check(true, true, &table);
}

#[test]
fn two_weak_signals_warn_and_wrap_up_only_if_they_last() {
    let table = [
        ("run:#*60", Nothing),
        ("miss:#*3", Nothing),
        ("dump:1000 dump:5000 dump:20000", Nothing),
        ("run:#*7 miss:#*3", Nothing),
        ("run:#*9 miss:#*2", Nothing),
        ("run:#*8 miss:#*3", Warning),
        ("run:#*8 miss:#*2 run:# miss:#", Nothing),
        ("run:#*8 find:#*3", Nothing),
        ("find:a run:#*7 find:a*3", Warning),
        ("run:#*8 dump:1000 dump:5000 dump:9000", Nothing),
        ("run:#*8 dump:20000 dump:20001 dump:20002", Nothing),
        ("run:#*8 dump:1000 dump:5000 dump:20000", Warning),
        ("run:#*8 miss:#*3 run:#*29", Warning),
        ("run:#*8 miss:#*3 run:#*30", Loop),
        ("run:#*8 miss:#*3 run:#*29 write:x run:#*40", Nothing),
        ("run:#*8 miss:#*3 run:#*29 append:x run:#*40", Nothing),
        ("run:#*8 dump:1000 dump:5000 dump:20000 run:#*29 read:new run:#*29", Warning),
        ("read:old run:#*8 dump:1000 dump:5000 dump:20000 run:#*29 read:old", Loop),
    ];
    check(true, true, &table);
}

#[test]
fn honest_work_is_no_loop() {
    let table = [
        ("poll:log*100", Nothing),
        ("poll:sleep+read:log*9", Nothing),
        ("append:a*50", Nothing),
        ("write:#+run:test*50", Nothing),
        ("flake:test*9", Nothing),
        ("subagent-read:a*50", Nothing),
        ("compact write:x compact", Nothing),
        ("compact append:x compact", Nothing),
        ("compact read:a echo", Nothing),
        ("write:x say:900", Nothing),
        ("append:x say:20 say:900", Nothing),
        ("read:a say:900", Nothing),
    ];
    check(true, true, &table);
}

#[test]
fn an_agent_that_need_not_write_loops_only_by_repeating_itself() {
    let table = [
        ("say:900", Nothing),
        ("compact read:a compact", Nothing),
        ("dump:1000 dump:5000 dump:20000 miss:#*60", Nothing),
        ("run:a*4", Loop),
        ("compact echo", Loop),
    ];
    check(false, true, &table);
}

#[test]
fn a_backlog_fires_only_on_what_still_goes_on() {
    let table = [
        ("read:a*9 read:b", Nothing),
        ("read:a*9 say:20", Nothing),
        ("append:a*9", Nothing),
        ("compact append:x compact", Nothing),
        ("compact compact write:x", Nothing),
        ("compact echo run:a", Nothing),
        ("say:900 run:a", Nothing),
        ("append:x run:#*8 miss:#*60", Nothing),
        ("read:b read:a*9", Loop),
        ("run:a*9", Loop),
    ];
    check(true, false, &table);
}

#[test]
fn the_worktree_is_looked_at_only_when_a_signal_hangs_on_it() {
    let mut run = Run::new(true, true);
    run.play("read:#*30 write:#+run:#*30 say:900");
    assert_eq!(run.looks, 0);
}

#[test]
fn a_worktree_that_cannot_be_seen_is_no_evidence() {
    let mut run = Run::new(true, false);
    (0..9).for_each(|_| run.take("run:a"));
    assert_eq!(*run.detector.judge(None), LoopSigns::default());
}

#[test]
fn memory_stays_bounded() {
    let mut run = Run::new(true, false);
    run.play("read:#+find:#*15000");
    assert!(run.detector.known.len() <= MOST_REMEMBERED && run.detector.recent.len() <= 8);
}
