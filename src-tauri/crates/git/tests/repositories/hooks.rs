use std::time::Duration;
use std::{fs, thread};

use reprise_core::FailureKind::HostBlock;
use reprise_core::flow::Leftovers;
use reprise_git::{Interrupt, Repo};

use crate::fixture::{AWAIT_RELEASE, PIECE, Project, SNAPSHOT, assert_fails, has_work, wait_until};

const SIGNING: &str = r#"ssh-keygen -q -t ed25519 -N '' -f "$HOME/key"
    echo "tester@example.com $(cat "$HOME/key.pub")" > "$HOME/signers"
    git config gpg.format ssh; git config gpg.ssh.allowedSignersFile "$HOME/signers"
    git config user.signingKey "$HOME/key"; git config commit.gpgSign true"#;

#[test]
fn a_failing_hook_blocks_with_the_end_of_its_output() {
    let project = Project::new();
    project.hook("pre-commit", "seq 100000; echo 'a.txt: not formatted'; exit 1");
    let task = project.task("task");
    task.sh("echo two > a.txt");
    let failure = task.finish().unwrap_err();
    assert!(failure.is(HostBlock) && failure.reason.ends_with("a.txt: not formatted"), "{failure}");
    assert!(failure.reason.len() < 800);

    project.hook("pre-commit", "echo formatted > a.txt; git add a.txt");
    task.land();
    assert_eq!(project.show("reprise/piece:a.txt"), "formatted");
}

#[test]
fn a_hook_gets_the_given_environment_and_no_terminal() {
    let project = Project::new();
    let task = project.task("task");
    project.hook("pre-commit", r#"env > "$HOME/env"; ! (: < /dev/tty) && ! read -r answer"#);
    let mut env = project.env.clone();
    env.set("GIVEN", "yes");
    env.set("GIT_DIR", project.root.join(".git").to_str().unwrap());
    env.set("GIT_INDEX_FILE", project.root.join(".git/index").to_str().unwrap());
    task.sh("echo two > a.txt");
    let worktree = Repo::at(&project.root, env).worktree(&task.path, &task.branch, PIECE);
    assert_eq!(has_work(worktree.seal("Work", Leftovers::Commit)), Ok(true));

    let seen = fs::read_to_string(project.home.join("env")).unwrap();
    assert!(seen.contains("GIVEN=yes") && !seen.contains("CARGO_MANIFEST_DIR"), "{seen}");
    assert_eq!(project.sh("git status --porcelain; git log --format=%s"), "Start");
}

#[test]
fn a_hook_that_never_ends_is_stopped() {
    let project = Project::new();
    let task = project.task("task");
    project.hook("pre-commit", &format!("trap '' TERM; echo Linting; {AWAIT_RELEASE}"));
    task.sh("echo two > a.txt");
    let impatient = project.repo.clone().with_timeout(Duration::from_secs(5));
    let sealed = impatient.worktree(&task.path, &task.branch, PIECE).seal("", Leftovers::Commit);
    assert_fails(sealed, HostBlock, "was stopped after");

    project.hook("pre-commit", "true");
    task.land();
}

#[test]
fn a_slow_hook_delays_no_other_task_and_no_snapshot() {
    let project = Project::new();
    let slow = project.task("slow");
    slow.sh("touch slow");
    let hook = format!(r#"if [ -e slow ]; then echo >> "$HOME/entered"; {AWAIT_RELEASE}; fi"#);
    project.hook("pre-commit", &hook);
    thread::scope(|scope| {
        let first = scope.spawn(|| slow.finish());
        wait_until(|| project.home.join("entered").exists());
        let repeated = scope.spawn(|| slow.finish());
        let others = scope.spawn(|| {
            project.land_other("echo two > a.txt");
            slow.snapshot(SNAPSHOT)
        });
        let snapshot = others.join();
        fs::write(project.home.join("release"), "").unwrap();
        assert_eq!(snapshot.unwrap().unwrap().edits, 1);
        assert_eq!(first.join().unwrap(), Ok(true));
        assert_eq!(repeated.join().unwrap(), Ok(true));
    });
    assert_eq!(fs::read_to_string(project.home.join("entered")).unwrap(), "\n");
}

#[test]
fn a_child_that_a_hook_leaves_behind_is_not_waited_for() {
    let project = Project::new();
    project.hook("post-commit", &format!(r#"({AWAIT_RELEASE}; touch "$HOME/ended") &"#));
    project.land_other("echo two > a.txt");
    assert!(!project.home.join("ended").exists());
    fs::write(project.home.join("release"), "").unwrap();
    wait_until(|| project.home.join("ended").exists());
}

#[test]
fn every_commit_that_lands_is_signed_where_signing_is_on() {
    for (script, tip_moves) in [
        ("echo two > a.txt", false),
        ("echo two > a.txt", true),
        ("echo two > a.txt; git commit -qam Unsigned --no-gpg-sign", false),
        ("echo two > a.txt; git add -A; git commit -qm Residue", false),
    ] {
        let project = Project::with(SIGNING);
        let task = project.task_after("task", "touch residue");
        task.sh(script);
        if tip_moves {
            project.land_other("echo two > b.txt");
        }
        task.land();
        assert_eq!(
            project.sh("git log --format=%G? main..reprise/piece | sort -u"),
            "G",
            "{script}"
        );
    }
}

#[test]
fn a_key_that_needs_a_passphrase_blocks_and_never_prompts() {
    for script in ["echo two > a.txt", "echo two > a.txt; git commit -qam Two --no-gpg-sign"] {
        let project = Project::with(SIGNING);
        project.sh(r#"ssh-keygen -q -p -P '' -N passphrase -f "$HOME/key""#);
        let task = project.task("task");
        task.sh(script);
        assert_fails(task.finish(), HostBlock, "sign");
        assert_eq!(task.sh("cat a.txt"), "two");
    }
}

#[test]
fn a_rebase_that_cannot_sign_blocks_and_leaves_the_work() {
    let project = Project::with(SIGNING);
    let task = project.task("task");
    task.sh("echo two > a.txt");
    task.finish().unwrap();
    let before = task.sh("git rev-parse HEAD");
    project.land_other("echo two > b.txt");
    project.sh(r#"rm "$HOME/key""#);
    assert_fails(task.rebase(), HostBlock, "could not be rebased");
    assert_eq!((task.sh("git rev-parse HEAD"), task.status()), (before, String::new()));
}

#[test]
fn a_stop_ends_the_wait_for_a_lock_and_leaves_the_lock_to_its_holder() {
    let project = Project::new();
    let task = project.task("task");
    let lock =
        task.sh(r#"lock="$(git rev-parse --git-dir)/index.lock"; touch "$lock"; echo "$lock""#);
    let interrupt = Interrupt::default();
    interrupt.raise();
    let repo = project.repo.clone().with_interrupt(interrupt);
    let stopped = repo.worktree(&task.path, &task.branch, PIECE).before_launch();
    assert!(stopped.unwrap_err().reason.contains("stopped"));
    assert!(fs::exists(lock).unwrap());
}
