use std::fs;

use reprise_core::flow::Agent;
use serde_json::{Value, json};

use crate::files::{Output, code, init, recordings};
use crate::watching::replay;

fn reply(id: &str, model: &str, usage: &Value, text: &str) -> Value {
    let content = json!([{"type": "text", "text": text}]);
    json!({"type": "assistant", "message": {"id": id, "model": model, "usage": usage, "content": content}})
}

fn estimate(replies: impl IntoIterator<Item = Value>) -> f64 {
    Output::of_events([init()].into_iter().chain(replies)).classify(&code(1)).estimated_usd
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-9, "{found}, not {expected}");
}

#[test]
fn the_prices_give_the_clis_own_figure_in_every_recording() {
    let mut figures = std::collections::BTreeMap::new();
    for file in fs::read_dir(recordings(Agent::CLAUDE)).unwrap() {
        let text = fs::read_to_string(file.unwrap().path()).unwrap();
        for line in text.lines().filter(|line| line.contains("modelUsage")) {
            let result: Value = serde_json::from_str(line).unwrap();
            for (model, used) in result["modelUsage"].as_object().unwrap() {
                let usage = json!({"input_tokens": used["inputTokens"], "output_tokens": used["outputTokens"]});
                figures.insert(reply("m", model, &usage, "").to_string(), used["costUSD"].as_f64());
            }
        }
    }
    assert!(figures.len() > 5);
    for (reply, usd) in figures {
        assert_near(estimate([serde_json::from_str(&reply).unwrap()]), usd.unwrap());
    }
}

#[test]
fn cached_tokens_have_their_own_prices() {
    let usage = json!({
        "cache_read_input_tokens": 1_000_000, "cache_creation_input_tokens": 3_000_000,
        "cache_creation": {"ephemeral_1h_input_tokens": 1_000_000},
    });
    assert_near(estimate([reply("m", "claude-haiku-4-5", &usage, "")]), 0.1 + 2.0 * 1.25 + 2.0);
}

#[test]
fn a_messages_usage_counts_once_and_what_it_writes_adds_up() {
    let usage = json!({"input_tokens": 1_000_000, "output_tokens": 1});
    let block = |id| reply(id, "claude-haiku-4-5", &usage, &"x".repeat(4000));
    assert_near(estimate(["a", "b", "a", "a"].map(block)), 2.0 + 4.0 * 0.005);
}

#[test]
fn the_clis_figure_for_this_launch_replaces_the_estimate() {
    let status = replay("read_loop");
    let [.., before, after] = &status[..] else { panic!("too few events") };
    assert_near(after.spent_usd, 0.024);
    assert!((0.012..0.024).contains(&before.spent_usd), "{}", before.spent_usd);

    let resumed = Output::recorded("529.resume").classify(&code(0));
    assert!(0.0 < resumed.estimated_usd && Some(resumed.estimated_usd) < resumed.cost_usd);
}
