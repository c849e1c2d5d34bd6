use super::*;
use crate::FailureKind::*;

fn held(policy: &str) -> Scene {
    piece("a -> b, c, $d")
        .set("parallel", "1")
        .set("on_failure", policy)
        .start()
        .fail("a", TurnAuth)
        .finish("$d")
}

#[test]
fn a_hold_neither_fails_nor_skips_queued_tasks_whatever_the_policy() {
    for policy in ["halt", "skip-dependents", "auto-retry"] {
        held(policy).wait(3600).expect("halted: a failed, b pending, c waiting, $d done");
    }
}

#[test]
fn a_missing_cli_holds_the_provider_but_a_missing_command_does_not() {
    let missing = Outcome::Unavailable { reason: "No CLI.".into() };
    piece("a, b")
        .set("parallel", "1")
        .start()
        .end("a", missing)
        .expect("halted: a failed, b waiting");
    piece("$a, b")
        .set("parallel", "1")
        .start()
        .fail("$a", NeverStarted)
        .expect("running: $a failed, b running");
}

#[test]
fn one_probe_goes_ahead_and_its_first_answer_frees_every_caught_task() {
    let ways: [fn(Scene) -> Scene; 4] = [
        |scene| scene.steer(PieceCommand::Resume),
        |scene| scene.steer(PieceCommand::RetryAllFailed),
        |scene| scene.act("a", CONTINUE),
        |scene| scene.act("a", RETRY),
    ];
    for probe in ways {
        let mut scene =
            piece("a, b, c").set("parallel", "2").start().fail("a", Billing).fail("b", Billing);
        assert_eq!(
            scene.events.iter().filter(|event| event.kind.name() == "provider_held").count(),
            1
        );
        scene.took_environment = false;
        let scene =
            probe(scene).steer(PieceCommand::Resume).doing("a", "launch").doing("b", "nothing");
        assert!(scene.took_environment);
        scene
            .report("a", JobReport::Update(JobUpdate::Answered))
            .expect("running: a running, b running, c pending");
    }
}

#[test]
fn a_probe_that_meets_the_error_again_leaves_the_hold() {
    held("auto-retry")
        .steer(PieceCommand::Resume)
        .fail("a", TurnAuth)
        .expect("halted: a failed, b pending, c waiting, $d done");
}

#[test]
fn an_agent_that_was_already_running_does_not_lift_the_hold() {
    let scene = piece("a, b, c").set("parallel", "2").start().fail("a", TurnAuth);
    scene
        .report("b", JobReport::Update(JobUpdate::Answered))
        .finish("b")
        .expect("halted: a failed, b done, c waiting");
}

#[test]
fn a_stopped_probe_makes_room_for_another() {
    let scene = held("halt")
        .steer(PieceCommand::Resume)
        .act("a", TaskCommand::Stop)
        .end("a", Outcome::Stopped);
    scene.steer(PieceCommand::Resume).expect("running: a stopped, b pending, c running, $d done");
}

#[test]
fn a_hold_spans_pieces_and_lifts_for_all() {
    let scene = piece("a")
        .plain()
        .start()
        .fail("a", UsageLimit)
        .beside("other", "x")
        .expect("halted: x waiting");
    scene
        .steer(PieceCommand::Resume)
        .finish("x")
        .turn_to("night")
        .expect("running: a running")
        .launches("a", &[2]);
}

#[test]
fn another_account_after_a_restart_holds_the_provider_and_spends_nothing() {
    let scene = piece("a").manual("launch").start().report(
        "a",
        JobReport::Finished(JobResult::Launch(LaunchResult::AccountChanged {
            reason: "Another key.".into(),
        })),
    );
    scene
        .expect("halted: a waiting")
        .steer(PieceCommand::Resume)
        .finish("a")
        .expect("review: a done")
        .launches("a", &[1]);
}
