//! Opening and searching a transcript of a gigabyte, by the requests that the window sends.

mod conversation;

use std::path::Path;
use std::time::{Duration, Instant};

use reprise_api::{Client, GetTranscript, SearchTranscript, TranscriptSource};
use reprise_core::Environment;
use reprise_core::transcript::{Filter, Seek};
use reprise_host::DataFolder;
use reprise_testkit::Sandbox;

use self::conversation::RARE_WORD;
use crate::table::{Figure, Row, Target, median};
use crate::usage::peak_resident_bytes;

const PAGE_RUNS: usize = 21;
const SEARCH_RUNS: usize = 9;

pub fn rows() -> Vec<Row> {
    let sandbox = Sandbox::new().with_pasta().with_tool("rg");
    let [large, small] = [1000, 1].map(|megabytes| {
        let path = sandbox.root().join(format!("{megabytes}.jsonl"));
        conversation::write(&path, megabytes).expect("there is room for a gigabyte");
        path
    });
    let mut rows = Vec::new();
    for (place, seek) in [("start", Seek::Start), ("end", Seek::End)] {
        let run = |_| [&large, &small].map(|file| first_page(&sandbox, file, &seek));
        let runs: Vec<_> = (0..PAGE_RUNS).map(run).collect();
        let times = [0, 1].map(|file| Figure::time(median(runs.iter().map(|run| run[file].0))));
        let peaks = [0, 1].map(|file| Figure::bytes(median(runs.iter().map(|run| run[file].1))));
        for (work, [large, small]) in [
            (format!("First page of a 1 GB transcript, at its {place}"), times),
            ("The engine's peak memory for it".into(), peaks),
        ] {
            rows.push(Row::new(&work, large, Target::Times(2.0)).beside("1 MB", small));
        }
    }
    let engine = start_engine(&sandbox);
    let run = |_| [search(&engine, &large), ripgrep(&sandbox, &large)];
    let runs: Vec<_> = (0..SEARCH_RUNS).map(run).collect();
    let [ours, theirs] = [0, 1].map(|by| Figure::time(median(runs.iter().map(|run| run[by]))));
    let row = Row::new("Search through that transcript", ours, Target::Times(3.0));
    rows.push(row.beside("ripgrep", theirs));
    rows
}

fn start_engine(sandbox: &Sandbox) -> Client {
    sandbox.reprise(&["engine", "start"]).success();
    let folder = DataFolder::at(&sandbox.data()).unwrap();
    Client::new(move || folder.connect(), Environment(sandbox.env().clone()))
}

fn source(file: &Path) -> TranscriptSource {
    TranscriptSource::File { path: file.display().to_string() }
}

/// Its time, and the peak memory of an engine that has done nothing else.
fn first_page(sandbox: &Sandbox, file: &Path, seek: &Seek) -> (Duration, u64) {
    let engine = start_engine(sandbox);
    let request = GetTranscript { seek: seek.clone(), ..GetTranscript::of(source(file)) };
    let began = Instant::now();
    let page = engine.call(request).unwrap();
    let time = began.elapsed();
    assert_eq!(page.entries.len(), 200);
    let peak = peak_resident_bytes(sandbox.engine_pid().unwrap());
    sandbox.kill_engine("TERM");
    (time, peak)
}

fn search(engine: &Client, file: &Path) -> Duration {
    let (began, mut next, mut hits) = (Instant::now(), Some(Seek::Start), 0);
    while let Some(seek) = next {
        let (source, text) = (source(file), RARE_WORD.into());
        let request = SearchTranscript { source, seek, filter: Filter::All, text, most: 100 };
        let found = engine.call(request).unwrap();
        (hits, next) = (hits + found.hits.len(), found.next);
    }
    assert_eq!(hits, 1);
    began.elapsed()
}

fn ripgrep(sandbox: &Sandbox, file: &Path) -> Duration {
    let mut command = sandbox.command("rg");
    command.args(["--ignore-case", "--fixed-strings", RARE_WORD]).arg(file);
    let began = Instant::now();
    let found = command.output().unwrap().stdout;
    assert_eq!(String::from_utf8_lossy(&found).lines().count(), 1);
    began.elapsed()
}
