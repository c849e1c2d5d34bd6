//! Tells a job that failed for lack of processes or file descriptors from one that failed by itself.

use reprise_core::{Failure, FailureKind, JobReport, JobResult, LaunchResult, Outcome};
use reprise_host::shortage::{MESSAGES, is_short_of_processes};

/// Gives the report's failure the kind `OutOfResources`, if there is evidence for that.
pub fn recognised_in(mut report: JobReport) -> JobReport {
    match &mut report {
        JobReport::Failed(failure) => recognise(failure),
        JobReport::Finished(JobResult::Launch(LaunchResult::Ended { ending, .. })) => {
            match &mut ending.outcome {
                Outcome::Failed(failure) => recognise(failure),
                Outcome::Unavailable { reason } => {
                    let failure = Failure::new(FailureKind::OutOfResources, reason.clone());
                    if failure.quotes_any(&MESSAGES) {
                        ending.outcome = Outcome::Failed(failure);
                    }
                }
                _ => {}
            }
        }
        _ => {}
    }
    report
}

fn recognise(failure: &mut Failure) {
    use FailureKind::{Crashed, GateFailed, HostBlock, NeverStarted, SetupFailed, Unverifiable};
    let is_shortage = failure.quotes_any(&MESSAGES)
        && match failure.kind {
            Some(HostBlock | NeverStarted | Unverifiable) => true,
            // A task's own code may print the same words, so they need the host to bear them out.
            None | Some(Crashed | GateFailed | SetupFailed) => is_short_of_processes(),
            Some(_) => false,
        };
    if is_shortage {
        failure.kind = Some(FailureKind::OutOfResources);
    }
}
