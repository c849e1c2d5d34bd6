//! The same window in Chromium, through `reprise serve`, at a desktop's size and at a phone's.

use std::cell::RefCell;
use std::path::Path;
use std::{env, fs};

use reprise_testkit::claude::{bash, commit, say};
use reprise_testkit::{Sandbox, Server, signal};
use serde_json::{Value, json};

use crate::driver::Driver;
use crate::morning::NIGHT;
use crate::window::{ELEMENT, PICTURES, Window};

const PHONE: (u32, u32) = (390, 780);
const EXPORT: &str = "[[task]]\nid = 'export'\ntitle = 'CSV export'\nneeds = ['totals']\nbrief = 'Export it. @script export'";

/// Lists the controls that reach past the screen's edge, unless something scrolls to them.
const CUT_OFF: &str = "[...element.querySelectorAll('button, input, select, textarea')].filter(it => { \
    for (let up = it.parentElement; up; up = up.parentElement) \
        if (up.matches('[role=tablist]') && getComputedStyle(up).overflowX === 'auto') return false; \
    return it.getBoundingClientRect().right > document.documentElement.clientWidth + 1 }).map(it => it.outerHTML)";

impl<'a> Window<'a> {
    fn in_chromium(sandbox: &'a Sandbox, phone: Option<(u32, u32)>) -> Self {
        Self { sandbox, driver: Driver::chromium(sandbox, phone), faults: RefCell::default() }
    }

    fn visit(&self, url: &str) -> &Self {
        self.driver.post("url", json!({ "url": url })).unwrap();
        self
    }

    /// Runs axe, and checks that all fits. It takes pictures in light and dark if they are wanted.
    fn inspect(&self, view: &str) {
        self.audit(view);
        let cut_off: Vec<String> =
            serde_json::from_value(self.run_on("//body", CUT_OFF).unwrap()).unwrap();
        self.faults.borrow_mut().extend(cut_off.iter().map(|it| format!("{view}: cut off: {it}")));
        let Some(folder) = env::var_os(PICTURES) else { return };
        let width = self.run_on("//body", "innerWidth").unwrap();
        for theme in ["dark", "light"] {
            let params = json!({"features": [{"name": "prefers-color-scheme", "value": theme}]});
            self.driver
                .post(
                    "goog/cdp/execute",
                    json!({"cmd": "Emulation.setEmulatedMedia", "params": params}),
                )
                .unwrap();
            self.save_picture(
                &Path::new(&folder).join(format!("browser-{view}-{width}-{theme}.png")),
            )
            .unwrap();
        }
    }
}

/// `interrupt` cuts the connection, runs what it is given, and returns the server that is back.
fn a_night_is_finished(
    phone: Option<(u32, u32)>,
    interrupt: fn(&Sandbox, Server, &dyn Fn()) -> Server,
) {
    let (sandbox, model) = Sandbox::new().with_claude();
    let second = bash("echo Writing the header row; hold second");
    model.script("export", [vec![bash("hold first"), second, commit("export.txt"), say("Done.")]]);
    let server = sandbox.serve(&[]);
    sandbox
        .reprise(&["config", "--app", "verdict=false", "notify_command=cat >> \"$SHARED/notices\""])
        .success();
    sandbox.run("invoices", &format!("{NIGHT}{EXPORT}")).exits(1);

    let window = Window::in_chromium(&sandbox, phone);
    let (all, needs) = (window.all(), window.part("What needs you"));
    window.visit(server.origin()).all().shows("This browser is not paired").lacks("invoices");
    window.inspect("unpaired");
    window.visit(&server.link).header().shows("2 things to settle");
    assert_eq!(window.run_on("//body", "location.hash"), Ok(json!("")));
    needs.shows("half to even?").shows("rates.csv: no such file");
    window.inspect("needs-you");

    let link = sandbox.wait_for("a notice tells of the failed task", || {
        let notices = fs::read_to_string(sandbox.shared().join("notices")).ok()?;
        let notices = notices.lines().flat_map(serde_json::from_str::<Value>);
        let mut items = notices.flat_map(|notice| notice["items"].as_array().unwrap().clone());
        Some(items.find(|item| item["task"] == "rates")?["link"].as_str().unwrap().to_owned())
    });
    window.visit("about:blank").visit(&link).focus_is_on("3 Tax rates");
    sandbox.release("fix");
    window.part("3 Tax rates").press("Retry");
    sandbox.release("answer");
    window.part("2 Rounding rules").fill("Your answer", "To even.").press("Send Answer");
    sandbox.wait_for_mark("first", 1);

    if phone.is_some() {
        all.press("Pieces");
        window.inspect("drawer");
    }
    window.part("Projects").choose("invoices");
    all.press("Tasks").shows("4 of 5 done");
    window.inspect("tasks");
    all.choose("5 CSV export");
    window.part("Inspector").shows("Export it.").lacks("Open in Editor");
    window.inspect("task");
    window.part("Inspector").press("Open Agent View");
    all.shows("hold first");
    sandbox.release("first");
    all.shows("header row");
    window.inspect("transcript");

    let _server = interrupt(&sandbox, server, &|| {
        all.shows("This is out of date");
        sandbox.release("second");
        sandbox.expect_at_rest(
            "invoices",
            "review: schema done, rounding done, rates done, totals done, export done",
        );
        all.lacks("export.txt");
        window.inspect("offline");
    });
    all.lacks("This is out of date").shows("export.txt");

    all.press("invoices").press("Review").shows("5 files");
    window.inspect("review");
    all.press("Merge…");
    window.dialog().shows("It changes 5 files in main");
    window.inspect("merge");
    window.dialog().press("Merge").closes();
    all.shows("Merged into main");
    assert!(sandbox.file_at("main", "export.txt").is_some());
}

