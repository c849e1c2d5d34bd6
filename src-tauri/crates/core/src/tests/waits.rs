use super::*;
use crate::FailureKind::*;

fn running(scene: &Scene) -> usize {
    scene.picture().matches(" running").count()
}

#[test]
fn temporary_errors_in_two_tasks_are_an_outage_that_spends_no_counter() {
    let mut scene = piece("a, b, c")
        .set("parallel", "2")
        .start()
        .fail("a", TurnTemporary)
        .fail("b", TurnTemporary);
    scene = scene.fail("c", TurnTemporary).expect("running: a waiting, b waiting, c waiting");
    for _ in 0..20 {
        scene = scene
            .wait(600)
            .expect("running: a running, b waiting, c waiting")
            .fail("a", TurnTemporary);
    }
    assert_eq!(scene.count("provider_waiting"), 1);
    assert_eq!(scene.piece().recoveries(TaskKey::Listed(0))[0].count, 1);
    scene
        .wait(600)
        .update("a", JobUpdate::Answered)
        .expect("running: a running, b running, c pending");
}

#[test]
fn a_success_in_between_is_no_outage() {
    let scene =
        piece("a, b, c").start().fail("a", TurnTemporary).finish("c").fail("b", TurnTemporary);
    assert!(scene.world.holds().is_empty());
}

#[test]
fn a_usage_limit_is_one_wait_until_the_reset_and_then_one_probe() {
    let scene = piece("a, b, c").set("parallel", "2").start();
    let reset = scene.now.wall.plus(Duration::from_secs(7200));
    let limited = |scene: Scene, id| {
        scene.end_with(id, failed(UsageLimit), |ending| ending.resets_at = Some(reset))
    };
    let scene = limited(limited(scene, "a"), "b")
        .wait(7199)
        .expect("running: a waiting, b waiting, c waiting");
    assert_eq!(
        (
            scene.world.waiting_until(scene.piece(), TaskKey::Listed(2)),
            scene.count("provider_waiting")
        ),
        (Some(reset), 1)
    );
    let scene = scene.wait(1).expect("running: a running, b waiting, c waiting");
    scene
        .update("a", JobUpdate::Answered)
        .expect("running: a running, b running, c pending")
        .launches("a", &[2]);
}

#[test]
fn a_usage_limit_with_no_reset_time_is_probed_every_half_hour_or_when_the_operator_says() {
    let scene =
        piece("a").start().fail("a", UsageLimit).wait(1799).expect("running: a waiting").wait(1);
    scene
        .fail("a", UsageLimit)
        .expect("running: a waiting")
        .act("a", CONTINUE)
        .expect("running: a running");
}

#[test]
fn a_wait_that_no_task_waits_for_is_no_work() {
    let scene = piece("a").start().fail("a", UsageLimit);
    assert!(scene.world.has_work());
    assert!(!scene.steer(PieceCommand::Pause).world.has_work());
}

#[test]
fn a_rate_limit_halves_the_concurrency_which_settles_and_then_grows() {
    let scene = piece("a, b, c, d, e, f")
        .start()
        .fail("a", RateLimited)
        .fail("b", RateLimited)
        .fail("c", RateLimited)
        .wait(60);
    assert_eq!(running(&scene), 2);
    let scene = scene.wait(359);
    assert_eq!(running(&scene), 2);
    let scene = scene.wait(1);
    assert_eq!(running(&scene), 3);
    assert_eq!(running(&scene.wait(300)), 4);
}

#[test]
fn a_rate_limit_at_one_pauses_for_five_minutes_doubling_up_to_an_hour() {
    let mut scene = piece("a, b").set("parallel", "1").start();
    for minutes in [5, 10, 20, 40, 60, 60] {
        scene = scene
            .fail("a", RateLimited)
            .wait(minutes * 60 - 1)
            .expect("running: a waiting, b waiting")
            .wait(1);
    }
    scene.finish("a").expect("running: a done, b running");
}

#[test]
fn a_wait_never_replaces_a_hold_that_needs_a_person() {
    let scene = piece("a, b").start().fail("a", TurnAuth).fail("b", UsageLimit);
    scene.wait(86_400).expect("halted: a failed, b waiting");
}

#[test]
fn a_shortage_of_processes_blames_no_task_and_halves_what_runs_until_it_lasts() {
    let scene = piece("a, b, c, d").start().fail("a", OutOfResources).fail("b", OutOfResources);
    assert_eq!((running(&scene), scene.count("task_failed")), (2, 0));

    let mut scene = piece("a").start();
    while running(&scene) == 1 {
        scene = scene.fail("a", OutOfResources);
    }
    scene.expect("halted: a blocked");
}
