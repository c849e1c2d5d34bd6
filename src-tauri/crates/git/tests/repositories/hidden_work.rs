//! Ignored files that look like source, and edits that git was told not to show.

use crate::fixture::{PIECE, Project, SNAPSHOT, Task};
use crate::rebuilding::rebuild;

const HIDE: &str = "mkdir -p app/lib; echo util > app/lib/util.py; echo work > work
    git update-index --assume-unchanged a.txt; echo assumed >> a.txt
    git update-index --skip-worktree b.txt; echo skipped >> b.txt";
const HIDDEN: &str = "util\none\nassumed\none\nskipped";

fn project() -> Project {
    Project::with("echo lib/ >> .gitignore; git commit -qam Ignore")
}

fn hidden(task: &Task) -> String {
    task.sh("cat app/lib/util.py a.txt b.txt")
}

fn hidden_in(project: &Project, snapshot: &str) -> String {
    let show = |path| project.show(&format!("{snapshot}:{path}"));
    ["app/lib/util.py", "a.txt", "b.txt"].map(show).join("\n")
}

#[test]
fn hidden_work_is_in_the_snapshot_is_named_does_not_land_and_keeps_its_worktree() {
    let project = project();
    let task = project.task("task");
    task.sh(HIDE);
    assert_eq!(task.snapshot(SNAPSHOT).unwrap().edits, 4);
    assert_eq!(hidden_in(&project, SNAPSHOT), HIDDEN);
    project.land_other("touch theirs");
    task.land();
    assert_eq!(project.paths_in_history(PIECE), "theirs work");
    let remarks = task.assert_remarked("Ignore rules keep app/lib/util.py from landing");
    assert!(remarks.contains("keeps changes to a.txt, b.txt from landing"), "{remarks}");
    assert_eq!(task.ignored_work().unwrap(), ["app/lib/util.py"]);
    assert_eq!(task.remove_if_landed(), Ok(false));
    assert_eq!(hidden(&task) + &task.status(), HIDDEN);
}

#[test]
fn each_kind_alone_keeps_the_worktree() {
    for script in [
        "echo util.py >> .gitignore; echo util > util.py",
        "mkdir -p app/lib; echo '*' > app/lib/.gitignore; echo util > app/lib/util.py",
        "git update-index --assume-unchanged a.txt; rm a.txt",
        "git update-index --skip-worktree a.txt; rm a.txt",
    ] {
        let project = Project::new();
        let task = project.task("task");
        task.sh(&format!("touch work; {script}"));
        task.land();
        task.assert_remarked("from landing");
        assert_eq!(project.show("reprise/piece:a.txt"), "one");
        assert_eq!(task.remove_if_landed(), Ok(false), "{script}");
    }
}

#[test]
fn hidden_work_outlasts_a_tip_that_edits_its_files_and_drops_the_rule() {
    for catches_up in [false, true] {
        let project = project();
        let task = project.task("task");
        task.sh(HIDE);
        project.land_other("printf 'top\\none\\n' | tee a.txt > b.txt; echo build/ > .gitignore");
        if catches_up {
            assert_eq!(task.catch_up(), Ok(true));
        } else {
            task.finish().unwrap();
            task.rebase().unwrap();
            project.land_other("touch later");
            task.rebase().unwrap();
        }
        assert_eq!(hidden(&task), "util\ntop\none\nassumed\ntop\none\nskipped");
        assert_eq!(task.sh("git diff HEAD; git ls-files -v '*.txt' app"), "h a.txt\nS b.txt");
    }
}

#[test]
fn hidden_work_that_the_tip_replaces_is_kept_in_a_snapshot() {
    let project = project();
    let task = project.task("task");
    task.sh(HIDE);
    project.land_other(
        "mkdir -p app/lib; echo theirs > app/lib/util.py; git add -f app; rm a.txt b.txt",
    );
    task.land();
    assert_eq!(task.sh("cat app/lib/util.py") + &task.status(), "theirs");
    let remarks = task.assert_remarked("replaces its own app/lib/util.py, a.txt, b.txt");
    assert_eq!(
        hidden_in(&project, remarks.rsplit(' ').next().unwrap().trim_end_matches('.')),
        HIDDEN
    );
}

