//! Faults that the simulator found.

use super::*;
use crate::FailureKind::*;

#[test]
fn a_task_is_not_running_between_its_setup_and_its_agent() {
    let scene = piece("a").manual("prepare").manual("launch").start();
    scene
        .update("a", JobUpdate::Spawned { pid: Some(7) })
        .expect("running: a running")
        .succeed("a")
        .expect("running: a pending");
}

#[test]
fn no_diagnosis_is_offered_while_its_provider_is_held() {
    let mut scene =
        piece("a").start().fail("a", TurnAuth).offers("a", "continue retry skip complete");
    assert_eq!(scene.try_act("a", TaskCommand::Diagnose, None), Err(Code::AgentUnavailable));
}

#[test]
fn the_operators_wrap_up_ends_stopped_though_its_handoff_fails() {
    let scene = piece("a").set("on_failure", "auto-retry").manual("handoff").start();
    scene.act("a", TaskCommand::WrapUp).finish("a").crash("a").expect("halted: a stopped");
}

#[test]
fn the_operators_wrap_up_ends_stopped_though_the_budget_cuts_it_short() {
    let scene = piece("a").set("piece_budget_usd", "1").start().act("a", TaskCommand::WrapUp);
    scene
        .update("a", JobUpdate::Spent { usd: 1.0 })
        .end("a", Outcome::Stopped)
        .expect("paused: a stopped");
}

#[test]
fn lasting_rate_limits_pause_the_provider_however_long_the_backoff() {
    let mut scene = piece("a").set("backoff", "20m").start();
    for _ in 0..2 {
        scene = scene.fail("a", RateLimited).wait(120).expect("running: a running");
    }
    assert_eq!(scene.fail("a", RateLimited).count("provider_waiting"), 1);
}

#[test]
fn a_task_that_was_edited_into_a_command_has_no_conversation() {
    let scene = piece("a").start().crash("a").steer(PieceCommand::Pause);
    let mut scene = scene.act("a", RETRY);
    let task = TaskSpec { id: "a".into(), command: Some("true".into()), ..TaskSpec::default() };
    scene.send(Input::Edit { piece: scene.id, edit: TaskEdit::Replace { task } }).unwrap();
    scene.act("a", TaskCommand::Stop).offers("a", "retry land skip complete");
}

#[test]
fn a_merge_by_hand_starts_nothing_in_a_stopped_piece() {
    let scene = piece("a -> b").start().steer(PieceCommand::Stop).end("a", Outcome::Stopped);
    scene
        .observe(Observation::TaskMerged { task: "a".into(), commit: "merged".into() })
        .expect("halted: a done, b stopped")
        .steer(PieceCommand::Resume)
        .expect("running: a done, b running");
}

#[test]
fn another_pieces_probe_starts_nothing_in_a_stopped_piece() {
    let scene = piece("a").start().fail("a", TurnAuth).steer(PieceCommand::Stop);
    let scene = scene.beside("other", "b").steer(PieceCommand::Resume).finish("b");
    scene.turn_to("night").expect("halted: a stopped");
}

#[test]
fn no_job_id_is_given_twice_though_a_piece_is_reset_and_saved_again() {
    let mut scene = piece("a").start().finish("a");
    let (piece, last_job) = (scene.id, scene.piece().record().last_job);
    scene.send(Input::Reset { piece, branch: "again".into() }).unwrap();
    let (spec, branch) = (scene.spec.clone(), "again".into());
    scene.send(Input::SaveDraft { project: PROJECT, spec, branch, replace: Some(piece) }).unwrap();
    assert_eq!(scene.piece().record().last_job, last_job);
}

#[test]
fn a_retry_launches_though_a_diagnosis_spent_the_cap_first() {
    let scene = piece("a").set("task_budget_usd", "1").manual("prepare").manual("diagnose").start();
    let scene = scene.fail("a", SetupFailed).act("a", TaskCommand::Diagnose);
    scene
        .report(
            "a",
            JobReport::Finished(JobResult::Diagnose(Diagnosed {
                advice: Err("No idea.".into()),
                cost_usd: 1.0,
            })),
        )
        .act("a", RETRY)
        .succeed("a")
        .expect("running: a running");
}

#[test]
fn a_late_wrap_up_takes_no_first_step_once_ride_out_is_off() {
    let scene =
        piece("a").manual("seal").start().update("a", JobUpdate::Looping { seen: "Echo.".into() });
    let mut scene = scene.steer(PieceCommand::Pause).finish("a").report(
        "a",
        JobReport::Finished(JobResult::Seal(Sealed {
            changed: vec![],
            setup_overlaps: vec![],
            suspects: Vec::new(),
        })),
    );
    scene.configure(SettingsOf::Piece(scene.id), &[("ride_out", "false")]).unwrap();
    scene.steer(PieceCommand::Resume).finish("a").expect("halted: a failed");
}

#[test]
fn a_draft_has_nothing_to_clean() {
    let mut scene = piece("a").draft();
    let refusal = scene.send(Input::Clean { piece: scene.id, task: "a".into() }).unwrap_err();
    assert_eq!(refusal.code, Code::NotOffered);
}

#[test]
fn a_clock_that_is_set_back_does_not_deafen_the_governor() {
    let mut scene = piece("a, b").start().fail("a", RateLimited);
    scene.now.wall = Time::from_unix_ms(0);
    let providers = scene.fail("b", RateLimited).world.providers().clone();
    assert_eq!(
        providers.concurrency(&crate::Provider {
            agent: crate::flow::Agent::CLAUDE,
            account: String::new(),
            model: None
        }),
        Some(1)
    );
}

