//! Tests on real Pods, with the real Claude Code and the mock model, under the RBAC that is shipped.
//! They need a cluster, so `scripts/check-kubernetes` runs them, and `scripts/test` only builds them.

#[cfg(unix)]
mod faults;
#[cfg(unix)]
mod forwarder;
#[cfg(unix)]
mod measure;
#[cfg(unix)]
mod namespace;
#[cfg(unix)]
mod waits;
#[cfg(unix)]
mod working;

#[cfg(unix)]
fn main() {
    use libtest_mimic::{Arguments, Trial};

    macro_rules! trials {
        ($($test:path,)*) => {
            Vec::from([$(Trial::test(stringify!($test).replace(' ', ""), || {
                $test();
                Ok(())
            })),*])
        };
    }
    let mut all = trials![
        waits::a_cluster_that_is_cut_off_for_a_minute_is_waited_for,
        waits::a_pod_that_cannot_be_scheduled_holds_the_runner_with_one_notice,
        waits::a_missing_image_holds_the_runner_with_one_notice,
        waits::each_fault_of_the_settings_is_named,
        waits::doctor_checks_the_rights_the_image_and_the_secret_and_finds_a_stray,
        working::twelve_tasks_on_two_nodes_land_behind_a_gate,
        working::a_pod_has_the_worktree_and_its_history_and_none_of_the_users_secrets,
        working::a_nudge_a_question_and_a_stop_reach_their_agents,
        working::a_conflict_is_repaired_in_a_new_pod_that_is_set_up_again,
        working::a_stalled_agent_is_resumed_and_a_looping_one_is_stopped,
        working::codex_works_and_resumes_in_a_new_pod,
        working::submodules_large_files_and_hooks_work,
        waits::a_task_can_be_given_up_while_the_cluster_is_cut_off,
        faults::a_deleted_pod_loses_nothing,
        faults::an_evicted_pod_loses_nothing,
        faults::a_pod_that_vanishes_keeps_its_last_copy_and_is_not_called_done,
        faults::a_pod_that_runs_out_of_memory_says_so,
        faults::a_halted_piece_keeps_no_pod_for_its_gate,
        faults::a_lost_gate_runs_again,
        faults::a_new_engine_adopts_the_jobs_of_one_that_was_killed,
    ];
    let measurements = trials![measure::overhead, measure::bytes,];
    all.extend(measurements.into_iter().map(|it| it.with_ignored_flag(true)));
    libtest_mimic::run(&Arguments::from_args(), all).exit()
}

#[cfg(not(unix))]
fn main() {
    eprintln!("These tests need Unix.");
    std::process::exit(1)
}
