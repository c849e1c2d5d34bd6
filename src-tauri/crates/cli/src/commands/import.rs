//! `import`: another tool's plan as a draft, or as a piece file.

use reprise_api::SaveDraft;
use reprise_api::{ImportNote, PlanPreview, ReadIssues};
use reprise_core::{Code, Refusal};
use reprise_plans::Imported;
use reprise_plans::{Format, Note};
use serde_json::json;

use super::suggestions;
use crate::args::ImportArgs;
use crate::context::Context;
use crate::exit::CommandResult;
use crate::{output, safe_text, show};

pub fn run(context: &Context, args: ImportArgs) -> CommandResult {
    let mut imported = match args.issues {
        Some(query) => of_issues(context.engine.call(ReadIssues {
            project: context.project()?.id,
            query,
            to_plan: false,
        })?),
        // The file is read here, because the engine cannot see this process's /dev/stdin.
        None => reprise_plans::import(&args.file.unwrap_or_default(), args.tag.as_deref())?,
    };
    if let Some(name) = args.name {
        imported.spec.name = name;
        imported.spec = imported.spec.checked().map_err(Refusal::from)?;
    }
    let report = report(&imported);
    let Imported { format, mut spec, dropped, assumed, tags } = imported;
    let [dropped, assumed] =
        [dropped, assumed].map(|notes| Vec::from_iter(notes.iter().map(ToString::to_string)));
    let mut json =
        json!({ "format": format, "dropped": dropped, "assumed": assumed, "tags": tags });
    if args.print {
        if !context.json {
            output::notice(&report.join("\n"), false);
        }
        let toml = reprise_plans::export(&spec);
        (json["name"], json["tasks"], json["toml"]) =
            (json!(spec.name), json!(spec.tasks), json!(toml));
        // An export escapes every control character, so it is safe to print as it is.
        return context.print(&json, || toml.lines().map(str::to_owned).collect());
    }

    let project = context.project()?;
    let checks = suggestions::adopt(context, &project, &mut spec)?;
    if context.json {
        checks.iter().for_each(|line| output::notice(line, true));
    }
    let draft = SaveDraft { project: project.id, spec, replace: None };
    let piece = context.engine.call_once(draft).map_err(|refusal| match refusal.code {
        Code::NameTaken => refusal.hint("Import it under another name with --name."),
        _ => refusal,
    })?;
    let mut whole = json!(piece);
    whole["import"] = json;
    context.print(&whole, || {
        let commands = context.commands(&piece);
        let next = [
            String::new(),
            format!("Saved as the draft `{}`. Nothing runs yet.", safe_text::line(&piece.name)),
            format!("  See its tasks  {}", commands.on_piece("status")),
            format!("  Set its gate   {}", commands.build("config", &["gate=COMMAND"], "")),
            format!("  Start it       {}", commands.on_piece("start")),
        ];
        let gap = (!checks.is_empty()).then(String::new);
        let checks = checks.iter().flat_map(|line| safe_text::lines(line));
        report.into_iter().chain(gap).chain(checks).chain(next).collect()
    })
}

fn of_issues(
    PlanPreview { spec, dropped_notes, assumed_notes, tags, .. }: PlanPreview,
) -> Imported {
    let notes = |notes: Vec<ImportNote>| {
        notes.into_iter().map(|it| Note { cause: it.cause, subjects: it.subjects }).collect()
    };
    Imported {
        format: Format::Issues,
        spec,
        dropped: notes(dropped_notes),
        assumed: notes(assumed_notes),
        tags,
    }
}

fn report(Imported { format, spec, dropped, assumed, tags }: &Imported) -> Vec<String> {
    let counted = |count, one, many| format!("{count} {}", if count == 1 { one } else { many });
    let mut lines = vec![format!(
        "Read a {}: {}, {} done, {}.",
        format.label(),
        counted(spec.tasks.len(), "task", "tasks"),
        spec.tasks.iter().filter(|task| task.done).count(),
        counted(spec.tasks.iter().map(|task| task.needs.len()).sum(), "dependency", "dependencies"),
    )];
    for (heading, notes) in [("Dropped", dropped), ("Assumed", assumed)] {
        if !notes.is_empty() {
            lines.extend([String::new(), heading.to_owned()]);
            lines.extend(
                notes.iter().flat_map(|note| {
                    show::hanging_indent(&format!("- {note}")).collect::<Vec<_>>()
                }),
            );
        }
    }
    if tags.len() > 1 {
        lines.extend([String::new(), "Choose another tag with --tag.".to_owned()]);
    }
    lines
}
