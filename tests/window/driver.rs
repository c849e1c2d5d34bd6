//! A WebDriver server, and one session with the desktop app or with Chromium, all sealed in a sandbox.

use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use minreq::Method;
use reprise_testkit::{Background, PATIENCE, Run, Sandbox, is_running};
use serde_json::{Value, json};

const POLL_EVERY: Duration = Duration::from_millis(10);
/// Loopback needs no proxy, and all else is sent to one that does not exist.
const CHROMIUM_OPTIONS: &str = "--headless --window-size=1280,900 --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync --disable-dev-shm-usage \
    --proxy-server=127.0.0.1:1";

/// What WebDriver said when it refused.
pub type Refused = String;

pub struct Display {
    pub name: String,
    server: Background,
}

impl Display {
    pub fn start(sandbox: &Sandbox) -> Self {
        let mut xvfb = sandbox.command(tool("Xvfb"));
        // Without -noreset it would refuse clients for a moment after the last one has left.
        xvfb.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset"]);
        let server = Background::of(xvfb.args(["-screen", "0", "1440x960x24"]));
        let name = sandbox.wait_for("Xvfb names its display", || {
            server.stdout_so_far().strip_suffix('\n').map(|number| format!(":{number}"))
        });
        Self { name, server }
    }

    /// Runs an `xdotool` command on the app's window. It fails while that is out of sight.
    pub fn on_window(&self, command: &[&str]) -> Run {
        self.xdotool(&[&["search", "--onlyvisible", "--name", "^Reprise$"], command].concat())
    }

    pub fn xdotool(&self, command: &[&str]) -> Run {
        Run::of(Command::new(tool("xdotool")).env_clear().env("DISPLAY", &self.name).args(command))
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        // Asked politely, Xvfb removes its socket.
        end(self.server.pid());
    }
}

pub struct Driver {
    session: String,
    app_pid: u32,
    _server: Background,
    /// Chromium is headless, and has none.
    pub display: Option<Display>,
}

impl Driver {
    pub fn start(sandbox: &Sandbox) -> Self {
        let display = Display::start(sandbox);
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let server = Background::of(
            sandbox
                .command(tool("WebKitWebDriver"))
                .args(["--host=127.0.0.1", &format!("--port={port}")])
                .env("DISPLAY", &display.name)
                .env("TAURI_WEBVIEW_AUTOMATION", "true")
                .env("NO_AT_BRIDGE", "1"),
        );
        let base = format!("http://127.0.0.1:{port}");
        sandbox.wait_until("WebKitWebDriver answers", || {
            is_running(server.pid()) && send(Method::Get, &format!("{base}/status"), None).is_ok()
        });

        // The app must be gone before the sandbox ends the engine, or it would start another.
        let pid_file = sandbox.root().join("app.pid");
        let note_pid = r#"echo $$ > "$0"; exec "$1""#;
        let arguments = json!(["-c", note_pid, pid_file, env!("CARGO_BIN_EXE_reprise-desktop")]);
        let options = json!({"webkitgtk:browserOptions": {"binary": "/bin/sh", "args": arguments}});
        let wanted = json!({"capabilities": {"alwaysMatch": options}});
        let opened = send(Method::Post, &format!("{base}/session"), Some(wanted)).unwrap();
        Self {
            session: format!("{base}/session/{}", opened["sessionId"].as_str().unwrap()),
            app_pid: fs::read_to_string(pid_file).unwrap().trim().parse().unwrap(),
            _server: server,
            display: Some(display),
        }
    }

    /// `phone` is the width and height of a touch screen to emulate.
    pub fn chromium(sandbox: &Sandbox, phone: Option<(u32, u32)>) -> Self {
        let mut command = sandbox.command(tool("chromedriver"));
        // Debian starts Chromium with a script that needs the system's tools.
        let server = Background::of(command.arg("--port=0").env("PATH", "/usr/bin:/bin"));
        let base = sandbox.wait_for("ChromeDriver names its port", || {
            let printed = server.stdout_so_far();
            let (port, _) = printed.split_once("successfully on port ")?.1.split_once('.')?;
            Some(format!("http://127.0.0.1:{port}"))
        });
        let mut arguments = Vec::from_iter(CHROMIUM_OPTIONS.split_whitespace());
        // Chromium does not start as root with its own sandbox.
        arguments.extend(nix::unistd::geteuid().is_root().then_some("--no-sandbox"));
        let mut options =
            json!({"args": arguments, "prefs": {"download.default_directory": sandbox.shared()}});
        if let Some((width, height)) = phone {
            options["mobileEmulation"] =
                json!({"deviceMetrics": {"width": width, "height": height, "pixelRatio": 2}});
        }
        let wanted = json!({"capabilities": {"alwaysMatch": {"goog:chromeOptions": options, "timeouts": {"script": PATIENCE.as_millis()}}}});
        let opened = send(Method::Post, &format!("{base}/session"), Some(wanted)).unwrap();
        Self {
            session: format!("{base}/session/{}", opened["sessionId"].as_str().unwrap()),
            app_pid: opened["capabilities"]["goog:processID"].as_u64().unwrap() as u32,
            _server: server,
            display: None,
        }
    }

    pub fn display(&self) -> &Display {
        self.display.as_ref().expect("only the desktop app has a display")
    }

    /// WebDriver's own way waits for a window manager, and this display has none.
    pub fn resize(&self, width: u32, height: u32) {
        self.display()
            .on_window(&["windowsize", &width.to_string(), &height.to_string()])
            .success();
    }

    pub fn get(&self, path: &str) -> Result<Value, Refused> {
        send(Method::Get, &format!("{}/{path}", self.session), None)
    }

    pub fn post(&self, path: &str, body: Value) -> Result<Value, Refused> {
        send(Method::Post, &format!("{}/{path}", self.session), Some(body))
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let _ = send(Method::Delete, &self.session, None);
        end(self.app_pid);
    }
}

/// Never panics, since it runs while a failed test unwinds.
fn end(pid: u32) {
    if is_running(pid) {
        let _ = Command::new("/bin/sh").args(["-c", &format!("kill {pid}")]).output();
    }
    let began = Instant::now();
    while is_running(pid) && began.elapsed() < PATIENCE {
        thread::sleep(POLL_EVERY);
    }
}

pub fn tool(name: &str) -> PathBuf {
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .map(|folder| folder.join(name))
        .find(|path| path.is_file())
        .unwrap_or_else(|| panic!("the window's tests need `{name}`: scripts/test installs it"))
}

fn send(method: Method, url: &str, body: Option<Value>) -> Result<Value, Refused> {
    let mut request = minreq::Request::new(method, url).with_timeout(PATIENCE.as_secs());
    if let Some(body) = body {
        request = request.with_body(body.to_string());
    }
    let response = request.send().map_err(|error| error.to_string())?;
    let mut reply: Value =
        serde_json::from_slice(response.as_bytes()).map_err(|error| error.to_string())?;
    let value = reply["value"].take();
    if response.status_code == 200 { Ok(value) } else { Err(value.to_string()) }
}
