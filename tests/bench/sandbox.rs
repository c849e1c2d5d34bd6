//! What the sandbox adds to a launch, and to a live one.

use std::fs;
use std::time::{Duration, Instant};

use reprise_testkit::{Sandbox, keeper_of};

use crate::handoff::repository_of;
use crate::table::{Figure, Row, Target, median};
use crate::usage::{family, pss_bytes};

const CHAIN: u32 = 10;
const ROUNDS: u32 = 7;
const LIVE: usize = 16;

pub fn rows() -> Vec<Row> {
    let sandbox = repository_of(50);
    let rounds = Vec::from_iter(
        (0..ROUNDS).map(|round| ["on", "off"].map(|it| task_time(&sandbox, it, round))),
    );
    let [on, off] = [0, 1].map(|at| Figure::time(median(rounds.iter().map(|round| round[at]))));
    let ((confined, pasta), (plain, _)) = (live_bytes("on"), live_bytes("off"));
    let (more_time, more_memory) =
        (Figure::time(Duration::from_millis(100)), Figure::bytes(3_000_000));
    vec![
        Row::new("A task in a sandbox, with pasta", on, Target::More(more_time))
            .beside("sandbox off", off),
        Row::new("A live launch in a sandbox, less pasta", confined, Target::More(more_memory))
            .beside("sandbox off", plain),
        Row::new("Pasta, for each live launch", pasta, Target::Amount(Figure::bytes(40_000_000))),
    ]
}

/// Each task of a chain has one launch, which does nothing.
fn task_time(sandbox: &Sandbox, confined: &str, round: u32) -> Duration {
    let task = |at: u32| {
        let needs = Vec::from_iter(at.checked_sub(1).map(|need| format!("t{need}")));
        format!("[[task]]\nid = 't{at}'\nneeds = {needs:?}\ncommand = 'true'\n")
    };
    let piece = format!("flow.sandbox = '{confined}'\n{}", String::from_iter((0..CHAIN).map(task)));
    let began = Instant::now();
    sandbox.run(&format!("{confined}-{round}"), &piece).success();
    began.elapsed() / CHAIN
}

/// A keeper and all beneath it but pasta, and pasta.
fn live_bytes(confined: &str) -> (Figure, Figure) {
    let sandbox = repository_of(50);
    sandbox.reprise(&["config", "--app", &format!("max_agents={LIVE}")]).success();
    let tasks = (0..LIVE)
        .map(|at| format!("[[task]]\nid = 't{at}'\ncommand = 'mark live; exec sleep 600'\n"));
    sandbox.start(
        "p",
        &format!("[flow]\nsandbox = '{confined}'\nparallel = {LIVE}\n{}", String::from_iter(tasks)),
    );
    sandbox.wait_for_mark("live", LIVE);
    let is_pasta = |pid: &u32| {
        fs::read_to_string(format!("/proc/{pid}/comm")).is_ok_and(|it| it.starts_with("pas"))
    };
    let launches = sandbox.launches();
    let (pastas, others): (Vec<_>, Vec<_>) =
        launches.iter().map(keeper_of).flat_map(family).partition(is_pasta);
    assert_eq!(
        pastas.len(),
        if confined == "on" { LIVE } else { 0 },
        "pasta needs a default route"
    );
    let mean =
        |pids: Vec<u32>| Figure::bytes(pids.into_iter().map(pss_bytes).sum::<u64>() / LIVE as u64);
    (mean(others), mean(pastas))
}
