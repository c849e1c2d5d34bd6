//! When a task is done: what its agent reports, and whether it wrote anything.

use super::*;

fn unchanged() -> AgentReport {
    AgentReport::Unchanged { text: "It is there.".into() }
}

fn unfinished() -> AgentReport {
    AgentReport::Unfinished { text: "Half is left.".into() }
}

fn saying(words: &str) -> Outcome {
    Outcome::Finished { summary: words.into(), denied: vec![] }
}

impl Scene {
    fn end_reporting(self, id: &str, outcome: Outcome, report: AgentReport) -> Self {
        self.end_with(id, outcome, |ending| ending.reports = vec![report])
    }

    fn end_without_writes(self, id: &str, outcome: Outcome) -> Self {
        self.end_with(id, outcome, |ending| ending.wrote_nothing = true)
    }

    pub(super) fn seal_nothing(self, id: &str) -> Self {
        self.report(
            id,
            JobReport::Finished(JobResult::Seal(Sealed {
                changed: vec![],
                setup_overlaps: Vec::new(),
                suspects: Vec::new(),
            })),
        )
    }

    fn reasons_unchanged(&self) -> Vec<String> {
        self.piece().unchanged().map(|line| format!("{}: {}", line.task, line.text)).collect()
    }

    #[track_caller]
    fn failed_as(self, id: &str, kind: FailureKind) -> Self {
        assert_eq!(self.task(id).failure().and_then(|failure| failure.kind), Some(kind));
        self
    }
}

#[test]
fn a_task_reported_unchanged_is_done_only_once_the_gate_passes() {
    let reported = |scene: Scene| {
        scene.manual("seal").start().end_reporting("a", finished(), unchanged()).seal_nothing("a")
    };
    let gated = || piece("a").plain().set("gate", "check");
    let waiting = reported(gated().manual("gate")).expect("running: a landing");
    assert!(waiting.reasons_unchanged().is_empty());
    for scene in [gated(), piece("a")] {
        assert_eq!(
            reported(scene).expect("review: a done").reasons_unchanged(),
            ["a: It is there."]
        );
    }
}

#[test]
fn a_change_lands_whatever_was_reported_and_is_not_listed_as_none() {
    let scene = piece("a").start().end_reporting("a", finished(), unchanged());
    assert!(matches!(scene.task("a").status(), TaskStatus::Done { commit: Some(_), .. }));
    assert!(scene.reasons_unchanged().is_empty());
}

#[test]
fn a_report_of_no_change_outlives_an_interruption_but_not_a_new_request() {
    let resumed = |message: Option<&str>| {
        let scene = piece("a").plain().manual("seal").start();
        scene
            .end_reporting("a", failed(FailureKind::TurnTemporary), unchanged())
            .act("a", TaskCommand::Continue { message: message.map(str::to_owned) })
            .finish("a")
            .seal_nothing("a")
    };
    resumed(None).expect("review: a done");
    resumed(Some("Add a test too.")).failed_as("a", FailureKind::NoChanges);
}

#[test]
fn an_unfinished_task_fails_however_its_launch_ends_and_can_be_finished_later() {
    for outcome in [finished(), failed(FailureKind::Crashed), failed(FailureKind::TurnTemporary)] {
        let scene = piece("a -> b").with("a", |task| task.may_be_empty = Some(true)).start();
        let scene = scene.end_reporting("a", outcome, unfinished());
        let failure = Failure::new(FailureKind::Unfinished, "Half is left.");
        assert_eq!(scene.task("a").failure(), Some(&failure));
        scene
            .expect("halted: a failed, b pending")
            .act("a", CONTINUE)
            .finish("a")
            .expect("running: a done, b running");
    }
}

#[test]
fn an_unfinished_report_is_not_lost_in_a_hold() {
    let scene = piece("a").start().end_reporting("a", failed(FailureKind::TurnAuth), unfinished());
    scene.steer(PieceCommand::Resume).finish("a").failed_as("a", FailureKind::Unfinished);
}

#[test]
fn a_question_comes_before_an_unfinished_report_and_its_answer_lets_the_task_finish() {
    let reports = vec![unfinished(), AgentReport::Question { text: "Which?".into() }];
    let scene = piece("a").start().end_with("a", finished(), |ending| ending.reports = reports);
    scene
        .failed_as("a", FailureKind::Question)
        .act("a", TaskCommand::Unblock { message: None, rebase: false })
        .finish("a")
        .expect("review: a done");
}

#[test]
fn nothing_lands_of_an_agent_that_never_wrote_unless_a_person_lands_it() {
    let scene = piece("a").plain().start().end_without_writes("a", saying("Which file?"));
    assert!(scene.task("a").failure().unwrap().reason().ends_with("closing words:\nWhich file?"));
    let scene = scene.failed_as("a", FailureKind::NoChanges).act("a", TaskCommand::Land);
    assert!(matches!(scene.task("a").status(), TaskStatus::Done { commit: Some(_), .. }));

    let scene = piece("a").with("a", |task| task.may_be_empty = Some(true)).start();
    let scene = scene.end_without_writes("a", finished());
    assert!(matches!(scene.task("a").status(), TaskStatus::Done { commit: None, .. }));
}

#[test]
fn what_a_person_lands_is_still_there_after_its_review() {
    let scene = piece("a").plain().set("review", "true").start();
    let approval = serde_json::json!({"outcome": "approved"});
    let scene = scene.end_without_writes("a", finished()).act("a", TaskCommand::Land).end_with(
        "a",
        finished(),
        |ending| ending.answer = Some(approval),
    );
    assert!(matches!(scene.task("a").status(), TaskStatus::Done { commit: Some(_), .. }));
}

#[test]
fn a_write_in_an_earlier_attempt_counts() {
    let scene = piece("a").plain().start().crash("a").act("a", RETRY);
    let scene = scene.end_without_writes("a", finished());
    assert!(matches!(scene.task("a").status(), TaskStatus::Done { commit: Some(_), .. }));
}

#[test]
fn a_repair_adds_to_the_summary_even_if_it_is_interrupted_or_says_nothing() {
    let scene = piece("a").set("repair_rounds", "3").manual("seal").start();
    let scene = scene
        .end("a", saying("Added rows."))
        .fail("a", FailureKind::Conflict)
        .fail("a", FailureKind::Stalled)
        .end("a", saying("Rebased."))
        .fail("a", FailureKind::Conflict)
        .end("a", saying(""));
    assert_eq!(scene.task("a").closing_words(), "Added rows.\n\nAfter a repair: Rebased.");
}

#[test]
fn words_that_came_with_no_work_are_replaced() {
    let scene = piece("a").manual("seal").start().end("a", saying("Shall I?")).seal_nothing("a");
    assert_eq!(scene.end("a", saying("Added rows.")).task("a").closing_words(), "Added rows.");
}

#[test]
fn mark_completed_seals_a_worktree_that_no_agent_has_been_in() {
    let scene =
        piece("a").manual("prepare").start().update("a", JobUpdate::Spawned { pid: Some(7) });
    let scene = scene.fail("a", FailureKind::SetupFailed).act("a", TaskCommand::Complete);
    assert!(matches!(
        scene.task("a").status(),
        TaskStatus::Done { commit: Some(_), by_hand: true }
    ));
}
