//! Detects an agent that is busy but makes no progress. A false alarm costs more than a late one,
//! so whatever cannot be verified counts as progress.
//!
//! Activity is only recorded as it comes. Only the latest state is checked, so a backlog never
//! raises an alarm for a loop that is over.

mod activity;

use std::collections::{HashSet, VecDeque};

pub use activity::{Activity, Call, Purpose, Tree, digest};

const REPEATS: usize = 4;
/// From this many repeats on, the worktree is watched for a change.
const WATCHED_REPEATS: usize = 2;
const ESSAY_WORDS: usize = 500;
const ECHO_PHRASES: usize = 8;
const FRUITLESS_SEARCHES: u32 = 3;
/// About 1k, 5k and 20k.
const GROWING_BYTES: [usize; 3] = [800, 4000, 16_000];
const CLEAN_CALLS: u32 = 10;
const WARNED_CALLS: u32 = 30;
const MOST_REMEMBERED: usize = 20_000;

/// What was seen, in words: weak signs of a loop, and a strong one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LoopSigns {
    pub warning: Option<String>,
    pub looping: Option<String>,
}

#[derive(Debug, Default)]
pub struct Detector {
    expects_changes: bool,
    /// The latest calls, each with a digest of its result.
    recent: VecDeque<(Call, u64)>,
    /// Files read and lines found.
    known: HashSet<u64>,
    calls: u32,
    idle: Idle,
    turn: Turn,
    fingerprint: Option<u64>,
    has_written: bool,
    /// There has been activity since [`Self::judge`] last ran.
    is_stale: bool,
    verdict: LoopSigns,
}

/// The activity since a file last changed.
#[derive(Debug, Default)]
struct Idle {
    compactions: u32,
    may_have_written_since_compaction: bool,
    fruitless_searches: u32,
    growth_steps: usize,
    last_growth_bytes: usize,
    warned_calls: u32,
}

#[derive(Debug, Default)]
struct Turn {
    has_called: bool,
    /// The phrases of the compaction summary, until a call follows it.
    summary_phrases: HashSet<u64>,
    /// How the last turn ended, until anything follows it.
    essay_words: Option<usize>,
    echoed: bool,
}

impl Detector {
    pub fn new(expects_changes: bool) -> Self {
        Self { expects_changes, ..Self::default() }
    }

    pub fn take(&mut self, activity: Activity) {
        self.is_stale = true;
        (self.turn.essay_words, self.turn.echoed) = (None, false);
        match activity {
            Activity::Call(call, output) => self.take_call(call, output),
            Activity::Summary(summary) => {
                self.turn.summary_phrases = phrases(summary).into_iter().collect()
            }
            Activity::Compaction => {
                self.idle.compactions += 1;
                self.idle.may_have_written_since_compaction = false;
            }
            Activity::TurnEnded(words) => self.end_turn(words),
        }
    }

    /// Whether a signal depends on the state of the worktree, which is slow to read.
    pub fn needs_tree(&self) -> bool {
        self.is_stale
            && self.verdict.looping.is_none()
            && (self.cycle().is_some_and(|cycle| cycle.may_write)
                || (self.expects_changes && self.idle.compactions > 0)
                || self.turn.essay_words.is_some()
                || self.weak_signals().len() >= 2)
    }

    /// Whether a file may have changed since the worktree was last seen.
    pub fn is_news(&self, tree: Tree) -> bool {
        !tree.untouched && self.fingerprint != Some(tree.fingerprint)
    }

    /// Without a `tree`, only the signals that need none are checked. A loop stays reported once it
    /// is seen.
    pub fn judge(&mut self, tree: Option<Tree>) -> &LoopSigns {
        if !std::mem::take(&mut self.is_stale) || self.verdict.looping.is_some() {
            return &self.verdict;
        }
        if let Some(tree) = tree {
            if self.is_news(tree) {
                self.count_from_now();
            }
            self.fingerprint = Some(tree.fingerprint);
        }
        let weak = Some(self.weak_signals()).filter(|weak| weak.len() >= 2 && tree.is_some());
        let warning = weak.map(|weak| weak.join(" "));
        let lasted =
            warning.as_ref().filter(|_| self.idle.warned_calls >= WARNED_CALLS).map(|seen| {
                format!(
                    "{seen} In {WARNED_CALLS} more calls it wrote nothing and read no new file."
                )
            });
        self.verdict = LoopSigns { looping: self.strong_signal(tree).or(lasted), warning };
        &self.verdict
    }

    fn take_call(&mut self, call: Call, output: &str) {
        let was_warned = self.weak_signals().len() >= 2;
        let is_new = match call.purpose {
            Purpose::Read => self.learn(call.key),
            Purpose::Search => output.lines().filter(|line| self.learn(digest(line))).count() > 0,
            _ => false,
        };
        self.idle.may_have_written_since_compaction |= call.may_write;
        let counts = !call.delegated && call.purpose != Purpose::Wait;
        if counts {
            self.calls += 1;
            self.idle.count(call.purpose, is_new, output.len());
            self.idle.warned_calls = if was_warned { self.idle.warned_calls + 1 } else { 0 };
        }
        if call.purpose == Purpose::Write {
            (self.idle, self.has_written) = (Idle::default(), true);
        } else if is_new && call.purpose == Purpose::Read {
            (self.idle.fruitless_searches, self.idle.warned_calls) = (0, 0);
        }
        if call.delegated {
            return;
        }
        self.turn = Turn { has_called: true, ..Turn::default() };
        if !counts {
            return self.recent.clear();
        }
        if self.recent.len() == 2 * REPEATS {
            self.recent.pop_front();
        }
        self.recent.push_back((call, digest(output)));
    }

