//! One piece in a sandbox of its own, with traps that kill the engine in mid-landing.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;

use fastrand::Rng;
use reprise_core::Work;
use reprise_core::World;
use reprise_host::DataFolder;
use reprise_store::Store;
use reprise_testkit::{Sandbox, is_running};

pub const PIECE: &str = "p";
const LANES: usize = 6;

/// It writes each line to its work first, and then to a diary that no kill can take back.
const COMMAND: &str = r#"diary="$SHARED/$REPRISE_TASK.diary"; run=$(mktemp -u XXXXXXXX)
echo "$REPRISE_ATTEMPT $run start" >> "$diary"
for n in 1 2 3; do
    line="$REPRISE_ATTEMPT $run $n"; echo "$line" >> $REPRISE_TASK.txt; echo "$line" >> "$diary"; sleep 0.15
done"#;

/// It edits a tracked file, so it runs before every gate.
const SETUP: &str = r#"case $PWD in */gate) echo >> README.md; spring setup ;; esac"#;

/// It is slow enough for tasks to queue up. A batch fails once if that trap is set, and is bisected.
const GATE: &str = r#"echo litter > gate.log; mark gate
spring gate; sleep 0.3
[ ! -e "$SHARED/is-red" ] || { rm "$SHARED/is-red"; spring half; }
[ -n "$REPRISE_TASK" ] || [ ! -d "$SHARED/trap-half" ] || { touch "$SHARED/is-red"; false; }"#;

/// `spring NAME` waits for the engine's death if that trap is set, which only one caller can find.
const SPRING: &str = r#"[ -d "$SHARED/trap-$1" ] && rmdir "$SHARED/trap-$1" 2>/dev/null || exit 0
while [ -e "$SHARED/engine-lives" ]; do sleep 0.01; done"#;

#[derive(Clone, Copy)]
pub struct LandingStep {
    pub name: &'static str,
    trap: &'static str,
}

pub const LANDING_STEPS: [LandingStep; 15] = [
    LandingStep { name: "as the work is committed", trap: "before-seal" },
    LandingStep { name: "once the work is committed", trap: "after-seal" },
    LandingStep { name: "as the rebase begins", trap: "before-rebase" },
    LandingStep { name: "once the rebase is done", trap: "after-rebase" },
    LandingStep { name: "as the gate's checkout moves", trap: "before-checkout" },
    LandingStep { name: "once the gate's checkout has moved", trap: "after-checkout" },
    LandingStep { name: "as a task is put on a batch", trap: "before-stack" },
    LandingStep { name: "once a task is on a batch", trap: "after-stack" },
    LandingStep { name: "in the gate's setup", trap: "setup" },
    LandingStep { name: "in the gate", trap: "gate" },
    LandingStep { name: "in the gate of half a batch", trap: "half" },
    LandingStep { name: "as the branch moves", trap: "before-land" },
    LandingStep { name: "once the branch has moved", trap: "after-land" },
    LandingStep { name: "as the worktree is removed", trap: "before-tidy" },
    LandingStep { name: "once the worktree is removed", trap: "after-tidy" },
];

/// Stands in for git, and springs the traps around the commands of a landing.
const GIT: &str = r#"case "$PWD $* " in
    */gate*" rebase --quiet "*) step=stack ;;
    */gate*" checkout --quiet --force --detach "*) step=checkout ;;
    *" reprise: seal "*) step=seal ;;
    *" rebase --quiet "*) step=rebase ;;
    *" reprise: land "*) step=land ;;
    *" worktree remove --no-force -- "*) step=tidy ;;
    *) exec REAL "$@" ;;
esac
spring before-$step; REAL "$@"; status=$?; spring after-$step; exit $status"#;

pub struct Round {
    pub sandbox: Sandbox,
    pub tasks: Vec<String>,
}

impl Round {
    pub fn start(size: usize, flow: &str, dice: &mut Rng) -> Self {
        let sandbox = Sandbox::new().with_pasta();
        let real = format!("'{}'", fs::read_link(sandbox.bin().join("git")).unwrap().display());
        let sandbox =
            sandbox.with_script("spring", SPRING).with_script("git", &GIT.replace("REAL", &real));
        let tasks: Vec<String> = (0..size).map(|number| format!("t{number}")).collect();
        let mut toml = format!(
            "[flow]\n{flow}\nparallel = {LANES}\ngate = '''{GATE}'''\nsetup = '''{SETUP}'''\n"
        );
        for (at, id) in tasks.iter().enumerate() {
            // With needs, tasks go on starting until the end, while others land.
            let need = at.checked_sub(LANES).map(|last| last.saturating_sub(dice.usize(..3)));
            let needs = Vec::from_iter(need.map(|need| &tasks[need]));
            writeln!(toml, "[[task]]\nid = '{id}'\nneeds = {needs:?}\ncommand = '''{COMMAND}'''")
                .unwrap();
        }
        sandbox.start(PIECE, &toml);
        Self { sandbox, tasks }
    }

    /// This reads the database, so that no client is what restarts a dead engine.
    pub fn goes_on(&self) -> bool {
        self.stored_world().has_work()
    }

    fn stored_world(&self) -> World {
        let folder = DataFolder::at(&self.sandbox.data()).unwrap();
        Store::read(&folder.database()).unwrap().unwrap().load().unwrap()
    }

    /// The count of deaths is cleared, since the watchdog would soon wait a minute after each kill.
    pub fn crash_engine(&self) {
        let _ = fs::remove_file(DataFolder::at(&self.sandbox.data()).unwrap().engine_deaths());
        self.sandbox.crash_engine();
    }

    pub fn kill_engine_at(&self, step: LandingStep) {
        let engine = self.sandbox.wait_for_engine();
        let shared = self.sandbox.shared();
        let (lives, trap) =
            (shared.join("engine-lives"), shared.join(format!("trap-{}", step.trap)));
        fs::write(&lives, "").unwrap();
        fs::create_dir(&trap).unwrap();
        self.sandbox.wait_until(&format!("the engine is held {}", step.name), || !trap.exists());
        assert!(is_running(engine), "the engine ended by itself");
        self.crash_engine();
        fs::remove_file(lives).unwrap();
    }

    pub fn jobs_under_way(&self) -> BTreeSet<&'static str> {
        let world = self.stored_world();
        let tasks = world.pieces().flat_map(|piece| piece.tasks());
        let name = |work: &Work| match work {
            Work::Prepare(_) => "a worktree being made",
            Work::Launch(_) => "an agent",
            Work::Seal { .. } => "a commit",
            Work::Rebase => "a rebase",
            Work::CheckOut => "a batch being stacked",
            Work::Setup => "the gate's setup",
            Work::Gate => "a gate",
            Work::Land { .. } => "a move of the branch",
            Work::Tidy(_) => "a worktree being removed",
            _ => "something else",
        };
        let of_gates = world.pieces().map(|piece| &piece.record().gating.job);
        let jobs = tasks.map(|task| &task.progress.job).chain(of_gates).flatten();
        jobs.map(|job| name(&job.work)).collect()
    }
}
