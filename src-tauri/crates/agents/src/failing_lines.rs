//! Finds the lines of a check's output that say what failed. Test runners print them long before
//! the end, which is often taken up by passing tests, warnings and coverage.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::text::{as_displayed, shortened};

/// Only this much of the end of an output is searched.
const SEARCHED_BYTES: u64 = 64 << 20;
const LINE_BYTES: u64 = 4 << 10;
/// An error this many lines after the name of a failed test is taken to be about that test.
const REACH_LINES: usize = 40;

/// Matches a line that names a failed test. Each pattern is anchored, since a passing test may have
/// any word in its name.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"test .* \.\.\. FAILED$|---- .* stdout ----$", // cargo test
        r"_+ (ERROR .*|\S*[Tt]est\S*) _+$|\S+::.* FAILED\b", // pytest
        r"(FAIL|FAILED)[ :\t]|ERROR \S+\.py\b",         // pytest, unittest, jest, go, nextest
        r"--- FAIL: |not ok \d",                        // go test, TAP
        r"[✕✖×✗✘] |● .* › |\d+\) \S",                   // jest, vitest, node, mocha, rspec
        r"\[(ERROR| +FAILED +)\] |.* > .* FAILED$",     // Maven, GoogleTest, Gradle
    ])
});

/// Matches a line that says why something failed, wherever it is in the output.
static CAUSE: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"thread .* panicked at |(left|right): |panic: ", // Rust, Go
        r"error\[\w+\]: |\S+\.go:\d+:\d+: ",              // rustc, go
        r"\S+[(:]\d+([,:]\d+)?\)?(:| -) (fatal )?error\b", // tsc, C, mypy
        r"\d+:\d+ +error |\S+\.py:\d+:\d+: [A-Z]+\d+ ",   // eslint, flake8
        r"E {3}|AssertionError\b|expect\(|(Expected|Received): ", // pytest, node, jest
    ])
});

/// Matches a line that may say why something failed, but that a passing test may print too.
static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"[\w.]*(Error|Exception)( \[\w+\])?: |(error|fatal|ERROR|npm error)[: ]",
        r"\S+_test\.go:\d+: |(expected|actual): ",
    ])
});

fn any_of(patterns: &[&str]) -> Regex {
    Regex::new(&format!("^(?:{})", patterns.join("|"))).expect("the patterns are valid")
}

/// How many lines of each kind are kept. The first failure is the likeliest cause of the rest.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub names: usize,
    pub causes: usize,
    /// How many of the lines that follow a name or a cause are kept: for each of those, and in all.
    pub context_each: usize,
    pub context: usize,
    pub line_chars: usize,
}

#[derive(Clone)]
pub(crate) struct Line {
    /// The line's number, counting only lines that are not blank.
    pub number: usize,
    pub bytes_to_end: u64,
    pub text: String,
}

/// The lines that say what failed, in the order of the output. There are none if it cannot be read.
pub(crate) fn of(output: &Path, limits: Limits) -> Vec<Line> {
    let mut search = Search::new(limits);
    // What was found before an error is still worth showing.
    let _ = for_each_line(output, |line| search.take(line));
    search.found()
}

fn for_each_line(output: &Path, mut take: impl FnMut(Line)) -> io::Result<()> {
    let mut file = File::open(output)?;
    let mut bytes_to_end = file.metadata()?.len().min(SEARCHED_BYTES);
    file.seek(SeekFrom::End(-(bytes_to_end as i64)))?;
    let (mut reader, mut bytes, mut number) = (BufReader::new(file.take(bytes_to_end)), vec![], 0);
    loop {
        bytes.clear();
        let mut length = reader.by_ref().take(LINE_BYTES).read_until(b'\n', &mut bytes)?;
        match bytes.last() {
            None => return Ok(()),
            Some(b'\n') => {}
            Some(_) => length += reader.skip_until(b'\n')?,
        }
        let text = as_displayed(&String::from_utf8_lossy(&bytes)).trim_end().to_owned();
        if !text.is_empty() {
            number += 1;
            take(Line { number, bytes_to_end, text });
        }
        bytes_to_end -= length as u64;
    }
}

struct Search {
    limits: Limits,
    names: Vec<Line>,
    causes: Vec<Line>,
    context: Vec<Line>,
    /// Errors with no failed test near them. They are used if nothing better is found.
    unattached: Vec<Line>,
    last_unattached: Option<Line>,
    last_name: Option<usize>,
    /// The last cause was only the start of its message, which continues on the next line.
    is_cause_open: bool,
    context_left: usize,
}

impl Search {
    fn new(limits: Limits) -> Self {
        Self {
            limits,
            names: Vec::new(),
            causes: Vec::new(),
            context: Vec::new(),
            unattached: Vec::new(),
            last_unattached: None,
            last_name: None,
            is_cause_open: false,
            context_left: 0,
        }
    }

    fn take(&mut self, mut line: Line) {
        let limits = self.limits;
        let text = line.text.trim_start();
        let (is_name, is_error) = (NAME.is_match(text), ERROR.is_match(text));
        let is_near_name = self.last_name.is_some_and(|at| line.number - at <= REACH_LINES);
        let follows_cause = self.causes.last().is_some_and(|it| it.number + 1 == line.number);
        let is_cause = CAUSE.is_match(text)
            || (is_error && is_near_name)
            || (follows_cause && (self.is_cause_open || text.starts_with("--> ")));
        self.is_cause_open = text.ends_with(':') || text.ends_with(": |-");
        line.text = shortened(&line.text, limits.line_chars);

        let unattached_before = self.last_unattached.take();
        let is_kept = if is_name {
            self.last_name = Some(line.number);
            // `go test -v` prints a test's message just before its name.
            if let Some(message) = unattached_before {
                keep(&mut self.causes, limits.causes, &message);
            }
            keep(&mut self.names, limits.names, &line)
        } else if is_cause {
            keep(&mut self.causes, limits.causes, &line)
        } else if is_error {
            self.last_unattached = Some(line.clone());
            keep(&mut self.unattached, limits.causes, &line);
            false
        } else {
            false
        };
        if is_kept {
            self.context_left = limits.context_each;
        } else if self.context_left > 0 && self.context.len() < limits.context {
            self.context_left -= 1;
            self.context.push(line);
        }
    }

    fn found(self) -> Vec<Line> {
        let mut lines = [self.names, self.causes, self.context].concat();
        if lines.is_empty() {
            return self.unattached;
        }
        lines.sort_by_key(|line| line.number);
        lines.dedup_by_key(|line| line.number);
        lines
    }
}

/// Adds the line if it is new and there is room for it, and returns whether it did.
fn keep(lines: &mut Vec<Line>, most: usize, line: &Line) -> bool {
    let fits = lines.len() < most && lines.iter().all(|it| it.text.trim() != line.text.trim());
    lines.extend(fits.then(|| line.clone()));
    fits
}
