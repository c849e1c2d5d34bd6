//! Lets this build finish pieces that an earlier release left at each step of a landing.
//! `scripts/check-upgrade` builds that release, and gives its `reprise` as the argument.

use std::fs;
use std::path::Path;

use reprise_testkit::{Run, Sandbox};

/// `pause STEP` waits for the test, the first time that the chosen step is reached.
const PAUSE: &str = r#"[ "$1" != "$STEP" ] || ! mkdir "$SHARED/paused" 2>/dev/null || hold paused"#;

const GIT: &str = r#"case " $* " in
    *" reprise: seal "*) step=seal ;;
    *" rebase --quiet "*) step=rebase ;;
    *" reprise: land "*) step=land ;;
    *" worktree remove --no-force -- "*) step=tidy ;;
    *) exec REAL "$@" ;;
esac
pause before-$step; REAL "$@"; status=$?; pause after-$step; exit $status"#;

const STEPS: &str = "setup base work before-seal after-seal before-rebase after-rebase gate before-land \
                     after-land before-tidy after-tidy";

const PIECE: &str = r#"[flow]
setup = 'pause setup'
gate = 'if [ -n "$REPRISE_TASK" ]; then touch litter; pause gate; else pause base; fi; [ ! -e bad ]'
[[task]]
id = 'a'
command = 'mark a; pause work; touch a'
[[task]]
id = 'b'
command = 'mark b; touch b'
[[task]]
id = 'bad'
command = 'mark bad; touch bad'
needs = ['a', 'b']
"#;

fn main() {
    let earlier = std::env::args().nth(1).expect("give the earlier release's `reprise`");
    for step in STEPS.split_whitespace() {
        for is_killed in [false, true] {
            upgrade_at(Path::new(&earlier), step, is_killed);
        }
        println!("A piece that was at `{step}` finishes.");
    }
}

fn upgrade_at(earlier: &Path, step: &str, is_killed: bool) {
    let sandbox = Sandbox::new().with_pasta().with_var("STEP", step).with_script("pause", PAUSE);
    let real = format!("'{}'", fs::read_link(sandbox.bin().join("git")).unwrap().display());
    let sandbox = sandbox.with_script("git", &GIT.replace("REAL", &real));
    let file = sandbox.piece_file("p", PIECE);
    Run::of(sandbox.command(earlier).args(["run", &file, "--detach"])).success();
    sandbox.wait_for_mark("paused", 1);
    if is_killed {
        sandbox.kill_engine("KILL");
    }
    sandbox.reprise(&["engine", "start"]).success();
    sandbox.release("paused");

    sandbox.expect_at_rest("p", "halted: a done, b done, bad failed");
    sandbox.reprise(&["skip", "p", "bad", "--yes"]).success();
    let status = sandbox.expect_at_rest("p", "review: a done, b done, bad skipped");
    assert_eq!(status["final_check"]["state"], "passed");
    assert_eq!(sandbox.landed_files("p"), ["README.md", "a", "b"]);
    assert_eq!(["a", "b", "bad"].map(|id| sandbox.marks(id).len()), [1; 3]);
    assert_eq!(
        sandbox.git(&["worktree", "list"]).lines().count(),
        2,
        "only `bad` keeps its worktree"
    );
}