    /// Forgetting an item makes it count as progress again, which cannot cause a false alarm.
    fn learn(&mut self, thing: u64) -> bool {
        if self.known.len() >= MOST_REMEMBERED {
            self.known.clear();
        }
        self.known.insert(thing)
    }

    fn end_turn(&mut self, words: &str) {
        let turn = std::mem::take(&mut self.turn);
        let (count, said) = (words.split_whitespace().count(), phrases(words));
        let copied = said.iter().filter(|phrase| turn.summary_phrases.contains(phrase)).count();
        self.turn.echoed = said.len() >= ECHO_PHRASES && copied * 5 >= said.len() * 4;
        self.turn.essay_words =
            (self.expects_changes && !turn.has_called && count > ESSAY_WORDS).then_some(count);
        self.recent.clear();
    }

    /// Restarts the counts, because a file has changed at an unknown time.
    fn count_from_now(&mut self) {
        let idle = std::mem::take(&mut self.idle);
        let is_current = !idle.may_have_written_since_compaction;
        self.idle.compactions = idle.compactions.min(is_current.into());
        self.has_written = true;
        if let Some(cycle) = self.cycle().filter(|cycle| cycle.may_write) {
            self.recent.drain(..self.recent.len() - WATCHED_REPEATS * cycle.calls);
        }
    }

    /// The call, or pair of calls, that the latest ones repeat with the same result.
    fn cycle(&self) -> Option<Cycle> {
        let latest = || self.recent.iter().rev().map(|(call, result)| (call.key, *result));
        [1, 2].into_iter().find_map(|calls| {
            let alike = latest().zip(latest().skip(calls)).take_while(|(a, b)| a == b).count();
            let may_write = self.recent.iter().rev().take(calls).any(|(call, _)| call.may_write);
            let repeats = alike / calls + 1;
            (repeats >= WATCHED_REPEATS).then_some(Cycle { calls, repeats, may_write })
        })
    }

    fn strong_signal(&self, tree: Option<Tree>) -> Option<String> {
        let is_verified = |cycle: &Cycle| !cycle.may_write || tree.is_some();
        if let Some(cycle) = self.cycle().filter(|c| c.repeats >= REPEATS && is_verified(c)) {
            let calls = self.recent.iter().skip(self.recent.len() - cycle.calls);
            let names: Vec<_> = calls.map(|(call, _)| call.name.as_str()).collect();
            return Some(format!(
                "{} gave the same result {REPEATS} times running, with no file changed.",
                names.join(" and ")
            ));
        }
        if self.turn.echoed {
            return Some("Its reply only repeated the summary of its compacted context.".into());
        }
        let untouched = tree?.untouched;
        if self.expects_changes && self.idle.compactions >= 2 {
            return Some("Its context was compacted twice, with no file changed between.".into());
        }
        let words = self.turn.essay_words.filter(|_| untouched)?;
        Some(format!("Its turn ended with {words} words, no tool call and no file changed."))
    }

    /// These rest on the transcript alone, although a command may have written a file.
    fn weak_signals(&self) -> Vec<&'static str> {
        let Self { idle, expects_changes, .. } = self;
        let signals = [
            (
                idle.fruitless_searches >= FRUITLESS_SEARCHES,
                "Three searches in a row found nothing new.",
            ),
            (
                *expects_changes && idle.growth_steps == GROWING_BYTES.len(),
                "Its tools' output keeps growing, and nothing is written.",
            ),
            (
                *expects_changes && self.calls > CLEAN_CALLS && !self.has_written,
                "After more than 10 calls the worktree is still clean.",
            ),
        ];
        signals.into_iter().filter_map(|(is_seen, words)| is_seen.then_some(words)).collect()
    }
}

struct Cycle {
    calls: usize,
    repeats: usize,
    may_write: bool,
}

impl Idle {
    fn count(&mut self, purpose: Purpose, is_new: bool, output_bytes: usize) {
        self.fruitless_searches = match purpose {
            Purpose::Search if is_new => 0,
            Purpose::Search => self.fruitless_searches + 1,
            _ if self.fruitless_searches < FRUITLESS_SEARCHES => 0,
            _ => self.fruitless_searches,
        };
        let next_step = GROWING_BYTES.get(self.growth_steps);
        if next_step.is_some_and(|step| output_bytes >= (*step).max(2 * self.last_growth_bytes)) {
            (self.growth_steps, self.last_growth_bytes) = (self.growth_steps + 1, output_bytes);
        }
    }
}

/// Each run of three words, whatever their case and punctuation.
fn phrases(text: &str) -> Vec<u64> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let words: Vec<_> = words.take(MOST_REMEMBERED).map(|w| digest(w.to_lowercase())).collect();
    words.windows(3).map(digest).collect()
}

#[cfg(test)]
mod tests;
