//! Seeded pieces on real git: whenever Reprise exits 0, a fresh clone passes after `setup`.
//!
//! `REPRISE_PIECES=COUNT[@FIRST_SEED]` plays others.

use fastrand::Rng;
use reprise_testkit::{Run, Sandbox};

use crate::piece::{P, attempt, piece};

const USUAL_PIECES: u64 = 12;

/// Like most package managers, it adds and never prunes.
const SETUP: &str =
    "mkdir -p deps; for name in $(cat package-lock.json); do touch deps/$name; done";
/// It builds `out/` from `src/`, and then needs each path that a file in `uses/` names.
const GATE: &str = "mkdir -p out; cp src/* out/; [ ! -e broken ] && ls $(cat uses/*)";

/// `N` stands for the task's number. Each is sound alone, or not, and many clash with another.
const CHANGES: [&str; 11] = [
    "touch src/N",
    "touch src/N; echo out/N > uses/N",
    "echo N >> log",
    "echo N >> package-lock.json; echo deps/N > uses/N",
    "echo deps/left-pad > uses/N",
    ": > package-lock.json",
    "echo out/util > uses/N",
    "git mv src/util src/renamed-N",
    "mkdir -p lib; touch lib/N.py; echo lib/N.py > uses/N",
    "mkdir -p deps; touch deps/N; echo deps/N > uses/N",
    "touch broken",
];

#[test]
fn exit_0_means_that_a_fresh_clone_passes() {
    let asked = std::env::var("REPRISE_PIECES").unwrap_or(USUAL_PIECES.to_string());
    let (count, first) = asked.split_once('@').unwrap_or((&asked, "0"));
    let (count, first): (u64, u64) = (count.parse().unwrap(), first.parse().unwrap());
    let mut exits = Vec::new();
    for seed in first..first + count {
        println!("REPRISE_PIECES=1@{seed}");
        exits.extend(play(Rng::with_seed(seed)));
    }
    for outcome in [("wait", true), ("wait", false), ("merge", true), ("merge", false)] {
        let times = exits.iter().filter(|exit| **exit == outcome).count();
        println!("{outcome:?}: {times}");
        assert!(times > 0 || count < USUAL_PIECES, "no piece came to {outcome:?}");
    }
}

/// Each command that vouches for a branch, and whether it exited 0.
fn play(mut dice: Rng) -> Vec<(&'static str, bool)> {
    let sandbox = Sandbox::new();
    let files = [
        (".gitignore", "deps/\nlib/\nout/\n"),
        ("package-lock.json", "left-pad\n"),
        ("src/main", ""),
        ("src/util", ""),
        ("uses/main", "out/main\n"),
    ];
    files.iter().for_each(|(path, content)| drop(sandbox.write(path, content)));
    shell(&sandbox, "git add -A; git commit -qm Start");

    let mut file =
        piece().flow("setup", SETUP).flow("gate", GATE).flow("on_failure", "skip-dependents");
    file = file.flow("batch", dice.choice([1, 16]).unwrap()).flow("breaker", false);
    for number in 0..dice.usize(2..6) {
        let id = format!("t{number}");
        file = file.task(&id, &change(&mut dice, &id));
        if number > 0 && dice.u8(..3) == 0 {
            file = file.needs(&format!("t{}", dice.usize(..number)));
        }
    }
    file.start(&sandbox);
    let mut exits = Vec::new();
    let mut vouch = |name, command: &str, branch: &str| {
        let (before, run) = (sandbox.git(&["rev-parse", "main"]), attempt(&sandbox, command));
        match run.code {
            0 => assert!(passes(&sandbox, branch), "{}\n{run}", file.toml()),
            _ => assert_eq!(sandbox.git(&["rev-parse", "main"]), before, "{run}"),
        }
        exits.push((name, run.code == 0));
    };
    vouch("wait", "wait p", "reprise/p");

    for number in 0..dice.usize(..3) {
        let amend = if dice.u8(..4) == 0 && number > 0 { "--amend" } else { "" };
        let change = change(&mut dice, &format!("base{number}"));
        shell(
            &sandbox,
            &format!("{change}; git add -A; git commit -q --allow-empty {amend} -m Move"),
        );
    }
    if dice.u8(..3) == 0 && attempt(&sandbox, "sync p --detach").code == 0 {
        vouch("wait", "wait p", "reprise/p");
    }
    let method = dice.choice(["", " --squash"]).unwrap();
    if !sandbox.git(&["diff", "main...reprise/p"]).is_empty() {
        vouch("merge", &format!("merge {P}{method}"), "main");
    }
    exits
}

fn change(dice: &mut Rng, name: &str) -> String {
    CHANGES[dice.usize(..CHANGES.len()).min(dice.usize(..CHANGES.len() + 6))].replace('N', name)
}

fn shell(sandbox: &Sandbox, script: &str) {
    Run::of(sandbox.command("sh").args(["-c", script])).success();
}

fn passes(sandbox: &Sandbox, branch: &str) -> bool {
    let clone =
        format!(r#"folder=$(mktemp -d); git clone -q -b {branch} . "$folder"; cd "$folder""#);
    Run::of(sandbox.command("sh").args(["-c", &format!("{clone}; {SETUP}; {GATE}")])).code == 0
}
