use serde_json::json;

use super::*;
use crate::FailureKind::*;
use crate::flow::Agent;

fn reviewed(graph: &str) -> Scene {
    piece(graph).set("review", "true")
}

fn judged(graph: &str) -> Scene {
    let mut scene = piece(graph);
    scene.spec.flow.0.remove("verdict");
    scene
}

fn follow_up(piece: PieceId) -> Input {
    let comment = Comment {
        text: "Rename it.".into(),
        path: Some("a.rs".into()),
        line: Some(3),
        version: None,
    };
    Input::FollowUp { piece, comment, line: None }
}

fn sync(piece: PieceId) -> Input {
    Input::Sync { piece, base: "main".into(), commit: "moved".into() }
}

impl Scene {
    #[track_caller]
    fn says(self, id: &str, outcome: &str) -> Self {
        self.answer_with(id, json!({"outcome": outcome, "summary": "Read.", "findings": []}))
    }

    fn verdict(&self) -> Option<VerdictOutcome> {
        self.piece().record().lifecycle.verdict.as_ref().map(|verdict| verdict.outcome)
    }

    fn holes(&self) -> Vec<HoleKind> {
        self.piece().holes().iter().map(|hole| hole.kind).collect()
    }
}

#[test]
fn bounces_are_repair_rounds_and_then_go_to_the_policy() {
    let bounce =
        |scene: Scene| scene.finish("a").expect("running: a reviewing").says("a", "bounced");
    let scene = bounce(bounce(reviewed("a").start())).launches("a", &[3]);
    let scene = bounce(scene).expect("halted: a failed");
    assert!(scene.task("a").failure().unwrap().is(ReviewRejected));
    scene.act("a", TaskCommand::Complete).expect("review: a done");
    reviewed("$a").start().finish("$a").says("$a", "bounced").expect("halted: $a failed");
}

#[test]
fn an_approval_holds_for_that_change_only() {
    let scene = reviewed("a").manual("rebase").start().finish("a").says("a", "approved");
    scene.fail("a", Conflict).finish("a").expect("running: a reviewing");

    let sealed = |object: &str| {
        JobReport::Finished(JobResult::Seal(Sealed {
            setup_overlaps: vec![],
            suspects: Vec::new(),
            changed: vec![ChangedPath { path: "a.rs".into(), object: Some(object.into()) }],
        }))
    };
    let scene = reviewed("a").manual("seal").start().finish("a").report("a", sealed("one"));
    let scene =
        scene.says("a", "approved").report("a", sealed("two")).expect("running: a reviewing");
    scene.says("a", "approved").report("a", sealed("two")).expect("review: a done");
}

#[test]
fn a_reviewer_waits_fails_and_is_retried_like_any_launch() {
    let under_review = || reviewed("a").start().finish("a");
    under_review()
        .fail("a", TurnTemporary)
        .expect("running: a waiting")
        .wait(20)
        .says("a", "approved")
        .expect("review: a done");
    under_review()
        .fail("a", TurnAuth)
        .expect("halted: a failed")
        .steer(PieceCommand::Resume)
        .expect("running: a reviewing");
    let scene = under_review().finish("a").expect("halted: a failed");
    assert!(scene.task("a").failure().unwrap().reason().contains("its reviewer failed"));
    let scene = scene.act("a", RETRY).expect("running: a reviewing").launches("a", &[1]);
    assert_eq!(scene.task("a").progress.reviews.len(), 2);
}

#[test]
fn a_review_that_times_out_is_degraded_and_a_gate_is_not() {
    let scene = reviewed("a").set("gate", "check").manual("gate").start().finish("a");
    let scene = scene.end("a", Outcome::TimedOut).doing("a", "gate").succeed("a");
    assert_eq!(scene.expect("review: a done").holes(), [HoleKind::Degraded]);
}

#[test]
fn a_drain_lets_a_review_start_and_a_pause_does_not() {
    reviewed("a")
        .start()
        .steer(PieceCommand::Drain)
        .finish("a")
        .says("a", "approved")
        .expect("paused: a done");
    reviewed("a").start().steer(PieceCommand::Pause).finish("a").doing("a", "nothing");
    let scene = reviewed("a").set("piece_budget_usd", "1").start();
    let scene = scene.end_with("a", finished(), |ending| ending.cost_usd = Some(1.0));
    scene.steer(PieceCommand::Drain).doing("a", "nothing");
}

