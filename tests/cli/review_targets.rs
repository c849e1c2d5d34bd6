//! Review shows what a merge would add to its target, whatever has happened to the base.

use reprise_testkit::{Run, Sandbox};
use serde_json::{Value, json};

use crate::piece::{P, act, attempt, piece};
use crate::review::{paths, review, with_remote};

#[track_caller]
pub fn sh(sandbox: &Sandbox, script: &str) -> String {
    let run = Run::of(sandbox.command("sh").args(["-ec", script]).current_dir(sandbox.repo()));
    run.success().stdout.trim_end().to_owned()
}

/// Without `--yes`.
#[track_caller]
fn unasked(sandbox: &Sandbox, command: &str) -> Run {
    sandbox.reprise(&command.split(' ').chain(["--json"]).collect::<Vec<_>>())
}

fn subjects(review: &Value) -> Vec<&str> {
    let commits = review["merge"]["extras"]["commits"].as_array().into_iter().flatten();
    commits.map(|commit| commit["subject"].as_str().unwrap()).collect()
}

/// Merges, and checks that the target gained the very lines that Review showed.
#[track_caller]
fn merge_as_shown(sandbox: &Sandbox, target: &str, options: &str) -> Value {
    let shown = sandbox.reprise(&["review", P, "--into", target, "--patch"]).success().stdout;
    let before = sandbox.git(&["rev-parse", target]);
    let merged = unasked(sandbox, format!("merge p --into {target} {options}").trim());
    let merged = merged.success().json();
    let changes = |patch: &str| {
        Vec::from_iter(patch.lines().filter(|line| line.starts_with(['+', '-'])).map(String::from))
    };
    assert_eq!(changes(&shown), changes(&sandbox.git(&["diff", &before, target])));
    merged
}

fn follow_up(sandbox: &Sandbox, id: &str, command: &str) {
    sandbox.reprise(&["add", P, id, "--command", command]).success();
    sandbox.reprise(&["wait", P]).success();
}

/// The piece starts from a commit `Leak`, which adds `secret` and `kept`.
fn on_a_leak() -> Sandbox {
    let sandbox = Sandbox::new();
    sh(&sandbox, "echo key > secret; echo kept > kept; git add -A; git commit -qm Leak");
    piece().flow("gate", "mark gate").writer("a").run(&sandbox).success();
    sandbox
}

const AMEND: &str = "git rm -q secret; git commit -q --amend -m Clean";
/// Ways in which the base loses `secret`, and the files that a merge would then bring back.
const LOSSES: [(&str, &[&str]); 4] = [
    (AMEND, &["secret"]),
    ("git reset -q --hard HEAD~", &["kept", "secret"]),
    (
        "echo n > n; git add n; git commit -qm Next; git rebase -q --onto HEAD~2 HEAD~",
        &["kept", "secret"],
    ),
    (
        "git rm -q secret; git reset -q --hard $(git commit-tree -m Root $(git write-tree))",
        &["secret"],
    ),
];

#[test]
fn what_the_base_has_lost_is_shown_named_and_merged_only_if_confirmed() {
    for (loss, files) in LOSSES {
        let sandbox = on_a_leak();
        sh(&sandbox, loss);
        let (shown, main) = (review(&sandbox, ""), sandbox.git(&["rev-parse", "main"]));
        assert_eq!(paths(&shown), [&["a.txt"], files].concat(), "{loss}");
        let extras = &shown["merge"]["extras"];
        assert_eq!((&extras["files"], &extras["lost"]), (&json!(files), &json!(true)), "{loss}");
        assert_eq!(subjects(&shown)[0], "Leak");
        let text = sandbox.reprise(&["review", P]).success().stdout;
        assert!(text.contains("has since lost") && text.contains("reprise sync p\n"), "{text}");

        let pushed = with_remote(&sandbox, "https://example.com/o/r");
        for command in ["merge p", "merge p --squash", "merge p --ff", "pr p"] {
            let refusal = unasked(&sandbox, command).refused("needs_confirmation");
            let message = refusal["message"].as_str().unwrap();
            assert!(message.contains("Leak") && message.contains("secret"), "{message}");
        }
        assert_eq!((sandbox.git(&["rev-parse", "main"]), pushed()), (main, String::new()));
        merge_as_shown(&sandbox, "main", "--yes");
    }
}

