//! Drives Chromium through its DevTools pipe, so that keys, clicks, history and widths are real.

use crate::{emit_in, mutants, page_of};
use cargo_probe::report::Report;
use serde_json::{Value, json};
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;
use tempfile::TempDir;

/// Chromium reads commands from descriptor 3 and answers on 4.
const LAUNCH: &str = r#"
    for name in chromium chromium-browser google-chrome; do
        command -v $name >/dev/null && exec $name "$@" 3<&0 4>&1 </dev/null >&2
    done
    echo "Chromium is not on PATH" >&2"#;
const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
    --disable-background-networking --disable-component-update --remote-debugging-pipe \
    --disable-extensions --disable-component-extensions-with-background-pages --no-startup-window \
    --process-per-site \
    --disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,SpareRendererForSitePerProcess";

/// Only so that a test that would hang fails.
const PATIENCE: Duration = Duration::from_secs(180);

/// A tab that shows a report from `file://`.
pub struct Tab<'a> {
    report: &'a Report,
    dir: TempDir,
    browser: Child,
    answers: Receiver<Vec<u8>>,
    session: Option<Value>,
    commands: u64,
    is_loading: bool,
}

/// Opens `page` as [`Tab::go`] does, and returns what the function body `script` returns.
pub fn run(report: &Report, page: &str, script: &str) -> Value {
    Tab::open(report, page).run(script)
}

impl<'a> Tab<'a> {
    pub fn open(report: &'a Report, page: &str) -> Self {
        let dir = tempfile::tempdir().unwrap();
        match report.mutation {
            Some(_) => drop(mutants::emit_in(dir.path(), report, &["--html"])),
            None => drop(emit_in(dir.path(), report, &["--html"]).unwrap()),
        }
        let mut browser = Command::new("sh")
            .args(["-c", LAUNCH, "sh"])
            .args(FLAGS.split_whitespace())
            // Chromium will not start as root with its sandbox.
            .args(is_root(dir.path()).then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", dir.path().join("profile").display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(fs::File::create(dir.path().join("log")).unwrap())
            .spawn()
            .unwrap();
        let messages = BufReader::new(browser.stdout.take().unwrap()).split(0);
        let (sender, answers) = mpsc::channel();
        thread::spawn(move || messages.map_while(Result::ok).try_for_each(|it| sender.send(it)));
        let mut tab =
            Self { report, dir, browser, answers, session: None, commands: 0, is_loading: false };
        let target = tab.send("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": target["targetId"], "flatten": true});
        tab.session = Some(tab.send("Target.attachToTarget", attach)["sessionId"].take());
        tab.send("Page.enable", json!({}));
        tab.send("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        let harness = json!({"source": include_str!("harness.js")});
        tab.send("Page.addScriptToEvaluateOnNewDocument", harness);
        tab.resize(1280).go(page);
        tab
    }

    pub fn html(&self) -> PathBuf {
        self.dir.path().join("html")
    }

    /// Loads a page, or the page of the file with that path. A query and a fragment may follow.
    pub fn go(&mut self, address: &str) -> &mut Self {
        let paths = self.report.coverage.files().iter().map(|file| file.path);
        let address = match paths.filter(|path| address.starts_with(path)).max() {
            Some(path) => page_of(&self.html(), self.report, path) + &address[path.len()..],
            None => address.to_owned(),
        };
        // By way of another page, or a new fragment would load nothing.
        let detour = address.contains('#').then_some("report.css");
        for page in detour.into_iter().chain([&*address]) {
            self.is_loading = true;
            let url = format!("file://{}/{page}", self.html().display());
            self.send("Page.navigate", json!({"url": url}));
            self.wait_for_load();
        }
        self.settle()
    }

    pub fn resize(&mut self, width: u32) -> &mut Self {
        let size = json!({"width": width, "height": 600, "deviceScaleFactor": 1, "mobile": false});
        self.send("Emulation.setDeviceMetricsOverride", size);
        self
    }

    pub fn without_scripts(&mut self) -> &mut Self {
        self.send("Emulation.setScriptExecutionDisabled", json!({"value": true}));
        self.reload_only()
    }

    /// Presses the key of each character.
    pub fn types(&mut self, text: &str) -> &mut Self {
        text.chars().for_each(|key| self.key(json!({"key": key, "text": key})));
        self.settle()
    }

    pub fn press(&mut self, key: &str) -> &mut Self {
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            "Escape" => (27, ""),
            "ArrowDown" => (40, ""),
            other => panic!("no code for {other}"),
        };
        self.key(json!({"key": key, "windowsVirtualKeyCode": code, "text": text}));
        self.settle()
    }