#[test]
fn a_review_does_not_wait_for_a_need_that_is_run_again() {
    let scene = reviewed("a -> b").start().finish("a").says("a", "approved");
    let scene = scene.act("b", TaskCommand::Stop).end("b", Outcome::Stopped);
    scene.act("a", TaskCommand::Again).act("b", TaskCommand::Land).doing("b", "launch");
}

#[test]
fn each_role_has_its_agent_and_a_model_stays_with_its_agent() {
    let agent_and_model = |scene: &Scene, id| {
        let (task, flow) = (scene.task(id), scene.piece().flow());
        (task.agent(flow).unwrap(), task.model(flow))
    };
    let scene = reviewed("a, b").set("model", "opus").with("b", |b| b.agent = Some(Agent::CODEX));
    let scene = scene.set("reviewer_agent", "codex").set("build_reviewer_model", "mini").start();
    assert_eq!(agent_and_model(&scene, "a"), (Agent::CLAUDE, Some("opus".into())));
    assert_eq!(agent_and_model(&scene, "b"), (Agent::CODEX, None));
    assert_eq!(agent_and_model(&scene.finish("a"), "a"), (Agent::CODEX, Some("mini".into())));
}

#[test]
fn a_verdict_is_given_in_review_if_an_agent_was_used_and_again_after_more_work() {
    assert!(judged("$a").start().finish("$a").piece().is_at_rest());
    let scene = judged("a").start().finish("a").expect("review: a done");
    assert!(!scene.piece().is_at_rest());
    let scene = scene.says(VERDICT_TASK, "not_ready");
    assert!(scene.piece().is_at_rest() && scene.verdict() == Some(VerdictOutcome::NotReady));
    let scene =
        scene.input(follow_up).input(follow_up).expect("running: a done, follow-up running");
    assert_eq!(scene.verdict(), None);
    assert_eq!(
        scene.finish("follow-up").says(VERDICT_TASK, "ready").verdict(),
        Some(VerdictOutcome::Ready)
    );
}

#[test]
fn a_verdicts_findings_outlast_the_first_follow_up() {
    let answer = json!({"outcome": "not_ready", "findings": [{"text": "One."}, {"text": "Two."}]});
    let scene = judged("a").start().finish("a").answer_with(VERDICT_TASK, answer).input(follow_up);
    let kept = scene.piece().record().lifecycle.verdict.clone().unwrap();
    assert!(kept.outdated && kept.findings.len() == 2);
    assert_eq!(scene.finish("follow-up").verdict(), None);
}

#[test]
fn a_verdict_on_work_that_has_changed_is_dropped() {
    let scene = judged("a").start().finish("a").input(follow_up).finish("follow-up");
    let scene = scene.says(VERDICT_TASK, "ready");
    assert!(scene.verdict().is_none() && scene.piece().is_verdict_pending());
}

#[test]
fn a_verdict_that_cannot_be_had_is_degraded_and_holds_nothing_up() {
    let being_judged = || judged("a").start().finish("a");
    let spent = judged("a").set("piece_budget_usd", "1").start();
    for scene in [
        being_judged().end(VERDICT_TASK, Outcome::TimedOut),
        being_judged().crash(VERDICT_TASK),
        being_judged().fail(VERDICT_TASK, TurnAuth),
        being_judged().steer(PieceCommand::Stop).end(VERDICT_TASK, Outcome::Stopped),
        spent.end_with("a", finished(), |ending| ending.cost_usd = Some(2.0)),
    ] {
        assert!(scene.piece().is_at_rest() && scene.piece().has_succeeded());
        assert_eq!(scene.expect("review: a done").holes(), [HoleKind::Degraded]);
    }
    let asked_again = being_judged().crash(VERDICT_TASK).steer(PieceCommand::AskForVerdict);
    assert_eq!(asked_again.says(VERDICT_TASK, "ready").holes(), []);
}

