//! Around the window: the tray, notifications, the menu's keys, one instance, and its place.

use std::fs;

use gtk::gio::{Cancellable, DBusCallFlags, DBusConnection, DBusConnectionFlags};
use gtk::prelude::ToVariant;
use reprise_testkit::{Background, Sandbox, is_running};

use crate::driver::{Display, tool};
use crate::window::{Window, sandbox};

const BUS: &str = "org.freedesktop.DBus";

/// A session bus of the test's own, which starts no services. It seems to have a tray and a
/// notification server, and what is said to them is recorded.
struct Desktop {
    monitor: Background,
    _services: DBusConnection,
    _bus: Background,
}

impl Desktop {
    fn start(sandbox: &mut Sandbox) -> Self {
        let address = format!("unix:path={}/bus", sandbox.root().display());
        let config = sandbox.root().join("bus.conf");
        let policy = r#"<allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/>"#;
        let body =
            format!(r#"<listen>{address}</listen><policy context="default">{policy}</policy>"#);
        fs::write(&config, format!("<busconfig><type>session</type>{body}</busconfig>")).unwrap();
        let mut daemon = sandbox.command(tool("dbus-daemon"));
        let bus = Background::of(daemon.arg("--print-address").arg("--config-file").arg(config));
        sandbox.wait_until("the bus listens", || !bus.stdout_so_far().is_empty());
        sandbox.set_var("DBUS_SESSION_BUS_ADDRESS", &address);

        let flags = DBusConnectionFlags::AUTHENTICATION_CLIENT
            | DBusConnectionFlags::MESSAGE_BUS_CONNECTION;
        let never = Cancellable::NONE;
        let services = DBusConnection::for_address_sync(&address, flags, None, never).unwrap();
        for name in ["org.kde.StatusNotifierWatcher", "org.freedesktop.Notifications"] {
            let (wanted, flags) = ((name, 0u32).to_variant(), DBusCallFlags::NONE);
            let (path, method) = ("/org/freedesktop/DBus", "RequestName");
            services
                .call_sync(Some(BUS), path, BUS, method, Some(&wanted), None, flags, -1, never)
                .unwrap();
        }
        let monitor = Background::of(&mut sandbox.command(tool("dbus-monitor")));
        sandbox.wait_until("the monitor listens", || !monitor.stdout_so_far().is_empty());
        Self { monitor, _services: services, _bus: bus }
    }

    #[track_caller]
    fn hears(&self, sandbox: &Sandbox, words: &str) {
        let is_said = || self.monitor.stdout_so_far().contains(words);
        sandbox.wait_until(&format!("the desktop hears `{words}`"), is_said);
    }

    #[track_caller]
    fn tray_shows(&self, sandbox: &Sandbox, count: u32) {
        self.hears(sandbox, &format!("member=XAyatanaNewLabel\n   string \"{count}\""));
    }

    fn notifications(&self) -> usize {
        self.monitor.stdout_so_far().matches("member=Notify\n").count()
    }
}

impl Display {
    fn shows_window(&self) -> bool {
        self.on_window(&[]).code == 0
    }

    /// A real key, which the menu bar hears before the web view.
    fn strike(&self, keys: &str) {
        self.on_window(&["windowfocus", "--sync"]).success();
        self.xdotool(&["key", keys]).success();
    }

    fn start_app(&self, sandbox: &Sandbox) -> Background {
        let mut app = sandbox.command(env!("CARGO_BIN_EXE_reprise-desktop"));
        Background::of(app.env("DISPLAY", &self.name).env("NO_AT_BRIDGE", "1"))
    }
}

#[test]
fn closed_to_the_tray_it_counts_and_notifies_until_a_second_start_brings_it_back() {
    let mut sandbox = sandbox();
    let desktop = Desktop::start(&mut sandbox);
    let fails = |name: &str| format!("[[task]]\nid = '{name}'\ncommand = 'hold {name}; exit 1'");
    sandbox.start("loud", &fails("a"));
    sandbox.start("quiet", &fails("b"));
    let window = Window::open(&sandbox);
    let display = window.driver.display();
    desktop.hears(&sandbox, "RegisterStatusNotifierItem");
    display.strike("ctrl+3");
    window.header().shows("Health");

    display.strike("ctrl+w");
    window.dialog().shows("Does Not Stop the Work").shows("stays in the tray").press("Cancel");
    window.dialog().closes();
    display.strike("ctrl+w");
    sandbox.wait_until("the window is hidden", || !display.shows_window());

    sandbox.reprise(&["config", "--app", "notifications=false"]).success();
    sandbox.release("b");
    desktop.tray_shows(&sandbox, 1);
    sandbox.reprise(&["config", "--app", "notifications=true"]).success();
    sandbox.release("a");
    desktop.tray_shows(&sandbox, 2);
    desktop.hears(&sandbox, "loud: a");
    assert_eq!(desktop.notifications(), 1);

    display.start_app(&sandbox).finish().success();
    sandbox.wait_until("the window is back", || display.shows_window());
    window.part("Needs You").shows("2");
}

#[test]
fn without_the_trays_library_closing_quits_and_the_next_window_is_in_the_same_place() {
    let mut sandbox = sandbox();
    for name in ["libayatana-appindicator3.so", "libappindicator3.so"] {
        for ending in ["", ".1"] {
            fs::write(sandbox.home().join(format!("{name}{ending}")), "").unwrap();
        }
    }
    sandbox.set_var("LD_LIBRARY_PATH", sandbox.home().to_str().unwrap());
    sandbox.start("p", "[[task]]\nid = 'a'\ncommand = 'hold a; echo a > a.txt'");
    let display = Display::start(&sandbox);
    let is_placed = || {
        let said = display.on_window(&["getwindowgeometry"]).stdout;
        said.contains("120,70") && said.contains("1010x720")
    };

    let loader_log = sandbox.root().join("loader");
    sandbox.set_var("LD_DEBUG", "libs");
    sandbox.set_var("LD_DEBUG_OUTPUT", loader_log.to_str().unwrap());
    let app = display.start_app(&sandbox);
    let loader_log = loader_log.with_extension(app.pid().to_string());
    sandbox.set_var("LD_DEBUG", "");
    sandbox.wait_until("the window shows", || display.shows_window());
    display.on_window(&["windowmove", "120", "70", "windowsize", "1010", "720"]).success();
    sandbox.wait_until("the window has moved", is_placed);
    sandbox.wait_until("the app has quit", || {
        if display.on_window(&["windowfocus"]).code == 0 {
            display.xdotool(&["key", "ctrl+w"]);
        }
        !is_running(app.pid())
    });
    assert!(app.finish().success().stderr.contains("without a tray icon"));
    // A key that is released while Xlib is taken down crashes the app, though only now and then.
    let loaded = fs::read_to_string(loader_log).unwrap();
    let xlib_had = |step| loaded.lines().any(|it| it.contains(step) && it.contains("libX11.so"));
    assert!(xlib_had("calling init") && !xlib_had("calling fini"));
    sandbox.release("a");
    sandbox.expect_at_rest("p", "review: a done");

    let _app = display.start_app(&sandbox);
    sandbox.wait_until("the window is where it was", is_placed);
}
