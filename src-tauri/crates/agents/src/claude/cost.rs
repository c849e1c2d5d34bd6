//! What a launch has cost so far. The CLI reports a cost only at the end of a turn, so the current
//! turn is estimated from its tokens.

use std::collections::VecDeque;

use reprise_core::loops::digest;
use serde_json::Value;

use crate::json::{list, text};

/// List prices in dollars for a million input tokens. The first name that occurs in a model's id
/// applies.
const INPUT_PRICES: [(&str, f64); 7] = [
    ("haiku", 1.0),
    ("sonnet-5", 2.0),
    ("sonnet", 3.0),
    ("opus-5", 4.0),
    ("opus-4-1", 15.0),
    ("opus-4-2025", 15.0),
    ("opus-4-", 5.0),
];
/// An unknown model gets the highest price, so that it cannot overshoot a cap.
const OTHER_INPUT_PRICE: f64 = 15.0;
const FAST_MODE: f64 = 6.0;
/// The other prices, as multiples of the input price.
const OUTPUT: f64 = 5.0;
const CACHE_READ: f64 = 0.1;
const CACHE_WRITE: f64 = 1.25;
const CACHE_WRITE_FOR_AN_HOUR: f64 = 2.0;

const BYTES_PER_TOKEN: f64 = 4.0;
/// How many recent messages are remembered. One is not enough, since subagents interleave theirs.
const MESSAGES_KEPT: usize = 64;

#[derive(Default)]
pub(super) struct Cost {
    settled_usd: f64,
    estimated_usd: f64,
    messages: VecDeque<Message>,
}

struct Message {
    id: u64,
    written_tokens: f64,
    counted_usd: f64,
}

impl Cost {
    pub fn usd(&self) -> f64 {
        self.settled_usd + self.estimated_usd
    }

    /// Adds a reply to the estimate. Each block of a message is an event that repeats the usage as
    /// of the message's start. So the usage counts once, and output tokens are estimated from the
    /// blocks' content.
    pub fn take_reply(&mut self, reply: &Value) {
        let (usage, id) = (&reply["usage"], digest(text(&reply["id"])));
        if !usage.is_object() {
            return;
        }
        let earlier = self.messages.iter().position(|message| message.id == id);
        let fresh = Message { id, written_tokens: 0.0, counted_usd: 0.0 };
        let mut message = earlier.and_then(|at| self.messages.remove(at)).unwrap_or(fresh);
        message.written_tokens += list(&reply["content"]).iter().map(tokens_in).sum::<f64>();

        let count = |value: &Value| value.as_f64().unwrap_or_default();
        let for_an_hour = count(&usage["cache_creation"]["ephemeral_1h_input_tokens"]);
        let weighted = count(&usage["input_tokens"])
            + count(&usage["output_tokens"]).max(message.written_tokens) * OUTPUT
            + count(&usage["cache_read_input_tokens"]) * CACHE_READ
            + count(&usage["cache_creation_input_tokens"]) * CACHE_WRITE
            + for_an_hour * (CACHE_WRITE_FOR_AN_HOUR - CACHE_WRITE);
        let speed = if usage["speed"] == "fast" { FAST_MODE } else { 1.0 };
        let usd = weighted * speed * input_price(text(&reply["model"])) / 1e6;
        self.estimated_usd += usd - std::mem::replace(&mut message.counted_usd, usd);
        self.messages.truncate(MESSAGES_KEPT);
        self.messages.push_front(message);
    }

    /// Replaces the estimate with the turn's reported cost. It does not use `total_cost_usd`, which
    /// includes the conversation's earlier launches.
    pub fn take_result(&mut self, result: &Value) {
        let models = result["model_usage_since_last_result"].as_object().into_iter().flatten();
        let costs = models.filter_map(|(_, usage)| usage["costUSD"].as_f64());
        if let Some(usd) = costs.reduce(|sum, usd| sum + usd) {
            (self.settled_usd, self.estimated_usd) = (self.settled_usd + usd, 0.0);
        }
    }
}

fn input_price(model: &str) -> f64 {
    let known = INPUT_PRICES.iter().find(|(name, _)| model.contains(name));
    known.map_or(OTHER_INPUT_PRICE, |(_, price)| *price)
}

fn tokens_in(block: &Value) -> f64 {
    let input = block.get("input").map_or(0, |input| input.to_string().len());
    (text(&block["text"]).len() + text(&block["thinking"]).len() + input) as f64 / BYTES_PER_TOKEN
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_unknown_model_and_fast_mode_are_never_priced_low() {
        let usd = |model: &str, speed: &str| {
            let mut cost = Cost::default();
            cost.take_reply(
                &json!({"model": model, "usage": {"input_tokens": 1e6, "speed": speed}}),
            );
            cost.usd()
        };
        assert!(INPUT_PRICES.iter().all(|(_, price)| usd("claude-new-9", "standard") >= *price));
        assert_eq!([usd("claude-opus-5", "standard"), usd("claude-opus-5", "fast")], [4.0, 24.0]);
    }
}
