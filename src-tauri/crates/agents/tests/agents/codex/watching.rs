use reprise_core::flow::Flow;
use serde_json::json;

use super::{Site, THREAD, command, completed, counted, item};
use crate::files::code;

const UNCHANGED: Option<(u64, bool)> = Some((1, true));

#[test]
fn a_resume_counts_only_its_own_turns_and_tokens() {
    let flow = Flow { max_turns: 2, ..Flow::default() };
    let earlier = [counted(100, 10), counted(200, 20), counted(300, 30)];
    let site = Site::launched(&flow, Some(THREAD), &earlier);
    let mut watcher = site.watcher();
    let mut after = |records: &[_]| {
        site.record(records);
        let status = watcher.advance(&mut || None);
        (status.answered, status.tokens, status.out_of_turns)
    };
    assert_eq!(after(&[]), (false, 0, false));
    assert_eq!(after(&[counted(400, 40), counted(400, 40), counted(500, 50)]), (true, 120, false));
    assert_eq!(after(&[counted(600, 60)]), (true, 180, true));
    let ending = site.classify(&code(1));
    assert_eq!((ending.turns, ending.tokens), (3, 180));
}

#[test]
fn without_a_rollout_the_stream_still_tells_the_stage_the_turns_and_the_tokens() {
    let site = Site::launched(&Flow::default(), None, &[]);
    let mut watcher = site.watcher();
    site.print(&[command("started", "c", "cargo test")]);
    let status = watcher.advance(&mut || None);
    assert_eq!((status.stage.as_deref(), status.tool_running), (Some("Running cargo test"), true));
    site.print(&[command("completed", "c", "cargo test"), completed()]);
    let status = watcher.advance(&mut || None);
    assert!(status.finished && !status.tool_running);
    assert_eq!((status.tokens, site.classify(&code(0)).turns), (120, 2));
}

#[test]
fn two_compactions_with_no_change_are_a_loop_but_many_patches_to_one_file_are_not() {
    let site = Site::launched(&Flow::default(), None, &[counted(0, 0)]);
    let mut watcher = site.watcher();
    for id in 0..9 {
        let changes = json!([{"path": "/ignored/a.txt", "kind": "update"}]);
        let patch = json!({"id": id.to_string(), "type": "file_change", "changes": changes, "status": "completed"});
        site.print(&[item("completed", patch)]);
        assert_eq!(watcher.advance(&mut || UNCHANGED).looping, None);
    }
    for is_loop in [false, true] {
        site.record(&[json!({"type": "compacted", "payload": {}})]);
        assert_eq!(watcher.advance(&mut || UNCHANGED).looping.is_some(), is_loop);
    }
}
