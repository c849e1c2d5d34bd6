use super::*;

/// Its one task has landed through a warm checkout.
fn landed_warm(scene: Scene, id: &str) -> Scene {
    let mut scene =
        scene.set("gate", "check").manual("final").start().manual("checkout").finish(id);
    scene.manual.remove("checkout");
    let commit = "warm".into();
    scene.gate_says(JobReport::Finished(JobResult::CheckOut(CheckedOut {
        commit,
        stacked: vec![],
        needs_setup: false,
        is_fresh: false,
    })))
}

#[test]
fn review_waits_for_a_check_from_nothing_unless_the_last_gate_was_one() {
    let scene = landed_warm(piece("a"), "a").expect("running: a done");
    assert_eq!(
        scene.piece().record().gating.run.as_ref().unwrap().preparation,
        Preparation::FromNothing
    );
    assert!(scene.green().expect("review: a done").piece().has_succeeded());
    piece("a").set("gate", "check").manual("final").start().finish("a").expect("review: a done");
}

#[test]
fn a_result_that_fails_it_is_not_green_until_it_is_checked_again() {
    let scene = landed_warm(piece("$a"), "$a").red().expect("review: $a done");
    assert!(!scene.piece().has_succeeded() && scene.piece().is_at_rest());
    assert!(scene.steer(PieceCommand::CheckAgain).green().piece().has_succeeded());
}

#[test]
fn an_agent_gets_the_repair_rounds_and_its_failure_holds_up_no_review() {
    let repairing = || landed_warm(piece("a"), "a").manual("gate").red().finish("repair");
    assert!(repairing().green().expect("review: a done, repair done").piece().has_succeeded());
    let scene = repairing().red().finish("repair").red().expect("review: a done, repair failed");
    assert!(!scene.launches("repair", &[2]).piece().is_green());
}

#[test]
fn a_check_that_is_stopped_is_no_pass() {
    let scene =
        landed_warm(piece("a"), "a").steer(PieceCommand::Stop).green().expect("review: a done");
    assert_eq!(scene.piece().final_check(), Some(&FinalCheck::Stopped));
    assert!(!scene.piece().has_succeeded());
}
