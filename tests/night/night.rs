//! One night: the real engine and the real Claude Code CLI, sealed, against a scripted model.

use std::fmt::Write;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use reprise_host::DataFolder;
use reprise_store::Store;
use reprise_testkit::{Background, Sandbox};
use serde_json::Value;

use crate::faults;

const PIECE: &str = "night";
const CHAIN_LENGTH: usize = 4;
const MOST_VISITS: u32 = 20;
const ENGINE_LIFE: Duration = Duration::from_secs(30);

/// All else is the default. The first four shrink a night to minutes and a task to a dozen turns.
const FLOW: &str = "parallel = 8\nbackoff = '1s'\nstall_after = '10s'\nmax_turns = 20\n\
                    task_budget_usd = 1\nverdict = false\ngate = 'test ! -e broken'";

/// Kills the keeper and the agent of a launch.
const POWER_CUT: &str = r#"cd "$1" || exit
kill -9 $(grep -ho '"pid": *[0-9]*' keeper.json child.json command.json | tr -dc '0-9\n')"#;

/// A sandbox keeps a task from doing either, so it asks `SERVE` to, and waits.
const ASK: &str = r#"job=$(mktemp "$SHARED/XXXXXXXX"); echo "$@" > "$job"; mv "$job" "$job.job"
while [ -e "$job.job" ]; do sleep 0.05; done"#;
const SERVE: &str = r#"while sleep 0.05; do
    for job in "$SHARED"/*.job; do [ ! -e "$job" ] || { sh "$job"; rm "$job"; }; done
done"#;

/// Commits another version of the file to the piece's branch, as a task that landed first would.
const RIVAL: &str = r#"export GIT_INDEX_FILE="$TMPDIR/$1.index"; branch=refs/heads/reprise/night
until tip=$(git rev-parse $branch) && git read-tree $tip &&
    git update-index --add --cacheinfo "100644,$(echo theirs | git hash-object -w --stdin),$1" &&
    git update-ref $branch $(git commit-tree -p $tip -m Rival $(git write-tree)) $tip
do sleep 1; done"#;

pub struct Night {
    /// The piece when it first came to rest.
    pub unattended: Value,
    /// The piece once a person had pressed Resume or Retry All Failed whenever it came to rest.
    pub attended: Value,
    pub visits: u32,
    pub engine_kills: u32,
    /// The model's log, a line for each request.
    pub requests: Vec<Value>,
    pub took: Duration,
}

pub fn play(tasks: &[String], faults: &Value, more_flow: &str) -> Night {
    let began = Instant::now();
    // Only a subscriber has a usage limit.
    let (sandbox, _) = Sandbox::new().with_subscription();
    let (plan, log) = (sandbox.root().join("plan.json"), sandbox.root().join("requests.jsonl"));
    fs::write(&plan, faults.to_string()).unwrap();
    let (mut model, port) = start_model(&plan, &log);
    let sandbox = sandbox
        .with_var("ANTHROPIC_BASE_URL", format!("http://127.0.0.1:{port}"))
        .with_var("SPARE_KEY", "made-up-spare-key")
        .with_tool("seq")
        .with_script("ask", ASK)
        .with_script("cut-power", POWER_CUT)
        .with_script("power-cut", r#"ask cut-power "$REPRISE_LAUNCH""#)
        .with_script("land-rival", RIVAL)
        .with_script("rival", r#"ask land-rival "$1""#);
    let _server = Background::of(sandbox.command("sh").args(["-c", SERVE]));
    sandbox.commit("LICENSE", "Do as you like.\n");
    let spare = [
        "claude@spare.config_dir=~/.claude-spare",
        "claude@spare.env=ANTHROPIC_API_KEY=$SPARE_KEY",
    ];
    sandbox.reprise(&[&["config", "--app"], &spare[..]].concat()).success();
    sandbox.start(PIECE, &piece_file(tasks, more_flow));

    let engine_kills = wait_unattended(&sandbox, faults::has_any(faults));
    let unattended = wait_for_rest(&sandbox);
    let (mut attended, mut visits) = (unattended.clone(), 0);
    while attended["succeeded"] == false && visits < MOST_VISITS {
        match attended["actions"][0].as_str() {
            Some("resume") => sandbox.reprise(&["resume", PIECE]).success(),
            Some("retry-all-failed") => {
                sandbox.reprise(&["retry", PIECE, "--all-failed"]).success()
            }
            _ => break,
        };
        (attended, visits) = (wait_for_rest(&sandbox), visits + 1);
    }
    drop(model.stdin.take());
    model.wait().unwrap();
    let log = fs::read_to_string(log).unwrap();
    let requests = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    Night { unattended, attended, visits, engine_kills, requests, took: began.elapsed() }
}

/// It ends when its stdin is closed.
fn start_model(plan: &Path, log: &Path) -> (Child, u16) {
    let mut model = Command::new("python3")
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/night/model.py"))
        .args([plan, "--log".as_ref(), log, "--until-eof".as_ref()])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("the benchmark needs `python3` on PATH");
    let mut port = String::new();
    BufReader::new(model.stdout.take().unwrap()).read_line(&mut port).unwrap();
    (model, port.trim().parse().expect("the model prints its port"))
}

fn piece_file(tasks: &[String], more_flow: &str) -> String {
    let mut toml = format!("[flow]\n{FLOW}\n{more_flow}\n");
    let chains = tasks.len().div_ceil(CHAIN_LENGTH);
    for (at, id) in tasks.iter().enumerate() {
        let needs = Vec::from_iter(at.checked_sub(chains).map(|need| &tasks[need]));
        let brief = format!("Write {id}.rs. @task {id}");
        writeln!(toml, "[[task]]\nid = '{id}'\nneeds = {needs:?}\nbrief = '{brief}'").unwrap();
    }
    toml
}

/// Waits for the night's end with no client, so that only Reprise can replace its engine. Returns how
/// often the engine was killed meanwhile.
fn wait_unattended(sandbox: &Sandbox, kills_engine: bool) -> u32 {
    let database = DataFolder::at(&sandbox.data()).unwrap().database();
    let has_work = || Store::read(&database).unwrap().unwrap().load().unwrap().has_work();
    let (mut kills, mut last_kill) = (0, Instant::now());
    while has_work() {
        if kills_engine && last_kill.elapsed() > ENGINE_LIFE {
            sandbox.crash_engine();
            (kills, last_kill) = (kills + 1, Instant::now());
            sandbox
                .wait_until("the engine is back", || sandbox.engine_pid().is_some() || !has_work());
        }
        std::thread::sleep(Duration::from_secs(1));
    }
    kills
}

fn wait_for_rest(sandbox: &Sandbox) -> Value {
    loop {
        sandbox.reprise(&["wait", PIECE, "--timeout", "30s"]);
        let status = sandbox.status(PIECE);
        let tasks = status["tasks"].as_array().unwrap();
        let done = tasks.iter().filter(|task| task["state"] == "done").count();
        eprintln!("  {done} of {} done, {}", tasks.len(), status["state"].as_str().unwrap());
        if status["at_rest"] == true {
            return status;
        }
    }
}
