use super::*;
use crate::FailureKind::*;
use crate::PieceCommand as Whole;
use crate::TaskCommand::{Again, Complete, Skip, Stop, TryAgain};

#[test]
fn what_a_failed_task_offers_and_which_action_leads() {
    for (kind, actions) in [
        (TurnTemporary, "continue retry skip complete diagnose"),
        (TurnContentFilter, "continue retry skip complete diagnose"),
        (TurnAuth, "continue retry skip complete"),
        (TurnError, "continue retry skip complete diagnose"),
        (NoChanges, "complete continue retry skip diagnose"),
        (GateFailed, "retry continue skip complete diagnose"),
        (Crashed, "retry skip complete diagnose"),
        (NeverStarted, "retry try-again skip complete diagnose"),
        (Permission, "unblock retry skip diagnose"),
        (Question, "unblock retry skip diagnose"),
        (ProtectedPath, "approve retry skip diagnose"),
        (Unverifiable, "recover retry skip diagnose"),
    ] {
        piece("a").plain().start().fail("a", kind).offers("a", actions);
    }
}

#[test]
fn without_a_conversation_there_is_nothing_to_continue() {
    for kind in [GateFailed, Crashed, NeverStarted] {
        let mut scene = piece("$a")
            .plain()
            .start()
            .fail("$a", kind)
            .offers("$a", "retry skip complete diagnose");
        assert_eq!(scene.try_act("$a", CONTINUE, None), Err(Code::NotOffered));
        assert_eq!(scene.piece().notice(TaskKey::Listed(0)), Some(Notice::NoConversation));
    }
}

#[test]
fn what_the_other_states_offer() {
    piece("a").draft().offers("a", "");
    let scene = piece("a -> b, c, d")
        .set("on_failure", "auto-retry")
        .start()
        .offers("a", "nudge wrap-up stop")
        .offers("b", "skip stop");
    let scene = scene.finish("d").offers("d", "").crash("a").offers("a", "continue stop skip");
    let scene = scene
        .act("c", Stop)
        .end("c", Outcome::Stopped)
        .offers("c", "continue retry land skip complete");
    scene.act("a", Skip).offers("a", "retry").offers("b", "retry").offers("d", "again");
}

#[test]
fn continue_resumes_the_conversation_with_the_operators_words() {
    let words = TaskCommand::Continue { message: Some("Use the other API.".into()) };
    let scene = piece("a").start().fail("a", TurnError).act("a", words).launches("a", &[2]);
    assert!(matches!(scene.cue("a"), (Cue::Continue { message: Some(_), .. }, Some("talk-1"))));
    assert_eq!(scene.finish("a").expect("review: a done").task("a").attempts[0].failure, None);
}

#[test]
fn the_composer_continues_after_a_crash_although_the_card_does_not_offer_it() {
    let scene = piece("a").start().crash("a");
    assert_eq!(scene.piece().notice(TaskKey::Listed(0)), Some(Notice::Stopped));
    scene.act("a", CONTINUE).launches("a", &[2]);
}

#[test]
fn a_repeated_action_has_no_second_effect() {
    for command in [CONTINUE, RETRY, Skip, Complete] {
        let mut scene = piece("a").start().fail("a", TurnError).act("a", command.clone());
        let before = scene.task("a").clone();
        assert_eq!(scene.try_act("a", command, None), Err(Code::NotOffered));
        assert_eq!(*scene.task("a"), before);
    }
}

#[test]
fn an_action_from_a_stale_view_is_refused_even_if_it_is_offered_again() {
    let scene = piece("a").start().crash("a");
    let seen = Some(scene.task("a").progress.revision);
    let mut scene = scene.act("a", RETRY).crash("a");
    assert_eq!(scene.try_act("a", RETRY, seen), Err(Code::StaleView));
    scene.launches("a", &[1, 1]);
}

#[test]
fn a_retry_revives_dependents_unless_another_task_still_holds_them() {
    piece("a -> c -> d, b -> c, a -> e")
        .set("on_failure", "skip-dependents")
        .start()
        .crash("a")
        .crash("b")
        .act("a", RETRY)
        .expect("running: a running, c skipped, d skipped, b failed, e pending")
        .act("b", RETRY)
        .expect("running: a running, c pending, d pending, b running, e pending");
}

