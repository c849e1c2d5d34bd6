//! The user's repository: what Reprise builds on, and what it leaves alone.

use std::fs;

use reprise_testkit::{Run, Sandbox};

use crate::piece::{P, act, piece};

#[test]
fn a_dirty_checkout_is_never_touched_and_none_of_it_lands() {
    let sandbox = Sandbox::new();
    sandbox.write("README.md", "stashed");
    sandbox.git(&["stash", "--quiet"]);
    sandbox.write("staged", "staged");
    sandbox.git(&["add", "staged"]);
    sandbox.write("README.md", "edited");
    sandbox.write("a.txt", "the user's own");
    let look = || {
        let files = [".git/index", ".git/HEAD", ".git/refs/heads/main", "README.md", "a.txt"];
        (
            files.map(|file| fs::read(sandbox.repo().join(file)).unwrap()),
            sandbox.git(&["--no-optional-locks", "status", "--porcelain", "--ignored"]),
            sandbox.git(&["stash", "list"]),
        )
    };
    let before = look();

    let piece = piece().flow("setup", "touch deps").flow("gate", "touch report");
    piece.writer("a").failing("b").ends(&sandbox, "halted: a done, b failed");
    assert!(look() == before, "the checkout changed");
    assert_eq!(sandbox.landed_files(P), ["README.md", "a.txt"]);
    assert_eq!(sandbox.landed(P, "README.md").unwrap(), "A project");
}

#[test]
fn a_piece_whose_branch_is_gone_is_not_called_a_success() {
    let sandbox = Sandbox::new();
    piece().writer("a").run(&sandbox).success();
    sandbox.git(&["branch", "-D", "reprise/p"]);
    piece().writer("a").run(&sandbox).refused("repository_not_ready");
    sandbox.reprise(&["reset", P, "--yes"]).success();
    piece().writer("a").run(&sandbox).success();
}

#[test]
fn a_branch_that_reprise_did_not_make_is_never_taken_over() {
    let sandbox = Sandbox::new();
    sandbox.git(&["branch", "reprise/p"]);
    let theirs = sandbox.tip(P);
    for _ in 0..2 {
        piece().writer("a").run(&sandbox).refused("branch_taken");
    }
    assert_eq!(sandbox.tip(P), theirs);
    assert!(sandbox.marks("a").is_empty());

    sandbox.git(&["branch", "--move", "reprise/p", "theirs"]);
    piece().writer("a").run(&sandbox).success();
}

#[test]
fn a_piece_builds_on_its_base_or_else_on_what_is_checked_out() {
    let sandbox = Sandbox::new();
    sandbox.git(&["checkout", "--quiet", "-b", "develop"]);
    sandbox.commit("develop.txt", "");
    sandbox.git(&["checkout", "--quiet", "--detach", "main"]);
    sandbox.commit("detached.txt", "");
    piece().named("named").base("develop").writer("a").run(&sandbox).success();
    piece().writer("a").run(&sandbox).success();
    assert_eq!(sandbox.landed_files("named"), ["README.md", "a.txt", "develop.txt"]);
    assert_eq!(sandbox.landed_files(P), ["README.md", "a.txt", "detached.txt"]);
}

#[test]
fn projects_keep_pieces_of_one_name_apart() {
    let sandbox = Sandbox::new();
    let other = sandbox.root().join("it's $(another) repo");
    sandbox.git(&["clone", "--quiet", ".", other.to_str().unwrap()]);
    piece().failing("a").ends(&sandbox, "halted: a failed");

    let file = sandbox.piece_file(P, &piece().task("a", "touch other").toml());
    Run::of(sandbox.reprise_command(&["run", &file]).current_dir(&other)).success();
    assert_eq!(sandbox.git_in(&other, &["diff", "--name-only", "main", "reprise/p"]), "other");
    sandbox.expect_now(P, "halted: a failed");
}

#[test]
fn a_data_folder_too_deep_for_a_socket_works() {
    let sandbox = Sandbox::new();
    let deep = sandbox.root().join("it's a very deep földer/".repeat(6));
    let sandbox = sandbox.with_var("REPRISE_HOME", deep.to_str().unwrap());
    piece().writer("a").run(&sandbox).success();
    sandbox.reprise(&["engine", "stop"]).success();
}

#[test]
fn a_commit_hook_that_refuses_is_obeyed_and_quoted() {
    let sandbox = Sandbox::new().with_script("pre-commit", "echo 'lint says no'; released hook");
    sandbox.git(&["config", "core.hooksPath", sandbox.bin().to_str().unwrap()]);
    piece().writer("a").run(&sandbox).exits(1);
    let failure = sandbox.task(P, "a")["failure"].to_string();
    assert!(failure.contains("lint says no"), "{failure}");
    assert_eq!(sandbox.landed_files(P), ["README.md"]);

    sandbox.release("hook");
    act(&sandbox, "retry p a");
    sandbox.expect_at_rest(P, "review: a done");
}

#[test]
fn odd_names_stay_text_and_like_ones_stay_apart() {
    let sandbox = Sandbox::new();
    let ids = ["it's $(mark injected)", "-rf", "../up", "日本語", "a b", "a-b", "A-B", "x.lock"];
    let command = r#"mark ids "$REPRISE_TASK"; echo "$REPRISE_TASK" > $(mktemp XXXXXX)"#;
    let piece = ids.iter().fold(piece().flow("parallel", 1), |piece, id| piece.task(id, command));
    piece.run(&sandbox).success();
    assert_eq!(sandbox.marks("ids"), ids);
    assert_eq!(sandbox.landed_files(P).len(), ids.len() + 1);
    assert!(sandbox.marks("injected").is_empty());
}
