//! The circuit breaker's evidence: its patterns, and when two items count as the same.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::Time;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Pattern {
    RetryCluster,
    #[serde(rename = "workaround_pattern")]
    Workaround,
    DebtAccumulation,
    AssumptionCascade,
    SpecGapCluster,
    ExternalServiceOutage,
}

impl Pattern {
    pub const ALL: [Self; 6] = [
        Self::RetryCluster,
        Self::Workaround,
        Self::DebtAccumulation,
        Self::AssumptionCascade,
        Self::SpecGapCluster,
        Self::ExternalServiceOutage,
    ];

    /// The pattern that `report anomaly KIND` counts toward. Any other kind is only recorded.
    pub(crate) fn of_anomaly(kind: &str) -> Option<Self> {
        Some(match kind.trim().to_lowercase().replace('_', "-").as_str() {
            "workaround" => Self::Workaround,
            "debt" => Self::DebtAccumulation,
            "assumption" => Self::AssumptionCascade,
            "spec-gap" => Self::SpecGapCluster,
            "outage" => Self::ExternalServiceOutage,
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::RetryCluster => "retry_cluster",
            Self::Workaround => "workaround_pattern",
            Self::DebtAccumulation => "debt_accumulation",
            Self::AssumptionCascade => "assumption_cascade",
            Self::SpecGapCluster => "spec_gap_cluster",
            Self::ExternalServiceOutage => "external_service_outage",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::RetryCluster => "Tasks fail with the same error",
            Self::Workaround => "Tasks work around the same thing",
            Self::DebtAccumulation => "Debt is piling up",
            Self::AssumptionCascade => "Tasks make the same assumption",
            Self::SpecGapCluster => "Tasks meet the same gap in the spec",
            Self::ExternalServiceOutage => "Tasks meet the same outage",
        }
    }

    pub fn points_to(self) -> &'static str {
        match self {
            Self::RetryCluster | Self::Workaround => "architecture",
            Self::DebtAccumulation => "scope",
            Self::AssumptionCascade | Self::SpecGapCluster => "spec",
            Self::ExternalServiceOutage => "an outside service",
        }
    }

    pub fn threshold(self) -> u32 {
        if matches!(self, Self::RetryCluster | Self::DebtAccumulation) { 3 } else { 2 }
    }

    /// Debt adds up over all reports, whatever their task or key. The others count tasks.
    pub(crate) fn counts_reports(self) -> bool {
        self == Self::DebtAccumulation
    }
}

/// Evidence with the same signature is one cluster.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Signature {
    pub pattern: Pattern,
    pub key: String,
}

impl Signature {
    /// `task` is the id of the task that it comes from.
    pub(crate) fn new(pattern: Pattern, key: &str, task: &str) -> Self {
        let key = if pattern.counts_reports() { String::new() } else { normalised(key, task) };
        Self { pattern, key }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub signature: Signature,
    /// The attempt's number, from 1.
    pub attempt: u32,
    pub text: String,
    pub at: Time,
    /// A person has resumed the piece since, so this cannot trip the breaker again.
    pub acknowledged: bool,
}

/// Where one cluster stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Cluster {
    pub pattern: Pattern,
    pub label: String,
    pub points_to: String,
    /// What its evidence has in common, normalised. Empty for debt.
    pub key: String,
    /// The count, without acknowledged evidence.
    pub count: u32,
    pub threshold: u32,
    /// The breaker is tripped on it now.
    pub tripped: bool,
    pub evidence: Vec<EvidenceItem>,
}

/// A piece of evidence, with the transcript that holds it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct EvidenceItem {
    pub task: String,
    pub title: String,
    pub attempt: u32,
    pub text: String,
    pub at: Time,
    pub acknowledged: bool,
}

/// The text with its paths, numbers and ids masked. Text that has nothing else, such as a file
/// name, is kept, or any two files would count as the same.
fn normalised(text: &str, task: &str) -> String {
    let (text, task) = (text.to_lowercase(), task.to_lowercase());
    let is_separator = |c: char| c.is_whitespace() || "\"'`()[]{}<>,;=".contains(c);
    let words = text.split(is_separator).map(|word| word.trim_matches(['.', ':', '!', '?']));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let masked: Vec<_> = words.iter().map(|word| masked(word, &task)).collect();
    let says_something = masked.iter().any(|word| word.contains(char::is_alphabetic));
    if says_something { masked.join(" ") } else { words.join(" ") }
}

fn masked(word: &str, task: &str) -> String {
    let is_hex_id = |part: &str| {
        part.len() >= 4
            && part.contains(|c: char| c.is_ascii_digit())
            && part.trim_start_matches("0x").chars().all(|c| c.is_ascii_hexdigit())
    };
    let is_token = |part: &str| part.len() >= 16 && part.contains(|c: char| c.is_ascii_digit());
    let is_uuid = word.len() == 36 && word.chars().all(|c| c == '-' || c.is_ascii_hexdigit());
    // "main.rs:12" is a place in a file, where "api.example.com" and "os.path" are names.
    let is_place = word.split_once(':').is_some_and(|(file, line)| {
        file.matches('.').count() == 1 && line.starts_with(|c: char| c.is_ascii_digit())
    });
    if word == task || word.contains(['/', '\\']) || is_place || is_uuid {
        return "#".into();
    }
    let mut masked = String::new();
    for part in word.split_inclusive(|c: char| !c.is_alphanumeric()) {
        let stem = part.trim_end_matches(|c: char| !c.is_alphanumeric());
        let kept = if is_hex_id(stem) || is_token(stem) { "0" } else { stem };
        for c in kept.chars().chain(part[stem.len()..].chars()) {
            match c {
                '0'..='9' if masked.ends_with('#') => {}
                '0'..='9' => masked.push('#'),
                _ => masked.push(c),
            }
        }
    }
    masked
}

#[cfg(test)]
mod tests {
    use super::normalised;

    #[test]
    fn paths_numbers_and_ids_make_no_difference() {
        for (one, other) in [
            ("cannot open /tmp/a/1.db: locked", "Cannot open C:\\work\\b.db: locked."),
            ("port 5432 refused after 30.5s", "port 6543 refused after 2.25s"),
            ("at main.rs:12:5 no pool", "at lib.rs:340:19 no pool"),
            ("commit 3fa9c01 is bad", "commit 77be01dd is bad"),
            ("request req_01hxyz7qk2mabcdefgh failed", "request req_02zzyx9ab3kqrstuvwx failed"),
            (
                "job 123e4567-e89b-42d3-a456-426614174000 lost",
                "job ffffffff-abcd-4bcd-abcd-abcdefabcdef lost",
            ),
            ("writer has no schema", "reader has no schema"),
        ] {
            assert_eq!(normalised(one, "writer"), normalised(other, "reader"), "{one}");
        }
    }

    #[test]
    fn other_words_do_and_so_does_a_key_that_is_only_a_path() {
        for (one, other) in [
            ("connection refused", "connection reset"),
            ("api.stripe.com", "api.github.com"),
            ("no module named yaml", "no module named toml"),
            ("src/a.rs", "src/b.rs"),
        ] {
            assert_ne!(normalised(one, "x"), normalised(other, "y"), "{one}");
        }
    }
}
