//! Headless Chromium, through WebDriver.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use base64::Engine;
use serde_json::{Value, json};

/// The text of each cell that reaches past its card.
const CUT_OFF: &str = "[...document.querySelectorAll('th, td')].filter((cell) =>
    cell.getBoundingClientRect().right > cell.closest('.card').getBoundingClientRect().right + 1).map((cell) => cell.innerText)";

pub(crate) struct Browser {
    driver: Child,
    agent: ureq::Agent,
    session: String,
}

impl Browser {
    pub(crate) fn start(downloads: &Path) -> Self {
        let mut driver =
            Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(driver.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port = lines
            .find_map(|line| Some(line.split_once("successfully on port ")?.1.replace('.', "")))
            .unwrap();
        let agent = ureq::Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .build()
            .new_agent();
        let mut browser =
            Self { driver, agent, session: format!("http://127.0.0.1:{port}/session") };
        // Chromium's sandbox does not start as root. No name resolves, so nothing leaves this host.
        let flags = [
            "--headless",
            "--no-sandbox",
            "--disable-dev-shm-usage",
            "--no-proxy-server",
            "--hide-scrollbars",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ];
        let wishes = json!({
            "goog:chromeOptions": {"args": flags, "prefs": {"download.default_directory": downloads}},
            "goog:loggingPrefs": {"browser": "ALL"},
            "timeouts": {"implicit": 120_000},
        });
        let session = browser.call("", &json!({"capabilities": {"alwaysMatch": wishes}}));
        browser.session += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    #[track_caller]
    fn call(&self, path: &str, body: &Value) -> Value {
        let mut reply =
            self.agent.post(format!("{}{path}", self.session)).send(body.to_string()).unwrap();
        let mut answer: Value = serde_json::from_reader(reply.body_mut().as_reader()).unwrap();
        assert!(reply.status().is_success(), "{path} {body}: {}", answer["value"]["message"]);
        answer["value"].take()
    }

    pub(crate) fn devtools(&self, command: &str, parameters: Value) -> Value {
        self.call("/goog/cdp/execute", &json!({"cmd": command, "params": parameters}))
    }

    pub(crate) fn open(&self, url: &str) {
        self.call("/url", &json!({"url": url}));
    }

    /// Waits for an element, and gives its WebDriver path.
    #[track_caller]
    pub(crate) fn find(&self, xpath: &str) -> String {
        let found = self.call("/element", &json!({"using": "xpath", "value": xpath}));
        format!(
            "/element/{}",
            found.as_object().unwrap().values().next().unwrap().as_str().unwrap()
        )
    }

    /// Waits for a heading, a chip or a notice with these words.
    #[track_caller]
    pub(crate) fn sees(&self, words: &str) {
        self.find(&format!(
            "//body//*[not(ancestor-or-self::*[@hidden])][contains(text(), \"{words}\")]"
        ));
    }

    #[track_caller]
    pub(crate) fn click(&self, words: &str) {
        let usable = "not(ancestor::*[@hidden or @inert])";
        let target = format!(
            "//*[self::a or self::button or self::summary][{usable}][contains(., '{words}')]"
        );
        self.press(&target);
    }

    #[track_caller]
    pub(crate) fn press(&self, xpath: &str) {
        self.call(&(self.find(xpath) + "/click"), &json!({}));
    }

    /// Types wherever the focus is.
    pub(crate) fn keys(&self, text: &str) {
        let strokes = text
            .chars()
            .flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})));
        let keyboard =
            json!({"type": "key", "id": "keyboard", "actions": strokes.collect::<Vec<_>>()});
        self.call("/actions", &json!({"actions": [keyboard]}));
    }

    #[track_caller]
    pub(crate) fn fill(&self, name: &str, text: &str) {
        self.call(
            &(self.find(&format!("//input[@name='{name}']")) + "/value"),
            &json!({"text": text}),
        );
    }

    /// Types into the field at `xpath`.
    #[track_caller]
    pub(crate) fn type_into(&self, xpath: &str, text: &str) {
        self.call(&(self.find(xpath) + "/value"), &json!({"text": text}));
    }

    /// Moves a real pointer to the middle of `xpath`, and does `gestures` there.
    pub(crate) fn point(&self, xpath: &str, gestures: &[Value]) {
        let found = self.call("/element", &json!({"using": "xpath", "value": xpath}));
        let start = json!({"type": "pointerMove", "origin": found, "x": 0, "y": 0});
        self.gesture(&[&[start], gestures].concat());
    }

    pub(crate) fn gesture(&self, gestures: &[Value]) {
        self.call(
            "/actions",
            &json!({"actions": [{"type": "pointer", "id": "mouse", "actions": gestures}]}),
        );
    }

    /// Whether the reader can see these words now.
    pub(crate) fn shows(&self, words: &str) -> bool {
        self.evaluate("document.body.innerText").as_str().unwrap().contains(words)
    }

    pub(crate) fn evaluate(&self, expression: &str) -> Value {
        self.call("/execute/sync", &json!({"script": format!("return {expression}"), "args": []}))
    }

    /// What the page has logged since this was last asked.
    pub(crate) fn complaints(&self) -> Value {
        self.call("/se/log", &json!({"type": "browser"}))
    }

    /// Saves the page at both widths and in both schemes, and requires that it fits each.
    pub(crate) fn photograph(&self, name: &str) {
        for (width, scheme) in [(390, "light"), (390, "dark"), (1100, "dark"), (1100, "light")] {
            let resize = |height: &Value| {
                let metrics = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
                self.devtools("Emulation.setDeviceMetricsOverride", metrics);
            };
            self.devtools(
                "Emulation.setEmulatedMedia",
                json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
            );
            resize(&json!(500));
            assert_eq!(
                self.evaluate("document.documentElement.scrollWidth"),
                width,
                "{name} overflows"
            );
            assert_eq!(self.evaluate(CUT_OFF), json!([]), "{name} is cut off");
            resize(&self.evaluate("document.documentElement.scrollHeight"));
            save(
                &format!("{name}-{width}-{scheme}.png"),
                &self.devtools("Page.captureScreenshot", json!({}))["data"],
            );
        }
    }

    /// Saves the page as a PDF, and requires that it fits the width of A4 less its margins.
    pub(crate) fn print(&self, name: &str) {
        self.devtools("Emulation.setEmulatedMedia", json!({"media": "print"}));
        let metrics =
            json!({"width": 700, "height": 1000, "deviceScaleFactor": 1, "mobile": false});
        self.devtools("Emulation.setDeviceMetricsOverride", metrics);
        assert_eq!(self.evaluate(CUT_OFF), json!([]), "{name} is cut off on paper");
        self.devtools("Emulation.setEmulatedMedia", json!({"media": ""}));
        save(
            &format!("{name}.pdf"),
            &self.call("/print", &json!({"page": {"width": 21.0, "height": 29.7}})),
        );
    }
}

fn save(name: &str, encoded: &Value) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("screenshots");
    let bytes =
        base64::engine::general_purpose::STANDARD.decode(encoded.as_str().unwrap()).unwrap();
    std::fs::create_dir_all(&folder)
        .and_then(|()| std::fs::write(folder.join(name), bytes))
        .unwrap();
}

impl Drop for Browser {
    fn drop(&mut self) {
        drop(self.agent.delete(&self.session).call());
        self.driver.kill().and_then(|()| self.driver.wait()).unwrap();
    }
}
