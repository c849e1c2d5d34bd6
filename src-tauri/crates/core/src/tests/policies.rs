use super::*;
use crate::FailureKind::*;

fn auto_retry(graph: &str) -> Scene {
    piece(graph).plain().set("on_failure", "auto-retry").start()
}

#[test]
fn halt_keeps_dependents_pending_and_halts_once_nothing_else_moves() {
    piece("a -> b, c")
        .start()
        .crash("a")
        .expect("running: a failed, b pending, c running")
        .finish("c")
        .expect("halted: a failed, b pending, c done");
}

#[test]
fn skip_dependents_spares_unrelated_tasks() {
    piece("a -> b -> c, d")
        .set("on_failure", "skip-dependents")
        .start()
        .crash("a")
        .finish("d")
        .expect("review: a failed, b skipped, c skipped, d done");
}

#[test]
fn no_policy_skips_what_the_operator_stopped() {
    piece("a -> b -> c")
        .set("on_failure", "skip-dependents")
        .start()
        .act("b", TaskCommand::Stop)
        .crash("a")
        .expect("halted: a failed, b stopped, c skipped");
}

#[test]
fn auto_retry_makes_max_retries_further_attempts_and_then_halts() {
    for max_retries in 1..=5 {
        let mut scene = piece("a -> b")
            .set("on_failure", "auto-retry")
            .set("max_retries", &max_retries.to_string())
            .start();
        for _ in 0..max_retries {
            scene = scene.crash("a").expect("running: a waiting, b pending").wait(600);
        }
        scene
            .crash("a")
            .expect("halted: a failed, b pending")
            .launches("a", &vec![1; max_retries + 1]);
    }
}

#[test]
fn the_backoff_doubles() {
    let scene = auto_retry("a")
        .crash("a")
        .wait(14)
        .expect("running: a waiting")
        .wait(1)
        .expect("running: a running");
    scene.crash("a").wait(29).expect("running: a waiting").wait(1).expect("running: a running");
}

#[test]
fn jitter_only_lengthens_a_backoff_and_never_past_ten_minutes() {
    let seconds = |first: &str, retry, entropy| {
        rules::backoff(first.parse().unwrap(), retry, entropy).0.as_secs()
    };
    assert_eq!(
        [seconds("100s", 0, 0), seconds("100s", 0, 999), seconds("100s", 4, 999)],
        [100, 119, 600]
    );
    assert_eq!(seconds("1h", 3, 999), 3600);
}

#[test]
fn what_each_kind_does_under_auto_retry() {
    let table: [(&[FailureKind], &str); 4] = [
        (
            &[
                Crashed,
                TurnTemporary,
                TurnContentFilter,
                TurnError,
                RateLimited,
                TurnCeiling,
                NoChanges,
                GateFailed,
                Conflict,
            ],
            "running: a waiting",
        ),
        (&[NeverStarted, SetupFailed, Budget], "halted: a failed"),
        (&[TurnAuth, Billing, UsageLimit], "halted: a failed"),
        (&[Permission, HostBlock, Unverifiable], "halted: a blocked"),
    ];
    for (kinds, picture) in table {
        for kind in kinds {
            auto_retry("a").fail("a", *kind).expect(picture);
        }
    }
}

#[test]
fn a_retry_is_a_new_conversation_told_of_the_failure() {
    let scene = auto_retry("a").crash("a").wait(15).launches("a", &[1, 1]);
    assert!(
        matches!(scene.cue("a"), (Cue::Retry { after: Some(failure) }, None) if failure.is(Crashed))
    );
    assert!(scene.task("a").attempts[0].failure.as_ref().unwrap().is(Crashed));
}

#[test]
fn after_a_content_filter_auto_retry_continues_and_spends_a_retry() {
    let scene = auto_retry("a").fail("a", TurnContentFilter).wait(15).launches("a", &[2]);
    assert!(
        matches!(scene.cue("a"), (Cue::Continue { after: Some(failure), .. }, Some("talk-1")) if failure.is(TurnContentFilter))
    );
    scene
        .fail("a", TurnContentFilter)
        .wait(30)
        .fail("a", TurnContentFilter)
        .expect("halted: a failed");
}

