//! Updates the tray's count, and sends one notification when something new needs the user.

use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::Duration;

use reprise_api::{GetNeedsYou, NeedView, NeedsYou, PieceNeeds};
use reprise_core::text::headline;
use tauri::{AppHandle, Manager};
use tauri_plugin_notification::NotificationExt;

use crate::{engine, instance, tray};

/// Waiting this long lets tasks that fail together share one notification.
const BATCH_DELAY: Duration = Duration::from_secs(1);
const LINE_CHARS: usize = 140;

struct Notifier(SyncSender<()>);

/// Has the notifier read the needs again. Before the notifier exists this does nothing, since it
/// reads them when it starts.
pub fn refresh(app: &AppHandle) {
    // If the channel is full, a refresh is already pending.
    let _ = app.try_state::<Notifier>().map(|notifier| notifier.0.try_send(()));
}

pub fn spawn(app: AppHandle) {
    let (sender, due) = mpsc::sync_channel(1);
    app.manage(Notifier(sender));
    refresh(&app);
    thread::spawn(move || {
        let mut known: Option<NeedsYou> = None;
        for () in due {
            if known.is_some() {
                thread::sleep(BATCH_DELAY);
            }
            let asked = engine::client(&app).and_then(|client| client.call(GetNeedsYou {}));
            let Ok(needs) = asked else { continue };
            if known.as_ref().map_or(0, |known| known.count) != needs.count {
                tray::show_count(&app, needs.count);
            }
            // The first reading sends no notification, since the window's first screen shows those
            // needs.
            let news = known.and_then(|known| notification_text(&known, &needs));
            if let Some((title, body)) = news.filter(|_| !is_window_focused(&app))
                && let Err(error) =
                    app.notification().builder().title(title).body(defuse_markup(&body)).show()
            {
                eprintln!("A desktop notification could not be shown: {error}");
            }
            known = Some(needs);
        }
    });
}

fn is_window_focused(app: &AppHandle) -> bool {
    instance::window(app).is_some_and(|window| {
        window.is_visible().unwrap_or(false) && window.is_focused().unwrap_or(false)
    })
}

/// Replaces angle brackets. Linux's notification servers interpret markup in the body, which may be
/// an agent's text.
fn defuse_markup(body: &str) -> String {
    if cfg!(target_os = "linux") {
        body.replace('<', "‹").replace('>', "›")
    } else {
        body.into()
    }
}

/// Returns the title and body of a notification, if any need is new.
fn notification_text(before: &NeedsYou, now: &NeedsYou) -> Option<(String, String)> {
    let is_new = |(piece, need): &(&PieceNeeds, &NeedView)| {
        let id = piece.piece.summary.id;
        // If the piece's earlier list was cut short, this need may have been among the unlisted
        // ones.
        let was_cut = |it: &PieceNeeds| it.piece.summary.id == id && it.unlisted > 0;
        let lists = |it: &PieceNeeds| it.needs.iter().any(|known| known.key == need.key);
        need.is_news && !before.pieces.iter().any(|it| was_cut(it) || lists(it))
    };
    let is_new_hold = |need: &&NeedView| before.holds.iter().all(|it| it.need.key != need.key);
    let holds = now.holds.iter().map(|it| &it.need).filter(is_new_hold).map(|need| (None, need));
    let all = now.pieces.iter().flat_map(|piece| piece.needs.iter().map(move |need| (piece, need)));
    let mut news = holds.chain(all.filter(is_new).map(|(piece, need)| (Some(piece), need)));
    let (piece, need) = news.next().filter(|_| now.notifications)?;
    let name = piece.map(|it| format!("{}: ", it.piece.summary.name)).unwrap_or_default();
    let title = format!("{name}{}", headline(&need.title, LINE_CHARS));
    let label = need.task.as_ref().and_then(|task| task.failure.as_ref()?.label.as_ref());
    let label = label.map(|label| format!("{label}: ")).unwrap_or_default();
    let more = match news.count() {
        0 => String::new(),
        count => format!("\nAnd {count} more in Needs You."),
    };
    Some((title, format!("{label}{}{more}", headline(&need.reason, LINE_CHARS))))
}
