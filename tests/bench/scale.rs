//! What the engine spends on each task as a piece grows.

use std::fmt::Write;
use std::process::Stdio;

use crate::handoff::repository_of;
use crate::table::{Figure, Row, Target};
use crate::usage::{peak_resident_bytes, processor_time};

const CHAINS: u32 = 4;
/// The others change nothing, which keeps the run to minutes.
const LANDS_EVERY: u32 = 10;

pub fn rows() -> Vec<Row> {
    let ([small_time, small_memory], [time, memory]) = (cost_of_task(1_000), cost_of_task(10_000));
    let row = |work, figure, small| {
        Row::new(work, figure, Target::Times(1.5)).beside("in one of 1,000", small)
    };
    vec![
        row("Engine time for each task, in a piece of 10,000", time, small_time),
        row("Engine memory for each task, in a piece of 10,000", memory, small_memory),
    ]
}

/// Over what an engine needs for a piece of one task, which would flatter the larger piece.
fn cost_of_task(tasks: u32) -> [Figure; 2] {
    let sandbox = repository_of(50);
    sandbox.run("first", &piece(1)).success();
    let engine = sandbox.engine_pid().expect("an engine runs");
    let (time, memory) = (processor_time(engine), peak_resident_bytes(engine));
    // A sandbox's own runs give up after a while.
    let mut run = sandbox.reprise_command(&["run", &sandbox.piece_file("large", &piece(tasks))]);
    assert!(run.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap().success());
    [
        Figure::time((processor_time(engine) - time) / tasks),
        Figure::bytes((peak_resident_bytes(engine) - memory) / u64::from(tasks)),
    ]
}

fn piece(tasks: u32) -> String {
    let mut toml = String::new();
    for at in 0..tasks {
        let needs = Vec::from_iter(at.checked_sub(CHAINS).map(|need| format!("t{need}")));
        let work = match at % LANDS_EVERY {
            0 => format!("command = 'echo {at} > {}.txt'", at % CHAINS),
            _ => "command = 'true'\nmay_be_empty = true".to_owned(),
        };
        let _ = writeln!(toml, "[[task]]\nid = 't{at}'\nneeds = {needs:?}\n{work}");
    }
    toml
}
