//! Space comes back: large files, old snapshots and purged pieces.

use std::fs;

use reprise_testkit::{Run, Sandbox};

use crate::{assert_says, events, piece, sandbox, sql, stop_engine, worktree};

const LARGE: &str = "a: head -c 30000000 /dev/urandom > large.bin; echo small > small; false";

fn refs(sandbox: &Sandbox) -> String {
    sandbox.git(&["for-each-ref", "--format=%(refname)"])
}

#[test]
fn a_large_file_stays_out_of_the_repository_and_comes_back_with_its_worktree() {
    let sandbox = sandbox().with_tool("du");
    sandbox.run("p", &piece(&[LARGE])).exits(1);
    let path = worktree(&sandbox, "p", "a");
    let content = fs::read(path.join("large.bin")).unwrap();
    let used = Run::of(sandbox.command("du").args(["-sk", ".git"])).stdout;
    assert!(used.split('\t').next().unwrap().parse::<u32>().unwrap() < 3000, "{used}");

    let disk = sandbox.reprise(&["clean", "--json"]).success().json();
    assert_eq!(disk["large_file_bytes"].as_u64().unwrap() / 1_000_000, 30, "{disk}");
    assert!(disk["snapshot_bytes"].as_u64().unwrap() > 0, "{disk}");

    fs::remove_dir_all(&path).unwrap();
    sandbox.reprise(&["recover", "p", "a"]).success();
    sandbox.wait_until("it is back", || {
        fs::read(path.join("large.bin")).is_ok_and(|it| it == content)
    });
    assert!(path.join("small").exists());
}

#[test]
fn a_purge_says_what_goes_and_leaves_nothing_of_that_piece_alone() {
    let sandbox = sandbox();
    sandbox.run("other", &piece(&["a: touch a; false"])).exits(1);
    let before = (refs(&sandbox), sandbox.git(&["worktree", "list"]));
    sandbox.run("p", &piece(&["b: touch b", &LARGE.replacen("a:", "a after b:", 1)])).exits(1);

    let asked = sandbox.reprise(&["delete", "p", "--purge"]).exits(2);
    assert_says(
        &asked,
        &["reprise/p has work that is not in main", "1 task has not landed", "snapshot"],
    );
    sandbox.git(&["switch", "--quiet", "reprise/p"]);
    assert_says(sandbox.reprise(&["delete", "p", "--purge", "--yes"]).exits(2), &["checked out"]);
    sandbox.git(&["switch", "--quiet", "main"]);

    sandbox.reprise(&["delete", "p", "--purge", "--yes"]).success();
    assert_eq!((refs(&sandbox), sandbox.git(&["worktree", "list"])), before);
    assert_eq!(sandbox.reprise(&["clean", "--json"]).success().json()["large_file_bytes"], 0);
}

#[test]
fn thirty_days_after_a_merge_only_snapshots_with_work_that_did_not_land_are_left() {
    let sandbox = sandbox().with_var("REPRISE_PATROL_EVERY", "200ms");
    let tasks = piece(&["landed: echo a > a; [ $REPRISE_ATTEMPT = 2 ]", "left: echo b > b; false"]);
    for name in ["old", "new"] {
        sandbox
            .run(
                name,
                &format!(
                    "[flow]\non_failure = 'auto-retry'\nmax_retries = 1\nbackoff = '10ms'\n{}",
                    tasks.replace("> a", &format!("> {name}"))
                ),
            )
            .exits(1);
        sandbox.reprise(&["skip", name, "left", "--yes"]).success();
        sandbox.expect_at_rest(name, "review: landed done, left skipped");
        sandbox.reprise(&["merge", name, "--yes"]).success();
    }
    let snapshot =
        |name, id| sandbox.task(name, id)["attempts"][0]["snapshot"].as_str().unwrap().to_owned();
    let [gone, unlanded, recent] =
        [snapshot("old", "landed"), snapshot("old", "left"), snapshot("new", "landed")];

    stop_engine(&sandbox);
    sql(
        &sandbox,
        "UPDATE pieces SET record = json_set(record, '$.lifecycle.conclusion.at', '2020-01-01T00:00:00Z') WHERE id = 1",
    );
    sandbox.wait_until("it is pruned", || !events(&sandbox, "old", "snapshots_pruned").is_empty());
    let left = refs(&sandbox);
    assert!(!left.contains(&gone) && left.contains(&unlanded) && left.contains(&recent), "{left}");
    assert!(sandbox.task("old", "landed")["attempts"][0]["snapshot"].is_null());
}
