//! `plan` and `replan`.

use reprise_api::ReadIssues;
use reprise_api::{Replan, RunPiece, SettingsOf};
use reprise_core::spec::{PieceSpec, name_for};
use reprise_core::{Code, Refusal};

use super::run::{SuccessRule, follow, subscribe};
use super::{billing, config, suggestions};
use crate::args::{FollowArgs, PlanArgs};
use crate::context::Context;
use crate::exit::CommandResult;
use crate::follow::EventLog;
use crate::output;

pub fn plan(context: &Context, args: PlanArgs) -> CommandResult {
    let spec_file = args.spec.as_deref().map(reprise_plans::read_spec_file).transpose()?;
    let goal = args.goal.filter(|goal| !goal.trim().is_empty());
    // A goal may start with dashes, so a mistyped option gets this far.
    if let Some(word) = goal.as_deref().filter(|it| it.starts_with("--") && !it.contains(' ')) {
        let refusal =
            Refusal::new(Code::BadUsage, format!("`{word}` is no option of this command."));
        return Err(refusal.hint("Add --help to see the options.").into());
    }
    if goal.is_none() && spec_file.is_none() && args.issue.is_none() {
        let refusal = Refusal::new(Code::BadUsage, "The goal is empty.");
        return Err(refusal.hint("Say what is to be built, or give --spec FILE.").into());
    }
    let project = context.project()?;
    let is_taken = |name: &str| project.pieces.iter().any(|piece| piece.name == name);
    let mut spec = match args.issue {
        Some(query) => {
            let issue =
                context.engine.call(ReadIssues { project: project.id, query, to_plan: true })?.spec;
            output::notice(issue.goal.as_deref().unwrap_or_default(), context.json);
            PieceSpec { goal: goal.or(issue.goal), ..issue }
        }
        None => PieceSpec {
            name: name_for(goal.as_deref(), spec_file.as_ref(), is_taken),
            goal,
            spec_file,
            ..PieceSpec::default()
        },
    };
    (spec.name, spec.base) = (args.name.unwrap_or(spec.name), args.base);
    config::set_in(&mut spec, &args.set)?;
    let mut spec = spec.checked().map_err(Refusal::from)?;
    for line in suggestions::adopt(context, &project, &mut spec)? {
        output::notice(&line, context.json);
    }
    let changes = subscribe(context, &args.following)?;
    billing::announce_for(context, &spec, SettingsOf::Project(project.id))?;
    let started = context.start(RunPiece { project: project.id, spec, turn: args.turn.into() });
    let piece = started.map_err(|refusal| match refusal.code {
        Code::PieceDiffers | Code::NameTaken => {
            refusal.hint("Give this one another name with --name.")
        }
        _ => refusal,
    })?;
    let log = EventLog::new(project.id, Some(piece.id));
    follow(context, changes, log, piece, &args.following, SuccessRule::Plan)
}

pub fn replan(
    context: &Context,
    name: &str,
    feedback: Option<String>,
    following: &FollowArgs,
) -> CommandResult {
    let project = context.project()?.id;
    let piece = context.piece_in(project, name)?;
    let changes = subscribe(context, following)?;
    let log = EventLog::from_now(&context.engine, project, piece)?;
    let view = context.engine.call_once(Replan { piece, feedback })?;
    follow(context, changes, log, view, following, SuccessRule::Plan)
}
