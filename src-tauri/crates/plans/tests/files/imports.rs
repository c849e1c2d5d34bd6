//! Each format with its quirks, and the same plan saved in other ways.

use reprise_plans::{Format, Imported, import};

use crate::*;

pub fn brief(imported: &Imported, index: usize) -> &str {
    imported.spec.tasks[index].brief.as_deref().unwrap()
}

#[track_caller]
pub fn check_notes(notes: &[impl ToString], endings: &[&str]) {
    let notes = Vec::from_iter(notes.iter().map(ToString::to_string));
    let is_listed = notes.iter().zip(endings).all(|(note, ending)| note.ends_with(ending));
    assert!(is_listed && notes.len() == endings.len(), "{notes:#?}");
}

#[test]
fn spec_kit_runs_phases_in_order_and_parallel_tasks_side_by_side() {
    let plan = imported(SPEC_KIT);
    assert_eq!((plan.format, plan.spec.goal.as_deref()), (Format::SpecKit, Some("Seed catalogue")));
    assert_eq!(
        graph(&plan),
        "T001✓ T002<T001 T002a<T001 T003<T002,T002a T004<T001,T002,T002a \
         T005<T002,T002a,T003,T004 TXXX-1<T005 TXXX-2<TXXX-1"
    );
    assert_eq!(plan.spec.tasks[0].title(), "Create seeds/__init__.py");
    assert_eq!(plan.spec.tasks[3].title(), "Index by variety in pages/[p].vue");
    assert_eq!(plan.spec.tasks[3].area.as_deref(), Some("Phase 2: Search"));
    assert_eq!(
        brief(&plan, 2),
        "Add the formatter\n- Keep lines short\n\nPart of: Phase 1: Setup\n**Purpose**: Lay the ground"
    );
    let checkboxes = "[ ] T000 [P] An example line, [ ] Every story is covered.";
    check_notes(&plan.dropped, &[checkboxes, "T005 on T077."]);
    check_notes(&plan.assumed, &["`[P]` tasks.", "TXXX-1, TXXX-2."]);
}

#[test]
fn spec_kit_headings_are_tasks_and_their_checkboxes_criteria() {
    let plan = imported(SPEC_KIT_HEADED);
    assert_eq!((plan.format, &*graph(&plan)), (Format::SpecKit, "1✓ 2<1 3<1 4<1,2,3 5<4"));
    assert_eq!(plan.spec.tasks[1].title(), "Parse the heights");
    assert!(brief(&plan, 1).ends_with("- [x] In metres\n- [ ] In feet"));
    assert!(brief(&plan, 3).ends_with("#### Files\n- `curve.svg`"));
    check_notes(&plan.assumed, &["are done: 1.", "not tasks: All tests pass.", "above them: 5."]);
}

#[test]
fn kiro_subtasks_go_into_the_brief_and_the_order_reaches_over_done_tasks() {
    let plan = imported(KIRO);
    assert_eq!((plan.format, &*graph(&plan)), (Format::Kiro, "1✓ 2<1 3✓<2 4<2,3"));
    assert_eq!(
        brief(&plan, 0),
        "Store due dates\n- [x] 1.1 Add the column\n  - _Requirements: 3.1, 4.2_\n\
         - [ ] 1.2 Write property tests (optional)"
    );
    assert!(brief(&plan, 1).ends_with("- Mention the title\n- [ ] 2.10 Queue it"));
    assert_eq!(plan.dropped, []);
    let assumed =
        ["is open: 1.", "unfinished: 2.", "others: 4.", "is done: 4.", "file.", "task: 4."];
    check_notes(&plan.assumed, &assumed);
}

