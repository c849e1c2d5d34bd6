use super::*;
use crate::FailureKind::*;

#[test]
fn a_full_disk_pauses_the_piece_and_spends_nothing() {
    let scene = piece("a, b, c")
        .set("gate", "check")
        .manual("gate")
        .start()
        .finish("b")
        .manual("seal")
        .finish("c");
    let scene = scene.observe(Observation::DiskFull { cause: "No room.".into() });
    let scene = scene
        .crash("a")
        .fail("b", GateFailed)
        .fail("c", HostBlock)
        .expect("paused: a pending, b landing, c landing");
    assert!(scene.piece().is_at_rest());
    scene.steer(PieceCommand::Resume).launches("a", &[2]).doing("b", "gate").doing("c", "seal");
}

#[test]
fn a_finding_is_reported_once_for_as_long_as_it_lasts() {
    let found = || {
        Observation::Findings(vec![PatrolFinding {
            key: "gone".into(),
            task: None,
            text: "Gone.".into(),
        }])
    };
    let scene = piece("a").start().observe(found()).observe(found());
    assert_eq!(scene.count("patrol_found"), 1);
    assert_eq!(
        scene.observe(Observation::Findings(vec![])).observe(found()).count("patrol_found"),
        2
    );
}

#[test]
fn work_merged_by_hand_is_done_unless_its_task_is_at_work() {
    let merged = || Observation::TaskMerged { task: "a".into(), commit: "abc".into() };
    let scene = piece("a -> b").start().observe(merged()).expect("running: a running, b pending");
    scene.crash("a").observe(merged()).expect("running: a done, b running");
}

#[test]
fn a_merged_piece_is_done_until_it_runs_again() {
    let scene = piece("a")
        .start()
        .finish("a")
        .observe(Observation::Merged { into: "main".into() })
        .expect("done: a done");
    scene.act("a", TaskCommand::Again).finish("a").expect("review: a done");
}

#[test]
fn a_restored_record_takes_gits_word_and_doubles_nothing() {
    let landed = [("a".to_owned(), "abc".to_owned())].into();
    let restored =
        Observation::Restored { last_job: JobId(90), landed, begun: ["b".to_owned()].into() };
    let scene = piece("a -> b -> c, d")
        .start()
        .observe(restored)
        .expect("paused: a done, b stopped, c pending, d stopped");
    assert!(scene.act("b", RETRY).steer(PieceCommand::Resume).job("b").id > JobId(90));
}
