//! The circuit breaker: counting evidence, tripping, and acknowledging.

use std::collections::BTreeMap;

use super::Transition;
use crate::piece::Piece;
use crate::text::shortened;
use crate::{
    AgentReport, Cluster, Event, Evidence, EvidenceItem, Failure, Pattern, Signature, TaskKey,
    Trigger,
};

const EVIDENCE_CHARS: usize = 1000;

impl Piece {
    /// Every cluster of evidence, the tripped ones first and then those nearest to tripping.
    pub fn evidence_clusters(&self) -> Vec<Cluster> {
        let mut items: BTreeMap<&Signature, Vec<EvidenceItem>> = BTreeMap::new();
        for task in self.tasks() {
            for evidence in &task.progress.evidence {
                items.entry(&evidence.signature).or_default().push(EvidenceItem {
                    task: task.spec.id.clone(),
                    title: task.spec.title().to_owned(),
                    attempt: evidence.attempt,
                    text: evidence.text.clone(),
                    at: evidence.at,
                    acknowledged: evidence.acknowledged,
                });
            }
        }
        let cluster = |(signature, evidence): (&Signature, _)| Cluster {
            pattern: signature.pattern,
            label: signature.pattern.label().to_owned(),
            points_to: signature.pattern.points_to().to_owned(),
            key: signature.key.clone(),
            count: self.evidence_count(signature),
            threshold: signature.pattern.threshold(),
            tripped: self.record.lifecycle.tripped.contains(signature),
            evidence,
        };
        let mut clusters: Vec<_> = items.into_iter().map(cluster).collect();
        clusters.sort_by_key(|it| (!it.tripped, it.threshold.saturating_sub(it.count)));
        clusters
    }

    fn evidence_count(&self, signature: &Signature) -> u32 {
        let Some(tasks_with_evidence) = self.index.tasks_with_evidence.get(signature) else {
            return 0;
        };
        let reports = |at: &TaskKey| {
            let evidence = self.task(*at).progress.evidence.iter();
            evidence.filter(|it| !it.acknowledged && it.signature == *signature).count()
        };
        match signature.pattern.counts_reports() {
            true => tasks_with_evidence.iter().map(reports).sum::<usize>() as u32,
            false => tasks_with_evidence.len() as u32,
        }
    }

    /// Whether tripping would save any work. Queued tasks count because they may spend repair
    /// rounds, unless a red tip makes them wait anyway.
    fn has_work_to_hold_back(&self) -> bool {
        self.index.untouched > 0
            || self.proposed().next().is_some()
            || (!self.index.queue.is_empty() && self.red_tip().is_none())
    }
}

impl Transition<'_> {
    /// Records a report once, although it can arrive during the launch, after a restart and at the
    /// end.
    pub(super) fn record_report(&mut self, at: TaskKey, report: &AgentReport) {
        let event = match report.clone() {
            AgentReport::Decision { text } => Event::Decision { text },
            AgentReport::Anomaly { kind, key, text } => Event::Anomaly { kind, key, text },
            _ => return,
        };
        let attempts = &self.task(at).attempts;
        if attempts.last().is_none_or(|attempt| attempt.reports.contains(report)) {
            return;
        }
        let is_new = attempts.iter().all(|attempt| !attempt.reports.contains(report));
        self.log_task(at, event);
        self.piece.update_attempt(at, |attempt| attempt.reports.push(report.clone()));
        if let AgentReport::Anomaly { kind, key, text } = report
            && let Some(pattern) = Pattern::of_anomaly(kind).filter(|_| is_new)
        {
            self.add_evidence(at, pattern, key, text);
        }
    }

    /// Counts a failure as evidence. Call this only for one that the policy will not retry.
    pub(super) fn add_failure_evidence(&mut self, at: TaskKey, failure: &Failure) {
        if let Some(error) = failure.error_text() {
            self.piece.update(at, |task| task.withdraw_failure());
            self.add_evidence(at, Pattern::RetryCluster, error, &failure.to_string());
        }
    }

    /// Only new evidence trips the breaker, so that old evidence does not stop tasks added later.
    fn add_evidence(&mut self, at: TaskKey, pattern: Pattern, key: &str, text: &str) {
        let task = self.task(at);
        let signature = Signature::new(pattern, key, &task.spec.id);
        let evidence = Evidence {
            signature: signature.clone(),
            attempt: task.attempts.len() as u32,
            text: shortened(text, EVIDENCE_CHARS),
            at: self.now.wall,
            acknowledged: false,
        };
        self.piece.update(at, |task| task.progress.evidence.push(evidence));
        let piece = &*self.piece;
        if piece.flow().breaker
            && piece.has_work_to_hold_back()
            && piece.evidence_count(&signature) >= pattern.threshold()
            && !piece.record.lifecycle.tripped.contains(&signature)
        {
            self.piece.edit().lifecycle.tripped.push(signature);
            self.raise_checkpoint(Trigger::CircuitBreaker);
        }
    }

    pub(super) fn enforce_breaker(&mut self) {
        if self.piece.record.lifecycle.waits_at(Trigger::CircuitBreaker) {
            self.interrupt_conversations();
        }
    }

    pub(super) fn acknowledge_evidence(&mut self) {
        for signature in std::mem::take(&mut self.piece.edit().lifecycle.tripped) {
            for at in
                self.piece.index.tasks_with_evidence.get(&signature).cloned().unwrap_or_default()
            {
                self.piece.update(at, |task| {
                    let evidence = task.progress.evidence.iter_mut();
                    evidence
                        .filter(|it| it.signature == signature)
                        .for_each(|it| it.acknowledged = true);
                });
            }
        }
    }
}
