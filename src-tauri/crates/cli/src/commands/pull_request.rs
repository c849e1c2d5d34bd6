//! `pr`: opening a pull request, looking at it, and answering it.

use reprise_api::{
    AnswerPullRequest, Answered, CheckPullRequest, DraftPullRequest, OpenPullRequest,
};
use reprise_core::{Code, PieceId, Refusal, Response};

use super::billing;
use super::review::{announce_gate, conclude, confirm_extras};
use crate::args::PrArgs;
use crate::context::Context;
use crate::exit::CommandResult;
use crate::{output, show};

pub fn run(context: &Context, args: PrArgs) -> CommandResult {
    let piece = context.piece(&args.piece.name)?;
    if args.print {
        let draft = context.engine.call(DraftPullRequest { piece })?;
        return context.print(&draft, || show::review::draft(&draft));
    }
    if args.status {
        let view = context.engine.call(CheckPullRequest { piece })?;
        return context.print(&view, || show::forge::status(&view, &context.commands(&view)));
    }
    let responses = [
        (args.fix, Response::Fix),
        (args.address, Response::Address),
        (args.update, Response::Update),
        (args.take_in, Response::TakeIn),
    ];
    if let Some((_, response)) = responses.into_iter().find(|it| it.0) {
        return answer(context, piece, response);
    }
    let read = |file: std::path::PathBuf| {
        std::fs::read_to_string(&file).map_err(|error| {
            Refusal::new(Code::BadUsage, format!("{} cannot be read: {error}.", file.display()))
                .hint("Name a text file that holds the description.")
        })
    };
    let call = OpenPullRequest {
        piece,
        remote: args.remote,
        target: args.into,
        title: args.title,
        body: args.body.or(args.body_file.map(read).transpose()?),
        draft: args.draft,
        seen: None,
        with_extras: false,
        no_gate: args.no_gate,
    };
    if !args.no_gate {
        announce_gate(context, piece, None, |review| review.gate_before_push);
    }
    let sent = confirm_extras(context, "Push that too?", |with_extras| {
        conclude(context, piece, OpenPullRequest { with_extras, ..call.clone() })
    })?;
    if let Some(problem) = &sent.problem {
        output::notice(problem, context.json);
    }
    context.print(&sent, || show::review::sent(&sent))
}

fn answer(context: &Context, piece: PieceId, response: Response) -> CommandResult {
    let Answered { task, piece } =
        context.engine.call_once(AnswerPullRequest { piece, response })?;
    if task.is_some() {
        billing::announce(context, piece.billing.as_deref());
    }
    context.print(&piece, || match &task {
        Some(task) => show::piece::after_action(&piece, Some(task), &context.commands(&piece)),
        None => show::sentence("The piece has all of that already. No task was added."),
    })
}
