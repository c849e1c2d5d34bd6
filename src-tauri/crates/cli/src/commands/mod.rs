//! One file for each group of commands.

mod config;
mod engine;
mod look;
mod run;
mod steer;
mod transcript;

use reprise_core::{PieceAction, TaskCommand};

use crate::args::{Cli, Command, EngineCommand, TaskName};
use crate::connection::Connection;
use crate::context::Context;
use crate::exit::Outcome;

pub fn dispatch(Cli { command, json, repo, yes }: Cli) -> Outcome {
    // Not built up front: a keeper has only its launch's folder, and may have no data folder.
    let context = || Connection::new(json).map(|engine| Context { engine, json, yes, repo });
    match command {
        Command::Run { file, following } => run::run(&context()?, &file, &following),
        Command::Demo(following) => run::demo(context()?, &following),
        Command::Wait { piece, timeout } => run::wait(&context()?, &piece.name, timeout),
        Command::Status { piece: Some(piece) } => look::status(&context()?, &piece),
        Command::Status { piece: None } => look::list(&context()?),
        Command::Events { piece, follow } => look::events(&context()?, piece.as_deref(), follow),
        Command::Export(piece) => look::export(&context()?, &piece.name),
        Command::Transcript(args) => transcript::print(&context()?, args),
        Command::Config(args) => config::configure(&context()?, args),
        Command::Start(piece) => steer::piece(&context()?, &piece.name, PieceAction::Start),
        Command::Pause(piece) => steer::piece(&context()?, &piece.name, PieceAction::Pause),
        Command::Resume(piece) => steer::piece(&context()?, &piece.name, PieceAction::Resume),
        Command::Advance(piece) => steer::piece(&context()?, &piece.name, PieceAction::Advance),
        Command::Stop { piece, task: None } => {
            steer::piece(&context()?, &piece.name, PieceAction::Stop)
        }
        Command::Stop { piece, task: Some(id) } => {
            steer::task(&context()?, TaskName { piece: piece.name, id }, TaskCommand::Stop)
        }
        Command::Continue { task, message } => {
            steer::task(&context()?, task, TaskCommand::Continue { message })
        }
        Command::Retry(args) => steer::retry(&context()?, args),
        Command::Skip(task) => steer::task(&context()?, task, TaskCommand::Skip),
        Command::Complete(task) => steer::task(&context()?, task, TaskCommand::Complete),
        Command::Again(task) => steer::task(&context()?, task, TaskCommand::Again),
        Command::TryAgain(task) => steer::task(&context()?, task, TaskCommand::TryAgain),
        Command::Engine(EngineCommand::Start) => engine::start(&context()?),
        Command::Engine(EngineCommand::Status) => engine::status(&context()?),
        Command::Engine(EngineCommand::Stop) => engine::stop(&context()?),
        Command::Engine(EngineCommand::Serve) => Ok(engine::serve()),
        Command::Keeper { folder } => Ok(reprise_host::run_keeper(&folder)),
        Command::ScriptedAgent { arguments } => Ok(reprise_agents::run_scripted(&arguments)),
    }
}
