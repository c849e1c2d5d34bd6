//! Keeps `docs/cli.md` equal to what the command line's definitions say.

use std::path::Path;

use clap::{Arg, Command, CommandFactory};

use crate::args::{Cli, groups};

/// The prose of the page. `{name}` stands for a generated part.
const TEMPLATE: &str = include_str!("reference.md");

fn page() -> String {
    let root = Cli::command();
    let commands = leaves(&root, "reprise");
    let summary = |(path, command): &(String, &Command)| {
        let name = path.trim_start_matches("reprise ");
        let about = command.get_about().unwrap_or_default();
        format!("| [`{name}`](#{}) | {about} |\n", path.replace(' ', "-"))
    };
    let group = |(heading, group): &(&str, Command)| {
        let rows: String = leaves(group, "reprise").iter().map(summary).collect();
        format!("| {heading} | |\n|---|---|\n{rows}")
    };
    let summaries: Vec<_> = groups().iter().map(group).collect();
    let sections: Vec<_> = commands.iter().map(|(path, command)| section(path, command)).collect();
    TEMPLATE
        .replace("{summaries}\n", &summaries.join("\n"))
        .replace("{global options}\n", &arguments(&root))
        .replace("{commands}\n", &sections.join("\n"))
}

fn leaves<'a>(command: &'a Command, path: &str) -> Vec<(String, &'a Command)> {
    if !command.has_subcommands() {
        return vec![(path.to_owned(), command)];
    }
    let shown = command.get_subcommands().filter(|child| !child.is_hide_set());
    shown.flat_map(|child| leaves(child, &format!("{path} {}", child.get_name()))).collect()
}

fn section(path: &str, command: &Command) -> String {
    let usage = command.clone().bin_name(path).render_usage().to_string();
    let about = command.get_long_about().or(command.get_about()).unwrap_or_default().to_string();
    let about = about.split("\n\n").map(|paragraph| paragraph.trim_end_matches('.'));
    let mut parts = vec![
        format!("### {path}\n"),
        format!("```\n{}\n```\n", usage.trim_start_matches("Usage: ")),
        format!("{}.\n", about.collect::<Vec<_>>().join(". ")),
    ];
    parts.extend(command.get_arguments().next().map(|_| arguments(command)));
    if let Some(example) = command.get_after_long_help().or(command.get_after_help()) {
        let example = example.to_string();
        let (title, code) = example.split_once("\n\n  ").expect("a title, then indented lines");
        parts.push(format!("{title}\n\n```\n{}\n```\n", code.replace("\n  ", "\n")));
    }
    parts.join("\n")
}

fn arguments(command: &Command) -> String {
    let row = |argument: &Arg| {
        let help = argument.get_help().unwrap_or_default();
        format!("| `{}` | {help}{} |\n", spelling(argument), values(argument))
    };
    let rows: String = command.get_arguments().map(row).collect();
    format!("| Argument | Meaning |\n|---|---|\n{rows}")
}

/// What `--help` adds by itself: the choices, and the default.
fn values(argument: &Arg) -> String {
    if !argument.get_action().takes_values() {
        return String::new();
    }
    let choices = argument.get_possible_values();
    let choices: Vec<_> = choices.iter().map(|it| format!("`{}`", it.get_name())).collect();
    let choices = (!choices.is_empty()).then(|| format!(". One of {}", choices.join(", ")));
    let default = argument.get_default_values().first();
    let default = default.map(|it| format!(". The default is {}", it.display()));
    choices.filter(|_| !argument.is_hide_possible_values_set()).into_iter().chain(default).collect()
}

fn spelling(argument: &Arg) -> String {
    let value = argument.get_value_names().filter(|_| argument.get_action().takes_values());
    let parts = [
        argument.get_short().map(|short| format!("-{short},")),
        argument.get_long().map(|long| format!("--{long}")),
        value.map(|names| names[0].to_string()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

#[test]
fn the_reference_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../docs/cli.md");
    if std::env::var_os("REFRESH_DOCS").is_some() {
        std::fs::write(&path, page()).unwrap();
    }
    assert!(
        std::fs::read_to_string(&path).is_ok_and(|stored| stored == page()),
        "docs/cli.md is stale. Refresh it with: REFRESH_DOCS=1 cargo test -p reprise-cli reference"
    );
}

#[test]
fn the_piece_file_in_the_help_is_valid() {
    let root = Cli::command();
    let help = root.find_subcommand("run").unwrap().get_after_long_help().unwrap().to_string();
    let spec = reprise_plans::parse(help.split_once('\n').unwrap().1, "example").unwrap();
    assert_eq!(spec.tasks.len(), 2);
}
