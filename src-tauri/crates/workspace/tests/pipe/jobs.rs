//! What a workspace does on orders alone, as the repository and its updates show it.

use libtest_mimic::Trial;
use reprise_core::*;
use reprise_testkit::{Sandbox, is_running};
use reprise_workspace::{LaunchRef, Order, Update};

use crate::driver::{Driver, PIECE, PIECE_BRANCH, TASK_BRANCH, TOKEN, job_ref};

pub fn trials() -> Vec<Trial> {
    macro_rules! trials {
        ($($test:ident),*) => {
            vec![$(Trial::test(stringify!($test), || {
                $test();
                Ok(())
            })),*]
        };
    }
    trials![
        a_command_is_prepared_run_in_its_sandbox_and_sealed,
        a_stop_ends_the_command_and_its_work_is_in_a_snapshot,
        a_new_workspace_adopts_the_launch_of_one_that_was_killed,
        a_launch_does_not_start_if_the_answer_is_no,
        a_secret_that_only_the_workspace_has_read_never_crosses_the_pipe,
        a_worktree_is_made_from_a_spare
    ]
}

fn a_command_is_prepared_run_in_its_sandbox_and_sealed() {
    let sandbox = Sandbox::new();
    let (mut driver, base) = (Driver::start(&sandbox), sandbox.tip("p"));
    driver.flow.setup = Some("mark setup $REPRISE_PIECE $REPRISE_TASK".into());
    driver.prepare(1);
    assert_eq!(sandbox.marks("setup"), ["p a"]);
    assert_eq!(sandbox.git(&["rev-parse", TASK_BRANCH]), base);

    let outside = sandbox.repo().join("outside.txt");
    let command = format!(
        "echo one > committed.txt && git add . && git commit -qm One && echo two > left.txt
         touch '{}'; true",
        outside.display()
    );
    driver.launch(2, &command);
    let (outcome, snapshot) = ending(driver.result());
    assert!(matches!(outcome, Outcome::Finished { .. }), "{outcome:?}");
    assert_eq!((snapshot.commits, snapshot.edits), (1, 1));
    assert!(!(cfg!(target_os = "linux") && outside.exists()), "the command was not confined");

    let sealed = driver.run(3, Work::Seal(SealOrder { denied: Vec::new() }));
    let JobReport::Finished(JobResult::Seal(Sealed { changed, .. })) = sealed else {
        panic!("{sealed:?}")
    };
    assert_eq!(Vec::from_iter(changed.iter().map(|it| &it.path)), ["committed.txt", "left.txt"]);
    assert_eq!(sandbox.file_at(TASK_BRANCH, "committed.txt").as_deref(), Some("one"));
    assert_eq!(sandbox.file_at(TASK_BRANCH, "left.txt").as_deref(), Some("two"));
    assert_eq!(sandbox.tip("p"), base);
    assert!(!sandbox.root().join("engine").exists(), "the engine's data folder was used");
}

fn a_stop_ends_the_command_and_its_work_is_in_a_snapshot() {
    let sandbox = Sandbox::new();
    let mut driver = Driver::start(&sandbox);
    driver.prepare(1);
    driver.launch(2, "echo half > half.txt; hold a");
    let pid = spawned(&mut driver);
    sandbox.wait_for_mark("a", 1);

    let launch = Some(LaunchRef { token: TOKEN.into(), job: JobId(2) });
    driver.send(&Order::Stop { job: job_ref(2), launch });
    let (outcome, snapshot) = ending(driver.result());
    assert_eq!(outcome, Outcome::Stopped);
    assert!(!is_running(pid));
    assert_eq!(sandbox.file_at(&snapshot.reference, "half.txt").as_deref(), Some("half"));
}

fn a_new_workspace_adopts_the_launch_of_one_that_was_killed() {
    const COMMAND: &str = "hold a && echo done > a.txt";
    let sandbox = Sandbox::new();
    let mut first = Driver::start(&sandbox);
    first.prepare(1);
    first.launch(2, COMMAND);
    let pid = spawned(&mut first);
    sandbox.wait_for_mark("a", 1);
    drop(first);

    let mut second = Driver::start(&sandbox);
    second.launch(2, COMMAND);
    assert_eq!(spawned(&mut second), pid);
    sandbox.release("a");
    let (_, snapshot) = ending(second.result());
    assert_eq!(sandbox.file_at(&snapshot.reference, "a.txt").as_deref(), Some("done"));
    assert_eq!(sandbox.marks("a").len(), 1);
}

fn a_launch_does_not_start_if_the_answer_is_no() {
    let sandbox = Sandbox::new();
    let mut driver = Driver::start(&sandbox);
    driver.prepare(1);
    driver.may_launch = false;
    driver.launch(2, "mark a");
    assert_eq!(driver.result(), JobReport::Finished(JobResult::Launch(LaunchResult::HeldBack)));
    assert!(sandbox.marks("a").is_empty());
}

fn a_secret_that_only_the_workspace_has_read_never_crosses_the_pipe() {
    let sandbox = Sandbox::new();
    sandbox.commit(".gitignore", ".env\n");
    sandbox.commit(".worktreeinclude", ".env\n");
    sandbox.write(".env", "API_TOKEN=made-up-value\n");
    let mut driver = Driver::start(&sandbox);
    driver.prepare(1);
    driver.launch(2, "cat .env >&2; exit 1");
    driver.result();
    let received = driver.received.concat();
    assert!(received.contains("[secret]") && !received.contains("made-up-value"), "{received}");
}

fn a_worktree_is_made_from_a_spare() {
    let sandbox = Sandbox::new();
    let mut driver = Driver::start(&sandbox);
    let (branch, settings) = (PIECE_BRANCH.to_owned(), driver.sandbox_settings());
    driver.send(&Order::MakeSpare { piece: PIECE, branch, sandbox: settings });
    let made = driver.wait_for(|update| match update {
        Update::SpareOrderDone { ready, succeeded, .. } => Some((ready, succeeded)),
        _ => None,
    });
    assert_eq!(made, (1, true));
    assert!(sandbox.git(&["worktree", "list"]).contains("spare-"));

    driver.prepare(1);
    let worktrees = sandbox.git(&["worktree", "list"]);
    assert!(worktrees.contains(TASK_BRANCH) && !worktrees.contains("spare-"), "{worktrees}");
    let none_left = serde_json::to_string(&Update::SpareCount { piece: PIECE, ready: 0 }).unwrap();
    assert!(driver.received.contains(&none_left), "{:#?}", driver.received);
}

/// Waits until the launch has a process, and returns its id.
fn spawned(driver: &mut Driver) -> u32 {
    driver.wait_for(|update| match update {
        Update::Report { report, .. } => match *report {
            JobReport::Update(JobUpdate::Spawned { pid }) => pid,
            other => panic!("{other:?}"),
        },
        _ => None,
    })
}

fn ending(report: JobReport) -> (Outcome, Snapshot) {
    match report {
        JobReport::Finished(JobResult::Launch(LaunchResult::Ended {
            ending,
            snapshot: Some(snapshot),
        })) => (ending.outcome, snapshot),
        other => panic!("{other:?}"),
    }
}
