//! Plans that are ambiguous, broken or too large.

use reprise_core::spec::MAX_TASKS;
use reprise_plans::read;

use crate::*;

#[track_caller]
fn check(text: &str, line: u32, cause: &str, fix: &str) {
    check_refused(import_text(text, None), Some(line), cause, fix);
}

#[test]
fn an_ambiguous_markdown_plan_is_refused_with_its_line() {
    check("- [ ] a\n- [?] b", 2, "The mark `[?]`", "`[x]`");
    check("- [ ] T001 a\n\n- [ ] T001 b", 3, "Duplicate task id `T001`", "of its own");
    check("- [ ] 1. a\n- [ ] 1. b", 2, "Duplicate task id `1`", "of its own");
    check("- [ ] T001 a (depends on T002)\n- [ ] T002 b", 2, "cycle", "Drop");
    check("- [ ] T001 a\n- [ ] T002 b (depends on T001-T999999999999)", 2, "range", "list its");
    check("## 1. a\n**Dependencies**: the backend", 2, "`the backend`", "`None`");
    check("## 1. a\n## 2. b\n**Dependencies**: 1 or maybe 3", 3, "which tasks", "`Tasks 1");
    check("- [ ] a\n```\n- [ ] b", 2, "code block is never closed", "Close");
    check("- [ ] a\n<!--\n- [ ] b", 2, "comment is never closed", "Close");
    check("- [ ] 1. a\n```json\n{\"waves\": [\n7]}\n```", 4, "waves", "remove the block");
}

#[test]
fn an_ambiguous_or_broken_json_plan_is_refused_with_its_line() {
    check(&TASK_MASTER.replace("deferred", "maybe"), 20, "status `maybe`", "pending");
    check(&TASK_MASTER.replace("\"id\": 5", "\"id\": \"1\""), 21, "Duplicate", "of its own");
    check(&TASK_MASTER.replace("\"id\": 5,", ""), 21, "no `id`", "Give it");
    check(&TASK_MASTER.replace("[3]", "\"3 and 4\""), 21, "must be a list", "a list");
    check(&RALPH.replace(": 10", ": \"high\""), 6, "`priority` must be a number", "a number");
    check(&RALPH.replace("true", "\"partly\""), 13, "`passes`", "true or false");
    check(&RALPH.replace("true", "true, \"Passes\": false"), 13, "given twice", "Keep one");
    check(&RALPH.replace("\"notes\": \"\"", ""), 15, "Invalid JSON", "no comma");
    check(&format!("{RALPH}{RALPH}"), 20, "second plan", "Keep one");
    check(&format!("{BEADS}{BEADS}"), 7, "Duplicate issue id `k-a`", "bd export");
    check(&format!("{BEADS}<<<<<<< HEAD\n"), 7, "Invalid JSON", "merge conflict");
    check(&BEADS[..BEADS.len() - 9], 6, "Invalid JSON", "cut short");
}

#[test]
fn a_file_without_tasks_says_what_is_read() {
    let check = |text, tag, cause, fix| check_refused(import_text(text, tag), None, cause, fix);
    check(" \n", None, "empty", "another file");
    check("# Design\n\n- One idea\n", None, "no plan", "reprise plan --spec");
    check(r#"{"name": "ui", "scripts": {}}"#, None, "no plan", "Task Master");
    check(r#"{"tasks": [{"id": 1, "status": "deferred"}]}"#, None, "no task", "Deferred tasks: 1");
    check(TASK_MASTER, Some("main"), "no tag `main`", "billing, master");
    check(RALPH, Some("main"), "has no tags", "Leave");
}

#[test]
fn a_plan_past_a_limit_is_refused_where_it_passes_it() {
    let most = import_text(&"- [ ] a\n".repeat(MAX_TASKS), None).unwrap();
    assert_eq!(most.spec.tasks.len(), MAX_TASKS);
    check(&"- [ ] a\n".repeat(MAX_TASKS + 9), 20_001, "more than 20000 tasks", "Split");
    check(&format!("\n- [ ] {}", "a".repeat(1 << 20 | 1)), 2, "larger than 1 MB", "long part");
    let run = |from| (from..from + 800).map(|n| format!("- [ ] T{n} [P] a\n")).collect::<String>();
    check(&format!("{}## Phase 2\n{}", run(0), run(800)), 1427, "500000 dependencies", "Split");
    check(&format!("{{\"tasks\":\n[{}0]}}", "0,".repeat(200_000)), 2, "200000 entries", "Split");
}

#[test]
fn reading_a_plan_as_a_piece_file_points_to_import() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for text in PLANS {
        std::fs::write(&file, text).unwrap();
        check_refused(read(file.path()), None, imported(text).format.label(), "reprise import");
    }
}
