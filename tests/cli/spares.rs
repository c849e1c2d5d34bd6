//! Worktrees that are checked out ahead of their tasks: used, few, and gone afterwards.

use std::fs;
use std::path::PathBuf;

use reprise_testkit::Sandbox;

use crate::piece::{P, Piece, act, piece};

fn spares(sandbox: &Sandbox) -> Vec<PathBuf> {
    let entries = fs::read_dir(sandbox.data().join("spares")).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| !path.ends_with("spare-parts")).collect()
}

/// Returns once there are that many, and all are whole.
fn wait_for_spares(sandbox: &Sandbox, count: usize) -> Vec<PathBuf> {
    let is_whole = |spare: &PathBuf| {
        let admin = sandbox.repo().join(".git/worktrees").join(spare.file_name().unwrap());
        admin.join("reprise/spare.json").exists()
    };
    sandbox.wait_for(&format!("there are {count} spares"), || {
        Some(spares(sandbox)).filter(|all| all.len() == count && all.iter().all(is_whole))
    })
}

fn chain() -> Piece {
    piece().held("a").task("b", "mark b $(ls -di .) $(ls); echo b > b.txt").needs("a")
}

#[test]
fn a_dependent_gets_the_spare_at_the_new_tip_and_with_its_own_setup() {
    let sandbox = Sandbox::new();
    chain().flow("setup", "touch set-up-for-$REPRISE_TASK").start(&sandbox);
    let spare = wait_for_spares(&sandbox, 1).remove(0);
    let number = std::os::unix::fs::MetadataExt::ino(&spare.metadata().unwrap());
    let findings = sandbox.reprise(&["doctor", "--json"]).stdout;
    assert!(!findings.contains("worktree"), "{findings}");

    sandbox.release("a");
    sandbox.expect_at_rest(P, "review: a done, b done");
    assert_eq!(sandbox.marks("b"), [format!("{number} . README.md a.txt set-up-for-b")]);
    assert_eq!(sandbox.landed_files(P), ["README.md", "a.txt", "b.txt"]);
    assert_eq!(sandbox.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn spares_go_when_their_piece_stops_running_or_their_engine_is_replaced() {
    let sandbox = Sandbox::new();
    chain().start(&sandbox);
    let first = wait_for_spares(&sandbox, 1);
    sandbox.kill_engine("KILL");
    let foreign = sandbox.write(sandbox.data().join("spares/spare-parts/list"), "mine");
    sandbox.status(P);
    sandbox.wait_until("the earlier engine's is gone", || !first[0].exists());
    wait_for_spares(&sandbox, 1);

    act(&sandbox, "pause p");
    let listed = || sandbox.git(&["worktree", "list"]).lines().count();
    sandbox.wait_until("only the task's is left", || spares(&sandbox).is_empty() && listed() == 2);
    assert!(foreign.exists());
}
