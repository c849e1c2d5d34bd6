//! Real processes, killed with SIGKILL at seeded moments while a piece with a gate runs.
//!
//! `REPRISE_KILLS=COUNT[@SEED]` sets how many kills the tests share. `scripts/kill-storm` does 1,000.
#![cfg(unix)]

mod aftermath;
mod launches;
mod round;
mod tally;

use std::time::Duration;

use fastrand::Rng;

use aftermath::Harm;
use launches::{Hunter, Target};
use round::{LANDING_STEPS, Round};
use tally::Tally;

const USUAL_KILLS: u32 = 50;

#[test]
fn each_task_starts_once_and_lands_once_however_often_the_engine_is_killed() {
    let (kills, mut dice) = share_of_kills(7);
    let mut tally = Tally::default();
    while tally.kills() < kills {
        let round = Round::start(90, "on_failure = 'halt'", &mut dice);
        let mut steps = LANDING_STEPS.to_vec();
        dice.shuffle(&mut steps);
        while (tally.kills() < kills || !steps.is_empty()) && round.goes_on() {
            let moment = if let Some(step) = steps.pop_if(|_| dice.u8(..3) > 0) {
                round.kill_engine_at(step);
                step.name
            } else {
                round.sandbox.wait_for_engine();
                // A new engine first tries its sandbox, so short lives alone would land nothing.
                (0..*dice.choice(&[1, 8]).unwrap()).for_each(|_| let_it_run(&mut dice));
                round.crash_engine();
                "at a random moment"
            };
            tally.count_kill(format!("engine, {moment}"), round.jobs_under_way());
        }
        assert!(steps.is_empty(), "the piece came to rest before each step had its kill");
        tally.add(round.aftermath());
    }
    println!("The engine alone is killed.\n{tally}");
    tally.expect_no_harm();
    let Harm { tasks, starts, attempts, gates, .. } = tally.harm;
    assert_eq!([starts, attempts, gates], [tasks, tasks, 0]);
}

#[test]
fn no_task_runs_twice_at_once_or_loses_work_when_keepers_and_agents_are_killed() {
    let (kills, mut dice) = share_of_kills(3);
    let (mut tally, mut targets) = (Tally::default(), Target::ALL);
    // A kill may come before a command's first line or after its last, and then cuts nothing short.
    while tally.kills() < kills || tally.harm.starts == tally.harm.tasks {
        let flow = "on_failure = 'auto-retry'\nmax_retries = 5\nbackoff = '20ms'";
        let round = Round::start((kills as usize).clamp(12, 40), flow, &mut dice);
        let mut hunter = Hunter::default();
        let wanted = kills.max(tally.kills() + Target::ALL.len() as u32);
        while tally.kills() < wanted && round.goes_on() {
            let_it_run(&mut dice);
            // The targets take turns, or the kind that a loaded machine is slowest at gets every kill.
            if let Some(under_way) = hunter.strike(&round, targets[0], &mut dice) {
                tally.count_kill(targets[0].name().to_owned(), [under_way].into());
                targets.rotate_left(1);
            }
        }
        tally.add(round.aftermath());
    }
    println!("Keepers and agents are killed, under auto-retry.\n{tally}");
    tally.expect_no_harm();
}

/// This is no wait for anything: its length is the random moment.
fn let_it_run(dice: &mut Rng) {
    std::thread::sleep(Duration::from_micros(dice.u64(..200_000)));
}

fn share_of_kills(tenths: u32) -> (u32, Rng) {
    let text = std::env::var("REPRISE_KILLS").unwrap_or(USUAL_KILLS.to_string());
    let (count, seed) = text.split_once('@').unwrap_or((&text, "1"));
    match (count.parse::<u32>(), seed.parse()) {
        (Ok(count @ 10..=1_000_000), Ok(seed)) => (count * tenths / 10, Rng::with_seed(seed)),
        _ => {
            panic!("REPRISE_KILLS must be COUNT or COUNT@SEED, with a count from 10, not `{text}`")
        }
    }
}
