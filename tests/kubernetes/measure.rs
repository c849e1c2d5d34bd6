//! The figures for docs/measurements.md. They are printed, and nothing is asserted of them.

use std::time::Instant;

use crate::namespace::{Namespace, command_task};

const TASKS: usize = 8;
const FILES: usize = 20_000;

/// The time for each of a chain of tasks that do next to nothing, here and in Pods.
pub fn overhead() {
    let cluster = Namespace::new();
    let tasks = String::from_iter(
        (0..TASKS).map(|at| command_task(&format!("t{at}"), &format!("echo > {at}.txt"))),
    );
    let [local, pods] = ["local", "kubernetes"].map(|runner| {
        let began = Instant::now();
        cluster
            .run(runner, &format!("[flow]\nparallel = 1\nrunner = '{runner}'\n{tasks}"))
            .success();
        began.elapsed().as_secs_f64() / TASKS as f64
    });
    println!(
        "A task takes {local:.2} s here and {pods:.2} s in a Pod, which is {:.2} s more.",
        pods - local
    );
}

/// The bytes to and from the API server for one task that commits one file in a large repository.
pub fn bytes() {
    let (cluster, mut random) = (Namespace::new(), fastrand::Rng::with_seed(1));
    let words =
        Vec::from_iter((0..2000).map(|_| String::from_iter((0..7).map(|_| random.lowercase()))));
    let mut size = 0;
    for file in 0..FILES {
        let text = Vec::from_iter((0..256).map(|_| &*words[random.usize(..words.len())])).join(" ");
        size += text.len() as u64;
        cluster.write(format!("src/{}/{file}.txt", file / 100), &text);
    }
    cluster.git(&["add", "--all"]);
    cluster.git(&["commit", "--quiet", "--message", "Many files"]);
    cluster.git(&["gc", "--quiet"]);
    let packs = std::fs::read_dir(cluster.repo().join(".git/objects/pack")).unwrap().flatten();
    let packed: u64 = packs
        .filter(|it| it.path().extension().unwrap() == "pack")
        .map(|it| it.metadata().unwrap().len())
        .sum();
    let task = command_task("a", "echo > new.txt && git add new.txt && git commit -qm New");
    let [local, pods] = ["local", "kubernetes"].map(|runner| {
        let began = Instant::now();
        cluster.run(runner, &format!("[flow]\nrunner = '{runner}'\n{task}")).success();
        began.elapsed().as_secs_f64()
    });
    let [files, pack, sent, received] = [[size, packed], cluster.api.bytes()]
        .concat()
        .try_into()
        .map(|it: [u64; 4]| it.map(|bytes| bytes as f64 / 1e6))
        .unwrap();
    println!(
        "{FILES} files hold {files:.1} MB, and {pack:.1} MB as a pack. One task sends {sent:.1} MB, which is {:.2} times the pack, and receives {received:.1} MB.",
        sent / pack
    );
    println!("It takes {local:.1} s here and {pods:.1} s in a Pod.");
}
