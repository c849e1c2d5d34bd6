//! An engine that is killed at each of its git commands in turn.

use std::fs;

use reprise_testkit::Sandbox;

use crate::piece::{EVERY_CHANGE, P, attempt, attempts, piece, standing, worktree};

/// Kills the engine the first time that it runs each distinct command, and marks `killed`. Its
/// watchdog goes too, since that would back off.
const KILL: &str = r#"
    if [ -z "$REPRISE_LAUNCH" ] && released killing; then
        seen=$(echo "$PWD $*" | sed 's/[0-9a-f]\{40\}//g; s/\.tmp[^ ]*//g; s/spare-[0-9a-f]*//g' | cksum | tr ' ' -)
        if [ "$PPID" = "$(cat "$REPRISE_HOME/engine.pid")" ] && mkdir "$HOME/$seen" 2>/dev/null; then
            mark killed "$*"; kill -9 $(grep -o '"pid": *[0-9]*' "$REPRISE_HOME/run/watchdog.json" | tr -dc 0-9) $PPID
        fi
    fi"#;

fn with_git(git_script: impl FnOnce(&str) -> String) -> Sandbox {
    let sandbox = Sandbox::new().with_tool("cksum");
    let git = fs::read_link(sandbox.bin().join("git")).unwrap();
    sandbox.with_script("git", &git_script(&format!("'{}' \"$@\"", git.display())))
}

fn each_task_runs_and_lands_once(git_script: impl FnOnce(&str) -> String) {
    let sandbox = with_git(git_script);
    let piece = piece().flow("setup", "touch deps").flow("gate", "touch report");
    piece.held("a").held("b").writer("c").needs("a").start(&sandbox);
    sandbox.wait_for_mark("a", 1);
    sandbox.wait_for_mark("b", 1);
    for name in ["killing", "a", "b"] {
        sandbox.release(name);
    }
    sandbox.wait_until("the piece is at rest", || sandbox.reprise(&["wait", P]).code < 2);

    let killed = sandbox.marks("killed");
    assert!(killed.len() > 10, "{killed:#?}");
    sandbox.expect_now(P, "review: a done, b done, c done");
    assert_eq!(sandbox.landed_files(P), ["README.md", "a.txt", "b.txt", "c.txt"]);
    assert_eq!(sandbox.git(&["rev-list", "--count", "main..reprise/p"]), "3");
    for id in ["a", "b", "c"] {
        assert_eq!((sandbox.marks(id).len(), attempts(&sandbox, id).len()), (1, 1), "{id}");
    }
}

#[test]
fn work_lands_once_though_the_engine_never_hears_gits_answer() {
    each_task_runs_and_lands_once(|git| format!("{git}; status=$?\n{KILL}\nexit $status"));
}

#[test]
fn work_lands_once_though_git_outlives_the_engine() {
    each_task_runs_and_lands_once(|git| format!("{KILL}\nexec {git}"));
}

#[test]
fn a_lost_worktree_is_rebuilt_and_rebased_whole_wherever_the_engine_dies() {
    let sandbox = with_git(|git| format!("{KILL}\nexec {git}"));
    let command = format!("if released killing; then false; else {EVERY_CHANGE}; fi");
    let piece = piece().flow("leftovers", "park").flow("setup", "touch deps").task("a", &command);
    piece.ends(&sandbox, "halted: a blocked");
    let path = worktree(&sandbox, "a");
    let files = || {
        let all = standing(&sandbox, &path);
        all.lines().skip(1).filter(|line| !line.ends_with("theirs")).collect::<Vec<_>>().join("\n")
    };
    let before = files();
    let theirs = sandbox.commit("theirs", "");
    sandbox.git(&["update-ref", "refs/heads/reprise/p", &theirs]);
    fs::remove_dir_all(&path).unwrap();

    sandbox.release("killing");
    sandbox.wait_until("it has been run again", || {
        attempt(&sandbox, "unblock p a --rebase");
        let rest = sandbox.reprise(&["wait", P, "--json"]);
        rest.code == 1 && rest.json()["tasks"][0]["state"] == "failed"
    });
    assert!(sandbox.marks("killed").len() > 20);
    assert_eq!(sandbox.git_in(&path, &["rev-parse", "HEAD^"]), theirs);
    assert_eq!(files(), before);
}
