//! The gate's own checkout, and the batches that are stacked in it.

use reprise_core::Preparation::{self, FromNothing, SetUpAgain, Warm};
use reprise_core::Stacked;
use reprise_git::{CheckedOut, CheckoutParams, GateCheckout, Worktree};

use crate::fixture::{PIECE, Project};

const SETUP: &str = "./install";

fn checkout(project: &Project) -> GateCheckout {
    project.repo.gate_checkout(&project.home.join("gate"))
}

fn bring(
    project: &Project,
    setup: Option<&str>,
    preparation: Preparation,
    stack: &[Option<Worktree>],
) -> CheckedOut {
    let commit = &project.commit_of(PIECE);
    checkout(project).check_out(&CheckoutParams { commit, stack, setup, preparation }).unwrap()
}

fn in_gate(project: &Project, script: &str) -> String {
    project.sh_in(&project.home.join("gate"), script)
}

fn set_up(project: &Project, script: &str) {
    assert!(bring(project, Some(SETUP), Warm, &[]).needs_setup);
    in_gate(project, script);
    checkout(project).record_setup(SETUP, &project.commit_of(PIECE)).unwrap();
}

#[test]
fn it_keeps_included_files_setups_files_and_ignored_folders_and_nothing_else() {
    let project = Project::with("echo .env > .worktreeinclude; echo secret > .env");
    project.land_other("echo cache/ >> .gitignore");
    set_up(&project, "mkdir 'deps [1]'; touch 'deps [1]/a'");
    in_gate(
        &project,
        "mkdir cache empty; touch cache/warm junk; git switch -qc own; git add junk; git commit -qm junk; echo x > a.txt; touch more",
    );
    project.land_other("echo new > new.txt");

    let again = bring(&project, Some(SETUP), Warm, &[]);
    assert!(!again.needs_setup && !again.is_fresh);
    let left = in_gate(
        &project,
        "git branch --show-current; git diff HEAD; git ls-files -o --directory; cat new.txt",
    );
    assert_eq!(left, ".env\ncache/\ndeps [1]/\nnew");
    assert!(bring(&project, Some(SETUP), FromNothing, &[]).is_fresh);
    assert_eq!(in_gate(&project, "git ls-files -o --directory"), ".env");
}

#[test]
fn setup_is_owed_again_for_a_manifest_its_own_script_a_second_run_or_edits_that_a_move_undoes() {
    let project = Project::new();
    for change in ["echo {} > package.json", "touch install"] {
        set_up(&project, "true");
        assert!(!bring(&project, Some(SETUP), Warm, &[]).needs_setup);
        project.land_other(change);
    }
    set_up(&project, "true");
    assert!(bring(&project, Some(SETUP), SetUpAgain, &[]).needs_setup);
    set_up(&project, "echo generated >> a.txt");
    set_up(&project, "true");
}

#[test]
fn a_checkout_that_holds_only_the_commit_counts_as_fresh() {
    let project = Project::new();
    project.land_other("echo cache/ >> .gitignore");
    assert!(bring(&project, None, Warm, &[]).is_fresh);
    in_gate(&project, "touch junk");
    assert!(bring(&project, None, Warm, &[]).is_fresh);
    in_gate(&project, "mkdir cache");
    assert!(!bring(&project, None, Warm, &[]).is_fresh);
}

#[test]
fn it_has_every_file_of_a_sparse_repository_and_is_made_anew_if_it_is_damaged() {
    let project = Project::with("git sparse-checkout set --cone docs");
    for damage in
        ["true", "rm .git", "rm -rf ../gate", r#"touch "$(git rev-parse --git-dir)/index.lock""#]
    {
        bring(&project, None, Warm, &[]);
        assert_eq!(in_gate(&project, &format!("cat src/lib; {damage}")), "lib");
    }
    bring(&project, None, Warm, &[]);
    in_gate(&project, r#"ln -s "$CHECKOUT" link; mkdir locked; touch locked/a; chmod 500 locked"#);
    (0..2).for_each(|_| checkout(&project).remove().unwrap());
    assert_eq!(
        project.sh("git worktree list | grep -c .; ls ~/gate a.txt 2>/dev/null || true"),
        "1\na.txt"
    );
}

#[test]
fn a_stack_keeps_each_tasks_commits_and_leaves_out_what_conflicts() {
    let project = Project::new();
    let scripts = [
        ("one", "echo 1 > a.txt; git commit -qam First; touch one"),
        ("two", "echo 2 > a.txt"),
        ("three", "touch three"),
    ];
    let tasks = scripts.map(|(id, script)| {
        let task = project.task(id);
        task.sh(script);
        task.finish().unwrap();
        task
    });
    project.land_other("touch other");
    let heads = || tasks.each_ref().map(|task| task.sh("git rev-parse HEAD; git status --short"));
    let before = heads();
    let stack = tasks.each_ref().map(|task| Some(Worktree::clone(task)));

    let stacked = bring(&project, None, Warm, &stack).stacked;
    let [Some(one), None, Some(three)] = &stacked[..] else { panic!("{stacked:?}") };
    assert_eq!(
        in_gate(
            &project,
            &format!("git rev-list --count {PIECE}..; git rev-parse HEAD^; cat a.txt")
        ),
        format!("3\n{one}\n1")
    );
    assert_eq!(heads(), before);

    project.sh(&format!("git branch -f {PIECE} {three}"));
    tasks[0].sh("touch later");
    tasks[0]
        .follow_landing(&Stacked {
            before: project.commit_of(&format!("{one}~2")),
            commit: one.clone(),
        })
        .unwrap();
    tasks[2].follow_landing(&Stacked { before: one.clone(), commit: three.clone() }).unwrap();
    assert_eq!([0, 2].map(|at| tasks[at].remove_if_landed().unwrap()), [false, true]);
    assert_eq!(tasks[0].sh("git status --short"), "?? later");
}
