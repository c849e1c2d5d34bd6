//! axe finds nothing serious in any view, dialog or sheet, in the light or in the dark.

use std::cell::RefCell;
use std::fs;

use serde_json::json;

use crate::keyboard::ESCAPE;
use crate::morning::NIGHT;
use crate::window::{Window, sandbox};

const AXE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/ui/node_modules/axe-core/axe.min.js");
const AUDIT: &str = include_str!("audit.js");

/// Gathers the faults, so that one run shows them all.
struct Audit<'a> {
    window: &'a Window<'a>,
    faults: RefCell<Vec<String>>,
}

impl<'a> Audit<'a> {
    fn of(window: &'a Window<'a>) -> Self {
        let script = format!("{};\n{AUDIT}", fs::read_to_string(AXE).unwrap());
        window.driver.post("execute/sync", json!({"script": script, "args": []})).unwrap();
        Self { window, faults: RefCell::default() }
    }

    fn check(&self, view: &str) {
        self.window.at("//*[contains(@class, 'loading')]").closes();
        let script = "window.audit().then(arguments[0], error => arguments[0]([String(error)]))";
        let found = self.window.driver.post("execute/async", json!({"script": script, "args": []}));
        let found: Vec<String> = serde_json::from_value(found.unwrap()).unwrap();
        self.faults.borrow_mut().extend(found.iter().map(|fault| format!("{view}: {fault}")));
        self.window.picture(view);
    }

    /// The dialog that shows these words, which is then closed.
    #[track_caller]
    fn check_dialog(&self, view: &str, words: &str) {
        self.window.dialog().shows(words);
        self.check(view);
        self.window.type_keys(ESCAPE).dialog().closes();
    }

    #[track_caller]
    fn finds_nothing(self) {
        let faults = self.faults.into_inner();
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}

#[test]
fn the_morning_and_the_views_around_it_have_no_serious_fault() {
    let sandbox = sandbox().with_var("REPRISE_SCRIPTED_PACE", "0");
    sandbox.reprise(&["demo"]).exits(1);
    sandbox.run("invoices", NIGHT).exits(1);
    let window = Window::as_it_opens(&sandbox);
    let (audit, all) = (Audit::of(&window), window.all());
    all.shows("half to even?").shows("3 CSV writer").shows("While you were away");
    audit.check("morning");

    let unlabelled = "element.append(Object.assign(document.createElement('input'), {id: 'bare'}))";
    window.run_on("//main", unlabelled).unwrap();
    audit.check("probe");
    assert!(audit.faults.borrow_mut().pop().is_some_and(|fault| fault.contains("bare")));
    window.run_on("//*[@id='bare']", "element.remove()").unwrap();

    window.with_control("/");
    audit.check_dialog("shortcuts", "Keyboard Shortcuts");
    all.press("Open repository").shows("git version");
    audit.check("first-run");
    all.press("Health").shows("Disk use").shows("git version");
    audit.check("health-view");
    window.by_palette("csv-export", "csv-export").header().shows("Halted");
    window.with_control("k");
    audit.check_dialog("palette", "Retry All Failed (3)");
    audit.finds_nothing();
}