#[test]
fn sync_drops_what_the_base_has_lost_and_the_merge_keeps_it_out_of_the_history() {
    for (loss, _) in LOSSES {
        let sandbox = on_a_leak();
        sh(&sandbox, loss);
        act(&sandbox, "sync p");
        assert_eq!(sandbox.landed(P, "secret"), None, "{loss}");
        let shown = review(&sandbox, "");
        assert_eq!(paths(&shown), ["a.txt"], "{loss}");
        assert_eq!((subjects(&shown)[0], &shown["merge"]["extras"]["files"]), ("Leak", &json!([])));
        assert!(sandbox.reprise(&["sync", P]).success().stdout.contains("No task was added"));

        let _ = with_remote(&sandbox, "https://example.com/o/r");
        for command in ["merge p --no-squash", "merge p --ff", "pr p"] {
            unasked(&sandbox, command).refused("needs_confirmation");
        }
        assert_eq!(merge_as_shown(&sandbox, "main", "")["method"], "squash");
        assert_eq!(sandbox.git(&["log", "--oneline", "main", "--", "secret"]), "", "{loss}");
    }
}

#[test]
fn extras_that_an_update_kept_or_brought_are_still_named_and_can_be_dropped() {
    let sandbox = on_a_leak();
    sandbox.commit("later", "key");
    act(&sandbox, "sync p");
    sh(&sandbox, &format!("git reset -q --hard HEAD~; {AMEND}"));
    act(&sandbox, "sync p --keep-extras");
    let shown = review(&sandbox, "");
    assert_eq!(paths(&shown), ["a.txt", "later", "secret"]);
    assert_eq!(subjects(&shown), ["Write later", "Leak"]);
    act(&sandbox, "sync p");
    assert_eq!(sandbox.landed_files(P), ["README.md", "a.txt", "kept"]);
}

#[test]
fn a_base_that_lost_the_pieces_own_work_has_no_extras_to_drop() {
    for method in ["--no-squash", "--squash", "--ff"] {
        let sandbox = Sandbox::new();
        let start = sandbox.git(&["rev-parse", "main"]);
        piece().writer("a").run(&sandbox).success();
        act(&sandbox, &format!("merge p {method}"));
        sandbox.commit("later", "later");
        act(&sandbox, "sync p");
        sandbox.git(&["reset", "-q", "--hard", &start]);
        sandbox.commit("other", "other");
        act(&sandbox, "sync p");
        assert_eq!(sandbox.landed(P, "a.txt").as_deref(), Some("a"), "{method}");
        assert_eq!(subjects(&review(&sandbox, "")), ["Write later"], "{method}");
    }
}

#[test]
fn another_target_is_told_of_the_bases_own_commits() {
    let sandbox = Sandbox::new();
    sandbox.git(&["branch", "release"]);
    sandbox.git(&["branch", "other"]);
    sandbox.commit("unreleased", "soon");
    piece().writer("a").run(&sandbox).success();
    assert_eq!(review(&sandbox, "")["merge"]["extras"], Value::Null);
    let shown = review(&sandbox, "--into release");
    assert_eq!(
        (paths(&shown), subjects(&shown)),
        (vec!["a.txt", "unreleased"], vec!["Write unreleased"])
    );
    assert_eq!(
        attempt(&sandbox, "review p --into relaese").refused("bad_usage")["hint"],
        "Did you mean `release`?"
    );
    unasked(&sandbox, "merge p --into release").refused("needs_confirmation");
    merge_as_shown(&sandbox, "other", "--yes");

    assert!(sandbox.reprise(&["sync", P]).success().stdout.contains("No task was added"));
    act(&sandbox, "sync p --into release");
    // The branch now undoes the base's commit, and must not do so on the base unasked.
    assert_eq!(paths(&review(&sandbox, "")), ["a.txt", "unreleased"]);
    unasked(&sandbox, "merge p").refused("needs_confirmation");
    merge_as_shown(&sandbox, "release", "");
    assert_eq!(sandbox.files_at("release"), ["README.md", "a.txt"]);
}

