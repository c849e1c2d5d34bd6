use super::*;
use crate::FailureKind::*;

#[test]
fn each_first_step_is_taken_so_often_and_then_the_policy_is_asked() {
    for (kind, times, launches) in [
        (TurnTemporary, 5, vec![6]),
        (Lost, 3, vec![4]),
        (Stalled, 2, vec![3]),
        (TurnCeiling, 2, vec![1, 1, 1]),
        (Budget, 1, vec![2]),
        (NoChanges, 1, vec![2]),
        (GateFailed, 2, vec![3]),
        (Conflict, 2, vec![3]),
        (Crashed, 0, vec![1]),
        (TurnContentFilter, 0, vec![1]),
        (TurnError, 0, vec![1]),
    ] {
        let mut scene = piece("a").start();
        for _ in 0..times {
            scene = scene.fail("a", kind).wait(600).expect("running: a running");
        }
        let scene = scene.fail("a", kind).expect("halted: a failed").launches("a", &launches);
        let counts: Vec<_> = scene
            .piece()
            .recoveries(TaskKey::Listed(0))
            .iter()
            .map(|step| (step.kind, step.count, step.limit))
            .collect();
        assert_eq!(counts, Vec::from_iter((times > 0).then_some((kind, times, Some(times)))));
    }
}

#[test]
fn without_ride_out_only_repairs_and_shutdowns_are_dealt_with() {
    let after = |kind| piece("a").set("ride_out", "false").start().fail("a", kind);
    for kind in [TurnTemporary, RateLimited, UsageLimit, Stalled, TurnCeiling, Budget, NoChanges] {
        after(kind).expect("halted: a failed");
    }
    for kind in [GateFailed, Conflict, Lost] {
        after(kind).expect("running: a running");
    }
}

#[test]
fn a_command_has_no_repair_rounds() {
    piece("$a").start().fail("$a", GateFailed).expect("halted: $a failed");
}

#[test]
fn a_repair_round_resumes_with_the_evidence_and_frees_the_landing_queue() {
    let scene = piece("a, b").set("gate", "check").manual("gate").start().finish("a").finish("b");
    let scene = scene.fail("a", GateFailed).fail("a", GateFailed).doing("b", "gate");
    assert!(
        matches!(scene.cue("a"), (Cue::Continue { after: Some(after), .. }, Some("talk-1")) if after.is(GateFailed))
    );
}

#[test]
fn another_cause_resets_no_counter_but_a_person_resets_all() {
    let scene = piece("a").start().fail("a", NoChanges).fail("a", Stalled).fail("a", NoChanges);
    scene
        .expect("halted: a failed")
        .act("a", CONTINUE)
        .fail("a", NoChanges)
        .expect("running: a running");
}

#[test]
fn a_policy_retry_renews_the_attempts_counters_but_not_the_tasks() {
    let scene = piece("a").set("on_failure", "auto-retry").start();
    let scene = scene
        .fail("a", TurnCeiling)
        .fail("a", TurnCeiling)
        .fail("a", NoChanges)
        .crash("a")
        .wait(600);
    scene
        .fail("a", NoChanges)
        .expect("running: a running")
        .fail("a", TurnCeiling)
        .expect("running: a waiting");
}

#[test]
fn at_the_turn_ceiling_a_new_conversation_takes_over_on_a_rebased_worktree() {
    let scene = piece("a").start().manual("prepare").fail("a", TurnCeiling);
    let Work::Prepare(next) = &scene.job("a").work else { panic!() };
    assert!(next.rebase && matches!(&next.cue, Cue::Handoff { note, .. } if note == "A note."));
    assert_eq!(scene.task("a").attempts[0].handoff.as_deref(), Some("A note."));
}