    /// Clicks with the mouse, so it fails if something covers the element.
    pub fn click(&mut self, selector: &str) -> &mut Self {
        let point = self.get(&format!("pointOf($({}))", json!(selector)));
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": point[0], "y": point[1], "button": "left", "clickCount": 1});
            self.send("Input.dispatchMouseEvent", event);
        }
        self.settle()
    }

    pub fn back(&mut self) -> &mut Self {
        let history = self.send("Page.getNavigationHistory", json!({}));
        let entry = &history["entries"][history["currentIndex"].as_u64().unwrap() as usize - 1];
        self.is_loading = true;
        self.send("Page.navigateToHistoryEntry", json!({"entryId": entry["id"]}));
        self.settle()
    }

    pub fn reload(&mut self) -> &mut Self {
        self.reload_only().settle()
    }

    /// The value of an expression, which can use what `harness.js` defines.
    pub fn get(&mut self, expression: &str) -> Value {
        self.run(&format!("return {expression};"))
    }

    pub fn run(&mut self, script: &str) -> Value {
        let mut answer = self.evaluate(&format!("[(() => {{ {script} }})(), window.errors ?? []]"));
        assert!(answer["exceptionDetails"].is_null(), "{script}: {answer:#}");
        assert_eq!(answer["result"]["value"][1], json!([]), "the page had errors");
        answer["result"]["value"][0].take()
    }

    fn reload_only(&mut self) -> &mut Self {
        self.is_loading = true;
        self.send("Page.reload", json!({}));
        self.wait_for_load();
        self
    }

    fn key(&mut self, mut event: Value) {
        for kind in ["keyDown", "keyUp"] {
            event["type"] = kind.into();
            self.send("Input.dispatchKeyEvent", event.clone());
        }
    }

    /// Waits until the page, or the page that it has led to, has loaded and drawn everything.
    fn settle(&mut self) -> &mut Self {
        for _ in 0..10 {
            self.wait_for_load();
            if self.evaluate("settled()")["result"]["value"] == true && !self.is_loading {
                return self;
            }
        }
        panic!("the page does not come to rest");
    }

    /// The answer has no result if the page was left meanwhile.
    fn evaluate(&mut self, expression: &str) -> Value {
        let parameters =
            json!({"expression": expression, "awaitPromise": true, "returnByValue": true});
        self.exchange("Runtime.evaluate", parameters)["result"].take()
    }

    fn wait_for_load(&mut self) {
        while self.is_loading {
            self.receive();
        }
    }

    fn send(&mut self, method: &str, parameters: Value) -> Value {
        let mut answer = self.exchange(method, parameters);
        assert!(answer["error"].is_null(), "{method}: {answer}");
        answer["result"].take()
    }

    fn exchange(&mut self, method: &str, parameters: Value) -> Value {
        self.commands += 1;
        let mut command = json!({"id": self.commands, "method": method, "params": parameters});
        if let Some(session) = &self.session {
            command["sessionId"] = session.clone();
        }
        // If Chromium has gone, `receive` says why.
        let _ = self.browser.stdin.as_ref().unwrap().write_all(format!("{command}\0").as_bytes());
        loop {
            let message = self.receive();
            if message["id"] == self.commands {
                return message;
            }
        }
    }

    fn receive(&mut self) -> Value {
        let log = || fs::read_to_string(self.dir.path().join("log")).unwrap();
        let answer = self.answers.recv_timeout(PATIENCE);
        let bytes =
            answer.unwrap_or_else(|why| panic!("no answer from Chromium, {why}:\n{}", log()));
        let message: Value = serde_json::from_slice(&bytes).unwrap();
        match message["method"].as_str() {
            Some("Page.frameStartedLoading") => self.is_loading = true,
            Some("Page.frameStoppedLoading") => self.is_loading = false,
            _ => {}
        }
        message
    }
}

impl Drop for Tab<'_> {
    fn drop(&mut self) {
        // Chromium ends with its pipe, and must have ended before its profile can be removed.
        drop(self.browser.stdin.take());
        let _ = self.browser.wait();
    }
}

#[cfg(unix)]
fn is_root(own_file: &Path) -> bool {
    std::os::unix::fs::MetadataExt::uid(&fs::metadata(own_file).unwrap()) == 0
}

#[cfg(not(unix))]
fn is_root(_: &Path) -> bool {
    false
}
