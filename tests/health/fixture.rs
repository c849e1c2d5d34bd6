//! Every version must open the data that an earlier one stored. See `tests/fixtures/README.md`.

use std::path::Path;

use reprise_api::{Client, GetEvents, GetOverview, GetPiece, GetTranscript, PieceView};
use reprise_core::{Environment, FailureKind, PieceId};
use reprise_host::{DataFolder, Liveness};
use reprise_store::Store;
use reprise_testkit::{Run, Sandbox};

use crate::{assert_says, codes, findings};

/// Each task with its state, its number of attempts and the kind of its failure.
const AT_REST: [&str; 7] = [
    "merged done: a done 1",
    "review review: a done 1, b done 1",
    "draft draft: a pending 0",
    "halted halted: failed failed 2, pending pending 0, skipped skipped 1, \
     question blocked 1 Question, protected blocked 1 ProtectedPath, stopped stopped 1",
    "paused paused: a pending 1",
    "held halted: a failed 1 NeverStarted",
    "csv-export halted: rows done 1, fixtures done 1, writer failed 1 TurnTemporary, \
     columns failed 1 Crashed, dates failed 1 TurnContentFilter, command pending 0, options pending 0",
];

fn with_format_1() -> Sandbox {
    let sandbox = Sandbox::new();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1");
    Run::of(sandbox.command("cp").arg("-R").arg(fixture).arg(sandbox.data())).success();
    sandbox
}

fn summary(piece: &PieceView) -> String {
    let tasks = piece.tasks.iter().map(|task| {
        let kind = task.failure.as_ref().and_then(|failure| failure.kind);
        let kind = kind.map_or(String::new(), |kind| format!(" {kind:?}"));
        format!("{} {} {}{kind}", task.id, task.state.name(), task.attempts.len())
    });
    format!("{} {}: {}", piece.name, piece.state.name(), tasks.collect::<Vec<_>>().join(", "))
}

#[test]
fn an_engine_serves_all_that_format_1_holds() {
    let sandbox = with_format_1();
    sandbox.reprise(&["engine", "start"]).success();
    let folder = DataFolder::at(&sandbox.data()).unwrap();
    let client = Client::new(move || folder.connect(), Environment::default());
    let view = |id| client.call(GetPiece { piece: PieceId(id) }).unwrap();
    let pieces: Vec<_> = (1..=7).map(view).collect();
    // Whether the wait of `paused` is over depends on today's date.
    let summaries = pieces.iter().map(|piece| summary(piece).replace("a waiting", "a pending"));
    assert_eq!(summaries.collect::<Vec<_>>(), AT_REST);
    assert_eq!(pieces[1].gate.as_deref(), Some("echo checked"));
    assert_eq!(pieces[1].max_retries, 2);
    assert_eq!(pieces[5].holds[0].kind, Some(FailureKind::NeverStarted));
    assert_eq!(pieces[5].tasks[0].inbox, ["Keep it short."]);

    let transcript = |piece, task: &str, attempt| {
        let call = GetTranscript::of(reprise_api::TranscriptSource::Attempt {
            piece: PieceId(piece),
            task: task.into(),
            attempt,
        });
        format!("{:?}", client.call(call).unwrap().entries)
    };
    assert_says(transcript(2, "a", None), &["wrote a", "checked", "Landed on reprise/review"]);
    assert_says(transcript(4, "failed", Some(1)), &["broke"]);
    assert_says(transcript(7, "rows", None), &["User", "Assistant", "Tool"]);
    let projects = client.call(GetOverview).unwrap().projects;
    let events = client.call(GetEvents { project: projects[0].id, piece: None, after: 0 }).unwrap();
    assert_eq!((projects.len(), events[0].kind.name()), (2, "piece_started"));
    assert!(events.iter().any(|event| event.kind.name() == "provider_held"));
}

#[test]
fn the_launches_of_format_1_are_read_as_they_were_left() {
    let sandbox = with_format_1();
    assert!(
        codes(&findings(&sandbox, &[]))
            .iter()
            .any(|code| ["process_missing", "pid_reused"].contains(code))
    );
    let world = Store::open(&sandbox.data().join("reprise.db")).unwrap().load().unwrap();
    assert!(world.piece(PieceId(8)).unwrap().tasks()[0].live_launch().is_some());

    let pieces = std::fs::read_dir(sandbox.data().join("launches")).unwrap();
    let folders = pieces.flat_map(|piece| std::fs::read_dir(piece.unwrap().path()).unwrap());
    let launches: Vec<_> =
        folders.map(|folder| reprise_host::Launch::at(folder.unwrap().path())).collect();
    assert!(launches.iter().all(|launch| launch.label().is_some() && launch.pid().is_some()));
    let open: Vec<_> = launches.iter().filter(|launch| launch.exit().is_none()).collect();
    assert!(matches!(open[..], [launch] if matches!(launch.liveness(), Liveness::Vanished { .. })));
}
