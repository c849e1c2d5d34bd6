//! The window as a person meets it: things are found by their words, and each step waits its turn.

use std::cell::RefCell;
use std::path::Path;
use std::{env, fs, thread};

use base64::Engine;
use reprise_testkit::Sandbox;
use serde_json::{Value, json};

use crate::driver::{Driver, Refused};

pub const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";
const SELECT_ALL: &str = "\u{e009}a\u{e000}";
pub const PASTE: &str = "\u{e009}v\u{e000}";
pub const ENTER: &str = "\u{e007}";

/// With `REPRISE_PICTURES` naming a folder, the tests leave pictures of the window there.
pub const PICTURES: &str = "REPRISE_PICTURES";
/// With `REPRISE_AUDIT` set, axe checks whatever a test would picture.
const AUDIT: &str = "REPRISE_AUDIT";
const MENU_BAR_HEIGHT: u32 = 25;
const PICTURE_SIZES: [(u32, u32); 2] = [(900, 600), (1440, 900)];

/// The window follows `GTK_THEME`, so that pictures can be taken in the dark as well.
pub fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new()
        .with_pasta()
        .with_var("GTK_THEME", env::var("GTK_THEME").unwrap_or("Adwaita".into()));
    if env::var_os(PICTURES).is_none() {
        return sandbox;
    }
    // Without compositing, WebDriver often stalls between a resize and the next picture.
    sandbox.with_var("WEBKIT_DISABLE_COMPOSITING_MODE", "0")
}

pub struct Window<'a> {
    pub sandbox: &'a Sandbox,
    pub driver: Driver,
    /// What axe has found. They fail the test at its end, so that one run shows them all.
    pub faults: RefCell<Vec<String>>,
}

/// A part of the window, by its XPath.
pub struct Part<'a> {
    window: &'a Window<'a>,
    pub path: String,
}

impl<'a> Window<'a> {
    /// On whatever screen it opens by itself.
    pub fn as_it_opens(sandbox: &'a Sandbox) -> Self {
        let window = Self { sandbox, driver: Driver::start(sandbox), faults: RefCell::default() };
        let settled = || window.find("//main[@aria-busy='false']").is_ok();
        sandbox.wait_until("the window has chosen its first screen", settled);
        window
    }

    /// On the last piece, even if it opens on Needs You.
    pub fn open(sandbox: &'a Sandbox) -> Self {
        let window = Self::as_it_opens(sandbox);
        if window.find("//nav//*[@aria-label='Needs You']/button[@aria-current='true']").is_ok() {
            window.at("(//nav//button[@title])[last()]").click("");
        }
        window
    }

    /// Opens the sandbox's repository from the first screen.
    pub fn on_repository(sandbox: &'a Sandbox) -> Self {
        let window = Self::open(sandbox);
        window.all().fill("Repository folder", sandbox.repo().to_str().unwrap()).press("Open");
        window.all().shows("By Hand");
        window
    }

    pub fn all(&self) -> Part<'_> {
        self.at("//body")
    }

    pub fn header(&self) -> Part<'_> {
        self.at("//main//header")
    }

    pub fn action_bar(&self) -> Part<'_> {
        self.at("//main//footer")
    }

    pub fn dialog(&self) -> Part<'_> {
        self.at("//*[@role='dialog' or @role='alertdialog']")
    }

    /// A refusal, or another banner that tells of something wrong.
    pub fn alert(&self) -> Part<'_> {
        self.at("//*[@role='alert']")
    }

    pub fn menu(&self) -> Part<'_> {
        self.at("//*[@role='menu']")
    }

    /// A card, the inspector, or whatever else a screen reader knows by this name.
    pub fn part(&self, label: &str) -> Part<'_> {
        self.at(&format!("//*[@aria-label=\"{label}\"]"))
    }

    /// Returns once the page that was there has gone.
    pub fn reload(&self) {
        self.run_on("//body", "window.isOld = true, location.reload()").unwrap();
        self.sandbox.wait_until("the page is new", || {
            self.run_on("//main", "!window.isOld") == Ok(json!(true))
        });
    }

    pub fn picture(&self, name: &str) {
        if env::var_os(AUDIT).is_some() {
            self.audit(name);
        }
        let Some(folder) = env::var_os(PICTURES) else { return };
        for (width, height) in PICTURE_SIZES {
            self.driver.resize(width, height + MENU_BAR_HEIGHT);
            let settle = "const done = arguments[0]; let frames = 6; \
                (function next() { frames-- ? requestAnimationFrame(next) : done(innerWidth) })()";
            self.sandbox.wait_until("the window is resized", || {
                self.driver.post("execute/async", json!({"script": settle, "args": []}))
                    == Ok(json!(width))
            });
            self.save_picture(&Path::new(&folder).join(format!("{name}-{width}.png"))).unwrap();
        }
    }

    pub fn save_picture(&self, path: &Path) -> Result<(), Refused> {
        let encoded = self.driver.get("screenshot")?;
        let png = base64::prelude::BASE64_STANDARD.decode(encoded.as_str().unwrap_or_default());
        fs::write(path, png.map_err(|error| error.to_string())?).map_err(|error| error.to_string())
    }

    pub fn at(&self, path: &str) -> Part<'_> {
        Part { window: self, path: path.to_owned() }
    }

    pub fn find(&self, path: &str) -> Result<Value, Refused> {
        self.driver.post("element", json!({"using": "xpath", "value": path}))
    }

    fn send(&self, path: &str, command: &str, body: Value) -> Result<Value, Refused> {
        let element = self.find(path)?;
        self.driver.post(&format!("element/{}/{command}", element[ELEMENT].as_str().unwrap()), body)
    }

    /// Whether it was hit: WebDriver aims at a point, and the element may move meanwhile.
    fn click(&self, path: &str) -> Result<Value, Refused> {
        let note_hit = "window.hit = element.matches('option'), \
            element.addEventListener('click', () => window.hit = true, {once: true})";
        self.run_on(path, note_hit)?;
        self.send(path, "click", json!({}))?;
        self.run_on("//body", "window.hit")
    }

    pub fn property(&self, path: &str, name: &str) -> Result<Value, Refused> {
        self.run_on(path, &format!("element.{name}"))
    }

    pub fn run_on(&self, path: &str, expression: &str) -> Result<Value, Refused> {
        let script = format!("const [element] = arguments; return {expression}");
        self.driver.post("execute/sync", json!({"script": script, "args": [self.find(path)?]}))
    }
}

