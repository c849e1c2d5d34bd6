//! What the CLI says of a subscription's usage.

use reprise_core::{Time, UsageWindow};
use serde_json::Value;

use crate::json::{text, time};

#[derive(Default)]
pub(super) struct Limits {
    /// When the limit that refused a request resets.
    pub resets_at: Option<Time>,
    /// The window that is nearest to its limit.
    pub usage: Option<UsageWindow>,
    /// Whether a request was billed as extra usage, beyond the subscription's window.
    pub used_overage: bool,
    /// The model whose own limit refused a request, while the account's other models still work.
    pub spent_model: Option<String>,
}

impl Limits {
    pub fn take(&mut self, info: &Value) {
        self.resets_at = time(&info["resetsAt"]).filter(|_| info["status"] == "rejected");
        let model = text(&info["rateLimitType"])
            .strip_prefix("seven_day_")
            .filter(|it| matches!(*it, "opus" | "sonnet"));
        self.spent_model = model.filter(|_| info["status"] == "rejected").map(str::to_owned);
        self.used_overage |= info["isUsingOverage"] == true;
        let windows = info["unifiedWindows"].as_object().into_iter().flatten();
        let windows = windows.map(|(name, window)| (name.as_str(), window));
        let usages = windows.chain([(text(&info["rateLimitType"]), info)]).filter_map(usage);
        self.usage = usages.max_by_key(|usage| usage.used_percent).or(self.usage.take());
    }
}

fn usage((name, window): (&str, &Value)) -> Option<UsageWindow> {
    let used = window["utilization"].as_f64()?;
    Some(UsageWindow {
        name: name.replace("five_hour", "5-hour").replace("seven_day", "weekly").replace('_', " "),
        used_percent: (used * 100.0).round().clamp(0.0, 100.0) as u32,
        resets_at: time(&window["resetsAt"]),
    })
}

/// Whether an error's text describes a usage limit. Some versions and gateways give it no code.
pub(super) fn is_usage_limit(error: &str) -> bool {
    let error = error.to_lowercase().replace('’', "'");
    let says = |words| error.contains(words);
    let is_spent = says("usage limit reached")
        || says("out of extra usage")
        || (says("you've hit your") && says("limit"))
        || (says("limit reached") && says("reset"));
    is_spent && !says("rate limit") && !says("spend limit")
}