#[test]
fn kiro_waves_replace_the_order_of_the_file() {
    let with = |waves| {
        imported(&format!("{}```json\n{{\"waves\": [{waves}]}}\n```", KIRO.replace("[x]", "[ ]")))
    };
    let plan = with(r#"{"tasks": ["1.1", "4.1", "7"]}, {"tasks": ["2.1"]}, {"tasks": [2.10]}"#);
    assert_eq!(graph(&plan), "1 2<1,4 3<2 4");
    check_notes(&plan.dropped, &["no tasks: 7."]);
    let interleaved =
        with(r#"{"tasks": ["1.1"]}, {"tasks": ["2.1", "3"]}, {"tasks": ["1.2", "4"]}"#);
    assert_eq!(graph(&interleaved), "1<2,3 2 3 4<2,3");
}

#[test]
fn a_checklist_is_a_chain_of_its_top_level_items() {
    let plan = imported(CHECKLIST);
    assert_eq!((plan.format, &*graph(&plan)), (Format::Checklist, "1✓ 2<1 3<2"));
    assert_eq!(plan.spec.tasks[0].title(), "Update the licence");
    assert_eq!(brief(&plan, 0), "Update the [licence](https://example.com/licence)");
    assert_eq!(brief(&plan, 2), "Drop the naïve parser\n\nPart of: Later");
    check_notes(&plan.dropped, &["no tasks: [ ]."]);
    let lookalikes =
        "## 1. Steps\n- [ ] T1000 support\n- [ ] 3 retries\n- [ ] 2.0 notes\n- [x](a.md)";
    assert_eq!(graph(&imported(lookalikes)), "1 2<1 3<2");
    let with_legend = "[spec](spec.md)\n## Legend\n- [x] Done\n## Format\n- [ ] Run the formatter";
    assert_eq!(graph(&imported(with_legend)), "1");
}

#[test]
fn task_master_keeps_the_order_across_the_tasks_that_it_drops() {
    let plan = imported(TASK_MASTER);
    assert_eq!((plan.format, &*graph(&plan)), (Format::TaskMaster, "1✓ 2<1 5<2 6<2,5"));
    assert_eq!(
        brief(&plan, 1),
        "Import\n\nRead the ledger.\n\nDetails:\nStream it.\n\nTest strategy:\nA golden file.\n\n\
         Subtasks:\n- [x] 2.1 Header\n- [ ] 2.2 Rows (after 2.1)\n  One at a time."
    );
    let dropped = ["billing.", "priority.", "Cancelled tasks: 3.", "Deferred tasks: 4.", "2 on 9."];
    check_notes(&plan.dropped, &dropped);
    check_notes(&plan.assumed, &["master.", "unfinished: 2.", "5 on 3, 6 on 2.1."]);

    let billing = import_text(TASK_MASTER, Some("billing")).unwrap();
    assert_eq!((&*billing.spec.name, billing.spec.tasks[0].title()), ("billing", "Send invoices"));
    assert_eq!(billing.tags, ["billing", "master"]);
    let older =
        r#"{"tasks": [{"id": 1, "title": "A"}, {"id": 2, "title": "B", "dependencies": [1]}]}"#;
    assert_eq!(graph(&imported(older)), "1 2<1");
}

#[test]
fn beads_epics_pass_their_dependencies_to_their_issues() {
    let plan = imported(BEADS);
    assert_eq!(plan.format, Format::Beads);
    assert_eq!(graph(&plan), "k-a.1✓<k-s k-b<k-a.1,k-s k-d<k-a.1,k-b,k-s k-s✓");
    assert_eq!(
        brief(&plan, 1),
        "Drive the relay\n\nAcceptance criteria:\nIt clicks.\n\nPart of: Kiln control\nFire it safely."
    );
    check_notes(&plan.dropped, &["priority.", "k-s related k-d.", "k-a.", "Deleted issues: k-c."]);
    let as_list = format!("[\n{}\n]", BEADS.trim().replace('\n', ",\n"));
    assert_eq!(imported(&as_list).spec.tasks, plan.spec.tasks);
}

#[test]
fn ralph_is_a_chain_by_priority_unless_it_names_dependencies() {
    let plan = imported(RALPH);
    assert_eq!((plan.format, &*plan.spec.name), (Format::Ralph, "Recipe box"));
    assert_eq!(graph(&plan), "US-1✓ US-2b<US-1 US-2a<US-2b US-3<US-2a");
    assert!(brief(&plan, 0).ends_with("Acceptance criteria:\n- It is saved\n- Typecheck passes"));
    check_notes(&plan.dropped, &["branchName."]);
    check_notes(&plan.assumed, &["by priority.", "US-2b, US-2a."]);
    let named = RALPH.replace(r#""Share","#, r#""Share", "dependsOn": ["us-1"],"#);
    assert_eq!(graph(&imported(&named)), "US-1✓ US-2b US-2a US-3<US-1");
}

#[test]
fn the_encoding_and_the_extension_make_no_difference_and_a_feature_folder_gives_the_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("specs/plan/tasks.TXT");
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    for text in PLANS {
        for bytes in encodings(text) {
            std::fs::write(&path, bytes).unwrap();
            let (mut read, plain) = (import(&path, None).unwrap(), imported(text));
            read.spec.spec_file.iter_mut().for_each(|file| file.name = "plan".into());
            assert_eq!(read, plain);
        }
    }
}

#[test]
fn a_plan_typed_another_way_gives_the_same_piece() {
    let ways: [fn(&str) -> String; 14] = [
        |text| text.replace("- ", "* "),
        |text| text.replace("- ", "+ "),
        |text| text.replace("- ", "•\t"),
        |text| text.replace("- [", "1. ["),
        |text| text.replace("[x]", "[X]").replace("[P]", "[p]").replace("[ ] T0", "[] t0"),
        |text| text.replace(' ', "\u{a0}"),
        |text| text.replace("\n    ", "\n\t\t").replace("\n  ", "\n\t"),
        |text| text.replace('\n', " \n\n"),
        |text| text.replace('\n', "\n    "),
        |text| format!("# Our plan\n\n{text}"),
        |text| format!("Plan for Friday\n{text}"),
        |text| format!("````\n{text}````\n"),
        |text| text.replace("\"id\"", "\"ID\"").replace("\"done\"", "\"Done\""),
        |text| text.replace("\"closed\"", "\"CLOSED\"").replace(": true", ": \"True\""),
    ];
    for text in PLANS {
        for way in ways {
            // A brief keeps its code blocks as they were typed.
            let tasks = |text: &str| {
                imported(text).spec.tasks.into_iter().map(|task| reprise_core::spec::TaskSpec {
                    brief: task.brief.filter(|it| !it.contains("```python")),
                    ..task
                })
            };
            assert_eq!(
                Vec::from_iter(tasks(&way(text))),
                Vec::from_iter(tasks(text)),
                "{}",
                way(text)
            );
        }
    }
}

#[test]
fn a_piece_file_imports_as_itself_even_with_checkboxes_in_a_brief() {
    let plan = imported("[[task]]\nid = 'a'\nbrief = '''\n- [ ] one\n- [ ] two'''");
    assert_eq!((plan.format, &*graph(&plan)), (Format::Piece, "a"));
}
