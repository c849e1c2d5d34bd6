use super::*;
use crate::FailureKind::*;

fn gated(graph: &str) -> Scene {
    piece(graph).plain().set("gate", "check").manual("gate").start()
}

#[test]
fn an_agents_word_is_not_proof() {
    let scene = gated("a -> b").finish("a").expect("running: a landing, b pending");
    scene.succeed("a").expect("running: a done, b running");
}

#[test]
fn a_failed_gate_runs_once_more() {
    let scene = || gated("a").finish("a").fail("a", GateFailed).doing("a", "gate");
    scene().succeed("a").expect("review: a done");
    scene().fail("a", GateFailed).expect("halted: a failed");
}

#[test]
fn a_gate_cut_short_by_a_shutdown_is_no_failure() {
    gated("a")
        .finish("a")
        .fail("a", GateFailed)
        .report("a", JobReport::Finished(JobResult::Gate(Completion::Interrupted)))
        .doing("a", "gate");
}

#[test]
fn with_a_batch_of_one_tasks_land_alone_in_the_order_they_became_ready() {
    let scene = piece("a, b, c")
        .set("gate", "check")
        .set("batch", "1")
        .manual("gate")
        .start()
        .finish("c")
        .finish("b")
        .finish("a")
        .doing("c", "gate")
        .doing("b", "nothing");
    scene.succeed("c").doing("b", "gate").doing("a", "nothing");
}

#[test]
fn a_moved_tip_means_another_rebase_and_another_gate_without_losing_ones_place() {
    let scene = gated("a, b").manual("land").finish("a").finish("b").succeed("a");
    scene.report("a", JobReport::Finished(JobResult::Land(LandResult::TipMoved))).gating("a b");
}

#[test]
fn a_slow_gate_delays_no_start_and_no_other_piece() {
    let scene = piece("a, b, c").set("gate", "check").set("parallel", "2").manual("gate").start();
    scene
        .finish("a")
        .expect("running: a landing, b running, c running")
        .beside("other", "x")
        .finish("x")
        .expect("review: x done");
}

#[test]
fn one_at_a_time_a_task_starts_once_the_last_has_landed_or_come_to_rest() {
    let scene = piece("a, b, c").plain().set("gate", "check").set("parallel", "1").manual("gate");
    let scene = scene.start().finish("a").expect("running: a landing, b pending, c pending");
    let scene = scene.green().finish("b").red().expect("running: a done, b landing, c pending");
    scene.red().expect("running: a done, b failed, c running");
}

#[test]
fn the_gates_of_a_projects_pieces_take_turns() {
    let mut scene = gated("a, b").finish("a").finish("b");
    scene.spec = spec("other", "x");
    let scene = scene.set("gate", "check").start().finish("x").gating("");
    let stage = scene.world.stage(scene.piece(), TaskKey::Listed(0)).unwrap();
    assert!(stage == "Waits for the gate of night" && !scene.piece().is_at_rest(), "{stage}");
    let scene = scene.wait(1).turn_to("night").green().turn_to("other");
    let scene = scene.gating("").turn_to("night").gating("b").green();
    scene.turn_to("other").gating("x").green().expect("review: x done");
}

#[test]
fn a_tasks_own_gate_replaces_the_flows() {
    let scene = piece("a")
        .set("gate", "check")
        .with("a", |task| task.gate = Some(String::new()))
        .manual("gate");
    scene.start().finish("a").expect("review: a done");
}

#[test]
fn finishing_without_a_change() {
    let empty = |scene: Scene, id: &str, outcome| {
        scene.plain().manual("seal").start().end(id, outcome).report(
            id,
            JobReport::Finished(JobResult::Seal(Sealed {
                changed: vec![],
                setup_overlaps: vec![],
                suspects: Vec::new(),
            })),
        )
    };
    let denied = Outcome::Finished { summary: String::new(), denied: vec!["Bash: make".into()] };
    assert!(empty(piece("a"), "a", finished()).task("a").failure().unwrap().is(NoChanges));
    assert!(
        empty(piece("a"), "a", denied)
            .expect("halted: a blocked")
            .task("a")
            .failure()
            .unwrap()
            .reason()
            .contains("Bash: make")
    );
    empty(piece("$a"), "$a", finished()).expect("review: $a done");
    empty(piece("a").with("a", |task| task.may_be_empty = Some(true)), "a", finished())
        .expect("review: a done");
    empty(piece("$a").set("gate", "check").manual("gate"), "$a", finished()).doing("$a", "gate");
}

#[test]
fn a_late_or_repeated_report_is_dropped() {
    let scene = piece("a").start();
    let job = JobRef { piece: scene.id, task: Some("a".into()), id: scene.job("a").id };
    let mut scene = scene.crash("a").act("a", RETRY);
    let before = scene.task("a").clone();
    scene
        .send(Input::Report {
            job,
            report: JobReport::Finished(JobResult::Launch(LaunchResult::Ended {
                ending: LaunchEnding::of(finished()),
                snapshot: None,
            })),
        })
        .unwrap();
    assert_eq!(*scene.task("a"), before);
}

#[test]
fn a_failing_base_is_shown_and_holds_nothing_up() {
    let scene = piece("a").set("gate", "check").manual("base").start();
    let scene = scene.gate_says(JobReport::Failed(Failure::new(GateFailed, "Red.")));
    assert_eq!(
        scene.piece().record().base_check,
        Some(BaseCheck::Failed { reason: "Red.".into() })
    );
    assert!(scene.finish("a").piece().has_succeeded());
}

#[test]
fn a_base_check_that_outlasts_its_piece_is_stopped() {
    let scene = piece("a")
        .set("gate", "check")
        .manual("base")
        .plain()
        .start()
        .crash("a")
        .expect("halted: a failed");
    assert!(!scene.piece().is_at_rest());
    assert!(matches!(
        scene.wait(5).world.pending_effects()[0],
        Effect::Stop(JobRef { task: None, .. })
    ));
}

#[test]
fn a_base_check_is_given_up_for_work_that_waits_and_never_runs_beside_it() {
    let scene = piece("a").set("gate", "check").manual("base").start().finish("a").gating("");
    let scene = scene.wait(5).expect("running: a landing").red().expect("review: a done");
    assert_eq!(scene.piece().record().base_check, Some(BaseCheck::Abandoned));
}

#[test]
fn a_task_that_is_run_again_and_skipped_is_done_by_its_earlier_work() {
    let scene = piece("a -> b").plain().start().finish("a").crash("b").act("a", TaskCommand::Again);
    let scene = scene.crash("a").act("b", RETRY).act("a", TaskCommand::Skip);
    assert!(scene.expect("running: a done, b running").piece().holes().len() == 1);
}

#[test]
fn the_events_say_when_work_goes_to_a_gate() {
    assert_eq!(piece("a").set("gate", "check").start().finish("a").count("task_landing"), 1);
    assert_eq!(piece("a").start().finish("a").count("task_landing"), 0);
}