fn conflict_in_merge() -> JobReport {
    JobReport::Finished(JobResult::Merge(Merged { conflicts: vec!["a.rs".into()] }))
}

#[test]
fn missing_work_does_not_wait_for_a_conflict_resolver() {
    let (failure, paths) = (Failure::new(Conflict, "It conflicts."), vec![String::new()]);
    let conflict = RebaseResult::Conflicted { failure, base: "base".into(), paths };
    let scene = piece("a, b").start().finish("a").manual("rebase").finish("b");
    let scene = scene.report("b", JobReport::Finished(JobResult::Rebase(conflict)));
    scene.lose(&["a"]).steer(PieceCommand::Resume).doing("land-again", "rebase");
}

#[test]
fn missing_work_is_the_probe_when_its_providers_wait_ends() {
    let scene = piece("a, b -> c").manual("merge").start().finish_all("a b");
    let scene =
        scene.fail("c", UsageLimit).wait(1800).update("c", JobUpdate::Answered).lose(&["b"]);
    let scene = scene.steer(PieceCommand::Resume).report("land-again", conflict_in_merge());
    let scene = scene.fail("c", UsageLimit).fail("land-again", UsageLimit);
    assert!(scene.world.next_deadline().is_some());
    scene.wait(1800).doing("land-again", "launch");
}

#[test]
fn the_breaker_does_not_interrupt_the_landing_of_missing_work() {
    let scene = piece("a, b, c -> d").manual("merge").start().finish("a");
    let scene = scene.anomaly("b", "outage", "pay").anomaly("c", "outage", "pay").lose(&["a"]);
    let scene = scene.steer(PieceCommand::Resume).report("land-again", conflict_in_merge());
    assert!(scene.job("b").stop.is_some() && scene.job("land-again").stop.is_none());
}

#[test]
fn a_task_is_not_launched_if_its_need_is_given_up_while_it_is_prepared() {
    let scene = piece("a -> b").start().manual("prepare").finish("a").lose(&["a"]);
    scene.act("a", TaskCommand::Skip).succeed("b").expect("review: a skipped, b skipped");
}

#[test]
fn a_second_stop_changes_nothing_while_a_batch_moves_the_branch() {
    let scene = piece("a, b, c").set("gate", "check").manual("gate").start().finish_all("a b c");
    let mut scene = scene.green().gating("b c").manual("land").green().act("c", TaskCommand::Stop);
    let stop =
        Input::Act { piece: scene.id, task: "c".into(), command: TaskCommand::Stop, seen: None };
    assert!(scene.world.apply(scene.now, stop).unwrap().pieces.is_empty());
}

#[test]
fn skipping_a_failed_run_again_withdraws_its_evidence() {
    let scene = piece("a").plain().start().finish("a").act("a", TaskCommand::Again);
    let scene = scene.end("a", Outcome::Failed(failure_saying(None, "boom")));
    assert_eq!(scene.piece().evidence_clusters().len(), 1);
    assert!(scene.act("a", TaskCommand::Skip).piece().evidence_clusters().is_empty());
}

#[test]
fn reviewed_work_lands_though_a_backup_lacks_its_attempt() {
    let scene = piece("a, b").set("parallel", "1").set("review", "true").start();
    let (landed, begun) = (Default::default(), ["b".to_owned()].into());
    let scene = scene.observe(Observation::Restored { last_job: JobId(9), landed, begun });
    let scene = scene.steer(PieceCommand::Resume).act("b", TaskCommand::Land);
    assert!(scene.end("b", Outcome::TimedOut).task("b").progress.landed.is_some());
}

#[test]
fn missing_work_does_not_wait_for_another_task_to_repair_a_red_tip() {
    let scene = piece("a, b").set("gate", "check").with("a", |a| a.gate = Some(String::new()));
    let scene = scene.manual("gate").manual("tip").manual("merge").start().finish_all("a b");
    let scene = scene.red().red().red().doing("b", "launch").lose(&["a"]);
    assert_eq!(scene.piece().repairer(), scene.piece().find("b").ok());
    let scene = scene.steer(PieceCommand::Resume).report("land-again", conflict_in_merge());
    let mut scene = scene.finish("land-again");
    while scene.piece().gate_activity().is_some() {
        scene = scene.red();
    }
    scene.doing("land-again", "launch");
}

#[test]
fn a_persons_work_still_lands_after_its_worktree_was_cleaned() {
    let blocked = || JobReport::Failed(Failure::new(HostBlock, "No room."));
    let scene = piece("a").manual("prepare").manual("seal").start();
    let scene = scene.update("a", JobUpdate::Spawned { pid: Some(1) });
    let scene = scene.report("a", JobReport::Failed(Failure::new(SetupFailed, "No network.")));
    let mut scene = scene.act("a", TaskCommand::Complete).report("a", blocked());
    scene.send(Input::Clean { piece: scene.id, task: "a".into() }).unwrap();
    assert!(!scene.task("a").progress.has_worktree);
    scene.act("a", TaskCommand::Unblock { message: None, rebase: false }).doing("a", "seal");
}

#[test]
fn missing_work_that_fails_the_gate_twice_is_not_gated_for_ever() {
    let scene =
        piece("a").set("gate", "check").manual("gate").start().finish("a").green().lose(&["a"]);
    let scene = scene.steer(PieceCommand::Resume).red().red();
    assert!(scene.task("land-again").failure().is_some_and(|it| it.is(GateFailed)));
}
