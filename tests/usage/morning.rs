//! `needs-you`.

use reprise_testkit::Sandbox;
use serde_json::json;

use crate::{FAILS, LANDS, assert_holds, assert_says, paste};

#[test]
fn needs_you_tells_of_the_night_and_gives_the_commands_that_go_on() {
    let sandbox = Sandbox::new();
    sandbox.run("fine", LANDS).success();
    sandbox.run("broken", FAILS).exits(1);
    let morning = || sandbox.reprise(&["needs-you", "--json"]).success().json();
    let failure = json!({"kind": "failure", "button": "Retry", "holds_up": 1, "task": {"id": "a"}});
    let pieces = json!([
        {"piece": {"name": "broken"}, "needs": [failure]},
        {"piece": {"name": "fine"}, "needs": [{"kind": "review"}]},
    ]);
    let away = json!({"landed_count": 2, "unseen": true});
    assert_holds(&morning(), &json!({"count": 2, "pieces": pieces, "away": away}));

    let said = sandbox.reprise(&["needs-you"]).success().stdout;
    assert_says(&said, &["While you were away", "2 tasks landed", "Needs you (2)", "is on fire"]);
    assert!(said.find("Needs you") < said.find("While you were away"), "{said}");
    assert_holds(&morning()["away"], &json!({"landed_count": 2, "unseen": false}));

    sandbox.reprise(&["needs-you", "--dismiss"]).success();
    sandbox.release("fix");
    paste(&sandbox, &said, "Retry:").success();
    sandbox.expect_at_rest("broken", "review: a done, b done, c done");
    sandbox.reprise(&["engine", "stop"]).success();
    let since = json!([{"piece": {"name": "broken"}, "landed": [{"task": "a"}, {"task": "b"}]}]);
    assert_holds(&morning()["away"], &json!({"since": "*", "pieces": since}));
}
