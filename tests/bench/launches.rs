//! What it costs to watch over many live agents.

use std::time::{Duration, Instant};

use reprise_testkit::keeper_of;

use crate::handoff::repository_of;
use crate::table::{Figure, Row, Target};
use crate::usage::{processor_time, processor_time_of_ended_children, pss_bytes};

const AGENTS: usize = 64;
/// Long enough for a round of the patrol.
const WATCHED_FOR: Duration = Duration::from_secs(120);

/// Stands in for Claude Code, since 64 of those would be the load. Every ten seconds it prints a
/// call and its result, as the CLI does: a read, an edit and a command in turn.
const AGENT: &str = r#"case " $* " in *" --version "*) exec echo '2.1.358 (Claude Code)' ;; esac
mark started
echo '{"type":"system","subtype":"init","session_id":"s","cwd":"'"$PWD"'"}'
n=$((${REPRISE_TASK#t} % 3))
while [ -d "$SHARED" ]; do
    n=$((n + 1))
    case $((n % 3)) in
        0) call='"name":"Read","input":{"file_path":"src/0/0/'$n'.rs"}' ;;
        1) call='"name":"Write","input":{"file_path":"new.rs","content":"'$n'"}'; echo $n > new.rs ;;
        2) call='"name":"Bash","input":{"command":"make check-'$n'"}' ;;
    esac
    echo '{"type":"assistant","message":{"id":"m'$n'","model":"claude-sonnet-4-5","content":[{"type":"tool_use","id":"c'$n'",'"$call"'}],"usage":{"input_tokens":900,"output_tokens":80}}}'
    echo '{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"c'$n'","content":"Result '$n'"}]}}'
    sleep 10
done"#;

pub fn rows() -> Vec<Row> {
    let sandbox = repository_of(50).with_script("claude", AGENT);
    let sandbox = sandbox.with_var("ANTHROPIC_API_KEY", "made-up");
    sandbox.reprise(&["config", "--app", &format!("max_agents={AGENTS}")]).success();
    let tasks = (0..AGENTS).map(|at| format!("[[task]]\nid = 't{at}'\nbrief = 'Work.'\n"));
    sandbox.start("many", &format!("[flow]\nparallel = {AGENTS}\n{}", String::from_iter(tasks)));
    sandbox.wait_for_mark("started", AGENTS);
    let keepers = Vec::from_iter(sandbox.launches().iter().map(keeper_of));
    let engine = sandbox.engine_pid().expect("an engine runs");
    let spent = || {
        let own: Duration = keepers.iter().chain([&engine]).map(|pid| processor_time(*pid)).sum();
        own + processor_time_of_ended_children(engine)
    };
    let (began, before) = (Instant::now(), spent());
    std::thread::sleep(WATCHED_FOR);
    let share = (spent() - before).div_duration_f64(began.elapsed());
    let (engine, keeper) = (pss_bytes(engine), keepers.into_iter().map(pss_bytes).max().unwrap());
    let at_most = |bytes| Target::Amount(Figure::bytes(bytes));
    let idle = Target::Amount(Figure::share_of_core(0.005));
    vec![
        Row::new("64 live agents: the engine's memory", Figure::bytes(engine), at_most(60_000_000)),
        Row::new("64 live agents: a keeper's memory", Figure::bytes(keeper), at_most(2_000_000)),
        Row::new("64 live agents: engine, keepers and git", Figure::share_of_core(share), idle),
    ]
}
