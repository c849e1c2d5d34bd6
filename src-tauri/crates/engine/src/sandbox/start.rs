//! What a start checks of the sandbox, and what it tells a person.

use std::path::Path;

use reprise_core::flow::Flow;
use reprise_core::{Code, Environment, PieceId, ProjectId, Refusal, reach};

use super::{Guest, HAS_OWN, trial};
use crate::handle::Handle;

const NONE_ON_WINDOWS: &str = "Reprise has no sandbox on Windows yet. Tasks would be able to read, change \
                               and delete whatever you can, your keys and your other projects included.";
const OFF: &str = "The sandbox is off, so its tasks can read and change whatever you can.";
const SHARED_NETWORK: &str = "Tasks share this machine's network, since pasta is missing or does not work here. Two \
                              that bind one port clash, unless they use `$REPRISE_PORT`.";
const AGENTS_ALONE: &str = "On macOS only the agents' own sandboxes confine. Commands, `setup`, the gate and hooks \
                            can reach whatever you can.";

/// It never lets a piece start without the sandbox that it asks for.
pub fn check_start(
    handle: &Handle,
    project: ProjectId,
    environment: &Environment,
) -> Result<(), Refusal> {
    if cfg!(windows) {
        let hint = "To accept that, once for all pieces: `reprise config --app sandbox=off`.";
        return Err(Refusal::new(Code::NoSandbox, NONE_ON_WINDOWS).hint(hint));
    }
    let environment = environment.clone();
    let sandboxes =
        handle.ask(move |engine| engine.sandboxes_for(project, &Flow::default(), &environment))?;
    match HAS_OWN.then(|| sandboxes.try_tools()) {
        Some(Err(cause)) => {
            let message =
                format!("Nothing was started, since tasks can have no sandbox here: {cause}");
            Err(Refusal::new(Code::NoSandbox, message).hint(trial::fix(&cause)))
        }
        _ => Ok(()),
    }
}

pub fn notices(handle: &Handle, piece: PieceId) -> Result<Vec<String>, Refusal> {
    let (sandboxes, agents) = handle.ask(move |engine| {
        let piece = engine.world.piece(piece)?;
        Ok((engine.sandboxes(piece)?, piece.agents(piece.flow())))
    })?;
    if !sandboxes.is_on {
        return Ok(vec![OFF.to_owned()]);
    }
    let (environment, checkout) = (&sandboxes.environment, Path::new(&sandboxes.checkout));
    let needs = Vec::from_iter(
        agents.into_iter().map(|agent| reprise_agents::needs(agent, environment, checkout)),
    );
    let mut withheld = sandboxes.withheld(environment, Guest::Other);
    withheld.retain(|name| {
        !reach::is_session_variable(name) && !needs.iter().any(|it| it.claims(name))
    });
    let opened = Vec::from_iter(reach::openings(&sandboxes.allow));
    let notices = [
        (!opened.is_empty())
            .then(|| format!("`allow` opens its sandbox to: {}.", opened.join(", "))),
        withheld.first().map(|first| {
            format!(
                "Its tasks lack these variables: {}. To pass one on, add `${first}` to `allow`.",
                withheld.join(", ")
            )
        }),
        (!HAS_OWN).then(|| AGENTS_ALONE.to_owned()),
        (HAS_OWN && sandboxes.tools().is_ok_and(|tools| tools.pasta.is_none()))
            .then(|| SHARED_NETWORK.to_owned()),
    ];
    Ok(notices.into_iter().flatten().collect())
}
