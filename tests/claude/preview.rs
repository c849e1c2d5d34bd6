//! The preview "If this task fails" against real runs, for every kind that it offers and every policy.

use reprise_api::{Client, GetPiece, PreviewFailure};
use reprise_core::FailureKind::{self, *};
use reprise_core::{Environment, PieceId, TaskState};
use reprise_host::DataFolder;
use reprise_testkit::Sandbox;
use reprise_testkit::claude::{content_filter, overloaded, say, unauthorized};

const AGENT: &str = "brief = '@script a'";

/// What makes task `a` fail every time.
const FAILING: [(FailureKind, &str); 10] = [
    (Crashed, "command = 'kill -SEGV $$'"),
    (GateFailed, "command = 'touch broken'"),
    (TimedOut, "command = 'sleep 600'\ntask_timeout = '1s'"),
    (SetupFailed, "command = 'true'"),
    (NeverStarted, "command = 'no-such-program'"),
    (NeverStarted, AGENT),
    (TurnTemporary, AGENT),
    (TurnContentFilter, AGENT),
    (TurnAuth, AGENT),
    (NoChanges, AGENT),
];

fn expect_the_preview_to_come_true(policy: &str) {
    for (kind, task) in FAILING {
        let (sandbox, model) = Sandbox::new().with_claude();
        let step = match kind {
            TurnTemporary => overloaded(),
            TurnContentFilter => content_filter(),
            TurnAuth => unauthorized(),
            _ => say("Done."),
        };
        model.script("a", [vec![step]]);
        let setup = if kind == SetupFailed { r#"[ "$REPRISE_TASK" != a ]"# } else { "true" };
        sandbox.start("p", &format!(
            "[flow]\non_failure = '{policy}'\nmax_retries = 1\nbackoff = '10ms'\nverdict = false\nride_out = false\n\
             gate = '[ ! -e broken ]'\nsetup = '{setup}'\n\
             [[task]]\nid = 'first'\ncommand = 'hold first'\n\
             [[task]]\nid = 'a'\nneeds = ['first']\n{task}\n\
             [[task]]\nid = 'after'\nneeds = ['a']\ncommand = 'touch after'\n\
             [[task]]\nid = 'beside'\nneeds = ['first']\ncommand = 'touch beside'"
        ));
        let (folder, piece) = (DataFolder::at(&sandbox.data()).unwrap(), PieceId(1));
        let client = Client::new(move || folder.connect(), Environment::default());
        let preview =
            client.call(PreviewFailure { piece, task: "a".into(), kind, changes: vec![] }).unwrap();
        assert!(
            preview
                .kinds
                .iter()
                .all(|(offered, _)| FAILING.iter().any(|(tried, _)| tried == offered))
        );

        let sandbox = if kind == NeverStarted { sandbox.without_tool("claude") } else { sandbox };
        sandbox.release("first");
        sandbox.reprise(&["wait", "p"]);
        let real = client.call(GetPiece { piece }).unwrap();
        let those = |state| {
            Vec::from_iter(real.tasks.iter().filter(|it| it.state == state).map(|it| it.position))
        };
        let failed = &real.tasks[1];
        assert_eq!(
            (
                failed.failure.as_ref().and_then(|it| it.kind),
                failed.retries as usize,
                real.state,
                !real.holds.is_empty()
            ),
            (Some(preview.kind), preview.retries.len(), preview.ends, preview.holds_provider),
            "{kind:?}"
        );
        assert_eq!(
            [TaskState::Pending, TaskState::Skipped, TaskState::Done].map(those),
            [preview.waiting, preview.skipped, preview.landed],
            "{kind:?}"
        );
    }
}

#[test]
fn under_halt() {
    expect_the_preview_to_come_true("halt");
}

#[test]
fn under_skip_dependents() {
    expect_the_preview_to_come_true("skip-dependents");
}

#[test]
fn under_auto_retry() {
    expect_the_preview_to_come_true("auto-retry");
}