#[test]
fn a_conflict_leaves_hidden_work_as_it_was() {
    let project = project();
    let task = project.task("task");
    task.sh(HIDE);
    project.land_other(
        "mkdir -p app/lib; echo theirs | tee work a.txt app/lib/util.py; git add -f app",
    );
    task.finish().unwrap();
    task.rebase().unwrap_err();
    assert_eq!(hidden(&task) + &task.status(), HIDDEN);
    assert_eq!(task.catch_up(), Ok(false));
    assert_eq!(hidden(&task) + &task.status(), HIDDEN);
}

#[test]
fn a_rebuilt_worktree_gets_hidden_work_back_and_it_still_does_not_land() {
    let project = project();
    let task = project.task("task");
    task.sh(HIDE);
    task.snapshot(SNAPSHOT).unwrap();
    rebuild(&task, "");
    task.land();
    assert_eq!(project.paths_in_history(PIECE), "work");
    assert_eq!(task.remove_if_landed(), Ok(false));
    assert_eq!(hidden(&task), HIDDEN);
}

#[test]
fn starting_over_and_cleaning_keep_hidden_work_in_their_snapshots() {
    let project = project();
    let task = project.task("task");
    task.sh(HIDE);
    task.start_over(SNAPSHOT).unwrap();
    assert_eq!(hidden_in(&project, SNAPSHOT), HIDDEN);
    task.ensure_without_setup().unwrap();
    let fresh = task.sh("test ! -e app; cat a.txt b.txt; git ls-files -v '*.txt'");
    assert_eq!(fresh, "one\none\nH a.txt\nH b.txt");

    task.sh(HIDE);
    task.clean("refs/reprise/cleaned").unwrap();
    assert_eq!(hidden_in(&project, "refs/reprise/cleaned"), HIDDEN);
}

#[test]
fn only_what_looks_like_source_is_work() {
    const SOURCE: &str = "app/build/steps.py app/data/case.json app/lib/env.py app/lib/index.js \
        app/lib/run app/target/mod.rs lib/own.py up.sql";
    const OTHER: &str = "node_modules/a/index.js target/debug/out.rs dist/app.js .venv/lib/a.py \
        app/__pycache__/a.pyc coverage/index.html build/gen.c web/build/main.js a.egg-info/top.txt \
        myenv/pyvenv.cfg myenv/a.py lib/index.js lib/esm/index.js lib/index.d.ts src/index.js \
        .env .env.local app/lib/.env secrets.py config.js conf.local.js credentials.json \
        app/data/api-token.json secrets/a.py debug.log app/lib/run.log .idea/a.xml";
    let project = Project::with(
        r"mkdir web; touch web/package.json src/index.ts; echo own.sql > .worktreeinclude
          printf '%s\n' node_modules target/ dist .venv __pycache__ 'coverage/*' '*.egg-info' myenv \
              lib/ data/ '*.js' '.env*' 'secrets*' credentials.json '*.log' .idea '*.sql' >> .gitignore
          git add -A; git commit -qm Ignore; touch own.sql",
    );
    let task = project.task_after("task", "mkdir lib; touch lib/version.py");
    let write = |paths: &str| {
        task.sh(&format!("for f in {paths}; do mkdir -p $(dirname $f); echo text > $f; done"))
    };
    write(OTHER);
    task.sh(r"echo '# @generated' > lib/a_pb2.py; printf 'a\0' > lib/tool; touch work
              echo '-----BEGIN RSA PRIVATE KEY-----' > lib/id_rsa; echo more >> lib/version.py
              mkdir data; cd data; seq -f %g.json 2001 | xargs touch");
    assert_eq!(task.snapshot(SNAPSHOT).unwrap().edits, 1);
    write(SOURCE);
    assert_eq!(task.ignored_work().unwrap().join(" "), SOURCE);
    task.sh(&format!("rm {SOURCE}"));
    task.land();
    assert_eq!((task.take_remarks(), task.remove_if_landed()), (Vec::new(), Ok(true)));
}

#[test]
fn a_mask_without_an_edit_and_setups_masked_edit_are_no_work() {
    let project = Project::new();
    let task =
        project.task_after("task", "git update-index --skip-worktree a.txt; echo key >> a.txt");
    task.sh("git update-index --assume-unchanged b.txt; touch work");
    assert_eq!(task.snapshot(SNAPSHOT).unwrap().edits, 1);
    project.land_other("printf 'top\\none\\n' > a.txt");
    task.land();
    assert_eq!(task.sh("cat a.txt"), "top\none\nkey");
    assert_eq!((task.take_remarks(), task.remove_if_landed()), (Vec::new(), Ok(true)));
}