#[test]
fn no_verdict_starts_by_itself_after_a_restore() {
    let (landed, begun) = Default::default();
    let restored = Observation::Restored { last_job: JobId(99), landed, begun };
    let scene = judged("a").start().finish("a").observe(restored);
    assert!(scene.piece().is_at_rest() && scene.verdict() == Some(VerdictOutcome::Degraded));
}

#[test]
fn a_review_that_is_on_hold_keeps_no_task_of_the_same_files_waiting() {
    let same = |task: &mut TaskSpec| task.touches = vec!["src/**".into()];
    let scene = reviewed("$a, $b, c").with("$a", same).with("$b", same).start().fail("c", TurnAuth);
    scene.finish("$a").expect("running: $a waiting, $b running, c failed");
}

#[test]
fn update_from_base_goes_through_the_gate_and_a_conflict_to_an_agent() {
    let finished = || piece("a").set("gate", "check").start().finish("a");
    let scene = finished().manual("gate").input(sync).doing("sync", "gate").launches("sync", &[0]);
    assert_eq!(scene.succeed("sync").piece().base_commit(), Some("moved"));
    let conflict = JobReport::Finished(JobResult::Merge(Merged { conflicts: vec!["a.rs".into()] }));
    let scene = finished().manual("merge").input(sync).report("sync", conflict);
    scene
        .expect("running: a done, sync running")
        .finish("sync")
        .expect("review: a done, sync done");
}

#[test]
fn a_conflict_with_the_base_is_not_called_a_rebase() {
    let scene = piece("a").plain().start().finish("a").manual("seal").input(sync);
    let scene = scene.fail("sync", Conflict);
    assert!(scene.task("sync").failure().unwrap().is(Conflict));
    let told = scene.events.iter().find(|event| event.kind.name() == "task_failed").unwrap();
    assert_eq!(told.text, "Conflict with the base: It went wrong.");
    assert_eq!(scene.piece().holes()[0].line.text, told.text);
}

#[test]
fn a_merge_says_that_it_stops_the_verdict() {
    let conclusion = || Conclusion::Merged { into: "main".into() };
    let merge = |piece| Input::Conclude { piece, conclusion: conclusion(), skipped_gate: false };
    let scene = judged("a").start().finish("a").input(merge);
    assert!(scene.job(VERDICT_TASK).stop.is_some());
    assert_eq!(scene.count("verdict_stopped"), 1);
    let scene = judged("a").start().finish("a").says(VERDICT_TASK, "ready").input(merge);
    assert_eq!(scene.count("verdict_stopped"), 0);
}

#[test]
fn a_follow_up_reopens_a_piece_and_its_pull_request_is_remembered() {
    let pull_request = PullRequest {
        remote: "origin".into(),
        target: "main".into(),
        url: None,
        opened: true,
        problem: None,
    };
    let input = crate::PullRequestInput::Pushed {
        pull_request: pull_request.clone(),
        id: None,
        commit: "c".into(),
        skipped_gate: false,
        by_itself: false,
    };
    let scene = piece("a").start().finish("a").input(|piece| Input::PullRequest { piece, input });
    let scene = scene.expect("done: a done").input(follow_up).finish("follow-up");
    assert_eq!(scene.piece().record().lifecycle.pull_request, Some(pull_request));
    scene.expect("review: a done, follow-up done");
}

#[test]
fn a_cap_in_dollars_that_would_not_count_an_agent_is_named_at_the_start() {
    let capped = || piece("a").set("agent", "codex").set("piece_budget_usd", "5");
    assert_eq!(capped().start().count("cap_uncounted"), 1);
    assert_eq!(capped().set("task_budget_tokens", "100").start().count("cap_uncounted"), 0);
}

#[test]
fn tokens_cap_a_cli_that_reports_no_cost() {
    let scene = piece("a").set("agent", "codex").set("task_budget_tokens", "100").start();
    let spend = |scene: Scene, tokens| {
        let scene = scene.update("a", JobUpdate::Counted { tokens: tokens - 1 });
        assert_eq!(scene.job("a").stop, None);
        scene
            .update("a", JobUpdate::Counted { tokens })
            .end_with("a", Outcome::Stopped, |it| it.tokens = tokens)
    };
    let scene = spend(spend(scene, 100).launches("a", &[2]), 25).expect("halted: a failed");
    assert!(scene.task("a").failure().unwrap().is(Budget));
}
