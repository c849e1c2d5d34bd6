//! Many hard things at once, none of which may change the outcome.

use reprise_testkit::{Run, Sandbox};

use super::sh;
use crate::piece::{P, events, piece};

const REPOSITORY: &str = r#"
    git clone -q . ~/library; git -c protocol.file.allow=always submodule -q add ~/library library
    git lfs install --local; git lfs track '*.bin'; echo large > old.bin; mkdir -p hidden .husky/_
    echo old > hidden/file; echo '*' > .husky/_/.gitignore; git add -A; git commit -qm Project
    printf '#!/bin/sh\nmark hook' > .husky/_/pre-commit; chmod +x .husky/_/pre-commit
    git config core.hooksPath .husky/_; git sparse-checkout set '/*' '!/hidden/' --no-cone
    git switch -qc develop; git tag develop main~
    ssh-keygen -q -t ed25519 -N '' -f ~/key; echo "test@example.invalid $(cat ~/key.pub)" > ~/signers"#;

const CONFIG: &str = r#"
    [commit]
        gpgSign = true
        cleanup = strip
        template = missing
    [gpg]
        format = ssh
    [gpg "ssh"]
        allowedSignersFile = ~/signers
    [user]
        signingKey = ~/key
    [color]
        ui = always
    [core]
        autocrlf = true
        safecrlf = true
        fsmonitor = false-monitor
        untrackedCache = true
        attributesFile = ~/attributes
    [diff]
        external = false
        noprefix = true
        orderFile = missing
    [diff "blank"]
        textconv = true
    [status]
        showUntrackedFiles = no
    [pull]
        twohead = ours
    [rebase]
        autoStash = true
        autoSquash = true
        backend = apply
    [rerere]
        enabled = true
    [alias]
        rebase = !false"#;

#[test]
fn a_piece_lands_whole_and_signed_whatever_the_repository_its_config_and_the_variables() {
    let sandbox = Sandbox::new().with_tool("git-lfs").with_tool("ssh-keygen");
    sh(&sandbox, REPOSITORY);
    let config = sandbox.write(sandbox.home().join("hostile"), CONFIG);
    sandbox.write(sandbox.home().join("attributes"), "*.txt diff=blank\n");

    let title = "# It's $(mark injected) `mark injected` --amend 導出";
    let piece = piece()
        .base("develop")
        .flow("gate", "grep -q large old.bin && test -f library/README.md")
        .task("a", "hold a; echo new > new.bin; echo a > 'a \"file\".txt'")
        .with("title", title)
        .task("b", "mkdir -p hidden; echo edited > hidden/file");
    let mut run =
        sandbox.reprise_command(&["run", &sandbox.piece_file(P, &piece.toml()), "--detach"]);
    run.env("GIT_CONFIG_COUNT", "1").env("GIT_CONFIG_KEY_0", "include.path");
    run.env("GIT_CONFIG_VALUE_0", config).env("GIT_AUTHOR_DATE", "@1 +0000");
    run.env("GIT_LITERAL_PATHSPECS", "1").env("LANGUAGE", "de").env("LC_ALL", "de_DE.UTF-8");
    Run::of(&mut run).success();
    sandbox.expect_soon(P, "running: a running, b done");
    sandbox.release("a");
    sandbox.expect_at_rest(P, "review: a done, b done");

    let range = "refs/heads/develop..reprise/p";
    let log = |format| {
        let signers = "-c gpg.ssh.allowedSignersFile=~/signers";
        sh(&sandbox, &format!("git {signers} log --format='{format}' {range}"))
    };
    assert_eq!(log("%G? %s"), format!("G {title}\nG b"));
    assert!(!log("%ai").contains("1970"));
    let changed = sandbox.git(&["diff", "--name-only", "-z", range]);
    assert_eq!(changed, "a \"file\".txt\0hidden/file\0new.bin\0");
    assert!(sandbox.landed(P, "new.bin").unwrap().contains("oid sha256:"));
    assert_eq!((sandbox.marks("hook").len(), sandbox.marks("injected").len()), (2, 0));
    assert_eq!(
        sh(&sandbox, "git worktree list | wc -l; git status --porcelain").trim(),
        "1",
        "{}",
        events(&sandbox)
    );
}
