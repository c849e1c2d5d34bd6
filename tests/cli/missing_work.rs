//! A done task's commits are on the piece's branch, or the piece stops and says so.

use reprise_testkit::Sandbox;
use serde_json::json;

use crate::piece::{P, act, attempt, piece};

fn with_a_landed(gate: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    piece().flow("gate", gate).writer("a").held("b").start(&sandbox);
    sandbox.expect_soon(P, "running: a done, b running");
    sandbox
}

#[test]
fn work_that_leaves_the_branch_stops_the_piece_until_it_lands_again() {
    for gate in ["", "true"] {
        let sandbox = with_a_landed(gate);
        sandbox.git(&["branch", "--force", "reprise/p", "main"]);
        sandbox.release("b");
        let status = sandbox.reprise(&["wait", P, "--json"]).exits(1).json();
        assert_eq!((&status["state"], &status["missing_work"]), (&json!("paused"), &json!(["a"])));
        assert!(sandbox.reprise(&["status", P]).stdout.contains("Land Again"));

        act(&sandbox, "resume p");
        sandbox.expect_at_rest(P, "review: a done, b done, land-again done");
        assert_eq!(sandbox.landed_files(P), ["README.md", "a.txt", "b.txt"]);
        assert_eq!(sandbox.marks("a").len(), 1);
    }
}

#[test]
fn a_piece_in_review_is_neither_green_nor_merged_without_its_work() {
    let sandbox = with_a_landed("true");
    sandbox.release("b");
    sandbox.expect_at_rest(P, "review: a done, b done");
    sandbox.git(&["branch", "--force", "reprise/p", "reprise/p~"]);
    attempt(&sandbox, "merge p").refused("not_offered");
    sandbox.reprise(&["wait", P]).exits(1);

    act(&sandbox, "skip p b");
    sandbox.expect_at_rest(P, "review: a done, b skipped");
}

#[test]
fn a_person_may_rebase_the_branch_or_put_it_back() {
    let sandbox = with_a_landed("true");
    let tip = sandbox.tip(P);
    sandbox.git(&["branch", "--force", "reprise/p", "main"]);
    assert_eq!(sandbox.status(P)["missing_work"], json!(["a"]));
    sandbox.git(&["branch", "--force", "reprise/p", &tip]);
    assert_eq!(sandbox.status(P)["missing_work"], json!([]));

    sandbox.commit("later", "");
    sandbox.git(&["rebase", "--quiet", "main", "reprise/p"]);
    sandbox.git(&["switch", "--quiet", "main"]);
    sandbox.release("b");
    sandbox.expect_at_rest(P, "review: a done, b done");
    assert_eq!(sandbox.landed_files(P), ["README.md", "a.txt", "b.txt", "later"]);
}
