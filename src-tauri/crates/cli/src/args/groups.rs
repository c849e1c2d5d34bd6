//! Groups the commands under headings in `--help`. Clap has headings only for options.

use clap::{Command, CommandFactory, Subcommand};

use super::{
    AgentCommands, Cli, LookCommands, PieceCommands, ReviewCommands, RunCommands, TaskCommands,
    UpkeepCommands,
};

/// Returns each heading, with a command whose subcommands are that group.
pub fn groups() -> [(&'static str, Command); 7] {
    fn group<S: Subcommand>() -> Command {
        S::augment_subcommands(Command::new("reprise"))
    }
    [
        ("Run a piece", group::<RunCommands>()),
        ("Look", group::<LookCommands>()),
        ("Steer a piece", group::<PieceCommands>()),
        ("Act on a task", group::<TaskCommands>()),
        ("Review and merge", group::<ReviewCommands>()),
        ("Check and tidy up", group::<UpkeepCommands>()),
        ("For agents", group::<AgentCommands>()),
    ]
}

pub fn definition() -> Command {
    let root = Cli::command();
    let (header, literal) = (*root.get_styles().get_header(), *root.get_styles().get_literal());
    let width = root.get_subcommands().filter(|command| !command.is_hide_set());
    let width = width.map(|command| command.get_name().len()).max().unwrap_or_default();
    let mut listing = String::new();
    for (heading, group) in groups() {
        listing += &format!("{header}{heading}:{header:#}\n");
        for command in group.get_subcommands() {
            let (name, about) = (command.get_name(), command.get_about().unwrap_or_default());
            listing += &format!("  {literal}{name:width$}{literal:#}  {about}\n");
        }
        listing += "\n";
    }
    root.help_template(format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n\
         {listing}{header}Options:{header:#}\n{{options}}{{after-help}}"
    ))
}