#[test]
fn a_night_is_finished_at_a_desk_though_the_server_restarts() {
    a_night_is_finished(None, |sandbox, server, meanwhile| {
        drop(server);
        meanwhile();
        sandbox.serve(&[])
    });
}

#[test]
fn a_night_is_finished_on_a_phone_though_the_network_goes_silent() {
    a_night_is_finished(Some(PHONE), |_, server, meanwhile| {
        signal(server.process.pid(), "STOP");
        meanwhile();
        signal(server.process.pid(), "CONT");
        server
    });
}

#[test]
fn files_go_up_and_down_and_a_revoked_browser_is_shut_out() {
    let sandbox = Sandbox::new();
    let server = sandbox.serve(&[]);
    let window = Window::in_chromium(&sandbox, None);
    let all = window.all();
    window
        .visit(&format!("{}/#pair=wrong", server.origin()))
        .alert()
        .shows("This link has been used");
    window.visit(&server.link).all().shows("Open a repository").lacks("Browse…");
    all.fill("Repository folder", "~/../repo").press("Open").press("From a File");

    // A headless browser has no picker, so the file is given to the field that would open one.
    window.run_on("//body", "HTMLInputElement.prototype.click = () => {}").unwrap();
    all.press("Upload…");
    let piece = "name = 'p'\n[[task]]\nid = 'a'\ncommand = 'echo Grüße; touch a.txt'";
    let (file, field) = (
        sandbox.write("../a piece & more.toml", piece),
        window.find("//input[@type='file']").unwrap(),
    );
    let file = file.canonicalize().unwrap();
    window
        .driver
        .post(&format!("element/{}/value", field[ELEMENT].as_str().unwrap()), json!({"text": file}))
        .unwrap();
    window.part("Preview").shows("1 task");
    all.press("Save Draft");
    window.action_bar().press("Start");
    sandbox.expect_soon("p", "review: a done");

    let downloaded = |name: &str, words: &str| {
        let holds =
            || fs::read_to_string(sandbox.shared().join(name)).is_ok_and(|it| it.contains(words));
        sandbox.wait_until(&format!("{name} is downloaded"), holds);
    };
    window.header().press("More for this piece");
    window.menu().choose("Export");
    window.dialog().press("Save As…").press("Close").closes();
    downloaded("p.toml", "touch a.txt");
    all.press("Tasks").choose("1 a").press("Open Agent View").press("More for this transcript");
    window.menu().choose("Export to Markdown…");
    downloaded("p-a-1.md", "Grüße");

    all.press("Health").shows("git");
    all.press("Settings")
        .press("Notices")
        .shows("This browser")
        .lacks("Desktop")
        .press("Pair a Browser")
        .shows("#pair=");
    window.inspect("browsers");
    let link = window.at("//*[contains(@class, 'command')]/code").text().unwrap();
    let (other, _) = server.pair(&link);
    window.at(&format!("//li[button[contains(@aria-label, '{other}')]]")).press("Revoke").closes();
    sandbox.reprise(&["serve", "--revoke", "all"]).success();
    all.shows("This browser is not paired");
}
