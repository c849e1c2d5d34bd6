use super::*;
use crate::FailureKind::*;

const UNBLOCK: TaskCommand = TaskCommand::Unblock { message: None, rebase: false };

fn changing(path: &str, object: &str) -> JobReport {
    JobReport::Finished(JobResult::Seal(Sealed {
        changed: vec![ChangedPath { path: path.into(), object: Some(object.into()) }],
        setup_overlaps: vec![],
        suspects: Vec::new(),
    }))
}

#[test]
fn a_reported_question_blocks_when_the_launch_ends_and_its_answer_resumes_warm() {
    let reports = vec![
        AgentReport::Decision { text: "Commas.".into() },
        AgentReport::Question { text: "Which host?".into() },
        AgentReport::Question { text: "Which port?".into() },
    ];
    let scene =
        piece("a")
            .set("on_failure", "auto-retry")
            .start()
            .end_with("a", finished(), |ending| ending.reports = reports);
    assert_eq!(
        scene.task("a").failure(),
        Some(&Failure::new(Question, "Which host?\nWhich port?"))
    );
    assert_eq!(scene.task("a").attempts[0].reports.len(), 1);
    let scene = scene
        .expect("halted: a blocked")
        .act("a", TaskCommand::Unblock { message: Some("8080".into()), rebase: false });
    assert!(
        matches!(scene.cue("a"), (Cue::Continue { message: Some(answer), .. }, Some("talk-1")) if answer == "8080")
    );
}

#[test]
fn an_acknowledged_block_stays_but_no_longer_needs_you() {
    let scene = piece("a")
        .start()
        .fail("a", HostBlock)
        .act("a", TaskCommand::Ack)
        .expect("halted: a blocked");
    assert_eq!(scene.piece().needs_you_count(), 0);
    assert_eq!(scene.act("a", UNBLOCK).fail("a", HostBlock).piece().needs_you_count(), 1);
}

#[test]
fn unblocking_a_landing_runs_no_agent() {
    let scene =
        piece("a").manual("land").start().finish("a").fail("a", HostBlock).act("a", UNBLOCK);
    scene.succeed("a").expect("review: a done").launches("a", &[1]);
}

#[test]
fn an_approval_holds_for_what_was_approved() {
    let path = ".github/workflows/ci.yml";
    let scene = piece("a")
        .manual("seal")
        .start()
        .finish("a")
        .report("a", changing(path, "1"))
        .expect("halted: a blocked");
    let scene = scene
        .act("a", TaskCommand::Approve)
        .report("a", changing(path, "2"))
        .expect("halted: a blocked");
    scene.act("a", TaskCommand::Approve).report("a", changing(path, "2")).expect("review: a done");
}

#[test]
fn which_paths_are_protected() {
    for (globs, path, is_protected) in [
        ("deploy", "deploy/prod.yml", true),
        ("/deploy/", "deploy/prod.yml", true),
        ("deploy", "deployment.md", false),
        ("*.lock", "ui/yarn.lock", true),
        ("", ".github/workflows/ci.yml", false),
    ] {
        let scene = piece("a")
            .set("protected", globs)
            .manual("seal")
            .start()
            .finish("a")
            .report("a", changing(path, "1"));
        assert_eq!(scene.task("a").is_done(), !is_protected, "{globs} {path}");
    }
}

#[test]
fn an_unapproved_protected_path_refuses_mark_completed() {
    let scene = piece("a").set("gate", "check").manual("seal").manual("gate").start().crash("a");
    let scene = scene
        .act("a", TaskCommand::Complete)
        .report("a", changing(".mcp.json", "1"))
        .expect("halted: a blocked");
    scene.act("a", TaskCommand::Approve).report("a", changing(".mcp.json", "1")).doing("a", "gate");
}

#[test]
fn what_is_recovered_lands_only_on_a_persons_word() {
    let scene = piece("a")
        .set("leftovers", "park")
        .manual("seal")
        .start()
        .finish("a")
        .fail("a", Unverifiable);
    let scene = scene
        .act("a", TaskCommand::Recover)
        .act("a", TaskCommand::Recover)
        .expect("halted: a stopped");
    let scene = scene.act("a", TaskCommand::Land).doing("a", "seal");
    assert_eq!(scene.piece().leftovers(TaskKey::Listed(0)), flow::Leftovers::Commit);
}
