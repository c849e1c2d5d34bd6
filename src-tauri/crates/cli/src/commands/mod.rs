//! One file for each group of commands.

mod awaited;
mod billing;
mod clean;
mod completions;
mod config;
mod edit;
mod engine;
mod import;
mod look;
mod morning;
mod plan;
mod pull_request;
mod report;
mod review;
mod run;
mod serve;
mod service;
mod steer;
mod suggestions;
mod transcript;
mod tryout;
mod upkeep;

use reprise_core::Refusal;
use reprise_core::{PieceAction, TaskCommand};

use crate::UiFiles;
use crate::args::ServiceCommand;
use crate::args::{
    AgentCommands, Cli, Command, EngineCommand, LookCommands, PieceCommands, RunCommands,
    TaskCommands, UpkeepCommands,
};
use crate::connection::Connection;
use crate::context::Context;
use crate::exit::CommandResult;

pub fn dispatch(Cli { command, json, repo, yes }: Cli, ui_files: UiFiles) -> CommandResult {
    // The context is built on demand, because a command within a launch has only the launch's
    // folder, and may have no data folder.
    let context = || Connection::new(json).map(|engine| Context { engine, json, yes, repo });
    match command {
        Command::Run(command) => run_command(context()?, command, ui_files),
        Command::Look(command) => look_command(&context()?, command),
        Command::Piece(command) => piece_command(&context()?, command),
        Command::Task(command) => task_command(&context()?, command),
        Command::Review(command) => review::run(&context()?, command),
        Command::Upkeep(command) => upkeep_command(context, command),
        Command::Agent(AgentCommands::Report(command)) => report::record(command, json),
        Command::ScriptedAgent { arguments } => Ok(reprise_agents::run_scripted(&arguments)),
    }
}

fn run_command(context: Context, command: RunCommands, ui_files: UiFiles) -> CommandResult {
    match command {
        RunCommands::Run { file, name, set, turn, following } => {
            run::run(&context, run::read(&file, name, &set)?, turn.into(), &following)
        }
        RunCommands::Plan(args) => plan::plan(&context, args),
        RunCommands::Replan { piece, message, following } => {
            plan::replan(&context, &piece.name, message, &following)
        }
        RunCommands::Import(args) => import::run(&context, args),
        RunCommands::Demo(following) => run::demo(context, &following),
        RunCommands::Start { piece, turn } => steer::start(&context, &piece.name, turn.into()),
        RunCommands::Wait { piece, timeout } => run::wait(&context, &piece.name, timeout),
        RunCommands::Serve(args) => serve::run(context, args, ui_files),
    }
}

fn look_command(context: &Context, command: LookCommands) -> CommandResult {
    use LookCommands::*;
    match command {
        Status { piece: Some(piece), frontier } => look::status(context, &piece, frontier),
        Status { piece: None, frontier: false } => look::list(context),
        Status { piece: None, frontier: true } => look::frontiers(context),
        Events { piece, follow } => look::events(context, piece.as_deref(), follow),
        Transcript(args) => transcript::print(context, args),
        Transcripts(args) => transcript::list(context, args),
        NeedsYou(args) => morning::run(context, args),
        Timeline(piece) => look::timeline(context, &piece.name),
        Analyze(piece) => look::analyze(context, &piece.name),
        Agents => look::agents(context),
        Models { apply } => look::models(context, apply),
        Export(piece) => look::export(context, &piece.name),
    }
}

fn piece_command(context: &Context, command: PieceCommands) -> CommandResult {
    use PieceCommands::*;
    match command {
        Pause(piece) => steer::piece(context, &piece.name, PieceAction::Pause),
        Drain(piece) => steer::piece(context, &piece.name, PieceAction::Drain),
        Resume(piece) => steer::piece(context, &piece.name, PieceAction::Resume),
        Checkpoint(piece) => steer::piece(context, &piece.name, PieceAction::Checkpoint),
        Advance(piece) => steer::piece(context, &piece.name, PieceAction::Advance),
        Stop { target, force } => steer::stop(context, target, force),
        ForceQuit(target) => steer::stop(context, target, true),
        Add(args) => edit::add(context, *args),
        Edit(args) => edit::replace(context, *args),
        Remove(task) => edit::remove(context, task),
        Config(args) => config::configure(context, args),
    }
}

fn task_command(context: &Context, command: TaskCommands) -> CommandResult {
    use TaskCommands::*;
    let (task, command) = match command {
        Nudge { task, text } => return awaited::nudge(context, &task, &text),
        Diagnose(task) => return awaited::diagnose(context, &task),
        TakeOver(task) => return awaited::take_over(context, &task),
        Retry(args) => return steer::retry(context, args),
        WrapUp(task) => (task, TaskCommand::WrapUp),
        Unblock { task, message, rebase } => (task, TaskCommand::Unblock { message, rebase }),
        Approve(task) => (task, TaskCommand::Approve),
        Ack(task) => (task, TaskCommand::Ack),
        Continue { task, message } => (task, TaskCommand::Continue { message }),
        Skip(task) => (task, TaskCommand::Skip),
        Complete(task) => (task, TaskCommand::Complete),
        Again(task) => (task, TaskCommand::Again),
        TryAgain(task) => (task, TaskCommand::TryAgain),
        Land(task) => (task, TaskCommand::Land),
    };
    steer::task(context, &task, command)
}

fn upkeep_command(
    context: impl FnOnce() -> Result<Context, Refusal>,
    command: UpkeepCommands,
) -> CommandResult {
    use UpkeepCommands::*;
    match command {
        Doctor { trial: Some(agent), .. } => upkeep::trial(&context()?, agent),
        Doctor { fix, no_pod, trial: None } => upkeep::doctor(&context()?, fix, !no_pod),
        Completions { shell } => completions::print(shell),
        Recover(task) => steer::task(&context()?, &task, TaskCommand::Recover),
        Restore { snapshot, folder } => upkeep::restore(&context()?, &snapshot, &folder),
        Clean(args) => clean::clean(&context()?, &args),
        Reset(piece) => steer::piece(&context()?, &piece.name, PieceAction::Reset),
        Delete { piece, purge } => upkeep::delete(&context()?, &piece.name, purge),
        Notify => upkeep::notify(&context()?),
        Service(ServiceCommand::Install) => service::set_up(&context()?, Some(true)),
        Service(ServiceCommand::Remove) => service::set_up(&context()?, Some(false)),
        Service(ServiceCommand::Status) => service::set_up(&context()?, None),
        Service(ServiceCommand::Run { folder }) => service::run(&folder),
        Engine(EngineCommand::Start) => engine::start(&context()?),
        Engine(EngineCommand::Status) => engine::status(&context()?),
        Engine(EngineCommand::Stop) => engine::stop(&context()?),
        // It builds no context, so that even its failure to find the data folder is printed as JSON.
        Engine(EngineCommand::Serve { replacement }) => Ok(engine::serve(replacement)),
        Engine(EngineCommand::Watch) => Ok(engine::watch(&context()?)),
    }
}
