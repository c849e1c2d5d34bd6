//! The tray icon, with the count of what needs the user. A desktop may have no tray.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Once;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;
use std::time::Duration;

use tauri::image::Image;
use tauri::menu::{MenuBuilder, MenuItem};
use tauri::tray::{TrayIcon, TrayIconBuilder};
use tauri::{AppHandle, Manager, Wry};

use crate::instance;
use crate::menu::{MenuCommand, QUIT, SHOW};

const DOT: [u8; 4] = [0xe5, 0x48, 0x4d, 0xff];
/// The icon is added late, because adding it blocks the main thread, which the web view needs for
/// its first paint.
const ADD_DELAY: Duration = Duration::from_secs(1);

static ADDING: Once = Once::new();
static COUNT: AtomicU32 = AtomicU32::new(0);

struct Tray {
    icon: TrayIcon,
    needs_you: MenuItem<Wry>,
}

pub fn add_soon(app: AppHandle) {
    thread::spawn(move || {
        thread::sleep(ADD_DELAY);
        // This fails only if the app is ending.
        let _ = app.clone().run_on_main_thread(move || add(&app));
    });
}

fn add(app: &AppHandle) {
    // On Linux the tray library is loaded on first use, and panics if it is not installed.
    ADDING.call_once(|| match catch_unwind(AssertUnwindSafe(|| build(app))) {
        Ok(Ok(tray)) => {
            app.manage(tray);
            draw_count(app, COUNT.load(Ordering::SeqCst));
        }
        _ => eprintln!("Reprise goes on without a tray icon."),
    });
}

fn build(app: &AppHandle) -> tauri::Result<Tray> {
    let needs_you =
        MenuItem::with_id(app, MenuCommand::NeedsYou.id(), count_label(0), true, None::<&str>)?;
    let menu = MenuBuilder::new(app).item(&needs_you).text(SHOW, "Open Reprise").separator();
    let menu = menu.text(QUIT, "Quit Reprise").build()?;
    let builder = TrayIconBuilder::new().menu(&menu).temp_dir_path(app.path().app_cache_dir()?);
    let builder = icon_image(app, 0).into_iter().fold(builder, TrayIconBuilder::icon);
    Ok(Tray { icon: builder.tooltip("Reprise").build(app)?, needs_you })
}

pub fn show_count(app: &AppHandle, count: u32) {
    COUNT.store(count, Ordering::SeqCst);
    draw_count(app, count);
}

/// Shows the count in several ways, since each desktop supports only some of them.
fn draw_count(app: &AppHandle, count: u32) {
    let badge = (count > 0).then_some(i64::from(count));
    let _ = instance::window(app).map(|window| window.set_badge_count(badge));
    let Some(tray) = app.try_state::<Tray>() else { return };
    let _ = tray.icon.set_icon(icon_image(app, count));
    let _ = tray.icon.set_title(Some(badge.map(|count| count.to_string()).unwrap_or_default()));
    let _ = tray.icon.set_tooltip(Some(format!("Reprise: {}", count_label(count))));
    let _ = tray.needs_you.set_text(count_label(count));
}

fn count_label(count: u32) -> String {
    if count == 0 { "Nothing Needs You".to_owned() } else { format!("Needs You ({count})") }
}

/// The app's icon, with a dot in its corner while something needs the user.
fn icon_image(app: &AppHandle, count: u32) -> Option<Image<'static>> {
    let icon = app.default_window_icon()?;
    let (width, mut pixels) = (icon.width(), icon.rgba().to_vec());
    let radius = width / 4;
    for (pixel, at) in pixels.chunks_exact_mut(4).zip(0..).filter(|_| count > 0) {
        let (x, y) = ((at % width).abs_diff(width - radius), (at / width).abs_diff(radius));
        if x * x + y * y < radius * radius {
            pixel.copy_from_slice(&DOT);
        }
    }
    Some(Image::new_owned(pixels, width, icon.height()))
}

/// Whether a hidden window could be brought back from the tray. The icon is added now if it has not
/// been yet.
pub fn is_usable(app: &AppHandle) -> bool {
    add(app);
    app.try_state::<Tray>().is_some() && desktop_shows_trays()
}

/// Asks whether anything displays tray icons. Plain GNOME accepts the icon but shows it nowhere.
#[cfg(target_os = "linux")]
fn desktop_shows_trays() -> bool {
    use gtk::gio::{self, BusType, Cancellable, DBusCallFlags};
    use gtk::prelude::ToVariant;

    const BUS: &str = "org.freedesktop.DBus";
    const TIMEOUT_MS: i32 = 2000;
    let name = ("org.kde.StatusNotifierWatcher",).to_variant();
    let reply = gio::bus_get_sync(BusType::Session, Cancellable::NONE).and_then(|bus| {
        let (path, method) = ("/org/freedesktop/DBus", "NameHasOwner");
        let (flags, never) = (DBusCallFlags::NONE, Cancellable::NONE);
        bus.call_sync(Some(BUS), path, BUS, method, Some(&name), None, flags, TIMEOUT_MS, never)
    });
    reply.is_ok_and(|reply| reply.get() == Some((true,)))
}

#[cfg(not(target_os = "linux"))]
fn desktop_shows_trays() -> bool {
    true
}
