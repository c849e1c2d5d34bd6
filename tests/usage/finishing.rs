//! How a command says that it is done or is not, and what Mark Completed takes.

use std::path::PathBuf;

use reprise_testkit::Sandbox;

fn failed_setup(sandbox: &Sandbox) -> PathBuf {
    let piece = "[flow]\nsetup = 'echo half > setup.log; exit 1'\n\
                 [[task]]\nid = 'a'\ncommand = 'true'";
    let task = &sandbox.run("p", piece).exits(1).json()["tasks"][0];
    assert_eq!(task["failure"]["kind"], "setup_failed");
    task["worktree"].as_str().unwrap().into()
}

#[test]
fn a_command_can_make_both_reports_and_its_last_one_counts() {
    let sandbox = Sandbox::new();
    let (unchanged, unfinished) =
        ("reprise report unchanged Fine", "reprise report unfinished Half");
    let task = |id, command: String| {
        format!("[[task]]\nid = '{id}'\nmay_be_empty = false\ncommand = '{command}'\n")
    };
    let piece = [
        task("a", format!("{unchanged}; {unfinished}; {unchanged}")),
        task("b", format!("echo b > b.txt; {unchanged}; {unfinished}")),
        task("c", format!("{unfinished}; exit 1")),
        task("d", format!("{unchanged}; exit 1")),
    ];
    sandbox.run("p", &piece.concat()).exits(1);
    let status = sandbox.expect_now("p", "halted: a done, b failed, c failed, d failed");
    let kind = |at: usize| status["tasks"][at]["failure"]["kind"].as_str();
    assert_eq!([1, 2, 3].map(kind), [Some("unfinished"), Some("unfinished"), None]);
    assert_eq!(sandbox.landed_files("p"), ["README.md"]);
}

#[test]
fn mark_completed_lands_what_a_person_did_after_a_failed_setup() {
    let sandbox = Sandbox::new();
    let worktree = failed_setup(&sandbox);
    sandbox.write(worktree.join("committed.txt"), "mine");
    sandbox.git_in(&worktree, &["add", "committed.txt"]);
    sandbox.git_in(&worktree, &["commit", "--quiet", "-m", "By hand"]);
    sandbox.write(worktree.join("loose.txt"), "mine");
    sandbox.reprise(&["complete", "p", "a"]).success();
    sandbox.expect_at_rest("p", "review: a done");
    assert_eq!(sandbox.landed_files("p"), ["README.md", "committed.txt", "loose.txt"]);
}
