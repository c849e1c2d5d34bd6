//! The commands that are a person's.

use reprise_testkit::Sandbox;

use crate::piece::{P, events, piece};

#[test]
fn they_are_refused_from_within_a_launch_with_or_without_a_sandbox() {
    for confined in ["on", "off"] {
        let sandbox = Sandbox::new().with_pasta();
        let commands = [
            "approve p a",
            "complete p a",
            "config p piece_budget_usd=999",
            "config --app sandbox=off",
            "merge p",
            "engine stop",
        ];
        let asks = commands.map(|words| {
            format!("reprise --repo '{}' {words} --yes --json", sandbox.repo().display())
        });
        let plainly = asks.map(|ask| format!("mark said $({ask} 2>&1); mark hid $(env -u REPRISE_LAUNCH -u REPRISE_SANDBOX {ask} 2>&1)\n"));
        let piece = piece().flow("sandbox", confined).flow("on_failure", "skip-dependents");
        let piece = piece.task("a", "mkdir -p .github/workflows; touch .github/workflows/ci.yml");
        piece.task("b", &format!("hold b; {}", plainly.concat())).start(&sandbox);
        sandbox.expect_soon(P, "running: a blocked, b running");
        let engine = sandbox.engine_pid();
        sandbox.release("b");

        let status = sandbox.expect_at_rest(P, "halted: a blocked, b done");
        let said = sandbox.marks("said");
        assert!(
            said.len() == commands.len() && said.iter().all(|it| it.contains("within_launch")),
            "{said:#?}"
        );
        assert!(status["budget_usd"].is_null() && !events(&sandbox).contains("You "), "{status}");
        assert_eq!(sandbox.engine_pid(), engine);
        sandbox.reprise(&["approve", P, "a", "--yes"]).success();
        sandbox.expect_at_rest(P, "review: a done, b done");
    }
}