#[test]
fn a_retry_does_not_revive_what_was_skipped_for_its_own_sake() {
    piece("a -> b -> c")
        .start()
        .act("b", Skip)
        .crash("a")
        .act("a", RETRY)
        .finish("a")
        .expect("review: a done, b skipped, c skipped");
}

#[test]
fn a_retry_changes_the_model_only_by_a_persons_choice_which_is_recorded() {
    let choice = TaskCommand::Retry { fresh: false, agent: None, model: Some("large".into()) };
    let scene = piece("a")
        .set("model", "small")
        .start()
        .crash("a")
        .act("a", RETRY)
        .crash("a")
        .act("a", choice)
        .crash("a")
        .act("a", RETRY);
    let models: Vec<_> =
        scene.task("a").attempts.iter().map(|attempt| attempt.model.as_deref().unwrap()).collect();
    assert_eq!(models, ["small", "small", "large", "large"]);
    assert!(scene.events.iter().any(|event| event.kind.name() == "model_chosen"));
}

#[test]
fn retry_fresh_starts_over_and_says_nothing_of_earlier_work() {
    let fresh = TaskCommand::Retry { fresh: true, agent: None, model: None };
    let scene = piece("a").start().crash("a").manual("prepare").act("a", fresh);
    assert!(
        matches!(&scene.job("a").work, Work::Prepare(next) if next.fresh && next.cue == Cue::Begin)
    );
}

#[test]
fn mark_completed_lands_without_the_gate_and_frees_dependents() {
    for policy in ["halt", "skip-dependents"] {
        let scene =
            piece("a -> b").set("on_failure", policy).set("gate", "check").manual("gate").start();
        let scene = scene.crash("a").act("a", Complete).expect("running: a done, b running");
        assert!(matches!(
            scene.task("a").status(),
            TaskStatus::Done { by_hand: true, commit: Some(_) }
        ));
    }
}

#[test]
fn a_conflict_refuses_mark_completed_and_starts_no_retry() {
    let scene = piece("a")
        .set("on_failure", "auto-retry")
        .plain()
        .manual("rebase")
        .start()
        .fail("a", Budget);
    let scene = scene.act("a", Complete).fail("a", Conflict).expect("halted: a failed");
    assert!(scene.task("a").attempts[0].failure.as_ref().unwrap().is(Budget));
}

#[test]
fn mark_completed_lands_nothing_of_a_failed_setup() {
    let scene = piece("a")
        .manual("prepare")
        .manual("seal")
        .start()
        .report("a", JobReport::Update(JobUpdate::Spawned { pid: None }));
    let scene = scene.fail("a", SetupFailed).act("a", Complete).doing("a", "seal");
    scene.seal_nothing("a").expect("review: a done");
}

#[test]
fn try_again_gives_the_composer_back_and_launches_nothing() {
    let missing = Outcome::Unavailable { reason: "No CLI.".into() };
    let scene = piece("a").start().fail("a", TurnError).act("a", CONTINUE).end("a", missing);
    assert_eq!(scene.piece().notice(TaskKey::Listed(0)), Some(Notice::NotStarted));
    let scene = scene.act("a", TryAgain).expect("halted: a stopped").launches("a", &[2]);
    assert_eq!(scene.piece().notice(TaskKey::Listed(0)), Some(Notice::Stopped));
    scene.act("a", CONTINUE).finish("a").expect("review: a done");
}

#[test]
fn run_again_keeps_the_old_attempt_and_leaves_finished_dependents_alone() {
    let scene =
        piece("a -> b").set("on_failure", "skip-dependents").start().finish("a").finish("b");
    scene
        .act("a", Again)
        .expect("running: a running, b done")
        .crash("a")
        .expect("review: a failed, b done")
        .launches("a", &[1, 1]);
}

#[test]
fn no_action_lifts_a_pause() {
    let scene = piece("a, b").start().finish("a").crash("b").steer(Whole::Pause);
    let scene = scene.act("a", Again).act("b", RETRY).expect("paused: a pending, b pending");
    scene.steer(Whole::Resume).expect("running: a running, b running");
}

