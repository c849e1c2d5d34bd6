use super::*;
use crate::PieceCommand::Resume;

const SEVEN: &str = "a, b, c, d, e, f -> g";

fn night() -> Scene {
    piece(SEVEN).set("parallel", "8").set("auto_resume", "true").plain()
}

impl Scene {
    /// One piece of evidence for the pattern, which differs from task to task as real ones do.
    fn give_evidence(self, id: &str, pattern: Pattern) -> Self {
        let number = self.events.len();
        let kind = match pattern {
            Pattern::RetryCluster => {
                let error = format!("cannot lock /tmp/{id}/db ({number})");
                return self.end(id, Outcome::Failed(failure_saying(None, &error)));
            }
            Pattern::Workaround => "workaround",
            Pattern::DebtAccumulation => "debt",
            Pattern::AssumptionCascade => "assumption",
            Pattern::SpecGapCluster => "spec-gap",
            Pattern::ExternalServiceOutage => "outage",
        };
        self.anomaly(id, kind, &format!("Pool {number}"))
    }

    pub(super) fn anomaly(self, id: &str, kind: &str, key: &str) -> Self {
        let report =
            AgentReport::Anomaly { kind: kind.into(), key: key.into(), text: "Met.".into() };
        self.update(id, JobUpdate::Reported(report.clone())).update(id, JobUpdate::Reported(report))
    }

    #[track_caller]
    fn has_tripped(self, times: usize) -> Self {
        assert_eq!(self.count("breaker_tripped"), times);
        self
    }
}

#[test]
fn each_pattern_trips_at_its_threshold_not_below_it_and_never_twice_on_the_same_evidence() {
    for (pattern, threshold) in Pattern::ALL.into_iter().zip([3, 2, 3, 2, 2, 2]) {
        let (mut scene, mut ids) = (night().start(), ["a", "b", "c", "d", "e", "f"].into_iter());
        for round in 0..2 {
            for id in ids.by_ref().take(threshold) {
                scene = scene.has_tripped(round).give_evidence(id, pattern);
            }
            scene = scene.wait(9999).has_tripped(round + 1).waits_at(Trigger::CircuitBreaker);
            let first = &scene.piece().evidence_clusters()[0];
            assert!(first.tripped && first.pattern == pattern && first.count == threshold as u32);
            scene = scene.steer(Resume);
            // What was asked to stop does so, and is resumed.
            for id in ids.clone() {
                scene = scene.end(id, Outcome::Stopped);
            }
            assert!(scene.piece().checkpoint().is_none());
        }
    }
}

#[test]
fn one_task_or_two_keys_make_no_cluster_but_debt_adds_up() {
    let scene = night().start().anomaly("a", "outage", "pay 1").anomaly("a", "outage", "pay 2");
    let scene =
        scene.anomaly("b", "outage", "mail").anomaly("c", "workaround", "pay 3").has_tripped(0);
    ["x", "y", "z"].iter().fold(scene, |scene, key| scene.anomaly("a", "debt", key)).has_tripped(1);
}

#[test]
fn only_final_failures_with_error_text_that_are_not_the_providers_count() {
    let thrice = |scene: Scene, kind, reason: &str| {
        let (lead, error) = reason.split_once(": ").unwrap_or((reason, ""));
        let error = Some(Quote::Message(error.into())).filter(|_| !error.is_empty());
        let failure = Failure::quoting(kind, lead, error);
        let fail = |scene: Scene, id: &&str| scene.end(id, Outcome::Failed(failure.clone()));
        ["a", "b", "c"].iter().fold(scene.start(), fail)
    };
    thrice(night(), Some(FailureKind::Crashed), "It died: out of memory").has_tripped(1);
    thrice(night(), Some(FailureKind::Crashed), "It died.").has_tripped(0);
    thrice(night(), Some(FailureKind::TurnTemporary), "The API kept failing: 500").has_tripped(0);
    thrice(night().set("on_failure", "auto-retry"), None, "It failed: no").has_tripped(0);
    thrice(night().set("breaker", "false"), None, "It failed: no").has_tripped(0);
    thrice(piece("a, b, c, d"), None, "It failed: no").has_tripped(0);
}

#[test]
fn it_interrupts_conversations_and_lets_commands_and_landings_end() {
    let scene = piece("a, b, $c, d -> e").manual("gate").set("gate", "check").start().finish("d");
    let scene = scene.anomaly("a", "outage", "pay").anomaly("b", "outage", "pay");
    assert!(scene.job("$c").stop.is_none() && scene.job("d").stop.is_none());
    let scene = scene.end("a", Outcome::Stopped).end("b", Outcome::Stopped).succeed("d");
    let scene = scene.expect("checkpoint: a pending, b pending, $c running, d done, e pending");
    assert_eq!(scene.steer(Resume).launches("a", &[2]).cue("a").1, Some("talk-1"));
}
