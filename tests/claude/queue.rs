//! What the landing queue asks of agents, and what it spares them.

use reprise_testkit::Sandbox;
use reprise_testkit::claude::{bash, commit, say};
use serde_json::Value;

use crate::piece::{file, launches};

const SIX: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

fn all_launches(status: &Value) -> u64 {
    status["tasks"].as_array().unwrap().iter().flat_map(launches).sum()
}

/// Runs the six, and lets none finish before all have begun.
fn side_by_side(sandbox: &Sandbox, flow: &str) -> reprise_testkit::Run {
    sandbox.start("p", &file(&format!("parallel = 6\n{flow}"), &SIX));
    sandbox.wait_for_mark("begun", 6);
    sandbox.release("begun");
    sandbox.reprise(&["wait", "p", "--json"])
}

#[test]
fn six_agents_that_add_a_line_at_one_place_all_land_with_five_repairs() {
    let (sandbox, model) = Sandbox::new().with_claude();
    sandbox.commit("CHANGES", "Changes\n");
    for id in SIX {
        let add = format!("echo {id} >> CHANGES && git commit -qam {id}");
        let resolve = format!("git reset -q --hard reprise/p && {add}");
        let first = vec![bash(&format!("hold begun; {add}")), say("Added.")];
        model.script(id, [first, vec![bash(&resolve), say("Resolved.")]]);
    }
    let status = side_by_side(&sandbox, "gate = 'true'").success().json();
    assert_eq!(all_launches(&status), 6 + 5);
    assert_eq!(sandbox.landed("p", "CHANGES").unwrap().lines().count(), 7);
}

#[test]
fn on_a_red_base_one_agent_is_told_so_and_the_others_spend_nothing() {
    for (repair, code, total) in [("notes", 1, 8), ("fix", 0, 7)] {
        let (sandbox, model) = Sandbox::new().with_claude();
        for id in SIX {
            let first = vec![bash("hold begun"), commit(id), say("Done.")];
            model.script(id, [first, vec![commit(repair), say("Tried.")]]);
        }
        let gate = "gate = 'mark gate; test -e fix || { echo $((6 * 7)) tests fail; false; }'";
        let status = side_by_side(&sandbox, gate).exits(code).json();
        assert_eq!(all_launches(&status), total, "{status:#}");
        assert!(sandbox.marks("gate").len() <= 14);
        let repairer = SIX.iter().find(|id| launches(&sandbox.task("p", id)) != [1]).unwrap();
        model.last_request(repairer).expect(&["The base `main`", "42 tests fail"]);
        let needs = sandbox.reprise(&["needs-you"]).stdout;
        assert_eq!(needs.matches("even without").count(), code as usize, "{needs}");
    }
}

#[test]
fn a_repair_is_told_of_the_ignored_file_that_the_gate_lacked() {
    let (sandbox, model) = Sandbox::new().with_claude();
    sandbox.commit(".gitignore", "lib/\n");
    let work = "mkdir -p src/lib; echo 'x = 1' > src/lib/util.py; echo 'import lib' > src/app.py";
    let repair = "git add -f src/lib && git commit -qm 'Add the library'";
    model.script("a", [vec![bash(work), say("Done.")], vec![bash(repair), say("Added.")]]);
    let gate = "gate = '[ ! -e src/app.py ] || [ -d src/lib ]'";
    sandbox.run("p", &file(gate, &["a"])).success();
    model.last_request("a").expect(&["- `src/lib/util.py`"]);
    assert_eq!(sandbox.landed("p", "src/lib/util.py").unwrap(), "x = 1");
}

#[test]
fn an_agent_repairs_a_result_that_fails_from_nothing() {
    let (sandbox, model) = Sandbox::new().with_claude();
    sandbox.commit(".gitignore", "out/\n");
    sandbox.commit("source", "1");
    model.script("a", [vec![bash("hold a; git rm -q source"), say("Removed.")]]);
    model.script("mend", [vec![commit("source"), say("Restored.")]]);
    // The repair's brief quotes the gate's output, and so finds its script there.
    let gate = r#"gate = 'mkdir -p out; cp source out/; cat out/source || { echo "@scr""ipt mend"; false; }'"#;
    sandbox.start("p", &file(gate, &["a"]));
    sandbox
        .wait_until("the base passed", || sandbox.status("p")["base_check"]["state"] == "passed");
    sandbox.release("a");
    let status = sandbox.expect_at_rest("p", "review: a done, repair done");
    assert_eq!(status["succeeded"], true);
}

#[test]
fn a_resolution_is_reviewed_by_itself() {
    let (sandbox, model) = Sandbox::new().with_claude();
    sandbox.commit("CHANGES", "Changes\n");
    let add = "echo a >> CHANGES; echo feature > own.txt; git add -A; git commit -qm a";
    let resolve = format!("git reset -q --hard reprise/p; {add}");
    model.script(
        "a",
        [
            vec![bash(&format!("hold a; {add}")), say("Done.")],
            vec![bash(&resolve), say("Resolved.")],
        ],
    );
    model.script("b", [vec![commit("CHANGES"), say("Done.")]]);
    sandbox.start("p", &file("review = true", &["a", "b"]));
    sandbox.expect_soon("p", "running: a running, b done");
    sandbox.release("a");
    sandbox.expect_at_rest("p", "review: a done, b done");
    let reviews = model.requests("a.review");
    reviews[0].expect(&["+feature"]);
    let last = reviews.last().unwrap().expect(&["- `CHANGES`"]);
    assert!(!last.history.contains("+feature"), "{}", last.history);
}
