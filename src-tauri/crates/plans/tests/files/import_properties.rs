//! Any graph written in a format comes back from it, and no damage makes an importer panic.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::*;

#[derive(Clone, Debug)]
struct Task {
    number: usize,
    title: String,
    done: bool,
    needs: Vec<usize>,
}

fn tasks() -> impl Strategy<Value = Vec<Task>> {
    let word = select(vec!["Parse", "naïve", "日付", "a/b.rs", "$(x)", "it's", "\"so\"", "=", "{"]);
    vec((vec(word, 0..4), any::<(bool, u8)>()), 1..9).prop_map(|drawn| {
        let task = |(number, (words, (done, bits))): (usize, (Vec<&str>, (bool, u8)))| Task {
            number,
            title: [&["Do"], &words[..]].concat().join(" "),
            done,
            needs: (1..number).filter(|need| bits >> (need - 1) & 1 == 1).collect(),
        };
        (1..).zip(drawn).map(task).collect()
    })
}

fn lines(tasks: &[Task], write: impl Fn(&Task, char) -> String) -> String {
    tasks.iter().map(|task| write(task, if task.done { 'x' } else { ' ' }) + "\n").collect()
}

fn with_dependencies(tasks: &[Task]) -> [String; 5] {
    let list = |write: fn(&Task) -> Value| tasks.iter().map(write).collect::<Vec<_>>();
    let named = |task: &Task, lead: &str| {
        let names: Vec<_> = task.needs.iter().map(|need| format!("{lead}{need}")).collect();
        if names.is_empty() { "None".to_owned() } else { names.join(", ") }
    };
    let task_master = list(|it| {
        let status = if it.done { "done" } else { "pending" };
        json!({"id": it.number, "title": it.title, "status": status, "dependencies": it.needs})
    });
    let ralph = list(
        |it| json!({"id": it.number, "title": it.title, "passes": it.done, "dependsOn": it.needs}),
    );
    let beads = lines(tasks, |it, _| {
        let links: Vec<_> =
            it.needs.iter().map(|id| json!({"depends_on_id": id, "type": "blocks"})).collect();
        let status = if it.done { "closed" } else { "open" };
        json!({"id": it.number, "title": it.title, "status": status, "dependencies": links})
            .to_string()
    });
    [
        json!({"master": {"tasks": task_master}}).to_string(),
        format!("{:#}", json!({"userStories": ralph})),
        beads,
        lines(tasks, |it, mark| {
            format!("- [{mark}] T{} [P] {}\n  Depends on {}", it.number, it.title, named(it, "T"))
        }),
        lines(tasks, |it, mark| {
            format!(
                "### {}. {}\n**Dependencies**: {}\n- [{mark}] Met",
                it.number,
                it.title,
                named(it, "Task ")
            )
        }),
    ]
}

fn damage() -> impl Strategy<Value = String> {
    let parts = [
        "\n", " ", "é", "[", "]", "{", "}", "\"", "```", "- [ ] ", "T1", "-", ".", "#", ":", "(",
        "*", "\0",
    ];
    vec(select(parts.to_vec()), 0..5).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_graph_comes_back_from_every_format_that_can_hold_it(tasks in tasks()) {
        for text in with_dependencies(&tasks) {
            let read = imported(&text).spec.tasks;
            let number = |id: &String| id.trim_start_matches('T').parse::<usize>().unwrap();
            prop_assert_eq!(read.len(), tasks.len());
            for (read, task) in read.iter().zip(&tasks) {
                let needs: Vec<_> = read.needs.iter().map(number).collect();
                prop_assert_eq!(
                    (number(&read.id), read.title(), read.done, &needs),
                    (task.number, &*task.title, task.done, &task.needs)
                );
            }
        }
    }

    #[test]
    fn in_a_list_each_unfinished_task_waits_for_the_unfinished_one_above(tasks in tasks()) {
        let checklist = lines(&tasks, |it, mark| format!("* [{mark}] {}", it.title));
        let kiro = lines(&tasks, |it, mark| format!("- [{mark}] {0}. {1}\n- [ ] {0}.1 Part", it.number, it.title));
        for text in [checklist, kiro] {
            let read = imported(&text).spec.tasks;
            prop_assert!(read.iter().map(|it| (it.title(), it.done)).eq(tasks.iter().map(|it| (&*it.title, it.done))));
            let open: Vec<_> = read.iter().filter(|task| !task.done).collect();
            prop_assert!(open.windows(2).all(|pair| pair[1].needs.contains(&pair[0].id)));
        }
    }

    #[test]
    fn every_line_of_a_plan_reaches_a_brief_or_the_spec(notes in vec((0..60_usize, 0..4_usize), 1..5)) {
        for text in PLANS {
            let mut lines = Vec::from_iter(text.lines().map(str::to_owned));
            for (at, form) in notes.iter().filter(|_| !text.starts_with('{')) {
                let note = [format!("Mind rule {at}."), format!("## Rule {at}"), format!("  - Rule {at}"), format!("<!-- Rule {at} -->")];
                lines.insert(at % lines.len(), note[*form].clone());
            }
            let Ok(plan) = import_text(&lines.join("\n"), None) else { continue };
            let briefs = plan.spec.tasks.iter().filter_map(|task| task.brief.clone());
            let told = String::from_iter(briefs.chain(plan.spec.spec_file.clone().map(|file| file.text)));
            prop_assert!(lines.iter().all(|line| told.contains(line.trim())));
        }
    }

    #[test] fn a_damaged_plan_is_imported_or_refused_with_a_fix(edits in vec((0..1200_usize, 0..9_usize, damage()), 1..4)) {
        for text in PLANS {
            let mut text = text.to_owned();
            for (at, cut, insert) in &edits {
                let at = at % text.len();
                text.replace_range(text.floor_char_boundary(at)..text.floor_char_boundary(at + cut), insert);
            }
            match import_text(&text, None) {
                Ok(plan) => prop_assert_eq!(parse(&export(&plan.spec), "other"), Ok(plan.spec)),
                Err(refusal) => prop_assert!(refusal.hint.is_some(), "{refusal:?}"),
            }
        }
    }
}
