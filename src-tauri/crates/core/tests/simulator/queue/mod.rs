//! The landing queue against a model that knows which task is at fault.
//!
//! Every step is checked in `run.rs`: what lands passes, and no task is blamed for another's failure.

mod repository;
mod run;

use fastrand::Rng;

use self::repository::Change;
use self::run::{Night, Worker};
use crate::plans::{one_in, pick};

const SEEDS: u64 = 150;
const REPAIR_ROUNDS: u32 = 2;
const SIDE_BY_SIDE: [(&str, &str); 1] = [("parallel", "16")];

fn nights(play: impl Fn(Rng) -> Night) -> impl Iterator<Item = Night> {
    (0..SEEDS).map(move |seed| {
        println!("Seed {seed}.");
        play(Rng::with_seed(seed))
    })
}

#[test]
fn any_mix_of_faults_starves_no_sound_task_and_bounds_the_launches() {
    let play = |mut dice: Rng| {
        let size = dice.usize(2..=16);
        let worker = |at: usize| {
            let other =
                Some(dice.usize(..size)).filter(|other| *other != at && one_in(&mut dice, 8));
            let change = Change {
                is_broken: one_in(&mut dice, 6),
                clashes_with: other.map(|other| format!("t{other}")),
                edits_log: one_in(&mut dice, 3),
                mends_base: false,
            };
            Worker { change, can_repair: dice.bool(), ..Worker::default() }
        };
        let workers = (0..size).map(worker).collect();
        let settings = [
            ("parallel", pick(&mut dice, &["1", "3", "16", "16"])),
            ("batch", pick(&mut dice, &["1", "3", "16", "16"])),
            ("on_failure", pick(&mut dice, &["halt", "skip-dependents"])),
        ];
        let is_base_red = one_in(&mut dice, 5);
        Night::play(dice, workers, is_base_red, &settings)
    };
    for mut night in nights(play) {
        let is_green = night.repository.passes(night.repository.tip);
        let size = night.workers.len() as u32;
        for task in night.piece().tasks().to_vec() {
            let (id, repository) = (&task.spec.id, &mut night.repository);
            let worker = &night.workers[id];
            assert_eq!(task.is_done(), repository.holds(id), "{id}");
            assert!(
                worker.launches <= 1 + 2 * REPAIR_ROUNDS + size,
                "{id} is launched without bound"
            );
            if is_green && !task.is_done() {
                let alone = repository.commit(repository.tip, id, &worker.change);
                assert!(!repository.passes(alone), "{id} is sound, and did not land");
            }
        }
    }
}

#[test]
fn one_bad_task_among_sixteen_is_found_by_halves() {
    let play = |mut dice: Rng| {
        let mut workers = vec![Worker::default(); 16];
        workers[dice.usize(..16)].change.is_broken = true;
        Night::play(dice, workers, false, &[SIDE_BY_SIDE[0], ("repair_rounds", "0")])
    };
    let mut full_batches = 0;
    for night in nights(play) {
        assert_eq!((night.piece().done_count(), night.launches()), (15, 16));
        if night.largest_batch >= 15 {
            full_batches += 1;
            assert!(night.gate_runs <= 12, "{} runs of the gate", night.gate_runs);
        }
    }
    assert!(full_batches > 0);
}

#[test]
fn tasks_that_all_conflict_each_resolve_once() {
    let worker =
        Worker { change: Change { edits_log: true, ..Change::default() }, ..Worker::default() };
    for night in nights(|dice| Night::play(dice, vec![worker.clone(); 6], false, &SIDE_BY_SIDE)) {
        assert_eq!(night.piece().done_count(), 6);
        assert!(night.launches() <= 6 + 5, "{} launches", night.launches());
    }
}

#[test]
fn a_red_base_costs_one_tasks_repairs_and_makes_one_card() {
    for night in nights(|dice| Night::play(dice, vec![Worker::default(); 6], true, &SIDE_BY_SIDE)) {
        assert_eq!(night.launches(), 6 + REPAIR_ROUNDS);
        assert!(night.gate_runs <= 14, "{} runs of the gate", night.gate_runs);
        let needs = night.world.needs().pop().unwrap().1;
        let titles: Vec<_> = needs.iter().map(|need| &*need.title).collect();
        assert_eq!(titles, ["The base `main` fails the gate"]);
    }
}

#[test]
fn one_repair_of_a_red_base_lets_all_the_rest_land() {
    let workers = vec![Worker { can_repair: true, ..Worker::default() }; 6];
    for night in nights(|dice| Night::play(dice, workers.clone(), true, &SIDE_BY_SIDE)) {
        assert_eq!((night.piece().done_count(), night.launches()), (6, 7));
    }
}
