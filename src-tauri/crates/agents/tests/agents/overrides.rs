//! A project's own prompts.

use std::fs;
use std::path::Path;

use reprise_agents::{Assignment, Templates};
use reprise_core::flow::Flow;

use crate::invocations::{assignment, prompt_of};

/// The first prompt of a project with these files, and what is wrong with them.
fn project(files: &[(&str, &[u8])], resume: Option<&str>) -> (String, Vec<String>) {
    let checkout = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = checkout.path().join(".reprise/prompts").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    let (templates, faults) = &Templates::of_project(checkout.path());
    let said = faults.iter().map(|fault| format!("{fault} {}", fault.hint.as_ref().unwrap()));
    (prompt_of(&Assignment { templates, resume, ..assignment(&Flow::default()) }), said.collect())
}

#[test]
fn a_file_replaces_its_template_and_other_braces_stay_text() {
    let task = "\u{FEFF}Do {title}.\r\n{\"a\": {1}} ${{HOME}} {} {".as_bytes();
    let files = [("task.md", task), ("report.md", b""), (".DS_Store", b"\xff"), ("task.md~", b"")];
    let (prompt, faults) = project(&files, None);
    assert_eq!(faults, [""; 0]);
    assert!(prompt.starts_with("Do CSV writer.\n{\"a\": {1}} ${HOME} {} {\n\n## How"), "{prompt}");
    assert!(!prompt.contains("reprise report") && !prompt.contains("\n\n\n"));
}

#[test]
fn a_faulty_file_is_named_with_its_fix_and_the_built_in_prompt_stands_in() {
    for (name, content, words) in [
        ("task.md", &b"{breif}"[..], "placeholder {breif}. This prompt knows {brief}, {title}."),
        ("rule.md", b"", "Did you mean `rules.md`?"),
        ("gate-failed.md", b"", "Did you mean `after/gate-failed.md`?"),
        ("after/stalled.md", b"{reason}", "`.reprise/prompts/after/stalled.md` has the unknown"),
        ("task.md", b"\xff", "Make it UTF-8 text"),
        ("task.md/inner", b"", "is not a file"),
    ] {
        let (prompt, faults) = project(&[(name, content)], None);
        assert!(matches!(&faults[..], [fault] if fault.contains(words)), "{faults:?}");
        assert_eq!(prompt, project(&[], None).0);
    }
}

#[test]
fn emptied_templates_never_make_an_empty_prompt() {
    let (prompt, _) = project(&[("interrupted.md", b""), ("finish.md", b"\n")], Some("c1"));
    assert!(prompt.contains("commit your work"));
}

#[test]
fn each_built_in_file_can_be_copied_into_a_project_as_it_is() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("prompts");
    let within = |subfolder: &'static str| {
        fs::read_dir(folder.join(subfolder)).unwrap().filter_map(move |entry| {
            let entry = entry.unwrap();
            Some((
                format!("{subfolder}{}", entry.file_name().display()),
                fs::read(entry.path()).ok()?,
            ))
        })
    };
    let files: Vec<_> = within("").chain(within("after/")).collect();
    let files: Vec<_> = files.iter().map(|(name, text)| (name.as_str(), &text[..])).collect();
    assert_eq!(project(&files, None), project(&[], None));
}
