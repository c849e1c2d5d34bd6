//! Follows a piece until it is at rest.

mod changes;
mod event_log;
mod progress;
pub mod signals;

use std::time::{Duration, Instant};

pub use changes::Changes;
pub use event_log::EventLog;
use reprise_api::{GetPiece, PieceView};

use self::progress::Progress;
use crate::context::Context;
use crate::exit::CommandResult;
use crate::{output, show};

const REDRAW_INTERVAL: Duration = Duration::from_millis(250);

pub enum FollowEnd {
    AtRest(Box<PieceView>),
    TimedOut,
    Signalled { exit_code: u8 },
}

/// The caller must open `changes` before it reads `piece`, so that no change is missed.
pub fn follow_until_rest(
    context: &Context,
    changes: &mut Changes,
    log: &mut EventLog,
    mut piece: PieceView,
    deadline: Option<Instant>,
) -> CommandResult<FollowEnd> {
    let engine = &context.engine;
    let progress = Progress::on_terminal().filter(|_| !context.json);
    let mut new_events = true;
    let mut outdated = false;
    let mut next_refresh = Instant::now();
    loop {
        if new_events && !context.json {
            log.catch_up(engine, |events| match &progress {
                Some(progress) => {
                    progress.print_above(events);
                    Ok(())
                }
                None => output::lines(events.iter().map(|event| show::event::record(event, false))),
            })?;
        }
        if piece.at_rest {
            return Ok(FollowEnd::AtRest(Box::new(piece)));
        }
        if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Ok(FollowEnd::TimedOut);
        }
        let redraw = progress.as_ref().map(|progress| {
            progress.draw(&piece);
            Instant::now() + REDRAW_INTERVAL
        });
        let updates =
            changes.next(engine, Some(piece.id), redraw.into_iter().chain(deadline).min())?;
        if let Some(exit_code) = updates.signal_exit_code {
            return Ok(FollowEnd::Signalled { exit_code });
        }
        new_events = updates.events;
        outdated |= updates.is_any();
        let started = Instant::now();
        if updates.may_be_at_rest || (progress.is_some() && outdated && started >= next_refresh) {
            piece = engine.call(GetPiece { piece: piece.id })?;
            (outdated, new_events) = (false, true);
            // A view of 20,000 tasks is slow to read, so reading is limited to a tenth of the time.
            next_refresh = started + REDRAW_INTERVAL.max(started.elapsed() * 10);
        }
    }
}
