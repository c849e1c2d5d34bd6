//! Why a task did not get done.

mod kinds;
mod remedy;

use serde::{Deserialize, Serialize};

pub use self::kinds::FailureKind;
pub(crate) use self::kinds::{Handling, Source, Then, handling};
pub use self::remedy::{Recovery, Remedy};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// `None` where there is no evidence for any kind.
    pub kind: Option<FailureKind>,
    /// Reprise's own words. They have no full stop if a quote follows.
    reason: String,
    quote: Option<Quote>,
    /// For a usage limit that is one model's own: the CLI's name for that model.
    #[serde(skip_serializing_if = "Option::is_none")]
    limited_model: Option<String>,
}

/// What a process said as it failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quote {
    /// A message that fits in the sentence.
    Message(String),
    /// The last lines of its output.
    LastLines(String),
    /// The lines that say what failed, and then the last ones.
    Excerpt(String),
}

impl Failure {
    pub fn new(kind: FailureKind, reason: impl Into<String>) -> Self {
        Self { kind: Some(kind), reason: reason.into(), quote: None, limited_model: None }
    }

    pub fn unexplained(reason: impl Into<String>) -> Self {
        Self { kind: None, reason: reason.into(), quote: None, limited_model: None }
    }

    /// `lead` is a sentence without its full stop, such as "The gate timed out".
    pub fn quoting(kind: Option<FailureKind>, lead: &str, quote: Option<Quote>) -> Self {
        let reason = if quote.is_some() { lead.to_owned() } else { format!("{lead}.") };
        Self { kind, reason, quote, limited_model: None }
    }

    pub fn of_model(self, limited_model: Option<String>) -> Self {
        Self { limited_model, ..self }
    }

    /// Whether the account's other models still work.
    pub fn limits_one_model(&self) -> bool {
        self.limited_model.is_some()
    }

    pub fn with_kind(self, kind: FailureKind) -> Self {
        Self { kind: Some(kind), ..self }
    }

    pub fn is(&self, kind: FailureKind) -> bool {
        self.kind == Some(kind)
    }

    /// One or a few sentences for a card, with the quote.
    pub fn reason(&self) -> String {
        let lead = &self.reason;
        match &self.quote {
            None => lead.clone(),
            Some(Quote::Message(text)) => format!("{lead}: {text}"),
            Some(Quote::LastLines(text)) => format!("{lead}. Its output ends:\n{text}"),
            Some(Quote::Excerpt(text)) => format!("{lead}. From its output:\n{text}"),
        }
    }

    /// Whether the OS or a process said any of these words, which must be in lower case.
    pub fn quotes_any(&self, words: &[&str]) -> bool {
        // An error of the OS that Reprise met itself is part of the reason.
        let text = self.reason().to_lowercase();
        words.iter().any(|words| text.contains(words))
    }

    /// The reason for a reader who is given the output separately.
    pub fn reason_without_output(&self) -> String {
        match self.quote {
            Some(Quote::LastLines(_) | Quote::Excerpt(_)) => format!("{}.", self.reason),
            Some(Quote::Message(_)) | None => self.reason(),
        }
    }

    pub(crate) fn reason_without_quote(&self) -> &str {
        &self.reason
    }

    /// Puts a sentence before the reason.
    pub fn after(self, sentence: &str) -> Self {
        Self { reason: format!("{sentence} {}", self.reason), ..self }
    }

    /// Puts a sentence after the reason and its quote.
    pub fn followed_by(self, sentence: &str) -> Self {
        Self { reason: format!("{} {sentence}", self.reason()), quote: None, ..self }
    }

    pub(crate) fn handling(&self) -> Handling {
        handling(self.kind)
    }

    /// What a process of the task printed as it failed. The circuit breaker compares these.
    pub(crate) fn error_text(&self) -> Option<&str> {
        let (Quote::Message(text) | Quote::LastLines(text) | Quote::Excerpt(text)) =
            self.quote.as_ref()?;
        let is_own = matches!(self.handling().source, Source::Process | Source::Gate);
        Some(text.trim()).filter(|text| is_own && !text.is_empty())
    }

    /// Whether finished work failed to land, which makes the next launch a repair.
    pub(crate) fn calls_for_repair(&self) -> bool {
        matches!(self.handling().source, Source::Gate | Source::Change)
    }

    pub(crate) fn texts(&mut self) -> Vec<&mut String> {
        let quote = self.quote.as_mut().map(|quote| {
            let (Quote::Message(text) | Quote::LastLines(text) | Quote::Excerpt(text)) = quote;
            text
        });
        std::iter::once(&mut self.reason).chain(quote).collect()
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.kind {
            Some(kind) => write!(f, "{}: {}", kind.label(), self.reason()),
            None => f.write_str(&self.reason()),
        }
    }
}
