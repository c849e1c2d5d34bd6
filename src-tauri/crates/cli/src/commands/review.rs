//! Review, and what follows it.

use std::process::ExitCode;

use reprise_api::{
    ActOnPiece, AddFollowUp, Call, DiffScope, GetPatch, GetPiece, GetReview, MergePiece, PieceView,
    ReviewView, SyncPiece,
};
use reprise_core::diff::{DiffFile, FileContent, MergeMethod};
use reprise_core::{Code, Comment, PieceAction, PieceId, Refusal, counted};
use serde_json::json;

use super::run::{SuccessRule, follow, subscribe};
use super::{billing, steer};
use crate::args::{FollowUpArgs, MergeArgs, ReviewArgs, ReviewCommands, SyncArgs};
use crate::context::Context;
use crate::exit::CommandResult;
use crate::follow::EventLog;
use crate::{output, show};

pub fn run(context: &Context, command: ReviewCommands) -> CommandResult {
    match command {
        ReviewCommands::Review(args) => review(context, args),
        ReviewCommands::Try(args) => super::tryout::run(context, args),
        ReviewCommands::FollowUp(args) => follow_up(context, args),
        ReviewCommands::Sync(args) => sync(context, args),
        ReviewCommands::Merge(args) => merge(context, args),
        ReviewCommands::Pr(args) => super::pull_request::run(context, args),
        ReviewCommands::Close(piece) => close(context, &piece.name),
    }
}

fn review(context: &Context, args: ReviewArgs) -> CommandResult {
    if args.verdict {
        return steer::piece(context, &args.piece.name, PieceAction::AskForVerdict);
    }
    let piece = context.piece(&args.piece.name)?;
    let scope = args.task.clone().map_or(DiffScope::Piece, |task| DiffScope::Task { task });
    let review = context.engine.call(GetReview { piece, scope, into: args.into, remote: None })?;
    if args.patch || !args.file.is_empty() {
        return patches(context, piece, &review.files, &args.file);
    }
    let view = context.engine.call(GetPiece { piece })?;
    let commands = context.commands(&view);
    context
        .print(&review, || show::review::summary(&review, &view, args.task.as_deref(), &commands))
}

