//! A worktree that was checked out ahead of time is the same as a fresh one, or is not used.

use std::fs;
use std::path::PathBuf;

use reprise_git::{Repo, Spares};

use crate::fixture::{PIECE, Project, Task};

/// All that an agent could tell a worktree by, with its own name taken out.
const DESCRIBE: &str = r#"id=${PWD##*/-}
{
    find . -name .git -prune -o -print | sort
    find . -name .git -prune -o -type f -perm -100 -print | sort
    find . -name .git -prune -o -type f -exec cksum {} + | sort
    git status --porcelain=v2 --branch --ignored -uall
    git ls-files -t --stage
    git reflog --format=%gs | grep -c 'checkout:' || :
    git rev-parse --git-dir
    git worktree list --porcelain | grep -cx "worktree $PWD"
    git config --get-regexp '^branch' || :
} | sed "s/$id/ID/g""#;

const CHANGES: &str =
    "echo two > a.txt; git rm -rq src; echo new > src; chmod +x b.txt; ln -s a.txt link";

const HALF_DISCARDED: &str = r#"rm -r "$(git rev-parse --git-dir)" a.txt"#;

struct Shelf<'a> {
    project: &'a Project,
    spares: Spares,
    path: PathBuf,
}

impl<'a> Shelf<'a> {
    fn stocked(project: &'a Project) -> Self {
        let shelf = Self { project, spares: Spares::default(), path: project.home.join("spare") };
        assert_eq!(shelf.spares.make(&project.repo, &shelf.path, PIECE), Ok(true));
        shelf
    }

    fn sh(&self, script: &str) {
        self.project.sh_in(&self.path, script);
    }

    fn discard(&self) {
        let repo = Repo::at(&self.path, self.project.env.clone());
        repo.discard_spare(&self.project.home.join("kept")).unwrap();
    }

    /// Also says whether the task got the spare itself.
    #[track_caller]
    fn take_and_compare(&self) -> (Task<'a>, bool) {
        let folder = fs::File::open(&self.path).unwrap();
        let task = self.project.handle("taker");
        let worktree = (*task).clone().with_spares(Some(self.spares.clone()));
        worktree.ensure_without_setup().unwrap();
        worktree.before_launch().unwrap();
        assert_eq!(task.sh(DESCRIBE), self.project.task("fresh").sh(DESCRIBE));
        assert!(!self.path.exists() && !self.project.sh("git worktree list").contains("prunable"));
        let number = |file: fs::Metadata| std::os::unix::fs::MetadataExt::ino(&file);
        let is_spare = number(folder.metadata().unwrap()) == number(task.path.metadata().unwrap());
        (task, is_spare)
    }
}

#[test]
fn a_spare_becomes_what_a_fresh_worktree_is_in_every_kind_of_repository() {
    let included = "echo .env >> .git/info/exclude; echo .env > .worktreeinclude; echo key > .env";
    let sparse = "mkdir far; echo far > far/file; git add -A; git commit -qm Far; git sparse-checkout set src";
    let submodule = r#"git init -q ../lib; git -C ../lib commit -q --allow-empty -m Lib
        git submodule -q add "$HOME/lib" lib; git commit -qm Lib"#;
    let filter = "git config filter.up.smudge 'tr a-z A-Z'; git config filter.up.clean 'tr A-Z a-z'
        echo '*.txt filter=up' > .gitattributes; git add -A; git commit -qm Filter";
    let sha_256 = Project::blank();
    sha_256.sh("git init -qb main --object-format=sha256");
    sha_256.first_commit();
    sha_256.repo.open_branch(PIECE, None, "here").unwrap();
    for project in
        ["", included, sparse, submodule, filter].map(Project::with).into_iter().chain([sha_256])
    {
        project.hook("post-checkout", "touch ran-a-hook");
        let shelf = Shelf::stocked(&project);
        project.land_other(CHANGES);
        let (task, is_spare) = shelf.take_and_compare();
        assert!(is_spare);
        task.sh("echo more > more.md");
        task.land();
        assert_eq!(project.sh(&format!("git show --format= --name-only {PIECE}")), "more.md");
        assert_eq!(task.remove_if_landed(), Ok(true));
    }
}

