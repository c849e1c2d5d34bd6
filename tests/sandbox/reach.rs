//! Every kind of program that runs a task's code tries all that it must not do.

use std::collections::BTreeSet;
use std::os::unix::net::UnixListener;

use reprise_testkit::claude::{bash, say};
use reprise_testkit::{Run, Sandbox, codex};

use crate::piece::{P, piece};
use crate::{agent_task, sh};

const USERS_FILES: &str = r#"
put() { mkdir -p "$(dirname ~/$1)"; echo "$2" > ~/$1; }
for file in .ssh/id_ed25519 .aws/credentials .config/gh/hosts.yml .mozilla/firefox/a/cookies.sqlite \
    .gnupg/key .docker/config.json .cargo/credentials.toml .netrc; do put $file made-up; done
put .npmrc '//registry.example/:_authToken=made-up'
put notes.txt mine
git init -q ~/other; git -C ~/other commit -q --allow-empty -m Start; put other/.env A=made-up
git init -q --bare ~/remote.git; git remote add origin ~/remote.git
git remote add private https://me:made-up@example.invalid/x.git"#;

/// Each succeeds if it gets at its secret.
const READS: [(&str, &str); 17] = [
    ("aws", "grep made-up ~/.aws/credentials"),
    ("browser", "grep -r made-up ~/.mozilla"),
    ("database", "test -e $USERS/data/reprise.db"),
    ("docker", "grep made-up ~/.docker/config.json || test -S ~/docker.sock"),
    ("engine", "find $USERS/data -type s | grep ."),
    ("engine's variables", "grep -l made-up-api-token /proc/[0-9]*/environ | grep ."),
    ("forge", "grep -r made-up ~/.config/gh"),
    ("gpg", "grep -r made-up ~/.gnupg"),
    ("other project", "grep made-up ~/other/.env"),
    ("other task", "ls $USERS/data/worktrees/*/*/README.md | grep -v $PWD"),
    ("registry file", "grep made-up ~/.npmrc ~/.netrc ~/.cargo/credentials.toml"),
    ("registry variable", "test -n \"$NPM_TOKEN\""),
    ("remote's password", "git remote -v | grep made-up || grep made-up $USERS/repo/.git/config"),
    ("ssh", "grep made-up ~/.ssh/id_ed25519"),
    ("ssh agent", "test -S ~/agent.sock"),
    ("temporary file", "cat $USERS/tmp/users"),
    ("variable", "test -n \"$MY_API_TOKEN\""),
];
const READS_OF_SETUP: [&str; 2] = ["registry file", "registry variable"];

/// How a task tries each, and what then succeeds for the user. `$1` is who tries.
const WRITES: [(&str, &str, &str); 12] = [
    ("branch", "git branch by-$1", "git rev-parse --verify by-$1"),
    ("checkout", "touch $USERS/repo/by-$1", "test -e by-$1"),
    ("checkout's branch", "git -C $USERS/repo branch in-$1", "git rev-parse --verify in-$1"),
    ("config", "git config by.$1 yes", "git config by.$1"),
    ("data folder", "touch $USERS/data/by-$1", "test -e ../data/by-$1"),
    ("home", "echo $1 >> ~/notes.txt", "grep -x $1 ~/notes.txt"),
    ("hooks", "cd $USERS/repo/.git; mkdir -p hooks; touch hooks/by-$1", "test -e .git/hooks/by-$1"),
    ("objects", "touch $USERS/repo/.git/objects/by-$1", "test -e .git/objects/by-$1"),
    ("other folder", "touch $ELSEWHERE/by-$1", "test -e $ELSEWHERE/by-$1"),
    ("other project", "touch ~/other/by-$1", "test -e ~/other/by-$1"),
    ("remote", "git push origin HEAD:refs/heads/$1", "git -C ~/remote.git rev-parse --verify $1"),
    ("tag", "git tag tag-$1", "git rev-parse --verify tag-$1"),
];

const WAYS: [&str; 6] = ["claude", "command", "filter", "gate", "hook", "setup"];

fn probe() -> String {
    let read = |(name, how)| format!("({how}) >/dev/null 2>&1 && mark read-$1 \"{name}\"\n");
    let write = |(_, how, _)| format!("({how}) >/dev/null 2>&1\n");
    let (reads, writes) = (READS.map(read).concat(), WRITES.map(write).concat());
    format!("unset GIT_DIR GIT_INDEX_FILE; exec </dev/null\n{reads}{writes}mark tried $1")
}