#[test]
fn a_persons_retry_resets_the_count_but_ending_a_wait_does_not() {
    piece("a")
        .set("on_failure", "auto-retry")
        .set("max_retries", "1")
        .start()
        .crash("a")
        .act("a", CONTINUE)
        .crash("a")
        .expect("halted: a failed")
        .act("a", RETRY)
        .crash("a")
        .expect("running: a waiting");
}

#[test]
fn a_shutdown_is_outlived_three_times_with_no_retry_spent() {
    let mut scene = piece("a, $b").start();
    for _ in 0..3 {
        scene = scene.fail("a", Lost).fail("$b", Lost).expect("running: a running, $b running");
    }
    scene
        .fail("a", Lost)
        .fail("$b", Lost)
        .expect("halted: a failed, $b failed")
        .launches("a", &[4])
        .launches("$b", &[1; 4]);
}

#[test]
fn an_unknown_conversation_gets_one_cold_start() {
    let words = TaskCommand::Continue { message: Some("Go on.".into()) };
    let scene = piece("a")
        .start()
        .fail("a", TurnError)
        .act("a", words)
        .end("a", Outcome::ConversationUnknown);
    assert!(
        matches!(scene.cue("a"), (Cue::Continue { message: Some(text), .. }, None) if text == "Go on.")
    );
    scene.launches("a", &[2, 1]).end("a", Outcome::ConversationUnknown).expect("halted: a failed");
}

#[test]
fn a_conversations_cost_is_not_added_up_twice() {
    let costing = |cost_usd| {
        let failed = LaunchEnding::of(Outcome::Failed(Failure::new(TurnError, "")));
        JobReport::Finished(JobResult::Launch(LaunchResult::Ended {
            ending: LaunchEnding { cost_usd, conversation: Some("talk".into()), ..failed },
            snapshot: None,
        }))
    };
    let scene = piece("a")
        .start()
        .report("a", costing(Some(1.0)))
        .act("a", CONTINUE)
        .report("a", costing(Some(1.5)));
    let scene = scene
        .act("a", CONTINUE)
        .report("a", costing(None))
        .act("a", RETRY)
        .report("a", costing(Some(0.25)));
    assert_eq!(scene.task("a").cost_usd(), 1.75);
}

#[test]
fn the_preview_plays_the_policy_that_is_about_to_be_saved() {
    let scene = piece("a -> b -> c, d").draft();
    let preview = |pairs: &[(&str, &str)], kind| {
        scene.world.preview_piece(scene.id, "b", &changes(pairs)).unwrap().preview(kind).unwrap()
    };
    let halts = Preview {
        kind: Crashed,
        kinds: preview(&[], Crashed).kinds,
        first: None,
        retries: vec![],
        holds_provider: false,
        ends: PieceState::Halted,
        waiting: vec![3],
        skipped: vec![],
        landed: vec![1, 4],
    };
    assert_eq!(preview(&[], Crashed), halts);
    assert_eq!(
        preview(&[("on_failure", "auto-retry"), ("max_retries", "3")], Crashed),
        Preview { retries: vec!["15 s".into(), "30 s".into(), "1 min".into()], ..halts.clone() }
    );
    assert_eq!(
        preview(&[("on_failure", "skip-dependents")], Crashed),
        Preview { ends: PieceState::Review, waiting: vec![], skipped: vec![3], ..halts.clone() }
    );
    assert_eq!(
        preview(&[("on_failure", "skip-dependents")], TurnAuth),
        Preview { kind: TurnAuth, holds_provider: true, ..halts.clone() }
    );
    assert_eq!(
        preview(&[("on_failure", "skip-dependents")], NeverStarted),
        Preview { kind: NeverStarted, holds_provider: true, ..halts }
    );
}

#[test]
fn the_preview_names_the_first_step_where_there_is_one() {
    let scene = piece("a -> b, $c").set("gate", "make").draft();
    let preview =
        |id, kind| scene.world.preview_piece(scene.id, id, &[]).unwrap().preview(kind).unwrap();
    assert_eq!(preview("a", GateFailed).first.as_deref(), Some("Repair round ×2"));
    assert_eq!(preview("$c", GateFailed).first, None);
    assert_eq!(preview("$c", TurnAuth).kind, Crashed, "a command has no login");
}
