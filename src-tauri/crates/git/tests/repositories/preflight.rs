use crate::fixture::Project;

/// The script makes a sound repository one with these concerns, of which the first says `words`.
#[track_caller]
fn check(script: &str, concerns: &str, words: &str) {
    let project = Project::unopened();
    project.sh(script);
    let look = || project.sh("find . -type f -exec cksum {} + | sort");
    let before = look();
    let found = project.repo.preflight(None);
    let text = found.first().map(|first| format!("{} {}", first.cause, first.fix));
    assert!(text.unwrap_or_default().contains(words), "{script}\n{found:#?}");
    assert_eq!(project.concerns(), concerns, "{script}\n{found:#?}");
    assert_eq!(look(), before, "{script}");
}

#[test]
fn what_cannot_work_is_an_error_with_its_fix() {
    check("rm ~/.gitconfig", "identity!", "git config --global user.email");
    check("git switch -q --orphan new", "base!", "git commit");
    check("git branch reprise", "branch_name!", "git branch -m reprise NEW-NAME");
    check("git branch reprise-task; git branch reprise/x", "branch_name!", "-m reprise-task NEW");
    check("git config commit.gpgSign yes; git config gpg.program false", "signing!", "Unlock");
    check(
        "echo '*.txt filter=crypt' > .gitattributes; git config filter.crypt.smudge false
         git config filter.crypt.clean cat; git config filter.crypt.required true",
        "filter!",
        "`crypt` fails on a.txt",
    );
    check("echo nonsense >> ~/.gitconfig; echo [ >> ~/.gitconfig", "git!", "bad config line");
}

#[test]
fn settings_that_hold_only_for_the_checkout_are_named() {
    let include = |condition: &str, setting: &str| {
        format!("git config -f ~/work {setting}; git config 'includeIf.{condition}.path' ~/work")
    };
    check(
        &include("onbranch:main", "user.email a@b.c"),
        "conditional_config",
        "without user.email",
    );
    check(
        &include("gitdir:**/.git", "commit.gpgSign on"),
        "conditional_config!",
        "ends with a slash",
    );
    check(&include("gitdir:~/", "user.email a@b.c"), "", "");
    check(&include("onbranch:other", "user.email a@b.c"), "", "");
    for path in [".git/hooks", "../hooks"] {
        check(&format!("git config core.hooksPath {path}"), "hooks_path", "absolute path");
    }
    check("git config core.hooksPath '~/hooks'", "", "");
}

#[test]
fn what_may_surprise_is_a_warning() {
    check("git config core.fileMode false", "file_mode", "executable");
    check("echo dirty > a.txt; touch untracked", "uncommitted", "changes to a.txt.");
    check("touch .env; mkdir node_modules", "not_included", "lack .env, node_modules");
    check("touch .env; echo .env > .worktreeinclude", "", "");
    check(
        r"printf 'x\r\n' | tee c > d; touch -t 202001010000 c d; git add c d
          printf 'c text\nd text=auto eol=lf\n' > .gitattributes; git add .gitattributes
          git commit -qm Endings",
        "line_endings",
        "committed in c go",
    );
}

#[test]
fn an_environment_is_to_be_made_by_setup() {
    check(
        "mkdir .venv; touch .venv/pyvenv.cfg",
        "not_included",
        "a `setup` command that makes one",
    );
}

#[test]
fn a_base_behind_its_fetched_upstream_is_named() {
    let tracking = "git remote add origin nowhere; git config branch.main.remote origin
                    git config branch.main.merge refs/heads/main; empty='git commit -qm x --allow-empty'";
    let fetched = "git update-ref refs/remotes/origin/main HEAD";
    check(
        &format!("{tracking}; $empty; $empty; {fetched}; git reset -q HEAD~2"),
        "behind_upstream",
        "main is 2 commits behind origin/main",
    );
    check(&format!("{tracking}; {fetched}; $empty"), "", "");
    check(tracking, "", "");
}

#[test]
fn a_git_that_is_too_old_is_named() {
    let mut project = Project::unopened();
    project.sh(
        r"mkdir ~/bin; printf '#!/bin/sh\necho git version 2.9.5' > ~/bin/git; chmod +x ~/bin/git",
    );
    project.set_var("PATH", project.home.join("bin").to_str().unwrap());
    assert_eq!(project.repo.preflight(None)[0].fix, "Install git 2.34 or later.");
}