#[test]
fn a_stop_wins_however_the_launch_ends() {
    for outcome in [Outcome::Stopped, finished(), Outcome::Failed(Failure::new(Crashed, ""))] {
        let scene = piece("a")
            .set("on_failure", "auto-retry")
            .start()
            .act("a", Stop)
            .expect("running: a running");
        assert!(matches!(scene.world.pending_effects()[0], Effect::Stop(_)));
        scene.end("a", outcome).wait(600).steer(Whole::Resume).expect("halted: a stopped");
    }
}

#[test]
fn stopping_a_piece_stops_all_that_could_move() {
    let scene = piece("a -> b, c, d, e")
        .set("parallel", "1")
        .set("on_failure", "auto-retry")
        .start()
        .crash("a");
    scene
        .steer(Whole::Stop)
        .end("c", Outcome::Stopped)
        .expect("halted: a stopped, b pending, c stopped, d stopped, e stopped");
}

#[test]
fn a_landing_that_outruns_a_stop_is_done_but_starts_nothing() {
    let scene = piece("a -> b").manual("land").start().finish("a").steer(Whole::Stop);
    scene.succeed("a").expect("halted: a done, b stopped");
}

#[test]
fn retry_all_failed_leaves_the_others_alone() {
    let scene = piece("a, b, c").start().crash("a").crash("b").fail("c", Permission);
    scene.steer(Whole::RetryAllFailed).expect("running: a running, b running, c blocked");
}

#[test]
fn continue_to_review_stops_live_agents_and_skips_the_unfinished() {
    let scene = piece("a -> b, c, d, e")
        .start()
        .crash("a")
        .finish("d")
        .fail("e", Permission)
        .steer(Whole::Pause);
    let scene = scene.steer(Whole::Advance).end("c", Outcome::Stopped);
    let scene = scene.expect("review: a failed, b skipped, c skipped, d done, e skipped");
    scene.act("a", RETRY).expect("running: a running, b pending, c skipped, d done, e skipped");
}

#[test]
fn what_the_action_bar_offers() {
    use PieceAction::{
        Advance, Checkpoint, Close, Drain, Pause, Reset, Resume, RetryAllFailed, Start, Stop,
    };
    let bar = |scene: &Scene| scene.piece().actions(scene.world.holds());
    assert_eq!(bar(&piece("a").draft()), [Start]);
    let scene = piece("a, b").start();
    assert_eq!(bar(&scene), [Pause, Drain, Checkpoint, Stop]);
    let scene = scene.crash("a");
    assert_eq!(bar(&scene), [RetryAllFailed, Advance, Pause, Drain, Checkpoint, Stop]);
    let scene = scene.finish("b");
    assert_eq!(bar(&scene), [RetryAllFailed, Advance, Close, Reset]);
    let scene = scene.steer(Whole::Pause);
    assert_eq!(bar(&scene), [Resume, RetryAllFailed, Advance, Close, Reset]);
    assert_eq!(
        bar(&scene.steer(Whole::Advance)),
        [RetryAllFailed, PieceAction::AskForVerdict, Close, Reset]
    );
}

#[test]
fn a_closed_piece_offers_no_way_on_until_a_new_task_reopens_it() {
    let scene = piece("a -> b, c").start().crash("a").finish("c").steer(PieceCommand::Close);
    let mut scene = scene.offers("a", "").offers("b", "").offers("c", "again");
    assert_eq!(scene.piece().actions(scene.world.holds()), [PieceAction::Reset]);
    for command in [RETRY, CONTINUE, TaskCommand::Land] {
        assert_eq!(scene.try_act("a", command, None), Err(Code::NotOffered));
    }
    let retry_all = Input::Steer { piece: scene.id, command: PieceCommand::RetryAllFailed };
    assert_eq!(scene.send(retry_all).unwrap_err().code, Code::NotOffered);
    let comment = Comment { text: "Go on.".into(), path: None, line: None, version: None };
    scene.input(|piece| Input::FollowUp { piece, comment, line: None }).offers("b", "retry");
}