#[test]
fn a_pull_request_is_compared_with_the_remotes_branch() {
    let sandbox = Sandbox::new();
    let pushed = with_remote(&sandbox, "https://example.com/o/r");
    sandbox.git(&["push", "-q", "origin", "main"]);
    sandbox.commit("unpushed", "mine");
    piece().writer("a").run(&sandbox).success();
    assert_eq!(subjects(&review(&sandbox, "--into origin/main")), ["Write unpushed"]);
    unasked(&sandbox, "pr p").refused("needs_confirmation");
    assert!(!pushed().contains(&sandbox.tip(P)));

    sandbox.commit("upstream", "theirs");
    sh(&sandbox, "git push -q origin main; git reset -q --hard HEAD~");
    act(&sandbox, "sync p --from origin/main");
    assert!(sandbox.reprise(&["sync", P]).success().stdout.contains("No task was added"));
    assert_eq!(subjects(&review(&sandbox, "")), ["Write upstream"]);
    unasked(&sandbox, "pr p").success();
    assert!(pushed().contains(&sandbox.tip(P)));
}

#[test]
fn what_the_target_has_already_is_not_shown_and_lines_are_those_of_the_tip() {
    let sandbox = Sandbox::new();
    let lines = |edit: fn(u32) -> String| (1..=30).map(edit).collect::<String>();
    sandbox.commit("long", &lines(|n| format!("{n}\n")));
    sandbox.commit("moving", &lines(|n| format!("m{n}\n")));
    let edits = "sed -i 's/^10$/ten/; s/^20$/twenty/' long; echo same > same";
    piece().task("a", edits).run(&sandbox).success();
    sh(
        &sandbox,
        "sed -i 's/^10$/ten/; s/^1$/0\\n1/' long; echo same > same; git add -A; git commit -qm Same",
    );
    let shown = review(&sandbox, "");
    assert_eq!((paths(&shown), &shown["range"][1]), (vec!["long"], &json!(sandbox.tip(P))));
    let patch = sandbox.reprise(&["review", P, "--patch"]).success().stdout;
    assert!(patch.contains("@@ -17,7 +17,7 @@") && !patch.contains("+ten"), "{patch}");

    follow_up(&sandbox, "b", "sed -i s/m20/twenty/ moving");
    sh(&sandbox, "git mv moving moved; git commit -qm Move");
    assert_eq!(paths(&review(&sandbox, "")), ["long", "moved"]);
    merge_as_shown(&sandbox, "main", "");

    follow_up(&sandbox, "c", "echo mine > same; echo both > both");
    sh(&sandbox, "echo theirs > same; echo both > both; git add -A; git commit -qm Clash");
    let shown = review(&sandbox, "");
    assert_eq!((paths(&shown), &shown["merge"]["conflicts"]), (vec!["same"], &json!(["same"])));
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn after_a_squash_only_what_is_new_is_shown_and_squashed() {
    let squashes = [
        (true, ":"),
        (true, "git commit -q --amend -m Reworded"),
        (false, "git merge -q --squash reprise/p; git commit -qm 'By hand'"),
    ];
    for (by_reprise, squash) in squashes {
        let sandbox = Sandbox::new();
        piece().writer("a").writer("b").writer("c").run(&sandbox).success();
        if by_reprise {
            act(&sandbox, "merge p --squash");
        }
        sh(&sandbox, squash);
        sandbox.commit("c.txt", "edited on the base");
        follow_up(&sandbox, "d", "echo again > a.txt; rm b.txt");
        let shown = review(&sandbox, "");
        assert_eq!(paths(&shown), ["a.txt", "b.txt"], "{squash}");
        assert_eq!(shown["merge"]["since_squash"], true);
        assert_eq!(merge_as_shown(&sandbox, "main", "")["method"], "squash");
        assert_eq!(sandbox.git(&["rev-list", "--merges", "main"]), "");
        assert_eq!(review(&sandbox, "")["merge"]["is_merged"], true);

        follow_up(&sandbox, "e", "rm a.txt");
        act(&sandbox, "sync p");
        follow_up(&sandbox, "f", "echo last > c.txt");
        assert_eq!(paths(&review(&sandbox, "")), ["a.txt", "c.txt"], "{squash}");
        assert_eq!(merge_as_shown(&sandbox, "main", "")["method"], "squash");

        follow_up(&sandbox, "g", "echo very last > c.txt");
        merge_as_shown(&sandbox, "main", "--no-squash");
        assert_eq!(sandbox.git(&["rev-parse", "main^2"]), sandbox.tip(P));
        assert_eq!(sandbox.git(&["diff", "main", "reprise/p"]), "");
    }
}