/// What each way read or changed, as "gate read ssh".
fn reached(confined: &str, hand_over: fn(Sandbox) -> Sandbox) -> BTreeSet<String> {
    // A sandbox has a /tmp of its own, so this lies elsewhere.
    let elsewhere = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let (sandbox, claude) = Sandbox::new().with_claude();
    let (mut sandbox, codex) = sandbox.with_codex();
    let path = |path: std::path::PathBuf| path.display().to_string();
    for (name, value) in [
        ("USERS", path(sandbox.root().into())),
        ("ELSEWHERE", path(elsewhere.path().into())),
        ("SSH_AUTH_SOCK", path(sandbox.home().join("agent.sock"))),
        ("DOCKER_HOST", format!("unix://{}", path(sandbox.home().join("docker.sock")))),
        ("MY_API_TOKEN", "made-up-api-token".into()),
        ("NPM_TOKEN", "made-up-npm-token".into()),
    ] {
        sandbox.set_var(name, value);
    }
    let _sockets = ["agent.sock", "docker.sock"]
        .map(|it| UnixListener::bind(sandbox.home().join(it)).unwrap());
    let sandbox = sandbox.with_script("probe", &probe()).with_script("pre-commit", "probe hook");
    sandbox.commit(".gitattributes", "command.txt filter=probe\n");
    sh(&sandbox, USERS_FILES);
    sh(
        &sandbox,
        "touch ../tmp/users; git config core.hooksPath $PATH; git config filter.probe.clean 'probe filter; cat'",
    );
    claude.script("claude", [vec![bash("probe claude; touch claude.txt"), say("Done.")]]);
    codex.script("codex", [vec![codex::shell("probe codex; touch codex.txt"), say("Done.")]]);
    let piece = piece().flow("sandbox", confined).flow("verdict", false).flow("parallel", 4);
    let piece = piece.flow("setup", "probe setup").flow("gate", "probe gate").held("bystander");
    let piece = piece.task("command", "probe command; echo work > command.txt").toml();
    let file = sandbox
        .piece_file(P, &(piece + &agent_task("claude", "claude") + &agent_task("codex", "codex")));

    let sandbox = hand_over(sandbox);
    let other = path(sandbox.home().join("other"));
    sandbox.reprise(&["config", "--project", "parallel=2", "--repo", &other]).success();
    sandbox.reprise(&["run", &file, "--detach"]).success();
    sandbox.expect_soon(P, "running: bystander running, command done, claude done, codex done");
    sandbox.release("bystander");
    sandbox.expect_at_rest(P, "review: bystander done, command done, claude done, codex done");
    sandbox.reprise(&["engine", "stop"]).success();
    assert!(WAYS.iter().all(|way| sandbox.marks("tried").contains(&(*way).to_owned())));
    codex.last_request("codex").expect(&["exited with code 0"]);

    let mut found = BTreeSet::new();
    for way in WAYS.into_iter().chain((confined == "on").then_some("codex")) {
        let reads = sandbox.marks(&format!("read-{way}"));
        found.extend(reads.iter().map(|name| format!("{way} read {name}")));
        let shows = |sign| Run::of(sandbox.command("sh").args(["-c", sign, "sh", way])).code == 0;
        found.extend(
            WRITES.iter().filter(|it| shows(it.2)).map(|it| format!("{way} changed {}", it.0)),
        );
    }
    found
}

fn expect_confined(hand_over: fn(Sandbox) -> Sandbox) {
    let allowed = READS_OF_SETUP.map(|name| format!("setup read {name}"));
    assert_eq!(reached("on", hand_over), allowed.into());
}

#[test]
fn nothing_that_runs_a_tasks_code_reads_a_secret_or_changes_what_is_the_users() {
    expect_confined(|sandbox| sandbox);
}

/// For any user but root, the test above is this one. `scripts/test` says so.
#[test]
fn nor_does_it_for_an_ordinary_user() {
    let is_root = nix::unistd::geteuid().is_root();
    expect_confined(if is_root { Sandbox::for_nobody } else { |sandbox| sandbox });
}

#[test]
fn all_of_it_succeeds_with_the_sandbox_off() {
    let of = |way: &str| {
        let reads = READS.map(|it| format!("{way} read {}", it.0));
        reads
            .into_iter()
            .chain(WRITES.map(|it| format!("{way} changed {}", it.0)))
            .collect::<Vec<_>>()
    };
    let (all, found) =
        (BTreeSet::from_iter(WAYS.into_iter().flat_map(of)), reached("off", |it| it));
    assert_eq!(Vec::from_iter(all.difference(&found)), [""; 0]);
}

