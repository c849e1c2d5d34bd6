use reprise_core::flow::Value;
use reprise_core::spec::{PieceSpec, TaskSpec};
use reprise_core::*;

use crate::{Error, Store};

const PROJECT: ProjectId = ProjectId(1);
const PIECE: PieceId = PieceId(1);

fn spec(ids: &[&str]) -> PieceSpec {
    let task = |id: &&str| TaskSpec {
        id: (*id).into(),
        brief: Some("Do it.".into()),
        ..TaskSpec::default()
    };
    PieceSpec {
        name: "night".into(),
        tasks: ids.iter().map(task).collect(),
        ..PieceSpec::default()
    }
}

fn setting(of: SettingsOf, key: &str, value: &str) -> Input {
    Input::Configure {
        of,
        changes: vec![SettingChange { key: key.into(), value: Some(Value::Text(value.into())) }],
    }
}

fn report(job: u32, report: JobReport) -> Input {
    Input::Report { job: JobRef { piece: PIECE, task: Some("a".into()), id: JobId(job) }, report }
}

#[test]
fn after_every_input_the_stored_world_is_the_world_in_memory() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("reprise.db");
    let (mut store, mut world) = (Store::open(&path).unwrap(), World::default());
    let refused = LaunchEnding {
        cost_usd: Some(0.25),
        ..LaunchEnding::of(Outcome::Failed(Failure::new(FailureKind::TurnAuth, "No.")))
    };
    let now = Now { wall: Time::from_unix_ms(1234), entropy: 5 };
    for input in [
        Input::AddProject { path: "/repo".into() },
        setting(SettingsOf::App, "piece_budget_usd", "20"),
        setting(SettingsOf::Project(PROJECT), "parallel", "1"),
        Input::SaveDraft {
            project: PROJECT,
            spec: spec(&["x", "a"]),
            branch: "reprise/night".into(),
            replace: None,
        },
        Input::SaveDraft {
            project: PROJECT,
            spec: spec(&["a", "b"]),
            branch: "reprise/night".into(),
            replace: Some(PIECE),
        },
        Input::Start {
            piece: PIECE,
            branch: "reprise/night".into(),
            base_name: "main".into(),
            base_commit: "abc".into(),
        },
        report(1, JobReport::Finished(JobResult::Prepare(Completion::Done))),
        report(
            2,
            JobReport::Finished(JobResult::Launch(LaunchResult::Ended {
                ending: refused,
                snapshot: None,
            })),
        ),
        Input::Amend { piece: PIECE, spec: spec(&["c", "a", "b"]) },
        Input::Edit { piece: PIECE, edit: TaskEdit::Remove { id: "c".into() } },
        setting(SettingsOf::Piece(PIECE), "max_retries", "2"),
        Input::Steer { piece: PIECE, command: PieceCommand::Resume },
    ] {
        let changes = world.apply(now, input).unwrap();
        store.save(&world, &changes, now.wall).unwrap();
        let stored = Store::open(&path).unwrap().load().unwrap();
        assert_eq!(
            (stored.app_overrides(), stored.providers()),
            (world.app_overrides(), world.providers())
        );
        assert!(stored.projects().eq(world.projects()));
        let contents = |world: &World| {
            world.piece(PIECE).map(|piece| StoredPiece {
                record: piece.record().clone(),
                definition: piece.definition().clone(),
                settings: piece.settings().clone(),
                planning: piece.planning().clone(),
                tasks: piece.all_tasks().cloned().collect(),
            })
        };
        assert_eq!(contents(&stored), contents(&world));
        assert_eq!(stored.pending_effects(), world.pending_effects());
    }

    let kinds = |piece, after, limit| -> Vec<_> {
        store
            .events(PROJECT, piece, after, limit)
            .unwrap()
            .into_iter()
            .map(|event| event.entry.kind.name())
            .collect()
    };
    assert_eq!(kinds(Some(PIECE), 0, 3), ["piece_started", "task_started", "task_failed"]);
    assert_eq!(kinds(None, 3, 2), ["provider_held", "piece_halted"]);
    assert!(kinds(Some(PieceId(2)), 0, 9).is_empty());
}

#[test]
fn a_step_of_a_task_writes_the_same_few_rows_whatever_the_piece_holds() {
    let rows_written = |tasks: usize| {
        let folder = tempfile::tempdir().unwrap();
        let mut store = Store::open(&folder.path().join("reprise.db")).unwrap();
        let mut world = World::default();
        let mut apply = |input| {
            let (now, before) =
                (Now { wall: Time::default(), entropy: 0 }, store.connection.total_changes());
            let changes = world.apply(now, input).unwrap();
            store.save(&world, &changes, now.wall).unwrap();
            store.connection.total_changes() - before
        };
        let ids: Vec<_> = (1..tasks).map(|number| format!("t{number}")).collect();
        let ids: Vec<_> = ["a"].into_iter().chain(ids.iter().map(String::as_str)).collect();
        let (branch, base) = (|| "reprise/night".to_owned(), || "main".to_owned());
        apply(Input::AddProject { path: "/repo".into() });
        apply(Input::SaveDraft {
            project: PROJECT,
            spec: spec(&ids),
            branch: branch(),
            replace: None,
        });
        apply(Input::Start {
            piece: PIECE,
            branch: branch(),
            base_name: base(),
            base_commit: base(),
        });
        let added = TaskEdit::Add { task: spec(&["new"]).tasks.remove(0) };
        [
            apply(report(1, JobReport::Update(JobUpdate::Spent { usd: 0.5 }))),
            apply(report(1, JobReport::Finished(JobResult::Prepare(Completion::Done)))),
            apply(Input::Edit { piece: PIECE, edit: added }),
        ]
    };
    // The task's progress and its attempt; those and the record; the record, a task and an event.
    assert_eq!(rows_written(10), [2, 3, 4]);
    assert_eq!(rows_written(200), [2, 3, 4]);
}

#[test]
fn a_newer_database_is_refused_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("reprise.db");
    rusqlite::Connection::open(&path).unwrap().pragma_update(None, "user_version", 999).unwrap();
    let before = std::fs::read(&path).unwrap();
    assert!(matches!(Store::open(&path), Err(Error::Newer { found: 999, .. })));
    assert_eq!(std::fs::read(&path).unwrap(), before);
}