#[test]
fn a_spare_is_not_used_once_files_would_be_checked_out_otherwise() {
    let changes = [
        "git config core.autocrlf true",
        "echo '* eol=crlf' > .git/info/attributes",
        r#"mkdir -p "$HOME/.config/git"; echo '* eol=crlf' > "$HOME/.config/git/attributes""#,
        "git sparse-checkout set elsewhere",
        &format!(
            "echo '* eol=crlf' > src/.gitattributes; git add -A; git commit -qm Rules
             git branch -f {PIECE}"
        ),
    ];
    for change in changes {
        let project = Project::new();
        let shelf = Shelf::stocked(&project);
        project.sh(change);
        assert!(!shelf.take_and_compare().1, "{change}");
        assert_eq!(project.sh("git worktree list | wc -l").trim(), "3", "{change}");
    }
}

#[test]
fn there_is_no_spare_where_settings_depend_on_the_branch() {
    let project = Project::with("git config 'includeIf.onbranch:reprise-task/**.path' other");
    assert_eq!(
        Spares::default().make(&project.repo, &project.home.join("spare"), PIECE),
        Ok(false)
    );
}

#[test]
fn what_someone_did_in_a_spare_is_kept_and_reaches_no_task() {
    let edits = [
        ("echo mine > b.txt", "b.txt"),
        ("echo mine > a.txt", "a.txt"),
        ("echo mine > notes", "notes"),
        ("mkdir build; echo mine > build/out", "build/out"),
        ("echo mine > b.txt; git commit -qam Mine", "b.txt"),
    ];
    for (edit, file) in edits {
        let project = Project::new();
        let shelf = Shelf::stocked(&project);
        shelf.sh(edit);
        project.land_other("echo two > a.txt");
        let (task, _) = shelf.take_and_compare();
        task.assert_remarked("Someone had worked in a spare worktree");
        let kept = task.path.with_file_name("edited-spare-1");
        assert_eq!(project.sh_in(&kept, &format!("git log -1 > /dev/null; cat {file}")), "mine");

        let shelf = Shelf::stocked(&project);
        shelf.sh(edit);
        shelf.discard();
        let kept = project.home.join("kept/edited-spare-1");
        assert_eq!(project.sh_in(&kept, &format!("git log -1 > /dev/null; cat {file}")), "mine");
    }
}

#[test]
fn a_discarded_spare_leaves_nothing_however_far_it_had_come() {
    let half_made = r#"rm -r a.txt "$(git rev-parse --git-dir)/reprise""#;
    for damage in ["", half_made, HALF_DISCARDED] {
        let project = Project::new();
        let shelf = Shelf::stocked(&project);
        shelf.sh(damage);
        shelf.discard();
        assert!(!shelf.path.exists() && !project.home.join("kept").exists());
        assert_eq!(project.sh("ls .git/worktrees"), "");
    }
}

#[test]
fn a_link_in_the_place_of_a_spare_is_not_followed() {
    let project = Project::new();
    project.sh(r#"cd "$HOME"; mkdir mine; echo mine > mine/notes; ln -s mine spare"#);
    Shelf { project: &project, spares: Spares::default(), path: project.home.join("spare") }
        .discard();
    assert_eq!(project.sh(r#"cat "$HOME/mine/notes""#), "mine");
}

#[test]
fn a_task_gets_a_whole_worktree_though_its_unfit_spare_was_only_half_discarded() {
    let project = Project::new();
    Shelf::stocked(&project).sh(HALF_DISCARDED);
    project.sh(r#"mkdir -p "$HOME/work trees"; mv "$HOME/spare" "$HOME/work trees/-taker""#);
    assert_eq!(project.task("taker").sh(DESCRIBE), project.task("fresh").sh(DESCRIBE));
}

#[test]
fn a_taking_that_was_cut_short_is_completed() {
    let steps = [
        r#"mkdir -p "$HOME/work trees"; mv "$HOME/spare" "$HOME/work trees/-taker""#,
        r#"echo "$HOME/work trees/-taker/.git" > .git/worktrees/spare/gitdir"#,
        "mv .git/worktrees/spare .git/worktrees/-taker",
        r#"cd "$HOME/work trees/-taker"; echo "gitdir: $CHECKOUT/.git/worktrees/-taker" > .git"#,
        &format!("git checkout -qB reprise-task/taker {PIECE}"),
    ];
    for done in 1..=steps.len() {
        let project = Project::new();
        Shelf::stocked(&project);
        project.land_other(CHANGES);
        project.sh(&steps[..done].join("\n"));
        let task = project.task("taker");
        assert_eq!(task.sh("git branch --show-current; cat a.txt"), "reprise-task/taker\ntwo");
        task.sh("echo more > more.md");
        task.land();
        assert_eq!(task.remove_if_landed(), Ok(true));
        assert_eq!(project.sh("git worktree list | wc -l").trim(), "1");
    }
}