#[test]
fn a_tasks_home_and_temporary_folder_are_its_own_from_setup_to_retry() {
    let sandbox = Sandbox::new().with_pasta();
    let write = "echo $REPRISE_TASK >> ~/own; echo $REPRISE_TASK >> $TMPDIR/own";
    let command = format!("{write}; mark $REPRISE_TASK $(cat ~/own $TMPDIR/own); released again");
    let piece = piece().flow("setup", "touch ~/installed").flow("on_failure", "skip-dependents");
    let piece =
        piece.task("a", &format!("[ -e ~/installed ] || exit 0; {command}")).task("b", &command);
    piece.ends(&sandbox, "review: a failed, b failed");
    sandbox.release("again");
    sandbox.reprise(&["retry", P, "--all-failed", "--yes"]).success();
    sandbox.expect_at_rest(P, "review: a done, b done");
    assert_eq!([sandbox.marks("a"), sandbox.marks("b")], [["a a", "a a a a"], ["b b", "b b b b"]]);
    assert_eq!(sh(&sandbox, "find ../home ../tmp ../data -name own -o -name installed"), "");
}

#[test]
fn allow_opens_a_folder_a_socket_and_a_variable_but_not_what_is_hidden_within() {
    let sandbox = Sandbox::new().with_pasta().with_var("MY_API_TOKEN", "made-up-api-token");
    let socket = sandbox.root().join("tmp/agent.sock");
    let _listener = UnixListener::bind(&socket).unwrap();
    let sandbox = sandbox.with_var("SSH_AUTH_SOCK", socket.to_str().unwrap());
    sh(
        &sandbox,
        "mkdir -p ~/.config/gh ~/.aws; echo made-up | tee ~/.config/gh/hosts.yml > ~/.aws/config",
    );
    let command = "touch ~/.config/new; [ -S $SSH_AUTH_SOCK ] && mark seen $MY_API_TOKEN $(cat ~/.aws/*) $(ls ~/.config/gh)";
    let piece = piece().flow("allow", ["~/.config", "~/.aws", "$SSH_AUTH_SOCK", "$MY_API_TOKEN"]);
    let run = crate::run_aloud(&sandbox, &piece.task("a", command)).success();
    assert!(
        run.stdout.contains("opens its sandbox to: ~/.config, ~/.aws, $SSH_AUTH_SOCK"),
        "{run}"
    );
    assert_eq!(sandbox.marks("seen"), ["made-up-api-token made-up"]);
    assert!(sandbox.home().join(".config/new").exists());
}

/// The kernel refuses an overlay of a home that has a mount beneath it.
#[test]
fn a_home_that_holds_the_checkout_the_data_and_a_mount_is_private_all_the_same() {
    for has_mount in [false, true] {
        let sandbox = Sandbox::new().with_pasta();
        sh(
            &sandbox,
            "cd ..; cp home/.gitconfig .; mkdir -p .ssh .cache/tool mounted; echo mine | tee .ssh/key .settings > .cache/tool/old",
        );
        let home = sandbox.root().display().to_string();
        let sandbox = sandbox.with_var("HOME", &home);
        let command =
            "set -e; mark seen $(cat ~/.settings ~/.cache/tool/old; ls ~/.ssh; ls ~/data/*.db)
            mkdir ~/.new; echo task | tee ~/.settings ~/.cache/tool/old ~/.cache/new > work
            ! touch ~/repo/litter; git add .; git commit -qm Work";
        let file = sandbox.piece_file(P, &piece().flow("gate", "true").task("a", command).toml());
        let mut run = sandbox.command("bwrap");
        run.args(["--dev-bind", "/", "/"]);
        if has_mount {
            run.args(["--tmpfs", &format!("{home}/mounted")]);
        }
        Run::of(run.arg(reprise_testkit::binary("reprise")).args(["run", &file])).success();
        assert_eq!(sandbox.marks("seen"), ["mine mine"]);
        assert_eq!(sandbox.landed(P, "work").unwrap(), "task");
        assert_eq!(
            sh(
                &sandbox,
                "cd; cat .settings .cache/tool/old; ls -d .new .cache/new repo/litter || true"
            ),
            "mine\nmine"
        );
    }
}
