//! Ctrl-C, and the signals that ask a process to end.

use std::future::poll_fn;
use std::task::{Context, Poll};
use std::{io, process};

/// A poll function that gives a shell's exit code for its signal, once that signal has arrived.
type Listener = Box<dyn FnMut(&mut Context<'_>) -> Poll<u8> + Send>;

/// Calls `notify` for the first signal. After that, Ctrl-C ends the process at once.
pub fn on_first(termination: bool, notify: impl FnOnce(u8) + Send + 'static) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let mut listeners = runtime.block_on(async { listeners(termination) })?;
    reprise_host::shortage::spawn_when_possible(move || {
        notify(runtime.block_on(poll_fn(|context| {
            let mut polls = listeners.iter_mut().map(|listener| listener(context));
            polls.find(Poll::is_ready).unwrap_or(Poll::Pending)
        })));
        // Only Ctrl-C does that. A closing terminal sends several hangups, which must not interrupt
        // a stop.
        process::exit(runtime.block_on(poll_fn(&mut listeners[0])).into())
    });
    Ok(())
}

/// The first listener is for Ctrl-C.
#[cfg(unix)]
fn listeners(termination: bool) -> io::Result<Vec<Listener>> {
    use tokio::signal::unix::{SignalKind, signal};

    let kinds = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()];
    let listen = |&kind: &SignalKind| -> io::Result<Listener> {
        let mut signal = signal(kind)?;
        let exit_code = 128 + kind.as_raw_value() as u8;
        Ok(Box::new(move |context| signal.poll_recv(context).map(|_| exit_code)))
    };
    kinds[..if termination { kinds.len() } else { 1 }].iter().map(listen).collect()
}

/// The first listener is for Ctrl-C.
#[cfg(windows)]
fn listeners(termination: bool) -> io::Result<Vec<Listener>> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};

    let mut interrupt = ctrl_c()?;
    let mut listeners: Vec<Listener> =
        vec![Box::new(move |context| interrupt.poll_recv(context).map(|_| 130))];
    if termination {
        let (mut terminate, mut hangup) = (ctrl_break()?, ctrl_close()?);
        listeners.push(Box::new(move |context| terminate.poll_recv(context).map(|_| 143)));
        listeners.push(Box::new(move |context| hangup.poll_recv(context).map(|_| 129)));
    }
    Ok(listeners)
}