impl Drop for Window<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            let text = self.property("//body", "innerText").unwrap_or_else(Value::from);
            eprintln!("--- the window\n{}", text.as_str().unwrap_or_default());
            if let Some(folder) = env::var_os(PICTURES) {
                let test = thread::current().name().unwrap_or_default().replace("::", "-");
                let _ = self.save_picture(&Path::new(&folder).join(format!("failed-{test}.png")));
            }
        } else {
            let faults = self.faults.take();
            assert!(faults.is_empty(), "axe found:\n{}", faults.join("\n"));
        }
    }
}

impl Part<'_> {
    #[track_caller]
    pub fn press(&self, label: &str) -> &Self {
        let named = format!("normalize-space()=\"{label}\" or @aria-label=\"{label}\"");
        let titled = format!("starts-with(@title, \"{label} · \")");
        self.click(&format!("//button[not(@disabled)][{named} or {titled}]"))
    }

    /// Clicks a choice, or whatever else bears just these words.
    #[track_caller]
    pub fn choose(&self, words: &str) -> &Self {
        self.click(&format!("//*[text()=\"{words}\"]"))
    }

    /// Replaces what the field holds.
    #[track_caller]
    pub fn fill(&self, label: &str, text: &str) -> &Self {
        let field = self.field(label);
        self.until(&format!("`{label}` takes text"), || {
            self.window.send(&field, "value", json!({"text": SELECT_ALL})).is_ok()
                && self.window.send(&field, "value", json!({"text": text})).is_ok()
        })
    }

    #[track_caller]
    pub fn holds(&self, label: &str, text: &str) -> &Self {
        self.until(&format!("`{label}` holds `{text}`"), || {
            self.window.property(&self.field(label), "value") == Ok(json!(text))
        })
    }

    #[track_caller]
    pub fn shows(&self, words: &str) -> &Self {
        self.until(&format!("it shows `{words}`"), || {
            self.text().is_some_and(|t| t.contains(words))
        })
    }

    #[track_caller]
    pub fn lacks(&self, words: &str) -> &Self {
        self.until(&format!("`{words}` is gone"), || {
            self.text().is_some_and(|t| !t.contains(words))
        })
    }

    /// Its buttons begin with these, in this order.
    #[track_caller]
    pub fn offers(&self, labels: &[&str]) -> &Self {
        self.until(&format!("it offers {labels:?}"), || {
            labels.iter().enumerate().all(|(index, label)| {
                let button = format!("({}//button)[{}]", self.path, index + 1);
                let text = self.window.property(&button, "textContent");
                text.is_ok_and(|text| text.as_str().is_some_and(|text| text.starts_with(label)))
            })
        })
    }

    #[track_caller]
    pub fn is_read_only(&self) -> &Self {
        let inputs = format!("{}//input", self.path);
        self.until("no field can be changed", || {
            self.window.find(&inputs).is_ok()
                && self.window.find(&format!("{inputs}[not(@disabled)]")).is_err()
        })
    }

    #[track_caller]
    pub fn closes(&self) {
        self.until("it closes", || self.window.find(&self.path).is_err());
    }

    pub fn text(&self) -> Option<String> {
        Some(self.window.property(&self.path, "textContent").ok()?.as_str()?.to_owned())
    }

    fn field(&self, label: &str) -> String {
        let by_label = format!("@id=//label[.=\"{label}\"]/@for or parent::label/span=\"{label}\"");
        format!(
            "{}//*[self::input or self::textarea][@aria-label=\"{label}\" or {by_label}]",
            self.path
        )
    }

    #[track_caller]
    fn click(&self, within: &str) -> &Self {
        let path = format!("{}{within}", self.path);
        self.until(&format!("{within} can be clicked"), || {
            let clicked = self.window.click(&path) == Ok(json!(true));
            if !clicked {
                // WebDriver does not scroll to what is partly in sight.
                let _ = self.window.run_on(&path, "element.scrollIntoView({block: 'center'})");
            }
            clicked
        })
    }

    #[track_caller]
    pub fn until(&self, what: &str, condition: impl FnMut() -> bool) -> &Self {
        self.window.sandbox.wait_until(&format!("{what} in {}", self.path), condition);
        self
    }
}
