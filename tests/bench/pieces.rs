//! A piece's time against its limit: its longest chain of work, with one gate after each task.

use std::fmt::Write;
use std::process::Stdio;
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::handoff::repository_of;
use crate::table::{Figure, Row, Target};

struct Shape {
    name: &'static str,
    layers: usize,
    width: usize,
    work: Duration,
    gate: Duration,
    /// With no bad task, and with a tenth.
    most: [f64; 2],
}

const SHAPES: [Shape; 2] = [
    Shape {
        name: "16 tasks side by side",
        layers: 1,
        width: 16,
        work: Duration::from_secs(4),
        gate: Duration::from_secs(2),
        most: [1.8, 4.0],
    },
    Shape {
        name: "40 tasks in 5 layers",
        layers: 5,
        width: 8,
        work: Duration::from_secs(10),
        gate: Duration::from_secs(1),
        most: [1.25, 1.6],
    },
];

pub fn rows() -> Vec<Row> {
    SHAPES.iter().flat_map(|shape| [false, true].map(|has_bad| shape.row(has_bad))).collect()
}

impl Shape {
    fn row(&self, has_bad: bool) -> Row {
        let sandbox = repository_of(50);
        sandbox.reprise(&["config", "--app", "max_agents=16"]).success();
        let (piece, steps) = self.piece(has_bad);
        let mut run = sandbox.reprise_command(&["run", &sandbox.piece_file("p", &piece)]);
        let start = Instant::now();
        assert!(run.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap().success());
        let (time, limit) = (start.elapsed(), (self.work + self.gate) * steps);
        let name = format!("{}, {} bad", self.name, if has_bad { "10%" } else { "none" });
        Row::new(&name, Figure::time(time), Target::Times(self.most[usize::from(has_bad)]))
            .beside("its limit", Figure::time(limit))
    }

    /// Also the steps of its longest chain. A bad task takes two, since its first attempt fails the gate.
    fn piece(&self, has_bad: bool) -> (String, u32) {
        let (mut dice, size) = (Rng::with_seed(1), self.layers * self.width);
        let bad = dice.choose_multiple(0..size, if has_bad { size.div_ceil(10) } else { 0 });
        let (work, gate) = (self.work.as_secs(), self.gate.as_secs());
        let mut toml = format!(
            "[flow]\nparallel = 16\non_failure = 'auto-retry'\nbackoff = '0s'\nbreaker = false\n\
             gate = 'sleep {gate}; ! ls broken-*'\n"
        );
        let mut chains: Vec<u32> = Vec::new();
        for at in 0..size {
            let layer_before = (at / self.width).checked_sub(1).map(|layer| layer * self.width);
            let needs =
                layer_before.map(|first| dice.choose_multiple(first..first + self.width, 2));
            let needs = needs.unwrap_or_default();
            let is_bad = bad.contains(&at);
            chains.push(
                needs.iter().map(|need| chains[*need]).max().unwrap_or(0) + 1 + u32::from(is_bad),
            );
            let fault =
                if is_bad { format!("rm broken-{at} || touch broken-{at}") } else { String::new() };
            let needs = Vec::from_iter(needs.iter().map(|need| format!("t{need}")));
            let command = format!("sleep {work}; echo {at} > {at}.txt; {fault}");
            let _ =
                writeln!(toml, "[[task]]\nid = 't{at}'\nneeds = {needs:?}\ncommand = '{command}'");
        }
        (toml, chains.into_iter().max().unwrap_or(0))
    }
}