/// Prints one file at a time, so that a large diff is never all in memory.
fn patches(
    context: &Context,
    piece: PieceId,
    files: &[DiffFile],
    paths: &[String],
) -> CommandResult {
    let is_under = |file: &DiffFile, path: &str| {
        std::path::Path::new(&file.path).starts_with(path.trim_start_matches("./"))
    };
    if let Some(path) = paths.iter().find(|path| !files.iter().any(|file| is_under(file, path))) {
        let known = files.iter().map(|file| file.path.as_str());
        let refusal = Refusal::new(Code::BadUsage, format!("Nothing has changed in `{path}`."));
        return Err(refusal.suggest(path, known, "Name it from the top of the repository.").into());
    }
    let is_wanted =
        |file: &&DiffFile| paths.is_empty() || paths.iter().any(|it| is_under(file, it));
    for file in files.iter().filter(is_wanted) {
        let [old, new] = [&file.old, &file.new].map(|side| side.clone().map(|it| it.object));
        let read = || context.engine.call(GetPatch { piece, old, new, whole: false });
        let patch = (file.content == FileContent::Text).then(read).transpose()?.unwrap_or_default();
        context
            .print(&json!({"file": file, "patch": patch}), || show::review::patch(file, &patch))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn follow_up(context: &Context, args: FollowUpArgs) -> CommandResult {
    let piece = context.piece(&args.piece.name)?;
    let comment = match args.finding {
        Some(number) => finding(context, piece, number)?,
        None => Comment {
            text: args.text.unwrap_or_default(),
            path: args.file,
            line: args.line,
            version: None,
        },
    };
    let view = context.engine.call_once(AddFollowUp { piece, comment })?;
    let id = view.tasks.last().map(|task| task.id.as_str());
    context.print(&view, || show::piece::after_action(&view, id, &context.commands(&view)))
}

fn finding(context: &Context, piece: PieceId, number: usize) -> Result<Comment, Refusal> {
    let verdict = context.engine.call(GetPiece { piece })?.verdict;
    let findings = verdict.map(|verdict| verdict.findings).unwrap_or_default();
    findings.get(number.wrapping_sub(1)).cloned().ok_or_else(|| {
        let has = counted(findings.len(), "finding");
        Refusal::new(Code::BadUsage, format!("There is no finding {number}: the piece has {has}."))
            .hint("`reprise review` lists them.")
    })
}

fn sync(context: &Context, args: SyncArgs) -> CommandResult {
    let SyncArgs { piece, from, into, keep_extras, following } = args;
    let project = context.project()?.id;
    let piece = context.piece_in(project, &piece.name)?;
    let changes = subscribe(context, &following)?;
    let log = EventLog::from_now(&context.engine, project, piece)?;
    let synced = context.engine.call_once(SyncPiece { piece, from, into, keep_extras })?;
    if synced.task.is_some() {
        // A conflict would start an agent, which someone pays for.
        billing::announce(context, synced.piece.billing.as_deref());
        return follow(context, changes, log, synced.piece, &following, SuccessRule::Success);
    }
    let text = format!("The piece has all of {} already. No task was added.", synced.base);
    context.print(&synced.piece, || show::sentence(&text))
}

fn merge(context: &Context, args: MergeArgs) -> CommandResult {
    let piece = context.piece(&args.piece.name)?;
    let methods = [
        (args.squash, MergeMethod::Squash),
        (args.no_squash, MergeMethod::Merge),
        (args.ff, MergeMethod::FastForward),
    ];
    let method = methods.into_iter().find_map(|(is_named, method)| is_named.then_some(method));
    let (into, message) = (args.into, args.message);
    if !args.no_gate {
        announce_gate(context, piece, into.clone(), |review| review.merge?.gate);
    }
    let (seen, no_gate) = (None, args.no_gate);
    let call = MergePiece { piece, method, into, message, seen, with_extras: false, no_gate };
    let merged = confirm_extras(context, "Merge that too?", |with_extras| {
        conclude(context, piece, MergePiece { with_extras, ..call.clone() })
    })?;
    context.print(&merged, || show::review::merged(&merged))
}

fn close(context: &Context, name: &str) -> CommandResult {
    let piece = context.piece(name)?;
    let view = conclude(context, piece, ActOnPiece { piece, action: PieceAction::Close })?;
    context.print(&view, || show::piece::after_action(&view, None, &context.commands(&view)))
}

/// Tells the user if a gate will run first, since it may take long. A refusal is ignored here,
/// because the request that follows reports it.
pub(super) fn announce_gate(
    context: &Context,
    piece: PieceId,
    into: Option<String>,
    pending_gate: fn(ReviewView) -> Option<String>,
) {
    let review =
        context.engine.call(GetReview { piece, scope: DiffScope::Piece, into, remote: None });
    if let Some(gate) = review.ok().filter(|it| it.state.is_finished()).and_then(pending_gate) {
        let text = format!("These files have not passed the gate, so `{gate}` runs first.");
        output::notice(&text, context.json);
    }
}

/// Calls `send` without agreeing to extras. If the engine refuses and names them, this asks the
/// user and sends again with the agreement.
pub(super) fn confirm_extras<T>(
    context: &Context,
    question: &str,
    send: impl Fn(bool) -> Result<T, Refusal>,
) -> Result<T, Refusal> {
    match send(false) {
        Err(Refusal { code: Code::NeedsConfirmation, message, hint, .. }) => {
            if context.yes {
                output::notice(&message, context.json);
            }
            context.confirm(&format!("{message}\n{}", hint.unwrap_or_default()), question)?;
            send(true)
        }
        sent => sent,
    }
}

/// Sends a request that takes the piece out of Review, and tells the user if that stopped its
/// verdict.
pub(super) fn conclude<C: Call>(
    context: &Context,
    piece: PieceId,
    call: C,
) -> Result<C::Reply, Refusal> {
    let read = || context.engine.call(GetPiece { piece });
    let had_pending_verdict = read()?.being_judged;
    let reply = context.engine.call_once(call)?;
    let lacks_verdict = |view: PieceView| view.conclusion.is_some() && view.verdict.is_none();
    if had_pending_verdict && read().is_ok_and(lacks_verdict) {
        output::notice("The verdict was not in yet, and is stopped.", context.json);
    }
    Ok(reply)
}
